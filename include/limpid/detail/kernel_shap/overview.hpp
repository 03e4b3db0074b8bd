#pragma once

// Kernel SHAP. It fits a linear game to a sample of coalitions, takes that game's Shapley values, and corrects those by
// a model of what the fit left unexplained. Start with `sample_pairs` in sampler.hpp. detail/games has the rest of the
// words: a coalition's *worth* is what the game gives it, and the *ends* are those of the empty and the full one.
//
// Words
//   signs     a coalition written as s, with +1 for each member and -1 for the others
//   pair      a coalition and its complement. Its signs and its *size* are those of the smaller one.
//   odd part  y(s) = (v(s) - v(-s)) / 2, for the worths v. Shapley values depend on nothing else, so it is all that is
//             kept of a pair. `of_everybody` is that of the full coalition, which is half of what the values sum to.
//   term      the product of the signs of a set T of players. Any odd part is a sum of coefficients times terms of odd
//             size, and such a term gives each of its players 2 / |T| of its coefficient as a Shapley value.
//   triple    a term of three players
//   residual  the odd part less the linear fit, which takes only the terms of one player
//
// The steps, in order
//   pairs.hpp        draws distinct pairs, evenly over the sizes
//   regression.hpp   fits y = c.s by weighted least squares; 2c is the textbook estimate. It has two solvers.
//   curve.hpp        takes a function of c.s out of the residual, which is often enough to skip the steps below
//   triples.hpp      finds the triples that best explain the residual
//   prior.hpp        makes the residual a Gaussian process, in which each term's coefficient is independent
//   correction.hpp   conditions that process on the pairs, and adds its expected Shapley values to 2c
//
// Their inner loops are in sign_table.hpp, term_bits.hpp, curve_kernels.hpp, sinh_series.hpp and lists.hpp.
//
// Before most pairs are drawn, games/screen.hpp or games/rule_search.hpp may solve the game outright.
// `Fit::regression` ends after the second step. output_fits.hpp decides which steps each output needs,
// sampler.hpp runs them in rounds, and kernel_impl.hpp connects that to tables and games.
//
// A budget that is too small for those steps goes to small_budget.hpp, which draws coalitions of its own.
//   readings.hpp     turns worths into equations, and adds columns that only take noise away
//   shrinkage.hpp    learns a prior for the coefficients from themselves
//   shrunk_fit.hpp   solves the equations under that prior, of which there may be fewer than players
//
// The correction's constants shape a prior, so they affect the size of the error but not that the values add up. Judge
// a change by the errors and the intervals' coverage in tests/shap/test_sampling.cpp and test_coverage.cpp, and under
// "Quality" in docs/benchmarks.md.

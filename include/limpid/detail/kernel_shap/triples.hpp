#pragma once
#include <array>
#include <bit>
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/math/cholesky.hpp>

namespace limpid::detail::kernel_shap {

/// The part coefficient * s_a * s_b * s_c of a game's odd part.
struct Triple {
  std::array<Index, 3> players;
  double coefficient = 0;

  /// Returns the product of its players' signs in a coalition.
  [[nodiscard]] double sign(const Sign* signs) const {
    return signs[players[0]] * signs[players[1]] * signs[players[2]];
  }
};

/// Finds a game's strongest triples by matching pursuit: each round adds those that correlate most with what is still
/// unexplained, and then fits all the terms again by plain least squares. Trees put most of their interactions into few
/// triples. Only the *pool* is searched, which is the players with the largest linear coefficients.
LIMPID_DEFERRED
class TripleSearch {
 public:
  /// Searches the first `targets.size()` pairs for triples that explain `targets`.
  TripleSearch(const CoalitionPairs<>& pairs, List<double> targets, const List<double>& linear)
      : pairs_(pairs),
        targets_(std::move(targets)),
        pool_(largest_by_size(linear, most_players)),
        pool_signs_(targets_.size(), pool_.size()),
        words_(ceil_div(targets_.size(), word_bits)) {
    assert(targets_.size() <= pairs.size());
    for (Index n = 0; n < targets_.size(); ++n) {
      for (Index j = 0; j < pool_.size(); ++j) pool_signs_.row(n)[j] = pairs.signs(n)[pool_[j]];
    }
    for (const Index player : pool_) add_term([=](const Sign* signs) { return signs[player]; });
    refit();
    // The first pairs are the single players, and only those after them count toward triples.
    const Index wanted = std::min(most_triples, (targets_.size() - pairs.players()) / pairs_per_triple);
    for (Index round = 1; round <= rounds; ++round) {
      const Index before = triples_.size();
      add_strongest(wanted * round / rounds - before);
      if (triples_.size() > before) refit();
    }
  }

  [[nodiscard]] const List<Triple>& triples() const { return triples_; }

  /// Returns the mean square of what the pool's players and the triples leave unexplained.
  [[nodiscard]] double residual_variance() const { return residual_variance_; }

 private:
  static constexpr Index most_players = 40;     // Each round tries every triple of the pool: 9,880 for these.
  static constexpr Index most_triples = 400;    // A refit costs the cube of the terms.
  static constexpr Index pairs_per_triple = 5;  // With fewer pairs behind each, the triples would fit chance.
  static constexpr Index rounds = 6;            // More rounds choose better, and each costs a search and a refit.
  static constexpr Index word_bits = 64;

  /// A term is kept as one bit for each pair, set where its sign is -1, so that its product with another term is a
  /// count of the bits that differ.
  template <class SignOf>
  void add_term(const SignOf& sign_of) {
    List<std::uint64_t>& bits = terms_.emplace_back(words_, 0);
    double moment = 0;
    for (Index n = 0; n < targets_.size(); ++n) {
      const double sign = sign_of(pairs_.signs(n));
      bits[n / word_bits] |= static_cast<std::uint64_t>(sign < 0) << (n % word_bits);
      moment += sign * targets_[n];
    }
    moments_.push_back(moment);
    List<double>& products = gram_.emplace_back();
    for (const List<std::uint64_t>& other : terms_) {
      Index differences = 0;
      for (Index w = 0; w < words_; ++w) differences += std::popcount(bits[w] ^ other[w]);
      products.push_back(static_cast<double>(targets_.size() - 2 * differences));
    }
  }

  /// Solves the normal equations of all the terms so far, and updates the triples' coefficients and the residuals.
  void refit() {
    const Index terms = terms_.size();
    assert(terms == pool_.size() + triples_.size());
    math::PaddedTable system(terms, terms + 1);
    for (Index i = 0; i < terms; ++i) {
      for (Index j = i; j < terms; ++j) system.row(i)[j] = gram_[j][i];
      system.row(i)[terms] = moments_[i];
    }
    math::factorise(system);
    const List<double> coefficients = math::solve_column(system, terms);
    for (Index t = 0; t < triples_.size(); ++t) triples_[t].coefficient = coefficients[pool_.size() + t];

    residuals_ = targets_;
    for (Index t = 0; t < terms; ++t) subtract_term(terms_[t].data(), coefficients[t]);
    residual_variance_ = std::inner_product(residuals_.begin(), residuals_.end(), residuals_.begin(), 0.0) /
                         static_cast<double>(residuals_.size());
  }

  /// The bits are random, so they index a table where a branch would be mispredicted half the time.
  void subtract_term(const std::uint64_t* bits, double coefficient) {
    const std::array<double, 2> by_bit{coefficient, -coefficient};
    const std::span<double> residuals(residuals_);
    for (std::size_t n = 0; n < residuals.size(); ++n) {
      residuals[n] -= by_bit[bits[n / word_bits] >> (n % word_bits) & 1U];
    }
  }

  /// Adds the `count` triples whose signs have the largest products with the residuals.
  void add_strongest(Index count) {
    if (count <= 0) return;
    List<Triple> candidates;
    List<double> products;
    math::PaddedTable scratch(targets_.size(), pool_.size());
    for (Index c = 2; c < pool_.size(); ++c) {
      const math::CrossProducts with_c = products_with(c, scratch);
      for (Index b = 1; b < c; ++b) {
        for (Index a = 0; a < b; ++a) {
          candidates.push_back({.players = {pool_[a], pool_[b], pool_[c]}});
          products.push_back(with_c(a, b));
        }
      }
    }
    // The residuals are orthogonal to the terms that are already fitted, so a product this small marks one of those.
    constexpr double rounding_share = 1e-9;
    for (const Index best : largest_by_size(products, count)) {
      if (math::square(products[best]) <= rounding_share * residual_variance_) return;
      add_term([&](const Sign* signs) { return candidates[best].sign(signs); });
      triples_.push_back(candidates[best]);
    }
  }

  /// Returns the sum over the pairs of s_a s_b s_c times the residual, for all a and b that come before c in the pool.
  /// With s_c and the residual multiplied into one side, that is a single product of two tables.
  [[nodiscard]] math::CrossProducts products_with(Index c, math::PaddedTable& scratch) const {
    using Two = simd::Pack<double, 2>;
    assert(c < pool_.size());  // The loop takes two columns at a time, so for an odd c it touches column c too.
    for (Index n = 0; n < targets_.size(); ++n) {
      const double* const signs = pool_signs_.row(n);
      double* const scaled = scratch.row(n);
      const Two factor = Two::all(signs[c] * residuals_[n]);
      for (Index a = 0; a < c; a += 2) (Two::load(signs + a) * factor).store(scaled + a);
    }
    math::CrossProducts products(c, c, math::Cells::upper_triangle);
    products.add(pool_signs_, scratch, targets_.size());
    return products;
  }

  const CoalitionPairs<>& pairs_;
  List<double> targets_;
  List<Index> pool_;
  math::PaddedTable pool_signs_;  // One row for each pair, and one column for each player of the pool.
  Index words_;                   // The length of a term.

  List<List<std::uint64_t>> terms_;  // The pool's players, and then the triples.
  List<double> moments_;             // Each term's product with the targets.
  List<List<double>> gram_;          // Each term's products with the terms up to itself.
  List<Triple> triples_;
  List<double> residuals_;
  double residual_variance_ = 0;
};

}  // namespace limpid::detail::kernel_shap

#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/summaries.hpp>

#include "support/numbers.hpp"

namespace {

/// Adds `height` to the worth where `present` players from `first` on are in, and the `absent` after them are out.
struct AndRule {
  Index first;
  Index present;
  Index absent;
  double height = 1;
};

/// A sum of rules and of a linear part, whose Shapley values have a closed form.
struct RuleGame {
  Index players;
  List<AndRule> rules{};
  double slope = 0;

  [[nodiscard]] double own_slope(Index player) const { return slope * std::cos(static_cast<double>(player)); }

  double operator()(Row in) const {
    double worth = 0;
    for (Index p = 0; p < players && slope != 0; ++p) worth += own_slope(p) * in[static_cast<std::size_t>(p)];
    for (const AndRule& rule : rules) {
      bool holds = true;
      for (Index i = 0; holds && i < rule.present + rule.absent; ++i)
        holds = (in[static_cast<std::size_t>(rule.first + i)] > 0) == (i < rule.present);
      if (holds) worth += rule.height;
    }
    return worth;
  }

  /// A player makes a rule hold if it is the last of the present ones to join, and none of the absent ones has. It
  /// breaks the rule if it is the first absent one after all the present ones. Either is one share of the same orders.
  [[nodiscard]] Matrix values() const {
    const auto factorial = [](Index n) { return std::tgamma(static_cast<double>(n + 1)); };
    Matrix exact(1, players);
    for (Index p = 0; p < players; ++p) exact(0, p) = own_slope(p);
    for (const AndRule& rule : rules) {
      const Index size = rule.present + rule.absent;
      const double orders = factorial(rule.present) * factorial(rule.absent) / factorial(size);
      for (Index i = 0; i < size; ++i) {
        exact(0, rule.first + i) +=
            rule.height * orders / static_cast<double>(i < rule.present ? rule.present : -rule.absent);
      }
    }
    return exact;
  }
};

enum class Sampler { corrected, regression, permutation };

limpid::ShapValues sampled(Sampler sampler, const limpid::Game& game, Index seed, Index coalitions = 0,
                           double precision = 0) {
  const auto key = static_cast<std::uint64_t>(seed);
  if (sampler == Sampler::permutation) {
    return limpid::permutation_shap(game, {.coalitions = coalitions, .precision = precision, .seed = key});
  }
  const auto estimator =
      sampler == Sampler::corrected ? limpid::KernelEstimator::corrected : limpid::KernelEstimator::regression;
  return limpid::kernel_shap(game,
                             {.coalitions = coalitions, .estimator = estimator, .precision = precision, .seed = key});
}

/// Requires 90% of the 95% intervals to hold the truth, among all players and among those in a rule.
void check_coverage(Sampler sampler, const RuleGame& rules, Index seeds, Index coalitions) {
  const limpid::Game game(rules.players, rules);
  const Matrix exact = rules.values();
  Matrix covered = Matrix::Zero(1, rules.players);
  for (Index seed = 0; seed < seeds; ++seed) {
    const limpid::ShapValues shap = sampled(sampler, game, seed, coalitions);
    REQUIRE(std::abs(shap.values.sum() - exact.sum()) < 1e-9);
    REQUIRE(shap.standard_errors.minCoeff() > 0);
    if (coalitions > 0) REQUIRE(shap.about.model_rows <= coalitions);
    covered.array() += ((shap.values - exact).array().abs() <= 1.96 * shap.standard_errors.array()).cast<double>();
  }
  covered /= static_cast<double>(seeds);
  const AndRule& last = rules.rules.back();
  CHECK(covered.mean() >= 0.9);
  CHECK(covered.leftCols(last.first + last.present + last.absent).mean() >= 0.9);
}

}  // namespace

TEST_CASE("The intervals of sampled SHAP hold the truth on rules and products", "[shap]") {
  const Sampler sampler = GENERATE(Sampler::corrected, Sampler::regression, Sampler::permutation);
  const List<RuleGame> games{{12, {{0, 2, 1}}}, {30, {{0, 4, 3}}}, {30, {{0, 4, 4}}},      {100, {{0, 3, 3}}},
                             {30, {{0, 8, 0}}}, {30, {{0, 1, 7}}}, {30, {{0, 3, 4, 5}}, 1}};
  for (Index number = 0; number < games.size(); ++number) {
    CAPTURE(sampler, number);
    check_coverage(sampler, games[number], /*seeds=*/5, /*coalitions=*/0);
  }
}

TEST_CASE("They hold it where too many players interact to enumerate, or the budget is small", "[shap][slow]") {
  const Sampler sampler = GENERATE(Sampler::corrected, Sampler::regression, Sampler::permutation);
  const List<RuleGame> games{{30, {{0, 4, 3}}},
                             {30, {{0, 4, 4}}},
                             {30, {{0, 12, 0}}},
                             {30, {{0, 3, 3}, {6, 3, 3}}},
                             {50, {{0, 2, 1}, {3, 3, 2, -2}, {8, 5, 0}, {13, 2, 4, 3}}}};
  for (Index number = 0; number < games.size(); ++number) {
    CAPTURE(sampler, number);
    check_coverage(sampler, games[number], /*seeds=*/40, /*coalitions=*/512);
  }
}

TEST_CASE("They hold it on a small budget for a rule ten times as tall as any other step", "[shap][slow]") {
  const Sampler sampler = GENERATE(Sampler::corrected, Sampler::regression, Sampler::permutation);
  const List<AndRule> tall{{0, 4, 3, 10}, {0, 3, 4, 10}, {0, 4, 4, 10}, {0, 3, 3, 10}, {0, 5, 2, 10}, {0, 12, 0, 10}};
  for (const AndRule& rule : tall) {
    CAPTURE(sampler, rule.present, rule.absent);
    check_coverage(sampler, {30, {rule}, 1}, /*seeds=*/60, /*coalitions=*/512);
  }
  check_coverage(sampler, {100, {tall[0]}, 1}, /*seeds=*/20, /*coalitions=*/512);
}

TEST_CASE("A small budget traces the rules on top of an additive game, for each output", "[shap]") {
  const Sampler sampler = GENERATE(Sampler::corrected, Sampler::permutation);
  const RuleGame first{30, {{0, 4, 3, 10}}, 1};
  const RuleGame second{30, {{8, 3, 4, -3}}};
  const limpid::Game game(30, [&](Row in) { return std::array{first(in), second(in)}; });
  Matrix exact(1, 60);
  exact << first.values(), second.values();
  Index solved = 0;
  for (Index seed = 0; seed < 100; ++seed)
    solved += gap(sampled(sampler, game, seed, 512).values, exact) < 1e-12 ? 1 : 0;
  // In the other runs a rule is not met in time, or so early that the game is sampled. No sampler alone is ever exact.
  CHECK(solved >= 10);
}

TEST_CASE("A rule among many players gets its exact values, and the others exactly 0", "[shap]") {
  const Sampler sampler = GENERATE(Sampler::corrected, Sampler::permutation);
  // The second rule shows only beside the empty coalition, and in next to no random one.
  for (const RuleGame& rules : {RuleGame{30, {{0, 3, 3}}}, RuleGame{60, {{0, 1, 8}}}}) {
    const limpid::ShapValues shap = sampled(sampler, limpid::Game(rules.players, rules), 1);
    CHECK(gap(shap.values, rules.values()) < 1e-14);
    CHECK(shap.values.rightCols(20).isZero(0));
  }
}

TEST_CASE("Each output keeps its own rule", "[shap]") {
  const RuleGame first{30, {{0, 2, 2}}, 1};
  const RuleGame second{30, {{4, 3, 1, 1e-6}}};
  const limpid::Game game(30, [&](Row in) { return std::array{first(in), second(in)}; });
  const limpid::ShapValues shap = sampled(GENERATE(Sampler::corrected, Sampler::permutation), game, 0);
  CHECK(gap(shap.values.leftCols(30), first.values()) < 1e-13);
  CHECK(gap(shap.values.rightCols(30), second.values()) < 1e-19);
  CHECK(shap.standard_errors.rightCols(30).maxCoeff() < 1e-8);
}

TEST_CASE("The errors of an additive game are small, but not 0", "[shap]") {
  const RuleGame additive{.players = 100, .slope = 1};
  const limpid::ShapValues shap =
      sampled(GENERATE(Sampler::corrected, Sampler::permutation), limpid::Game(100, additive), 0);
  CHECK(gap(shap.values, additive.values()) < 1e-13);
  CHECK(shap.standard_errors.minCoeff() > 0);
  CHECK(shap.standard_errors.maxCoeff() < 0.003);
  CHECK(limpid::sum_groups(shap, {{"two", {0, 1}}}).standard_error(0, "two") ==
        shap.standard_error(0, 0) + shap.standard_error(0, 1));
}

TEST_CASE("A precision is not reached by having seen nothing", "[shap]") {
  const Sampler sampler = GENERATE(Sampler::corrected, Sampler::permutation);
  for (Index seed = 0; seed < 20; ++seed) {
    const RuleGame five{30, {{0, 5, 0}}};
    CHECK(gap(sampled(sampler, limpid::Game(30, five), seed, 0, 1e-4).values, five.values()) < 1e-14);
  }
  const RuleGame hidden{30, {{0, 4, 4}}, 1};
  const limpid::ShapValues shap = sampled(sampler, limpid::Game(30, hidden), 0, 100'000, 1e-3);
  CHECK(gap(shap.values, hidden.values()) < 1e-13);
  CHECK(shap.standard_errors.maxCoeff() <= 1e-3);
  CHECK(shap.about.model_rows < 10'000);
  CHECK(sampled(sampler, limpid::Game(30, RuleGame{30}), 0, 4000, 0.1).about.model_rows == 4000);
}

TEST_CASE("No budget is overspent, wherever it runs out", "[shap]") {
  const Sampler sampler = GENERATE(Sampler::regression, Sampler::permutation);
  for (const RuleGame& rules :
       {RuleGame{14, {{0, 1, 4}}}, RuleGame{14, {{0, 2, 0}, {2, 2, 3}}}, RuleGame{14, {{0, 2, 3}, {5, 3, 3}}, 1}}) {
    const limpid::Game game(14, rules);
    for (Index coalitions = 56; coalitions < 400; coalitions += 7) {
      const limpid::ShapValues shap = sampled(sampler, game, coalitions, coalitions);
      CHECK(shap.about.model_rows <= coalitions);
      CHECK(std::abs(shap.values.sum() - rules.values().sum()) < 1e-12);
    }
  }
}

#include <limpid/shap/kernel.hpp>

#include "support/numbers.hpp"

namespace {

/// A sum of rules, each of which holds if all of its players are present. They share its height equally.
struct SumOfRules {
  List<List<Index>> members;
  List<double> heights;
  Matrix values;

  /// The first `strong` players have a step of their own, and meet in rules of two and three.
  SumOfRules(Index players, Index strong, Index interactions) : values(Matrix::Zero(1, players)) {
    limpid::Random random(1, "sum of rules");
    for (Index player = 0; player < strong; ++player) add({player}, random.normal());
    for (Index rule = 0; rule < interactions; ++rule) add(random.choose(strong, 2 + rule % 2), random.normal());
  }

  void add(const List<Index>& players, double height) {
    members.push_back(players);
    heights.push_back(height);
    for (const Index player : players) values(0, player) += height / static_cast<double>(players.size());
  }

  double operator()(Row in) const {
    double worth = 0;
    for (Index rule = 0; rule < members.size(); ++rule) {
      double term = heights[rule];
      for (const Index player : members[rule]) term *= in[static_cast<std::size_t>(player)];
      worth += term;
    }
    return worth;
  }
};

struct BudgetScore {
  double error = 0;    ///< Squared, as a share of the values' squares.
  double covered = 0;  ///< The share of the 95% intervals that hold the truth.
  double claimed = 0;  ///< The squared standard errors, as the same share.
};

/// A steep link on top of a sum. Its values are exact: the worth depends only on how many players of each of two kinds
/// are present, so a player's step is averaged over those counts.
struct SteepLink {
  Index strong;
  Index weak;
  Matrix values;

  SteepLink(Index strong_players, Index weak_players)
      : strong(strong_players), weak(weak_players), values(1, strong + weak) {
    const Index players = strong + weak;
    List<double> log_factorials(1, 0.0);
    for (Index n = 1; n < players; ++n) log_factorials.push_back(log_factorials.back() + std::log(n));
    const auto log_choose = [&](Index n, Index k) {
      return log_factorials[n] - log_factorials[k] - log_factorials[n - k];
    };
    double of_strong = 0;
    for (Index a = 0; a < strong; ++a) {
      for (Index b = 0; b <= weak; ++b) {
        const double chance =
            std::exp(log_choose(strong - 1, a) + log_choose(weak, b) - log_choose(players - 1, a + b));
        of_strong += chance * (worth(a + 1, b) - worth(a, b)) / static_cast<double>(players);
      }
    }
    const double left = worth(strong, weak) - worth(0, 0) - static_cast<double>(strong) * of_strong;
    values.setConstant(left / static_cast<double>(weak));
    values.leftCols(strong).setConstant(of_strong);
  }

  [[nodiscard]] double worth(Index strong_present, Index weak_present) const {
    using limpid::detail::math::ratio;
    return 1 / (1 + std::exp(14 - 16 * ratio(strong_present, strong) - 2 * ratio(weak_present, weak)));
  }

  double operator()(Row in) const {
    const auto middle = in.begin() + strong;
    return worth(std::count(in.begin(), middle, 1.0), std::count(middle, in.end(), 1.0));
  }
};

template <class KnownGame>
BudgetScore score_budget(const KnownGame& rules, Index coalitions) {
  constexpr int seeds = 2;
  const limpid::Game game(rules.values.cols(), std::ref(rules));
  BudgetScore score;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const limpid::ShapValues shap = limpid::kernel_shap(game, {.coalitions = coalitions, .seed = seed});
    if (coalitions > 0) CHECK(shap.about.model_rows <= coalitions);
    CHECK_THAT(shap.values.sum(), WithinAbs(rules.values.sum(), 1e-9));
    const Matrix misses = (shap.values - rules.values).cwiseAbs();
    score.error += misses.squaredNorm() / rules.values.squaredNorm() / seeds;
    score.claimed += shap.standard_errors.squaredNorm() / rules.values.squaredNorm() / seeds;
    score.covered += (misses.array() <= 1.96 * shap.standard_errors.array()).cast<double>().mean() / seeds;
  }
  return score;
}

}  // namespace

TEST_CASE("Kernel SHAP finds the few of many players that matter, with honest errors", "[shap]") {
  const SumOfRules rules(300, 30, 30);
  for (const auto& [coalitions, most_error] : {std::pair{300, 0.06}, {600, 0.02}}) {
    CAPTURE(coalitions);
    const BudgetScore score = score_budget(rules, coalitions);
    CHECK(score.error < most_error);
    CHECK(score.covered > 0.9);
    CHECK(score.claimed > score.error / 2);
    CHECK(score.claimed < 4 * score.error);
  }
  CHECK(score_budget(rules, 32).covered > 0.9);  // So few show nothing, and the errors must say so.
}

TEST_CASE("Kernel SHAP's error does not jump at four coalitions for each player", "[shap]") {
  SumOfRules rules(64, 64, 64);
  rules.add(limpid::detail::first_indices(64), 30);  // The full coalition lies apart from all the others.
  const double just_below = score_budget(rules, 255).error;
  CHECK(just_below < 0.03);
  for (const Index coalitions : {256, 400}) {
    CAPTURE(coalitions);
    const BudgetScore score = score_budget(rules, coalitions);
    CHECK(score.error < 2 * just_below);
    CHECK(score.covered > 0.9);
  }
}

TEST_CASE("More coalitions do not make Kernel SHAP of a steep link much worse, and its intervals hold", "[shap]") {
  for (const Index players : {120, 260}) {
    const SteepLink link(players / 4, players - players / 4);
    const double tight = score_budget(link, 5 * players).error;
    for (const Index per_player : {6, 7, 9, 0}) {  // The last is the default.
      const BudgetScore score = score_budget(link, per_player * players);
      CAPTURE(players, per_player);
      CHECK(score.error < 2 * tight);
      CHECK(score.covered > 0.9);
    }
  }
}

TEST_CASE("An additive game needs fewer pairs than players", "[shap]") {
  CHECK(score_budget(SumOfRules(100, 100, 0), 180).error < 1e-3);
}

TEST_CASE("A small budget gives the same values on any threads and in any unit", "[shap][threads]") {
  const SumOfRules rules(50, 8, 4);
  const limpid::Game game(50, [&](Row in) { return List<double>{rules(in), 0x1p-100 * rules(in), 7}; });
  const limpid::ShapValues shap = limpid::kernel_shap(game, {.coalitions = 77});
  CHECK(shap.about.settings.back().text == "shrunk");
  CHECK(same(shap.values, limpid::kernel_shap(game, {.coalitions = 77, .execution = {.threads = 3}}).values));
  CHECK(same(shap.values.middleCols(50, 50), 0x1p-100 * shap.values.leftCols(50)));
  CHECK(shap.values.rightCols(50).isZero(0));
  CHECK(shap.standard_errors.minCoeff() > 0);

  CHECK(limpid::kernel_shap(game, {.coalitions = 190, .precision = 10}).about.model_rows < 100);
  CHECK_THROWS_WITH(limpid::kernel_shap(game, {.coalitions = 31}), says("need at least 32"));
  CHECK_THROWS_WITH(limpid::kernel_shap(game, {.coalitions = 77, .estimator = limpid::KernelEstimator::regression}),
                    says("need at least 200"));
}

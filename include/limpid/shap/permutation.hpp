#pragma once
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid {

struct PermutationShapOptions {
  /// The most coalitions per row; an order of the players and its reverse take two for each player.
  /// 0 allows 32 such pairs of orders, or 2,048 coalitions if that is more.
  Index coalitions = 0;
  double precision = 0;  ///< Stops early, once no standard error is above this.
  Scale scale = Scale::prediction;
  Masking masking{};
  std::uint64_t seed = 0;
  Schema schema{};  ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};
};

namespace detail::permutation_shap {

/// Running means and variances of each player's gain, per pair of orders (Welford's method).
LIMPID_DEFERRED
class OrderAverages {
 public:
  OrderAverages(games::CoalitionCalls& play, const Matrix& ends, Random random)
      : play_(play), ends_(ends), random_(random), means_(ends.cols() * play.players(), 0.0), squares_(means_) {}

  LIMPID_DEFERRED
  void add(Index pairs, const Execution& execution) {
    const Index d = play_.players();
    List<List<Index>> places(pairs, first_indices(d));
    for (List<Index>& place : places) random_.shuffle(place);
    // Coalition 2i holds the first i + 1 players of an order, and coalition 2i + 1 the others.
    const auto make = [&](Index number, std::span<double> in) {
      const List<Index>& place = places[number / 2 / (d - 1)];
      const Index last = number / 2 % (d - 1);
      std::transform(place.begin(), place.end(), in.begin(),
                     [&](Index at) { return static_cast<double>((at <= last) == (number % 2 == 0)); });
    };
    const Matrix worths = play_.worths(2 * pairs * (d - 1), make, execution);
    for (Index pair = 0; pair < pairs; ++pair) {
      const auto odd_part = [&](Index size, Index k) {
        const Index at = 2 * (pair * (d - 1) + size - 1);
        return size % d != 0 ? worths(at, k) - worths(at + 1, k) : (ends_(1, k) - ends_(0, k)) * (size == d ? 1 : -1);
      };
      ++count_;
      for (Index i = 0; i < means_.size(); ++i) {
        const Index place = places[pair][i % d];
        const double gain = (odd_part(place + 1, i / d) - odd_part(place, i / d)) / 2;
        const double step = gain - means_[i];
        means_[i] += step / static_cast<double>(count_);
        squares_[i] += step * (gain - means_[i]);
      }
    }
  }

  [[nodiscard]] List<games::Estimate> estimates() const {
    List<games::Estimate> estimates(ends_.cols());
    for (Index i = 0; i < means_.size(); ++i) {
      estimates[i / play_.players()].values.push_back(means_[i]);
      estimates[i / play_.players()].errors.push_back(
          std::sqrt(squares_[i] / static_cast<double>(count_ * (count_ - 1))));
    }
    return estimates;
  }

 private:
  games::CoalitionCalls& play_;
  const Matrix& ends_;
  Random random_;
  List<double> means_;
  List<double> squares_;
  Index count_ = 0;
};

/// The coalitions of an order and its reverse, but for the two ends.
[[nodiscard]] inline Index coalitions_per_pair(Index players) { return 2 * std::max<Index>(1, players - 1); }

LIMPID_DEFERRED
List<games::Estimate> sample_orders(games::CoalitionCalls& play, const Matrix& ends, Index budget,
                                    const PermutationShapOptions& options, const Execution& execution) {
  OrderAverages<> averages(play, ends, Random(options.seed, "permutation shap", execution.first_row));
  const Index cost = coalitions_per_pair(play.players());
  const Index pairs = (budget - 2) / cost;
  const Index at_once = options.precision > 0 ? 16 : std::max<Index>(16, 16384 / cost);
  for (Index done = 0; done < pairs; done += at_once) {
    const Index more = std::min(at_once, pairs - done);
    averages.add(more, stage(execution, math::ratio(done, pairs), math::ratio(done + more, pairs)));
    if (options.precision > 0 && are_precise(averages.estimates(), options.precision)) break;
  }
  return averages.estimates();
}

LIMPID_DEFERRED
ShapValues permutation_game(const Game& game, const PermutationShapOptions& options, const Execution& execution) {
  const Index cost = coalitions_per_pair(game.players.size());
  const games::SamplingPlan plan{
      .function = "permutation_shap",
      .method = "Permutation SHAP",
      .budget = options.coalitions != 0 ? options.coalitions : std::max<Index>(2048, 2 + 32 * cost),
      .least_budget = 2 + 2 * cost};
  return sample_or_enumerate(game, plan, options, execution, [&](games::CoalitionCalls& play, const Matrix& ends) {
    return sample_orders(play, ends, plan.budget, options, execution);
  });
}

}  // namespace detail::permutation_shap

/// Shapley values as mean gains over random orders of the players, each paired with its reverse. They are unbiased, add
/// up exactly, give an ignored feature exactly 0, and need no regression, so the players can be very many. They are
/// exact if the budget covers every coalition.
template <Model M>
[[nodiscard]] ShapValues permutation_shap(M&& model, DataView data, DataView background,
                                          const PermutationShapOptions& options = {}) {
  return detail::games::explain_table("permutation_shap", ModelRef(model), data, background, options,
                                      detail::permutation_shap::permutation_game<>)
      .shap;
}

LIMPID_DEFERRED
[[nodiscard]] ShapValues permutation_shap(const Game& game, const PermutationShapOptions& options = {}) {
  return detail::permutation_shap::permutation_game(game, options, options.execution);
}

}  // namespace limpid

#pragma once
#include <limpid/shap/estimate.hpp>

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

namespace detail {

/// Running means and variances of each player's gain, per pair of orders (Welford's method).
class OrderAverages {
 public:
  OrderAverages(Play& play, const Matrix& ends, Random random)
      : play_(play), ends_(ends), random_(random), means_(ends.cols() * play.players(), 0.0), squares_(means_) {}

  [[nodiscard]] Index count() const { return count_; }

  template <class = void>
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

  [[nodiscard]] List<Estimate> estimates() const {
    List<Estimate> estimates(ends_.cols());
    for (Index i = 0; i < means_.size(); ++i) {
      estimates[i / play_.players()].values.push_back(means_[i]);
      estimates[i / play_.players()].errors.push_back(
          std::sqrt(squares_[i] / static_cast<double>(count_ * (count_ - 1))));
    }
    return estimates;
  }

 private:
  Play& play_;
  const Matrix& ends_;
  Random random_;
  List<double> means_;
  List<double> squares_;
  Index count_ = 0;
};

template <class = void>
ShapValues permutation_game(const Game& game, const PermutationShapOptions& options, const Execution& execution) {
  const char* const function = "permutation_shap";
  const auto cost = [](Index players) { return 2 * std::max<Index>(1, players - 1); };
  const Index all = game.players.size();
  const Index budget = options.coalitions != 0 ? options.coalitions : std::max<Index>(2048, 2 + 32 * cost(all));
  if (budget < 2 + 2 * cost(all))
    fail(function, budget, " coalitions are too few for ", all, " players, which need at least ", 2 + 2 * cost(all));
  require_at_least(function, "precision", options.precision, 0);

  Play play(function, game, options.scale);
  const Matrix ends = play.end_worths(execution);
  OrderAverages averages(play, ends, Random(options.seed, "permutation shap", execution.first_row));
  const Index pairs = play.players() == 0 ? 0 : play.players() <= 2 ? 2 : (budget - 2) / cost(play.players());
  const Index at_once = options.precision > 0 ? 16 : std::max<Index>(16, 16384 / cost(play.players()));
  while (averages.count() < pairs &&
         !(options.precision > 0 && averages.count() > 0 && are_precise(averages.estimates(), options.precision))) {
    const Index more = std::min(at_once, pairs - averages.count());
    averages.add(more, stage(execution, ratio(averages.count(), pairs), ratio(averages.count() + more, pairs)));
  }
  if (execution.progress) execution.progress(1);
  List<Setting> settings{{"coalitions", budget}};
  if (options.precision > 0) settings.emplace_back("precision", options.precision);
  return game_result(play, ends, averages.estimates(), true, play.about("Permutation SHAP", settings, options.seed));
}

template <class = void>
ShapValues permutation_rows(const ModelRef& model, DataView data, DataView background,
                            const PermutationShapOptions& options) {
  const auto estimator = [&](const Game& game, const Execution& execution) {
    return ShapInteractions{permutation_game(game, options, execution)};
  };
  return explain_rows("permutation_shap", make_masker("permutation_shap", model, background, options), data, estimator,
                      options.execution)
      .shap;
}

}  // namespace detail

/// Shapley values as mean gains over random orders of the players, each paired with its reverse. They are unbiased, add
/// up exactly, give an ignored feature exactly 0, and need no regression, so the players can be very many.
template <Model M>
[[nodiscard]] ShapValues permutation_shap(M&& model, DataView data, DataView background,
                                          const PermutationShapOptions& options = {}) {
  return detail::permutation_rows(ModelRef(model), data, background, options);
}

template <class = void>
[[nodiscard]] ShapValues permutation_shap(const Game& game, const PermutationShapOptions& options = {}) {
  return detail::permutation_game(game, options, options.execution);
}

}  // namespace limpid

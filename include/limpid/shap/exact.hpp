#pragma once
#include <bit>
#include <limpid/shap/estimate.hpp>
#include <limpid/shap/weights.hpp>

namespace limpid {

struct ExactShapOptions {
  Index max_players = 20;  ///< The cost doubles with each one. It can be raised to 30.
  Scale scale = Scale::prediction;
  Masking masking{};
  std::uint64_t seed = 0;  ///< For `Masking::sample`.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};
};

namespace detail {

/// The worth of every coalition, indexed by its bits.
class Enumeration {
 public:
  template <class = void>
  Enumeration(Play& play, const Execution& execution)
      : players_(play.players()),
        weights_(players_, Attribution::shapley),
        worths_(play.worths(Index{1} << players_, mark_bits, execution)) {}

  [[nodiscard]] const Matrix& worths() const { return worths_; }

  [[nodiscard]] List<Estimate> values() const {
    List<Estimate> estimates(worths_.cols());
    for (Index k = 0; k < worths_.cols(); ++k) {
      for (Index p = 0; p < players_; ++p) {
        const std::uint32_t own = 1U << p;
        estimates[k].values.push_back(
            weighted_sum(own, [&](std::uint32_t s) { return worth(s | own, k) - worth(s, k); }));
      }
    }
    return estimates;
  }

  [[nodiscard]] double half_pair(Index first, Index second, Index k) const {
    const std::uint32_t a = 1U << first;
    const std::uint32_t b = 1U << second;
    return weighted_sum(a | b,
                        [&](std::uint32_t s) {
                          return (worth(s | a | b, k) - worth(s | a, k)) - (worth(s | b, k) - worth(s, k));
                        }) /
           2;
  }

 private:
  static void mark_bits(Index number, std::span<double> in) {
    for (std::size_t p = 0; p < in.size(); ++p) in[p] = static_cast<double>(number >> p & 1);
  }

  [[nodiscard]] double worth(std::uint32_t coalition, Index k) const {
    return worths_.data()[coalition * worths_.cols() + k];
  }

  /// Over the coalitions without the players `own`, summed by size first so that small weights lose nothing.
  template <class Gain>
  [[nodiscard]] double weighted_sum(std::uint32_t own, const Gain& gain) const {
    std::array<double, 32> by_size{};
    for (std::uint32_t s = 0; s < 1U << players_; s = ((s | own) + 1) & ~own)
      by_size[static_cast<std::size_t>(std::popcount(s))] += gain(s);
    const Index others = players_ - std::popcount(own);
    double total = 0;
    for (Index in = 0; in <= others; ++in) total += weights_(in, others - in) * by_size[static_cast<std::size_t>(in)];
    return total;
  }

  Index players_;
  CoalitionWeights weights_;
  Matrix worths_;
};

template <class = void>
ShapInteractions exact_game(const Game& game, const ExactShapOptions& options, const Execution& execution,
                            bool with_pairs) {
  const char* const function = "exact_shap";
  const Index all = game.players.size();
  if (all > std::min<Index>(options.max_players, 30)) {
    fail(function, all, " players need 2^", all,
         " coalitions, above max_players = ", std::min<Index>(options.max_players, 30),
         "; use kernel_shap or TreeShap, or let fewer features play");
  }
  Play play(function, game, options.scale);
  const Enumeration enumeration(play, execution);
  const auto seed = options.masking.sample > 0 ? std::optional(options.seed) : std::nullopt;
  ShapInteractions result{
      game_result(play, enumeration.worths(), enumeration.values(), false, play.about("Exact SHAP", {}, seed))};
  if (!with_pairs) return result;
  result.pairs = PairIndex(function, all, {});
  result.pair_values.setZero(1, result.shap.outputs() * result.pairs.size());
  for (Index k = 0; k < result.shap.outputs(); ++k) {
    for (Index i = 0; i < play.players(); ++i) {
      check_cancel(execution);
      for (Index j = 0; j < i; ++j) {
        result.pair_values(0, k * result.pairs.size() + result.pairs.find(play.active()[i], play.active()[j])) =
            enumeration.half_pair(i, j, k);
      }
    }
  }
  return result;
}

template <class = void>
ShapInteractions exact_rows(const ModelRef& model, DataView data, DataView background, const ExactShapOptions& options,
                            bool with_pairs) {
  const auto estimator = [&](const Game& game, const Execution& execution) {
    return exact_game(game, options, execution, with_pairs);
  };
  return explain_rows("exact_shap", make_masker("exact_shap", model, background, options), data, estimator,
                      options.execution);
}

}  // namespace detail

/// Shapley values from every coalition. Predicts 2^players * background rows rows for each row of `data`.
/// @throws InvalidArgument if there are more than `options.max_players` players.
template <Model M>
[[nodiscard]] ShapValues exact_shap(M&& model, DataView data, DataView background,
                                    const ExactShapOptions& options = {}) {
  return detail::exact_rows(ModelRef(model), data, background, options, false).shap;
}

/// The same with the interaction value of every pair, for the same predictions.
template <Model M>
[[nodiscard]] ShapInteractions exact_interactions(M&& model, DataView data, DataView background,
                                                  const ExactShapOptions& options = {}) {
  return detail::exact_rows(ModelRef(model), data, background, options, true);
}

template <class = void>
[[nodiscard]] ShapValues exact_shap(const Game& game, const ExactShapOptions& options = {}) {
  return detail::exact_game(game, options, options.execution, false).shap;
}

template <class = void>
[[nodiscard]] ShapInteractions exact_interactions(const Game& game, const ExactShapOptions& options = {}) {
  return detail::exact_game(game, options, options.execution, true);
}

}  // namespace limpid

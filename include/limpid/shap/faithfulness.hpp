#pragma once
#include <cstdint>
#include <limpid/core/class_key.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/values.hpp>
#include <limpid/shap/game.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/values.hpp>
#include <optional>

// Deletion and insertion curves: do the players that an explanation ranks first really carry the answer? The entry
// point is `faithfulness`, at the end, and `Game` says what players and worths are.
namespace limpid {

/// The options of `faithfulness`.
struct FaithfulnessOptions {
  /// The most steps of a curve, at least 1. With more players than steps, they go in portions of nearly equal size.
  Index steps = 100;
  Index random_orders = 0;  ///< How many random orders of the players to follow too, as a yardstick.
  /// The output to follow, by position or by its class's label. By default it is the one that a `LimeResult` explains,
  /// or the only one, or the predicted class among rivals.
  std::optional<ClassKey> output{};
  Scale scale = Scale::prediction;  ///< `Scale::logit` follows the log-odds of a coalition's mean probability.
  Masking masking{};                ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides the order of tied players, the random orders, and what `masking.sample` draws.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

/// The explanation to check: one number for each player. Any of these converts to it:
///
///     shap  {shap, 3}  lime_result  {0.2, -0.1, 0.5}  a_vector
struct ExplainedValues {
  /// Takes the numbers in the order of the players.
  ExplainedValues(std::initializer_list<double> numbers) : values(numbers) {}

  /// Takes whatever `Values` takes.
  template <class Numbers>
    requires std::convertible_to<const Numbers&, Values>
  ExplainedValues(const Numbers& numbers) : values(numbers) {}  // NOLINT(modernize-pass-by-value): most are converted.

  /// Takes a row of SHAP values, for whichever output is followed. A result of one row needs no `row`.
  /// @throws InvalidArgument if there is no such row, or several to choose from.
  LIMPID_ENTRY
  ExplainedValues(const ShapValues& shap, std::optional<Index> row = {});

  /// Takes the contributions of a `LimeResult`.
  template <Result Lime>
    requires requires(const Lime& result) { Values(result.contributions), Index{result.output}; }
  ExplainedValues(const Lime& result)
      : values(result.contributions), output(result.output), players(result.players), method(result.about.method) {}

  Values values;                  ///< Those of one output after another.
  Index outputs = 1;              ///< How many outputs have values of their own.
  std::optional<Index> output{};  ///< The one output that they are about, if that is known.
  Players players{};              ///< Whose they are, if that is known.
  std::string method{};           ///< What made them, if that is known.
};

/// The model's answer as the players leave, or join, from the largest value down. Each curve has an entry for each of
/// `counts`. An area is the curve's mean height by the trapezoid rule, and so is in the unit of the output.
struct Faithfulness {
  List<Index> order{};        ///< The positions of all the players, the first to go first.
  List<Index> counts{};       ///< How many players have left or joined at each point, from 0 to all.
  List<double> deletion{};    ///< The worth of all but those first players.
  List<double> insertion{};   ///< The worth of those first players alone.
  double deletion_area = 0;   ///< Lower is better.
  double insertion_area = 0;  ///< Higher is better.

  List<double> random_insertion{};  ///< The mean insertion curve of the random orders. It is empty without any.
  /// The area under that, or NaN. It is the yardstick for both areas, since a random deletion is one of those backward.
  double random_area = missing;
  double random_area_error = missing;  ///< Its standard error, or NaN with fewer than two orders.

  Index output = 0;   ///< The model's output that was followed.
  About about{};      ///< The method, its settings and its cost.
  Players players{};  ///< What the positions in `order` stand for.

  /// Returns the place of a feature's player in `order`, from 0.
  /// @throws InvalidArgument if there is no such feature.
  [[nodiscard]] Index rank_of(const FeatureKey& feature) const {
    return std::find(order.begin(), order.end(), players.position(feature)) - order.begin();
  }
};

namespace detail::games {
LIMPID_ENTRY
[[nodiscard]] Faithfulness faithfulness_of_row(const ModelRef& model, const DataView& row, const DataView& background,
                                               const ExplainedValues& values, const FaithfulnessOptions& options);
}  // namespace detail::games

/// Returns the deletion and insertion curves of an explanation of a game. Players go by their signed values, so those
/// that speak against the output go last. Tied ones go in a random order, so that the order of the columns earns
/// nothing. It asks for the worth of 2 + (2 + `random_orders`) * (`steps` - 1) coalitions at most.
///
///     const limpid::Faithfulness check = limpid::faithfulness(game, limpid::kernel_shap(game), {.random_orders = 10});
///
/// @throws InvalidArgument unless there is one finite value for each of the game's players, or if nothing settles the
/// output, or an option is invalid or does not apply; ModelError if an answer has the wrong shape or is not finite.
LIMPID_ENTRY
[[nodiscard]] Faithfulness faithfulness(const Game& game, const ExplainedValues& values,
                                        const FaithfulnessOptions& options = {});

/// Does the same for one `row` of a table. An absent feature takes its values from `background`, which may be a single
/// baseline row. Each coalition costs one prediction per background row.
template <Model M>
[[nodiscard]] Faithfulness faithfulness(M&& model, DataView row, DataView background, const ExplainedValues& values,
                                        const FaithfulnessOptions& options = {}) {
  return detail::games::faithfulness_of_row(ModelRef(model), row, background, values, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/faithfulness_impl.hpp>
#endif

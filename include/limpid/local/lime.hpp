#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/local/background.hpp>
#include <limpid/shap/game.hpp>

// LIME (Ribeiro, Singh and Guestrin, 2016): near this case, what would a little more of each feature do? It predicts
// samples around the case, and fits a linear *surrogate* to them. The entry point is `lime`, at the end.
namespace limpid {

/// Where the samples of a table's row come from. SD means a column's standard deviation in the background.
enum class LimeSampling {
  low_variance,  ///< The same slopes as `around_case`, from evenly spread points and with several times less variance.
  around_case,   ///< Normal draws around the case, with the background's SDs.
  around_mean,   ///< The same around the background's mean.
  from_columns,  ///< Each feature drawn from its own column of the background.
  quartiles,     ///< The same, and each feature counts only as being in the case's quartile or not.
};

/// How the `top` features are chosen.
enum class LimeSelection {
  forward,  ///< Adds the feature that improves the fit most, one at a time.
  largest,  ///< Fits them all and keeps the largest slopes.
};

struct LimeOptions {
  Index samples = 5000;  ///< How many to draw: from 2 * (the features that vary + 1) to 2^30.
  Index top = 0;         ///< How many features the surrogate may use; 0 for all.
  LimeSelection selection = LimeSelection::forward;    ///< It applies only with `top`.
  LimeSampling sampling = LimeSampling::low_variance;  ///< It does not apply to a game.

  /// The h in a sample's weight exp(-D^2 / 2h^2), where D is its distance from the case. For a table D is in SDs, and 0
  /// takes 0.75 sqrt(features). For a game D is the cosine distance, and 0 takes 0.25.
  double kernel_width = 0;

  std::optional<double> ridge{};  ///< The penalty on squared slopes. It is 1, or 0 with `low_variance` on a table.
  Index output = 0;               ///< The model's output to explain.
  std::uint64_t seed = 0;         ///< It decides the samples.
  Schema schema{};  ///< It replaces the model's own, and does not apply to a game. Samples obey its bounds and steps.
  Execution execution{};
};

/// A linear surrogate of the model near one case. Slopes and contributions are in the units of the model's output.
///
/// The first five lists have one entry for each of `players`: a column of the table, or a player of the game. An entry
/// is a number or a *state*, which a sample is in or not: a category, a missing value, a quartile, or a player's
/// presence. The state of a one-hot group lies at the column that the case has set, and its other columns hold 0.
struct LimeResult {
  List<std::string> names{};  ///< Each player's name.

  /// For a number, the effect of one more SD. For a state, the effect of being in it rather than not. It is 0 for a
  /// feature that was not selected or cannot vary.
  List<double> slopes{};
  List<double> slopes_per_unit{};  ///< The effect of one more of the feature's own unit; NaN for a state.

  /// Empty for a number, and otherwise such as "city is Lyon", "debt is missing" or "0.1 < rate <= 0.2".
  List<std::string> states{};

  /// What the surrogate credits to the case's value: against the background's median, or against the share of the
  /// background that is in the state. These, not the slopes, compare with SHAP values. For a game they equal the
  /// slopes.
  List<double> contributions{};

  List<Index> selected{};  ///< The positions of the entries that the surrogate uses, largest absolute slope first.
  double intercept = 0;    ///< The surrogate's value at the case, and not at 0.
  double prediction = 0;   ///< The model's value at the case.
  double r2 = 0;           ///< The weighted share of the samples' variance that the surrogate explains.
  double effective_samples = 0;  ///< How many samples of equal weight would be as precise.
  bool is_collapsed = false;     ///< The kernel left too few effective samples for the slopes to mean anything.
  Index output = 0;              ///< The model's output that was explained.
  About about{};
  Players players{};

  // These look one entry up by column number or by name, and throw `InvalidArgument` if there is no such feature.
  [[nodiscard]] double slope(const FeatureKey& feature) const { return slopes[players.position(feature)]; }
  [[nodiscard]] double slope_per_unit(const FeatureKey& feature) const {
    return slopes_per_unit[players.position(feature)];
  }
  [[nodiscard]] double contribution(const FeatureKey& feature) const {
    return contributions[players.position(feature)];
  }
  [[nodiscard]] std::string state(const FeatureKey& feature) const { return states[players.position(feature)]; }
};

namespace detail::lime {
LIMPID_ENTRY
LimeResult explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                       const LimeOptions& options);
}  // namespace detail::lime

/// Returns the local linear slopes of any model at one `row`. It predicts `options.samples` + 1 rows.
///
///     const limpid::LimeResult near = limpid::lime(model, X.row(3), X, {.top = 6});
///     std::cout << near.slope_per_unit("income") << " with R squared " << near.r2;
///
/// `background` is a `Background` or any table of typical rows. It gives each feature's scale, and the other values of
/// a state.
/// @throws InvalidArgument if the row, the background and the model do not match, there are too few samples for the
/// features, or an option is invalid or does not apply; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] LimeResult lime(M&& model, DataView row, const BackgroundView& background,
                              const LimeOptions& options = {}) {
  return detail::lime::explain_row(ModelRef(model), row, background, options);
}

/// Does the same for a text, an image or any other game. Each sample removes a random number of players, and each slope
/// is the effect of a player's presence. It asks for the worth of `options.samples` + 2 coalitions.
/// @throws InvalidArgument if there are too few samples for the players, or an option is invalid or does not apply.
LIMPID_ENTRY
[[nodiscard]] LimeResult lime(const Game& game, const LimeOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/lime/lime_impl.hpp>
#endif

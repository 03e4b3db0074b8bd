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
  largest,  ///< Fits them all and keeps the largest slopes or jumps.
};

/// The options of `lime`.
struct LimeOptions {
  /// How many to draw: from 2 * (terms + 1) to 2^30. Each feature that varies has a term for its slope, and one for
  /// each of its jumps. The default grows to 3 * (terms + 1) where that is more.
  Index samples = 5000;

  Index top = 0;  ///< How many features the surrogate may use, where a group counts as one; 0 for all.
  LimeSelection selection = LimeSelection::forward;    ///< It applies only with `top`.
  LimeSampling sampling = LimeSampling::low_variance;  ///< It does not apply to a game.

  /// The h in a sample's weight exp(-D^2 / 2h^2), where D is its distance from the case. For a table D is in SDs, and 0
  /// takes 0.75 sqrt(features). For a game D is the cosine distance, and 0 takes 0.25.
  double kernel_width = 0;

  std::optional<double> ridge{};  ///< The penalty on squared slopes. It is 1, or 0 with `low_variance` on a table.
  /// The model's output to explain. By default it is the only one, or the predicted class among rivals. Other models
  /// with several outputs, such as multilabel ones, need it.
  std::optional<Index> output{};
  std::uint64_t seed = 0;  ///< It decides the samples.
  Schema schema{};  ///< It replaces the model's own, and does not apply to a game. Samples obey its bounds and steps.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// What the surrogate says about one feature. `LimeResult` says more, in its lists of the same names.
struct LimeEntry {
  Index feature = 0;          ///< Its column number. For a group it is the first.
  std::string name{};         ///< That of the feature or the group.
  double slope = 0;           ///< The effect of one more SD, or of being in the state.
  double slope_per_unit = 0;  ///< The effect of one more of its own unit; NaN for a state.
  std::string state{};        ///< Such as "city is Lyon". It is empty for a number.
  double contribution = 0;    ///< What the case's value adds, which compares with a SHAP value.
  double jump = 0;            ///< The part of that which the slope does not give.
  std::string reference{};    ///< What the contribution is measured against, such as "median 4.2".
};

/// A linear surrogate of the model near one case. Slopes and contributions are in the units of the model's output.
///
/// The lists have one entry for each of `players`, which are those of SHAP: a feature, a group of the schema, or a
/// player of the game. An entry is a number or a *state*, which a sample is in or not: a category, a level of a one-hot
/// group, a missing value or marker, a quartile, or a player's presence. Any other group is the state of holding the
/// case's values, and its slope is the sum of its columns' contributions.
struct LimeResult {
  List<std::string> names{};  ///< Each player's name.

  /// For a number, the effect of one more SD. For a state, the effect of being in it rather than not. It is 0 for a
  /// feature that was not selected, that the model does not read, or that has the case's value in the whole background.
  List<double> slopes{};
  List<double> slopes_per_unit{};  ///< The effect of one more of the feature's own unit; NaN for a state.

  /// Empty for a number, and otherwise such as "city is Lyon", "debt is missing" or "0.1 < rate <= 0.2".
  List<std::string> states{};

  /// The surrogate's value at the case, less its mean value with the feature at its reference. These, not the slopes,
  /// compare with SHAP values. For a game they equal the slopes.
  List<double> contributions{};

  /// The positions of the entries that the surrogate uses, largest absolute slope or jump first.
  List<Index> selected{};
  double intercept = 0;   ///< The surrogate's value at the case, and not at 0.
  double prediction = 0;  ///< The model's value at the case.
  double r2 = 0;          ///< The weighted share of the samples' variance that the surrogate explains; 0 if `is_flat`.
  double effective_samples = 0;  ///< How many samples of equal weight would be as precise.
  bool is_collapsed = false;     ///< The kernel left too few effective samples for the slopes to mean anything.
  Index output = 0;              ///< The model's output that was explained.
  About about{};                 ///< The method, its settings and its cost.
  Players players{};             ///< What the entries of the lists belong to.

  /// The part of a number's contribution that its slope does not give. It is what the case's very value does among few
  /// values, and what it does not to be 0, a marker or missing in a column that holds those beside a spread.
  List<double> jumps{};

  /// What each contribution is measured against. It is "the background", as in SHAP, for a state and for one of few or
  /// a dominant value. A value in a spread has such as "median 4.2" or "median 4.2, or missing in 10%". It is empty for
  /// a feature that did not vary.
  List<std::string> references{};

  /// An entry for each column of a table's groups. A one-hot group's state lies at the column that the case has set,
  /// or else at the first, and its other columns hold 0.
  List<LimeEntry> members{};

  bool is_flat = false;  ///< The model gave every sample the same answer, so they show nothing of what matters to it.

  /// Looks an entry up by column number or by name. A group answers to its name, and each of its columns for itself.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] LimeEntry entry(const FeatureKey& feature) const;

  /// Returns a feature's entry of `slopes`. It is looked up as by `entry`.
  LIMPID_DEFERRED
  [[nodiscard]] double slope(const FeatureKey& feature) const { return entry(feature).slope; }

  /// Returns its entry of `slopes_per_unit`, in the same way.
  LIMPID_DEFERRED
  [[nodiscard]] double slope_per_unit(const FeatureKey& feature) const { return entry(feature).slope_per_unit; }

  /// Returns its entry of `contributions`, in the same way.
  LIMPID_DEFERRED
  [[nodiscard]] double contribution(const FeatureKey& feature) const { return entry(feature).contribution; }

  /// Returns its entry of `states`, in the same way.
  LIMPID_DEFERRED
  [[nodiscard]] std::string state(const FeatureKey& feature) const { return entry(feature).state; }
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
/// `background` is a `Background` or any table of typical rows. It gives each feature's scale, and the values that it
/// can hold: a flag is only ever 0 or 1, and nothing is invented between a marker such as -999 and the other values.
/// @throws InvalidArgument if the row, the background and the model do not match, the background is only the row and
/// at most one more, there are too few samples for the features, nothing settles the output, or an option is invalid or
/// does not apply; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] LimeResult lime(M&& model, DataView row, const BackgroundView& background,
                              const LimeOptions& options = {}) {
  return detail::lime::explain_row(ModelRef(model), row, background, options);
}

/// Does the same for a text, an image or any other game. Each sample removes a random number of players, and each slope
/// is the effect of a player's presence. It asks for the worth of `options.samples` + 2 coalitions.
/// @throws InvalidArgument if there are too few samples for the players, nothing settles the output, or an option is
/// invalid or does not apply.
LIMPID_ENTRY
[[nodiscard]] LimeResult lime(const Game& game, const LimeOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/lime/lime_impl.hpp>
#endif

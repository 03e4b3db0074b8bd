#pragma once
#include <limpid/global/ale.hpp>
#include <limpid/global/correlation.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/local/agreement.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/local/reasons.hpp>
#include <limpid/report/result_traits.hpp>
#include <limpid/shap/interactions.hpp>

// What the result of each of the library's methods prints and saves, beside its `about`.
namespace limpid {

/// The table lists the features by falling importance. JSON has `features`, `mean` and `sd` by feature,
/// `repeats[feature][repeat]`, `baseline`, and for the conditional variant `relatives`.
template <>
struct ResultTraits<Importance> {
  static constexpr std::string_view type = "importance";
  LIMPID_ENTRY
  static Presentation present(const Importance& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Importance& result);
};

/// The table lists the metrics. JSON has `metrics`, an object with a key for each, and `cutoff`, which may be null.
template <>
struct ResultTraits<Quality> {
  static constexpr std::string_view type = "quality";
  LIMPID_ENTRY
  static Presentation present(const Quality& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Quality& result);
};

/// The table lists every pair, the strongest first. JSON has `features` and `values[feature][feature]`.
template <>
struct ResultTraits<Correlations> {
  static constexpr std::string_view type = "correlations";
  LIMPID_ENTRY
  static Presentation present(const Correlations& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Correlations& result);
};

/// The table has a line for each point of the grid. JSON has `feature`, `grid[point]`, a category's `labels[point]`,
/// `values[output][point]`, `missing[output]` if there is a missing point, `ice[output][curve][point]` and `ice_rows`.
template <>
struct ResultTraits<PartialDependence> {
  static constexpr std::string_view type = "partial_dependence";
  LIMPID_ENTRY
  static Presentation present(const PartialDependence& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const PartialDependence& result);
  LIMPID_ENTRY
  static Sheet list_sheet(const PartialDependence& result);
};

/// The table has a line for each edge. JSON has `feature`, the edges as `grid[point]`, a category's `labels[point]`,
/// `values[output][point]`, `counts`, `missing_rows` and `is_constant`.
template <>
struct ResultTraits<AleCurve> {
  static constexpr std::string_view type = "ale";
  LIMPID_ENTRY
  static Presentation present(const AleCurve& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const AleCurve& result);
  LIMPID_ENTRY
  static Sheet list_sheet(const AleCurve& result);
};

/// The table has a line for each pair of points. JSON has the two `features`, `first_grid`, `second_grid` and
/// `values[output][first][second]`.
template <>
struct ResultTraits<Surface> {
  static constexpr std::string_view type = "surface";
  LIMPID_ENTRY
  static Presentation present(const Surface& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Surface& result);
  LIMPID_ENTRY
  static Sheet list_sheet(const Surface& result);
};

/// The table lists the pairs and then the features, the strongest first. JSON has `features`, `pairs[pair][2]`,
/// `of_features[feature][output]`, and `of_pairs` and `pair_sizes` as `[pair][output]`.
template <>
struct ResultTraits<InteractionStrength> {
  static constexpr std::string_view type = "interaction_strength";
  LIMPID_ENTRY
  static Presentation present(const InteractionStrength& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const InteractionStrength& result);
};

/// It prints one row's contributions, or several rows' mean absolute ones. CSV has a line for each row and output. JSON
/// has `features`, `base_value[output]` and `values[row][output][feature]`, and where the values are estimates,
/// `standard_errors` in the same shape and `clipped`. A loss prints signed means, and has
/// `row_base_values[row][output]` in place of `base_value`.
template <>
struct ResultTraits<ShapValues> {
  static constexpr std::string_view type = "shap";
  LIMPID_ENTRY
  static Presentation present(const ShapValues& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const ShapValues& result);
  LIMPID_ENTRY
  static RowLayout by_row(const ShapValues& result, const RowOptions& options);
};

/// It prints the pairs by their mean joint effect. CSV has a line for each cell on or above the diagonal. JSON has the
/// keys of `ShapValues` and `interactions[row][output][feature][feature]`; for chosen pairs, it has `pairs[pair][2]`
/// and `interactions[row][output][pair]`.
template <>
struct ResultTraits<ShapInteractions> {
  static constexpr std::string_view type = "shap_interactions";
  LIMPID_ENTRY
  static Presentation present(const ShapInteractions& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const ShapInteractions& result);
  LIMPID_ENTRY
  static RowLayout by_row(const ShapInteractions& result, const RowOptions& options);
};

/// The table lists the selected features, and below a group that is not one-hot its columns.
/// JSON has `features`, and the result's other members under their own names.
template <>
struct ResultTraits<LimeResult> {
  static constexpr std::string_view type = "lime";
  LIMPID_ENTRY
  static Presentation present(const LimeResult& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const LimeResult& result);
};

/// The table lists the changes. JSON has `status`, `point`, `changes`, `before`, `after`, `is_valid`, `sparsity`,
/// `distance`, `plausibility`, `cost`, `lower_bound`, `is_optimal` and `sentence`. An infinite cost or bound is "inf".
template <>
struct ResultTraits<Counterfactual> {
  static constexpr std::string_view type = "counterfactual";
  LIMPID_ENTRY
  static Presentation present(const Counterfactual& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Counterfactual& result);
};

/// The table lists the conditions. JSON has `status`, `rule`, `conditions` (with null for an open end), `class`, its
/// `class_label` if the model names it, `precision`, `lower_bound`, `samples`, `coverage`, `covered_rows` and
/// `observed_precision`.
template <>
struct ResultTraits<Anchor> {
  static constexpr std::string_view type = "anchor";
  LIMPID_ENTRY
  static Presentation present(const Anchor& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Anchor& result);
};

/// The table lists the reasons, and so does the JSON key `reasons`, with the members of each `Reason` by name.
template <>
struct ResultTraits<Reasons> {
  static constexpr std::string_view type = "reasons";
  LIMPID_ENTRY
  static Presentation present(const Reasons& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Reasons& result);
};

/// The table lists the features that were ever among the largest. JSON has `runs`, `top`, `features`, and
/// `selected_share`, `mean` and `sd` by feature.
template <>
struct ResultTraits<Stability> {
  static constexpr std::string_view type = "stability";
  LIMPID_ENTRY
  static Presentation present(const Stability& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Stability& result);
};

/// The table lists the three measures. JSON has `top`, `rank_correlation`, `top_overlap` and `sign_agreement`.
template <>
struct ResultTraits<Agreement> {
  static constexpr std::string_view type = "agreement";
  LIMPID_ENTRY
  static Presentation present(const Agreement& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Agreement& result);
};

/// Returns one row of `shap` as a table in text, from the base value through the `top` largest contributions to the
/// model's output number `output`. With the `data` that was explained, it shows each feature's value too. Categories
/// are shown by their labels in `schema`, or else in the result's own.
/// @throws InvalidArgument if the row or the output is out of range, or `data` cannot be what was explained.
LIMPID_ENTRY
[[nodiscard]] std::string contribution_table(const ShapValues& shap, Index row, const DataView& data = {},
                                             const Schema& schema = {}, Index top = 10, Index output = 0);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/global_impl.hpp>
#include <limpid/detail/results/local_impl.hpp>
#include <limpid/detail/results/shap_impl.hpp>
#endif

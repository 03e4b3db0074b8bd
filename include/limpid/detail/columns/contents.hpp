#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/detail/columns/summary.hpp>
#include <limpid/detail/text/hashed_labels.hpp>
#include <memory>

// This folder is the one place that says what a column holds. Every method that invents values or cuts bins asks it.
//
// Words
//   level     A distinct value of a column, or one of the states of a one-hot group.
//   special   A value that is a state of its own: one that dominates, one that lies apart, or a marker.
//   marker    A value that the schema or the model declares to stand for "missing". The data alone never proves that.
//   spread    The finite values that are not special.
//   share     A part of all the rows. Those of the specials, the spread and NaN add up to 1, but for infinite values.
//
// Files
//   contents.hpp        The verdict, from a summary and what is declared.
//   summary.hpp         What the data alone says, which a `Background` keeps.
//   special_values.hpp  The rules behind it.
//   spread.hpp          The statistics of a spread.
//   one_hot.hpp         The levels of a one-hot group.
//   sampled.hpp         When a sample of the rows can speak for all of them.
namespace limpid::detail::columns {

/// What a column holds beside its special values. Any shape can have those, and NaN.
enum class Shape {
  continuous,
  whole_numbers,
  few_values,  ///< Numbers, of which only the `levels` occur: a flag, a rating, a constant. None counts as dominant.
  categories,
  ordered_categories,
};

/// Returns the step that the schema gives a feature, which is 1 for an integer without one, or else 0.
[[nodiscard]] inline double declared_step(const Feature& feature) {
  if (feature.step > 0) return feature.step;
  return feature.kind == Kind::integer ? 1 : 0;
}

/// Returns the markers of a column. A model's marker that is also the code of a level remains that level.
///
/// A model that takes 0 as missing was trained on a sparse matrix, which does not store its zeros. In the user's table
/// 0 is still an amount, which can be left and reached. The model may jump there, so it counts as a dominant value.
[[nodiscard]] inline Markers markers_of(const Feature& feature, std::optional<double> model_marker) {
  if (model_marker == 0.0) {
    return {.of_feature = feature.missing_value, .sets_zero_aside = feature.kind != Kind::categorical};
  }
  const Index known_codes = std::max<Index>(1, feature.labels.size());
  const bool is_level = feature.kind == Kind::categorical && is_code(model_marker.value_or(missing), known_codes);
  return {.of_feature = feature.missing_value, .of_model = is_level ? std::nullopt : model_marker};
}

/// Returns the codes that the schema declares, but for hashes whose word is not known, which would mean nothing to a
/// reader unless a row holds them.
LIMPID_DEFERRED
[[nodiscard]] List<double> declared_codes(const Feature& feature) {
  List<double> codes;
  for (Index code = 0; code < feature.labels.size(); ++code) {
    if (feature.hashed && text::hash_in_stand_in(feature.labels[code])) continue;
    codes.push_back(static_cast<double>(code));
  }
  return codes;
}

/// The verdict on one column. It is cheap to copy, and owns what it refers to.
struct Contents {
  Shape shape = Shape::continuous;
  double step = 0;         ///< The declared step; or else 1 if the spread is whole; or else 0.
  List<Special> specials;  ///< Those that occur, in rising order. Categories have none but markers.
  Markers markers;         ///< They are known even if no row holds them.
  std::shared_ptr<const Summary> summary;

  [[nodiscard]] bool is_categorical() const { return shape == Shape::categories || shape == Shape::ordered_categories; }

  /// Returns whether the `levels` are all that the column takes, so that nothing may be invented between them.
  [[nodiscard]] bool has_only_levels() const { return is_categorical() || shape == Shape::few_values; }

  /// Returns the distinct values that occur, in rising order, the special ones included. They are listed if
  /// `has_only_levels`, and for whole numbers up to `most_kept_values`.
  [[nodiscard]] const List<Level>& levels() const { return summary->levels; }

  /// Returns the statistics of the values that are not special. They mean nothing for categories.
  [[nodiscard]] const Spread& spread() const { return summary->spread(); }

  [[nodiscard]] double nan_share() const { return summary->nan_share; }

  /// Returns whether a value is NaN or a marker.
  [[nodiscard]] bool is_missing(double value) const { return std::isnan(value) || markers.hold(value); }

  /// Returns the entry of `specials` with this value, or null.
  [[nodiscard]] const Special* special(double value) const {
    for (const Special& entry : specials) {
      if (entry.value == value) return &entry;
    }
    return nullptr;
  }

  /// Returns whether a value is a point on the column's scale: finite, no marker, and not apart from the rest.
  [[nodiscard]] bool is_on_scale(double value) const {
    for (const Special& entry : specials) {
      if (entry.role != Role::dominant && entry.value == value) return false;
    }
    return std::isfinite(value) && !markers.hold(value);
  }

  /// Returns whether a special value is no amount at all: a marker, or one that lies apart and is plainly a code for
  /// "unknown". That is one of the only negative values, one at an end that has a value in nines, or one that is
  /// further from the spread than that is wide. 0 is never a code, since "nothing" beside large amounts is a true
  /// value.
  [[nodiscard]] bool means_unknown(const Special& entry) const {
    if (entry.role != Role::apart) return entry.role == Role::missing;
    if (entry.value == 0 || spread().values.empty()) return false;
    const double lowest = spread().values.front();
    const double highest = spread().values.back();
    for (const Special& other : specials) {
      const bool is_at_same_end = (other.value < lowest) == (entry.value < lowest);
      if (other.role == Role::apart && is_at_same_end && is_all_nines(other.value)) return true;
    }
    const double distance = std::max(lowest - entry.value, entry.value - highest);
    return looks_like_code(entry.value, lowest) || distance > highest - lowest;
  }
};

/// Gives the verdict from a summary in which every marker that occurs is special.
LIMPID_DEFERRED
[[nodiscard]] Contents judge(std::shared_ptr<const Summary> summary, const Feature& feature, const Markers& markers) {
  Contents contents;
  contents.markers = markers;
  const bool has_codes = feature.kind == Kind::categorical;
  for (Special special : summary->specials) {
    if (markers.hold(special.value)) special.role = Role::missing;
    if (!has_codes || special.role == Role::missing) contents.specials.push_back(special);
  }
  contents.step = declared_step(feature);
  if (contents.step == 0 && summary->spread().is_whole) contents.step = 1;

  if (has_codes) {
    contents.shape = feature.ordered ? Shape::ordered_categories : Shape::categories;
  } else if (summary->has_few_values) {
    contents.shape = Shape::few_values;
  } else if (contents.step > 0 && contents.step == std::trunc(contents.step)) {
    contents.shape = Shape::whole_numbers;
  }
  contents.summary = std::move(summary);
  return contents;
}

/// The verdict, and the column's finite values in rising order, for a method that needs their exact quantiles.
struct SortedColumn {
  Contents contents;
  List<double> ordered;
};

/// Says what a column holds, at the cost of one sort. `model_marker` is the `missing_value` of the model's description.
LIMPID_DEFERRED
[[nodiscard]] SortedColumn sort_and_judge(List<double> column, const Feature& feature,
                                          std::optional<double> model_marker) {
  const Markers markers = markers_of(feature, model_marker);
  const bool has_codes = feature.kind == Kind::categorical;
  SortedValues sorted = sort_column(std::move(column));
  Contents contents =
      judge(std::make_shared<const Summary>(summarise_sorted(sorted, markers, has_codes)), feature, markers);
  return {.contents = std::move(contents), .ordered = std::move(sorted.ordered)};
}

/// Does the same, and returns only the verdict.
LIMPID_DEFERRED
[[nodiscard]] Contents contents_of(List<double> column, const Feature& feature,
                                   std::optional<double> model_marker = {}) {
  return sort_and_judge(std::move(column), feature, model_marker).contents;
}

/// Returns whether a column may hold a marker that its summary took for an ordinary value.
LIMPID_DEFERRED
[[nodiscard]] bool may_hide_marker(const Summary& summary, std::optional<double> marker) {
  const List<double>& values = summary.spread().values;
  if (!marker || values.empty()) return false;
  const Markers markers{.of_feature = marker};
  const auto is_marker = [&](const auto& entry) { return markers.hold(entry.value); };
  if (std::any_of(summary.specials.begin(), summary.specials.end(), is_marker)) return false;
  if (!summary.levels.empty()) return std::any_of(summary.levels.begin(), summary.levels.end(), is_marker);
  const bool is_inside = *marker > values.front() && *marker < values.back();
  return is_inside || markers.hold(values.front()) || markers.hold(values.back());
}

/// Says what a column of `data` holds, given `summarise(data.column(column))`. It reads the column again only if the
/// summary missed a marker, or left out the levels of a very large category.
LIMPID_DEFERRED
[[nodiscard]] Contents contents_of(const std::shared_ptr<const Summary>& summary, const DataView& data, Index column,
                                   const Feature& feature, std::optional<double> model_marker) {
  const Markers markers = markers_of(feature, model_marker);
  if (feature.kind == Kind::categorical && summary->levels.empty()) {
    return contents_of(data.column(column), feature, model_marker);
  }
  const bool may_hide_zero = markers.sets_zero_aside && !summary->has_few_values && may_hide_marker(*summary, 0.0);
  if (may_hide_zero || may_hide_marker(*summary, markers.of_feature) || may_hide_marker(*summary, markers.of_model)) {
    List<double> values = data.column(column);
    if (std::any_of(values.begin(), values.end(), [&](double x) { return markers.single_out(x); })) {
      return contents_of(std::move(values), feature, model_marker);
    }
  }
  return judge(summary, feature, markers);
}

}  // namespace limpid::detail::columns

#pragma once
#include <limpid/detail/columns/special_values.hpp>
#include <limpid/detail/columns/spread.hpp>
#include <optional>

// What the data alone says about a column.
namespace limpid::detail::columns {

/// A distinct value, and the share of all rows that hold it.
struct Level {
  double value = 0;
  double share = 0;
};

/// Why a value is not part of the spread.
enum class Role {
  dominant,  ///< Many rows hold it, such as the 0 of a column that is mostly zero. It is a point on the scale.
  apart,     ///< It lies far outside the rest, as -999 does. Nothing between it and the rest is a possible value.
  missing,   ///< The schema or the model says that it stands for "missing".
};

/// A value that is a state of its own.
struct Special {
  double value = 0;
  double share = 0;  ///< Of all rows.
  Role role = Role::dominant;
};

/// The values that stand for "missing" in one column: the feature's own, and the model's.
struct Markers {
  std::optional<double> of_feature{};
  std::optional<double> of_model{};
  bool sets_zero_aside = false;  ///< The model routes 0 as missing, which makes it a state of its own but no marker.

  /// A table of floats holds a marker such as -999.9 only after rounding.
  [[nodiscard]] bool hold(double value) const { return matches(of_feature, value) || matches(of_model, value); }

  /// Returns whether a value is special by declaration, however few rows hold it.
  [[nodiscard]] bool single_out(double value) const { return hold(value) || (sets_zero_aside && value == 0); }

 private:
  [[nodiscard]] static bool matches(std::optional<double> marker, double value) {
    if (!marker) return false;
    const bool fits_float = std::abs(*marker) <= static_cast<double>(std::numeric_limits<float>::max());
    return value == *marker || (fits_float && value == static_cast<double>(static_cast<float>(*marker)));
  }
};

/// A column in a size that does not grow with its length.
struct Summary {
  Spread all;                  ///< Every finite value, the special ones included.
  std::optional<Spread> rest;  ///< The values that are not special, if any are.
  List<Special> specials;      ///< In rising order.
  /// Every distinct finite value in rising order, the special ones included. It is empty unless they are few, or whole
  /// and at most `most_kept_values`.
  List<Level> levels;
  double nan_share = 0;
  bool has_few_values = false;  ///< Markers and values that lie apart do not count.

  [[nodiscard]] const Spread& spread() const { return rest ? *rest : all; }
};

/// Finds the special values among `runs`, and whether the others are few. `unlisted` is the number of rows
/// whose values `runs_of` left out.
LIMPID_DEFERRED
void find_specials(List<Run> runs, const Markers& markers, Index rows, Index unlisted, Summary& summary) {
  const auto add = [&](const Run& run, Role role) {
    summary.specials.push_back({.value = run.value, .share = math::ratio(run.count, rows), .role = role});
  };
  if (markers.of_feature || markers.of_model) {
    for (const Run& run : runs) {
      if (markers.hold(run.value)) add(run, Role::missing);
    }
    std::erase_if(runs, [&](const Run& run) { return markers.hold(run.value); });
  }

  Runs inner(runs.data(), runs.data() + runs.size());
  for (const bool is_top : {false, true}) {
    const FromEnd end{.runs = inner, .is_top = is_top};
    const Index apart = count_apart(end);
    for (Index i = 0; i < apart; ++i) add(end[i], Role::apart);
    const auto kept = static_cast<std::size_t>(end.size() - apart);
    inner = is_top ? inner.first(kept) : inner.last(kept);
  }

  summary.has_few_values = are_few(inner);
  if (!summary.has_few_values) {
    const List<Run> dominant = dominant_runs(inner, unlisted);
    for (const Run& run : dominant) add(run, Role::dominant);
    const auto is_zero = [](const Run& run) { return run.value == 0; };
    if (markers.sets_zero_aside && std::none_of(dominant.begin(), dominant.end(), is_zero)) {
      if (const auto zero = std::find_if(inner.begin(), inner.end(), is_zero); zero != inner.end()) {
        add(*zero, Role::dominant);
      }
    }
  }
  math::sort_by(summary.specials, [](const Special& special) { return special.value; });
}

/// Takes the special values out of a sorted list.
LIMPID_DEFERRED
[[nodiscard]] List<double> without_specials(List<double> ordered, const List<Special>& specials) {
  for (const Special& special : specials) {
    const auto [first, last] = std::equal_range(ordered.begin(), ordered.end(), special.value);
    ordered.erase(first, last);
  }
  return ordered;
}

/// A column after its one sort.
struct SortedValues {
  Index rows = 0;
  Index nans = 0;
  List<double> ordered;  ///< The finite values.
};

LIMPID_DEFERRED
[[nodiscard]] SortedValues sort_column(List<double> column) {
  SortedValues sorted;
  sorted.rows = column.size();
  sorted.nans = std::count_if(column.begin(), column.end(), [](double x) { return std::isnan(x); });
  sorted.ordered = math::sorted(math::finite_values(std::move(column)));
  return sorted;
}

/// With `lists_every_level`, `levels` is filled however many they are.
LIMPID_DEFERRED
[[nodiscard]] Summary summarise_sorted(const SortedValues& column, const Markers& markers, bool lists_every_level) {
  const Index rows = column.rows;
  const List<double>& ordered = column.ordered;
  Summary summary;
  if (rows == 0) return summary;
  summary.nan_share = math::ratio(column.nans, rows);
  summary.all = spread_of(ordered, rows);
  const bool wants_all = lists_every_level || summary.all.is_whole;
  List<Run> runs = runs_of(ordered, [&](double value) { return wants_all || markers.single_out(value); });
  const Index unlisted = ordered.size() - rows_in({runs.data(), runs.data() + runs.size()});
  const bool is_listable = summary.all.is_whole && runs.size() <= most_kept_values;
  const bool may_be_few = runs.size() <= most_few_values + 3 * most_of_a_kind;  // Both ends, and the markers.
  if (lists_every_level || is_listable || may_be_few) {
    for (const Run& run : runs) summary.levels.push_back({.value = run.value, .share = math::ratio(run.count, rows)});
  }
  find_specials(std::move(runs), markers, rows, unlisted, summary);
  if (!lists_every_level && !is_listable && !summary.has_few_values) summary.levels.clear();

  if (!summary.specials.empty()) summary.rest = spread_of(without_specials(ordered, summary.specials), rows);
  return summary;
}

/// Summarises a column without knowing what is declared about it, at the cost of one sort.
LIMPID_DEFERRED
[[nodiscard]] Summary summarise(List<double> column) {
  return summarise_sorted(sort_column(std::move(column)), {}, /*lists_every_level=*/false);
}

}  // namespace limpid::detail::columns

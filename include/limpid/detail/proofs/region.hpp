#pragma once
#include <limpid/detail/boxes/axis.hpp>
#include <limpid/detail/boxes/stretches.hpp>
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/counterfactual/steps.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/proofs/box.hpp>

// subject.hpp says how the engine works, and defines its words.
namespace limpid::detail::proofs {

/// A gap counts as a change, which makes a search prefer witnesses without one.
inline constexpr boxes::Load gap_load{.cost = 0, .changes = 1};

[[nodiscard]] inline bool is_gap_cell(const boxes::Axis& axis, Index cell) { return axis.loads[cell].changes > 0; }

/// Returns the finite multiple of `step` in a range that is nearest to `value`, if there is one.
[[nodiscard]] inline std::optional<double> multiple_near(double value, double step, const Range& range) {
  if (!std::isfinite(value)) return std::nullopt;
  const std::optional<double> found = counterfactual::multiple_within(range, value, step, [](double) { return true; });
  return found && std::isfinite(*found) ? found : std::nullopt;
}

/// Returns a number of few digits in a range, since people read witnesses.
[[nodiscard]] inline double roundest_in(Range range) {
  if (range.lower <= 0 && range.upper >= 0) return 0;
  // The nearest end to 0 is a threshold or a bound. Numbers of its size are the ones that the model has seen.
  const double near_end = range.lower > 0 ? range.lower : range.upper;
  if (!std::isfinite(near_end)) return near_end;
  const double size = std::abs(near_end) > Routing::zero * 2 ? std::abs(near_end) : 1;
  double step = std::pow(10, std::floor(std::log10(size)));
  for (int digits = 0; digits < std::numeric_limits<double>::digits10; ++digits, step /= 10) {
    if (const std::optional<double> value = multiple_near(near_end, step, range)) return *value;
  }
  return near_end;
}

/// The rows that a caller's box, the schema and the model allow together.
LIMPID_DEFERRED
class Region {
 public:
  /// The description and the box must outlive it.
  /// @throws InvalidArgument if a limit is invalid or does not fit the model.
  Region(const char* function, const ModelDescription& model, Schema schema, const Box& box)
      : function_(function),
        model_(model),
        box_(box),
        routing_(model.trees.get()->parts().routing),
        schema_(std::move(schema)),
        limits_(model.trees.get()->features()),
        excluded_(limits_.size()),
        centre_(box.centre()) {
    if (box.columns() > 0 && box.columns() != limits_.size()) {
      fail(function, "the box was made from ", box.columns(), " columns, but the model takes ", limits_.size());
    }
    for (const Limit& limit : box.limits()) add(limit);
    for (const ExcludedValues& entry : model.excluded) {
      excluded_[checked_index(function, "excluded feature", entry.feature, limits_.size())].push_back(entry.values);
    }
  }

  /// Returns a variable's axis, with a cell in each stretch that has a permitted value. The cells of a number are in
  /// rising order, with the gaps last.
  /// @throws InvalidArgument if there is none.
  [[nodiscard]] boxes::Axis axis_of(const cases::Variable& variable, const boxes::Stretches<>& stretches) const {
    boxes::Axis axis{.columns = variable.columns};
    if (variable.is_one_hot) {
      add_levels(axis);
    } else {
      add_values(variable.first_column(), stretches, axis);
    }
    if (axis.cells() == 0)
      fail(function_, "the box and the schema leave '", variable.name, "' no value; widen its limit");
    return axis;
  }

 private:
  void add(Limit limit) {
    if (!limit.feature.is_name() && Index{limit.feature} == Index{Limit().feature}) {
      fail(function_, "a limit of the box does not say which `feature` it is for");
    }
    const Index j = find_column(function_, limit.feature, schema_, limits_.size());
    if (!limit.labels.empty() && schema_[j].kind != Kind::categorical) {
      fail(function_, "the box gives labels for '", schema_.name(j), "', which is not a category; give `values`");
    }
    if (!(limit.lower.value_or(-infinity) <= limit.upper.value_or(infinity))) {
      fail(function_, "the box limits '", schema_.name(j), "' to [", limit.lower.value_or(-infinity), ", ",
           limit.upper.value_or(infinity), "]; a limit needs lower <= upper");
    }
    for (const std::string& label : limit.labels) limit.values.push_back(schema_.code(j, label));
    limits_[j] = std::move(limit);
  }

  /// Returns the caller's limit, or else the one that follows from the centre, or else one that allows everything.
  [[nodiscard]] Limit limit_of(Index j) const {
    if (limits_[j]) return *limits_[j];
    if (centre_.empty()) return {.may_be_missing = true};
    const double own = centre_[j];
    if (schema_[j].kind == Kind::categorical || is_gap(j, own) || std::isinf(own)) return {.values = {own}};
    const double reach = box_.share() * std::abs(own);
    return {.lower = own - reach, .upper = own + reach};
  }

  [[nodiscard]] Range bounds_of(Index j, const Limit& limit) const {
    const Feature& feature = schema_[j];
    Range bounds{std::max(feature.lower, limit.lower.value_or(-infinity)),
                 std::min(feature.upper, limit.upper.value_or(infinity))};
    if (feature.kind != Kind::categorical) return bounds;
    const Index others = feature.unseen == UnseenLabel::as_other || feature.hashed ? 1 : 0;
    const Index codes = feature.labels.empty() ? max_codes : feature.labels.size() + others;
    return {std::max(bounds.lower, 0.0), std::min(bounds.upper, static_cast<double>(codes - 1))};
  }

  [[nodiscard]] columns::Markers markers_of(Index j) const {
    return columns::markers_of(schema_[j], model_.missing_value);
  }

  /// A 0 that the model routes as missing is still an amount, and a category is still a category.
  [[nodiscard]] bool is_gap(Index j, double value) const {
    if (std::isnan(value) || markers_of(j).hold(value)) return true;
    return schema_[j].kind != Kind::categorical && routing_.is_missing(value) && !routing_.is_missing(0.0);
  }

  [[nodiscard]] bool is_excluded(Index j, double value) const {
    const auto holds = [&](const Range& range) { return value >= range.lower && value <= range.upper; };
    return std::any_of(excluded_[j].begin(), excluded_[j].end(), holds);
  }

  /// Returns the ends that give each marker and each excluded range a stretch of its own.
  [[nodiscard]] List<double> ends_of_exceptions(Index j) const {
    List<double> ends;
    for (const double marker : marker_values(j)) ends.insert(ends.end(), {std::nextafter(marker, -infinity), marker});
    for (const Range& range : excluded_[j]) {
      ends.insert(ends.end(), {std::nextafter(range.lower, -infinity), range.upper});
    }
    return ends;
  }

  [[nodiscard]] List<double> marker_values(Index j) const {
    const columns::Markers markers = markers_of(j);
    List<double> values;
    for (const std::optional<double> marker : {markers.of_feature, markers.of_model}) {
      if (marker) values.insert(values.end(), {*marker, static_cast<double>(trees::to_float32(*marker))});
    }
    return math::distinct(math::sorted(std::move(values)));
  }

  void add_values(Index j, const boxes::Stretches<>& stretches, boxes::Axis& axis) const {
    const Limit limit = limit_of(j);
    const Range bounds = bounds_of(j, limit);
    List<double> values = limit.values;
    if (limit.values.empty()) {
      for (const Range& stretch : stretches.of(j, ends_of_exceptions(j))) {
        const Range range{std::max(stretch.lower, bounds.lower), std::min(stretch.upper, bounds.upper)};
        if (const std::optional<double> value = value_within(j, range)) values.push_back(*value);
      }
    }
    std::erase_if(values, [&](double x) { return is_gap(j, x) || x < bounds.lower || x > bounds.upper; });
    if (follows_centre(j) && !is_gap(j, centre_[j])) values.push_back(centre_[j]);
    for (const double value : math::distinct(math::sorted(std::move(values)))) {
      if (!is_excluded(j, value)) axis.add(value);
    }
    for (const double gap : gaps_of(j, limit)) {
      if (!is_excluded(j, gap)) axis.add(gap, gap_load);
    }
  }

  /// A marker between a limit's two bounds is in the box, as it would be in the table that gave those bounds. The
  /// schema's bounds and steps are not about markers.
  [[nodiscard]] List<double> gaps_of(Index j, const Limit& limit) const {
    List<double> gaps = limit.values;
    std::erase_if(gaps, [&](double x) { return !is_gap(j, x); });
    if (limit.may_be_missing) gaps.push_back(missing);
    const bool has_both_bounds = limit.values.empty() && limit.lower && limit.upper;
    for (const double marker : marker_values(j)) {
      const bool is_between = has_both_bounds && marker >= *limit.lower && marker <= *limit.upper;
      if (limit.may_be_missing || is_between) gaps.push_back(marker);
    }
    return gaps;
  }

  /// The centre's own value is then in the box, whatever the schema says.
  [[nodiscard]] bool follows_centre(Index j) const { return !centre_.empty() && !limits_[j]; }

  /// Returns the permitted value that stands for a part of a stretch, if there is one.
  [[nodiscard]] std::optional<double> value_within(Index j, const Range& range) const {
    if (range.lower > range.upper) return std::nullopt;
    const bool has_centre = !centre_.empty() && centre_[j] >= range.lower && centre_[j] <= range.upper;
    const double value = has_centre ? centre_[j] : roundest_in(range);
    const double step = schema_[j].kind == Kind::categorical ? 1 : columns::declared_step(schema_[j]);
    return step == 0 || (has_centre && follows_centre(j)) ? value : multiple_near(value, step, range);
  }

  /// Adds the states of a one-hot group: each level with 0 in the other columns, and if a limit allows gaps, with NaN
  /// there, as a sparse table has it. A row of such a table may also lack the whole group.
  void add_levels(boxes::Axis& axis) const {
    const auto has_limit = [&](Index j) { return limits_[j].has_value(); };
    const List<Index>& columns = axis.columns;
    if (!centre_.empty()) {
      List<double> own;
      for (const Index j : columns) own.push_back(centre_[j]);
      add_state(axis, own, {});
      if (std::none_of(columns.begin(), columns.end(), has_limit)) return;
    }
    const bool has_dropped_level =
        !columns::one_hot_group_of(schema_, columns.front())->dropped_level.empty() || box_.has_row_without(columns);
    const auto may_be_missing = [&](Index j) { return has_limit(j) && limits_[j]->may_be_missing; };
    for (const double unset : {0.0, missing}) {
      const bool is_gap = std::isnan(unset);
      if (is_gap && std::none_of(columns.begin(), columns.end(), may_be_missing)) break;
      for (Index level = 0; level < columns.size() + (has_dropped_level || is_gap ? 1 : 0); ++level) {
        List<double> state(columns.size(), unset);
        if (level < columns.size()) state[level] = 1;
        add_state(axis, state, is_gap ? gap_load : boxes::Load());
      }
    }
  }

  /// Adds one state of a one-hot group, if the limits of all its columns allow it.
  void add_state(boxes::Axis& axis, const List<double>& state, const boxes::Load& load) const {
    for (Index i = 0; i < state.size(); ++i) {
      const Index j = axis.columns[i];
      const Limit free{.may_be_missing = true};
      const Limit& limit = limits_[j] ? *limits_[j] : free;
      const Range bounds = bounds_of(j, limit);
      const auto is_it = [&](double value) { return is_same_value(value, state[i]); };
      const bool is_listed = std::any_of(limit.values.begin(), limit.values.end(), is_it);
      const bool is_within =
          state[i] >= bounds.lower && state[i] <= bounds.upper && (limit.values.empty() || is_listed);
      if (std::isnan(state[i]) ? !limit.may_be_missing && !is_listed : !is_within) return;
    }
    axis.values.insert(axis.values.end(), state.begin(), state.end());
    axis.loads.push_back(load);
  }

  const char* function_;
  const ModelDescription& model_;
  const Box& box_;
  Routing routing_;
  Schema schema_;
  List<std::optional<Limit>> limits_;  // By column. A limit's labels are among its values.
  List<List<Range>> excluded_;         // By column.
  List<double> centre_;
};

}  // namespace limpid::detail::proofs

#pragma once
#include <limpid/detail/cases/case.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/local/counterfactual.hpp>

// The constraints, once for every search. A search sees each unit as one number, its state: the value of a feature, or
// the position of a one-hot group's column. Whatever it proposes passes through `Axis::nearest` and `Space::admits`.

namespace limpid::detail::counterfactual {

using State = List<double>;

/// The multiple of `step` that `to_whole` picks, as the closest double to its decimal form where there is one.
template <class ToWhole>
[[nodiscard]] double on_step(double value, double step, const ToWhole& to_whole) {
  const double per_unit = std::round(1 / step);
  const bool divides_one = std::abs(per_unit * step - 1) < 1e-12;
  const double steps = divides_one ? value * per_unit : value / step;
  const double whole =
      to_whole(std::abs(steps - std::round(steps)) <= 4e-16 * std::abs(steps) ? std::round(steps) : steps);
  return (divides_one ? whole / per_unit : whole * step) + 0.0;
}

[[nodiscard]] inline double step_up(double value, double step) {
  return on_step(value, step, [](double x) { return std::ceil(x); });
}
[[nodiscard]] inline double step_down(double value, double step) {
  return on_step(value, step, [](double x) { return std::floor(x); });
}

/// What one unit may become.
struct Axis {
  double origin = 0;
  bool may_stay = true;  ///< False if the case breaks the caller's bounds.
  bool may_move = true;
  bool is_categorical = false;
  bool is_derived = false;
  double lower = -infinity;  ///< For a changed value, and on its step.
  double upper = infinity;
  double step = 0;
  List<double> choices;  ///< If not empty, the only changed values, sorted.
  double spread = 1;
  double median = 0;
  double weight = 1;

  [[nodiscard]] bool is_changed(double value) const { return !is_same_value(value, origin); }

  /// The permitted value closest to `value`.
  [[nodiscard]] double nearest(double value) const {
    if (!may_move || (may_stay && (!is_changed(value) || !std::isfinite(value)))) return origin;
    if (!std::isfinite(value)) value = std::isnan(origin) ? median : std::clamp(origin, -1e300, 1e300);
    double moved =
        std::clamp(step > 0 ? on_step(value, step, [](double x) { return std::round(x); }) : value, lower, upper);
    if (!choices.empty()) {
      const Index above = std::min(math::count_below(choices, value), choices.size() - 1);
      moved = above > 0 && value - choices[above - 1] < choices[above] - value ? choices[above - 1] : choices[above];
    }
    return may_stay && (is_categorical ? moved != value : std::abs(value - origin) < std::abs(value - moved)) ? origin
                                                                                                              : moved;
  }

  /// In spreads. A category counts 1, and so does gaining a value, on top of that value's distance from the median.
  [[nodiscard]] double distance(double a, double b) const {
    if (is_same_value(a, b)) return 0;
    if (is_categorical || (!std::isfinite(a) && !std::isfinite(b))) return 1;
    return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) / spread
                                                : 1 + std::abs((std::isfinite(a) ? a : b) - median) / spread;
  }
};

LIMPID_DEFERRED
class Space {
 public:
  Space(const cases::Case<>& subject, const CounterfactualOptions& options)
      : subject_(subject), options_(options), rules_(subject.features()) {
    const char* const function = subject.model.function();
    const auto rule_of = [&](Index feature) -> Constraint& {
      return rules_[checked_index(function, "feature", feature, rules_.size())];
    };
    List<char> is_given(rules_.size(), 0);
    for (const Constraint& constraint : options.constraints) {
      const Index column = subject.model.column(constraint.feature);
      rule_of(column) = constraint;
      if (std::exchange(is_given[column], 1) != 0) {
        fail(function, "feature '", name(column), "' has two constraints; merge them");
      }
    }
    for (const Index feature : subject.model.columns(options.fixed)) rule_of(feature).fixed = true;
    if (options.derived.empty() == static_cast<bool>(options.derive)) {
      fail(function, "`derive` and the list of `derived` features go together");
    }
    derived_columns = subject.model.columns(options.derived);
    const List<Index> derived = units_of(subject, derived_columns);
    origin = state_of([&](Index j) { return subject.row[j]; });
    for (Index u = 0; u < origin.size(); ++u) {
      axes.push_back(
          make_axis(subject.units[u], origin[u], std::find(derived.begin(), derived.end(), u) != derived.end()));
    }
  }

  List<Axis> axes;
  State origin;
  List<Index> derived_columns;

  template <class Value>
  [[nodiscard]] State state_of(const Value& value) const {
    State state(subject_.units.size());
    for (Index u = 0; u < state.size(); ++u) {
      const cases::Unit& unit = subject_.units[u];
      state[u] = unit.is_one_hot ? -1 : value(unit.feature());
      for (Index i = 0; unit.is_one_hot && state[u] < 0 && i < unit.features.size(); ++i) {
        if (value(unit.features[i]) == 1) state[u] = static_cast<double>(i);
      }
    }
    return state;
  }

  [[nodiscard]] State background_state(Index row) const {
    return state_of([rows = subject_.background.rows(), row](Index j) { return rows(row, j); });
  }

  [[nodiscard]] State nearest(State state) const {
    for (Index u = 0; u < axes.size(); ++u) state[u] = axes[u].nearest(state[u]);
    return state;
  }

  /// Changes one unit of a row that was written from a state.
  void write_unit(Index u, double value, double* row) const {
    const cases::Unit& unit = subject_.units[u];
    for (Index i = 0; i < unit.features.size(); ++i) {
      const Index j = unit.features[i];
      row[j] = !axes[u].is_changed(value) ? subject_.row[j]
               : unit.is_one_hot          ? static_cast<double>(static_cast<double>(i) == value)
                                          : value;
    }
  }

  /// Without the derived features.
  void write(const State& state, double* row) const {
    for (Index u = 0; u < axes.size(); ++u) write_unit(u, state[u], row);
  }

  /// Recomputes the derived features. Returns whether they then obey the caller's constraints.
  bool derive(double* row) const {
    if (!options_.derive) return true;
    options_.derive({row, static_cast<std::size_t>(rules_.size())});
    return std::all_of(derived_columns.begin(), derived_columns.end(), [&](Index j) {
      const Constraint& rule = rules_[j];
      const double change = row[j] - subject_.row[j];
      const double slack = 1e-12 * std::abs(subject_.row[j]);
      const bool may_rise = !rule.fixed && rule.direction != Direction::falling;
      const bool may_fall = !rule.fixed && rule.direction != Direction::rising;
      return !(row[j] < bounds(j).lower || row[j] > bounds(j).upper || (change > slack && !may_rise) ||
               (change < -slack && !may_fall));
    });
  }

  [[nodiscard]] Index changes(const State& state) const {
    Index count = 0;
    for (Index u = 0; u < axes.size(); ++u) count += static_cast<Index>(axes[u].is_changed(state[u]));
    return count;
  }

  [[nodiscard]] Index max_changes() const {
    return options_.max_changes > 0 ? std::min(options_.max_changes, axes.size()) : axes.size();
  }

  [[nodiscard]] bool admits(const State& state) const {
    for (Index u = 0; u < axes.size(); ++u) {
      if (!is_same_value(axes[u].nearest(state[u]), state[u])) return false;
    }
    return changes(state) <= max_changes();
  }

  [[nodiscard]] double distance(const State& a, const State& b, bool is_weighted = true) const {
    double total = 0;
    for (Index u = 0; u < axes.size(); ++u) total += (is_weighted ? axes[u].weight : 1) * axes[u].distance(a[u], b[u]);
    return total;
  }

  /// The changed units, costliest first.
  [[nodiscard]] List<Index> changed_units(const State& state) const {
    List<double> costs;
    for (Index u = 0; u < axes.size(); ++u) {
      costs.push_back(axes[u].is_changed(state[u]) ? axes[u].weight * axes[u].distance(origin[u], state[u]) : -1);
    }
    return largest(costs, changes(state));
  }

 private:
  [[nodiscard]] std::string name(Index feature) const { return subject_.model.schema().name(feature); }

  /// Those that the caller stated.
  [[nodiscard]] Range bounds(Index j) const {
    const Feature& feature = subject_.model.schema()[j];
    return {std::max(feature.lower, rules_[j].lower.value_or(-infinity)),
            std::min(feature.upper, rules_[j].upper.value_or(infinity))};
  }

  [[nodiscard]] Axis make_axis(const cases::Unit& unit, double own, bool is_derived) const {
    const cases::ColumnProfile& column = subject_.background[unit.feature()];
    Axis axis{.origin = own,
              .may_move = !is_derived,
              .is_categorical = unit.is_categorical,
              .is_derived = is_derived,
              .choices = {},
              .spread = column.spread,
              .median = column.median};
    for (const Index j : unit.features) {
      const Constraint& rule = rules_[j];
      if (!(bounds(j).lower <= bounds(j).upper && rule.cost >= 0 && rule.cost < infinity &&
            rule.step.value_or(0) >= 0)) {
        fail(subject_.model.function(), "feature '", name(j), "' has bounds [", bounds(j).lower, ", ", bounds(j).upper,
             "], cost ", rule.cost, " and step ", rule.step.value_or(0));
      }
      axis.may_move = axis.may_move && !rule.fixed && (!std::isnan(subject_.row[j]) || rule.may_fill_missing);
      axis.may_stay =
          axis.may_stay && (is_derived || !(subject_.row[j] < bounds(j).lower || subject_.row[j] > bounds(j).upper));
      if (rule.cost != 1) axis.weight = rule.cost;
    }
    if (unit.is_one_hot) {
      list_levels(unit, axis);
    } else {
      limit_values(unit.feature(), axis);
    }
    if (!axis.may_stay && !axis.may_move) {
      fail(subject_.model.function(), "'", unit.name,
           "' lies outside its bounds, and its other constraints leave it no value within them");
    }
    return axis;
  }

  void list_levels(const cases::Unit& unit, Axis& axis) const {
    const auto is_required = [&](Index j) { return bounds(j).lower > 0; };
    const Index required = std::count_if(unit.features.begin(), unit.features.end(), is_required);
    for (Index i = 0; i < unit.features.size(); ++i) {
      const Index j = unit.features[i];
      if (bounds(j).upper >= 1 && required == static_cast<Index>(is_required(j))) {
        axis.choices.push_back(static_cast<double>(i));
      }
    }
    axis.may_move = axis.may_move && !axis.choices.empty();
  }

  void limit_values(Index j, Axis& axis) const {
    const Feature& feature = subject_.model.schema()[j];
    const cases::ColumnProfile& column = subject_.background[j];
    const Constraint& rule = rules_[j];
    const Range stated = bounds(j);
    const bool is_listed = axis.is_categorical || !rule.allowed.empty();
    axis.lower = stated.lower > -infinity || is_listed
                     ? stated.lower
                     : std::min(column.values.empty() ? infinity : column.values.front(), stated.upper);
    axis.upper = stated.upper < infinity || is_listed
                     ? stated.upper
                     : std::max(column.values.empty() ? -infinity : column.values.back(), stated.lower);
    if (rule.direction == Direction::rising && !std::isnan(axis.origin)) axis.lower = std::max(axis.lower, axis.origin);
    if (rule.direction == Direction::falling && !std::isnan(axis.origin)) {
      axis.upper = std::min(axis.upper, axis.origin);
    }
    if (is_listed) {
      axis.choices =
          math::sorted(math::finite_values(!rule.allowed.empty()    ? rule.allowed
                                           : feature.labels.empty() ? column.levels
                                                                    : Values(first_indices(feature.labels.size()))));
      std::erase_if(axis.choices, [&](double x) { return x < axis.lower || x > axis.upper; });
      axis.may_move = axis.may_move && !axis.choices.empty();
      if (axis.may_move) {
        axis.lower = axis.choices.front();
        axis.upper = axis.choices.back();
      }
      return;
    }
    const bool looks_whole = column.is_whole && !(std::abs(axis.origin - std::round(axis.origin)) > 0) &&
                             std::ceil(axis.lower) <= axis.upper;
    axis.step = rule.step.value_or(
        feature.step > 0 ? feature.step : static_cast<double>(feature.kind == Kind::integer || looks_whole));
    if (axis.step > 0) {
      axis.lower = step_up(axis.lower, axis.step);
      axis.upper = step_down(axis.upper, axis.step);
    }
    axis.may_move = axis.may_move && axis.lower <= axis.upper && std::isfinite(axis.upper - axis.lower);
  }

  const cases::Case<>& subject_;
  const CounterfactualOptions& options_;
  List<Constraint> rules_;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/detail/cases/holding.hpp>
#include <limpid/detail/counterfactual/column_scale.hpp>
#include <limpid/detail/counterfactual/domain.hpp>
#include <limpid/local/constraint.hpp>
#include <limpid/models/ensemble.hpp>

// Checks the caller's constraints, and merges them with the schema and the background into each variable's domain.
namespace limpid::detail::counterfactual {

/// Recomputing a derived feature from unchanged inputs may round differently than the data did. A relative difference
/// up to this is not a change.
inline constexpr double derived_tolerance = 1e-12;

/// The constraints by column. A column that the caller says nothing about has the default `Constraint`.
LIMPID_DEFERRED
class ColumnConstraints {
 public:
  ColumnConstraints(const cases::ExplainedCase<>& subject, const List<Constraint>& constraints,
                    const FeatureList& fixed)
      : subject_(subject), by_column_(subject.features()) {
    List<char> is_given(subject.features(), 0);
    for (const Constraint& constraint : constraints) {
      if (!constraint.feature.is_name() && Index{constraint.feature} == Index{Constraint().feature}) {
        fail(subject.function(), "a constraint does not say which `feature` it is for");
      }
      const Index j = subject.model.column(constraint.feature);
      if (is_given[j] != 0) fail(subject.function(), "feature '", name(j), "' has two constraints; merge them");
      is_given[j] = 1;
      by_column_[j] = constraint;
    }
    for (const Index j : subject.model.columns(fixed)) by_column_[j].fixed = true;
  }

  /// Returns the domain of a variable whose value in the case is `origin`. The holding must outlive it.
  /// @throws InvalidArgument if a constraint on it is invalid, does not apply, or leaves it no value.
  [[nodiscard]] Domain domain_of(const cases::Variable& variable, const cases::Holding& holding, double origin,
                                 bool is_derived) const {
    const columns::Contents& contents = holding.contents;
    const ColumnScale scale = scale_of(holding);
    const bool is_missing = holding.is_missing_in(variable, subject_.row);
    Domain domain{.origin = origin,
                  .may_move = !is_derived,
                  .is_categorical = variable.is_one_hot || contents.shape == columns::Shape::categories,
                  .is_derived = is_derived,
                  .spread = scale.spread,
                  .median = scale.median};
    const bool has_markers = contents.markers.of_feature || contents.markers.of_model;
    const bool has_codes_for_unknown = holding.amounts.size() < contents.specials.size();
    if (!variable.is_one_hot && (has_markers || has_codes_for_unknown)) domain.holding = &holding;
    if (const TreeEnsemble* const trees = subject_.model.description().trees.get();
        trees != nullptr && contents.markers.of_model) {
      domain.taken_as_missing = {trees->parts().routing.missing_from, trees->parts().routing.missing_to};
    }
    const auto may_fill = [&](Index j) { return by_column_[j].may_fill_missing; };
    if (is_missing && std::ranges::none_of(variable.columns, may_fill)) domain.may_move = false;
    for (const Index j : variable.columns) {
      require_valid(j);
      refuse_unused_members(j, variable, is_derived);
      const Constraint& constraint = by_column_[j];
      if (constraint.fixed) domain.may_move = false;
      if (!is_derived && !is_missing && breaks_bounds(j, subject_.row[j])) domain.may_stay = false;
      if (constraint.cost != 1) domain.weight = constraint.cost;
    }

    const Index first = variable.first_column();
    const Range permitted = is_missing ? stated_bounds(first) : in_direction(first, stated_bounds(first));
    if (holding.coding) {
      list_levels(*holding.coding, domain);
    } else if (variable.is_categorical || !by_column_[first].allowed.empty()) {
      take_choices(known_choices(first, contents), permitted, domain);
    } else {
      bound_numbers(first, holding, scale, permitted, domain);
    }
    if (!domain.may_stay && !domain.may_move) {
      fail(subject_.function(), "'", variable.name,
           "' lies outside its bounds, and its other constraints leave it no value within them");
    }
    return domain;
  }

  /// Returns whether a value that `derive` wrote obeys its column's bounds and direction.
  [[nodiscard]] bool allows_derived(Index j, double value) const {
    const Constraint& constraint = by_column_[j];
    const double change = value - subject_.row[j];
    const double rounding = derived_tolerance * std::abs(subject_.row[j]);
    if (breaks_bounds(j, value)) return false;
    if (change > rounding) return !constraint.fixed && constraint.direction != Direction::falling;
    if (change < -rounding) return !constraint.fixed && constraint.direction != Direction::rising;
    return true;
  }

  /// Returns the values that `fixed`, the bounds and the direction leave a column, whatever the background holds.
  [[nodiscard]] Range stated_reach(Index j) const {
    return by_column_[j].fixed ? Range{subject_.row[j], subject_.row[j]} : in_direction(j, stated_bounds(j));
  }

 private:
  [[nodiscard]] std::string name(Index j) const { return subject_.model.schema().name(j); }

  /// Returns the bounds that the constraint and the schema state together.
  [[nodiscard]] Range stated_bounds(Index j) const {
    const Feature& feature = subject_.model.schema()[j];
    return {.lower = std::max(feature.lower, by_column_[j].lower.value_or(-infinity)),
            .upper = std::min(feature.upper, by_column_[j].upper.value_or(infinity))};
  }

  [[nodiscard]] bool is_excluded(Index j, double value) const {
    const auto holds = [&](const ExcludedValues& entry) { return entry.feature == j && entry.holds(value); };
    return std::ranges::any_of(subject_.model.description().excluded, holds);
  }

  /// A missing value breaks no bound.
  [[nodiscard]] bool breaks_bounds(Index j, double value) const {
    const Range bounds = stated_bounds(j);
    return value < bounds.lower || value > bounds.upper;
  }

  void require_valid(Index j) const {
    const Range bounds = stated_bounds(j);
    const double cost = by_column_[j].cost;
    const double step = by_column_[j].step.value_or(0);
    const bool is_valid = bounds.lower <= bounds.upper && cost >= 0 && cost < infinity && step >= 0;
    if (!is_valid) {
      fail(subject_.function(), "feature '", name(j), "' has bounds [", bounds.lower, ", ", bounds.upper, "], cost ",
           cost, " and step ", step);
    }
  }

  /// An answer claims to obey every constraint, so a member that the search would not look at is an error.
  void refuse_unused_members(Index j, const cases::Variable& variable, bool is_derived) const {
    const Constraint& constraint = by_column_[j];
    const auto refuse = [&](bool is_set, const char* member, const char* reason) {
      if (is_set) refuse_option(subject_.function(), true, member, concat("to '", name(j), "', ", reason));
    };
    const bool has_step = constraint.step.has_value();
    const bool has_allowed = !constraint.allowed.empty();
    if (is_derived) {
      const char* const reason = "which `derive` writes; constrain the features that it is derived from";
      refuse(has_step, "step", reason);
      refuse(has_allowed, "allowed", reason);
      refuse(constraint.cost != 1, "cost", reason);
      refuse(constraint.may_fill_missing, "may_fill_missing", reason);
    } else if (variable.is_one_hot) {
      const char* const reason = "which is a level of a one-hot group; an `upper` of 0 rules a level out";
      refuse(has_step, "step", reason);
      refuse(has_allowed, "allowed", reason);
      refuse(constraint.direction != Direction::any, "direction", reason);
    } else {
      refuse(has_step && variable.is_categorical, "step", "which is categorical; list its codes in `allowed`");
      refuse(has_step && has_allowed, "step", "whose `allowed` values say what it may become; give one of the two");
    }
  }

  /// Lists the levels of a one-hot group that may be set: each must allow a 1, and every other column a 0.
  void list_levels(const columns::OneHot& coding, Domain& domain) const {
    const auto must_be_set = [&](Index j) { return stated_bounds(j).lower > 0; };
    const Index required = std::count_if(coding.columns.begin(), coding.columns.end(), must_be_set);
    for (Index level = 0; level < coding.columns.size(); ++level) {
      const Index j = coding.columns[level];
      const Index others_required = must_be_set(j) ? required - 1 : required;
      if (stated_bounds(j).upper >= 1 && others_required == 0) domain.choices.push_back(static_cast<double>(level));
    }
    if (coding.has_dropped_level() && required == 0)
      domain.choices.push_back(static_cast<double>(coding.columns.size()));
    if (domain.choices.empty()) domain.may_move = false;
  }

  /// Returns `bounds` without the values that lie against the constraint's direction.
  [[nodiscard]] Range in_direction(Index j, Range bounds) const {
    const double own = subject_.row[j];
    if (by_column_[j].direction == Direction::rising) bounds.lower = std::max(bounds.lower, own);
    if (by_column_[j].direction == Direction::falling) bounds.upper = std::min(bounds.upper, own);
    return bounds;
  }

  /// Returns the background's levels that are on the scale.
  [[nodiscard]] static List<double> seen_levels(const columns::Contents& contents) {
    List<double> seen;
    for (const columns::Level& level : contents.levels()) {
      if (contents.is_on_scale(level.value)) seen.push_back(level.value);
    }
    return seen;
  }

  /// Returns the caller's allowed values, or else the schema's codes, or else those that the background holds.
  [[nodiscard]] List<double> known_choices(Index j, const columns::Contents& contents) const {
    if (!by_column_[j].allowed.empty()) return math::sorted(math::finite_values(by_column_[j].allowed));
    List<double> codes = columns::declared_codes(subject_.model.schema()[j]);
    if (codes.empty()) return seen_levels(contents);
    std::erase_if(codes, [&](double code) { return contents.is_missing(code) || is_excluded(j, code); });
    return codes;
  }

  [[nodiscard]] static List<double> within(List<double> values, const Range& bounds) {
    std::erase_if(values, [&](double x) { return x < bounds.lower || x > bounds.upper; });
    return values;
  }

  static void take_choices(List<double> choices, const Range& permitted, Domain& domain) {
    domain.choices = within(std::move(choices), permitted);
    if (domain.choices.empty()) {
      domain.may_move = false;
    } else {
      domain.lower = domain.choices.front();
      domain.upper = domain.choices.back();
    }
  }

  /// Returns the permitted bounds, with the ends of the background's scale in place of those that are not stated. A
  /// bound that reaches out to a value such as -999 is there to admit that value, and opens nothing on the way to it.
  [[nodiscard]] Range usual_bounds(Index j, const columns::Contents& contents, const Range& seen,
                                   const Range& permitted) const {
    Range stated = stated_bounds(j);
    for (const columns::Special& special : contents.specials) {
      if (special.value < seen.lower && special.value >= stated.lower) stated.lower = -infinity;
      if (special.value > seen.upper && special.value <= stated.upper) stated.upper = infinity;
    }
    const Range usual{.lower = stated.lower > -infinity ? stated.lower : std::min(seen.lower, stated.upper),
                      .upper = stated.upper < infinity ? stated.upper : std::max(seen.upper, stated.lower)};
    return {.lower = std::max(usual.lower, permitted.lower), .upper = std::min(usual.upper, permitted.upper)};
  }

  /// Returns the part of the bounds in the model's usable range, and notes whether it has answers in the rest too.
  [[nodiscard]] Range usable_part(Index j, const Range& bounds, Domain& domain) const {
    const List<ExcludedValues>& excluded = subject_.model.description().excluded;
    const Range usable = call::usable_range(subject_.model.description(), j);
    const auto is_left_out = [&](double x) {
      return x >= bounds.lower && x <= bounds.upper && (x < usable.lower || x > usable.upper) &&
             domain.is_on_scale(x) && !is_excluded(j, x);
    };
    const auto borders_one = [&](const ExcludedValues& entry) {
      return is_left_out(std::nextafter(entry.values.lower, -infinity)) ||
             is_left_out(std::nextafter(entry.values.upper, infinity));
    };
    domain.ends_at_gap =
        is_left_out(bounds.lower) || is_left_out(bounds.upper) || std::ranges::any_of(excluded, borders_one);
    return {.lower = std::max(bounds.lower, usable.lower), .upper = std::min(bounds.upper, usable.upper)};
  }

  /// Returns the constraint's step, or else the schema's, or else 1 for a column that looks like a count.
  [[nodiscard]] double step_of(Index j, const columns::Contents& contents, const Range& bounds) const {
    if (by_column_[j].step) return *by_column_[j].step;
    if (const double declared = columns::declared_step(subject_.model.schema()[j]); declared > 0) return declared;
    const double own = subject_.row[j];
    const bool has_fraction = contents.is_on_scale(own) && own != std::round(own);
    const bool bounds_hold_whole_number = std::ceil(bounds.lower) <= bounds.upper;
    return !has_fraction && bounds_hold_whole_number ? contents.step : 0;
  }

  /// Returns the only values that a column of few values may change to, or nothing if it may take others. It may if the
  /// caller gives a step, if the bounds hold none of its values, and if they reach beyond a constant or a gapless
  /// count.
  [[nodiscard]] List<double> few_choices(Index j, const columns::Contents& contents, const Domain& domain) const {
    if (contents.shape != columns::Shape::few_values || by_column_[j].step) return {};
    const List<double> levels = seen_levels(contents);
    if (levels.empty()) return {};
    const double span = levels.back() - levels.front();
    const bool is_gapless = span < (static_cast<double>(levels.size()) - 0.5) * domain.step || levels.size() == 1;
    if (is_gapless && (domain.lower < levels.front() || domain.upper > levels.back())) return {};
    return within(levels, {domain.lower, domain.upper});
  }

  void bound_numbers(Index j, const cases::Holding& holding, const ColumnScale& scale, const Range& permitted,
                     Domain& domain) const {
    const columns::Contents& contents = holding.contents;
    const Range bounds = usable_part(j, usual_bounds(j, contents, scale.seen, permitted), domain);
    domain.step = step_of(j, contents, bounds);
    domain.lower = domain.step > 0 ? on_step(bounds.lower, domain.step, Rounding::up) : bounds.lower;
    domain.upper = domain.step > 0 ? on_step(bounds.upper, domain.step, Rounding::down) : bounds.upper;
    // Rounding keeps a multiple that lies a hair before a bound, which beside the case would go the wrong way.
    const double own = subject_.row[j];
    if (own == bounds.lower && domain.lower < own)
      domain.lower = on_step(own + domain.step / 2, domain.step, Rounding::up);
    if (own == bounds.upper && domain.upper > own)
      domain.upper = on_step(own - domain.step / 2, domain.step, Rounding::down);
    const auto is_off_step = [&](double x) {
      return domain.step > 0 && on_step(x, domain.step, Rounding::nearest) != x;
    };
    for (const columns::Special& amount : holding.amounts) domain.specials.push_back(amount.value);
    domain.specials = within(domain.specials, permitted);
    std::erase_if(domain.specials, is_off_step);

    const bool has_room = domain.lower <= domain.upper && std::isfinite(domain.upper - domain.lower);
    if (!has_room) return take_choices(domain.specials, permitted, domain);
    List<double> few = few_choices(j, contents, domain);
    std::erase_if(few, is_off_step);
    if (!few.empty()) take_choices(std::move(few), permitted, domain);
  }

  const cases::ExplainedCase<>& subject_;
  List<Constraint> by_column_;
};

}  // namespace limpid::detail::counterfactual

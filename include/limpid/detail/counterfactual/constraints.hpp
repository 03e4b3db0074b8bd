#pragma once
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/counterfactual/domain.hpp>
#include <limpid/local/constraint.hpp>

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

  /// Returns the domain of a variable whose value in the case is `origin`.
  /// @throws InvalidArgument if a constraint on it is invalid, does not apply, or leaves it no value.
  [[nodiscard]] Domain domain_of(const cases::Variable& variable, double origin, bool is_derived) const {
    const cases::ColumnProfile& profile = subject_.background[variable.first_column()];
    Domain domain{.origin = origin,
                  .may_move = !is_derived,
                  .is_categorical = variable.is_categorical,
                  .is_derived = is_derived,
                  .spread = profile.deviation,
                  .median = profile.median};
    for (const Index j : variable.columns) {
      require_valid(j);
      refuse_unused_members(j, variable, is_derived);
      const Constraint& constraint = by_column_[j];
      const double own = subject_.row[j];
      if (constraint.fixed || (std::isnan(own) && !constraint.may_fill_missing)) domain.may_move = false;
      if (!is_derived && breaks_bounds(j, own)) domain.may_stay = false;
      if (constraint.cost != 1) domain.weight = constraint.cost;
    }

    const Index first = variable.first_column();
    if (variable.is_one_hot) {
      list_levels(variable, domain);
    } else if (variable.is_categorical || !by_column_[first].allowed.empty()) {
      list_choices(first, domain);
    } else {
      bound_numbers(first, domain);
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

 private:
  [[nodiscard]] std::string name(Index j) const { return subject_.model.schema().name(j); }

  /// Returns the bounds that the constraint and the schema state together.
  [[nodiscard]] Range stated_bounds(Index j) const {
    const Feature& feature = subject_.model.schema()[j];
    return {.lower = std::max(feature.lower, by_column_[j].lower.value_or(-infinity)),
            .upper = std::min(feature.upper, by_column_[j].upper.value_or(infinity))};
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
  void list_levels(const cases::Variable& variable, Domain& domain) const {
    const auto must_be_set = [&](Index j) { return stated_bounds(j).lower > 0; };
    const Index required = std::count_if(variable.columns.begin(), variable.columns.end(), must_be_set);
    for (Index level = 0; level < variable.columns.size(); ++level) {
      const Index j = variable.columns[level];
      const Index others_required = must_be_set(j) ? required - 1 : required;
      if (stated_bounds(j).upper >= 1 && others_required == 0) domain.choices.push_back(static_cast<double>(level));
    }
    if (domain.choices.empty()) domain.may_move = false;
  }

  /// Returns `bounds` without the values that lie against the constraint's direction.
  [[nodiscard]] Range in_direction(Index j, Range bounds) const {
    const double own = subject_.row[j];
    if (std::isnan(own)) return bounds;
    if (by_column_[j].direction == Direction::rising) bounds.lower = std::max(bounds.lower, own);
    if (by_column_[j].direction == Direction::falling) bounds.upper = std::min(bounds.upper, own);
    return bounds;
  }

  /// Returns the caller's allowed values, or else the schema's codes, or else those that the background holds.
  [[nodiscard]] List<double> known_choices(Index j) const {
    if (!by_column_[j].allowed.empty()) return math::sorted(math::finite_values(by_column_[j].allowed));
    const Index labels = subject_.model.schema()[j].labels.size();
    if (labels == 0) {
      List<double> seen;
      for (const columns::Level& level : subject_.background.summary(j).levels) seen.push_back(level.value);
      return seen;
    }
    List<double> codes(labels);
    std::iota(codes.begin(), codes.end(), 0.0);
    return codes;
  }

  void list_choices(Index j, Domain& domain) const {
    const Range bounds = in_direction(j, stated_bounds(j));
    domain.choices = known_choices(j);
    std::erase_if(domain.choices, [&](double x) { return x < bounds.lower || x > bounds.upper; });
    if (domain.choices.empty()) {
      domain.may_move = false;
    } else {
      domain.lower = domain.choices.front();
      domain.upper = domain.choices.back();
    }
  }

  /// Returns the stated bounds, with the background's extremes in place of those that are not stated.
  [[nodiscard]] Range usual_bounds(Index j) const {
    const List<double>& values = subject_.background[j].values;
    const Range seen = values.empty() ? Range{infinity, -infinity} : Range{values.front(), values.back()};
    const Range stated = stated_bounds(j);
    return {.lower = stated.lower > -infinity ? stated.lower : std::min(seen.lower, stated.upper),
            .upper = stated.upper < infinity ? stated.upper : std::max(seen.upper, stated.lower)};
  }

  /// Returns the constraint's step, or else the schema's, or else 1 for a column that looks like a count.
  [[nodiscard]] double step_of(Index j, const Range& bounds) const {
    if (by_column_[j].step) return *by_column_[j].step;
    if (const double declared = cases::declared_step(subject_.model.schema()[j]); declared > 0) return declared;
    const double own = subject_.row[j];
    const bool has_fraction = std::isfinite(own) && own != std::round(own);
    const bool bounds_hold_whole_number = std::ceil(bounds.lower) <= bounds.upper;
    return subject_.background[j].is_whole && !has_fraction && bounds_hold_whole_number ? 1 : 0;
  }

  void bound_numbers(Index j, Domain& domain) const {
    const Range bounds = in_direction(j, usual_bounds(j));
    domain.step = step_of(j, bounds);
    domain.lower = domain.step > 0 ? on_step(bounds.lower, domain.step, Rounding::up) : bounds.lower;
    domain.upper = domain.step > 0 ? on_step(bounds.upper, domain.step, Rounding::down) : bounds.upper;
    const bool has_room = domain.lower <= domain.upper && std::isfinite(domain.upper - domain.lower);
    if (!has_room) domain.may_move = false;
  }

  const cases::ExplainedCase<>& subject_;
  List<Constraint> by_column_;
};

}  // namespace limpid::detail::counterfactual

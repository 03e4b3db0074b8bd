#pragma once
#include <limpid/detail/counterfactual/pair_limit.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// Returns the permitted number in `range` that is nearest to `anchor`, if there is one. A continuous variable gets a
/// multiple of its grain over `fineness`, or has more digits if the range is too narrow for that.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> permitted_within(const Domain& domain, const Range& range, double anchor,
                                                     double fineness = 1) {
  std::optional<double> best;
  const auto consider = [&](double x) {
    if (!(x >= range.lower && x <= range.upper)) return;
    // The anchor may be infinite, so only values on either side of it are compared by their distances.
    const double from = best ? std::clamp(anchor, std::min(x, *best), std::max(x, *best)) : x;
    if (!best || std::abs(x - from) < std::abs(*best - from)) best = x;
  };
  if (domain.may_stay && domain.is_on_scale(domain.origin)) consider(domain.origin);
  if (!domain.may_move) return best;
  for (const double special : domain.specials) consider(special);
  for (const double choice : domain.choices) {
    if (domain.is_on_scale(choice)) consider(choice);
  }
  const Range inside{std::max(range.lower, domain.lower), std::min(range.upper, domain.upper)};
  if (!domain.choices.empty() || inside.lower > inside.upper) return best;

  const auto is_on_scale = [&](double x) { return domain.is_on_scale(x); };
  double grain = domain.step > 0 ? domain.step : domain.grain() / fineness;
  std::optional<double> multiple = multiple_within(inside, anchor, grain, is_on_scale);
  for (int digits = 0; !multiple && domain.step == 0 && digits < std::numeric_limits<double>::digits10; ++digits) {
    multiple = multiple_within(inside, anchor, grain /= 10, is_on_scale);
  }
  if (!multiple && domain.step == 0) multiple = std::clamp(anchor, inside.lower, inside.upper);
  if (multiple && is_on_scale(*multiple)) consider(*multiple);
  return best;
}

/// What a mender must keep to, beside the domains.
struct MendingRules {
  std::optional<Index> moved{};  ///< This variable has just been given its value, so its partners give way first.
  const List<Range>* within = nullptr;  ///< If it is given, each variable stays in its range.
  double fineness = 1;                  ///< Continuous values are rounded to their grain over this.
};

/// Moves variables until a candidate obeys every limit. All that it is given must outlive it.
///
/// Of the two variables of a broken limit, the one that was set less recently gives way, by as little as it can. If it
/// cannot go far enough, it goes as far as it can, and the other one comes back to meet it. So a rising loan pushes the
/// price up, and stops where the price has no more room. If neither was set, the cheaper way is taken.
LIMPID_DEFERRED
class Mender {
 public:
  Mender(const List<Domain>& domains, const List<PairLimit<>>& limits, Index max_changes, const MendingRules& rules)
      : domains_(domains), limits_(limits), max_changes_(max_changes), rules_(rules), set_at_(domains.size(), 0) {
    if (rules.moved) set_at_[*rules.moved] = ++clock_;
  }

  /// It may give up, and the values stay permitted even then. Those of derived variables are what `derive` wrote.
  void mend(List<double>& values) && {
    // A chain takes a pass for each limit, each way. Limits in a circle may push each other on for some steps more.
    constexpr Index passes_for_circles = 32;
    for (Index pass = 0; pass < 2 * limits_.size() + passes_for_circles; ++pass) {
      const Index clock_before = clock_;
      for (const PairLimit<>& limit : limits_) {
        if (!limit.holds(values[limit.party(0).variable], values[limit.party(1).variable]) && !mend(limit, values))
          return;
      }
      if (clock_ == clock_before) return;
    }
  }

 private:
  /// New values that obey a limit, for the variable that gives way first and for the other one.
  struct Way {
    Index first = 0;
    Index second = 0;
    double first_value = 0;
    double second_value = 0;
  };

  bool mend(const PairLimit<>& limit, List<double>& values) {
    const Index limited_at = set_at_[limit.party(0).variable];
    const Index limiting_at = set_at_[limit.party(1).variable];
    std::optional<Way> way = give_way(limit, limited_at <= limiting_at ? 0 : 1, values);
    if (limited_at == limiting_at) {
      const std::optional<Way> other = give_way(limit, 1, values);
      if (other && (!way || cost_of(*other) < cost_of(*way))) way = other;
    }
    if (!way) return false;
    values[way->first] = way->first_value;
    set_at_[way->first] = ++clock_;
    if (values[way->second] != way->second_value) set_at_[way->second] = ++clock_;
    values[way->second] = way->second_value;
    return true;
  }

  [[nodiscard]] std::optional<Way> give_way(const PairLimit<>& limit, Index side, const List<double>& values) const {
    const Index first = limit.party(side).variable;
    const Index second = limit.party(1 - side).variable;
    const std::optional<double> enough = value_in(first, limit.room_for(side, values[second]), values[first], values);
    if (enough) return Way{first, second, *enough, values[second]};
    const double furthest = value_in(first, {}, limit.party(side).best_of({}), values).value_or(values[first]);
    const std::optional<double> met = value_in(second, limit.room_for(1 - side, furthest), values[second], values);
    return met ? std::optional(Way{first, second, furthest, *met}) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> value_in(Index v, Range range, double anchor, const List<double>& values) const {
    if (rules_.within != nullptr) {
      range = {std::max(range.lower, (*rules_.within)[v].lower), std::min(range.upper, (*rules_.within)[v].upper)};
    }
    const bool may_move = !domains_[v].is_derived && (domains_[v].is_changed(values[v]) || !is_at_cap(values));
    if (may_move) return permitted_within(domains_[v], range, anchor, rules_.fineness);
    return values[v] >= range.lower && values[v] <= range.upper ? std::optional(values[v]) : std::nullopt;
  }

  [[nodiscard]] bool is_at_cap(const List<double>& values) const {
    if (max_changes_ == domains_.size()) return false;
    Index changes = 0;
    for (Index v = 0; v < values.size(); ++v) {
      changes += static_cast<Index>(!domains_[v].is_derived && domains_[v].is_changed(values[v]));
    }
    return changes == max_changes_;
  }

  [[nodiscard]] double cost_of(const Way& way) const {
    const auto of = [&](const Domain& domain, double x) { return domain.weight * domain.distance_from_origin(x); };
    return of(domains_[way.first], way.first_value) + of(domains_[way.second], way.second_value);
  }

  const List<Domain>& domains_;
  const List<PairLimit<>>& limits_;
  Index max_changes_;
  MendingRules rules_;
  List<Index> set_at_;  // For each variable, the time on `clock_` at which it was last set, or 0.
  Index clock_ = 0;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/detail/boxes/axis.hpp>
#include <limpid/detail/boxes/stretches.hpp>
#include <limpid/detail/counterfactual/search_space.hpp>

// Turns a search space into the axes that detail/boxes searches, and a point of those back into a candidate.
namespace limpid::detail::counterfactual {

/// For each variable, its cheapest permitted value in each stretch. The space must outlive it.
///
/// A continuous variable's cell holds the very double next to a threshold, so that no answer can cost less than its
/// cells. `candidate_at` rounds such values for people.
LIMPID_DEFERRED
class PermittedCells {
 public:
  /// `more_ends` is empty, or has for each variable the values at which a cell must end too.
  PermittedCells(const cases::ExplainedCase<>& subject, const SearchSpace<>& space, const TreeEnsemble& model,
                 double change_cost, const List<List<double>>& more_ends = {})
      : space_(space), change_cost_(change_cost), members_(space.size()) {
    const boxes::Stretches<> stretches(model.trees(), model.parts().routing, model.features());
    List<double> row = subject.row;
    for (Index v = 0; v < space.size(); ++v) {
      list_members(v, stretches, subject.variables[v].first_column(),
                   more_ends.empty() ? List<double>() : more_ends[v]);
      boxes::Axis& axis = axes_.emplace_back(boxes::Axis{.columns = subject.variables[v].columns});
      for (const Member& member : members_[v]) {
        space.write_move({v, member.value}, row.data());
        for (const Index j : axis.columns) axis.values.push_back(row[j]);
        axis.loads.push_back(member.load);
      }
    }
  }

  [[nodiscard]] const List<boxes::Axis>& axes() const { return axes_; }

  /// Returns a range that holds all the values that a cell stands for.
  [[nodiscard]] Range range_of(Index v, Index cell) const { return members_[v][cell].range; }

  /// Returns the part of a range that stays in it when it is rounded to float, or all of it if there is none.
  [[nodiscard]] static Range safe_for_floats(const Range& range) {
    // Whatever lies between two floats is rounded to a float between them.
    const Range floats{-float_at_most(-range.lower), float_at_most(range.upper)};
    return floats.lower <= floats.upper ? floats : range;
  }

  /// Returns the cheapest cells that stand for a candidate which the space admits.
  [[nodiscard]] List<Index> cells_of(const Candidate& candidate) const {
    List<Index> cells(space_.size(), -1);
    for (Index v = 0; v < space_.size(); ++v) {
      const List<Member>& members = members_[v];
      for (Index cell = 0; cell < members.size(); ++cell) {
        if (!members[cell].stands_for(candidate[v])) continue;
        if (cells[v] < 0 || members[cell].load.is_lighter_than(members[cells[v]].load)) cells[v] = cell;
      }
      assert(cells[v] >= 0);
    }
    return cells;
  }

  [[nodiscard]] double cost_of(const List<Index>& cells) const {
    double cost = 0;
    for (Index v = 0; v < cells.size(); ++v) cost += members_[v][cells[v]].load.cost;
    return cost;
  }

  /// Returns what the costliest point costs.
  [[nodiscard]] double greatest_cost() const {
    double cost = 0;
    for (const boxes::Axis& axis : axes_) {
      double greatest = 0;
      for (const boxes::Load& load : axis.loads) greatest = std::max(greatest, load.cost);
      cost += greatest;
    }
    return cost;
  }

  /// Returns a candidate in these cells, whose continuous values have `further_digits` beyond their grain, or more if
  /// their cells demand it. For a caller who keeps floats, they stay in their cells as floats too, where they can.
  [[nodiscard]] Candidate candidate_at(const List<Index>& cells, bool is_kept_as_float, int further_digits) const {
    Candidate candidate(cells.size());
    for (Index v = 0; v < cells.size(); ++v) {
      const Member& member = members_[v][cells[v]];
      candidate[v] =
          member.is_continuous ? rounded(member, space_.domain(v), is_kept_as_float, further_digits) : member.value;
    }
    return candidate;
  }

  /// Returns the most that rounding the continuous values of these cells to their grain adds to the cost.
  [[nodiscard]] double cost_of_rounding(const List<Index>& cells) const {
    double cost = 0;
    for (Index v = 0; v < cells.size(); ++v) {
      const Domain& domain = space_.domain(v);
      if (members_[v][cells[v]].is_continuous) cost += domain.weight * domain.grain() / domain.spread;
    }
    return cost;
  }

 private:
  /// The value that stands for a cell, as a candidate holds it.
  struct Member {
    double value = 0;
    Range range{};  // It stands for the permitted values in here.
    boxes::Load load{};
    bool is_continuous = false;

    [[nodiscard]] bool stands_for(double x) const {
      return is_same_value(x, value) || (x >= range.lower && x <= range.upper);
    }
  };

  [[nodiscard]] boxes::Load load_of(const Domain& domain, double distance) const {
    return {.cost = domain.weight * distance + change_cost_, .changes = 1};
  }

  void list_members(Index v, const boxes::Stretches<>& stretches, Index column, const List<double>& more_ends) {
    const Domain& domain = space_.domain(v);
    List<Member>& members = members_[v];
    if (domain.may_stay) members.push_back({.value = domain.origin, .range = {domain.origin, domain.origin}});
    if (!domain.may_move) return;
    for (const List<double>* values : {&domain.specials, &domain.choices}) {
      for (const double value : *values) {
        if (!domain.is_changed(value)) continue;
        members.push_back({value, {value, value}, load_of(domain, domain.distance_from_origin(value))});
      }
    }
    if (!domain.choices.empty()) return;
    for (const Range& stretch : stretches.of(column, more_ends)) {
      const Range range{std::max(stretch.lower, domain.lower), std::min(stretch.upper, domain.upper)};
      if (range.lower > range.upper) continue;
      if (domain.may_stay && domain.origin >= stretch.lower && domain.origin <= stretch.upper) {
        members.front().range = stretch;
      } else if (const std::optional<Member> member = member_within(range, domain)) {
        members.push_back(*member);
      }
    }
  }

  [[nodiscard]] std::optional<Member> member_within(const Range& range, const Domain& domain) const {
    const double anchor = domain.on_scale_or_median(domain.origin);
    std::optional<double> value = std::clamp(anchor, range.lower, range.upper);
    if (domain.step > 0) {
      value = multiple_on_scale(range, anchor, domain.step, domain);
    } else if (!domain.is_on_scale(*value) && !domain.is_on_scale(range.lower) && !domain.is_on_scale(range.upper) &&
               !domain.is_on_scale(std::midpoint(range.lower, range.upper))) {
      value.reset();  // The stretch is a marker's own.
    }
    if (!value) return std::nullopt;
    // A continuous value may itself be a marker, and then stands for its neighbours on the scale.
    const double distance = (domain.is_on_scale(domain.origin) ? 0 : 1) + std::abs(*value - anchor) / domain.spread;
    return Member{*value, range, load_of(domain, distance), domain.step == 0};
  }

  [[nodiscard]] static double rounded(const Member& member, const Domain& domain, bool is_kept_as_float,
                                      int further_digits) {
    const Range range = is_kept_as_float ? safe_for_floats(member.range) : member.range;
    double grain = domain.grain() / std::pow(10, further_digits);
    for (int digits = 0; digits < std::numeric_limits<double>::digits10; ++digits, grain /= 10) {
      if (const std::optional<double> value = multiple_on_scale(range, member.value, grain, domain)) return *value;
    }
    return std::clamp(member.value, range.lower, range.upper);
  }

  [[nodiscard]] static std::optional<double> multiple_on_scale(const Range& range, double anchor, double step,
                                                               const Domain& domain) {
    return multiple_within(range, anchor, step, [&](double value) { return domain.is_on_scale(value); });
  }

  [[nodiscard]] static double float_at_most(double x) {
    const float nearest = trees::to_float32(x);
    return nearest <= x ? nearest : std::nextafter(nearest, -std::numeric_limits<float>::infinity());
  }

  const SearchSpace<>& space_;
  double change_cost_;
  List<List<Member>> members_;
  List<boxes::Axis> axes_;
};

}  // namespace limpid::detail::counterfactual

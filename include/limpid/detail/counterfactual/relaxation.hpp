#pragma once
#include <limpid/detail/counterfactual/staircase.hpp>

// Proofs under limits. A cell stands for a range of values, and costs what the cheapest of them does. The *relaxed*
// problem forbids two cells together only if no values of them obey a limit. Every answer lies in cells that it allows,
// and costs no less than they do. So its optimum is a lower bound, and if it has no solution there is no answer.
//
// Its optimum is an answer if the cheapest values of those cells obey the limits. Otherwise the cells are cut finer
// where a limit passes through them, and the prover runs again.
//
// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// The cuts and the staircases of the relaxed problem. The space must outlive it.
LIMPID_DEFERRED
class Relaxation {
 public:
  Relaxation(const SearchSpace<>& space, double change_cost, bool is_kept_as_float)
      : space_(space), change_cost_(change_cost), is_kept_as_float_(is_kept_as_float), ends_(space.size()) {
    // A value that no split sets apart from the case's is now worth a change, since it may make room for a partner.
    for (Index v = 0; v < space.size(); ++v) {
      if (!space.may_push(v)) continue;
      List<double> apart = space.domain(v).specials;
      if (!std::isnan(space.origin()[v])) apart.push_back(space.origin()[v]);
      for (const double value : apart) ends_[v].insert(ends_[v].end(), {std::nextafter(value, -infinity), value});
    }
  }

  /// Returns for each variable the values at which a cell must end, beside the trees' thresholds.
  [[nodiscard]] const List<List<double>>& ends() const { return ends_; }

  /// Returns a staircase for each limit. They last until the next call.
  [[nodiscard]] const List<Tree>& staircases(const PermittedCells<>& cells, const Routing& routing) {
    has_new_cuts_ = false;
    staircases_.clear();
    for (const PairLimit<>& limit : space_.limits())
      staircases_.push_back(Staircase<>::of(limit, space_, cells, routing));
    return staircases_;
  }

  /// Returns a cheap candidate in these cells that obeys the limits, or else one that the space does not admit.
  /// Rounding one value may push its partner by far more, so it takes more digits where that saves more than rounding.
  [[nodiscard]] Candidate candidate_at(const PermittedCells<>& cells, const List<Index>& point,
                                       int further_digits) const {
    constexpr int most_further_digits = 8;
    const double rounding = cells.cost_of_rounding(point);
    Candidate best;
    double best_cost = infinity;
    for (int digits = further_digits; digits <= std::max(further_digits, most_further_digits); ++digits) {
      Candidate candidate = mended_at(cells, point, digits);
      const double cost = space_.admits(candidate) ? space_.cost(candidate, change_cost_) : infinity;
      if (cost <= cells.cost_of(point) + rounding) return candidate;
      if (!best.empty() && !(cost < best_cost - rounding)) continue;
      best = std::move(candidate);
      best_cost = cost;
    }
    return best;
  }

  /// Cuts the cells of a point whose cheapest values break a limit.
  void refine(const PermittedCells<>& cells, const List<Index>& point) {
    for (const PairLimit<>& limit : space_.limits()) {
      const auto value_of = [&](Index side) {
        const Index v = limit.party(side).variable;
        return cells.axes()[v].value(point[v]);
      };
      if (limit.holds(value_of(0), value_of(1))) continue;
      for (const Index side : {0, 1}) {
        const Party& party = limit.party(side);
        const Range range = values_of_cell(cells, space_.domain(party.variable), party.variable, point[party.variable]);
        const double met = cut_to_meet(limit, side, value_of(1 - side));
        if (value_of(side) == party.best_of(range)) continue;
        has_new_cuts_ = true;
        cut_between(limit, side, value_of(side), std::clamp(met, range.lower, range.upper));
      }
    }
    if (has_new_cuts_ && !is_aligned_) align(cells);
  }

  /// Returns whether a cell has been cut since the last staircases were made.
  [[nodiscard]] bool has_new_cuts() const { return has_new_cuts_; }

 private:
  [[nodiscard]] Candidate mended_at(const PermittedCells<>& cells, const List<Index>& point, int digits) const {
    const double fineness = std::pow(10, digits);
    Candidate candidate = cells.candidate_at(point, is_kept_as_float_, digits);
    List<Range> within(space_.size());
    for (Index v = 0; v < space_.size(); ++v) {
      within[v] = cells.range_of(v, point[v]);
      if (!space_.may_push(v) || !(within[v].lower < within[v].upper)) continue;
      if (is_kept_as_float_ && space_.domain(v).step == 0) within[v] = PermittedCells<>::safe_for_floats(within[v]);
      const double cheapest = cells.axes()[v].value(point[v]);
      candidate[v] = permitted_within(space_.domain(v), within[v], cheapest, fineness).value_or(candidate[v]);
    }
    space_.mend(candidate, {.within = &within, .fineness = fineness});
    return candidate;
  }

  /// Makes `value` the first of a cell, for a variable that moves the way that helps its limit.
  void start_cell_at(const Party& party, double value) {
    if (std::isfinite(value))
      ends_[party.variable].push_back(party.must_fall ? value : std::nextafter(value, -infinity));
  }

  /// Starts a cell of one side at the first value that obeys the limit beside `other`, and returns that value.
  double cut_to_meet(const PairLimit<>& limit, Index side, double other) {
    const Range room = limit.room_for(side, other);
    const double first = limit.party(side).must_fall ? room.upper : room.lower;
    start_cell_at(limit.party(side), first);
    return first;
  }

  /// Where both variables can give way, each may do a part. This cuts the way of one into equal pieces, and its
  /// partner's cells to match.
  void cut_between(const PairLimit<>& limit, Index side, double from, double to) {
    constexpr int pieces = 8;
    for (int piece = 1; piece <= pieces; ++piece) {
      const double value = std::lerp(from, to, static_cast<double>(piece) / pieces);
      start_cell_at(limit.party(side), value);
      cut_to_meet(limit, 1 - side, value);
    }
  }

  /// Cuts each variable where every cell of its partner pushes it. A limit that binds at one threshold is likely to
  /// bind at the next, and each of those would otherwise take a run of its own.
  void align(const PermittedCells<>& cells) {
    is_aligned_ = true;
    for (const PairLimit<>& limit : space_.limits()) {
      for (const Index side : {0, 1}) {
        for (const double other : math::finite_values(cells.axes()[limit.party(1 - side).variable].values)) {
          cut_to_meet(limit, side, other);
        }
      }
    }
  }

  const SearchSpace<>& space_;
  double change_cost_;
  bool is_kept_as_float_;
  List<List<double>> ends_;
  List<Tree> staircases_;
  bool is_aligned_ = false;
  bool has_new_cuts_ = false;
};

}  // namespace limpid::detail::counterfactual

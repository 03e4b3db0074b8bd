#pragma once
#include <limpid/detail/boxes/agenda.hpp>
#include <limpid/detail/boxes/ascent.hpp>
#include <limpid/detail/boxes/branching.hpp>
#include <limpid/detail/boxes/effort.hpp>
#include <limpid/detail/boxes/narrower.hpp>
#include <limpid/detail/boxes/translation.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// One branch and bound. All that it is given must outlive it.
LIMPID_DEFERRED
class Search {
 public:
  Search(const Translation<>& trees, Goal& goal, const Judge& judge, Effort& effort)
      : trees_(trees), goal_(goal), judge_(judge), effort_(effort), agenda_(goal.is_climb) {
    for (const Inequality& inequality : goal.inequalities)
      reach_ = std::max(reach_, trees.sizes().reach(inequality.weights));
    restate_goal();
  }

  /// Searches the cells that have their flag, which are in the order of the translation's box.
  [[nodiscard]] Outcome run(List<char> is_kept) && {
    agenda_.add({.parent = nullptr, .is_kept = std::move(is_kept), .ceiling = reach_});
    if (!goal_.hint.empty()) ascend(goal_.hint);
    while (!agenda_.is_empty() && !goal_.is_over && effort_.left() > 0) {
      Task task = agenda_.take();
      if (is_open(task)) examine(std::move(task));
    }
    Outcome outcome{.is_complete = !goal_.is_over};
    const Inequality& first = safe_goal_.inequalities.front();
    const double shift = first.least - level_ + trees_.sizes().allowance(first.weights) + rounding_of_softness(first);
    while (!agenda_.is_empty()) {
      const Task task = agenda_.take();
      if (!is_open(task)) continue;
      outcome = {.is_complete = false,
                 .least_cost = std::min(outcome.least_cost, task.least_cost),
                 .ceiling = std::max(outcome.ceiling, task.ceiling + shift)};
    }
    return outcome;
  }

 private:
  /// Copying a node takes about as long as this many visits by the bound.
  static constexpr Index visits_per_copy = 4;
  static constexpr Index visits_per_box = 500;  // Its allocations take this long, however small it is.
  static constexpr Index visits_per_judgement = 500;
  static constexpr Index visits_per_judged_tree = 16;

  /// The rounds of the bound on the first box, and on later ones, which start from their parent's prices.
  static constexpr Index first_rounds = 60;
  static constexpr Index later_rounds = 10;

  static constexpr Index visits_per_visit_of_ascents = 10;  // This keeps them to a small part of a climb's effort.

  /// A rate only changes by factors, so it must not start near 0. This is a share of the reach.
  static constexpr double least_shortfall = 0.02;

  [[nodiscard]] bool is_open(const Task& task) const {
    return task.least_cost <= safe_goal_.limit.cost && task.ceiling >= level_;
  }

  /// Makes the goal that the search works with, which a point meets however its sums and its costs are added up.
  void restate_goal() {
    const Goal before = std::exchange(safe_goal_, goal_);
    const auto axes = static_cast<double>(trees_.box().spans.size() + deepest_tree);
    safe_goal_.limit.cost *= 1 + 2 * axes * std::numeric_limits<double>::epsilon();
    for (Inequality& inequality : safe_goal_.inequalities) {
      const double quantum = inequality.softness > 0 ? 0 : trees_.sizes().quantum(inequality.weights);
      inequality.least -= rounding_of_softness(inequality);
      inequality.least = quantum > 0 ? std::ceil(inequality.least / quantum) * quantum
                                     : inequality.least - trees_.sizes().allowance(inequality.weights);
    }
    if (goal_.inequalities.size() == 1 || before.inequalities.empty()) {
      level_ = safe_goal_.inequalities.front().least;
      return;
    }
    double rise = infinity;
    for (Index i = 0; i < before.inequalities.size(); ++i) {
      rise = std::min(rise, safe_goal_.inequalities[i].least - before.inequalities[i].least);
    }
    level_ = std::nextafter(level_ + rise, -infinity);
  }

  /// Returns a generous bound on what the logarithms of soft inequalities lose.
  [[nodiscard]] double rounding_of_softness(const Inequality& inequality) const {
    if (inequality.softness == 0) return 0;
    const auto terms = static_cast<double>(16 * goal_.inequalities.size());
    return terms * std::numeric_limits<double>::epsilon() * (inequality.softness + std::abs(inequality.least));
  }

  void examine(Task task) {
    const Box& parent = task.parent ? *task.parent : trees_.box();
    effort_.spend(visits_per_copy * parent.size() + parent.loose_size() + parent.settled.size() + visits_per_box);
    std::optional<Box> box = Narrower<>::narrow(parent, std::move(task.is_kept), safe_goal_.limit);
    if (!box) return;
    const Point lightest = box->lightest_point();
    task.least_cost = std::max(task.least_cost, box->load_of(lightest).cost);
    try_point(*box, lightest);
    if (!goal_.is_over && (box->roots.empty() || !is_open(task))) return;

    const double shortfall = task.parent ? reach_ : start_shares(*box);
    Bound<> bound(*box, reach_, shortfall);
    const Index rounds = task.parent ? later_rounds : first_rounds;
    Point last_tried = lightest;
    while (bound.rounds() < rounds && !goal_.is_over) {
      const double excess = bound.evaluate(safe_goal_);
      effort_.spend(bound.last_visits());
      if (excess < 0) return;
      task.least_cost = std::max(task.least_cost, bound.least_cost(safe_goal_));
      task.ceiling = std::min(task.ceiling, level_ + excess);
      bound.improve(safe_goal_);
      if (bound.point() != last_tried) try_point(*box, last_tried = bound.point());
    }
    if (!goal_.is_over && may_ascend()) ascend(box->origins_of(bound.point()));
    task.is_kept = bound.is_kept();
    if (box->roots.empty() || goal_.is_over) return agenda_.add(std::move(task));
    const Slot edge = edge_to_cut(*box, bound);
    task.parent = std::make_shared<const Box>(std::move(*box));
    for (const Slot side : {edge ^ 1, edge}) {
      agenda_.add({task.parent, cells_on(*task.parent, side, task.is_kept), task.least_cost, task.ceiling});
    }
  }

  /// Gives the shares to the inequalities that the highest or else the last point missed most, and returns by how much.
  double start_shares(Box& box) {
    if (!ascent_.best().empty()) trees_.box().find_sums(ascent_.best(), sums_);
    box.shares = safe_goal_.shares_for(sums_);
    return std::max(-safe_goal_.slack_of(sums_), least_shortfall * reach_);
  }

  /// Returns whether a point meets the goal with some slack to spare, and leaves its sums in `sums_`.
  bool meets_goal(const Box& box, const Point& point, double slack = 0) {
    if (!box.load_of(point).fits_in(safe_goal_.limit)) return false;
    effort_.spend(visits_per_copy * box.roots.size());
    return box.find_sums(point, sums_) && safe_goal_.slack_of(sums_) >= slack;
  }

  [[nodiscard]] bool may_ascend() const {
    return goal_.is_climb && ascent_.visits() * visits_per_visit_of_ascents <= effort_.used();
  }

  /// Climbs from some cells by local moves, which may lead out of their box.
  void ascend(const List<Index>& cells) {
    const Index before = ascent_.visits();
    Point point = ascent_.from(cells);
    effort_.spend(ascent_.visits() - before);
    try_point(trees_.box(), std::move(point));
  }

  /// If the point meets the goal, this makes it as light as single steps can, and puts it to the judge.
  void try_point(const Box& box, Point point) {
    if (!meets_goal(box, point)) return;
    if (box.load_of(point).changes > 0) lighten(box, point, goal_.is_climb ? safe_goal_.slack_of(sums_) : 0);
    box.find_sums(point, sums_);
    effort_.spend(visits_per_judged_tree * trees_.box().roots.size() + visits_per_judgement);
    judge_({box.origins_of(point), sums_, box.load_of(point)}, goal_);
    restate_goal();
  }

  /// Takes each axis back to its lightest cell, or else toward it by bisection, as long as it keeps this much slack.
  void lighten(const Box& box, Point& point, double slack) {
    for (Index s = 0; s < box.spans.size(); ++s) {
      const Span& span = box.spans[s];
      Slot good = point[s];
      Slot bad = span.lightest;
      if (good == bad) continue;
      point[s] = bad;
      if (meets_goal(box, point, slack)) continue;
      while (std::max(good, bad) < span.first_loose && std::abs(good - bad) > 1) {
        point[s] = std::midpoint(good, bad);
        const bool is_lighter = box.cells[point[s]].load.is_lighter_than(box.cells[good].load);
        if (is_lighter && meets_goal(box, point, slack)) {
          good = point[s];
        } else {
          bad = point[s];
        }
      }
      point[s] = good;
    }
  }

  const Translation<>& trees_;
  Goal& goal_;
  const Judge& judge_;
  Effort& effort_;
  Agenda<> agenda_;
  Goal safe_goal_;
  Ascent<> ascent_{trees_.box(), safe_goal_};
  double reach_ = 0;
  double level_ = 0;  // It starts at the first `least`, and rises as far as they all do. Ceilings are on its scale.
  List<double> sums_;
};

/// Puts the points that meet the goal to the judge, until none is left, the judge ends it, or the effort is spent. It
/// keeps to the cells for which `is_kept(axis, cell)` is true, if that is given.
LIMPID_DEFERRED
[[nodiscard]] Outcome search(const Translation<>& trees, Goal& goal, const Judge& judge, Effort& effort,
                             const std::function<bool(Index, Index)>& is_kept = {}) {
  const Box& box = trees.box();
  List<char> flags(box.cells.size(), 1);
  for (const Span& span : box.spans) {
    for (Slot c = span.first; is_kept && c < span.end; ++c) {
      flags[c] = static_cast<char>(is_kept(span.axis, box.cells[c].origin));
    }
  }
  return Search<>(trees, goal, judge, effort).run(std::move(flags));
}

}  // namespace limpid::detail::boxes

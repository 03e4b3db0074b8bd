#pragma once
#include <cmath>
#include <limpid/detail/boxes/box.hpp>

// The bound on a box is the Lagrangian dual of the integer program for its trees, and needs no solver.
//
// Each tree takes its best path, and pays the price of every edge on it. Each axis takes its best cell, is refunded the
// prices of the edges that the cell agrees with, and pays the rates for the cell's load. The goal's limits are refunded
// at the same rates. At any point within the limits the refunds cover the payments, so for *any* prices and rates that
// are not negative, the total is at least the point's sum of leaves. The same holds for any mixture of inequalities.
// Subgradient steps then lower the total. They decide how soon a box is ruled out, but never whether that is right.
//
// overview.hpp defines the words.
namespace limpid::detail::boxes {

/// Lowers the bound on one box, round by round. The box must outlive it, and keeps the prices.
LIMPID_DEFERRED
class Bound {
 public:
  /// `reach` bounds the size of every inequality's terms, and `shortfall` is a rough size of what the goal asks for.
  Bound(Box& box, double reach, double shortfall)
      : box_(box),
        reach_(reach),
        shortfall_(shortfall),
        is_kept_(box.cells.size(), 1),
        best_(box.leaves.size() + box.splits.size()),
        refunds_(box.cells.size() + 1),
        point_(box.spans.size()),
        best_refunds_(box.spans.size()),
        places_(box.prices.size(), -1),
        path_sums_(box.sums.size()) {
    for (Slot edge = 0; edge < box.prices.size(); ++edge) {
      if (box.prices[edge] > 0) activate(edge);
    }
  }

  /// An edge that has had a price, or has been on a best path against its axis. All others stay at a price of 0.
  struct ActiveEdge {
    Slot edge = 0;
    Slot span = 0;
    CellSet cells{};
    double slope = 0;       ///< The subgradient, smoothed over the rounds.
    double is_taken = 0;    ///< This is 1 while it lies on its tree's best path.
    double disputed = 0;    ///< The roots of what its tree has gained in each round by taking it against its axis.
    double agreements = 0;  ///< The number of rounds in which its axis agreed with it.
  };

  /// Evaluates the bound, and drops the cells that it rules out. It returns the most by which a point within the limit
  /// can exceed the mixture of the inequalities, rounding included. If that is negative, no point meets the goal.
  double evaluate(const Goal& goal) {
    ++rounds_;
    const bool has_mixture = goal.inequalities.size() > 1;
    if (rounds_ == 1 || has_mixture) weigh_leaves(goal);
    room_ = goal.limit - box_.settled_load;
    set_rates();
    double total = mixture_at(goal, box_.sums);
    const double for_limits = charge_for(room_);
    total += for_limits + choose_paths() + choose_cells();
    // No partial sum is larger than all these sizes together, and each term rounds once.
    const double size = reach_ + 2 * (price_total_ + for_limits + charge_for(box_.settled_load));
    const auto terms = static_cast<double>(box_.size() + 2 * active_.size() + box_.sums.size());
    excess_ = total + terms * std::numeric_limits<double>::epsilon() * size;
    if (excess_ >= 0) drop_cells();
    return excess_;
  }

  /// Moves the prices, the rates and the shares so that the next bound is likely to be lower.
  void improve(const Goal& goal) {
    if (rounds_ == 1) aim_ = aim_below * excess_;
    if (excess_ >= least_excess_) boldness_ *= boldness_kept;
    least_excess_ = std::min(least_excess_, excess_);
    follow_paths(goal.inequalities.size() > 1);
    move_prices();
    move_rates();
    if (goal.inequalities.size() > 1) move_shares(goal);
  }

  /// Returns each axis's best cell in the last round, which is a good guess at a point that meets the goal.
  [[nodiscard]] const Point& point() const { return point_; }

  /// Returns a cost that every point which meets the goal has at least, by the last round.
  [[nodiscard]] double least_cost(const Goal& goal) const {
    return box_.rates.cost > 0 ? goal.limit.cost - excess_ / box_.rates.cost : 0;
  }

  [[nodiscard]] const List<char>& is_kept() const { return is_kept_; }
  [[nodiscard]] const List<ActiveEdge>& active_edges() const { return active_; }
  /// Returns the effort of the last round.
  [[nodiscard]] Index last_visits() const { return box_.size() + 2 * active_.size() + loose_visits_; }

  [[nodiscard]] Index rounds() const { return rounds_; }

 private:
  // The steps were tuned on forests and boosted trees. Halving or doubling one changes the time by under a half.
  static constexpr double boldness_kept = 0.9;  // After a round that fails to lower the bound.
  static constexpr double price_step = 0.5;     // As a share of Polyak's step.
  static constexpr double slope_memory = 0.7;   // The share of the smoothed subgradient that earlier rounds keep.
  static constexpr double aim_below = 0.1;      // Steps aim this share of the first bound below 0, so as to cross it.
  static constexpr double rate_step = 0.1;
  static constexpr double share_step = 0.03;  // As a share of Polyak's step. The prices need time to follow.
  static constexpr double most_share_step = 0.2;
  static constexpr double first_rate_of_changes = 0.25;  // Beside that of the cost, since this cap binds less often.

  [[nodiscard]] double* best() { return best_.data() + box_.leaves.size(); }

  void activate(Slot edge) {
    places_[edge] = static_cast<Slot>(active_.size());
    active_.push_back({.edge = edge, .span = box_.splits[edge / 2].span, .cells = box_.cells_of(edge)});
  }

  [[nodiscard]] double charge_for(const Load& load) const {
    const Load& rates = box_.rates;
    return (rates.cost > 0 ? rates.cost * load.cost : 0) + (rates.changes > 0 ? rates.changes * load.changes : 0);
  }

  /// A limit gets its first rate in the first box that has it. Until then, its rate is 0.
  void set_rates() {
    const auto start = [&](double& rate, double room) {
      if (rate == 0 && room > 0) rate = shortfall_ / room;
    };
    start(box_.rates.cost, room_.cost);
    start(box_.rates.changes, room_.changes / first_rate_of_changes);
  }

  /// Returns the mixture of the inequalities, which is never below the goal's slack. The soft ones give up the entropy
  /// of their shares, since an arithmetic mean is at least the geometric one.
  [[nodiscard]] double mixture_at(const Goal& goal, const List<double>& sums) const {
    double all = 0;
    for (Index i = 0; i < goal.inequalities.size(); ++i) all += goal.inequalities[i].softness > 0 ? box_.shares[i] : 0;
    double total = 0;
    for (Index i = 0; i < goal.inequalities.size(); ++i) {
      const double weight = goal.inequalities[i].softness * box_.shares[i];
      total += box_.shares[i] * goal.inequalities[i].slack_of(sums);
      if (weight > 0) total -= weight * (std::log(all) - std::log(box_.shares[i]));
    }
    return total;
  }

  void weigh_leaves(const Goal& goal) {
    List<double> weights(box_.sums.size(), 0.0);
    for (Index i = 0; i < goal.inequalities.size(); ++i) {
      for (Index k = 0; k < weights.size(); ++k) weights[k] += box_.shares[i] * goal.inequalities[i].weights[k];
    }
    for (Slot l = 0; l < box_.leaves.size(); ++l) {
      const Leaf& leaf = box_.leaves[l];
      double value = 0;
      for (Slot k = 0; k < leaf.width; ++k) value += weights[leaf.output + k] * leaf.values[k];
      best()[~l] = leaf.is_forbidden() ? -infinity : value;
    }
  }

  /// Finds what the best path from each node is worth, and returns the total of the roots.
  double choose_paths() {
    double* const worth = best();
    const double* prices = box_.prices.data();
    double* next = worth;
    for (const Split& split : box_.splits) {
      *next++ = std::max(worth[split.children[0]] - prices[0], worth[split.children[1]] - prices[1]);
      prices += 2;
    }
    double total = 0;
    for (const Slot root : box_.roots) total += worth[root];
    return total;
  }

  /// Finds each cell's refund less its charge, and returns the total of each span's best.
  double choose_cells() {
    // An ordered cell first gets the difference from the one before it.
    std::fill(refunds_.begin(), refunds_.end(), 0.0);
    price_total_ = 0;
    loose_visits_ = 0;
    for (const ActiveEdge& active : active_) {
      const double price = box_.prices[active.edge];
      if (price == 0) continue;
      const Span& span = box_.spans[active.span];
      price_total_ += price;
      loose_visits_ += span.loose_visits();
      if (active.cells.first < active.cells.end) {
        refunds_[active.cells.first] += price;
        refunds_[active.cells.end] -= active.cells.end < span.first_loose ? price : 0;
      }
      for (Slot c = span.first_loose; c < span.end; ++c) {
        refunds_[c] += box_.agrees(c, active.edge, active.cells) ? price : 0;
      }
    }
    double total = 0;
    for (Index s = 0; s < box_.spans.size(); ++s) total += choose_cell(s);
    return total;
  }

  double choose_cell(Index s) {
    const Span& span = box_.spans[s];
    const Load rates = box_.rates;
    double running = 0;
    double best = -infinity;
    Slot chosen = span.first;
    for (Slot c = span.first; c < span.end; ++c) {
      running = c < span.first_loose ? running + refunds_[c] : refunds_[c];
      const Load& load = box_.cells[c].load;
      const double net = is_kept_[c] != 0 ? running - rates.cost * load.cost - rates.changes * load.changes : -infinity;
      refunds_[c] = net;
      chosen = net > best ? c : chosen;
      best = std::max(best, net);
    }
    point_[s] = chosen;
    best_refunds_[s] = best;
    return best;
  }

  /// A cell is ruled out if the bound would be negative with that cell in the place of its span's best.
  void drop_cells() {
    for (Index s = 0; s < box_.spans.size(); ++s) {
      const double least = best_refunds_[s] - excess_;
      for (Slot c = box_.spans[s].first; c < box_.spans[s].end; ++c)
        is_kept_[c] = static_cast<char>(refunds_[c] >= least);
    }
  }

  /// Marks the edges of the best paths, and adds up their leaves if asked.
  void follow_paths(bool needs_sums) {
    const double* const worth = best();
    path_sums_ = box_.sums;
    for (Slot node : box_.roots) {
      while (!is_leaf(node)) {
        const Split& split = box_.splits[node];
        const double left = worth[split.children[0]] - box_.prices[2 * Index{node}];
        const double right = worth[split.children[1]] - box_.prices[2 * Index{node} + 1];
        const Slot agreed = box_.side_of(split, point_[split.span]);
        const Slot side = left == right ? agreed : static_cast<Slot>(right > left);
        const Slot edge = 2 * node + side;
        if (places_[edge] < 0 && !box_.agrees(point_[split.span], edge, box_.cells_of(edge))) activate(edge);
        if (places_[edge] >= 0) {
          ActiveEdge& active = active_[places_[edge]];
          active.is_taken = 1;
          const double gain = std::min(reach_, std::abs(worth[split.children[0]] - worth[split.children[1]]));
          if (side != agreed) active.disputed += std::sqrt(gain);
        }
        node = split.children[static_cast<std::size_t>(side)];
      }
      if (needs_sums) box_.leaves[~node].add_to(path_sums_);
    }
  }

  /// Takes Polyak's step toward a bound a little below 0, along a smoothed subgradient. The step is sized by the
  /// lowest bound so far: by the latest, one step too long would lead to ever longer ones.
  void move_prices() {
    double norm = 0;
    for (ActiveEdge& active : active_) {
      const auto agrees = static_cast<double>(box_.agrees(point_[active.span], active.edge, active.cells));
      active.slope = slope_memory * active.slope + (1 - slope_memory) * (active.is_taken - agrees);
      active.is_taken = 0;
      active.agreements += agrees;
      const bool is_held = active.slope < 0 && box_.prices[active.edge] == 0;
      norm += is_held ? 0 : active.slope * active.slope;
    }
    const double step = price_step * boldness_ * (least_excess_ + aim_) / std::max(norm, 1.0);
    for (const ActiveEdge& active : active_) {
      double& price = box_.prices[active.edge];
      price = std::max(0.0, price + step * active.slope);
    }
  }

  /// A rate rises while the best cells are over its limit, and otherwise falls.
  void move_rates() {
    const Load load = box_.load_of(point_) - box_.settled_load;
    const Load least = box_.load_of(box_.lightest_point()) - box_.settled_load;
    const auto move = [&](double& rate, double used, double room, double needed) {
      if (room < infinity && room > needed) {
        rate *= 1 + rate_step * boldness_ * std::clamp((used - room) / (room - needed), -1.0, 1.0);
      }
    };
    move(box_.rates.cost, load.cost, room_.cost, least.cost);
    move(box_.rates.changes, load.changes, room_.changes, least.changes);
  }

  /// The shares move toward the inequalities that the best paths meet least.
  void move_shares(const Goal& goal) {
    const List<double> aim = goal.shares_for(path_sums_);
    const double slope = mixture_at(goal, path_sums_) - goal.slack_of(path_sums_);
    if (!(slope > 0)) return;
    const double moved = boldness_ * std::min(most_share_step, share_step * (least_excess_ + aim_) / slope);
    for (Index i = 0; i < aim.size(); ++i) box_.shares[i] += moved * (aim[i] - box_.shares[i]);
  }

  Box& box_;
  double reach_;
  double shortfall_;
  List<char> is_kept_;
  List<double> best_;  // What the best path from each node is worth. The leaves come first, in reverse.
  List<double> refunds_;
  Point point_;
  List<double> best_refunds_;
  List<ActiveEdge> active_;
  List<Slot> places_;  // For each edge, its position among the active ones, or -1.
  List<double> path_sums_;
  Load room_;  // The goal's limit, less the load of the settled axes.
  Index loose_visits_ = 0;
  double price_total_ = 0;
  double excess_ = 0;
  double least_excess_ = infinity;
  double aim_ = 0;
  double boldness_ = 1;  // It shrinks whenever a round fails to lower the bound.
  Index rounds_ = 0;
};

}  // namespace limpid::detail::boxes

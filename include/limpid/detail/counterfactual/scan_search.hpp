#pragma once
#include <limpid/detail/counterfactual/joint_scan.hpp>
#include <limpid/detail/counterfactual/nearest_unlike.hpp>
#include <limpid/detail/counterfactual/proposals.hpp>

// The default search. Its constants trade predictions against the cost of the answer, and none affects whether an
// answer is valid. tests/local/test_counterfactual.cpp bounds both on the reference forest.
// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// What the search adds to the weighted distance to get a candidate's cost.
struct ScanCosts {
  double per_change = 0;
  double per_distance_from_data = 0;  ///< The distance is to the nearest background row of the target.
};

/// How hard the search tries.
struct ScanEffort {
  int last_round_after_success;  ///< Once there is an answer, the search ends after this round, counted from 0.
  Index tightenings_per_round;
  int halvings;  ///< The bisections of one change while it is tightened.
};

inline constexpr int most_scan_rounds = 12;

/// An unknown model may be slow, so it gets few predictions. Trees are fast, and their thresholds reward more care.
inline constexpr ScanEffort effort_on_black_box{
    .last_round_after_success = 4, .tightenings_per_round = 1, .halvings = 8};
inline constexpr ScanEffort effort_on_trees{
    .last_round_after_success = most_scan_rounds, .tightenings_per_round = 3, .halvings = 12};

/// Each round scans every variable alone from one candidate, treats the gains as additive to find the cheapest
/// combinations at many levels of gain, asks the model which of them hold, and tightens the cheapest that do. The first
/// round starts from the case, and later ones from the best answer, near which additivity holds best.
LIMPID_DEFERRED
class ScanSearch {
 public:
  ScanSearch(const Problem<>& problem, const ScanCosts& costs, Random random)
      : problem_(problem),
        space_(problem.space),
        costs_(costs),
        random_(random),
        proposals_(problem.subject, problem.space, random.fork(1)),
        effort_(proposals_.reads_trees() ? effort_on_trees : effort_on_black_box) {}

  [[nodiscard]] std::optional<Candidate> run() && {
    start_from_real_row();
    run_rounds();
    if (!best_ && problem_.may_guess) search_at_random();
    if (best_ && proposals_.reads_trees() && !problem_.is_hasty) try_without_each_change();
    return best_;
  }

 private:
  static constexpr Index nobody = -1;

  // ---- The course of the search

  /// Gets a first answer from the nearest background row of the target. Its cost then limits how far the scans look.
  void start_from_real_row() {
    constexpr Index most_tries = 256;
    const Index quarter_of_budget = problem_.rows_left() / 4;
    const List<Candidate> rows = nearest_unlike_rows(problem_, /*count=*/1, std::min(most_tries, quarter_of_budget));
    if (rows.empty()) return;
    if (costs_.per_distance_from_data > 0) real_row_ = rows[0];
    tighten({.candidate = undo_needless_changes(problem_, rows[0])});
  }

  void run_rounds() {
    // For a black box, the first scan must find its bearings, and later ones also try values near the changes so far.
    constexpr Index values_in_first_scan = 12;
    constexpr Index values_in_later_scans = 7;
    // A round is idle unless it takes half a percent off the cost of the best answer.
    constexpr double needed_cost_ratio = 0.995;
    constexpr int most_idle_rounds = 2;

    Candidate base = space_.start();
    int idle_rounds = 0;
    for (int round = 0; round < most_scan_rounds && problem_.rows_left() > 0; ++round) {
      const bool is_first_round = round == 0;
      const double cost_before = best_cost_;
      const std::optional<Candidate> near_miss =
          run_round(base, is_first_round ? values_in_first_scan : values_in_later_scans);
      if (!best_ && !near_miss) search_at_random();
      if (!best_ && !near_miss) return;

      // The next scan starts from the best answer, unless a scan has started there and a near miss offers new ground.
      const bool is_best_unscanned = best_ && (is_first_round || best_cost_ < cost_before);
      base = is_best_unscanned || !near_miss ? *best_ : *near_miss;
      if (!best_) continue;

      const bool is_idle = !(best_cost_ < needed_cost_ratio * cost_before);
      idle_rounds = is_idle ? idle_rounds + 1 : 0;
      if (problem_.is_hasty || idle_rounds == most_idle_rounds || round >= effort_.last_round_after_success) return;
    }
  }

  /// Tries random changes to random variables. This is for a plateau, where no single change helps and no background
  /// row meets the target.
  void search_at_random() {
    constexpr Index batch_size = 128;
    constexpr int most_batches = 32;  // This counts all calls in one search.
    List<Index> movable = first_indices(space_.size());
    std::erase_if(movable, [&](Index v) { return !space_.domain(v).may_move; });
    if (movable.empty()) return;
    for (; !best_ && random_batches_ < most_batches && problem_.rows_left() > 0; ++random_batches_) {
      List<Candidate> batch(batch_size, space_.start());
      for (Candidate& candidate : batch) {
        const Index changes = 1 + random_.below(std::min(movable.size(), space_.max_changes()));
        random_.sample_to_front(movable, changes);
        for (Index i = 0; i < changes; ++i) candidate[movable[i]] = proposals_.random_value(movable[i]);
        space_.mend(candidate);
      }
      const List<Verdict> verdicts = problem_.try_candidates(batch);
      for (Index i = 0; i < batch.size() && !best_; ++i) {
        if (verdicts[i].meets_target) tighten({.candidate = batch[i]});
      }
    }
  }

  /// Leaves a local optimum by doing without each of its costliest changes in turn. Only trees are worth the
  /// predictions.
  void try_without_each_change() {
    constexpr Index most_changes_tried = 4;
    constexpr Index values_per_variable = 0;  // The trees' splits say what the values are.
    List<Index> changed = space_.changed_variables(*best_);
    changed.resize(std::min(most_changes_tried, changed.size()));
    for (const Index v : changed) {
      const Candidate without = space_.after(*best_, {v, space_.domain(v).least_change()});
      const double cost_before = best_cost_;
      run_round(without, values_per_variable, /*left_alone=*/v);
      if (best_cost_ < cost_before) run_round(Candidate(*best_), values_per_variable);
    }
  }

  // ---- Costs

  [[nodiscard]] double cost(Index v, double value) const {
    const Domain& domain = space_.domain(v);
    const double pull = real_row_ ? costs_.per_distance_from_data * domain.distance(value, (*real_row_)[v]) : 0;
    if (!domain.is_changed(value)) return pull;
    return pull + (domain.weight * domain.distance_from_origin(value) + costs_.per_change);
  }

  [[nodiscard]] double cost(const Candidate& candidate) const {
    double total = 0;
    for (Index v = 0; v < space_.size(); ++v) total += cost(v, candidate[v]);
    return total;
  }

  /// Returns how far a variable can move before that alone costs more than the best answer.
  [[nodiscard]] double reach(Index v) const {
    const double weight = space_.domain(v).weight;
    return weight > 0 ? std::max(0.0, best_cost_ - costs_.per_change) / weight : infinity;
  }

  // ---- One round

  struct Scan {
    List<List<Offer>> offers;  // For each variable.
    double base_lead = 0;      // Their gains are counted from this.
  };

  /// Scans from `base`, and keeps any better answer that comes of it. It returns a near miss if there is one: a
  /// combination that falls short of the target, and is worth going on from.
  std::optional<Candidate> run_round(const Candidate& base, Index values_per_variable, Index left_alone = nobody) {
    // Tightening often saves a little more than a scan can see, so combinations may cost a tenth more than the best.
    constexpr double cost_allowance = 1.1;
    List<Move> moves = list_moves(base, values_per_variable, left_alone);
    std::optional<JointScan<>> joint;
    if (space_.has_limits()) joint.emplace(problem_, base, moves, rows_for_scan(), random_);
    Scan scan = joint ? Scan{joint->offers([&](Index v, double value) { return cost(v, value); }), joint->base_lead()}
                      : scan_from(base, std::move(moves));
    constexpr Index no_cap = 0;
    const Index cap = space_.max_changes() < space_.size() ? space_.max_changes() : no_cap;
    const Knapsack<> knapsack(std::move(scan.offers), cost_allowance * best_cost_, cap);
    List<Candidate> combinations = pick_combinations(knapsack, /*needed_gain=*/-scan.base_lead);
    if (joint) {
      for (Candidate& combination : combinations) combination = joint->combine(combination);
    }
    return try_combinations(combinations, scan.base_lead);
  }

  /// A scan takes two thirds of the rows that are left at most, so that its combinations can still be tried.
  [[nodiscard]] Index rows_for_scan() const { return problem_.rows_left() * 2 / 3; }

  [[nodiscard]] List<Move> list_moves(const Candidate& base, Index values_per_variable, Index left_alone) {
    proposals_.look_from(base);
    List<Move> moves;
    for (Index v = 0; v < space_.size(); ++v) {
      if (v == left_alone) continue;
      for (const double value : proposals_.values(v, values_per_variable, reach(v))) moves.push_back({v, value});
      if (real_row_) moves.push_back({v, (*real_row_)[v]});
      if (space_.domain(v).is_changed(base[v])) moves.push_back({v, space_.domain(v).least_change()});
    }
    if (const Index room = rows_for_scan(); moves.size() > room) {
      random_.sample_to_front(moves, room);
      moves.resize(room);
    }
    return moves;
  }

  /// Predicts each move alone. Every variable also offers to keep its value in `base`, which gains nothing.
  [[nodiscard]] Scan scan_from(const Candidate& base, List<Move> moves) const {
    moves.push_back({0, base[0]});  // This move changes nothing, and so gets the base's own lead in the same batch.
    const List<Verdict> verdicts = problem_.try_moves(base, moves);
    Scan scan{.offers = List<List<Offer>>(space_.size()), .base_lead = std::max(verdicts.back().lead, -largest_lead)};
    const auto add_offer = [&](Index v, double value, double gain) {
      scan.offers[v].push_back({.value = value,
                                .cost = cost(v, value),
                                .gain = gain,
                                .changes = space_.domain(v).is_changed(value) ? 1 : 0});
    };
    for (Index v = 0; v < space_.size(); ++v) add_offer(v, base[v], 0);
    for (Index i = 0; i < moves.size(); ++i) {
      if (verdicts[i].is_known()) add_offer(moves[i].variable, moves[i].value, verdicts[i].lead - scan.base_lead);
    }
    return scan;
  }

  /// Returns the combinations to predict, by rising cost. Gains rarely add up exactly, so the first one that should be
  /// enough may fail. Trees get the whole front, and a black box gets that one's neighbours and a sample of the rest.
  [[nodiscard]] List<Candidate> pick_combinations(const Knapsack<>& knapsack, double needed_gain) const {
    constexpr Index cheaper_neighbours = 2;
    constexpr Index dearer_neighbours = 5;
    constexpr Index most_spread = 20;
    const auto& front = knapsack.front();
    Index first_enough = 0;
    while (first_enough < front.size() && front[first_enough].gain <= needed_gain) ++first_enough;
    const Index stride = proposals_.reads_trees() ? 1 : 1 + front.size() / most_spread;

    List<Candidate> combinations;
    for (Index i = 0; i < front.size(); ++i) {
      const bool is_neighbour = i >= first_enough - cheaper_neighbours && i <= first_enough + dearer_neighbours;
      const bool is_in_spread = (front.size() - 1 - i) % stride == 0;  // The one with the most gain always is.
      if (is_neighbour || is_in_spread) combinations.push_back(knapsack.values(front[i]));
    }
    return combinations;
  }

  /// Tightens the cheapest combinations that reach the target. It returns the near miss, which has the largest lead
  /// among the cheaper ones. While there is no answer, that must beat the base, or the search would go in circles.
  std::optional<Candidate> try_combinations(const List<Candidate>& combinations, double base_lead) {
    constexpr Index most_overshoots_tried = 4;
    const List<Verdict> verdicts = problem_.try_candidates(combinations);
    std::optional<Candidate> near_miss;
    double lead_to_beat = best_ ? -infinity : base_lead;
    Index tightened = 0;
    Index overshoots = 0;
    for (Index i = 0; i < combinations.size() && tightened < effort_.tightenings_per_round; ++i) {
      if (verdicts[i].meets_target) {
        tighten({.candidate = combinations[i]});
        ++tightened;
      } else if (verdicts[i].overshoots()) {
        ++overshoots;
        if (overshoots > most_overshoots_tried) continue;
        if (tighten({.candidate = combinations[i], .meets_target = false})) ++tightened;
      } else if (tightened == 0 && overshoots == 0 && verdicts[i].lead > lead_to_beat) {
        near_miss = combinations[i];
        lead_to_beat = verdicts[i].lead;
      }
    }
    return near_miss;
  }

  // ---- Tightening

  /// A candidate that is past the target's near edge. It meets the target, or else overshoots a range.
  struct Reached {
    Candidate candidate;
    bool meets_target = true;
  };

  /// Brings each change as near to the case as the target allows, costliest first, and keeps the result if it is the
  /// best so far. An overshoot comes back toward its range. It returns whether the result meets the target.
  bool tighten(Reached reached) {
    for (const Index v : space_.changed_variables(reached.candidate)) shrink_change(v, reached);
    if (!reached.meets_target) return false;
    const double total = cost(reached.candidate);
    if (total < best_cost_ && space_.admits(reached.candidate)) {
      best_ = std::move(reached.candidate);
      best_cost_ = total;
    }
    return true;
  }

  /// Undoes one change if it can, and otherwise bisects between it and the case.
  void shrink_change(Index v, Reached& reached) const {
    constexpr int halvings_while_overshooting = 20;  // A narrow range takes more of them to hit.
    const Domain& domain = space_.domain(v);
    double too_little = domain.least_change();
    if (try_cheaper_value(v, too_little, reached) || domain.is_categorical) return;
    if (!domain.is_on_scale(too_little)) too_little = domain.nearest(domain.median);
    for (int done = 0; done < (reached.meets_target ? effort_.halvings : halvings_while_overshooting); ++done) {
      const double enough = reached.candidate[v];
      const double middle = proposals_.tidy(v, std::midpoint(domain.clamped(too_little), enough));
      if (middle == too_little || middle == enough) break;
      if (!try_cheaper_value(v, middle, reached)) too_little = middle;
    }
  }

  /// Gives a variable this value if that is cheaper and loses nothing, and returns whether it did. A candidate that
  /// meets the target must keep meeting it, and an overshoot must stay past the near edge.
  bool try_cheaper_value(Index v, double value, Reached& reached) const {
    if (!(cost(v, value) < cost(v, reached.candidate[v]))) return false;
    if (space_.may_push(v) && !(cost(space_.after(reached.candidate, {v, value})) < cost(reached.candidate)))
      return false;
    const Verdict verdict = problem_.try_move(reached.candidate, {v, value});
    const bool still_overshoots = !reached.meets_target && verdict.overshoots();
    if (!verdict.meets_target && !still_overshoots) return false;
    space_.make({v, value}, reached.candidate);
    reached.meets_target = verdict.meets_target;
    return true;
  }

  const Problem<>& problem_;
  const SearchSpace<>& space_;
  ScanCosts costs_;
  Random random_;
  Proposals<> proposals_;
  ScanEffort effort_;
  std::optional<Candidate> real_row_;  // The background row that pulls the answer toward the data, if one does.
  std::optional<Candidate> best_;      // The cheapest answer so far.
  double best_cost_ = infinity;
  int random_batches_ = 0;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/detail/boxes/staged_search.hpp>
#include <limpid/detail/counterfactual/problem.hpp>
#include <limpid/detail/counterfactual/relaxation.hpp>
#include <limpid/detail/counterfactual/target_sums.hpp>
#include <limpid/detail/counterfactual/unsampled_values.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// The best candidate that is known, and what is proved about all the others.
struct Proof {
  std::optional<Candidate> best{};
  double lower_bound = 0;  ///< It is infinite if there is no answer.
  bool is_optimal = false;
};

/// Proves that a candidate is the cheapest answer of a tree model, or finds a cheaper one. All that it is given must
/// outlive it.
LIMPID_DEFERRED
class Prover {
 public:
  /// `alternatives` are what `sums_that_meet` says of the problem's target. A space with limits needs a
  /// `relaxation`, which the run refines.
  Prover(const Problem<>& problem, const TreeEnsemble& model, const boxes::Alternatives& alternatives,
         double change_cost, Relaxation<>* relaxation = nullptr)
      : problem_(problem),
        model_(model),
        change_cost_(change_cost),
        relaxation_(relaxation),
        cells_(problem.subject, problem.space, model, change_cost,
               relaxation != nullptr ? relaxation->ends() : List<List<double>>()) {
    boxes::Forest forest = boxes::Forest::of(model);
    if (relaxation != nullptr) forest.constraints = boxes::list_of(relaxation->staircases(cells_, forest.routing));
    for (const boxes::Conjunction& conjunction : alternatives) {
      searches_.emplace_back(forest, cells_.axes(), problem.subject.row, conjunction);
    }
  }

  /// `guess` is a candidate that meets the target, or nothing.
  [[nodiscard]] Proof run(std::optional<Candidate> guess, boxes::Effort& effort) && {
    if (guess) take(cells_.cells_of(*guess));
    proof_.best = std::move(guess);
    raise_lower_bound(effort);
    if (cheapest_ && relaxation_ != nullptr) relaxation_->refine(cells_, *cheapest_);
    if (cheapest_) round_cheapest();
    allow_for_values_left_out();
    return std::move(proof_);
  }

 private:
  /// Costs that differ by less than this share are the same. It is far above the rounding of their sums.
  static constexpr double tie = 1e-11;

  [[nodiscard]] double cost_of(const Candidate& candidate) const {
    return problem_.space.cost(candidate, change_cost_);
  }

  [[nodiscard]] bool is_answer(const Candidate& candidate) const {
    Problem<> strict = problem_;
    strict.tries_floats = problem_.subject.model.data().holds_floats();
    return problem_.space.admits(candidate) && strict.try_candidates({candidate})[0].meets_target;
  }

  /// Makes an answer of the cheapest cells. If their rounded values cost more than a guess in other cells, they get
  /// further digits, so that an optimal answer exceeds the bound by no more than its own rounding.
  void round_cheapest() {
    constexpr int most_further_digits = 8;
    const bool is_kept_as_float = problem_.subject.model.data().holds_floats();
    for (int digits = 0; digits <= most_further_digits && !proof_.is_optimal; ++digits) {
      const Candidate candidate = relaxation_ != nullptr ? relaxation_->candidate_at(cells_, *cheapest_, digits)
                                                         : cells_.candidate_at(*cheapest_, is_kept_as_float, digits);
      const bool is_cheaper = !proof_.best || cost_of(candidate) < cost_of(*proof_.best);
      if (is_cheaper && is_answer(candidate)) proof_.best = candidate;
      if (!proof_.best || proof_.lower_bound < cap_) return;
      const double rounding = cells_.cost_of_rounding(cells_.cells_of(*proof_.best));
      proof_.is_optimal = cost_of(*proof_.best) <= (proof_.lower_bound + rounding) * (1 + 4 * tie);
      if (relaxation_ != nullptr && relaxation_->has_new_cuts()) return;  // The bound is loose, not the rounding.
    }
  }

  /// A bound must also hold for the permitted values that the domains lack. If a sample's values leave no answer, the
  /// caller searches again with all the rows.
  void allow_for_values_left_out() {
    double least = proof_.lower_bound;
    for (Index v = 0; v < problem_.space.size(); ++v) {
      if (problem_.space.domain(v).ends_at_gap) least = std::min(least, change_cost_);
    }
    if (problem_.subject.background.is_sampled() && least < infinity) {
      least = UnsampledValues<>(problem_.subject, problem_.space, model_).least_cost(least, change_cost_);
    }
    if (least >= proof_.lower_bound) return;
    proof_.lower_bound = least * (1 - tie);
    proof_.is_optimal = false;
  }

  void take(List<Index> cells) {
    cap_ = cells_.cost_of(cells) * (1 - tie);
    cheapest_ = std::move(cells);
  }

  /// Most proofs end within the first half of the effort. Otherwise the limit on the cost rises in rounds: a search
  /// within a low one is quick, and if it finds nothing, that limit is a lower bound.
  void raise_lower_bound(boxes::Effort& effort) {
    constexpr double growth = 1.25;
    constexpr double least_growth = 0.1;
    boxes::Effort half = effort.part(effort.left() / 2);
    search_within(cap_, half);
    effort.spend(half.used());
    while (proof_.lower_bound < cap_ && effort.left() > 0) {
      const double limit = std::max(proof_.lower_bound * growth, proof_.lower_bound + least_growth);
      if (!search_within(limit < cells_.greatest_cost() ? limit : infinity, effort)) return;
    }
  }

  /// Looks for the cheapest cells that cost at most `limit`, and returns whether it got to the end.
  bool search_within(double limit, boxes::Effort& effort) {
    double unsearched = infinity;
    for (boxes::StagedSearch<>& search : searches_) {
      if (cap_ == 0) break;
      const boxes::Load load{std::min(limit, cap_), static_cast<double>(problem_.space.max_changes())};
      const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) { return this->judge(find, goal); };
      unsearched = std::min(unsearched, search.run(load, judge, effort).least_cost);
    }
    proof_.lower_bound = std::min(cap_, std::max(proof_.lower_bound, std::min(unsearched * (1 - tie), limit)));
    return unsearched == infinity;
  }

  bool judge(const boxes::Find& find, boxes::Goal& goal) {
    constexpr Index rows_for_answer = 2;
    goal.is_over = problem_.rows_left() <= rows_for_answer;
    if (goal.is_over) return true;
    const cases::Point row = boxes::row_at(cells_.axes(), find.cells, problem_.subject.row);
    if (!problem_.target_at(row).judge(problem_.subject.predict(row).data()).meets_target) return false;
    take(find.cells);
    goal.limit.cost = std::min(goal.limit.cost, cap_);
    goal.is_over = cap_ == 0;
    return true;
  }

  const Problem<>& problem_;
  const TreeEnsemble& model_;
  double change_cost_;
  Relaxation<>* relaxation_;
  PermittedCells<> cells_;
  List<boxes::StagedSearch<>> searches_;
  std::optional<List<Index>> cheapest_;  // These are the cheapest cells that are known to meet the target.
  double cap_ = infinity;                // Only cells that cost at most this would be cheaper.
  Proof proof_;
};

}  // namespace limpid::detail::counterfactual

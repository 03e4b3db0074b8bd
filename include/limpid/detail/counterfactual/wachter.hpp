#pragma once
#include <limpid/detail/counterfactual/moves.hpp>
#include <limpid/detail/counterfactual/problem.hpp>

namespace limpid::detail::counterfactual {

/// Minimises lambda (lead - aim)^2 + distance, and raises lambda whenever no move helps (Wachter and others, 2017).
/// There are no gradients to follow, so it is a compass search: each variable is moved up and down, and the best move
/// is taken. The moves come in many sizes at once, since a tree model is flat for small ones.
LIMPID_DEFERRED
class WachterSearch {
 public:
  explicit WachterSearch(const Problem<>& problem)
      : problem_(problem),
        space_(problem.space),
        current_(space_.start()),
        verdict_(problem.try_candidates({current_})[0]) {
    // The shortfall sets the scale of the outputs. Its floors give one to a case that lies right on the target's edge.
    constexpr double least_share_of_output = 1e-3;
    constexpr double least_shortfall = 1e-9;
    const double shortfall = std::max(std::abs(problem.target.judge(problem.before.data()).lead),
                                      least_share_of_output * std::abs(verdict_.output) + least_shortfall);
    // The minimum always lies short of the aim, so the aim is a little past the edge, but not past a range's middle.
    constexpr double aims_per_shortfall = 10;
    aim_ = std::min(shortfall / aims_per_shortfall, problem.target.width() / 2);
    lambda_ = 1 / math::square(shortfall);  // At first, the whole shortfall weighs as much as a distance of 1.
  }

  [[nodiscard]] std::optional<Candidate> run() && {
    // A start that meets the target cannot be bettered: it has only the changes that the bounds demand.
    if (verdict_.meets_target) return current_;
    while (problem_.rows_left() > 0) {
      const List<Move> moves = compass_moves();
      const List<Verdict> verdicts = problem_.try_moves(current_, moves);
      remember_fallback(moves, verdicts);
      const std::optional<Index> best = choose_move(moves, verdicts);
      if (!best) break;
      space_.make(moves[*best], current_);
      verdict_ = verdicts[*best];
    }
    if (verdict_.meets_target) return current_;
    return fallback_;
  }

 private:
  // The moves are from 1/27 to 9 spreads long.
  static constexpr double size_ratio = 3;
  static constexpr int smallest_size = -3;
  static constexpr int largest_size = 2;

  // Lambda can grow by a factor of 3.5e9, after which the distance no longer holds any move back.
  static constexpr double lambda_growth = 3;
  static constexpr int most_raises = 20;

  /// A move must lower the objective by more than this distance, so that rounding cannot keep the search going.
  static constexpr double least_gain = 1e-6;

  /// Returns, for every variable, the move back to the case, and then those to its special values, and to its choices
  /// or up and down by each size.
  [[nodiscard]] List<Move> compass_moves() const {
    MoveCollector<> collector(space_, current_);
    for (Index v = 0; v < space_.size(); ++v) {
      const Domain& domain = space_.domain(v);
      collector.propose(v, domain.origin);
      for (const double special : domain.specials) collector.propose(v, special);
      for (const double choice : domain.choices) collector.propose(v, choice);
      if (!domain.choices.empty()) continue;
      const double from = domain.on_scale_or_median(current_[v]);
      for (int size = smallest_size; size <= largest_size; ++size) {
        const double length = domain.spread * std::pow(size_ratio, size);
        collector.propose(v, from - length);
        collector.propose(v, from + length);
      }
    }
    return std::move(collector).take();
  }

  /// Keeps the nearest candidate that meets the target, of all that any round has tried. The objective shuns a move
  /// that lands far past the target, but that is an answer too.
  void remember_fallback(const List<Move>& moves, const List<Verdict>& verdicts) {
    const double distance_now = space_.weighted_distance(space_.origin(), current_);
    for (Index i = 0; i < moves.size(); ++i) {
      if (!verdicts[i].meets_target) continue;
      const double distance = distance_now - weighted_distance_saved(moves[i]);
      if (fallback_ && distance >= fallback_distance_) continue;
      fallback_ = space_.after(current_, moves[i]);
      fallback_distance_ = distance;
    }
  }

  [[nodiscard]] double weighted_distance_saved(const Move& move) const {
    if (space_.may_push(move.variable)) return space_.cost(current_, 0) - space_.cost(space_.after(current_, move), 0);
    const Domain& domain = space_.domain(move.variable);
    return domain.weight *
           (domain.distance_from_origin(current_[move.variable]) - domain.distance_from_origin(move.value));
  }

  /// Returns by how much a move lowers the objective. In this file a gain means that, and not added lead.
  [[nodiscard]] double gain(const Move& move, const Verdict& after) const {
    const double error_saved = math::square(verdict_.lead - aim_) - math::square(after.lead - aim_);
    return lambda_ * error_saved + weighted_distance_saved(move);
  }

  /// Returns the move with the most gain, after raising lambda until there is one. It returns nothing at a minimum that
  /// meets the target, and when lambda cannot be raised any more.
  [[nodiscard]] std::optional<Index> choose_move(const List<Move>& moves, const List<Verdict>& verdicts) {
    const auto gain_of = [&](Index i) { return gain(moves[i], verdicts[i]); };
    for (; raises_ < most_raises; ++raises_) {
      const std::optional<Index> best = best_verdict(verdicts, gain_of);
      if (best && gain_of(*best) > least_gain) return best;
      if (verdict_.meets_target) break;
      lambda_ *= lambda_growth;
    }
    return std::nullopt;
  }

  const Problem<>& problem_;
  const SearchSpace<>& space_;
  Candidate current_;
  Verdict verdict_;  // That of `current_`.
  std::optional<Candidate> fallback_;
  double fallback_distance_ = 0;
  double aim_ = 0;  // The lead to aim at.
  double lambda_ = 0;
  int raises_ = 0;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/detail/counterfactual/search_space.hpp>
#include <limpid/detail/counterfactual/target.hpp>

// What the searches share that walk by one move at a time.
namespace limpid::detail::counterfactual {

/// Collects the permitted moves from one candidate. The space and the candidate must outlive it.
LIMPID_DEFERRED
class MoveCollector {
 public:
  MoveCollector(const SearchSpace<>& space, const Candidate& from)
      : space_(space), from_(from), may_add_change_(space.count_changes(from) < space.max_changes()) {}

  /// Adds the move to the permitted value nearest to `value`, unless it then does nothing or is one change too many.
  void propose(Index v, double value) {
    const Domain& domain = space_.domain(v);
    const double permitted = domain.nearest(value);
    if (is_same_value(permitted, from_[v])) return;
    if (!may_add_change_ && !domain.is_changed(from_[v])) return;
    // A limit may take the whole move back.
    if (space_.may_push(v) && is_same_value(space_.after(from_, {v, permitted})[v], from_[v])) return;
    moves_.push_back({v, permitted});
  }

  [[nodiscard]] List<Move> take() && { return std::move(moves_); }

 private:
  const SearchSpace<>& space_;
  const Candidate& from_;
  bool may_add_change_;
  List<Move> moves_;
};

/// Returns the position of the first known verdict with the highest `score(position)`, or nothing if none is known.
template <class Score>
[[nodiscard]] std::optional<Index> best_verdict(const List<Verdict>& verdicts, const Score& score) {
  std::optional<Index> best;
  for (Index i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i].is_known() && (!best || score(i) > score(*best))) best = i;
  }
  return best;
}

}  // namespace limpid::detail::counterfactual

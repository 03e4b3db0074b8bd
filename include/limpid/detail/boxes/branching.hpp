#pragma once
#include <limpid/detail/boxes/bound.hpp>
#include <optional>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// Returns the cells that are kept and agree with an edge.
[[nodiscard]] inline List<char> cells_on(const Box& box, Slot edge, List<char> is_kept) {
  const Split& split = box.splits[edge / 2];
  for (Slot c = box.spans[split.span].first; c < box.spans[split.span].end; ++c) {
    if (box.side_of(split, c) != edge % 2) is_kept[c] = 0;
  }
  return is_kept;
}

/// Returns the edge at whose split to cut the box, and whose side to search first. The split is on the axis that the
/// trees dispute most, in the middle of that dispute. The side is the one that the axis chose more often.
LIMPID_DEFERRED
[[nodiscard]] Slot edge_to_cut(const Box& box, const Bound<>& bound) {
  using ActiveEdge = Bound<>::ActiveEdge;
  const auto split_of = [&](const ActiveEdge& active) -> const Split& { return box.splits[active.edge / 2]; };
  List<double> of_spans(box.spans.size(), 0.0);
  for (const ActiveEdge& active : bound.active_edges()) of_spans[split_of(active).span] += active.disputed;
  const Index chosen = std::max_element(of_spans.begin(), of_spans.end()) - of_spans.begin();
  if (of_spans[chosen] == 0) {
    const Slot root = box.roots.front();
    return 2 * root + box.side_of(box.splits[root], bound.point()[box.splits[root].span]);
  }

  const Span& span = box.spans[chosen];
  List<double> of_cuts(span.first_loose - span.first + 1, 0.0);
  for (const ActiveEdge& active : bound.active_edges()) {
    if (split_of(active).span == chosen) of_cuts[split_of(active).cut - span.first] += active.disputed;
  }
  Index median = 0;
  for (double below = of_cuts[0]; below < of_spans[chosen] / 2 && median + 1 < of_cuts.size();) {
    below += of_cuts[++median];
  }

  ActiveEdge most;
  for (const ActiveEdge& active : bound.active_edges()) {
    const bool is_at_median = split_of(active).span == chosen && split_of(active).cut == span.first + median;
    if (is_at_median && active.disputed >= most.disputed) most = active;
  }
  return 2 * most.agreements >= static_cast<double>(bound.rounds()) ? most.edge : most.edge ^ 1;
}

}  // namespace limpid::detail::boxes

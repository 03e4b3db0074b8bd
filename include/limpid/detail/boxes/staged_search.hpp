#pragma once
#include <limpid/detail/boxes/link_shape.hpp>
#include <limpid/detail/boxes/search.hpp>
#include <limpid/detail/trees/fast_paths.hpp>

// The way into the engine. overview.hpp defines the words.
namespace limpid::detail::boxes {

/// Returns why nothing can be proved about the model, as a clause for a message, or null.
LIMPID_DEFERRED
[[nodiscard]] const char* obstacle_to_proofs(const ModelDescription& model) {
  const TreeEnsemble* const own = trees::any_trees_of(model);
  if (own != nullptr && own->parts().offset == Offset::last_column) return "the model has an offset";
  if (const char* const obstacle = trees::obstacle_to(trees::FastPath::splits, model)) return obstacle;
  const bool is_too_deep = own != nullptr && !are_shallow_enough(own->trees());
  return is_too_deep ? "the model has a tree that is over 1,000 splits deep" : nullptr;
}

/// The trees to search, which need not be a model's own.
struct Forest {
  TreeList trees;
  Routing routing;
  Index outputs = 1;
  TreeList constraints{};  ///< Further trees, whose leaves are 0 or forbidden.

  LIMPID_DEFERRED
  [[nodiscard]] static Forest of(const TreeEnsemble& model) {
    return {.trees = list_of(model.trees()), .routing = model.parts().routing, .outputs = model.outputs()};
  }
};

/// Searches for the points that meet one conjunction, for a judge that may look at the leaves of all the trees. It can
/// be run many times. The trees, the axes and the row must outlive it.
///
/// Trees that no inequality weighs, such as those of other classes, are left out until the judge refuses a find. Only
/// then can they matter.
LIMPID_DEFERRED
class StagedSearch {
 public:
  /// A column that is in no axis keeps its value in `row`.
  StagedSearch(Forest forest, const List<Axis>& axes, const List<double>& row, Conjunction conjunction)
      : forest_(std::move(forest)), axes_(&axes), row_(&row), conjunction_(std::move(conjunction)) {}

  /// Searches within a limit, among the cells for which `is_kept(axis, cell)` is true, or all if it is empty.
  [[nodiscard]] Outcome run(const Load& limit, const Judge& judge, Effort& effort,
                            const std::function<bool(Index, Index)>& is_kept = {}) {
    return pursue({.inequalities = conjunction_, .limit = limit}, judge, effort, is_kept);
  }

  /// Searches all the cells, for a judge that raises the goal above each find. The forest has no constraints.
  /// `hint` has the cells of a high point, or is empty.
  [[nodiscard]] Outcome climb(const Judge& judge, Effort& effort, const List<Index>& hint = {}) {
    return pursue({.inequalities = conjunction_, .is_climb = true, .hint = hint}, judge, effort, {});
  }

 private:
  [[nodiscard]] Outcome pursue(Goal goal, const Judge& judge, Effort& effort,
                               const std::function<bool(Index, Index)>& is_kept) {
    constexpr Outcome nothing_shown{.least_cost = 0, .ceiling = infinity};
    if (!translation_ && !translate(weighed_trees(), effort)) return nothing_shown;
    if (has_all_trees_) return search(*translation_, goal, judge, effort, is_kept);

    bool is_refused = false;
    const auto judge_or_stop = [&](const Find& find, Goal& own) {
      is_refused = !judge(find, own);
      own.is_over = own.is_over || is_refused;
      return !is_refused;
    };
    const Outcome outcome = search(*translation_, goal, judge_or_stop, effort, is_kept);
    if (!is_refused) return outcome;
    if (!translate(forest_.trees, effort)) return nothing_shown;
    goal.is_over = false;
    return search(*translation_, goal, judge, effort, is_kept);
  }

  [[nodiscard]] TreeList weighed_trees() const {
    TreeList weighed;
    for (const Tree* tree : forest_.trees) {
      const auto weighs = [&](const Inequality& inequality) {
        const auto first = inequality.weights.begin() + tree->output;
        return std::any_of(first, first + tree->width, [](double weight) { return weight != 0; });
      };
      if (std::any_of(conjunction_.begin(), conjunction_.end(), weighs)) weighed.push_back(tree);
    }
    return weighed;
  }

  bool translate(TreeList trees, Effort& effort) {
    const bool is_all = trees.size() == forest_.trees.size();
    trees.insert(trees.end(), forest_.constraints.begin(), forest_.constraints.end());
    const Index visits = effort_to_translate(trees, *axes_, row_->size());
    if (visits > effort.left() || visits > most_bits) return false;
    effort.spend(visits);
    translation_ = std::make_unique<const Translation<>>(trees, forest_.routing, forest_.outputs, *axes_, *row_);
    has_all_trees_ = is_all;
    return true;
  }

  Forest forest_;
  const List<Axis>* axes_;
  const List<double>* row_;
  Conjunction conjunction_;
  std::unique_ptr<const Translation<>> translation_;
  bool has_all_trees_ = false;
};

}  // namespace limpid::detail::boxes

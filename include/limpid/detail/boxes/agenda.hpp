#pragma once
#include <limpid/detail/boxes/box.hpp>
#include <memory>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// A box that is yet to be searched, with what its parent's bound says about the points in it that meet the goal.
struct Task {
  std::shared_ptr<const Box> parent;  ///< It is null for the first box.
  List<char> is_kept;                 ///< A flag for each cell of the parent.
  double least_cost = 0;
  double ceiling = infinity;
};

/// The tasks of a search, in the order in which it takes them.
LIMPID_DEFERRED
class Agenda {
 public:
  /// The newest task comes first, unless `takes_highest` asks for the one of the highest ceiling. That order keeps many
  /// boxes in memory, so while they are too many, each task is finished with all those that it gives rise to.
  explicit Agenda(bool takes_highest) : most_held_(takes_highest ? most_nodes_held : 0) {}

  [[nodiscard]] bool is_empty() const { return stack_.empty() && heap_.empty(); }

  void add(Task task) {
    if (held_ >= most_held_) return stack_.push_back(std::move(task));
    held_ += size_of(task);
    heap_.push_back(std::move(task));
    std::push_heap(heap_.begin(), heap_.end(), is_lower);
  }

  /// Removes the next task and returns it. There must be one.
  [[nodiscard]] Task take() {
    if (stack_.empty()) {
      std::pop_heap(heap_.begin(), heap_.end(), is_lower);
      held_ -= size_of(heap_.back());
    }
    List<Task>& tasks = stack_.empty() ? heap_ : stack_;
    Task task = std::move(tasks.back());
    tasks.pop_back();
    return task;
  }

 private:
  static constexpr Index most_nodes_held = 2'000'000;  // They take about 60 MB.

  [[nodiscard]] static bool is_lower(const Task& a, const Task& b) { return a.ceiling < b.ceiling; }
  [[nodiscard]] static Index size_of(const Task& task) { return task.parent ? task.parent->size() : 0; }

  Index most_held_;
  Index held_ = 0;  // The sizes of the parents of the tasks in the heap.
  List<Task> heap_;
  List<Task> stack_;
};

}  // namespace limpid::detail::boxes

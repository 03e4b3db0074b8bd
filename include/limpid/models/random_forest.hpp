#pragma once
#include <cstdint>
#include <limpid/core/values.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid {

/// The options of `fit_random_forest`.
struct ForestOptions {
  Index trees = 100;  ///< How many trees to grow and average.

  /// What the labels are, and so what the forest predicts. Its classes are the labels that occur, in rising order.
  ///
  /// | Task | Labels | Outputs |
  /// | --- | --- | --- |
  /// | `regression` | any numbers | one, in the labels' units |
  /// | `binary` | two whole numbers | one, the probability of the larger |
  /// | `multiclass` | whole numbers | a probability for each class |
  /// | `classification` | whole numbers | as `binary` for two classes, and otherwise as `multiclass` |
  ///
  /// Any other task is refused. It may be left out for the labels 0 and 1, which are classes, and for labels that
  /// plainly are none: fractions, or more than 20 whole numbers with gaps between them, of which some occur only once.
  Task task = Task::automatic;

  /// How many features a split chooses from, drawn anew each time. 0 takes the square root of their number for classes,
  /// and a third of it for regression.
  Index features_per_split = 0;
  Index min_leaf_rows = 1;  ///< The fewest distinct rows in a leaf, however often the bootstrap drew them.
  Index max_depth = 0;      ///< The most splits between the root and a leaf; 0 sets no limit.
  bool bootstrap = true;    ///< Whether each tree learns from its own draw of the rows, with replacement.
  std::uint64_t seed = 0;   ///< The same seed gives the same forest on any number of threads.
  Schema schema{};          ///< This becomes the model's schema. Its categorical features are split by sets of codes.
  Execution execution{};    ///< Threads, progress and cancellation.
  /// Names for the classes, such as a `Table` has for a column of words. The labels are then positions in this list.
  List<std::string> classes{};
};

/// Fits a random forest (Breiman, 2001) to `data`, which has a row for each of the `labels`. The forest predicts the
/// mean over its trees of the leaf's mean label or class shares. NaN in the data is a missing value, and each split
/// learns which way those go. The trees keep their `Tree::covers`, so `TreeShap` needs no background for them.
///
///     const limpid::TreeEnsemble forest = limpid::fit_random_forest(X, y, {.trees = 300, .seed = 1});
///
/// @throws InvalidArgument for empty data or more than 2^30 rows; for labels that are not finite, or do not fit the
/// rows or the task, or need a task; for a categorical feature that holds anything but codes; or for a bad option.
/// @throws Cancelled if `options.execution` says so.
LIMPID_ENTRY
[[nodiscard]] TreeEnsemble fit_random_forest(DataView data, const Values& labels, const ForestOptions& options = {});

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/forest/random_forest_impl.hpp>
#endif

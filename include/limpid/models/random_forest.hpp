#pragma once
#include <limpid/core/values.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/forest/tree_grower.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid {

struct ForestOptions {
  Index trees = 100;
  /// By default, classification if the labels are 0 and 1, or exactly 0 to K - 1 for K up to 20; else regression.
  Task task = Task::automatic;
  Index features_per_split = 0;  ///< 0: the square root of their number for classification, a third for regression.
  Index min_leaf_rows = 1;       ///< Distinct rows, however often the bootstrap drew them.
  Index max_depth = 0;           ///< 0: no limit.
  bool bootstrap = true;
  std::uint64_t seed = 0;
  Schema schema{};  ///< Passed on to the model. Categorical features are split by sets of codes.
  Execution execution{};
};

namespace detail::forest {

/// The number of classes, or 0 for regression.
[[nodiscard]] inline Index count_classes(const Values& labels, Task task) {
  if (task == Task::regression) return 0;
  const Index limit = task == Task::automatic ? 20 : trees::max_outputs;
  List<char> seen(2, 0);
  for (const double label : labels) {
    if (!is_code(label, limit)) {
      if (task == Task::automatic) return 0;
      fail("fit_random_forest", "the label ", label,
           " is not a class; number the classes from 0, or use Task::regression");
    }
    const auto code = static_cast<Index>(label);
    seen.resize(std::max(seen.size(), code + 1), 0);
    seen[code] = 1;
  }
  const bool has_gap = seen.size() > 2 && std::count(seen.begin(), seen.end(), 0) > 0;
  return task == Task::automatic && has_gap ? 0 : seen.size();
}

LIMPID_DEFERRED
TrainingSet training_set(DataView data, const Values& labels, Index classes, const ForestOptions& options) {
  TrainingSet set;
  set.outputs = classes > 2 ? classes : 1;
  for (const double label : labels) {
    set.channels.push_back(classes > 2 ? static_cast<std::int32_t>(label) : 0);
    set.amounts.push_back(classes > 2 ? 1 : label);
  }
  set.columns.resize(data.cols());
  set.is_categorical.resize(data.cols());
  const auto sort_column = [&](Index j, Index /*worker*/) {
    set.columns[j] = SortedColumn(data, j);
    if (options.schema[j].kind != Kind::categorical) return;
    set.is_categorical[j] = 1;
    for (const double value : set.columns[j].values) {
      if (!std::isnan(value) && !is_code(value)) {
        fail("fit_random_forest", "categorical feature '", options.schema.name(j), "' holds ", value,
             ", which is not a whole number from 0 up");
      }
    }
  };
  parallel_for(data.cols(), stage(options.execution, 0, 0.02), sort_column,
               5e-8 * static_cast<double>(data.rows() * data.cols()));
  return set;
}

}  // namespace detail::forest

/// Breiman's random forest. It predicts the mean over trees of the leaf's mean label or class shares: one output for
/// regression and for two classes (the probability of class 1), otherwise one per class. NaN in `data` is a missing
/// value, and each split learns which way those go. The same seed gives the same forest on any number of threads.
/// @throws InvalidArgument for empty data, labels that are not finite or do not match the rows, or a bad option.
LIMPID_DEFERRED
[[nodiscard]] TreeEnsemble fit_random_forest(DataView data, const Values& labels, const ForestOptions& options = {}) {
  const char* const function = "fit_random_forest";
  detail::require_rows(function, "data", data);
  detail::require_one_per_row(function, "labels", labels, data.rows());
  detail::require_schema_fits(function, options.schema, data.cols());
  detail::require_at_least(function, "trees", options.trees, 1);
  detail::require_at_least(function, "min_leaf_rows", options.min_leaf_rows, 1);
  detail::require_at_least(function, "max_depth", options.max_depth, 0);
  if (options.features_per_split < 0 || options.features_per_split > data.cols()) {
    detail::fail(function, "features_per_split is ", options.features_per_split, " but there are ", data.cols(),
                 " features");
  }
  if (data.rows() > Index{1} << 30) detail::fail(function, data.rows(), " rows are above the limit of 2^30");

  const Index classes = detail::forest::count_classes(labels, options.task);
  const detail::forest::TrainingSet set = detail::forest::training_set(data, labels, classes, options);
  const Index usual_features = classes > 0 ? static_cast<Index>(std::sqrt(data.cols())) : data.cols() / 3;
  const detail::forest::GrowthLimits limits{.features_per_split = options.features_per_split > 0
                                                                      ? options.features_per_split
                                                                      : std::max<Index>(1, usual_features),
                                            .min_leaf_rows = std::min(options.min_leaf_rows, data.rows()),
                                            .max_depth = options.max_depth > 0 ? options.max_depth : data.rows(),
                                            .bootstrap = options.bootstrap};

  List<Tree> trees(options.trees);
  detail::parallel_for(options.trees, detail::stage(options.execution, 0.02, 1), [&](Index t, Index /*worker*/) {
    trees[t] = detail::forest::TreeGrower<>(set, limits, Random(options.seed, "random forest", t)).grow();
  });
  return TreeEnsemble({.features = data.cols(),
                       .trees = std::move(trees),
                       .base = List<double>(set.outputs, 0.0),
                       .divisor = static_cast<double>(options.trees),
                       .schema = options.schema,
                       .source = "limpid random forest"});
}

}  // namespace limpid

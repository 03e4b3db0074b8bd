#pragma once
#include <limpid/detail/forest/training_set.hpp>
#include <limpid/detail/forest/tree_grower.hpp>
#include <limpid/models/random_forest.hpp>

namespace limpid {
namespace detail::forest {

LIMPID_DEFERRED
void check_arguments(const DataView& data, const Values& labels, const ForestOptions& options) {
  constexpr Index most_rows = Index{1} << 30;  // A tree has up to two nodes for each row, and numbers them in 32 bits.
  require_rows(function_name, "data", data);
  require_one_per_row(function_name, "labels", labels, data.rows());
  require_schema_fits(function_name, options.schema, data.cols());
  require_at_least(function_name, "trees", options.trees, 1);
  require_at_least(function_name, "min_leaf_rows", options.min_leaf_rows, 1);
  require_at_least(function_name, "max_depth", options.max_depth, 0);
  if (options.features_per_split < 0 || options.features_per_split > data.cols()) {
    fail(function_name, "features_per_split is ", options.features_per_split, " but there are ", data.cols(),
         " features");
  }
  if (data.rows() > most_rows) fail(function_name, data.rows(), " rows are above the limit of 2^30");
}

/// Puts numbers in the place of the options' defaults.
[[nodiscard]] inline GrowthLimits growth_limits(const ForestOptions& options, const TrainingSet& set) {
  Index features_per_split = options.features_per_split;
  if (features_per_split == 0) {
    const Index features = set.columns.size();
    const Index usual = set.targets.are_classes ? static_cast<Index>(std::sqrt(features)) : features / 3;
    features_per_split = std::max<Index>(1, usual);
  }
  return {.features_per_split = features_per_split,
          .min_leaf_rows = std::min(options.min_leaf_rows, set.rows()),
          .max_depth = options.max_depth > 0 ? options.max_depth : set.rows(),
          .bootstrap = options.bootstrap};
}

}  // namespace detail::forest

LIMPID_ENTRY
TreeEnsemble fit_random_forest(DataView data, const Values& labels, const ForestOptions& options) {
  namespace forest = detail::forest;
  constexpr double sorting_share = 0.02;  // This much of the reported progress goes to sorting, and the rest to trees.
  forest::check_arguments(data, labels, options);

  forest::TrainingSet set;
  set.targets = forest::targets_of(labels, options.task, options.classes);
  set.columns = forest::sorted_columns(data, options.schema, detail::stage(options.execution, 0, sorting_share));
  const forest::GrowthLimits limits = forest::growth_limits(options, set);

  List<Tree> trees(options.trees);
  const auto grow = [&](Index tree, Index /*worker*/) {
    trees[tree] = forest::TreeGrower<>(set, limits, Random(options.seed, "random forest", tree)).grow();
  };
  detail::parallel_for(options.trees, detail::stage(options.execution, sorting_share, 1), grow);
  return TreeEnsemble({.features = data.cols(),
                       .trees = std::move(trees),
                       .base = List<double>(set.targets.outputs, 0.0),
                       .divisor = static_cast<double>(options.trees),
                       .schema = options.schema,
                       .source = "limpid random forest",
                       .meaning = std::move(set.targets.meaning)});
}

}  // namespace limpid

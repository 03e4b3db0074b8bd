#pragma once
#include <cassert>
#include <limpid/core/output_meaning.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/trees/normalise.hpp>

// The data and the labels in the form that every tree of a forest reads. tree_grower.hpp defines the words.
namespace limpid::detail::forest {

inline constexpr const char* function_name = "fit_random_forest";

/// The order of the rows by one feature, with missing values last.
struct SortedColumn {
  List<double> values;        ///< The value at each place.
  List<std::int32_t> rows;    ///< The row at each place.
  List<std::int32_t> places;  ///< The place of each row.
  bool is_categorical = false;
};

/// Row r's target is `amounts[r]` in the output `channels[r]`, and 0 in the others. Classes are thus one-hot, and the
/// Gini impurity is their variance, so one criterion serves regression and any number of classes.
struct Targets {
  List<std::int32_t> channels{};
  List<double> amounts{};
  Index outputs = 1;
  bool are_classes = false;
};

struct TrainingSet {
  List<SortedColumn> columns;
  Targets targets;

  [[nodiscard]] Index rows() const { return targets.amounts.size(); }
};

/// Returns the name of a task that a forest cannot learn from one number for each row, or null if it can.
[[nodiscard]] inline const char* unsupported_name(Task task) {
  switch (task) {
    case Task::multilabel: return "multilabel";
    case Task::ranking: return "ranking";
    case Task::survival: return "survival";
    case Task::anomaly: return "anomaly";
    case Task::unknown:
    case Task::regression:
    case Task::classification:
    case Task::binary:
    case Task::multiclass: break;
  }
  return nullptr;
}

/// Returns whether labels without a task are taken for classes: only 0 and 1, or each of 0 to K - 1 for a small K.
LIMPID_DEFERRED
[[nodiscard]] bool look_like_classes(const List<double>& labels) {
  constexpr Index most_classes = 20;  // More whole numbers than this are likelier to be counts.
  List<char> is_seen(most_classes);
  Index classes = 0;
  for (const double label : labels) {
    if (!is_code(label, most_classes)) return false;
    is_seen[static_cast<Index>(label)] = 1;
    classes = std::max(classes, static_cast<Index>(label) + 1);
  }
  return classes <= 2 || std::count(is_seen.begin(), is_seen.end(), 1) == classes;
}

/// Returns the number of classes up to the largest label, and at least 2.
/// @throws InvalidArgument for a label that is not a class of the task.
LIMPID_DEFERRED
[[nodiscard]] Index count_classes(const List<double>& labels, Task task) {
  Index classes = 2;
  for (const double label : labels) {
    if (!is_code(label, trees::max_outputs)) {
      fail(function_name, "the label ", label, " is not a class; number the classes from 0, or use Task::regression");
    }
    if (task == Task::binary && label > 1) {
      fail(function_name, "the label ", label, " is neither 0 nor 1, as Task::binary needs; use Task::multiclass");
    }
    classes = std::max(classes, static_cast<Index>(label) + 1);
  }
  return classes;
}

/// Reads the labels as `ForestOptions::task` says.
LIMPID_DEFERRED
[[nodiscard]] Targets targets_of(const List<double>& labels, Task task) {
  if (const char* const name = unsupported_name(task)) {
    fail(function_name, "it cannot train for Task::", name,
         "; its tasks are regression, binary, multiclass and classification");
  }
  if (task == Task::automatic) task = look_like_classes(labels) ? Task::classification : Task::regression;

  // One output serves a regression, and also two classes, since the mean of 0s and 1s is the share of class 1.
  Targets targets{.channels = List<std::int32_t>(labels.size()), .amounts = labels};
  if (task == Task::regression) return targets;
  targets.are_classes = true;
  const Index classes = count_classes(labels, task);
  if (classes == 2 && task != Task::multiclass) return targets;

  targets.outputs = classes;
  for (Index row = 0; row < labels.size(); ++row) {
    targets.channels[row] = static_cast<std::int32_t>(labels[row]);
    targets.amounts[row] = 1;
  }
  return targets;
}

/// @throws InvalidArgument if the feature is categorical and holds anything but codes and missing values.
LIMPID_DEFERRED
[[nodiscard]] SortedColumn sorted_column(const DataView& data, Index feature, const Schema& schema) {
  const List<double> values = data.column(feature);
  SortedColumn column{.values = List<double>(values.size()),
                      .rows = List<std::int32_t>(values.size()),
                      .places = List<std::int32_t>(values.size()),
                      .is_categorical = schema[feature].kind == Kind::categorical};
  std::int32_t place = 0;
  const auto append = [&](Index row) {
    column.values[place] = values[row];
    column.rows[place] = static_cast<std::int32_t>(row);
    column.places[row] = place++;
  };
  for (const math::Keyed& item : math::in_order(values)) {
    if (column.is_categorical && !is_code(item.value)) {
      fail(function_name, "categorical feature '", schema.name(feature), "' holds ", item.value,
           ", which is not a whole number from 0 up");
    }
    append(item.position);
  }
  for (Index row = 0; row < values.size(); ++row) {
    if (std::isnan(values[row])) append(row);
  }
  assert(place == values.size());
  return column;
}

LIMPID_DEFERRED
[[nodiscard]] List<SortedColumn> sorted_columns(const DataView& data, const Schema& schema,
                                                const Execution& execution) {
  constexpr double seconds_per_value = 5e-8;  // A rough cost, which only decides whether threads are worth starting.
  List<SortedColumn> columns(data.cols());
  const auto sort_one = [&](Index feature, Index /*worker*/) {
    columns[feature] = sorted_column(data, feature, schema);
  };
  parallel_for(data.cols(), execution, sort_one, seconds_per_value * static_cast<double>(data.rows() * data.cols()));
  return columns;
}

}  // namespace limpid::detail::forest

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
  OutputMeaning meaning{};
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

/// The labels that occur, in rising order.
struct DistinctLabels {
  List<double> values{};
  bool are_whole = true;
  bool has_lone_value = false;  ///< Whether one of them stands in just one row.

  [[nodiscard]] bool are_zero_and_one() const { return are_whole && values.front() >= 0 && values.back() <= 1; }
};

LIMPID_DEFERRED
[[nodiscard]] DistinctLabels distinct_labels(const List<double>& labels) {
  const auto order = math::in_order(labels);
  DistinctLabels distinct;
  for (Index first = 0, last = 0; first < order.size(); first = last) {
    const double value = order[first].value;
    while (last < order.size() && order[last].value == value) ++last;
    distinct.values.push_back(value);
    if (value != std::trunc(value)) distinct.are_whole = false;
    if (last == first + 1) distinct.has_lone_value = true;
  }
  return distinct;
}

/// Returns the only task that the labels can have. Whole numbers may be classes as well as amounts, unless they are
/// many and so scattered that they leave gaps and some occur only once.
LIMPID_DEFERRED
[[nodiscard]] Task only_task(const DistinctLabels& labels) {
  constexpr Index few = 20;  // Up to this many, rare and oddly numbered classes are still usual.
  if (labels.are_zero_and_one()) return Task::binary;
  const List<double>& values = labels.values;
  const bool has_gaps = values.back() - values.front() >= static_cast<double>(values.size());
  if (!labels.are_whole || (values.size() > few && has_gaps && labels.has_lone_value)) return Task::regression;
  fail(function_name, "the labels are ", values.size(), " whole numbers from ", values.front(), " to ", values.back(),
       ", which may be classes or amounts; set `task` to Task::classification or Task::regression");
}

/// Returns the label of each class. Where the classes have names, those are their positions.
LIMPID_DEFERRED
[[nodiscard]] List<double> class_values(const DistinctLabels& labels, Index names) {
  for (const double label : labels.values) {
    if (label != std::trunc(label)) {
      fail(function_name, "the label ", label, " is not a class; give whole numbers, or use Task::regression");
    }
    if (names > 0 && !is_code(label, names)) {
      fail(function_name, "the label ", label, " is not a position among the ", names, " `classes`");
    }
  }
  if (names == 0 && !labels.are_zero_and_one()) return labels.values;
  List<double> positions(names > 0 ? names : 2);
  for (Index k = 0; k < positions.size(); ++k) positions[k] = static_cast<double>(k);
  return positions;
}

/// Reads the labels as `ForestOptions::task` and `classes` say.
LIMPID_DEFERRED
[[nodiscard]] Targets targets_of(const List<double>& labels, Task task, const List<std::string>& names) {
  if (const char* const name = unsupported_name(task)) {
    fail(function_name, "it cannot train for Task::", name,
         "; its tasks are regression, binary, multiclass and classification");
  }
  const DistinctLabels distinct = distinct_labels(labels);
  if (task == Task::automatic) task = names.empty() ? only_task(distinct) : Task::classification;

  Targets targets{.channels = List<std::int32_t>(labels.size()), .amounts = labels};
  if (task == Task::regression) {
    refuse_option(function_name, !names.empty(), "classes", "to Task::regression");
    targets.meaning = {.task = Task::regression, .unit = OutputUnit::target};
    return targets;
  }

  const List<double> classes = class_values(distinct, names.size());
  if (classes.size() < 2 || classes.size() > trees::max_outputs) {
    fail(function_name, "the number of classes is ", classes.size(), ", and must be from 2 to ", trees::max_outputs);
  }
  if (task == Task::binary && classes.size() > 2) {
    fail(function_name, "there are ", classes.size(), " classes, and Task::binary takes two; use Task::multiclass");
  }
  // One output serves two classes, since the mean of 0s and 1s is the share of the second.
  const bool is_binary = classes.size() == 2 && task != Task::multiclass;
  targets.are_classes = true;
  targets.outputs = is_binary ? 1 : classes.size();
  targets.meaning = {
      .task = is_binary ? Task::binary : Task::multiclass, .classes = names, .unit = OutputUnit::probability};
  for (Index k = names.size(); k < classes.size(); ++k)
    targets.meaning.classes.push_back(Schema::number_label(classes[k]));
  for (Index row = 0; row < labels.size(); ++row) {
    const auto position = std::lower_bound(classes.begin(), classes.end(), labels[row]) - classes.begin();
    targets.channels[row] = is_binary ? 0 : static_cast<std::int32_t>(position);
    targets.amounts[row] = is_binary ? static_cast<double>(position) : 1;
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

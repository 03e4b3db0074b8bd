// The commands that give one result for the whole model.
#include <limpid/global/ale.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/global/quality.hpp>

#include "commands.hpp"

namespace explain {
namespace {

std::optional<limpid::Metric> named_metric(const std::string& name) {
  for (const auto& metric : limpid::metrics::all) {
    if (name == metric.name) return metric;
  }
  return std::nullopt;
}

void require_label_option(const Arguments& arguments) {
  if (arguments.label.empty() && !holds_libsvm(arguments, arguments.data)) throw UsageError("--label is required");
}

/// Returns the chosen rows, which must have labels.
const limpid::Table& labelled_table(Job& job) {
  if (job.label_name().empty()) throw std::invalid_argument("the rows of " + job.arguments().data + " have no labels");
  return job.table();
}

/// Returns the labels of the output that is scored.
limpid::Labels scored_labels(const limpid::Table& table, std::optional<Index> output) {
  const limpid::Labels labels = labels_of(table);
  if (labels.columns() > 1 && !output) {
    throw UsageError("--label names several columns; say with --output or --class which one to score");
  }
  return labels.of_output(output.value_or(0));
}

/// Any column of a one-hot group gives the curve over its levels.
Index curve_column(const Job& job, const std::string& name) {
  const List<Index> columns = job.columns_named(name);
  if (columns.empty()) throw std::invalid_argument("no tree reads " + name + ", so its curve is flat");
  for (const limpid::Group& group : job.schema().groups()) {
    if (columns.size() > 1 && group.features == columns && !group.one_hot) {
      throw std::invalid_argument("the group " + name +
                                  " is not one-hot, so it has no curve; name one of its features");
    }
  }
  return columns[0];
}

}  // namespace

void quality(const Arguments& arguments) {
  require_label_option(arguments);
  Job job(arguments, Work::sums_up_rows);
  const limpid::Table& table = labelled_table(job);
  const limpid::QualityOptions options{.cutoff = arguments.cutoff,
                                       .output = chosen_output(arguments, rules_of(job.model())),
                                       .weights = table.weights,
                                       .queries = table.queries,
                                       .top = arguments.top.value_or(0),
                                       .execution = job.execution()};
  write_result(job, limpid::quality(job.model(), table.data, scored_labels(table, options.output), options));
}

void importance(const Arguments& arguments) {
  require_label_option(arguments);
  Job job(arguments, Work::sums_up_rows);
  const limpid::Table& table = labelled_table(job);
  const limpid::ImportanceOptions options{.repeats = arguments.repeats,
                                          .conditional_bins = arguments.conditional_bins,
                                          .output = chosen_output(arguments, rules_of(job.model())),
                                          .weights = table.weights,
                                          .queries = table.queries,
                                          .top = arguments.top.value_or(0),
                                          .cutoff = arguments.cutoff,
                                          .seed = arguments.seed_or_default(),
                                          .schema = job.schema(),
                                          .execution = job.execution()};
  const limpid::Labels labels = scored_labels(table, options.output);
  const std::optional<limpid::Metric> metric = named_metric(arguments.metric);
  write_result(job, metric ? limpid::permutation_importance(job.model(), table.data, labels, *metric, options)
                           : limpid::permutation_importance(job.model(), table.data, labels, options));
}

void effects(const Arguments& arguments) {
  Job job(arguments, Work::sums_up_rows);
  const Index feature = curve_column(job, arguments.feature);
  const limpid::Table& table = job.table();
  const limpid::ModelRef model = on_scale(job.model(), arguments.scale);
  if (arguments.method == "ale") {
    limpid::AleOptions options{.weights = table.weights, .schema = job.schema(), .execution = job.execution()};
    if (arguments.points) options.bins = *arguments.points;
    write_result(job, limpid::ale(model, table.data, feature, options));
  } else {
    limpid::DependenceOptions options{.weights = table.weights, .schema = job.schema(), .execution = job.execution()};
    if (arguments.points) options.grid.points = *arguments.points;
    write_result(job, limpid::partial_dependence(model, table.data, feature, options));
  }
}

}  // namespace explain

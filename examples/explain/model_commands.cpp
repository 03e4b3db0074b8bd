// The commands that give one result for the whole model.
#include <limpid/global/ale.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/io/names.hpp>

#include "defaults.hpp"
#include "job.hpp"

namespace explain {
namespace {

template <limpid::Result R>
void write_result(Job& job, const R& result) {
  switch (job.format()) {
    case limpid::ResultFormat::text: job.write(limpid::to_text(result)); break;
    case limpid::ResultFormat::json: job.write(limpid::to_json(result) + '\n'); break;
    case limpid::ResultFormat::csv: job.write(limpid::to_csv(result)); break;
  }
  job.finish();
}

limpid::Metric chosen_metric(const Job& job, const limpid::Values& labels) {
  const Arguments& arguments = job.arguments();
  for (const auto& metric : limpid::metrics::all) {
    if (arguments.metric == metric.name) return metric;
  }
  const Index scored_outputs = arguments.output ? 1 : job.model().outputs();
  return are_classes(labels, scored_outputs) ? limpid::metrics::auc : limpid::metrics::mse;
}

}  // namespace

void importance(const Arguments& arguments) {
  Job job(arguments);
  const limpid::Table table = job.table();
  const limpid::Metric metric = chosen_metric(job, table.labels);
  const limpid::ImportanceOptions options{.repeats = arguments.repeats,
                                          .conditional_bins = arguments.conditional_bins,
                                          .output = arguments.output,
                                          .seed = arguments.seed_or_default(),
                                          .schema = job.schema(),
                                          .execution = job.execution()};
  write_result(job, limpid::permutation_importance(job.model(), table.data, table.labels, metric, options));
}

void effects(const Arguments& arguments) {
  Job job(arguments);
  const Index feature = limpid::match_feature(job.schema(), arguments.feature);
  const limpid::Matrix data = job.table().data;
  const limpid::TreeEnsemble model = arguments.scale == "margin" ? job.model().margin() : job.model();
  if (arguments.method == "ale") {
    limpid::AleOptions options{.schema = job.schema(), .execution = job.execution()};
    if (arguments.points) options.bins = *arguments.points;
    write_result(job, limpid::ale(model, data, feature, options));
  } else {
    limpid::DependenceOptions options{.schema = job.schema(), .execution = job.execution()};
    if (arguments.points) options.grid.points = *arguments.points;
    write_result(job, limpid::partial_dependence(model, data, feature, options));
  }
}

}  // namespace explain

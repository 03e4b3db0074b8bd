// The commands that give one result for the whole model.
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/report/results.hpp>

#include "defaults.hpp"
#include "job.hpp"

namespace explain {
namespace {

template <limpid::Result R>
void write_result(Job& job, const R& result) {
  job.write(job.wants("json")  ? limpid::to_json(result) + '\n'
            : job.wants("csv") ? limpid::to_csv(result)
                               : limpid::detail::results::text_of(limpid::detail::results::describe(result)));
  job.finish();
}

}  // namespace

void importance(const Arguments& a) {
  Job job(a);
  const limpid::Table table = job.table();
  const std::string name = !a.metric.empty()                                                 ? a.metric
                           : are_classes(table.labels, a.output ? 1 : job.model().outputs()) ? "auc"
                                                                                             : "mse";
  const auto metric = *std::find_if(limpid::metrics::all.begin(), limpid::metrics::all.end(),
                                    [&](const auto& known) { return name == known.name; });
  write_result(job, limpid::permutation_importance(job.model(), table.data, table.labels, metric,
                                                   {.repeats = a.repeats,
                                                    .conditional_bins = a.conditional_bins,
                                                    .output = a.output,
                                                    .seed = a.seed,
                                                    .schema = job.schema(),
                                                    .execution = job.execution()}));
}

void effects(const Arguments& a) {
  Job job(a);
  const Index feature = job.feature(a.feature);
  const limpid::Matrix data = job.table().data;
  const limpid::TreeEnsemble model = a.scale == "margin" ? job.model().margin() : job.model();
  if (a.method == "ale") {
    write_result(job,
                 limpid::ale(model, data, feature,
                             {.bins = a.points.value_or(20), .schema = job.schema(), .execution = job.execution()}));
  } else {
    write_result(
        job, limpid::partial_dependence(
                 model, data, feature,
                 {.grid = {.points = a.points.value_or(100)}, .schema = job.schema(), .execution = job.execution()}));
  }
}

}  // namespace explain

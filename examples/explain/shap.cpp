// The shap command.
#include "shap_method.hpp"

namespace explain {

void shap(const Arguments& arguments) {
  refuse_option(arguments.top && arguments.format != "text", "--top", "to JSON and CSV, which have every feature");
  Job job(arguments, Work::streams_rows);
  refuse_idle_shap_options(arguments, job.model());
  const ShapMethod method(job, arguments);
  method.refuse_idle_seed();
  limpid::ResultWriter writer = job.writer({.top = arguments.top});
  const Index features = job.features();
  const Index values_per_output = arguments.interactions ? features * features : features;
  job.for_each_block(job.outputs() * values_per_output, [&](const Rows& rows) {
    writer.number_from(rows.execution.first_row);
    if (arguments.interactions) {
      writer.add(method.interactions(rows), rows.data);
    } else {
      writer.add(method.values(rows), rows.data);
    }
  });
  writer.finish();
  job.finish();
  method.note_choice();
}

}  // namespace explain

// The shap command.
#include <limpid/shap/loss.hpp>

#include "shap_method.hpp"

namespace explain {
namespace {

/// Returns a result with one row, which is the mean of all rows by their `weights`, if there are any.
limpid::ShapValues mean_of_rows(limpid::ShapValues shap, const limpid::Vector& weights) {
  limpid::Vector shares = weights.size() > 0 ? weights : limpid::Vector::Ones(shap.rows());
  if (shares.sum() <= 0) throw std::invalid_argument("--mean needs a row with a weight above 0");
  shares /= shares.sum();
  shap.about.settings.emplace_back("mean of rows", shap.rows());
  shap.base_values = {shares.dot(shap.row_base_values.col(0))};
  shap.row_base_values = {};
  shap.values = shares.transpose() * shap.values;
  if (shap.standard_errors.size() > 0) {
    shap.standard_errors = (shares.cwiseAbs2().transpose() * shap.standard_errors.cwiseAbs2()).cwiseSqrt();
  }
  return shap;
}

void shap_of_loss(const Arguments& arguments) {
  refuse_option(!arguments.method.empty(), "--method", "to --scale loss; --coalitions asks for an estimate");
  refuse_option(arguments.interactions, "--interactions", "to --scale loss");
  Job job(arguments, Work::explains_cases);
  if (job.label_name().empty()) throw UsageError("--scale loss needs --label");
  const limpid::Table& background = job.background();
  limpid::LossShapOptions options{.weights = background.weights,
                                  .sample = arguments.sample,
                                  .coalitions = arguments.coalitions,
                                  .seed = arguments.seed_or_default(),
                                  .schema = job.schema()};
  if (!arguments.loss.empty()) {
    options.loss = arguments.loss == "log_loss" ? limpid::Loss::log_loss : limpid::Loss::squared_error;
  }
  const auto values_of = [&](const Rows& rows) {
    options.execution = rows.execution;
    limpid::ShapValues values = limpid::loss_shap(job.model(), rows.data, rows.labels(), background.data, options);
    refuse_option(arguments.seed && !values.about.seed, "--seed", "without --sample, since nothing is drawn");
    return values;
  };
  limpid::ResultWriter writer = job.writer({.top = arguments.top});
  if (arguments.mean) {
    const limpid::Table& table = job.table();
    const Rows all{.data = table.data, .execution = job.execution(), .table = &table};
    writer.add(mean_of_rows(values_of(all), table.weights));
  } else {
    job.for_each_block(job.features(), [&](const Rows& rows) {
      writer.number_from(rows.execution.first_row);
      writer.add(values_of(rows), rows.data);
    });
  }
  writer.finish();
  job.finish();
}

}  // namespace

void shap(const Arguments& arguments) {
  refuse_option(arguments.top && arguments.format != "text", "--top", "to JSON and CSV, which have every feature");
  if (arguments.scale == "loss") return shap_of_loss(arguments);
  refuse_option(!arguments.loss.empty(), "--loss", "without --scale loss");
  refuse_option(arguments.mean, "--mean", "without --scale loss");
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

// The whole report through each kind of model, from the table in memory to the text of the page.
#include <ctime>
#include <limpid/report/validation_report.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// Turns scores into one probability, or into those of rival classes.
void to_probabilities(std::span<double> scores) {
  double sum = scores.size() == 1 ? 1 : 0;
  for (double& score : scores) sum += score = std::exp(score);
  for (double& score : scores) score /= sum;
}

/// Returns a linear model that limpid knows only by its answers. It is about the cheapest that reads every feature, so
/// that the time is the report's own. `weights` has one row per output, with the intercept last.
limpid::ModelRef linear_callable(const Matrix& weights, bool classifies, bool takes_batches) {
  const Index d = weights.cols() - 1;
  const auto filled = [](double value) { return std::isnan(value) ? 0 : value; };
  const auto fill_in = [=](limpid::Row x, std::span<double> outputs) {
    Eigen::Map<limpid::Vector> scores(outputs.data(), weights.rows());
    scores = weights.leftCols(d).lazyProduct(limpid::Vector::Map(x.data(), d).unaryExpr(filled)) + weights.col(d);
    if (classifies) to_probabilities(outputs);
  };
  const auto one_output = [=](limpid::Row x) {
    double output = 0;
    fill_in(x, {&output, 1});
    return output;
  };
  const auto all_outputs = [=](limpid::Row x) {
    std::vector<double> outputs(static_cast<std::size_t>(weights.rows()));
    fill_in(x, outputs);
    return outputs;
  };
  const auto by_batch = [=](const Matrix& rows) {
    Matrix outputs = rows.unaryExpr(filled) * weights.leftCols(d).transpose();
    outputs.rowwise() += weights.col(d).transpose();
    for (Index row = 0; classifies && row < outputs.rows(); ++row) {
      to_probabilities({&outputs(row, 0), static_cast<std::size_t>(outputs.cols())});
    }
    return outputs;
  };
  limpid::ModelDescription facts{.task = classifies ? limpid::Task::classification : limpid::Task::regression};
  if (classifies) facts.unit = limpid::OutputUnit::probability;
  if (takes_batches) return limpid::described(decltype(by_batch)(by_batch), facts);
  if (weights.rows() > 1) return limpid::described(decltype(all_outputs)(all_outputs), facts);
  return limpid::described(decltype(one_output)(one_output), facts);
}

/// Notes the least processor time of a run. The answer is the page's size in bytes, and how many things it leaves out.
Timing report(const Request& request) {
  const limpid::TreeEnsemble trees = request.model();
  const auto table_in = [&](const char* key) { return limpid::read_csv(request.text(key), trees, {.label = "y"}); };
  const auto model_in = [&](const char* file_key, const char* weights_key) {
    if (!request.has(weights_key)) return limpid::described(limpid::load_model(request.text(file_key)));
    return linear_callable(request.matrix(weights_key), request.integer("classifies") != 0, request.has("batch"));
  };
  const limpid::Table table = table_in("data");
  const limpid::Table later = request.has("later") ? table_in("later") : limpid::Table();
  const limpid::ModelRef model = model_in("model", "weights");

  limpid::ReportOptions options{.later = {.data = later.data, .labels = later.labels}, .schema = table.schema};
  if (request.has("by")) options.by = {limpid::FeatureKey(request.text("by"))};
  if (request.has("challenger")) options.challenger.model = model_in("challenger", "challenger_weights");

  double processor_seconds = limpid::infinity;
  Timing timing = best_time(request, [&] {
    const std::clock_t start = std::clock();
    const limpid::ValidationReport results = limpid::validation_report(model, table.data, table.labels, options);
    const std::string page = results.html();
    processor_seconds = std::min(processor_seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    return Matrix{{static_cast<double>(page.size()), static_cast<double>(results.omissions.size())}};
  });
  timing.notes["processor"] = processor_seconds;
  return timing;
}

}  // namespace

void add_report_jobs(Jobs& jobs) { jobs["report"] = report; }

}  // namespace bench

#pragma once
#include <limpid/detail/scoring/model_request.hpp>
#include <limpid/global/quality.hpp>

// The entry point of `quality`. subject.hpp says how the engine works.
namespace limpid::detail::scoring {

LIMPID_ENTRY
Quality quality(const ModelRef& model, const DataView& data, const Labels& labels, const QualityOptions& options) {
  const char* const function = "quality";
  require_rows(function, "data", data);
  const CountedRows<> rows(function, data.rows(), labels, options.weights, options.queries);
  const call::ModelCalls<> calls(function, model, only_rows(data, rows.numbers), Schema());
  Predictions<> predictions(calls, options.execution);
  const Matrix& all = predictions.all();
  const Subject<> subject(request_for(calls, options, predictions), rows, std::nullopt);
  const List<BuiltinMetric> suitable = subject.suitable_metrics();
  refuse_idle_options(subject.request(), rows, suitable);

  Matrix chosen;
  if (options.output) chosen = all.col(*options.output);
  List<Setting> settings{{"rows", rows.numbers.size()}};
  add_settings(settings, options, rows);
  Quality result;
  result.about = calls.about("Quality", settings);
  for (const BuiltinMetric& metric : suitable) {
    const Scorer<> scorer(subject, metric);
    result.metrics.emplace_back(metric.name, scorer(options.output ? chosen : all));
    if (scorer.cutoff()) result.cutoff = scorer.cutoff();
    result.about.meaning = scorer.meaning();
  }
  return result;
}

}  // namespace limpid::detail::scoring

namespace limpid {

LIMPID_ENTRY
double Quality::operator[](std::string_view metric) const {
  List<std::string> names;
  for (const auto& [name, value] : metrics) {
    if (name == metric) return value;
    names.push_back(name);
  }
  detail::fail("Quality", "there is no metric '", metric, "'; those that suit are ", detail::meaning::listed(names));
}

}  // namespace limpid

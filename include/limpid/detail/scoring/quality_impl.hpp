#pragma once
#include <limpid/detail/scoring/model_request.hpp>
#include <limpid/detail/scoring/scoreboard.hpp>

// The entry point of `quality`. subject.hpp says how the engine works.
namespace limpid::detail::scoring {

LIMPID_ENTRY
Quality quality(const ModelRef& model, const DataView& data, const Labels& labels, const QualityOptions& options) {
  const char* const function = "quality";
  require_rows(function, "data", data);
  const CountedRows<> rows(function, data.rows(), scored_labels(function, labels, options.output), options.weights,
                           options.queries);
  const call::ModelCalls<> calls(function, model, only_rows(data, rows.numbers), Schema());
  Predictions<> predictions(calls, options.execution);
  const Matrix& all = predictions.all();
  const Subject<> subject(request_for(calls, labels, options, predictions), rows, std::nullopt);
  refuse_idle_options(subject.request(), rows, subject.suitable_metrics());

  List<Setting> settings{{"rows", rows.numbers.size()}};
  add_settings(settings, options, rows);
  return Scoreboard<>(subject).of_all(all, calls.about("Quality", settings));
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

#pragma once
#include <limpid/detail/results/performance.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/report/performance_results.hpp>

namespace limpid {
namespace detail::results {

/// Adds a line for each figure that the output has.
LIMPID_DEFERRED
LIMPID_COLD void add_output_figures(Sheet& sheet, const OutputPerformance& own, const std::string& name,
                                    bool is_one_of_many) {
  const auto add = [&](const char* figure, const Interval& interval) {
    if (!std::isnan(interval.value))
      sheet.rows.push_back({name, figure, interval.value, interval.lower, interval.upper});
  };
  add("observed", {own.observed});
  add("predicted", {own.predicted});
  add("mean_residual", own.mean_residual);
  if (own.separation) {
    if (is_one_of_many) add("auc", own.separation->auc);
    add("gini", {own.separation->gini});
    add("ks", {own.separation->ks});
    add("average_precision", {own.separation->average_precision});
  }
  if (own.decisions) {
    add("precision", own.decisions->precision);
    add("recall", own.decisions->recall);
    add("specificity", own.decisions->specificity);
  }
  if (own.residuals) add("rmse", {own.residuals->rmse});
  if (own.residuals && is_one_of_many) add("r2", {own.residuals->r2});
}

LIMPID_DEFERRED
void write_histogram(JsonWriter& json, const OutputPerformance::Histogram& histogram) {
  json.open('{').member("edges", histogram.edges).member("shares", histogram.shares).close('}');
}

LIMPID_DEFERRED
LIMPID_COLD void write_separation(JsonWriter& json, const OutputPerformance::Separation& figures) {
  using Point = OutputPerformance::RocPoint;
  write_interval(json.open('{').key("auc"), figures.auc);
  json.member("gini", figures.gini).member("ks", figures.ks).member("ks_threshold", figures.ks_threshold);
  json.member("average_precision", figures.average_precision);
  json.member("average_precision_of_others", figures.average_precision_of_others);
  const auto write_column = [&](const char* key, double Point::* member) {
    json.key(key).list(figures.roc, [&](const Point& point) { json.value(point.*member); });
  };
  json.key("roc").open('{');
  write_column("threshold", &Point::threshold);
  write_column("false_positive_rate", &Point::false_positive_rate);
  write_column("true_positive_rate", &Point::true_positive_rate);
  json.close('}');
  write_histogram(json.key("positives"), figures.positives);
  write_histogram(json.key("others"), figures.others);
  json.close('}');
}

LIMPID_DEFERRED
LIMPID_COLD void write_output_performance(JsonWriter& json, const OutputPerformance& own) {
  json.open('{').member("output", own.output).member("name", own.name);
  json.member("observed", own.observed).member("predicted", own.predicted);
  write_interval(json.key("mean_residual"), own.mean_residual);
  if (!std::isnan(own.horizon)) json.member("horizon", own.horizon);
  json.key("bands").list(own.bands, [&](const OutputPerformance::Band& band) {
    json.open('{').member("lowest", band.lowest).member("highest", band.highest).member("rows", band.rows);
    json.member("share", band.share).member("predicted", band.predicted);
    write_interval(json.key("observed"), band.observed);
    if (own.residuals) json.member("residuals", List<double>{band.residuals.lower, band.residuals.upper});
    json.close('}');
  });
  if (own.separation) write_separation(json.key("separation"), *own.separation);
  if (const auto& lift = own.lift) {
    json.key("lift").open('{').member("seeks_others", lift->seeks_others).member("taken", lift->taken);
    json.member("found", lift->found).member("lifts", lift->lifts).close('}');
  }
  if (const auto& decisions = own.decisions) {
    json.key("decisions").open('{');
    json.member("true_positives", decisions->true_positives).member("false_positives", decisions->false_positives);
    json.member("false_negatives", decisions->false_negatives).member("true_negatives", decisions->true_negatives);
    write_interval(json.key("precision"), decisions->precision);
    write_interval(json.key("recall"), decisions->recall);
    write_interval(json.key("specificity"), decisions->specificity);
    write_interval(json.key("precision_of_others"), decisions->precision_of_others);
    json.close('}');
  }
  if (const auto& residuals = own.residuals) {
    json.key("residuals").open('{').member("rmse", residuals->rmse).member("mae", residuals->mae);
    json.member("r2", residuals->r2).member("quantile_shares", OutputPerformance::Residuals::quantile_shares);
    write_histogram(json.member("quantiles", residuals->quantiles).key("histogram"), residuals->histogram);
    json.close('}');
  }
  json.close('}');
}

}  // namespace detail::results

LIMPID_ENTRY
Presentation ResultTraits<Performance>::present(const Performance& result) {
  using namespace detail::results;
  const PerformanceWords<> words(result);
  Sheet sheet{.header = {"output", "figure", "value", "lower", "upper", "constant"}};
  for (const auto& [name, value] : result.quality.metrics) {
    const Interval ends = name == result.metric ? result.score : name == metrics::r2.name ? result.skill : Interval();
    sheet.rows.push_back({"", name, value, ends.lower, ends.upper, result.constant[name]});
  }
  for (const OutputPerformance& own : result.outputs) {
    const std::string name = own.name.empty() ? detail::concat(own.output) : own.name;
    add_output_figures(sheet, own, name, /*is_one_of_many=*/result.outputs.size() > 1);
  }
  return {.title = caption(result.about, result.outputs.size() > 1 ? -1 : result.output),
          .summary = printable(words.sentence()),
          .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<Performance>::write_json(JsonWriter& json, const Performance& result) {
  using namespace detail::results;
  const auto write_metrics = [&](const char* key, const Quality& quality) {
    json.key(key).open('{');
    for (const auto& [name, value] : quality.metrics) json.member(name, value);
    json.close('}');
  };
  write_metrics("quality", result.quality);
  write_metrics("constant", result.constant);
  write_interval(json.member("metric", result.metric).key("score"), result.score);
  write_interval(json.key("skill"), result.skill);
  json.member("cutoff", result.cutoff.value_or(missing)).member("output", result.output);
  json.key("outputs").list(result.outputs, [&](const OutputPerformance& own) { write_output_performance(json, own); });
  json.member("classes", result.classes).key("confusion");
  json.counted_list(result.confusion.rows(), [&](Index row) { json.value(row_of(result.confusion, row)); });
}

}  // namespace limpid

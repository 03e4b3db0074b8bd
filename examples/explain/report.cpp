#include <limpid/detail/checks.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/io/schema_file.hpp>
#include <limpid/local/anchor.hpp>
#include <limpid/local/counterfactual.hpp>
#include <limpid/report/validation_report.hpp>

#include "defaults.hpp"
#include "shap_method.hpp"

namespace explain {
namespace {

/// Runs each method for the report. The whole data set is scored; the slower methods use a sample, and say so.
class ReportMaker {
 public:
  ReportMaker(Job& job, const Arguments& shap_arguments)
      : job_(job),
        a_(job.arguments()),
        model_(job.model()),
        table_(job.table()),
        execution_(job.execution()),
        predictions_(model_.predict(table_.data, {.threads = a_.threads})),
        is_classifier_(are_probabilities(model_, predictions_)),
        sampled_(limpid::Random(a_.seed, "report").choose(table_.data.rows(), 20'000)),
        sample_(limpid::DataView(table_.data).gather(sampled_)),
        explain_(choose_shap_method(job, shap_arguments, false)) {
    report_.title = "Report on " + std::filesystem::path(a_.model).filename().string();
    report_.schema = job.schema();
    report_.output = limpid::detail::checked_index("report", "output", a_.output.value_or(0), model_.outputs());
  }

  std::string html(const List<RowRange>& chosen) {
    add_facts();
    if (!a_.label.empty()) add_quality();
    report_.correlations = limpid::correlations(sample_, {.schema = job_.schema(), .execution = step(0.3, 0.35)});
    add_contributions_and_effects();
    add_cases(chosen);
    return report_.html();
  }

 private:
  [[nodiscard]] limpid::Execution step(double from, double to) const {
    return limpid::detail::stage(execution_, from, to);
  }

  void add_facts() {
    report_.facts = {{"Model", limpid::detail::concat(model_.parts().source, ": ", model_.trees().size(), " trees, ",
                                                      model_.features(), " features")},
                     {"Data", limpid::detail::concat(std::filesystem::path(a_.data).filename().string(), ": ",
                                                     table_.data.rows(), " rows")}};
    if (model_.outputs() > 1) {
      report_.facts.emplace_back("Output shown",
                                 limpid::detail::concat(report_.output, " of 0 to ", model_.outputs() - 1));
    }
    report_.predictions = predictions_.col(report_.output);
  }

  void add_quality() {
    namespace metrics = limpid::metrics;
    const limpid::Values labels = table_.labels;
    const bool has_classes = is_classifier_ && are_classes(labels, model_.outputs());
    const limpid::Matrix scored = has_classes ? predictions_ : predictions_.col(report_.output);
    const limpid::Values sampled_labels = table_.labels(static_cast<const std::vector<Index>&>(sampled_));
    const bool labels_vary = limpid::detail::math::standard_deviation(sampled_labels) > 0;
    for (const auto& metric : metrics::all) {
      if (metric.needs_classes == has_classes && (labels_vary || !metric.needs_varied_labels)) {
        report_.quality.emplace_back(metric.name, metric(labels, scored));
      }
    }
    if (model_.outputs() == 1) report_.labels = labels;
    report_.importance =
        limpid::permutation_importance(model_, sample_, sampled_labels,
                                       !has_classes  ? metrics::mse
                                       : labels_vary ? metrics::auc
                                                     : metrics::log_loss,
                                       {.repeats = sample_.rows() > 2000 ? 5 : 10,
                                        .output = has_classes ? std::nullopt : std::optional(report_.output),
                                        .seed = a_.seed,
                                        .schema = job_.schema(),
                                        .execution = step(0, 0.3)});
  }

  void add_contributions_and_effects() {
    report_.explained_rows = limpid::DataView(sample_).gather(
        limpid::detail::math::spread_rows(sample_.rows(), model_.has_linear_leaves() ? 100 : 2000));
    report_.shap = explain_({report_.explained_rows, {}, step(0.35, 0.6)}).shap;
    for (const Index player : limpid::largest(limpid::mean_absolute(*report_.shap, report_.output), 3)) {
      const Index feature = report_.shap->players[player].features[0];
      const limpid::Execution threads{.threads = a_.threads};
      report_.effects.push_back(
          {limpid::partial_dependence(model_, sample_, feature,
                                      {.curves = 60, .schema = job_.schema(), .execution = threads}),
           limpid::ale(model_, sample_, feature, {.schema = job_.schema(), .execution = threads})});
    }
  }

  /// By default the rows with the lowest and highest predictions, and the one nearest the cutoff or the median.
  [[nodiscard]] List<Index> case_rows(const List<RowRange>& chosen) const {
    List<Index> rows;
    for (const RowRange& range : chosen) {
      if (rows.size() + range.count > 50) {
        throw std::invalid_argument("--rows chooses the report's cases, of which there can be at most 50");
      }
      for (Index i = 0; i < range.count; ++i) {
        rows.push_back(limpid::detail::checked_index("report", "row", range.first + i, table_.data.rows()));
      }
    }
    if (!rows.empty()) return rows;
    const List<Index> order = limpid::largest(report_.predictions, table_.data.rows());
    const auto is_above = [&](Index row) { return report_.predictions[row] > a_.cutoff; };
    const Index middle = is_classifier_ ? std::partition_point(order.begin(), order.end() - 1, is_above) - order.begin()
                                        : order.size() / 2;
    for (const Index row : {order[middle], order.front(), order.back()}) {
      if (std::find(rows.begin(), rows.end(), row) == rows.end()) rows.push_back(row);
    }
    return rows;
  }

  /// A regression has no decision to turn or keep, unless --cutoff makes one.
  void add_cases(const List<RowRange>& chosen) {
    const limpid::Matrix typical = a_.background.empty() ? sample_ : job_.background();
    const limpid::Background background(typical);
    const auto constraints =
        a_.schema.empty() ? List<limpid::Constraint>() : limpid::load_constraints(a_.schema, job_.columns());
    const std::optional<Index> output = is_classifier_ ? a_.output : report_.output;
    for (const Index number : case_rows(chosen)) {
      const limpid::Vector row = table_.data.row(number);
      const limpid::Execution execution{.threads = a_.threads, .first_row = number};
      const std::string label =
          a_.label.empty() ? "" : limpid::detail::concat(", ", a_.label, " ", table_.labels[number]);
      const Index shown = a_.output.value_or(leading_output(model_, row));
      const std::string title = limpid::detail::concat(
          "Row ", number, ": ", model_.outputs() > 1 ? limpid::detail::concat("output ", shown, " is ") : "prediction ",
          limpid::detail::text::rounded(predictions_(number, shown)), label);
      limpid::ValidationReport::Case& one = report_.cases.emplace_back(
          limpid::ValidationReport::Case{title, row, explain_({row, {}, execution}).shap, shown});
      if (!is_classifier_ && !a_.has_cutoff) continue;
      one.counterfactual = limpid::counterfactual(model_, row, background,
                                                  {.cutoff = a_.cutoff,
                                                   .output = output,
                                                   .constraints = constraints,
                                                   .seed = a_.seed,
                                                   .schema = job_.schema(),
                                                   .execution = execution});
      one.anchor = limpid::anchor(
          model_, row, background,
          {.cutoff = a_.cutoff, .output = output, .seed = a_.seed, .schema = job_.schema(), .execution = execution});
    }
  }

  Job& job_;
  const Arguments& a_;
  const limpid::TreeEnsemble& model_;
  limpid::Table table_;
  limpid::Execution execution_;
  limpid::Matrix predictions_;
  bool is_classifier_;
  List<Index> sampled_;
  limpid::Matrix sample_;
  ShapMethod explain_;
  limpid::ValidationReport report_;
};

}  // namespace

void report(const Arguments& a) {
  Arguments of_all_rows = a;
  of_all_rows.rows.clear();
  Job job(of_all_rows);
  // Models that path-dependent TreeSHAP cannot explain get the next best method.
  Arguments for_shap = of_all_rows;
  const List<limpid::Tree>& trees = job.model().trees();
  const bool lacks_covers =
      std::any_of(trees.begin(), trees.end(), [](const limpid::Tree& tree) { return tree.covers.empty(); });
  if (job.model().has_linear_leaves()) for_shap.method = "permutation";
  if (job.model().has_linear_leaves() || (lacks_covers && a.background.empty())) for_shap.sample = 50;
  job.write(ReportMaker(job, for_shap).html(parse_rows(a.rows)));
  job.finish();
}

}  // namespace explain

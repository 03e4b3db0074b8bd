// The report command.
#include <charconv>
#include <filesystem>
#include <limpid/core/random.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/report/validation_report.hpp>
#include <limpid/shap/summaries.hpp>

#include "defaults.hpp"
#include "shap_method.hpp"

namespace explain {
namespace {

// These limits trade the figures' precision against the time that a report takes and the size of its page.
constexpr Index sampled_rows = 20'000;          // Importance, correlations and effects use this many rows.
constexpr Index rows_for_few_repeats = 2000;    // Above this many, importance shuffles half as often.
constexpr Index tree_shap_rows = 2000;          // This many rows get SHAP values,
constexpr Index estimated_shap_rows = 100;      // or this many where the values must be estimated.
constexpr Index fallback_background_rows = 50;  // They stand in where the trees cannot give the expectations.
constexpr Index features_with_effects = 3;
constexpr Index ice_curves = 60;
constexpr Index most_cases = 50;

// The shares of the progress bar at which the slow steps end.
constexpr double importance_done = 0.3;
constexpr double correlations_done = 0.35;
constexpr double shap_done = 0.6;

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename().string(); }

/// Returns the shortest text that reads back as the same number.
std::string exact_text(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

/// Returns up to `count` evenly spaced rows.
limpid::Matrix evenly_spaced(const limpid::Matrix& rows, Index count) {
  List<Index> chosen(std::min(rows.rows(), count));
  for (Index i = 0; i < chosen.size(); ++i) chosen[i] = i * rows.rows() / chosen.size();
  return DataView(rows).gather(chosen);
}

/// AUC needs more than one class among the labels.
limpid::Metric importance_metric(bool has_classes, bool labels_vary) {
  if (!has_classes) return limpid::metrics::mse;
  return labels_vary ? limpid::metrics::auc : limpid::metrics::log_loss;
}

/// Runs each method for the report. The whole data set is scored; the slower methods use a sample, and say so.
class ReportMaker {
 public:
  ReportMaker(Job& job, const Arguments& shap_arguments)
      : job_(job),
        arguments_(job.arguments()),
        model_(job.model()),
        table_(job.table()),
        predictions_(model_.predict(table_.data, without_progress())),
        is_classifier_(are_probabilities(model_, predictions_)),
        sampled_(limpid::Random(arguments_.seed_or_default(), "report").choose(table_.data.rows(), sampled_rows)),
        sample_(DataView(table_.data).gather(sampled_)),
        shap_method_(job, shap_arguments) {
    report_.title = "Report on " + file_name(arguments_.model);
    report_.schema = job.schema();
    report_.output = arguments_.output.value_or(0);
    if (report_.output < 0 || report_.output >= model_.outputs()) {
      throw std::invalid_argument("--output " + std::to_string(report_.output) + " is out of range: the model has " +
                                  std::to_string(model_.outputs()));
    }
    if (is_classifier_) refuse_idle_cutoff(arguments_, model_);
  }

  std::string html(const List<RowRange>& chosen) {
    add_facts();
    if (!arguments_.label.empty()) add_quality();
    report_.correlations = limpid::correlations(
        sample_, {.schema = job_.schema(), .execution = job_.execution().stage(importance_done, correlations_done)});
    add_contributions();
    add_effects();
    add_cases(chosen.empty() ? telling_rows() : listed_rows(chosen));
    return report_.html();
  }

 private:
  [[nodiscard]] limpid::Execution without_progress(Index first_row = 0) const {
    return {.threads = arguments_.threads, .first_row = first_row};
  }

  void add_facts() {
    using std::to_string;
    report_.facts.emplace_back("Model", model_.parts().source + ": " + to_string(model_.trees().size()) + " trees, " +
                                            to_string(model_.features()) + " features");
    report_.facts.emplace_back("Data", file_name(arguments_.data) + ": " + to_string(table_.data.rows()) + " rows");
    if (model_.outputs() > 1) {
      report_.facts.emplace_back("Output shown",
                                 to_string(report_.output) + " of 0 to " + to_string(model_.outputs() - 1));
    }
    report_.predictions = predictions_.col(report_.output);
  }

  /// Adds the metrics that suit the labels, and the importance by one of them.
  void add_quality() {
    const limpid::Values labels = table_.labels;
    limpid::Values sampled_labels;
    for (const Index row : sampled_) sampled_labels.push_back(labels[row]);
    const bool labels_vary =
        std::adjacent_find(sampled_labels.begin(), sampled_labels.end(), std::not_equal_to()) != sampled_labels.end();
    const bool has_classes = is_classifier_ && are_classes(labels, model_.outputs());

    const limpid::Matrix scored = has_classes ? predictions_ : predictions_.col(report_.output);
    for (const auto& metric : limpid::metrics::all) {
      if (metric.needs_classes == has_classes && (labels_vary || !metric.needs_varied_labels)) {
        report_.quality.emplace_back(metric.name, metric(labels, scored));
      }
    }
    if (model_.outputs() == 1) report_.labels = labels;

    limpid::ImportanceOptions options{.seed = arguments_.seed_or_default(),
                                      .schema = job_.schema(),
                                      .execution = job_.execution().stage(0, importance_done)};
    options.repeats = sample_.rows() > rows_for_few_repeats ? arguments_.repeats / 2 : arguments_.repeats;
    if (!has_classes) options.output = report_.output;
    report_.importance = limpid::permutation_importance(model_, sample_, sampled_labels,
                                                        importance_metric(has_classes, labels_vary), options);
  }

  void add_contributions() {
    report_.explained_rows = evenly_spaced(sample_, model_.has_linear_leaves() ? estimated_shap_rows : tree_shap_rows);
    report_.shap = shap_method_.values(
        {.data = report_.explained_rows, .execution = job_.execution().stage(correlations_done, shap_done)});
  }

  /// Adds the curves of the features with the largest contributions.
  void add_effects() {
    constexpr Index most_levels = 50;  // A chart can show no more, and each costs a prediction of every row.
    const limpid::Schema& schema = job_.schema();
    const limpid::Execution execution = without_progress();
    const List<double> sizes = limpid::mean_absolute(*report_.shap, report_.output);
    for (const Index player : limpid::largest(sizes, features_with_effects)) {
      const Index feature = report_.shap->players[player].features[0];
      limpid::ValidationReport::Effect& effect = report_.effects.emplace_back();
      effect.dependence = limpid::partial_dependence(
          model_, sample_, feature,
          {.grid = {.levels = most_levels}, .curves = ice_curves, .schema = schema, .execution = execution});
      effect.ale = limpid::ale(model_, sample_, feature, {.schema = schema, .execution = execution});
    }
  }

  [[nodiscard]] List<Index> listed_rows(const List<RowRange>& chosen) const {
    List<Index> rows;
    for (const RowRange& range : chosen) {
      if (rows.size() + range.count > most_cases) {
        throw std::invalid_argument("--rows chooses the report's cases, of which there can be at most " +
                                    std::to_string(most_cases));
      }
      if (range.end() > table_.data.rows()) throw row_beyond_data(arguments_, range.end() - 1, table_.data.rows());
      for (Index row = range.first; row < range.end(); ++row) rows.push_back(row);
    }
    return rows;
  }

  /// Returns the row at the cutoff, or a regression's median row, and those with the highest and lowest predictions.
  [[nodiscard]] List<Index> telling_rows() const {
    const List<Index> falling = limpid::largest(report_.predictions, table_.data.rows());
    Index middle = falling[falling.size() / 2];
    if (is_classifier_) {
      const auto is_above = [&](Index row) { return report_.predictions[row] > arguments_.cutoff_or_default(); };
      middle = *std::partition_point(falling.begin(), falling.end() - 1, is_above);
    }
    List<Index> rows;
    for (const Index row : {middle, falling.front(), falling.back()}) {
      if (std::find(rows.begin(), rows.end(), row) == rows.end()) rows.push_back(row);
    }
    return rows;
  }

  /// Returns "Row 3: prediction 0.888, benign 1".
  [[nodiscard]] std::string case_title(Index row, Index output) const {
    std::string title = "Row " + std::to_string(row) + ": ";
    title += model_.outputs() > 1 ? "output " + std::to_string(output) + " is " : "prediction ";
    title += limpid::format_number(predictions_(row, output));
    if (!arguments_.label.empty()) title += ", " + arguments_.label + ' ' + exact_text(table_.labels[row]);
    return title;
  }

  void add_cases(const List<Index>& rows) {
    const limpid::Background background(arguments_.background.empty() ? sample_ : job_.background());
    const std::optional<double> cutoff = arguments_.cutoff;
    const std::optional<Index> decided_by = is_classifier_ ? arguments_.output : report_.output;
    const std::uint64_t seed = arguments_.seed_or_default();
    limpid::CounterfactualOptions turning{.cutoff = cutoff,
                                          .output = decided_by,
                                          .constraints = job_.constraints(),
                                          .seed = seed,
                                          .schema = job_.schema()};
    limpid::AnchorOptions keeping{.cutoff = cutoff, .output = decided_by, .seed = seed, .schema = job_.schema()};

    for (const Index number : rows) {
      const limpid::Execution execution = without_progress(number);
      limpid::ValidationReport::Case& one = report_.cases.emplace_back();
      one.row = table_.data.row(number);
      one.output = arguments_.output.value_or(leading_output(model_, one.row));
      one.title = case_title(number, one.output);
      one.shap = shap_method_.values({.data = one.row, .execution = execution});

      // A regression has no decision to turn or keep, unless --cutoff makes one.
      if (!is_classifier_ && !arguments_.cutoff) continue;
      turning.execution = execution;
      keeping.execution = execution;
      one.counterfactual = limpid::counterfactual(model_, one.row, background, turning);
      one.anchor = limpid::anchor(model_, one.row, background, keeping);
    }
  }

  Job& job_;
  const Arguments& arguments_;
  const limpid::TreeEnsemble& model_;
  limpid::Table table_;
  limpid::Matrix predictions_;
  bool is_classifier_;
  List<Index> sampled_;  // These are the numbers of the rows in `sample_`.
  limpid::Matrix sample_;
  ShapMethod shap_method_;
  limpid::ValidationReport report_;
};

/// Returns the arguments with the next best SHAP method, if path-dependent TreeSHAP cannot explain the model.
Arguments with_suitable_shap(Arguments arguments, const limpid::TreeEnsemble& model) {
  const auto lacks_covers = [](const limpid::Tree& tree) { return tree.covers.empty(); };
  if (model.has_linear_leaves()) {
    arguments.method = "permutation";
    arguments.sample = fallback_background_rows;
  } else if (arguments.background.empty() && std::any_of(model.trees().begin(), model.trees().end(), lacks_covers)) {
    arguments.sample = fallback_background_rows;
  }
  return arguments;
}

}  // namespace

void report(const Arguments& arguments) {
  Arguments of_all_rows = arguments;  // Here --rows chooses only the cases.
  of_all_rows.rows.clear();
  Job job(of_all_rows);
  const Arguments for_shap = with_suitable_shap(of_all_rows, job.model());
  job.write(ReportMaker(job, for_shap).html(parse_rows(arguments.rows)));
  job.finish();
}

}  // namespace explain

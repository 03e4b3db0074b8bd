// The report command.
#include <charconv>
#include <filesystem>
#include <limpid/core/ranking.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/report/validation_report.hpp>
#include <limpid/shap/summaries.hpp>
#include <map>

#include "report_sample.hpp"
#include "shap_method.hpp"

namespace explain {
namespace {

// These limits trade the figures' precision against the time that a report takes and the size of its page.
constexpr Index sampled_rows = 20'000;          // Importance, correlations and effects use this many rows.
constexpr Index rows_for_few_repeats = 2000;    // Above this many, importance shuffles half as often.
constexpr Index exact_shap_rows = 2000;         // This many rows get SHAP values,
constexpr Index estimated_shap_rows = 100;      // or this many where the values must be estimated.
constexpr Index fallback_background_rows = 50;  // They stand in where the trees cannot give the expectations.
constexpr Index rows_for_mean = 500;  // Contributions and dependence use this many for a mean of several models.
constexpr Index features_with_effects = 3;
constexpr Index ice_curves = 60;
constexpr Index most_levels = 50;  // A chart can show no more, and each costs a prediction of every row.
constexpr Index most_cases = 50;

// A wide table gets fewer rows, so that neither time nor memory grows with the square of its features.
constexpr Index sampled_values = Index{1} << 24;        // The sample holds 128 MiB,
constexpr Index shap_values = Index{1} << 21;           // and the SHAP values 16 MiB.
constexpr Index correlation_products = Index{1} << 34;  // This many take some seconds.
constexpr Index fewest_rows = 200;                      // Chance then stays far below a correlation worth listing.
constexpr Index correlated_features = 500;              // Those of the strongest pairs are kept.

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

/// Returns how many rows, up to `most`, fit a budget of which each takes `cost`.
Index rows_within(Index budget, Index cost, Index most) { return std::min(most, std::max(fewest_rows, budget / cost)); }

/// Returns the arguments with the next best SHAP method, for trees that path-dependent TreeSHAP cannot explain.
Arguments with_suitable_shap(Arguments arguments, const Job& job) {
  const limpid::TreeEnsemble* const trees = trees_within(job.model());
  if (trees == nullptr) return arguments;
  const auto lacks_covers = [](const limpid::Tree& tree) { return tree.covers.empty(); };
  const bool has_covers = !job.has_offset() && std::none_of(trees->trees().begin(), trees->trees().end(), lacks_covers);
  if (trees->has_linear_leaves()) {
    arguments.method = "permutation";
    arguments.sample = fallback_background_rows;
  } else if (arguments.background.empty() && !has_covers) {
    arguments.sample = fallback_background_rows;
  }
  return arguments;
}

/// Returns "LightGBM: 100 trees, 13 features", or as much of that as the model has.
std::string model_summary(const Job& job) {
  const std::string features = std::to_string(job.features()) + " features";
  const limpid::TreeEnsemble* const trees = trees_within(job.model());
  if (trees == nullptr) {
    const limpid::ModelDescription& facts = job.model().description();
    if (facts.additive || (facts.margin && facts.margin->description().additive)) return "Linear: " + features;
    return facts.members ? "A mean of several models: " + features : features;
  }
  return trees->parts().source + ": " + std::to_string(trees->trees().size()) + " trees, " + features;
}

bool scores_classes(const limpid::Quality& quality) {
  return std::any_of(limpid::metrics::all.begin(), limpid::metrics::all.end(), [&](const auto& metric) {
    return metric.needs_classes && quality.metrics.front().first == metric.name;
  });
}

/// Runs each method for the report. The whole data set is scored; the slower methods use a sample, and say so.
class ReportMaker {
 public:
  explicit ReportMaker(Job& job)
      : job_(job),
        arguments_(job.arguments()),
        model_(job.model()),
        table_(job.table()),
        part_(random_part(table_, rows_within(sampled_values, job_.features(), sampled_rows),
                          arguments_.seed_or_default())),
        predictions_(predictions_of(model_, table_.data, without_progress())),
        rules_(rules_of(model_)),
        asked_output_(chosen_output(arguments_, rules_)) {}

  std::string html(const List<RowRange>& chosen) {
    const List<Index> listed = listed_rows(chosen);
    const std::optional<limpid::Quality> quality = measure_quality();
    settle_meaning(quality);
    add_facts();
    if (quality) {
      add_quality(*quality);
      add_importance();
    }
    add_correlations();
    const Arguments for_shap = with_suitable_shap(arguments_, job_);
    const ShapMethod shap_method(job_, for_shap);
    add_contributions(shap_method);
    add_effects();
    add_cases(listed.empty() ? telling_rows() : listed, shap_method);
    return report_.html();
  }

 private:
  [[nodiscard]] limpid::Execution without_progress(Index first_row = 0) const {
    return {.threads = arguments_.threads, .first_row = first_row};
  }

  [[nodiscard]] const limpid::Table& sample() const { return part_ ? *part_ : table_; }

  [[nodiscard]] Index fewer_for_mean(Index rows) const { return model_.description().members ? rows_for_mean : rows; }

  /// Rival classes are scored together, unless --cutoff sets one against the rest.
  [[nodiscard]] std::optional<Index> scored_output() const {
    return rules_.are_rivals() && !arguments_.cutoff ? std::nullopt : asked_output_;
  }

  [[nodiscard]] std::optional<limpid::Quality> measure_quality() const {
    if (job_.label_name().empty()) return std::nullopt;
    const limpid::Labels labels(table_.labels, table_.classes);
    limpid::QualityOptions options{.output = scored_output(),
                                   .weights = table_.weights,
                                   .queries = table_.queries,
                                   .execution = without_progress()};
    limpid::Quality quality = limpid::quality(model_, table_.data, labels, options);
    // Where the labels are no classes, --cutoff is only for the cases.
    if (!arguments_.cutoff || !scores_classes(quality)) return quality;
    options.cutoff = arguments_.cutoff;
    return limpid::quality(model_, table_.data, labels, options);
  }

  /// Fills in what the model's file leaves open, from the labels or else from the predictions.
  void settle_meaning(const std::optional<limpid::Quality>& quality) {
    if (!quality) {
      rules_ = limpid::OutputRules(rules_.meaning(), predictions_);
    } else if (scores_classes(*quality)) {
      rules_ = limpid::OutputRules(quality->about.meaning, predictions_);
    }
    job_.restate(rules_.meaning());
    refuse_option(
        arguments_.cutoff && rules_.are_rivals() && !asked_output_, "--cutoff",
        "where the class is the largest of several outputs; say with --output or --class which one it is about");
    if (!rules_.are_rivals() || asked_output_) {
      cutoff_ = arguments_.cutoff ? rules_.cutoff(arguments_.cutoff) : rules_.default_cutoff();
    }
    report_.output = asked_output_ ? rules_.output(asked_output_) : rules_.default_output().value_or(0);
  }

  void add_facts() {
    using std::to_string;
    report_.title = "Report on " + file_name(arguments_.model);
    report_.schema = job_.schema();
    report_.meaning = rules_.meaning();
    report_.outputs = job_.outputs();
    report_.predictions = predictions_.col(report_.output);
    report_.facts.emplace_back("Model", model_summary(job_));
    report_.facts.emplace_back("Data", file_name(arguments_.data) + ": " + to_string(table_.data.rows()) + " rows");
    if (!arguments_.weight.empty()) report_.facts.emplace_back("Weights", arguments_.weight);
    if (!arguments_.offset.empty()) report_.facts.emplace_back("Offset", arguments_.offset);
    if (cutoff_) report_.facts.emplace_back("Cutoff", exact_text(*cutoff_));
  }

  /// Returns a row's label as the table has it.
  [[nodiscard]] std::string label_text(Index row) const {
    const double label = table_.labels[row];
    return table_.classes.empty() ? exact_text(label) : table_.classes[static_cast<Index>(label)];
  }

  /// Returns 1 for each row whose class is the one that the report shows, and 0 for the others.
  [[nodiscard]] limpid::Values rows_of_shown_class() const {
    const Index shown = job_.outputs() == 1 ? 1 : report_.output;
    std::map<double, bool> is_shown;  // By label.
    limpid::Values marks;
    for (Index row = 0; row < table_.labels.size(); ++row) {
      if (table_.weights.size() > 0 && table_.weights[row] == 0 && !is_shown.contains(table_.labels[row])) {
        marks.push_back(0);  // The metrics have not looked at this label, which may be of no class.
        continue;
      }
      const auto [entry, is_new] = is_shown.try_emplace(table_.labels[row], table_.labels[row] == 1);
      if (is_new && rules_.meaning().task != limpid::Task::multilabel) {
        entry->second = rules_.find_class(label_text(row)) == shown;
      }
      marks.push_back(entry->second ? 1 : 0);
    }
    return marks;
  }

  void add_quality(const limpid::Quality& quality) {
    for (const auto& [name, value] : quality.metrics) report_.quality.emplace_back(name, value);
    if (rules_.are_rivals()) {
      report_.quality.emplace_back("scored", scored_output() ? "the class shown, against the rest" : "all classes");
    }
    if (scores_classes(quality) && rules_.classifies()) report_.labels = rows_of_shown_class();
  }

  void add_importance() {
    const limpid::Table& rows = sample();
    const Index repeats = rows.data.rows() > rows_for_few_repeats ? arguments_.repeats / 2 : arguments_.repeats;
    const limpid::ImportanceOptions options{.repeats = repeats,
                                            .output = scored_output(),
                                            .weights = rows.weights,
                                            .queries = rows.queries,
                                            .seed = arguments_.seed_or_default(),
                                            .schema = job_.schema(),
                                            .execution = job_.execution().stage(0, importance_done)};
    report_.importance =
        limpid::permutation_importance(model_, rows.data, limpid::Labels(rows.labels, rows.classes), options);
  }

  void add_correlations() {
    const Index features = job_.features();
    const Index count = rows_within(correlation_products, features * features, sampled_rows);
    const std::optional<limpid::Table> fewer = random_part(sample(), count, arguments_.seed_or_default());
    const limpid::Table& rows = fewer ? *fewer : sample();
    report_.correlations =
        limpid::correlations(rows.data, {.schema = job_.schema(),
                                         .weights = rows.weights,
                                         .missing_value = model_.description().missing_value,
                                         .max_features = correlated_features,
                                         .execution = job_.execution().stage(importance_done, correlations_done)});
  }

  void add_contributions(const ShapMethod& method) {
    const Index most = method.asks_for_predictions() ? estimated_shap_rows : fewer_for_mean(exact_shap_rows);
    const DataView rows = evenly_spaced(sample(), rows_within(shap_values, job_.features() * job_.outputs(), most));
    report_.explained_rows.resize(rows.rows(), rows.cols());
    rows.copy_to(report_.explained_rows.data());
    report_.shap = method.values({.data = rows, .execution = job_.execution().stage(correlations_done, shap_done)});
  }

  /// Adds the curves of the features with the largest contributions.
  void add_effects() {
    const limpid::Schema& schema = job_.schema();
    const limpid::Execution execution = without_progress();
    const limpid::Table& rows = sample();
    const std::optional<limpid::Table> fewer =
        random_part(rows, fewer_for_mean(rows.data.rows()), arguments_.seed_or_default());
    const limpid::Table& swept = fewer ? *fewer : rows;  // Each is predicted at every point of a grid.
    const limpid::DependenceOptions options{.grid = {.levels = most_levels},
                                            .curves = ice_curves,
                                            .weights = swept.weights,
                                            .schema = schema,
                                            .execution = execution};
    const List<double> sizes = limpid::mean_absolute(*report_.shap, report_.output);
    for (const Index player : limpid::largest(sizes, features_with_effects)) {
      const Index feature = report_.shap->players[player].features[0];
      limpid::ValidationReport::Effect& effect = report_.effects.emplace_back();
      effect.dependence = limpid::partial_dependence(model_, swept.data, feature, options);
      effect.ale =
          limpid::ale(model_, rows.data, feature, {.weights = rows.weights, .schema = schema, .execution = execution});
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

  /// Returns the row at the cutoff, or else the median row, and those with the highest and lowest predictions.
  [[nodiscard]] List<Index> telling_rows() const {
    const List<Index> falling = limpid::largest(report_.predictions, table_.data.rows());
    Index middle = falling[falling.size() / 2];
    if (cutoff_) {
      const auto is_above = [&](Index row) { return report_.predictions[row] > *cutoff_; };
      middle = *std::partition_point(falling.begin(), falling.end() - 1, is_above);
    }
    List<Index> rows;
    for (const Index row : {middle, falling.front(), falling.back()}) {
      if (std::find(rows.begin(), rows.end(), row) == rows.end()) rows.push_back(row);
    }
    return rows;
  }

  /// Returns "Row 3: prediction 0.888 for class benign; diagnosis is benign".
  [[nodiscard]] std::string case_title(Index row, Index output) const {
    const std::string own_class = rules_.meaning().class_of(output, job_.outputs());
    std::string title =
        "Row " + std::to_string(row) + ": prediction " + limpid::format_number(predictions_(row, output));
    if (!own_class.empty()) {
      title += " for class " + own_class;
    } else if (job_.outputs() > 1) {
      title += " for output " + std::to_string(output);
    }
    if (!job_.label_name().empty()) title += "; " + job_.label_name() + " is " + label_text(row);
    return title;
  }

  [[nodiscard]] DataView typical_rows() {
    const bool is_sampled = arguments_.background.empty() && part_;
    return is_sampled ? repeated_by_weight(part_->data, part_->weights) : job_.typical_rows();
  }

  void add_cases(const List<Index>& rows, const ShapMethod& shap_method) {
    const bool is_by_largest = rules_.are_rivals() && !asked_output_;
    for (const Index number : rows) {
      limpid::ValidationReport::Case& one = report_.cases.emplace_back();
      one.row = table_.data.row(number);
      const limpid::Vector prediction = predictions_.row(number);
      const limpid::Row outputs(prediction.data(), static_cast<std::size_t>(prediction.size()));
      one.output = is_by_largest ? rules_.output(std::nullopt, outputs) : report_.output;
      one.title = case_title(number, one.output);
      one.shap = shap_method.values({.data = one.row, .execution = without_progress(number)});
    }
    // Without classes or a cutoff there is no decision to turn or keep.
    if (is_by_largest || cutoff_) add_decisions(rows, is_by_largest ? std::nullopt : std::optional(report_.output));
  }

  void add_decisions(const List<Index>& rows, std::optional<Index> output) {
    const limpid::BackgroundView background(typical_rows());
    const std::uint64_t seed = arguments_.seed_or_default();
    limpid::CounterfactualOptions turning{.cutoff = cutoff_, .output = output, .seed = seed, .schema = job_.schema()};
    turning.constraints = job_.constraints();
    limpid::AnchorOptions keeping{.cutoff = cutoff_, .output = output, .seed = seed, .schema = job_.schema()};
    for (Index i = 0; i < rows.size(); ++i) {
      limpid::ValidationReport::Case& one = report_.cases[i];
      turning.execution = without_progress(rows[i]);
      keeping.execution = turning.execution;
      one.counterfactual = limpid::counterfactual(model_, one.row, background, turning);
      one.anchor = limpid::anchor(model_, one.row, background, keeping);
    }
  }

  Job& job_;
  const Arguments& arguments_;
  const limpid::ModelRef& model_;
  const limpid::Table& table_;
  std::optional<limpid::Table> part_;  // This is the sample of a table that is too large to be its own.
  limpid::Matrix predictions_;
  limpid::OutputRules rules_;
  std::optional<Index> asked_output_;
  std::optional<double> cutoff_;
  limpid::ValidationReport report_;
};

}  // namespace

void report(const Arguments& arguments) {
  Arguments of_all_rows = arguments;  // Here --rows chooses only the cases.
  of_all_rows.rows.clear();
  Job job(of_all_rows, Work::sums_up_rows);
  job.write(ReportMaker(job).html(parse_rows(arguments.rows)));
  job.finish();
}

}  // namespace explain

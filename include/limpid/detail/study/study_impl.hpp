#pragma once
#include <limpid/detail/evaluation/contributions.hpp>
#include <limpid/detail/findings/drivers.hpp>
#include <limpid/detail/study/budget.hpp>
#include <limpid/detail/study/cases.hpp>
#include <limpid/detail/study/directions.hpp>
#include <limpid/detail/study/features.hpp>
#include <limpid/detail/study/identity.hpp>
#include <set>

// The entry point of `validation_report`. A *study* runs every method on one evaluation of the table.
//
//   budget.hpp      Deals the predictions out to the steps.
//   samples.hpp     Draws the rows of the slower methods.
//   features.hpp    Importance, correlations, effects and interactions.
//   directions.hpp  Tries and proves the directions that the schema expects.
//   cases.hpp       Chooses the cases, and explains them.
//   identity.hpp    The date and the fingerprints.
namespace limpid::detail::study {

inline constexpr const char* function = "validation_report";

/// Each step's claim on the budget and on the progress bar. One that the options do not ask for has none.
struct Claims {
  double tables = 2;  ///< Their rows are set aside beforehand, so this counts only for progress.
  double contributions = 7;
  double importance = 3;
  double effects = 4;
  double interactions = 1.5;
  double surfaces = 0.5;
  double directions = 0;
  double segments = 0;  ///< For each grouping.
  double periods = 0;
  double challenger = 0;
  double cases = 4;
};

/// Returns the rows that scoring predicts: each table once for each model.
[[nodiscard]] inline Index rows_for_scoring(const DataView& data, const ReportOptions& options) {
  return data.rows() * (options.challenger.model ? 2 : 1) + options.later.data.rows();
}

LIMPID_DEFERRED
[[nodiscard]] Index settled_budget(const ModelRef& model, const DataView& data, const ReportOptions& options) {
  constexpr Index usual_rows = 2'000'000;
  constexpr Index rows_per_feature = 20'000;
  constexpr Index factor_for_trees = 10;
  const Index scored = rows_for_scoring(data, options);
  require_at_least(function, "budget", options.budget, 0);
  if (options.budget > 0 && options.budget < scored) {
    fail(function, "the budget of ", options.budget, " does not cover the ", scored,
         " predictions that scoring takes; raise it, or give fewer rows");
  }
  if (options.budget > 0) return options.budget;
  const bool has_fast_paths = trees::trees_for(trees::FastPath::splits, model.description()) != nullptr;
  return scored + std::max(usual_rows, rows_per_feature * data.cols()) * (has_fast_paths ? factor_for_trees : 1);
}

LIMPID_DEFERRED
void check_options(const DataView& data, const ReportOptions& options) {
  require_rows(function, "data", data);
  const LaterPeriod& later = options.later;
  refuse_option(function,
                later.data.rows() == 0 && (later.labels.size() > 0 || !later.weights.empty() || !later.queries.empty()),
                "later", "without its `data`");
  if (later.data.rows() > 0) require_columns(function, "later data", later.data, data.cols());
  refuse_option(function, options.background.rows() == 0 && !options.background_weights.empty(), "background_weights",
                "without a `background`");
  if (options.background.rows() > 0) require_columns(function, "background", options.background, data.cols());
  const bool has_no_cases = options.cases && options.cases->empty();
  refuse_option(function, has_no_cases && !options.constraints.empty(), "constraints", "without cases");
  refuse_option(function, has_no_cases && options.adverse_class, "adverse_class", "without cases");
}

/// The arguments must outlive it.
LIMPID_DEFERRED
class Study {
 public:
  Study(const ModelRef& model, const DataView& data, const Labels& labels, const ReportOptions& options)
      : options_(options),
        claims_(claims_for(options.schema.empty() ? model.description().schema : options.schema)),
        all_rows_(settled_budget(model, data, options)),
        budget_(all_rows_ - rows_for_scoring(data, options), all_claims(), options.execution),
        table_(function, model, data, labels, question(options.weights, options.queries, first_step())) {}

  [[nodiscard]] ValidationReport run() && {
    const std::optional<ChosenCases<>> cases = choose_cases();  // Wrong options are refused before any slow step.
    add_identity();
    if (table_.has_labels()) report_.performance = performance::measure(table_, without_progress(budget_.step()));
    report_.profiles = profiles::profile(table_, {.execution = without_progress(budget_.step())});
    if (table_.data.cols() > 1)
      report_.correlations = measure_correlations(table_, seed(), without_progress(budget_.step()));
    add_comparisons();  // They come first, since their options can still be wrong.
    const evaluation::Contributions<> contributions = add_contributions();
    add_importance();
    add_effects();
    add_interactions();
    add_directions();
    add_cases(cases, contributions);
    report_.model_rows += budget_.spent();
    if (options_.execution.progress) options_.execution.progress(1);
    return std::move(report_);
  }

 private:
  [[nodiscard]] std::uint64_t seed() const { return options_.seed; }

  [[nodiscard]] Claims claims_for(const Schema& schema) const {
    constexpr double for_directions = 1;
    constexpr double for_comparison = 5;
    const auto is_directed = [](const Feature& feature) { return feature.monotone != Direction::any; };
    return {
        .directions = std::any_of(schema.features().begin(), schema.features().end(), is_directed) ? for_directions : 0,
        .segments = for_comparison,
        .periods = options_.later.data.rows() > 0 ? for_comparison : 0,
        .challenger = options_.challenger.model ? for_comparison : 0};
  }

  [[nodiscard]] double all_claims() const {
    const Claims& c = claims_;
    return c.tables + c.contributions + c.importance + c.effects + c.interactions + c.surfaces + c.directions +
           c.segments * static_cast<double>(options_.by.size()) + c.periods + c.challenger + c.cases;
  }

  [[nodiscard]] Execution first_step() {
    static_cast<void>(budget_.begin(claims_.tables));
    return budget_.step();
  }

  [[nodiscard]] evaluation::Question question(const Values& weights, const Values& queries, Execution execution) const {
    return {.output = options_.output,
            .cutoff = options_.cutoff,
            .weights = weights,
            .queries = queries,
            .schema = options_.schema,
            .execution = std::move(execution)};
  }

  void omit(std::string_view what) {
    report_.omissions.push_back(concat("The budget of predictions did not pay for ", what, '.'));
  }

  [[nodiscard]] std::optional<ChosenCases<>> choose_cases() const {
    if (options_.cases && options_.cases->empty()) return std::nullopt;
    return ChosenCases<>(table_, {.rows = options_.cases.value_or(List<Index>()),
                                  .background = options_.background,
                                  .weights = options_.background_weights,
                                  .constraints = options_.constraints,
                                  .adverse_class = options_.adverse_class,
                                  .seed = seed()});
  }

  void add_identity() {
    report_.title = options_.title;
    report_.outcome = options_.outcome;
    report_.schema = table_.schema;
    report_.output = table_.output;
    report_.outputs = table_.outputs();
    report_.covers_all_outputs = !table_.asked_output && !table_.rules.default_output();
    report_.meaning = table_.rules.meaning();
    report_.meaning.cutoff = table_.cutoff;
    if (!table_.has_labels()) report_.predictions = table_.predictions.col(table_.output);
    report_.facts = options_.facts;
    report_.facts.emplace_back("Kind of model", kind_of_model(table_.model.description()));
    report_.facts.emplace_back("Rows", table_.rows());
    report_.facts.emplace_back("Columns", table_.data.cols());
    report_.date = options_.date.empty() ? today() : options_.date;
    report_.model_fingerprint = fingerprint_of_model(table_);
    report_.data_fingerprint = fingerprint_of_data(table_);
    report_.budget = all_rows_;
    report_.model_rows = table_.rows();
  }

  /// Books what a comparison predicted beyond its tables, which have `scored` rows.
  void spend_beyond(Index scored, const About& about) {
    report_.model_rows += scored - table_.rows();
    budget_.spend(about.model_rows - scored);
  }

  void add_comparisons() {
    for (const Grouping& by : options_.by) {
      const Index rows = budget_.begin(claims_.segments);
      report_.segments.push_back(
          segments::compare(table_, by, {.budget = rows, .seed = seed(), .execution = budget_.step()}));
      spend_beyond(table_.rows(), report_.segments.back().about);
    }
    if (const LaterPeriod& later = options_.later; later.data.rows() > 0) {
      const Index rows = budget_.begin(claims_.periods);
      const evaluation::Evaluation<> then(function, table_.model, later.data, later.labels,
                                          question(later.weights, later.queries, without_progress(budget_.step())));
      report_.periods = periods::compare(table_, then, {.budget = rows, .seed = seed(), .execution = budget_.step()});
      spend_beyond(table_.rows() + then.rows(), report_.periods->about);
    }
    if (options_.challenger.model) {
      const Index rows = budget_.begin(claims_.challenger);
      const evaluation::Evaluation<> other =
          challenger::evaluate_beside(table_, *options_.challenger.model, without_progress(budget_.step()));
      report_.challenger =
          challenger::compare(table_, other, {.budget = rows, .seed = seed(), .execution = budget_.step()});
      spend_beyond(table_.rows() + other.rows(), report_.challenger->about);
    }
  }

  /// Returns what explains the cases, which are paid from the same allowance and come first. A single row does not
  /// average the background's error away, so they get a larger one, for up to a quarter of the allowance.
  [[nodiscard]] evaluation::Contributions<> add_contributions() {
    constexpr Index parts_for_cases = 4;
    evaluation::Allowance allowance{.budget = budget_.begin(claims_.contributions),
                                    .seed = seed(),
                                    .background = options_.background,
                                    .weights = options_.background_weights};
    const Index cases = options_.cases ? options_.cases->size() : default_cases;
    evaluation::Allowance for_cases = allowance;
    for_cases.wanted_rows = parts_for_cases * std::max<Index>(1, cases);
    evaluation::Contributions<> of_cases(table_, for_cases);
    const Index cost = std::min(cases, of_cases.most_rows()) * of_cases.cost_per_row();
    budget_.spend(cost);
    allowance.budget -= cost;
    explain_sample(of_cases.cost_per_row() == 0 ? of_cases : evaluation::Contributions<>(table_, allowance));
    return of_cases;
  }

  void explain_sample(const evaluation::Contributions<>& contributions) {
    constexpr Index most_rows = 2000;
    constexpr Index fewest_rows = 5;
    const Index rows = std::min(most_rows, contributions.most_rows());
    if (rows < fewest_rows) return omit("the contributions of a sample of rows");
    report_.explained_rows = table_.data.gather(evaluation::rows_by_weight(table_, rows, seed()));
    report_.shap = contributions.explain(report_.explained_rows, budget_.step());
    budget_.spend(evaluation::rows_predicted(contributions, *report_.shap));
  }

  void add_importance() {
    const Index rows = budget_.begin(claims_.importance);
    if (!table_.has_labels()) return;
    report_.importance = measure_importance(table_, rows, seed(), budget_.step());
    if (!report_.importance) return omit("permutation importance, or the labels of its rows were all alike");
    budget_.spend(report_.importance->about.model_rows);
  }

  /// Goes through the features by their rank, so that a small budget leaves out those that matter least.
  void add_effects() {
    const Players& variables = report_.profiles.players;
    const List<char> is_read = may_be_read(table_, variables);
    constexpr double share_of_rounding = 1e-12;
    const bool has_exact_shares = report_.shap && report_.shap->standard_errors.size() == 0;
    List<Index> columns;
    std::set<Index> contributors;
    for (const findings::FeatureFacts& facts : findings::ranked_features(report_)) {
      (is_read[variables.holding(facts.column())] != 0 ? columns : report_.unused).push_back(facts.column());
      if (has_exact_shares && facts.share > share_of_rounding) contributors.insert(facts.column());
    }
    const Index rows = budget_.begin(claims_.effects);
    report_.effects = measure_effects(table_, columns, rows, seed(), budget_.step());
    for (const ValidationReport::Effect& effect : report_.effects) {
      budget_.spend(effect.dependence.about.model_rows + effect.ale->about.model_rows);
      const Index column = effect.dependence.feature;
      if (has_no_effect(effect) && !contributors.contains(column)) report_.idle.push_back(column);
    }
    std::sort(report_.unused.begin(), report_.unused.end());
    std::sort(report_.idle.begin(), report_.idle.end());
    const Index rest = columns.size() - report_.effects.size();
    if (rest > 1 && (report_.shap || report_.importance)) {
      report_.omissions.push_back(concat("The ", rest, " features that matter least have no effect curves."));
    } else if (rest > 0) {
      report_.omissions.push_back(concat("There are no effect curves for ", rest, " of the features."));
    }
  }

  void add_interactions() {
    constexpr Index most_surfaces = 3;
    const Index rows = budget_.begin(claims_.interactions);
    if (report_.profiles.size() > 1 && table_.rows() > 1) {
      report_.interactions = measure_interactions(table_, rows, seed(), budget_.step());
      if (!report_.interactions) omit("the strength of interactions");
    }
    if (report_.interactions) budget_.spend(report_.interactions->about.model_rows);

    List<FeaturePair> pairs;
    for (const findings::StrongPair& pair : findings::strong_pairs(report_)) {
      if (pairs.size() < most_surfaces) pairs.push_back(pair.columns);
    }
    const Index rows_for_surfaces = budget_.begin(claims_.surfaces);
    report_.surfaces = measure_surfaces(table_, pairs, rows_for_surfaces, seed(), budget_.step());
    for (const Surface& surface : report_.surfaces) budget_.spend(surface.about.model_rows);
  }

  void add_directions() {
    List<Index> directed;
    for (Index column = 0; column < table_.schema.size(); ++column) {
      if (table_.schema[column].monotone != Direction::any) directed.push_back(column);
    }
    if (directed.empty()) return;
    const Index rows = budget_.begin(claims_.directions);
    report_.directions = check_directions(table_, directed, rows, seed(), budget_.step());
    if (report_.directions.empty()) omit("a check of the expected directions");
    for (const Monotonicity& verdict : report_.directions) budget_.spend(verdict.about.model_rows);
  }

  void add_cases(const std::optional<ChosenCases<>>& cases, const evaluation::Contributions<>& contributions) {
    const Index rows = budget_.begin(claims_.cases);
    if (!cases) return;
    report_.cases = cases->explained(contributions, rows, budget_.step());
    for (const CaseStudy& one : report_.cases) {
      if (one.lime) budget_.spend(one.lime->about.model_rows);
      if (one.counterfactual) budget_.spend(one.counterfactual->about.model_rows);
      if (one.anchor) budget_.spend(one.anchor->about.model_rows);
    }
  }

  const ReportOptions& options_;
  Claims claims_;
  Index all_rows_;
  Budget budget_;
  evaluation::Evaluation<> table_;
  ValidationReport report_;
};

LIMPID_ENTRY
ValidationReport study_model(const ModelRef& model, const DataView& data, const Labels& labels,
                             const ReportOptions& options) {
  check_options(data, options);
  return Study<>(model, data, labels, options).run();
}

}  // namespace limpid::detail::study

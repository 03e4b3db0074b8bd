#pragma once
#include <limpid/detail/boxes/link_shape.hpp>
#include <limpid/detail/boxes/staged_search.hpp>
#include <limpid/detail/call/agreement.hpp>
#include <limpid/detail/call/descriptions.hpp>
#include <limpid/detail/counterfactual/search_space.hpp>
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/lime/planning.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/report/case_study.hpp>

// Runs LIME, the counterfactual and the anchor for a case, within a number of predictions and in bounded time.
namespace limpid::detail::study {

/// Returns how many rows of `columns` values make up `values`, within the limits.
[[nodiscard]] inline Index rows_holding(Index values, Index columns, Index fewest, Index most) {
  return std::clamp(values / columns, fewest, most);
}

/// Returns unweighted rows that stand for a table, since the local methods take no weights. Each lies at a random place
/// in its own stretch of the summed weights, so that neither a trend nor a period can bias them. A short table stays
/// whole, and small whole weights are met exactly.
LIMPID_DEFERRED
[[nodiscard]] DataView typical_rows(const char* function, const DataView& table, const Values& weights,
                                    std::uint64_t seed) {
  const Index most = rows_holding(Index{1} << 19, table.cols(), 1000, 20'000);  // Sorting them takes some 20 ms.
  if (weights.empty() && table.rows() <= most) return table;
  const List<double> shares = weight_shares(function, weights, table.rows());
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  const bool are_whole = std::all_of(weights.begin(), weights.end(), [](double w) { return w == std::floor(w); });
  const bool can_be_exact = !weights.empty() && are_whole && total <= static_cast<double>(most);
  List<Index> rows(can_be_exact ? static_cast<Index>(total) : most);

  Random random(seed, "typical rows");
  Index last = table.rows() - 1;
  while (shares[last] == 0) --last;
  Index row = 0;
  double reached = shares[0];
  for (Index i = 0; i < rows.size(); ++i) {
    const double place = (static_cast<double>(i) + random.uniform()) / static_cast<double>(rows.size());
    while (reached <= place && row < last) reached += shares[++row];
    rows[i] = row;
  }
  return table.gather(rows);
}

/// Returns the model whose outputs SHAP values on this scale add up to.
LIMPID_DEFERRED
[[nodiscard]] ModelRef on_scale(const char* function, const ModelRef& model, Scale scale) {
  if (scale == Scale::margin) return trees::margin_model(function, model);
  if (scale != Scale::logit) return model;
  const auto log_odds = [model](const Matrix& rows) {
    Matrix answers = model.predict(rows);
    for (Index i = 0; i < answers.size(); ++i) answers.data()[i] = games::clipped_logit(answers.data()[i]);
    return answers;
  };
  ModelDescription facts = call::inherited_facts(model.description());
  facts.reads = model.description().reads;
  facts.task = model.description().task;
  facts.classes = model.description().classes;
  facts.unit = OutputUnit::log_odds;
  return described(log_odds, facts);
}

/// Returns the sensitive columns that no constraint mentions. A one-hot group is sensitive, or mentioned, as a whole.
LIMPID_DEFERRED
[[nodiscard]] List<Index> unmentioned_sensitive(const evaluation::Evaluation<>& evaluation,
                                                const List<Constraint>& constraints) {
  const Schema& schema = evaluation.schema;
  List<char> is_mentioned(evaluation.data.cols(), 0);
  for (const Constraint& constraint : constraints) {
    is_mentioned[find_column(evaluation.function, constraint.feature, schema, is_mentioned.size())] = 1;
  }
  List<Index> columns;
  for (const Group& variable : columns::players_of_variables(schema, is_mentioned.size())) {
    const List<Index>& own = variable.features;
    if (std::any_of(own.begin(), own.end(), [&](Index j) { return is_mentioned[j] != 0; })) continue;
    std::copy_if(own.begin(), own.end(), std::back_inserter(columns), [&](Index j) { return schema[j].sensitive; });
  }
  return columns;
}

/// Returns the schema without bounds on these columns. A fixed value outside its bounds would leave no valid row.
LIMPID_DEFERRED
[[nodiscard]] Schema without_bounds(const Schema& schema, const List<Index>& columns) {
  if (columns.empty()) return schema;
  List<Feature> features = schema.features();
  for (const Index j : columns) {
    features[j].lower = -infinity;
    features[j].upper = infinity;
  }
  return Schema(std::move(features), schema.groups());
}

/// The evaluation must outlive it.
LIMPID_DEFERRED
class LocalMethods {
 public:
  LocalMethods(const evaluation::Evaluation<>& evaluation, const DataView& typical, const List<Constraint>& constraints,
               std::uint64_t seed)
      : evaluation_(evaluation),
        background_(typical),
        has_background_(typical.rows() >= fewest_background_rows),
        held_fixed_(unmentioned_sensitive(evaluation, constraints)) {
    const std::optional<Index> output = evaluation.cutoff ? std::optional(evaluation.output) : std::nullopt;
    keeping_ = {.cutoff = evaluation.cutoff, .output = output, .seed = seed};
    turning_ = {.cutoff = evaluation.cutoff,
                .output = output,
                .fixed = held_fixed_,
                .constraints = constraints,
                .seed = seed,
                .schema = without_bounds(evaluation.schema, held_fixed_)};
    if (has_decision() && can_prove()) turning_.effort = proof_effort;
  }

  /// Sets up what a counterfactual of the case may change, which takes no prediction.
  /// @throws InvalidArgument if a constraint is invalid, or does not fit its feature or the case.
  void check_constraints(const CaseStudy& study) const {
    if (turning_.constraints.empty() || !has_background_) return;
    const cases::ExplainedCase<> subject(evaluation_.function, evaluation_.model, study.row, background_,
                                         turning_.schema);
    const counterfactual::SearchSpace<> space(subject, {.constraints = turning_.constraints,
                                                        .relations = turning_.relations,
                                                        .fixed = turning_.fixed,
                                                        .derived = turning_.derived,
                                                        .derive = turning_.derive});
  }

  /// Adds to a case all that `budget` predictions pay for, and returns how many that took at most.
  [[nodiscard]] Index add_to(CaseStudy& study, Index budget, const Execution& execution) const {
    if (!has_background_) {
      study.omissions.emplace_back("The background has too few rows to compare the case with.");
      return 0;
    }
    // A model is compared with the trees that it describes when it is first called.
    Index used = std::min(budget, call::most_compared_rows);
    constexpr Index methods_with_decision = 3;
    used += add_lime(study, (budget - used) / (has_decision() ? methods_with_decision : 1), execution);
    if (!has_decision()) return used;
    const Index left = budget - used;
    used += add_counterfactual(study, left / 2 >= fewest_for_anchor ? left / 2 : left, execution);
    return used + add_anchor(study, budget - used, execution);
  }

 private:
  static constexpr Index fewest_background_rows = 3;

  // With fewer predictions than these, a method would mostly give up or give noise.
  static constexpr Index fewest_for_lime = 200;
  static constexpr Index fewest_for_counterfactual = 300;
  static constexpr Index fewest_for_anchor = 1000;

  // These bound the time of each method, for 100 trees, at 20 to 50 ms.
  static constexpr Index proof_effort = 10'000'000;
  static constexpr Index values_per_search = Index{1} << 23;
  static constexpr Index values_for_lime = Index{1} << 19;
  static constexpr Index most_lime_terms = 1500;  // The time of its fit grows with their cube.

  [[nodiscard]] bool has_decision() const { return evaluation_.cutoff || evaluation_.is_decided_by_largest(); }

  /// A counterfactual refuses an `effort` where it can prove nothing.
  [[nodiscard]] bool can_prove() const {
    const ModelDescription& facts = evaluation_.model.description();
    if (boxes::obstacle_to_proofs(facts) != nullptr) return false;
    const boxes::LinkShape<> link(*trees::any_trees_of(facts));
    if (!evaluation_.cutoff) return link.ahead_of(0, 1, 0).has_value();
    return link.within(evaluation_.output, {*evaluation_.cutoff, infinity}).has_value();
  }

  [[nodiscard]] Index for_search(Index budget) const {
    return std::min(budget, rows_holding(values_per_search, evaluation_.data.cols(), 10'000, 50'000));
  }

  static Index omit(CaseStudy& study, const char* method) {
    study.omissions.push_back(concat("The budget of predictions did not pay for ", method, '.'));
    return 0;
  }

  // Each of these returns how many predictions it took.

  [[nodiscard]] Index add_lime(CaseStudy& study, Index budget, const Execution& execution) const {
    if (study.shap.rows() == 0) return 0;  // It is only there to be compared with them.
    constexpr Index samples_per_term = 3;  // As LIME takes by default.
    const ModelRef model = on_scale(evaluation_.function, evaluation_.model, study.shap.about.scale);
    const cases::ExplainedCase<> subject(evaluation_.function, model, study.row, background_, {});
    Index terms = 0;
    for (const lime::Regressor& one : lime::list_regressors(subject, /*uses_quartiles=*/false)) {
      terms += one.most_terms();
    }
    if (terms > most_lime_terms) {
      study.omissions.emplace_back("LIME is left out, since it would take too long for so many features.");
      return 0;
    }
    const Index fewest = std::max(fewest_for_lime, samples_per_term * (terms + 1));
    const Index wanted = std::max(fewest, rows_holding(values_for_lime, study.row.size(), 1000, 4000));
    const Index samples = std::min(wanted, budget - 1);  // The case itself is predicted too.
    if (samples < fewest) return omit(study, "LIME");
    const Index output = std::min(study.output, study.shap.outputs() - 1);
    study.lime = limpid::lime(model, study.row, background_,
                              {.samples = samples, .output = output, .seed = keeping_.seed, .execution = execution});
    study.lime->about.scale = study.shap.about.scale;
    return study.lime->about.model_rows;
  }

  [[nodiscard]] Index add_counterfactual(CaseStudy& study, Index budget, const Execution& execution) const {
    if (budget < fewest_for_counterfactual) return omit(study, "the search for what would turn the decision");
    CounterfactualOptions options = turning_;
    options.budget = for_search(budget);
    options.execution = execution;
    study.counterfactual = limpid::counterfactual(evaluation_.model, study.row, background_, options);
    study.held_fixed = held_fixed_;
    return study.counterfactual->about.model_rows;
  }

  [[nodiscard]] Index add_anchor(CaseStudy& study, Index budget, const Execution& execution) const {
    if (budget < fewest_for_anchor) return omit(study, "the search for a rule that keeps the decision");
    AnchorOptions options = keeping_;
    options.budget = for_search(budget);
    options.execution = execution;
    study.anchor = limpid::anchor(evaluation_.model, study.row, background_, options);
    return study.anchor->about.model_rows;
  }

  const evaluation::Evaluation<>& evaluation_;
  BackgroundView background_;
  bool has_background_;
  List<Index> held_fixed_;
  CounterfactualOptions turning_;
  AnchorOptions keeping_;
};

}  // namespace limpid::detail::study

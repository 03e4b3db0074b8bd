#pragma once
#include <limpid/detail/challenger/gaps.hpp>
#include <limpid/validation/challenger.hpp>

// How a challenger is compared with the first model. In the code, "ours" is the first model's and "theirs" its.
//
//   columns.hpp   Lets it read the first model's table: columns by name, and categories by label.
//   meanings.hpp  Gives it the first model's task, unit and names of classes, or refuses it.
//   pairing.hpp   Puts its outputs in the first model's order, and pairs the predictions and the decisions.
//   regions.hpp   Finds where the two disagree.
//   gaps.hpp      Explains both, and subtracts.
//
// Its evaluation keeps its own outputs, since a wrapper that reordered them would hide its trees from TreeSHAP.
namespace limpid::detail::challenger {

/// Under this name, the description of an evaluated challenger carries the account of how it was matched.
inline constexpr std::string_view matching_setting = "matching";

inline void check_options(const char* function, const ChallengerOptions& options) {
  require_at_least(function, "regions", options.regions, 0);
  require_at_least(function, "cases", options.cases, 0);
  require_at_least(function, "explained_rows", options.explained_rows, 0);
  require_at_least(function, "budget", options.budget, 0);
}

LIMPID_ENTRY
evaluation::Evaluation<> evaluate_beside(const evaluation::Evaluation<>& first, const ModelRef& challenger,
                                         const Execution& execution) {
  const OutputMeaning ours = first.rules.meaning();
  const ModelDescription& stated = challenger.description();
  const Task their_task = OutputRules(stated.meaning(), first.outputs(), complainer).meaning().task;
  require_same_task(ours.task, their_task);

  std::string account;
  const ModelRef in_unit = in_same_unit(first, challenger, account);
  const ModelRef on_table = ColumnMatcher<>(first, in_unit, account).matched();
  const Relabelled theirs = relabelled(ours.classes, on_table.description().classes, account);
  if (gives_scores(first.rules) && !first.predicts_labels()) {
    add_sentence(account, "Scores have no unit, so the challenger's are brought to the first model's mean and SD.");
  }
  const ModelRef model = described(on_table, {.task = their_task == Task::unknown ? ours.task : Task::unknown,
                                              .classes = theirs.classes,
                                              .settings = {{std::string(matching_setting), account}}});
  evaluation::Question question = question_beside(first, theirs.classes);
  question.execution = execution;
  evaluation::Evaluation<> second(complainer, model, first.data, labels_beside(first, theirs.classes), question);
  require_same_meaning(first, second);
  if (theirs.is_by_position) require_same_order(first, second);
  return second;
}

LIMPID_DEFERRED
[[nodiscard]] DecisionAgreement agreement_of(const Pairing<>& pairing) {
  evaluation::Mean differing;
  double only_first = 0;
  double first_right = 0;
  double second_right = 0;
  for (Index row = 0; row < pairing.first.rows(); ++row) {
    const Index ours = pairing.our_decisions[row];
    const Index theirs = pairing.their_decisions[row];
    const double weight = pairing.first.weight(row);
    differing.add(ours != theirs ? 1 : 0, weight);
    if (ours == theirs) continue;
    if (ours == 1) only_first += weight;
    if (pairing.right_decisions.empty()) continue;
    if (pairing.right_decisions[row] == static_cast<double>(ours)) first_right += weight;
    if (pairing.right_decisions[row] == static_cast<double>(theirs)) second_right += weight;
  }
  DecisionAgreement agreement{.differing = differing.share()};
  if (pairing.is_yes_or_no) {
    agreement.only_first = only_first / differing.weight();
    agreement.only_second = std::max(0.0, agreement.differing.value - agreement.only_first);
    agreement.first_cutoff = pairing.first.cutoff;
    agreement.second_cutoff = pairing.their_cutoff();
  }
  if (!pairing.right_decisions.empty()) {
    agreement.first_right = first_right / differing.weight();
    agreement.second_right = second_right / differing.weight();
  }
  return agreement;
}

/// Fills in how closely the predictions agree. Returns each row's absolute gap, which is 0 if it is only rounding.
LIMPID_DEFERRED
[[nodiscard]] List<double> add_predictions(ModelComparison& result, const Pairing<>& pairing) {
  constexpr double rounding = 1e-12;
  const evaluation::Evaluation<>& table = pairing.first;
  result.prediction_deviation = evaluation::deviation_over(table, pairing.ours);
  evaluation::PairedMeans means;
  List<double> gaps(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    means.add(pairing.ours[row], pairing.theirs[row], table.weight(row));
    const double gap = std::abs(pairing.theirs[row] - pairing.ours[row]);
    gaps[row] = gap > rounding * (std::abs(pairing.ours[row]) + result.prediction_deviation) ? gap : 0;
  }
  result.mean_prediction = means.contrast();
  result.typical_gap = evaluation::mean_over(table, gaps).interval();

  List<double> products(table.rows());
  for (Index row = 0; row < table.rows(); ++row) {
    products[row] =
        (pairing.ours[row] - result.mean_prediction.first) * (pairing.theirs[row] - result.mean_prediction.second);
  }
  const double spread = result.prediction_deviation * evaluation::deviation_over(table, pairing.theirs);
  if (spread > 0) result.correlation = std::clamp(evaluation::mean_over(table, products).value() / spread, -1.0, 1.0);
  return gaps;
}

/// Fills in the regions, and returns them with their rows.
LIMPID_DEFERRED
[[nodiscard]] List<FoundRegion> add_regions(ModelComparison& result, const Pairing<>& pairing, const List<double>& gaps,
                                            const ChallengerOptions& options, const Execution& execution) {
  if (options.regions == 0) return {};
  constexpr double fewest_differing_decisions = 50;  // Fewer leave each half too few to find or to confirm a region.
  List<double> differs(pairing.our_decisions.size());
  for (Index row = 0; row < differs.size(); ++row) {
    differs[row] = pairing.our_decisions[row] != pairing.their_decisions[row] ? 1 : 0;
  }
  RegionFinder<> finder(pairing, options.seed, execution);
  List<FoundRegion> found;
  if (math::sum(differs) >= fewest_differing_decisions)
    found = finder.find(std::move(differs), /*are_decisions=*/true, options.regions);
  result.regions_count_decisions = !found.empty();
  if (found.empty()) found = finder.find(gaps, /*are_decisions=*/false, options.regions);
  for (const FoundRegion& each : found) result.regions.push_back(each.region);
  return found;
}

LIMPID_ENTRY
ModelComparison compare(const evaluation::Evaluation<>& first, const evaluation::Evaluation<>& second,
                        const ChallengerOptions& options) {
  constexpr double share_of_regions = 0.3;
  check_options(first.function, options);
  assert(first.rows() == second.rows());
  const Pairing<> pairing(first, second);
  ModelComparison result{
      .rows = first.rows(), .output = pairing.output, .players = Players::grouped(first.schema, first.data.cols())};
  for (const Setting& setting : second.model.description().settings) {
    if (setting.name == matching_setting) result.matching = setting.text;
  }
  // A cutoff on scores is not handed on, and without it the challenger is scored on all of many classes, not on one.
  if (first.outputs() <= 2 || first.scored_output().has_value() == second.scored_output().has_value()) {
    result.quality = evaluation::contrast_quality(first, second, /*are_same_rows=*/true);
  }
  if (!pairing.our_decisions.empty()) result.decisions = agreement_of(pairing);
  const List<double> gaps = add_predictions(result, pairing);
  const List<FoundRegion> regions =
      add_regions(result, pairing, gaps, options, stage(options.execution, 0, share_of_regions));

  List<Index> case_rows = largest(gaps, options.cases);
  std::erase_if(case_rows, [&](Index row) { return gaps[row] == 0; });
  for (const Index row : case_rows) {
    result.cases.push_back({first.numbers[row], pairing.output_of(row), pairing.ours[row], pairing.theirs[row]});
  }

  result.features.resize(result.players.size());
  Index predicted = second.rows();
  if (options.explained_rows > 0) {
    predicted +=
        Gaps<>(pairing, options).explain(result, case_rows, regions, stage(options.execution, share_of_regions, 1));
  }
  if (result.explained_rows == 0 && options.execution.progress) options.execution.progress(1);
  result.about = first.about("Comparison of models", {}, options.seed, predicted);
  return result;
}

LIMPID_ENTRY
ModelComparison compare_on_table(const ModelRef& model, const ModelRef& challenger, const DataView& data,
                                 const Labels& labels, const ChallengerOptions& options) {
  constexpr double share_of_a_model = 0.15;
  const char* const function = "compare_models";
  check_options(function, options);
  refuse_option(function, !options.queries.empty() && labels.size() == 0, "queries", "without labels");
  const evaluation::Evaluation<> first(function, model, data, labels,
                                       {.output = options.output,
                                        .cutoff = options.cutoff,
                                        .weights = options.weights,
                                        .queries = options.queries,
                                        .schema = options.schema,
                                        .execution = stage(options.execution, 0, share_of_a_model)});
  const evaluation::Evaluation<> second =
      evaluate_beside(first, challenger, stage(options.execution, share_of_a_model, 2 * share_of_a_model));
  ChallengerOptions rest = options;
  rest.execution = stage(options.execution, 2 * share_of_a_model, 1);
  return compare(first, second, rest);
}

}  // namespace limpid::detail::challenger

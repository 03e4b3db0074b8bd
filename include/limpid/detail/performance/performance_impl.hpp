#pragma once
#include <limpid/detail/evaluation/chief_metric.hpp>
#include <limpid/detail/performance/classes.hpp>
#include <limpid/detail/performance/constant.hpp>
#include <limpid/detail/performance/residuals.hpp>
#include <limpid/detail/performance/survival.hpp>
#include <limpid/validation/performance.hpp>

// The entry points of `performance`. ranked_rows.hpp says how the engine works.
namespace limpid::detail::performance {

/// Returns each row's place in its query, from 0 for the lowest score to 1 for the highest, since a ranker's scores
/// mean nothing across queries. Ties share their places.
LIMPID_DEFERRED
[[nodiscard]] List<double> places_in_queries(const List<double>& scores, const List<double>& queries) {
  const List<math::Keyed> order = math::in_order(queries);
  List<double> places(scores.size());
  List<double> rivals;
  for (Index first = 0, last = 0; first < order.size(); first = last) {
    rivals.clear();
    for (; last < order.size() && order[last].value == order[first].value; ++last) {
      rivals.push_back(scores[order[last].position]);
    }
    const List<double> ranks = math::ranks(rivals);
    for (Index i = 0; i < ranks.size(); ++i) {
      places[order[first + i].position] = ranks.size() > 1 ? ranks[i] / static_cast<double>(ranks.size() - 1) : 0.5;
    }
  }
  return places;
}

/// Returns one output beside the truth, with the scores that its metric puts in order.
LIMPID_DEFERRED
[[nodiscard]] evaluation::OutputRows rows_to_rank(const evaluation::Evaluation<>& table, Index output) {
  evaluation::OutputRows own = table.of_output(output);
  if (table.family() == scoring::Family::relevance) own.scores = places_in_queries(own.scores, table.queries);
  // A rival's margin says nothing without those of the others.
  if (table.outputs() > 1 && !table.scored_output() && !own.expected.empty()) own.scores = own.expected;
  return own;
}

/// Adds the figures of a class. Returns its AUC with each row's influence, or NaN if the rows are all of one side.
LIMPID_DEFERRED
evaluation::Influences add_class(OutputPerformance& figures, const evaluation::Evaluation<>& table,
                                 const evaluation::OutputRows& own, const List<math::Keyed>& order, RankedRows ranked) {
  if (!own.decisions.empty()) figures.decisions = decisions_of(table, own);
  List<double> signed_weights(table.rows());
  for (Index row = 0; row < table.rows(); ++row) signed_weights[row] = (2 * own.outcomes[row] - 1) * table.weight(row);
  evaluation::Influences auc = evaluation::auc_influences(order, signed_weights);
  if (std::isnan(auc.value)) return auc;
  figures.separation = separation_of(ranked, evaluation::score_interval(auc));
  const bool has_two_sides = !table.rules.are_rivals() || table.outputs() == 2;
  figures.lift = lift_of(figures, /*seeks_others=*/has_two_sides && figures.observed > 0.5);
  return auc;
}

/// Measures one output. If it is a class that `quality` scores, its AUC joins `scored`.
LIMPID_DEFERRED
[[nodiscard]] OutputPerformance measure_output(const evaluation::Evaluation<>& table, Index output,
                                               evaluation::MeanOverClasses& scored) {
  using scoring::Family;
  const evaluation::OutputRows own = rows_to_rank(table, output);
  const List<math::Keyed> order = math::in_order(own.scores);
  const List<RankedRow> ranked = ranked_rows(table, own, order);
  const List<RankedRows> bands = cut_into_bands(ranked);

  Mean outcome;
  Mean residual;
  for (const RankedRow& row : ranked) {
    outcome.add(row.outcome, row.weight);
    residual.add(residual_of(row), row.weight);
  }
  OutputPerformance figures{.output = output,
                            .name = table.rules.meaning().class_of(output, table.outputs()),
                            .observed = outcome.value(),
                            .predicted = outcome.value() - residual.value(),
                            .mean_residual = residual.interval()};
  for (const RankedRows band : bands) {
    figures.bands.push_back(band_of(band, outcome.weight(), table.family() == Family::classes));
  }
  if (table.family() == Family::amounts) add_residuals(figures, bands);
  if (table.family() == Family::times) add_survival(figures, ranked, bands);
  if (table.family() == Family::classes) {
    const evaluation::Influences auc = add_class(figures, table, own, order, ranked);
    if (table.scored_output().value_or(output) == output) scored.add(auc);
  }
  return figures;
}

/// The confusion matrix of more classes would take over 8 MB.
inline constexpr Index most_confused_classes = 1000;

/// Adds the confusion matrix of a model that answers with the class itself, which may be one that no row has.
LIMPID_DEFERRED
void add_confusion_of_labels(Performance& result, const evaluation::Evaluation<>& table) {
  List<double> seen = DataView(table.predictions).column(0);
  seen.insert(seen.end(), table.scored_labels().begin(), table.scored_labels().end());
  const List<double> classes = scoring::distinct_values(seen);
  if (classes.size() > most_confused_classes) return;
  for (const double label : classes) result.classes.push_back(Schema::number_label(label));
  result.confusion = Matrix::Zero(classes.size(), classes.size());
  for (Index row = 0; row < table.rows(); ++row) {
    result.confusion(math::count_below(classes, table.truth(row)),
                     math::count_below(classes, table.predictions(row, 0))) += table.weight(row);
  }
}

/// Adds the confusion matrix, if each row gets one class. `result` has its outputs.
LIMPID_DEFERRED
void add_confusion(Performance& result, const evaluation::Evaluation<>& table) {
  if (table.predicts_labels()) return add_confusion_of_labels(result, table);
  const OutputMeaning meaning = table.rules.meaning();
  const std::optional<OutputPerformance::Decisions>& own = result.shown().decisions;
  if (!own || meaning.task == Task::multilabel || table.outputs() > most_confused_classes) return;
  result.classes = meaning.task == Task::anomaly ? List<std::string>{"-1", "1"} : meaning.classes;
  if (table.outputs() <= 2) {
    result.confusion = Matrix{{own->true_negatives, own->false_positives}, {own->false_negatives, own->true_positives}};
    if (table.outputs() == 2 && table.output == 0) result.confusion.reverseInPlace();
    return;
  }
  result.confusion = Matrix::Zero(table.outputs(), table.outputs());
  for (Index row = 0; row < table.rows(); ++row) {
    result.confusion(static_cast<Index>(table.truth(row)), table.largest_output(row)) += table.weight(row);
  }
}

LIMPID_ENTRY
Performance measure(const evaluation::Evaluation<>& evaluation, const Execution& execution) {
  if (!evaluation.quality) fail(evaluation.function, "there are no labels; give one for each row");
  List<Setting> settings;
  if (evaluation.cutoff) settings.emplace_back("cutoff", *evaluation.cutoff);
  Performance result{.quality = *evaluation.quality,
                     .metric = evaluation.chief_metric().name,
                     .cutoff = evaluation.cutoff,
                     .output = evaluation.output,
                     .about = evaluation.about("Performance", settings)};

  // The outputs take turns, so that the sums of their influences do not depend on the threads.
  Execution in_turn = execution;
  in_turn.threads = 1;
  evaluation::MeanOverClasses scored;
  parallel_for(evaluation.outputs(), in_turn, [&](Index output, Index /*worker*/) {
    if (!evaluation.has_labels_for(output) || evaluation.predicts_labels()) return;
    OutputPerformance figures = measure_output(evaluation, output, scored);
    const bool is_mirror = evaluation.rules.are_rivals() && evaluation.outputs() == 2 && output != evaluation.output;
    if (!is_mirror) result.outputs.push_back(std::move(figures));
  });

  result.score = evaluation.chief_metric().formula == scoring::Formula::auc
                     ? evaluation::score_interval(scored.mean())
                     : evaluation::ChiefMetric<>(evaluation).interval(first_indices(evaluation.rows()));
  result.constant = constant_quality(evaluation, result);
  result.skill = skill_of(evaluation, result);
  add_confusion(result, evaluation);
  return result;
}

LIMPID_ENTRY
Performance measure(const ModelRef& model, const DataView& data, const Labels& labels,
                    const PerformanceOptions& options) {
  const char* const function = "performance";
  constexpr double predictions_done = 0.7;  // This is their share of the progress.
  if (labels.size() == 0) fail(function, "there are no labels; give one for each row");
  const evaluation::Evaluation<> table(function, model, data, labels,
                                       {.output = options.output,
                                        .cutoff = options.cutoff,
                                        .weights = options.weights,
                                        .queries = options.queries,
                                        .execution = options.execution.stage(0, predictions_done)});
  refuse_option(function, options.cutoff && table.family() != scoring::Family::classes, "cutoff",
                "where the labels are no classes");
  return measure(table, options.execution.stage(predictions_done, 1));
}

}  // namespace limpid::detail::performance

namespace limpid {

LIMPID_ENTRY
const OutputPerformance& Performance::shown(std::optional<Index> other) const& {
  for (const OutputPerformance& own : outputs) {
    if (own.output == other.value_or(output)) return own;
  }
  detail::fail("Performance", "there are no figures for output ", other.value_or(output),
               outputs.empty() ? ", since the model answers with the class itself; see `confusion`"
                               : "; give it labels, or choose it with the option `output`");
}

}  // namespace limpid

#pragma once
#include <limpid/detail/periods/inputs.hpp>
#include <limpid/validation/periods.hpp>

// How two periods are compared. Each is an evaluation of the same model, and their rows are taken to be independent.
//
//   shift.hpp         The population stability index of counted bins, and its test.
//   inputs.hpp        Counts the rows in each input's bins.
//   periods_impl.hpp  The predictions, the quality and the contributions.
namespace limpid::detail::periods {

inline constexpr const char* function_name = "compare_periods";

inline void check_options(const char* function, const PeriodOptions& options) {
  require_at_least(function, "bins", options.bins, 2);
  require_at_least(function, "explained_rows", options.explained_rows, 0);
  require_at_least(function, "budget", options.budget, 0);
}

/// Returns the output that the evaluation shows, or of many classes the one whose mean has moved most.
LIMPID_DEFERRED
[[nodiscard]] Index followed_output(const Periods& periods) {
  const evaluation::Evaluation<>& earlier = *periods[0];
  if (earlier.asked_output || !earlier.rules.are_rivals() || earlier.outputs() == 2) return earlier.output;
  const auto mean_of = [](const evaluation::Evaluation<>& period, Index output) {
    return evaluation::mean_over(period, DataView(period.predictions).column(output)).value();
  };
  List<double> moves;
  for (Index k = 0; k < earlier.outputs(); ++k) moves.push_back(mean_of(*periods[1], k) - mean_of(earlier, k));
  return largest_by_size(moves, 1)[0];
}

LIMPID_DEFERRED
[[nodiscard]] DistributionShift shift_of_classes(const Periods& periods) {
  const OutputMeaning meaning = periods[0]->rules.meaning();
  List<Tally> tallies(periods[0]->outputs());
  for (Index k = 0; k < tallies.size(); ++k) tallies[k].name = meaning.classes.empty() ? concat(k) : meaning.classes[k];
  for (std::size_t period = 0; period < periods.size(); ++period) {
    const evaluation::Evaluation<>& own = *periods[period];
    for (Index row = 0; row < own.rows(); ++row) tallies[own.largest_output(row)].periods[period].add(own.weight(row));
  }
  return shift_of(std::move(tallies));
}

/// Fills in all that is about the followed output, but for the contributions.
LIMPID_DEFERRED
void add_predictions(PeriodComparison& result, const Periods& periods, Index bins) {
  using evaluation::mean_over;
  const evaluation::Evaluation<>& earlier = *periods[0];
  const evaluation::Evaluation<>& later = *periods[1];
  const evaluation::OutputRows before = earlier.of_output(result.output);
  const evaluation::OutputRows after = later.of_output(result.output);

  const evaluation::Binning<> binning(before.scores, earlier.weights, Feature{}, {.bins = bins});
  result.predictions =
      shift_of(tallies_of(binning, periods, binning.of_values(before.scores), binning.of_values(after.scores)));
  if (earlier.is_decided_by_largest() && earlier.outputs() > 2) result.classes = shift_of_classes(periods);
  result.mean_prediction =
      evaluation::contrast_of_means(mean_over(earlier, before.scores), mean_over(later, after.scores));
  result.prediction_deviation = evaluation::deviation_over(earlier, before.scores);
  result.cutoff = earlier.cutoff;
  if (!before.decisions.empty() && !after.decisions.empty()) {
    result.decision_rate =
        evaluation::contrast_of_shares(mean_over(earlier, before.decisions), mean_over(later, after.decisions));
  }
  if (before.outcomes.empty() || after.outcomes.empty() || earlier.family() != later.family()) return;
  const evaluation::Mean first = mean_over(earlier, before.outcomes);
  const evaluation::Mean second = mean_over(later, after.outcomes);
  if (earlier.family() == scoring::Family::amounts) result.outcome = evaluation::contrast_of_means(first, second);
  if (earlier.family() == scoring::Family::classes) result.outcome = evaluation::contrast_of_shares(first, second);
}

/// Explains a sample of each period against the earlier one. Returns how many rows the model predicted for that.
LIMPID_DEFERRED
Index add_contributions(PeriodComparison& result, const Periods& periods, const PeriodOptions& options,
                        const Execution& execution) {
  if (options.explained_rows == 0) return 0;
  const evaluation::Contributions<> contributions(
      *periods[0], {.scale = Scale::prediction, .budget = options.budget, .seed = options.seed});
  const Index count = std::min(options.explained_rows, contributions.most_rows() / 2);
  if (count == 0) return 0;

  Random random(options.seed, "explained rows");
  const List<Index> earlier = random.choose(periods[0]->rows(), count);
  const List<Index> later = random.choose(periods[1]->rows(), count);
  Matrix rows(earlier.size() + later.size(), periods[0]->data.cols());
  DataView(periods[0]->data.gather(earlier)).copy_to(rows.data());
  DataView(periods[1]->data.gather(later)).copy_to(rows.data() + earlier.size() * rows.cols());
  const ShapValues shap = contributions.explain(rows, execution);

  result.earlier_explained = earlier.size();
  result.later_explained = later.size();
  result.sampling_error = result.mean_prediction.difference.value;
  for (Index position = 0; position < result.players.size(); ++position) {
    std::array<evaluation::Mean, 2> values;
    std::array<evaluation::Mean, 2> sizes;
    for (Index i = 0; i < rows.rows(); ++i) {
      const std::size_t period = i < earlier.size() ? 0 : 1;
      const double weight = periods[period]->weight(period == 0 ? earlier[i] : later[i - earlier.size()]);
      const double value = shap.of_player(i, position, result.output);
      values[period].add(value, weight);
      sizes[period].add(std::abs(value), weight);
    }
    FeatureDrift& feature = result.features[position];
    feature.contribution = evaluation::contrast_of_means(values[0], values[1]);
    feature.importance = evaluation::contrast_of_means(sizes[0], sizes[1]);
    result.sampling_error -= feature.contribution.difference.value;
  }
  return evaluation::rows_predicted(contributions, shap);
}

LIMPID_ENTRY
PeriodComparison compare(const evaluation::Evaluation<>& earlier, const evaluation::Evaluation<>& later,
                         const PeriodOptions& options) {
  constexpr double share_of_inputs = 0.4;
  check_options(earlier.function, options);
  require_columns(earlier.function, "later period", later.data, earlier.data.cols());
  call::require_same_outputs(earlier.function, earlier.outputs(), later.outputs());

  const Periods periods{&earlier, &later};
  PeriodComparison result{.earlier_rows = earlier.rows(),
                          .later_rows = later.rows(),
                          .output = followed_output(periods),
                          .players = Players::grouped(earlier.schema, earlier.data.cols())};
  result.features =
      drift_of_inputs(periods, result.players, options.bins, stage(options.execution, 0, share_of_inputs));
  add_predictions(result, periods, options.bins);
  result.quality = evaluation::contrast_quality(earlier, later, /*are_same_rows=*/false);
  const Index predicted = add_contributions(result, periods, options, stage(options.execution, share_of_inputs, 1));
  if (result.earlier_explained == 0 && options.execution.progress) options.execution.progress(1);
  result.about = earlier.about("Comparison of periods", {{"later rows", later.rows()}, {"bins", options.bins}},
                               options.seed, later.rows() + predicted);
  return result;
}

LIMPID_ENTRY
PeriodComparison compare_tables(const ModelRef& model, const DataView& earlier, const DataView& later,
                                const PeriodOptions& options) {
  constexpr double share_of_a_table = 0.15;
  check_options(function_name, options);
  require_rows(function_name, "later period", later);
  require_columns(function_name, "later period", later, earlier.cols());
  refuse_option(function_name, !options.queries.empty() && options.labels.size() == 0, "queries", "without `labels`");
  refuse_option(function_name, !options.later_queries.empty() && options.later_labels.size() == 0, "later_queries",
                "without `later_labels`");
  evaluation::Question question{.output = options.output,
                                .cutoff = options.cutoff,
                                .weights = options.weights,
                                .queries = options.queries,
                                .schema = options.schema,
                                .execution = stage(options.execution, 0, share_of_a_table)};
  const evaluation::Evaluation<> first(function_name, model, earlier, options.labels, question);
  question.weights = options.later_weights;
  question.queries = options.later_queries;
  question.execution = stage(options.execution, share_of_a_table, 2 * share_of_a_table);
  // The first evaluation's model states what its outputs were found to mean, so both periods read them alike.
  const evaluation::Evaluation<> second("compare_periods: the later period", first.model, later, options.later_labels,
                                        question);
  return compare(first, second,
                 {.bins = options.bins,
                  .explained_rows = options.explained_rows,
                  .budget = options.budget,
                  .seed = options.seed,
                  .execution = stage(options.execution, 2 * share_of_a_table, 1)});
}

}  // namespace limpid::detail::periods

#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/importance/shuffles.hpp>
#include <limpid/detail/importance/trial_scorer.hpp>
#include <limpid/detail/scoring/model_request.hpp>
#include <limpid/global/importance.hpp>

// The entry point of `permutation_importance`. shuffles.hpp says how the engine works.
namespace limpid::detail::importance {

/// Turns the trials' scores into each player's importances.
LIMPID_DEFERRED
[[nodiscard]] Importance compare_scores(const char* function, const List<double>& scores, Trials trials,
                                        const Metric& metric, Comparison comparison) {
  constexpr double rounding_error = 1e-14;  // A perfect score, summed from weights, misses 1 by about this much.
  const bool is_ratio = comparison == Comparison::ratio;
  const double baseline = scores[Trials::baseline];
  const double before = metric.error(baseline);
  if (is_ratio && !(before > rounding_error)) {
    fail(function, metric.name(), " is ", baseline,
         " before any shuffle, which leaves no error to divide by; use Comparison::difference");
  }

  Importance result{.repeats = Matrix(trials.players, trials.repeats), .baseline = baseline};
  List<double> changes(trials.repeats);
  for (Index player = 0; player < trials.players; ++player) {
    for (Index repeat = 0; repeat < trials.repeats; ++repeat) {
      const double after = metric.error(scores[trials.number(repeat, player)]);
      changes[repeat] = is_ratio ? after / before : after - before;
      result.repeats(player, repeat) = changes[repeat];
    }
    result.mean.push_back(math::mean(changes));
    result.sd.push_back(math::standard_deviation(changes));
  }
  return result;
}

/// A metric of any kind, ready to score the counted rows.
struct ChosenMetric {
  Metric metric;
  std::function<double(const Matrix&)> score;
  OutputMeaning meaning;
  std::optional<double> cutoff;
};

/// A function of the user's own gets numbers as they were given, and words as positions among the classes.
LIMPID_DEFERRED
[[nodiscard]] ChosenMetric own_metric(const Metric& metric, const scoring::Request& request,
                                      const scoring::CountedRows<>& rows) {
  scoring::refuse_idle_options(request, rows, {});
  if (request.output) checked_index(request.function, "output", *request.output, request.outputs);
  scoring::require_label_columns_fit(request, {request.meaning, request.outputs, request.function});
  List<double> labels = rows.labels;
  if (rows.has_words()) {
    const List<std::string>& classes = request.meaning.classes;
    const scoring::MatchedClasses matched =
        classes.empty() ? scoring::match_nameless(request.function, rows, std::max<Index>(2, request.outputs), false)
                        : scoring::match_named(request.function, rows, classes);
    labels = scoring::by_row(rows, matched.positions);
  }
  const auto score = [metric, labels, &rows](const Matrix& answers) { return metric(labels, answers, rows.weights); };
  return {.metric = metric, .score = score, .meaning = request.meaning, .cutoff = {}};
}

/// Prepares the built-in metric that was asked for, or else the default.
LIMPID_DEFERRED
[[nodiscard]] ChosenMetric builtin_metric(const std::optional<BuiltinMetric>& asked, const scoring::Request& request,
                                          const scoring::CountedRows<>& rows) {
  const auto subject = std::make_shared<const scoring::Subject<>>(request, rows, asked);
  const BuiltinMetric metric = asked ? *asked : subject->default_metric();
  const scoring::Scorer<> scorer(*subject, metric);
  scoring::refuse_idle_options(request, rows, {metric});
  const auto score = [subject, scorer, metric](const Matrix& answers) {
    const double value = scorer(answers);
    if (!std::isfinite(value)) fail(subject->function(), metric.name, " came out as ", value);
    return value;
  };
  return {.metric = metric, .score = score, .meaning = scorer.meaning(), .cutoff = scorer.cutoff()};
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Setting> settings_of(const ChosenMetric& chosen, const ImportanceOptions& options,
                                                    const scoring::CountedRows<>& rows) {
  List<Setting> settings{{"metric", chosen.metric.name()},
                         {"comparison", options.comparison == Comparison::ratio ? "ratio" : "difference"},
                         {"repeats", options.repeats},
                         {"rows", rows.numbers.size()}};
  if (options.conditional_bins > 0) settings.emplace_back("conditional bins", options.conditional_bins);
  if (chosen.cutoff) settings.emplace_back("cutoff", *chosen.cutoff);
  scoring::add_settings(settings, options, rows);
  return settings;
}

LIMPID_ENTRY
Importance permutation_importance(const ModelRef& model, const DataView& all_data, const Labels& labels,
                                  const std::optional<Metric>& metric, const ImportanceOptions& options) {
  const char* const function = "permutation_importance";
  require_rows(function, "data", all_data);
  require_at_least(function, "repeats", options.repeats, 1);
  require_at_least(function, "conditional_bins", options.conditional_bins, 0);
  if (all_data.rows() > std::numeric_limits<Donors::value_type>::max()) {
    fail(function, all_data.rows(), " rows are above the limit of 2^31");
  }
  const scoring::CountedRows<> rows(function, all_data.rows(), scoring::scored_labels(function, labels, options.output),
                                    options.weights, options.queries);
  const DataView data = scoring::only_rows(all_data, rows.numbers);
  const call::ModelCalls<> calls(function, model, data, options.schema);
  const std::optional<BuiltinMetric> builtin = metric ? metric->builtin() : std::nullopt;
  if (const std::string obstacle = builtin ? scoring::obstacle_in_labels(*builtin, rows) : ""; !obstacle.empty()) {
    fail(function, metric->name(), " does not suit: ", obstacle);
  }

  scoring::Predictions<> predictions(calls, without_progress(options.execution));
  const scoring::Request request = scoring::request_for(calls, labels, options, predictions);
  const ChosenMetric chosen =
      metric && !builtin ? own_metric(*metric, request, rows) : builtin_metric(builtin, request, rows);

  const Players players = Players::grouped(calls.schema(), data.cols());
  List<double> unequal_weights = correlation::unless_equal(rows.weights);
  const DescribedTable table{.data = data,
                             .weights = std::move(unequal_weights),
                             .schema = calls.schema(),
                             .missing_value = calls.description().missing_value};
  const Shuffles<> shuffles(table, players, options.conditional_bins, options.seed,
                            without_progress(options.execution));
  const Trials trials{.repeats = options.repeats, .players = players.size()};
  const List<double> scores =
      TrialScorer<>(calls, players, shuffles, trials, options.output).run(chosen.score, options.execution);

  Importance result = compare_scores(function, scores, trials, chosen.metric, options.comparison);
  result.players = players;
  result.relatives = shuffles.relatives();
  result.about = calls.about("Permutation importance", settings_of(chosen, options, rows), options.seed);
  result.about.meaning = chosen.meaning;
  return result;
}

}  // namespace limpid::detail::importance

namespace limpid {

LIMPID_ENTRY
FeatureImportance Importance::operator[](const FeatureKey& feature) const {
  const Index position = players.position(feature);
  return {.mean = mean[position],
          .sd = sd[position],
          .relative = relatives.empty() ? detail::importance::no_relative : relatives[position]};
}

}  // namespace limpid

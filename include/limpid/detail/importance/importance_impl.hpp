#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/importance/shuffles.hpp>
#include <limpid/detail/importance/trial_scorer.hpp>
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

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Setting> settings_of(const Metric& metric, const ImportanceOptions& options,
                                                    Index rows) {
  List<Setting> settings{{"metric", metric.name()},
                         {"comparison", options.comparison == Comparison::ratio ? "ratio" : "difference"},
                         {"repeats", options.repeats},
                         {"rows", rows}};
  if (options.conditional_bins > 0) settings.emplace_back("conditional bins", options.conditional_bins);
  if (options.output) settings.emplace_back("output", *options.output);
  return settings;
}

LIMPID_ENTRY
Importance permutation_importance(const ModelRef& model, const DataView& data, const Values& labels,
                                  const Metric& metric, const ImportanceOptions& options) {
  const char* const function = "permutation_importance";
  const call::ModelCalls<> calls(function, model, data, options.schema);
  require_one_per_row(function, "labels", labels, data.rows());
  require_at_least(function, "repeats", options.repeats, 1);
  require_at_least(function, "conditional_bins", options.conditional_bins, 0);
  if (data.rows() > std::numeric_limits<Donors::value_type>::max()) {
    fail(function, data.rows(), " rows are above the limit of 2^31");
  }
  const List<double> weights = weight_shares(function, options.weights, data.rows());
  metric.check_labels(labels, weights);
  if (options.output) checked_index(function, "output", *options.output, calls.outputs());

  const Players players = Players::grouped(calls.schema(), data.cols());
  Shuffles<> shuffles{.data = data, .seed = options.seed, .bins = options.conditional_bins};
  if (options.conditional_bins > 0) {
    shuffles.relatives = find_relatives(data, players, without_progress(options.execution));
  }
  const Trials trials{.repeats = options.repeats, .players = players.size()};
  const auto score = [&](const Matrix& predictions) { return metric(labels, predictions, weights); };
  const List<double> scores =
      TrialScorer<>(calls, players, shuffles, trials, options.output).run(score, options.execution);

  Importance result = compare_scores(function, scores, trials, metric, options.comparison);
  result.players = players;
  result.relatives = shuffles.relatives;
  result.about = calls.about("Permutation importance", settings_of(metric, options, data.rows()), options.seed);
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

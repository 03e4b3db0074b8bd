#pragma once
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/study/samples.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/report/validation_report.hpp>

// The report's results about features. Each function fits its method's rows to a budget, and returns nothing if that
// pays for too few. The limits trade the figures' precision against the time that a report takes.
namespace limpid::detail::study {

/// No method gets more rows than this, nor a table of more values, which take 32 MiB.
inline constexpr Index most_sampled_rows = 20'000;
inline constexpr Index most_sampled_values = Index{1} << 22;

/// Returns how many rows a budget pays for, if each costs `cost`, or 0 if those would say nothing.
LIMPID_DEFERRED
[[nodiscard]] Index rows_within(const evaluation::Evaluation<>& table, Index budget, Index cost,
                                Index most = most_sampled_rows) {
  constexpr Index fewest = 20;
  constexpr Index plenty_for_any_width = 200;
  most = std::min({most, table.rows(), std::max(plenty_for_any_width, most_sampled_values / table.data.cols())});
  return budget / cost >= std::min(fewest, most) ? std::min(most, budget / cost) : 0;
}

/// Returns, for each of the players, whether the model may read any of its columns.
LIMPID_DEFERRED
[[nodiscard]] List<char> may_be_read(const evaluation::Evaluation<>& table, const Players& players) {
  const List<char> is_read = call::ModelCalls<>(table.function, table.model, table.data.row(0), Schema()).may_read();
  List<char> flags;
  for (const Group& player : players) {
    const auto reads = [&](Index column) { return is_read[column] != 0; };
    flags.push_back(static_cast<char>(std::any_of(player.features.begin(), player.features.end(), reads)));
  }
  return flags;
}

LIMPID_DEFERRED
[[nodiscard]] std::optional<Importance> measure_importance(const evaluation::Evaluation<>& table, Index budget,
                                                           std::uint64_t seed, const Execution& execution) {
  constexpr Index fewest_repeats = 3;
  constexpr Index most_repeats = 10;
  constexpr Index enough_shuffled_rows = 60'000;  // For each feature. Further repeats would not change a ranking.
  const Index players = Players::grouped(table.schema, table.data.cols()).size();
  const Index rows = rows_within(table, budget, players * fewest_repeats + 1);
  if (rows == 0) return std::nullopt;
  const Sample sample = labelled_sample(table, rows, seed);
  const bool labels_vary = scoring::distinct_values(sample.labels.numbers()).size() > 1;
  if (!labels_vary) return std::nullopt;

  const Index repeats = std::min((budget / rows - 1) / players, enough_shuffled_rows / rows);
  const bool needs_cutoff = table.chief_metric().formula == scoring::Formula::accuracy;
  return permutation_importance(table.model, sample.data, sample.labels, table.chief_metric(),
                                {.repeats = std::clamp(repeats, fewest_repeats, most_repeats),
                                 .output = table.scored_output(),
                                 .weights = sample.weights,
                                 .queries = sample.queries,
                                 .cutoff = needs_cutoff ? table.quality->cutoff : std::nullopt,
                                 .seed = seed,
                                 .execution = execution});
}

LIMPID_DEFERRED
[[nodiscard]] Correlations measure_correlations(const evaluation::Evaluation<>& table, std::uint64_t seed,
                                                const Execution& execution) {
  constexpr Index most_products = Index{1} << 33;  // This many take about a second.
  constexpr Index fewest_rows = 200;               // Chance then stays far below a correlation worth listing.
  constexpr Index most_features = 500;             // Those of the strongest pairs are kept.
  const Index cost = table.data.cols() * table.data.cols();
  const Sample sample =
      plain_sample(table, rows_within(table, std::max(most_products, fewest_rows * cost), cost), seed);
  return correlations(sample.data, {.kind = Correlation::spearman,
                                    .schema = table.schema,
                                    .weights = sample.weights,
                                    .missing_value = table.model.description().missing_value,
                                    .max_features = most_features,
                                    .execution = execution});
}

/// Returns the curves of as many of the `ranked` columns as the budget pays for, in their order.
LIMPID_DEFERRED
[[nodiscard]] List<ValidationReport::Effect> measure_effects(const evaluation::Evaluation<>& table, List<Index> ranked,
                                                             Index budget, std::uint64_t seed,
                                                             const Execution& execution) {
  constexpr Index most_features = 600;  // The page has room for the pictures of no more.
  constexpr Index points = 30;
  constexpr Index most_levels = 60;  // A chart can show no more, and each costs a prediction of every row.
  constexpr Index points_of_special_values = 10;
  constexpr Index ale_cost = 4;  // Predictions for each row, at most.
  constexpr Index ale_rows_per_swept_row = 8;
  constexpr Index fewest_swept_rows = 20;
  constexpr Index most_swept_rows = 1000;
  constexpr Index ice_curves = 30;

  const auto cost_of = [&](Index column) {
    const bool has_levels =
        table.schema[column].kind == Kind::categorical || columns::one_hot_group_of(table.schema, column);
    return (has_levels ? most_levels : points) + points_of_special_values + ale_cost * ale_rows_per_swept_row;
  };
  Index cost = 0;
  Index paid = 0;
  while (paid < std::min(ranked.size(), most_features) &&
         (cost + cost_of(ranked[paid])) * fewest_swept_rows <= budget) {
    cost += cost_of(ranked[paid++]);
  }
  if (paid == 0) return {};
  const Index swept_rows = std::min(most_swept_rows, budget / cost);
  const Sample stepped = plain_sample(table, rows_within(table, swept_rows * ale_rows_per_swept_row, 1), seed);
  const Sample swept = plain_sample(table, swept_rows, seed);

  List<ValidationReport::Effect> effects(paid);
  parallel_for(paid, execution, [&](Index i, Index /*worker*/) {
    const Execution alone = serial(execution);
    effects[i].dependence = partial_dependence(table.model, swept.data, ranked[i],
                                               {.grid = {.points = points, .levels = most_levels},
                                                .curves = ice_curves,
                                                .weights = swept.weights,
                                                .execution = alone});
    effects[i].ale = ale(table.model, stepped.data, ranked[i], {.weights = stepped.weights, .execution = alone});
  });
  return effects;
}

/// Returns whether the feature was moved, and no prediction moved with it.
LIMPID_DEFERRED
[[nodiscard]] bool has_no_effect(const ValidationReport::Effect& effect) {
  if (!effect.ale || effect.ale->is_constant) return false;
  for (const Matrix& curves : effect.dependence.ice) {
    for (Index i = 0; i < curves.size(); ++i) {
      if (curves.data()[i] != curves(i / curves.cols(), 0)) return false;
    }
  }
  const auto is_zero = [](double value) { return value == 0; };
  const Matrix& steps = effect.ale->effects;
  return std::all_of(steps.data(), steps.data() + steps.size(), is_zero) &&
         std::all_of(effect.ale->missing_effect.begin(), effect.ale->missing_effect.end(), is_zero);
}

/// Measures on the model's margin if it has one, since a link alone makes all features seem to interact.
LIMPID_DEFERRED
[[nodiscard]] std::optional<InteractionStrength> measure_interactions(const evaluation::Evaluation<>& table,
                                                                      Index budget, std::uint64_t seed,
                                                                      const Execution& execution) {
  constexpr Index strongest = 6;
  constexpr Index pairs = strongest * (strongest - 1) / 2;
  constexpr Index most_rows = 300;
  const Index sweeps = columns::players_of_variables(table.schema, table.data.cols()).size() + pairs + 1;
  const Index rows = rows_within(table, static_cast<Index>(std::sqrt(math::ratio(budget, sweeps))), 1, most_rows);
  if (rows < 2 || table.data.cols() < 2) return std::nullopt;
  const ModelRef model = has_margin(table.model.description()) ? margin_of(table.model) : table.model;
  const Sample sample = plain_sample(table, rows, seed);
  return interaction_strength(
      model, sample.data, {.sample = rows, .strongest = strongest, .weights = sample.weights, .execution = execution});
}

/// Returns the joint effects of the pairs.
LIMPID_DEFERRED
[[nodiscard]] List<Surface> measure_surfaces(const evaluation::Evaluation<>& table, const List<FeaturePair>& pairs,
                                             Index budget, std::uint64_t seed, const Execution& execution) {
  constexpr Index points = 12;
  constexpr Index most_points = points + 10;  // Special values get points of their own.
  constexpr Index most_rows = 300;
  List<Surface> surfaces;
  const Index cost = std::max<Index>(1, pairs.size()) * most_points * most_points;
  const Index rows = rows_within(table, budget, cost, most_rows);
  if (rows == 0) return surfaces;
  const Sample sample = plain_sample(table, rows, seed);
  const Grid grid{.points = points, .levels = points};
  for (const FeaturePair& pair : pairs) {
    surfaces.push_back(pair_dependence(table.model, sample.data, pair,
                                       {.first_grid = grid,
                                        .second_grid = grid,
                                        .weights = sample.weights,
                                        .execution = nth_stage(execution, surfaces.size(), pairs.size())}));
  }
  return surfaces;
}

}  // namespace limpid::detail::study

#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/core/random.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/games/game_options.hpp>
#include <limpid/detail/games/table_masker.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/shap/faithfulness.hpp>

namespace limpid {
namespace detail::games {

inline constexpr const char* faithfulness_name = "faithfulness";

LIMPID_DEFERRED
void require_values_of(const Players& players, const ExplainedValues& given) {
  if (given.values.size() != given.outputs * players.size()) {
    fail(faithfulness_name, "there are ", given.values.size() / std::max<Index>(given.outputs, 1), " values for ",
         players.size(), " players; give the game, schema and masking that were explained");
  }
  require_one_per_row(faithfulness_name, "values", given.values, given.values.size());
  for (Index p = 0; p < std::min(players.size(), given.players.size()); ++p) {
    if (given.players[p].features == players[p].features) continue;
    fail(faithfulness_name, "the values are of '", given.players[p].name, "' where the game has '", players[p].name,
         "'; give the game, schema and masking that were explained");
  }
}

/// Takes the worths of the two ends on the scale that `meaning` describes.
LIMPID_DEFERRED
[[nodiscard]] Index followed_output(const OutputMeaning& meaning, const Matrix& ends, const ExplainedValues& given,
                                    const std::optional<ClassKey>& asked) {
  const Index outputs = ends.cols();
  if (given.outputs != 1 && given.outputs != outputs) {
    fail(faithfulness_name, "the values are of ", given.outputs, " outputs, but the game has ", outputs);
  }
  const OutputRules rules(meaning, ends, faithfulness_name);
  std::optional<Index> output = given.output;
  if (asked) output = asked->is_label() ? rules.find_class(*asked) : asked->position();
  if (asked && asked->is_label() && outputs == 1) {
    if (output != 1)
      fail(faithfulness_name, "the model's one output is not about '", asked->label(), "'; leave it out");
    output = 0;
  }
  if (given.output && output != given.output) {
    fail(faithfulness_name, "the values explain output ", *given.output, "; leave the option `output` out");
  }
  return rules.output(output, Row(ends.data() + outputs, static_cast<std::size_t>(outputs)));
}

/// Returns the players from the largest value down, with tied ones in a random order.
LIMPID_DEFERRED
[[nodiscard]] List<Index> falling_order(const double* values, Index players, Random random) {
  const List<Index> shuffled = random.permutation(players);
  List<double> keys;
  for (const Index player : shuffled) keys.push_back(values[player]);
  List<Index> order = largest(keys, players);
  for (Index& entry : order) entry = shuffled[entry];
  return order;
}

LIMPID_DEFERRED
[[nodiscard]] double mean_height(const List<Index>& counts, const List<double>& curve) {
  double area = 0;
  for (Index i = 1; i < counts.size(); ++i) {
    area += math::ratio(counts[i] - counts[i - 1], counts.back()) * std::midpoint(curve[i - 1], curve[i]);
  }
  return area;
}

LIMPID_DEFERRED
[[nodiscard]] Faithfulness trace_curves(const Game& game, const ExplainedValues& given,
                                        const FaithfulnessOptions& options) {
  require_at_least(faithfulness_name, "steps", options.steps, 1);
  require_at_least(faithfulness_name, "random_orders", options.random_orders, 0);
  CoalitionCalls calls(faithfulness_name, game, options.scale);
  require_values_of(game.players, given);
  const Index players = game.players.size();
  const Index steps = std::min(options.steps, players);
  const Matrix ends = calls.end_worths(options.execution);
  const Random random(options.seed, faithfulness_name, options.execution.first_row);

  Faithfulness result;
  result.players = game.players;
  result.output = followed_output(calls.about("", {}).meaning, ends, given, options.output);
  const Index first_value = given.outputs > 1 ? result.output * players : 0;
  result.order = falling_order(given.values.data() + first_value, players, random);
  for (Index step = 0; step <= steps; ++step) result.counts.push_back((step * players + steps / 2) / steps);

  const Index curves = 2 + options.random_orders;
  const auto trace = [&](Index number, const List<Index>& order, bool joins) {
    List<Index> rank(players);
    for (Index place = 0; place < players; ++place) rank[order[place]] = place;
    const auto make = [&](Index step, std::span<double> coalition) {
      std::transform(calls.active().begin(), calls.active().end(), coalition.begin(),
                     [&](Index player) { return (rank[player] < result.counts[step + 1]) == joins ? 1.0 : 0.0; });
    };
    List<double> curve(steps + 1, ends(joins ? 0 : 1, result.output));
    curve.back() = ends(joins ? 1 : 0, result.output);
    if (steps == 1) return curve;
    const Matrix worths = calls.worths(steps - 1, make, nth_stage(options.execution, number, curves));
    for (Index step = 1; step < steps; ++step) curve[step] = worths(step - 1, result.output);
    return curve;
  };
  result.deletion = trace(0, result.order, /*joins=*/false);
  result.insertion = trace(1, result.order, /*joins=*/true);
  result.deletion_area = mean_height(result.counts, result.deletion);
  result.insertion_area = mean_height(result.counts, result.insertion);

  List<double> areas;
  for (Index number = 2; number < curves; ++number) {
    const List<double> curve = trace(number, random.fork(number).permutation(players), /*joins=*/true);
    areas.push_back(mean_height(result.counts, curve));
    result.random_insertion.resize(curve.size());
    for (Index i = 0; i < curve.size(); ++i) {
      result.random_insertion[i] += curve[i] / static_cast<double>(options.random_orders);
    }
  }
  if (!areas.empty()) result.random_area = math::mean(areas);
  if (areas.size() > 1) result.random_area_error = math::standard_deviation(areas) / std::sqrt(areas.size() - 1);

  List<Setting> settings;
  if (!given.method.empty()) settings.emplace_back("of", given.method);
  settings.emplace_back("steps", steps);
  if (!areas.empty()) settings.emplace_back("random orders", areas.size());
  if (ends.cols() > 1) settings.emplace_back("output", result.output);
  result.about = calls.about("Deletion and insertion", settings, options.seed);
  if (options.execution.progress) options.execution.progress(1);
  return result;
}

LIMPID_ENTRY
Faithfulness faithfulness_of_row(const ModelRef& model, const DataView& row, const DataView& background,
                                 const ExplainedValues& values, const FaithfulnessOptions& options) {
  const auto masker = make_masker(faithfulness_name, model, background, options);
  const Game game = TableMasker<>::game(masker, row);
  require_other_background(faithfulness_name, row, masker->background().table, BackgroundUse::baseline);
  return trace_curves(game, values, options);
}

}  // namespace detail::games

LIMPID_ENTRY
ExplainedValues::ExplainedValues(const ShapValues& shap, std::optional<Index> row)
    : outputs(shap.outputs()), players(shap.players), method(shap.about.method) {
  const char* const function = detail::games::faithfulness_name;
  if (!row && shap.rows() > 1) {
    detail::fail(function, "the SHAP values have ", shap.rows(), " rows; say which, as in {shap, 0}");
  }
  const Index width = shap.values.cols();
  const Index first = detail::checked_index(function, "row", row.value_or(0), shap.rows()) * width;
  values.insert(values.end(), shap.values.data() + first, shap.values.data() + first + width);
}

LIMPID_ENTRY
Faithfulness faithfulness(const Game& game, const ExplainedValues& values, const FaithfulnessOptions& options) {
  namespace games = detail::games;
  const Game played = games::with_options(games::faithfulness_name, game, options.masking, options.schema);
  return games::trace_curves(played, values, options);
}

}  // namespace limpid

#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/wording.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/report/validation_report.hpp>
#include <limpid/shap/summaries.hpp>

// This folder reads a report's results as a validator would. It calls no model and writes no markup.
//
//   drivers.hpp        Joins what the results say about each feature, and ranks features and pairs.
//   usage.hpp          Findings about which features the model uses.
//   findings_impl.hpp  All findings of a report.
//
// Each of the other files has the findings of the result that it is named after.
namespace limpid::detail::findings {

inline constexpr const char* report_function = "ValidationReport";

/// All that a report knows about one feature or one-hot group. It points into the report. A figure is NaN, and a
/// pointer null, where the report has none.
struct FeatureFacts {
  Group variable{};
  bool is_sensitive = false;
  bool is_unused = false;  ///< It is among the report's `unused` or `idle`.
  bool is_idle = false;
  Index output = 0;  ///< The one that its pictures are drawn for.
  /// The name of the larger group that `contribution` and `importance` belong to, if they are not its own.
  std::string group{};
  double contribution = missing;  ///< Its mean absolute SHAP value.
  double share = missing;         ///< That over the sum of all players'.
  double importance = missing;
  double interaction = missing;  ///< Friedman's H squared.
  const FeatureProfile* profile = nullptr;
  const ValidationReport::Effect* effect = nullptr;
  const Monotonicity* direction = nullptr;
  const FeatureDrift* drift = nullptr;

  [[nodiscard]] Index column() const { return *std::min_element(variable.features.begin(), variable.features.end()); }
};

/// Returns the outputs that features are ranked by.
LIMPID_DEFERRED
[[nodiscard]] List<Index> ranked_outputs(const ValidationReport& report) {
  return report.covers_all_outputs ? first_indices(report.outputs) : List<Index>{report.output};
}

/// Returns an entry for each variable that some result is about, and fills `place` with each column's entry or -1.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<FeatureFacts> list_variables(const ValidationReport& report, List<Index>& place) {
  List<FeatureFacts> all;
  const auto add = [&](const Players& own) {
    const Players players = svg::shown_players(report_function, own, report.schema);
    const Schema schema = players.schema();
    for (const Group& player : players) {
      const List<Index>& columns = player.features;
      place.resize(std::max(place.size(), *std::max_element(columns.begin(), columns.end()) + 1), -1);
      if (std::any_of(columns.begin(), columns.end(), [&](Index j) { return place[j] >= 0; })) continue;
      for (const Index j : columns) place[j] = all.size();
      const bool is_sensitive =
          std::any_of(columns.begin(), columns.end(), [&](Index j) { return schema[j].sensitive; });
      all.push_back({.variable = player, .is_sensitive = is_sensitive, .output = report.output});
    }
  };
  add(report.profiles.players);
  for (const ValidationReport::Effect& effect : report.effects) {
    if (all.empty() || report.profiles.empty()) add(effect.dependence.players);
  }
  if (report.shap) add(report.shap->players);
  if (report.importance) add(report.importance->players);
  return all;
}

LIMPID_DEFERRED
LIMPID_COLD void add_contributions(const ValidationReport& report, List<FeatureFacts>& all) {
  const ShapValues& shap = *report.shap;
  const List<Index> outputs = ranked_outputs(report);
  List<List<double>> sizes;
  double total = 0;
  for (const Index k : outputs) total += math::sum(sizes.emplace_back(mean_absolute(shap, k)));
  for (FeatureFacts& facts : all) {
    const Index player = shap.players.holding(facts.column());
    if (player < 0) continue;
    if (shap.players[player].features.size() > facts.variable.features.size()) facts.group = shap.players[player].name;
    List<double> by_output;
    for (const List<double>& of_output : sizes) by_output.push_back(of_output[player]);
    facts.contribution = math::mean(by_output);
    facts.share = total > 0 ? math::sum(by_output) / total : 0;
    if (facts.contribution > 0) facts.output = outputs[largest(by_output, 1)[0]];
  }
}

/// Returns the facts of every feature, from the largest contribution down, or else from the largest importance.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<FeatureFacts> ranked_features(const ValidationReport& report) {
  List<Index> place;
  List<FeatureFacts> all = list_variables(report, place);
  FeatureFacts elsewhere;  // It takes what is said about columns that have no entry.
  const auto at = [&](Index column) -> FeatureFacts& {
    return column >= 0 && column < place.size() && place[column] >= 0 ? all[place[column]] : elsewhere;
  };
  for (const FeatureProfile& profile : report.profiles) at(profile.players[0].features[0]).profile = &profile;
  for (const ValidationReport::Effect& effect : report.effects) at(effect.dependence.feature).effect = &effect;
  for (const Monotonicity& direction : report.directions) at(direction.feature).direction = &direction;
  for (const Index column : report.unused) at(column).is_unused = true;
  for (const Index column : report.idle) at(column).is_unused = at(column).is_idle = true;
  if (report.shap) add_contributions(report, all);

  List<double> sizes;
  for (FeatureFacts& facts : all) {
    const auto player_in = [&](const auto& result) { return result ? result->players.holding(facts.column()) : -1; };
    if (const Index p = player_in(report.importance); p >= 0) facts.importance = report.importance->mean[p];
    if (const Index p = player_in(report.interactions); p >= 0) {
      facts.interaction = report.interactions->of_feature(facts.column(), facts.output);
    }
    if (const Index p = player_in(report.periods); p >= 0) facts.drift = &report.periods->features[p];
    const double size = report.shap ? facts.contribution : facts.importance;
    sizes.push_back(std::isnan(size) ? -infinity : size);
  }
  List<FeatureFacts> ranked;
  for (const Index i : largest(sizes, sizes.size())) ranked.push_back(std::move(all[i]));
  return ranked;
}

/// Two features that act together, on the output where they do so most.
struct StrongPair {
  FeaturePair columns{};
  Index output = 0;
  double share = 0;  ///< Friedman's H squared.
  double size = 0;   ///< The SD of what the single effects miss.
};

/// Returns the measured pairs whose interaction is more than a trace, the largest first.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<StrongPair> strong_pairs(const ValidationReport& report) {
  constexpr double least_share = 0.005;
  if (!report.interactions) return {};
  const InteractionStrength& strength = *report.interactions;
  List<StrongPair> pairs;
  for (const FeaturePair& columns : strength.pairs) {
    StrongPair best{.columns = columns};
    for (const Index k : ranked_outputs(report)) {
      const StrongPair own{columns, k, strength.of_pair(columns, k), strength.pair_size(columns, k)};
      if (own.share >= least_share && own.size > best.size) best = own;
    }
    if (best.size > 0) pairs.push_back(best);
  }
  math::sort_by(pairs, [](const StrongPair& pair) { return -pair.size; });
  return pairs;
}

/// Returns how the output follows a feature, in a few words such as "higher raises it", or "" if that is not known.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string trend_of(const FeatureFacts& facts, const Schema& schema) {
  constexpr double slight = 0.3;  // A curve has one direction if it turns back by no more than this share of its way.
  if (facts.effect == nullptr || !facts.effect->ale || facts.is_unused) return "";
  const AleCurve& curve = *facts.effect->ale;
  const Feature feature = svg::shown_feature(report_function, curve.description, curve.feature, curve.players, schema);
  List<double> values;
  List<double> effects;
  for (Index i = 0; i < curve.edges.size(); ++i) {
    if (std::find(curve.apart.begin(), curve.apart.end(), curve.edges[i]) != curve.apart.end()) continue;
    values.push_back(curve.edges[i]);
    effects.push_back(curve.effects(i, checked_index(report_function, "output", facts.output, curve.effects.cols())));
  }
  if (effects.size() < 2) return "";
  const auto [lowest, highest] = std::minmax_element(effects.begin(), effects.end());
  if (*lowest == *highest) return "";
  if (feature.kind == Kind::categorical) {
    return concat("highest for ", text::value_text(feature, values[highest - effects.begin()]), ", lowest for ",
                  text::value_text(feature, values[lowest - effects.begin()]));
  }
  double least = effects[0];
  double most = effects[0];
  double rise = 0;
  double fall = 0;
  for (const double effect : effects) {
    least = std::min(least, effect);
    most = std::max(most, effect);
    rise = std::max(rise, effect - least);
    fall = std::max(fall, most - effect);
  }
  if (std::min(rise, fall) > slight * std::max(rise, fall)) return "goes both ways";
  return rise > fall ? "more raises it" : "more lowers it";
}

}  // namespace limpid::detail::findings

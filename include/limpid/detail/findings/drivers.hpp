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

/// The points of a curve that lie on the feature's scale, in rising order.
struct CurvePoints {
  List<double> values{};
  List<double> effects{};

  [[nodiscard]] double trend() const { return math::correlation(math::ranks(values), effects); }

  /// Returns the largest rise from a point to any later one, or with a `sign` of -1 the largest fall.
  [[nodiscard]] double largest_move(double sign) const {
    double lowest = infinity;
    double move = 0;
    for (const double effect : effects) {
      lowest = std::min(lowest, sign * effect);
      move = std::max(move, sign * effect - lowest);
    }
    return move;
  }
};

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] CurvePoints points_on_scale(const List<double>& grid, const Matrix& curves, Index output,
                                                      const List<double>& apart) {
  CurvePoints points;
  for (Index i = 0; i < grid.size(); ++i) {
    if (std::isnan(grid[i]) || std::find(apart.begin(), apart.end(), grid[i]) != apart.end()) continue;
    points.values.push_back(grid[i]);
    points.effects.push_back(curves(i, checked_index(report_function, "output", output, curves.cols())));
  }
  return points;
}

/// Returns the direction of a number's accumulated local effect, in a few words.
///
/// The local effects of a jagged model are noisy, and their sum can wander far in the wrong direction. The partial
/// dependence sums nothing up, so a direction is named only if that does not go the other way.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string direction_of(const CurvePoints& local, const CurvePoints& average) {
  // The largest move against the direction may be these shares of the largest with it.
  constexpr double slight_setback = 0.05;
  constexpr double modest_setback = 0.3;
  constexpr double steady = 0.8;  // A ragged curve also has a direction, if it correlates this well with its ranks.
  const double sign = local.largest_move(1) >= local.largest_move(-1) ? 1 : -1;
  const double setback = local.largest_move(-sign) / local.largest_move(sign);
  if (setback > modest_setback && sign * local.trend() < steady) return "goes both ways";
  if (average.largest_move(-sign) > average.largest_move(sign)) return "no clear direction";
  if (setback > slight_setback) return sign > 0 ? "more tends to raise it" : "more tends to lower it";
  return sign > 0 ? "more raises it" : "more lowers it";
}

/// Returns how the output follows a feature, in a few words such as "more raises it", or "" if that is not known.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string trend_of(const FeatureFacts& facts, const Schema& schema) {
  if (facts.effect == nullptr || !facts.effect->ale || facts.is_unused) return "";
  const AleCurve& curve = *facts.effect->ale;
  const Feature feature = svg::shown_feature(report_function, curve.description, curve.feature, curve.players, schema);
  const CurvePoints local = points_on_scale(curve.edges, curve.effects, facts.output, curve.apart);
  if (local.effects.size() < 2) return "";
  const auto [lowest, highest] = std::minmax_element(local.effects.begin(), local.effects.end());
  if (*lowest == *highest) return "";
  if (feature.kind == Kind::categorical) {
    return concat("highest for ", text::value_text(feature, local.values[highest - local.effects.begin()]),
                  ", lowest for ", text::value_text(feature, local.values[lowest - local.effects.begin()]));
  }
  const PartialDependence& dependence = facts.effect->dependence;
  return direction_of(local, points_on_scale(dependence.grid, dependence.average, facts.output, dependence.apart));
}

}  // namespace limpid::detail::findings

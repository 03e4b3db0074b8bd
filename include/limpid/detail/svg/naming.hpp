#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/players.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/results/about.hpp>

// What a picture calls features and outputs. A result knows its *own* schema. The caller may have *given* another,
// which then applies; an empty one changes nothing.
namespace limpid::detail::svg {

LIMPID_DEFERRED
LIMPID_COLD void require_schema_covers(const char* function, const Schema& given, const Players& own) {
  if (!own.schema().empty()) require_schema_fits(function, given, own.schema().size());
  for (const Group& player : own) {
    for (const Index column : player.features) {
      if (column < given.size()) continue;
      fail(function, "the schema describes ", given.size(), " features but the result is about column ", column);
    }
  }
}

/// Returns the players under the schema that applies, which their `schema()` then gives.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Players shown_players(const char* function, const Players& own, const Schema& given) {
  if (given.empty()) return own;
  require_schema_covers(function, given, own);
  const Schema own_schema = own.schema();
  List<Feature> features = given.features();
  for (Index column = 0; column < features.size(); ++column) {
    if (features[column].name.empty()) features[column].name = own_schema[column].name;
  }
  return own.renamed(Schema(std::move(features)));
}

/// Does the same for a result that holds the description of a feature, such as a curve.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Feature shown_feature(const char* function, const Feature& own, Index column,
                                                const Players& players, const Schema& given) {
  if (given.empty()) return own;
  require_schema_covers(function, given, players);
  if (const Index held_by = players.holding(column); held_by >= 0 && players[held_by].one_hot) {
    Feature group = own;  // Its levels are called after its columns.
    const List<Index>& members = players[held_by].features;
    for (Index level = 0; level < members.size(); ++level) {
      if (!given[members[level]].name.empty()) group.labels[level] = given[members[level]].name;
    }
    return group;
  }
  Feature shown = given[column];
  if (shown.name.empty()) shown.name = own.name;
  return shown;
}

/// Returns the positions in `grid` that can be drawn. A grid that was made for a number may have points between the
/// codes of what turns out to be a category, and those stand for nothing.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Index> meaningful_points(const List<double>& grid, const Feature& own,
                                                        const Feature& shown) {
  const bool became_a_category = own.kind != Kind::categorical && shown.kind == Kind::categorical;
  List<Index> points;
  for (Index point = 0; point < grid.size(); ++point) {
    if (!became_a_category || is_code(grid[point]) || std::isnan(grid[point])) points.push_back(point);
  }
  return points;
}

/// Returns whether the model said what its outputs measure, or which classes they are about.
[[nodiscard]] inline bool has_meaning(const About& about) {
  return results::shown_unit(about) != OutputUnit::unknown || !about.meaning.classes.empty();
}

/// Returns what one output is, such as "probability of benign". Where the model gives no unit, it is the scale in a
/// reader's words: "prediction", "log-odds" or "raw score".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string quantity(const About& about, Index output) {
  const std::string scale(results::scale_names(about.scale));
  std::string words = has_meaning(about) ? results::quantity(about, output) : scale;
  if ((about.scale == Scale::margin || about.scale == Scale::logit) && words.starts_with(scale)) {
    const bool is_log_odds = about.scale == Scale::logit || about.meaning.unit == OutputUnit::log_odds;
    words.replace(0, scale.size(), is_log_odds ? "log-odds" : "raw score");
  }
  return words;
}

/// Returns the note that names the method, its settings, and what the output that is drawn means.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string method_note(About about, Index output) {
  if (!has_meaning(about)) about.meaning.unit = OutputUnit::unknown;
  return results::caption(about, output);
}

/// Returns `lead` and the quantity, for a label that has nothing to add if the model has no meaning.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string if_known(const char* lead, const About& about, Index output) {
  return has_meaning(about) ? lead + quantity(about, output) : "";
}

/// Returns the quantity, and the output's number too if there are several and no class tells them apart.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string numbered_quantity(const About& about, Index output, Index outputs) {
  const bool needs_number = outputs > 1 && about.meaning.class_of(output, outputs).empty();
  return needs_number ? concat(quantity(about, output), ' ', output) : quantity(about, output);
}

}  // namespace limpid::detail::svg

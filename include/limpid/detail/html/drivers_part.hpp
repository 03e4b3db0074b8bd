#pragma once
#include <limpid/detail/html/summary_part.hpp>
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/report/plot/bars.hpp>
#include <limpid/report/plot/beeswarm.hpp>
#include <limpid/report/plot/heat_maps.hpp>

// The parts about the features together: which matter, which interact, which are twins, and which way they go.
namespace limpid::detail::html {

/// Returns what a result's numbers measure, whichever output they are about.
[[nodiscard]] inline std::string unit_in_words(const About& about) { return svg::quantity(about, -1); }

/// Returns the leading features of each output.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string drivers_by_output(const ValidationReport& report) {
  constexpr Index leaders = 4;
  constexpr Index most_outputs = 100;
  const ShapValues& shap = *report.shap;
  const Players players = svg::shown_players(findings::report_function, shap.players, report.schema);
  Table content{.header = {report.meaning.classes.empty() ? "Output" : "Class", "Its leading features"}};
  for (Index k = 0; k < std::min(shap.outputs(), most_outputs); ++k) {
    const List<double> sizes = mean_absolute(shap, k);
    std::string names;
    for (const Index p : largest(sizes, leaders)) {
      if (sizes[p] > 0) names += concat(names.empty() ? "" : ", ", svg::escaped(players[p].name));
    }
    const std::string label = report.meaning.class_of(k, report.outputs);
    content.rows.push_back({Cell(label.empty() ? concat(k) : label), Entry(names, {})});
  }
  return table(content) +
         (shap.outputs() > most_outputs ? note(concat("The first ", most_outputs, " are listed.")) : "");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string drivers_part(const ValidationReport& report) {
  const PlotOptions named = sized(Across::two, {.schema = report.schema});
  PlotOptions of_output = named;
  of_output.output = report.output;
  List<std::string> blocks;
  std::string guide;
  if (report.shap && report.covers_all_outputs) {
    blocks.push_back(drivers_by_output(report));
  } else if (report.shap && report.explained_rows.size() > 0) {
    blocks.push_back(plot::beeswarm(*report.shap, report.explained_rows, of_output));
    guide = "Each dot is a row, placed by how far the feature moves its output from the typical one. ";
  } else if (report.shap) {
    blocks.push_back(plot::shap_bars(*report.shap, of_output));
  }
  if (report.importance) {
    blocks.push_back(plot::importance(*report.importance, named));
    guide +=
        "Permutation importance is how much worse the model does when a feature is shuffled. Features that can "
        "replace each other all look unimportant there.";
  }
  return side_by_side(Across::two, blocks) + note(guide);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string interactions_section(const ValidationReport& report) {
  if (!report.interactions) return "";
  constexpr Index most_pairs = 8;
  const List<findings::StrongPair> pairs = findings::strong_pairs(report);
  const Players players = svg::shown_players(findings::report_function, report.interactions->players, report.schema);
  const auto name_of = [&](Index column) { return Cell(players[players.holding(column)].name); };
  const std::string unit = unit_in_words(report.interactions->about);
  Table content{.header = {"Feature", "With", concat("Size (", unit, ')'), "Share of their joint effect"}};
  if (report.covers_all_outputs) content.header.emplace_back("Strongest for");
  List<std::string> surfaces;
  for (const findings::StrongPair& pair : pairs) {
    if (content.rows.size() == most_pairs) break;
    List<Entry>& row = content.rows.emplace_back();
    row = {name_of(pair.columns.first), name_of(pair.columns.second),
           with_bar({pair.size, format_number(pair.size, 3)}, pair.size / pairs[0].size),
           Cell(pair.share, results::percent(std::min(1.0, pair.share)))};
    if (report.covers_all_outputs) row.emplace_back(Cell("the " + shown_quantity(report, pair.output)));
    for (const Surface& surface : report.surfaces) {
      if (surface.features != pair.columns) continue;
      surfaces.push_back(
          plot::surface(surface, sized(Across::three, {.output = pair.output, .schema = report.schema})));
    }
  }
  if (pairs.empty())
    return heading("Interactions", "interactions") + paragraph("No two features were found to interact.");
  return heading("Interactions", "interactions") +
         paragraph("For these pairs, the effect of one feature depends most on the value of the other.") +
         table(content) + side_by_side(Across::three, surfaces) +
         note(
             "The size is the standard deviation of what the two features' own effects do not explain, and the share "
             "is "
             "Friedman's H squared. The pairs are sought among the features that interact most with any others.");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string twins_section(const ValidationReport& report) {
  if (!report.correlations) return "";
  constexpr Index most_pairs = 15;
  const Correlations& correlations = *report.correlations;
  const Schema names = svg::shown_players(findings::report_function, correlations.players, report.schema).schema();
  const List<CorrelatedPair> pairs = correlations.pairs_above(report.correlation_threshold);
  Sheet sheet{.header = {"Feature", "With", "Correlation"}};
  for (Index i = 0; i < std::min(pairs.size(), most_pairs); ++i) {
    sheet.rows.push_back({names.name(pairs[i].first),
                          names.name(pairs[i].second),
                          {pairs[i].correlation, format_number(pairs[i].correlation, 3)}});
  }
  std::string how_many = pairs.empty() ? "No pair of features has" : "One pair of features has";
  if (pairs.size() > 1) how_many = concat(pairs.size(), " pairs of features have");
  std::string summary =
      concat(how_many, " a ", results::correlation_name(correlations), " beyond ±", report.correlation_threshold);
  const Index held = correlations.players.size();
  if (held < names.size()) summary += concat(" among the ", held, " most correlated of ", names.size(), " features");
  summary += '.';
  if (!pairs.empty()) summary += " Such features share their importance and their contributions.";
  const auto has_categories = [&](const CorrelatedPair& pair) {
    return names[pair.first].kind == Kind::categorical || names[pair.second].kind == Kind::categorical;
  };
  if (std::any_of(pairs.begin(), pairs.end(), has_categories)) {
    summary += " For three or more unordered categories, the figure is the correlation ratio or Cramér's V.";
  }
  return heading("Twins", "twins") + paragraph(summary + svg::left_out(sheet.rows.size(), pairs.size())) + table(sheet);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string verdict_word(const Monotonicity& verdict) {
  if (verdict.status == ProofStatus::unknown) return "not proved";
  return verdict.status == ProofStatus::holds ? "proved" : "broken";
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string directions_section(const ValidationReport& report,
                                                         const List<FeatureFacts>& ranked) {
  Table content{.header = {"Feature", "Expected", "Verdict", "Evidence"}};
  for (const FeatureFacts& facts : ranked) {
    if (facts.direction == nullptr) continue;
    const Monotonicity& verdict = *facts.direction;
    std::string evidence = "No row that was tried goes the wrong way, but there is no proof.";
    if (verdict.status == ProofStatus::holds)
      evidence = "It holds for every possible row, and not only for the table's.";
    if (verdict.status == ProofStatus::fails) evidence = verdict.sentence();
    const std::string expected = concat("more never ", verdict.direction == Direction::rising ? "lowers" : "raises",
                                        " the ", shown_quantity(report, verdict.output));
    content.rows.push_back({Entry(linked_name(facts), {}), Cell(expected),
                            Entry(element("b", verdict_word(verdict)), {}), Cell(evidence)});
  }
  return content.rows.empty() ? "" : heading("Expected directions", "directions") + table(content);
}

}  // namespace limpid::detail::html

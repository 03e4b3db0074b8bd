#pragma once
#include <limpid/detail/findings/periods.hpp>
#include <limpid/detail/html/contrast_table.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/report/plot/comparisons.hpp>

// The report's part on a later period.
namespace limpid::detail::html {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string period_figures(const PeriodComparison& result) {
  const results::FigureStyle style = results::prediction_style(result.about);
  const std::string label = results::class_label(result.about, result.output);
  ContrastTable<> figures("Earlier", "Later");
  figures.add("Mean " + results::told_quantity(result.about, result.output), result.mean_prediction, style);
  if (result.decision_rate) {
    figures.add(label.empty() ? "Decision rate" : "Classed as " + label, *result.decision_rate, results::share_style());
  }
  if (result.outcome) {
    figures.add(label.empty() ? "Mean outcome" : "Actually " + label, *result.outcome,
                label.empty() ? style : results::share_style());
  }
  figures.add(result.quality);
  return figures.markup() + note(concat("The earlier period has ", result.earlier_rows, " rows and the later ",
                                        result.later_rows, ". Differences in bold are beyond chance."));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string shift_picture(const std::string& name, const DistributionShift& shift,
                                                    Across across) {
  return plot::shift(shift, sized(across, {.title = concat(name, " (PSI ", results::psi_text(shift.psi), ')')}));
}

/// Returns what is new about a feature's values, besides their shares.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string novelties(const FeatureDrift& feature) {
  constexpr Index most_named = 3;
  std::string words;
  if (results::is_clear(feature.missing_share.difference)) {
    words = concat("Missing went ", results::from_to(results::share_style(), feature.missing_share), '.');
  }
  const List<std::string>& all = feature.new_categories;
  if (all.empty()) return words;
  const std::string which =
      all.size() <= most_named ? meaning::listed(all) : concat(all.size(), " categories, led by '", all[0], "'");
  return results::in_a_row({words, concat("New: ", which, " (", results::share_style()(feature.new_share), ").")});
}

/// Lists the features that have drifted, and then the most shifted of the others.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string drift_table(const PeriodComparison& result) {
  constexpr Index usual_lines = 25;
  constexpr Index most_lines = 100;
  constexpr double least_p_shown = 0.001;
  List<Index> order = results::drifted(result);
  order.resize(std::min(order.size(), most_lines));
  for (const Index position : results::by_shift(result)) {
    if (order.size() < usual_lines && !results::has_drifted(result, position)) order.push_back(position);
  }

  const bool is_explained = result.earlier_explained > 0;
  const results::FigureStyle size = results::prediction_style(result.about);
  const results::FigureStyle change = results::for_differences(size);
  Table content{.header = {"Feature", "PSI", "p-value"}, .is_sortable = true};
  if (is_explained) {
    content.header.push_back(concat("Change in contribution", size.is_percent ? ", points" : ""));
    content.header.insert(content.header.end(), {"95% interval", "Importance, earlier", "Importance, later"});
  }
  const auto has_novelties = [&](Index position) { return !novelties(result.features[position]).empty(); };
  const bool has_remarks = std::any_of(order.begin(), order.end(), has_novelties);
  if (has_remarks) content.header.emplace_back("Remarks");
  for (const Index position : order) {
    const FeatureDrift& feature = result.features[position];
    const double psi = feature.values.psi;
    const double p = feature.values.p_value;
    const char* const verdict = psi >= results::large_psi ? "large shift" : "shift";
    List<Entry> line{
        linked_name(result.players[position], results::has_drifted(result, position) ? badge(verdict) : ""),
        Cell(psi, results::psi_text(psi)),
        Cell(p, p < least_p_shown ? concat("< ", least_p_shown) : text::rounded(p, 2))};
    if (is_explained) {
      const Interval& moved = feature.contribution.difference;
      line.insert(line.end(), {Cell(moved.value, change.bare(moved.value)), Cell(moved.lower, change.ends(moved)),
                               Cell(feature.importance.first, size.bare(feature.importance.first)),
                               Cell(feature.importance.second, size.bare(feature.importance.second))});
    }
    if (has_remarks) line.emplace_back(Cell(novelties(feature)));
    content.rows.push_back(std::move(line));
  }
  const Index left_out = result.features.size() - order.size();
  return table(content) + note(left_out > 0 ? concat("The other ", left_out, " features are not listed.") : "");
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string drift_of_inputs(const PeriodComparison& result) {
  constexpr Index most_pictures = 6;
  List<std::string> pictures;
  for (const Index position : results::drifted(result)) {
    if (pictures.size() == most_pictures) break;
    pictures.push_back(shift_picture(result.players[position].name, result.features[position].values, Across::three));
  }
  return heading("Inputs", findings::drift_of_inputs_id) + side_by_side(Across::three, pictures) + drift_table(result) +
         note(
             concat("The population stability index (PSI) compares the shares of bins that were cut on the earlier "
                    "period. By custom, ",
                    results::moderate_psi, " is a shift and ", results::large_psi,
                    " a large one. Small samples give a high index by chance, so a feature is marked only if its test, "
                    "whose p-value is shown, also rules chance out among this many features."));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string drift_of_contributions(const PeriodComparison& result) {
  if (result.earlier_explained == 0) return note("No rows were explained, so contributions are not compared.");
  return heading("Contributions", findings::drift_of_contributions_id) +
         side_by_side(Across::two,
                      {plot::contribution_drift(result, sized(Across::two)), plot::drift(result, sized(Across::two))}) +
         note(
             concat("A contribution is a SHAP value for the ", results::told_quantity(result.about, result.output),
                    ", and importance is its mean size. They come from ", result.earlier_explained, " earlier and ",
                    result.later_explained,
                    " later rows, against one sample of the earlier period. The bars on the "
                    "contributions add up to the change in the mean, and their lines are 95% intervals. A feature that "
                    "has shifted but moves nothing matters less."));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string periods_part(const PeriodComparison& result) {
  std::string opening = concat(results::inputs_sentence(result), ' ', results::mean_clause(result));
  // Of many classes, the one that has moved most is followed.
  const double z = evaluation::widened_z(result.classes.bins.size());
  if (!evaluation::widened(result.mean_prediction.difference, z).excludes(0)) opening += ", which is within chance";
  const std::string picture = result.classes.bins.empty()
                                  ? shift_picture("Predictions", result.predictions, Across::two)
                                  : shift_picture("Predicted classes", result.classes, Across::two);
  return lead(opening + '.') +
         heading(result.quality.empty() ? "Predictions" : "Predictions and quality",
                 findings::drift_of_predictions_id) +
         side_by_side(Across::two, {period_figures(result), picture}) + drift_of_contributions(result) +
         drift_of_inputs(result);
}

}  // namespace limpid::detail::html

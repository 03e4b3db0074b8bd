#pragma once
#include <limpid/detail/findings/challenger.hpp>
#include <limpid/detail/html/contrast_table.hpp>
#include <limpid/report/plot/comparisons.hpp>

// The report's part on a challenger.
namespace limpid::detail::html {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string agreement_table(const ModelComparison& result) {
  Table content{.header = {"Agreement", "", "95% interval"}};
  const results::FigureStyle share = results::share_style();
  const auto add_share = [&](const std::string& name, const Interval& rows) {
    if (std::isnan(rows.value)) return;
    content.rows.push_back({Cell(name), Cell(rows.value, share(rows.value)), Cell(rows.lower, share.ends(rows))});
  };
  std::string cutoffs;
  if (const std::optional<DecisionAgreement>& decisions = result.decisions) {
    const std::string label = results::class_label(result.about, result.output.value_or(-1));
    const std::string verb = label.empty() ? " is above its cutoff" : " says " + label;
    add_share("Rows that are decided differently", decisions->differing);
    add_share("… only the model" + verb, {decisions->only_first});
    add_share("… only the challenger" + verb, {decisions->only_second});
    add_share("… the model is right", {decisions->first_right});
    add_share("… the challenger is right", {decisions->second_right});
    if (decisions->first_cutoff && decisions->second_cutoff) {
      cutoffs = concat("The model's cutoff is ", text::rounded(*decisions->first_cutoff), " and the challenger's ",
                       text::rounded(*decisions->second_cutoff), '.');
    }
  }
  const results::FigureStyle style = results::prediction_style(result.about);
  const Interval& gap = result.typical_gap;
  content.rows.push_back({Cell("Mean gap between the predictions"),
                          Cell(gap.value, results::size_text(style, gap.value)), Cell(gap.lower, style.ends(gap))});
  if (!std::isnan(result.correlation)) {
    content.rows.push_back({Cell("Correlation of the predictions"),
                            Cell(result.correlation, results::FigureStyle()(result.correlation)), Cell("")});
  }
  return table(content) + note(results::in_a_row({result.decisions ? "All shares are of all rows." : "", cutoffs}));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string disagreement_regions(const ModelComparison& result) {
  constexpr Index bars_of_a_region = 5;
  const std::string head = heading("Where they disagree", findings::challenger_regions_id);
  if (result.regions.empty()) {
    return head + paragraph("No range of one feature, or of two together, clearly holds more than its share.");
  }
  const results::FigureStyle style = results::prediction_style(result.about);
  const std::string measure = result.regions_count_decisions ? "Decided differently" : "Mean gap";
  Table content{
      .header = {"Region", "Share of rows", measure + " there", "Elsewhere", "Model's mean", "Challenger's mean"}};
  List<std::string> pictures;
  for (Index r = 0; r < result.regions.size(); ++r) {
    const DisagreementRegion& region = result.regions[r];
    const auto disagreement = [&](double value) { return Cell(value, results::disagreement_text(result, value)); };
    content.rows.push_back({Cell(region.name), Cell(region.share, results::share_style()(region.share)),
                            disagreement(region.disagreement.second), disagreement(region.disagreement.first),
                            Cell(region.prediction.first, style(region.prediction.first)),
                            Cell(region.prediction.second, style(region.prediction.second))});
    if (region.gaps.empty()) continue;
    pictures.push_back(plot::region_gaps(result, r, sized(Across::three, {.top = bars_of_a_region})));
  }
  return head + table(content) + side_by_side(Across::three, pictures) +
         note(results::in_a_row(
             {"Regions were chosen on one half of the rows, and measured and confirmed on the other. "
              "They may overlap.",
              pictures.empty()
                  ? ""
                  : "A bar says how much more a feature adds there in the challenger, beyond the overall gap."}));
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string disputed_cases(const ModelComparison& result) {
  if (result.cases.empty()) return "";
  const results::FigureStyle style = results::prediction_style(result.about);
  const bool is_explained = !result.cases[0].gaps.empty();
  Table content{.header = {"Row", "Model", "Challenger"}};
  if (!result.output) content.header.insert(content.header.begin() + 1, "Class");
  if (is_explained)
    content.header.push_back(concat("Largest gaps in contribution", style.is_percent ? ", points" : ""));
  for (const DisputedCase& disputed : result.cases) {
    List<Entry>& line = content.rows.emplace_back();
    line.emplace_back(Cell(concat(disputed.row)));
    if (!result.output) {
      const std::string label = results::class_label(result.about, disputed.output);
      line.emplace_back(Cell(label.empty() ? concat(disputed.output) : label));
    }
    for (const double prediction : {disputed.first, disputed.second})
      line.emplace_back(Cell(prediction, style(prediction)));
    if (is_explained) line.emplace_back(Cell(results::leading_gaps(result, disputed.gaps)));
  }
  return element("h4", "The rows with the largest gaps, counted from 0") + table(content);
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string challenger_part(const ModelComparison& result) {
  ContrastTable<> figures("Model", "Challenger");
  figures.add(result.quality);
  figures.add("Mean " + results::compared_quantity(result), result.mean_prediction,
              results::prediction_style(result.about));
  const std::string how = concat("Both models predict the same ", result.rows,
                                 " rows, so the intervals are paired. Differences in bold are beyond chance.");
  std::string markup =
      lead(results::in_a_row({results::quality_sentence(result), results::disagreement_sentence(result)})) +
      heading(result.quality.empty() ? "Agreement" : "Quality and agreement", findings::challenger_quality_id) +
      side_by_side(Across::two,
                   {figures.markup() + note(results::in_a_row({how, result.matching})), agreement_table(result)});
  if (result.typical_gap.value == 0 && result.regions.empty()) return markup;

  markup += disagreement_regions(result) + heading("Why they disagree");
  if (result.explained_rows == 0) {
    return markup + disputed_cases(result) + note("No rows were explained, so contributions are not compared.");
  }
  return markup + side_by_side(Across::two, {plot::model_gaps(result, sized(Across::two)), disputed_cases(result)}) +
         note(concat("A contribution is a SHAP value for the ", results::compared_quantity(result),
                     ", and a gap is the challenger's minus the model's. The bars are the mean size of the gaps over ",
                     result.explained_rows, " rows, against the same background, with 95% intervals."));
}

}  // namespace limpid::detail::html

#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/html/table.hpp>
#include <limpid/detail/results/performance.hpp>
#include <limpid/report/plot/performance.hpp>

// The report's part on how well the model predicts. page.hpp says how the page is made.
namespace limpid::detail::html {

/// The result must outlive it.
LIMPID_DEFERRED
class QualityPart {
 public:
  explicit QualityPart(const Performance& result) : result_(result), words_(result) {}

  LIMPID_COLD [[nodiscard]] std::string markup(Index output) const {
    std::string part = lead(words_.sentence());
    const OutputPerformance* const own =
        result_.outputs.empty() ? nullptr : &result_.shown(result_.outputs.size() > 1 ? output : result_.output);
    const bool has_decisions = own == nullptr ? !result_.classes.empty() : own->decisions.has_value();
    const std::string decisions = has_decisions ? around("div", decisions_block(own), "", "quality-decisions") : "";
    part += side_by_side(Across::two, {around("div", metrics_table(own), "", "quality-metrics"), decisions});
    if (result_.outputs.size() > 1) part += outputs_table();
    if (own != nullptr) part += details(*own, /*has_ids=*/true) + further_outputs(*own);
    return part + note(method());
  }

 private:
  using Words = results::PerformanceWords<>;
  using Band = OutputPerformance::Band;

  [[nodiscard]] static Cell number(double value) { return {value, std::isnan(value) ? "" : Words::number(value)}; }
  [[nodiscard]] static Cell percent(double share) { return {share, std::isnan(share) ? "" : Words::percent(share)}; }
  [[nodiscard]] static Cell score(const Interval& figure) {
    return {figure.value, std::isnan(figure.value) ? "" : Words::with_ends(figure)};
  }
  [[nodiscard]] static Cell share(const Interval& figure) {
    return {figure.value, std::isnan(figure.value) ? "" : results::FigureStyle{.is_percent = true}.whole(figure)};
  }
  [[nodiscard]] Cell outcome(double value) const {
    return words_.outcome_style().is_percent ? percent(value) : number(value);
  }

  [[nodiscard]] PlotOptions options(Across across, const OutputPerformance* own) const {
    return sized(across, {.output = own != nullptr ? own->output : 0});
  }

  LIMPID_COLD [[nodiscard]] std::string metrics_table(const OutputPerformance* own) const {
    Table figures{.header = {"Metric", "Model (95% interval)", "Constant model"}};
    const auto add = [&](const std::string& name, const Interval& figure, double constant) {
      figures.rows.push_back({Cell(name), score(figure), number(constant)});
    };
    const auto root = [](const Interval& x) {
      return Interval{std::sqrt(x.value), std::sqrt(x.lower), std::sqrt(x.upper)};
    };
    const bool is_of_own = own != nullptr && own->output == result_.output && !words_.scores_all_classes();
    add(results::metric_title(result_.metric), result_.score, result_.constant[result_.metric]);
    if (words_.has_amounts()) add("RMSE", root(result_.score), std::sqrt(result_.constant[result_.metric]));
    if (is_of_own && own->separation && own->lift) {
      const bool is_of_others = own->lift->seeks_others;
      add("Gini", result_.skill, 0);
      add("KS", {own->separation->ks}, 0);
      add("Average precision for " + words_.sought(*own),
          {is_of_others ? own->separation->average_precision_of_others : own->separation->average_precision},
          is_of_others ? 1 - own->observed : own->observed);
    }
    for (const auto& [name, value] : result_.quality.metrics) {
      if (name == result_.metric) continue;
      add(results::metric_title(name), name == metrics::r2.name ? result_.skill : Interval{value},
          result_.constant[name]);
    }
    return table(figures) + (words_.has_many_classes() || own == nullptr ? commonest_mistakes() : "");
  }

  LIMPID_COLD [[nodiscard]] std::string commonest_mistakes() const {
    constexpr Index most_mistakes = 5;
    const Matrix& weights = result_.confusion;
    List<double> mistakes(weights.data(), weights.data() + weights.size());
    for (Index k = 0; k < weights.rows(); ++k) mistakes[k * weights.cols() + k] = 0;
    Table commonest{.header = {"Commonest mistakes", "Taken for", "Count", "Share of the class"}};
    for (const Index cell : largest(mistakes, most_mistakes)) {
      const Index actual = cell / weights.cols();
      if (mistakes[cell] == 0) break;
      commonest.rows.push_back({Cell(Words::called("class", result_.classes[actual])),
                                Cell(Words::called("class", result_.classes[cell % weights.cols()])),
                                number(mistakes[cell]), percent(mistakes[cell] / weights.row(actual).sum())});
    }
    return table(commonest);
  }

  /// The classes of a model that has many get their precision and recall in the table of outputs.
  LIMPID_COLD [[nodiscard]] std::string decisions_block(const OutputPerformance* own) const {
    std::string matrix = plot::confusion(result_, options(Across::two, own));
    if (own == nullptr || !own->decisions || words_.scores_all_classes()) return matrix;
    const OutputPerformance::Decisions& figures = *own->decisions;
    Table rates{.header = {"With 95% intervals", words_.name(*own), words_.others(*own)}};
    rates.rows.push_back({Cell("Precision"), share(figures.precision), share(figures.precision_of_others)});
    rates.rows.push_back({Cell("Recall"), share(figures.recall), share(figures.specificity)});
    return matrix + table(rates) +
           note(concat("Precision is how often a class is right when the model gives it, and recall how much of it ",
                       "the model finds. The recall of ", words_.others(*own), " is the specificity."));
  }

  LIMPID_COLD [[nodiscard]] std::string outputs_table() const {
    constexpr Index most_listed = 200;
    const std::string noun = words_.output_noun();
    Table each{.header = {words_.has_many_classes() ? "Class"
                          : words_.has_classes()    ? "Label"
                                                    : "Output"},
               .is_sortable = true};
    const List<std::string> of_classes{"Actual share",      "Mean prediction", "AUC (95% interval)",
                                       "Average precision", "Precision",       "Recall"};
    const List<std::string> of_amounts{"Mean actual", "Mean prediction", "RMSE", "MAE", "R²"};
    for (const std::string& name : words_.has_classes() ? of_classes : of_amounts) each.header.push_back(name);

    List<double> weaknesses;
    for (const OutputPerformance& own : result_.outputs) {
      const double goodness = own.separation ? own.separation->auc.value : own.residuals ? own.residuals->r2 : missing;
      weaknesses.push_back(std::isnan(goodness) ? 0 : 1 - goodness);
    }
    List<Index> listed = largest(weaknesses, most_listed);
    std::sort(listed.begin(), listed.end());
    for (const Index position : listed) each.rows.push_back(output_row(result_.outputs[position]));
    const bool is_cut = listed.size() < result_.outputs.size();
    return heading("Each " + noun, "quality-outputs") + table(each) +
           note(is_cut ? concat("These are the weakest ", listed.size(), " of ", result_.outputs.size(), '.') : "");
  }

  LIMPID_COLD [[nodiscard]] List<Entry> output_row(const OutputPerformance& own) const {
    List<Entry> row{Cell(words_.short_name(own)), outcome(own.observed), outcome(own.predicted)};
    if (own.residuals) {
      for (const double figure : {own.residuals->rmse, own.residuals->mae, own.residuals->r2}) {
        row.emplace_back(number(figure));
      }
    } else if (words_.has_classes()) {
      row.emplace_back(score(own.separation ? own.separation->auc : Interval()));
      row.emplace_back(number(own.separation ? own.separation->average_precision : missing));
      row.emplace_back(percent(own.decisions ? own.decisions->precision.value : missing));
      row.emplace_back(percent(own.decisions ? own.decisions->recall.value : missing));
    }
    return row;
  }

  /// Returns the plots and the bands of one output.
  LIMPID_COLD [[nodiscard]] std::string details(const OutputPerformance& own, bool has_ids) const {
    const std::string subject = result_.outputs.size() > 1 && has_ids ? " for " + words_.name(own) : "";
    const PlotOptions third = options(Across::three, &own);
    std::string markup;
    if (own.separation && own.lift) {
      markup += heading("Separation" + subject) + paragraph(lift_sentence(own, *own.lift));
      markup += side_by_side(Across::three,
                             {plot::roc(result_, third), plot::separation(result_, third), plot::lift(result_, third)});
    }
    if (own.residuals) {
      markup += heading("Residuals" + subject) + paragraph(residuals_sentence(*own.residuals));
      markup += side_by_side(Across::three, {plot::residuals(result_, third), plot::residual_histogram(result_, third),
                                             quantiles_table(*own.residuals)});
    }
    const bool predicts = !std::isnan(own.predicted);
    markup += heading((predicts ? "Calibration" : "Outcomes by score") + subject, has_ids ? "quality-calibration" : "");
    if (predicts) markup += paragraph(bias_sentence(own));
    const std::string picture = plot::calibration(result_, third);
    return markup + around("div", picture + bands_table(own), "beside") + '\n';
  }

  /// Each takes some 20 KB, so a model of many outputs has only their table.
  LIMPID_COLD [[nodiscard]] std::string further_outputs(const OutputPerformance& shown) const {
    constexpr Index most_detailed = 12;
    if (result_.outputs.size() < 2 || result_.outputs.size() > most_detailed) return "";
    std::string markup = heading(concat("The same for each other ", words_.output_noun()));
    for (const OutputPerformance& own : result_.outputs) {
      if (&own == &shown) continue;
      const bool has_own_matrix = own.decisions && result_.classes.empty();
      const std::string matrix = has_own_matrix ? side_by_side(Across::two, {decisions_block(&own)}) : "";
      markup +=
          around("details", element("summary", words_.name(own)) + matrix + details(own, /*has_ids=*/false)) + '\n';
    }
    return markup;
  }

  LIMPID_COLD [[nodiscard]] std::string lift_sentence(const OutputPerformance& own,
                                                      const OutputPerformance::Lift& lift) const {
    if (lift.lifts.size() == 1) return "Every row has nearly the same prediction.";
    return concat("The ", Words::whole_percent(lift.taken[0]), " of the rows with the ",
                  lift.seeks_others ? "lowest" : "highest", " predictions hold ", Words::percent(lift.found[0]), " of ",
                  words_.sought(own), ", which is ", Words::number(lift.lifts[0]), " times what chance would give.",
                  lift.seeks_others ? " Lift is about that side because it is the rarer one." : "");
  }

  LIMPID_COLD [[nodiscard]] static std::string quantiles_table(const OutputPerformance::Residuals& residuals) {
    Table quantiles{.header = {"Share of the rows", "Residual at most"}};
    Index position = 0;
    for (const double level : OutputPerformance::Residuals::quantile_shares) {
      const double value = residuals.quantiles[position++];
      quantiles.rows.push_back({percent(level), Cell(value, text::with_sign(value, results::plain_digits))});
    }
    return table(quantiles);
  }

  LIMPID_COLD [[nodiscard]] static std::string residuals_sentence(const OutputPerformance::Residuals& residuals) {
    return concat("A residual is the actual value minus the predicted one. Nine in ten lie from ",
                  text::with_sign(residuals.quantiles.front(), results::plain_digits), " to ",
                  text::with_sign(residuals.quantiles.back(), results::plain_digits), '.');
  }

  LIMPID_COLD [[nodiscard]] std::string bias_sentence(const OutputPerformance& own) const {
    results::FigureStyle gap = words_.outcome_style();
    gap.is_difference = true;
    return concat("The mean prediction is ", outcome(own.predicted).text, ", and the ", words_.outcome(own), " is ",
                  outcome(own.observed).text, ": actual minus predicted is ", gap.whole(own.mean_residual), '.');
  }

  /// The bands run in the order in which lift takes them, or else from the highest prediction down.
  LIMPID_COLD [[nodiscard]] std::string bands_table(const OutputPerformance& own) const {
    const bool predicts = !std::isnan(own.predicted);
    Table bands{.header = {words_.has_ranks() ? "Place in the query" : "Model output", "Rows"}};
    if (predicts) bands.header.emplace_back("Predicted");
    bands.header.emplace_back("Actual (95% interval)");
    if (own.lift) bands.header.insert(bands.header.end(), {"Lift of " + words_.sought(own), "Found so far"});
    for (Index i = 0; i < own.bands.size(); ++i) {
      const Band& band = own.bands[own.lift && own.lift->seeks_others ? i : own.bands.size() - 1 - i];
      const auto end = [&](double value) { return words_.has_ranks() ? Words::percent(value) : Words::number(value); };
      const bool is_one_value = end(band.lowest) == end(band.highest);
      List<Entry> row{
          Cell(band.lowest, is_one_value ? end(band.lowest) : concat(end(band.lowest), " to ", end(band.highest))),
          Cell(band.rows)};
      if (predicts) row.emplace_back(outcome(band.predicted));
      row.emplace_back(Cell(band.observed.value, words_.outcome_style().whole(band.observed)));
      if (own.lift) row.insert(row.end(), {number(own.lift->lifts[i]), percent(own.lift->found[i])});
      bands.rows.push_back(std::move(row));
    }
    return table(bands);
  }

  LIMPID_COLD [[nodiscard]] std::string method() const {
    const char* const constant = words_.has_classes()   ? "gives every row the shares of the classes"
                                 : words_.has_amounts() ? "gives every row the mean"
                                                        : "ties all rows";
    std::string words = concat("The constant model ", constant, '.');
    if (!result_.outputs.empty()) words += " A band is a tenth of the rows, but equal predictions stay together.";
    if (words_.has_times())
      words += " Its share with an event is Kaplan and Meier's, at the median time of the events.";
    if (words_.has_many_classes()) words += " In the confusion matrix, a row gets the class with the largest output.";
    return concat(words, " Intervals take the ", words_.has_ranks() ? "queries" : "rows",
                  " as independent draws. Rows that the model was trained on flatter it.");
  }

  const Performance& result_;
  Words words_;
};

/// Returns the whole part, with the plots of `output` open if the result has several.
LIMPID_DEFERRED
[[nodiscard]] std::string quality_part(const Performance& result, Index output) {
  return QualityPart<>(result).markup(output);
}

/// Returns how well the model predicts, against the constant model, as plain text.
LIMPID_DEFERRED
[[nodiscard]] std::string quality_sentence(const Performance& result) {
  return results::PerformanceWords<>(result).sentence();
}

/// Returns up to five figures for the first screen.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Setting> headline_figures(const Performance& result) {
  using Words = results::PerformanceWords<>;
  constexpr Index most_tiles = 5;
  const Words words(result);
  List<Setting> figures;
  const auto add = [&](const std::string& name, double value, bool is_share = false) {
    if (std::isnan(value) || figures.size() == most_tiles) return;
    figures.emplace_back(name, value).text = is_share ? Words::percent(value) : Words::number(value);
  };
  const auto add_metric = [&](const BuiltinMetric& metric) {
    const bool is_share = metric.formula == scoring::Formula::accuracy;
    add(results::metric_title(metric.name), Words::find(result.quality, metric).value_or(missing), is_share);
  };
  if (result.outputs.empty()) {
    add_metric(metrics::accuracy);
    add("Constant model", result.constant[metrics::accuracy.name], /*is_share=*/true);
    if (!result.classes.empty()) add("Classes", static_cast<double>(result.classes.size()));
    return figures;
  }
  const OutputPerformance& own = result.shown();
  if (own.residuals) {
    add_metric(metrics::r2);
    add("RMSE", own.residuals->rmse);
    add_metric(metrics::mae);
    add("Mean prediction", own.predicted);
    add("Mean actual", own.observed);
    return figures;
  }
  add(concat(words.scores_all_classes() ? "Mean " : "", results::metric_title(result.metric)), result.score.value);
  if (!words.has_classes()) add("Constant model", result.constant[result.metric]);
  if (words.has_times()) add("Event by time " + Words::number(own.horizon), own.observed, /*is_share=*/true);
  if (own.separation && !words.scores_all_classes()) {
    add("Gini", own.separation->gini);
    add("KS", own.separation->ks);
  }
  for (const BuiltinMetric& metric : {metrics::accuracy, metrics::brier, metrics::log_loss, metrics::ndcg_linear}) {
    if (result.metric != metric.name) add_metric(metric);
  }
  return figures;
}

}  // namespace limpid::detail::html

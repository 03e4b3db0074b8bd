#pragma once
#include <limpid/detail/results/performance.hpp>
#include <limpid/detail/svg/confusion.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/xy_chart.hpp>
#include <limpid/report/plot/performance.hpp>

// canvas.hpp says how a plot is made.
namespace limpid {
namespace detail::svg {

/// The plots of one output. The result and the options must outlive it.
LIMPID_DEFERRED
class PerformancePlots {
 public:
  LIMPID_COLD PerformancePlots(const char* function, const Performance& result, const PlotOptions& options)
      : function_(function), result_(result), options_(options), words_(result) {
    check_options(function, options, {.output = result.outputs.size() > 1, .only_output = result.output});
    if (result.outputs.empty()) return;
    own_ = &result.outputs[result.outputs.size() > 1
                               ? checked_index(function, "output", options.output, result.outputs.size())
                               : 0];
  }

  LIMPID_COLD [[nodiscard]] std::string roc() const {
    const Separation& figures = needed(own().separation, "rows with a class and rows without it");
    Canvas<> canvas = open("ROC curve");
    const auto& decisions = own().decisions;
    List<Key> keys{{blue, "AUC " + Words::number(figures.auc.value)}};
    if (decisions) keys.push_back({ink, "the model's decisions"});
    canvas.legend(keys);
    const XyChart<> chart = chart_of(canvas, concat("% of ", words_.others(own()), " above a cutoff"), percents,
                                     concat("% of ", words_.name(own()), " above a cutoff"), percents);
    draw_diagonal(canvas, chart, percents);
    std::string line;
    for (const OutputPerformance::RocPoint& point : figures.roc) {
      extend(line, chart.x(100 * point.false_positive_rate), chart.y(100 * point.true_positive_rate));
    }
    canvas.curve(line, {.colour = blue, .thickness = 2});
    if (decisions) {
      draw_dot(canvas, chart.x(100 - 100 * decisions->specificity.value), chart.y(100 * decisions->recall.value), ink,
               concat("recall ", Words::percent(decisions->recall.value), ", specificity ",
                      Words::percent(decisions->specificity.value)));
    }
    return canvas.finish();
  }

  LIMPID_COLD [[nodiscard]] std::string separation() const {
    const Separation& figures = needed(own().separation, "rows with a class and rows without it");
    Canvas<> canvas = open("Predictions by actual class");
    Extent across = Extent().add(figures.positives.edges);
    const bool seeks_others = own().lift && own().lift->seeks_others;  // The sought side is orange, as in the lift.
    const char* const own_colour = seeks_others ? blue : orange;
    const char* const other_colour = seeks_others ? orange : blue;
    List<Key> keys{{own_colour, words_.name(own())}, {other_colour, words_.others(own())}};
    const double cutoff =
        words_.has_many_classes() && own().output != result_.output ? missing : result_.cutoff.value_or(missing);
    const bool has_cutoff = cutoff >= across.low && cutoff <= across.high;
    if (has_cutoff) keys.push_back({ink, "cutoff"});
    canvas.legend(keys);
    const double tallest = 100 * Extent().add(figures.positives.shares).add(figures.others.shares).high;
    const XyChart<> chart = chart_of(canvas, results::quantity(result_.about, own().output), across.padded(0),
                                     "% of the class's rows", {.low = 0, .high = tallest});
    draw_histogram(canvas, chart, figures.others, other_colour);
    draw_histogram(canvas, chart, figures.positives, own_colour);
    if (has_cutoff) canvas.line(chart.x(cutoff), chart.y(tallest), chart.x(cutoff), chart.y(0), {.thickness = 1.5});
    return canvas.finish();
  }

  LIMPID_COLD [[nodiscard]] std::string calibration() const {
    const results::FigureStyle style = words_.outcome_style();
    const bool predicts = !std::isnan(own().predicted);
    List<double> places;
    Extent upward;
    double below = 0;
    for (const Band& band : own().bands) {
      places.push_back(predicts ? style.scaled(band.predicted) : 100 * (below + band.share / 2));
      below += band.share;
      for (const double y : {band.observed.value, band.observed.lower, band.observed.upper})
        upward.add(style.scaled(y));
    }
    if (predicts) upward.add(places);
    Canvas<> canvas = open(predicts ? "Actual against predicted" : "Outcomes of each tenth");
    const char* const unit = style.is_percent ? ", %" : "";
    const std::string across = predicts             ? concat("mean prediction of a tenth of the rows", unit)
                               : words_.has_ranks() ? "% of the rows, by their place in the query"
                                                    : "% of the rows, by their score";
    const XyChart<> chart =
        chart_of(canvas, across, predicts ? upward.padded(0) : percents, words_.outcome(own()) + unit, upward);
    if (predicts) draw_diagonal(canvas, chart, upward);
    draw_bands(canvas, chart, places, [&](const Band& band) {
      return Interval{style.scaled(band.observed.value), style.scaled(band.observed.lower),
                      style.scaled(band.observed.upper)};
    });
    return canvas.finish();
  }

  LIMPID_COLD [[nodiscard]] std::string lift() const {
    const OutputPerformance::Lift& figures = needed(own().lift, "rows with a class and rows without it");
    Canvas<> canvas = open("Lift");
    canvas.legend({{orange, words_.sought(own())}, {ink, "chance"}});
    const XyChart<> chart =
        chart_of(canvas, concat("% of the rows, ", figures.seeks_others ? "lowest" : "highest", " predictions first"),
                 percents, "times as common as in all rows", Extent().add(0).add(figures.lifts));
    for (Index i = 0; i < figures.lifts.size(); ++i) {
      canvas.rect(chart.x(i == 0 ? 0 : 100 * figures.taken[i - 1]) + 1, chart.y(0), chart.x(100 * figures.taken[i]) - 1,
                  chart.y(figures.lifts[i]), orange, R"( fill-opacity="0.7")");
      canvas.hover(concat("lift ", Words::number(figures.lifts[i]), "; the first ", Words::percent(figures.taken[i]),
                          " of the rows hold ", Words::percent(figures.found[i])));
    }
    canvas.line(chart.x(0), chart.y(1), chart.x(100), chart.y(1), {.thickness = 1.5});
    return canvas.finish();
  }

  LIMPID_COLD [[nodiscard]] std::string confusion() const {
    List<std::string> names = result_.classes;
    Matrix weights = result_.confusion;
    if (names.empty()) {
      const auto& own_decisions = needed(own().decisions, "classes, and a cutoff to decide between them");
      names = {"not " + words_.short_name(own()), words_.short_name(own())};
      weights = Matrix{{own_decisions.true_negatives, own_decisions.false_positives},
                       {own_decisions.false_negatives, own_decisions.true_positives}};
    }
    const bool is_at_cutoff = result_.cutoff && names.size() == 2;
    Canvas<> canvas =
        open(is_at_cutoff ? "Decisions at the cutoff " + text::rounded(*result_.cutoff) : "Confusion matrix");
    ConfusionChart<>(names, weights, canvas.width()).draw(canvas);
    return canvas.finish();
  }

  LIMPID_COLD [[nodiscard]] std::string residuals() const {
    static_cast<void>(needed(own().residuals, "labels that are amounts"));
    List<double> places;
    Extent upward = Extent().add(0);
    const auto mean_residual = [](const Band& band) {
      return Interval{band.observed.value - band.predicted, missing, missing};
    };
    for (const Band& band : own().bands) {
      places.push_back(band.predicted);
      upward.add(band.residuals.lower).add(band.residuals.upper).add(mean_residual(band).value);
    }
    Canvas<> canvas = open("Residuals against predictions");
    canvas.legend({{blue, "mean"}, {faint_blue, "four in five rows"}});
    const XyChart<> chart = chart_of(canvas, "mean prediction of a tenth of the rows", Extent().add(places).padded(0),
                                     "actual minus predicted", upward);
    std::string outline;
    for (const Band& band : own().bands) extend(outline, chart.x(band.predicted), chart.y(band.residuals.upper));
    for (auto band = own().bands.rbegin(); band != own().bands.rend(); ++band) {
      extend(outline, chart.x(band->predicted), chart.y(band->residuals.lower));
    }
    canvas.markup(concat("<path d=\"", outline, R"(Z" fill-opacity="0.6" fill=")", faint_blue, "\" stroke=\"",
                         faint_blue, "\"/>"));
    draw_bands(canvas, chart, places, mean_residual);
    return canvas.finish();
  }

  LIMPID_COLD [[nodiscard]] std::string residual_histogram() const {
    const Histogram& histogram = needed(own().residuals, "labels that are amounts").histogram;
    Canvas<> canvas = open("Residuals");
    canvas.legend({{faint_blue, "the outer bars hold all beyond them"}});
    const XyChart<> chart = chart_of(canvas, "actual minus predicted", Extent().add(histogram.edges).padded(0),
                                     "% of the rows", {.low = 0, .high = 100 * Extent().add(histogram.shares).high});
    draw_histogram(canvas, chart, histogram, blue);
    return canvas.finish();
  }

 private:
  using Words = results::PerformanceWords<>;
  using Band = OutputPerformance::Band;
  using Histogram = OutputPerformance::Histogram;
  using Separation = OutputPerformance::Separation;

  static constexpr Extent percents{.low = 0, .high = 100};

  [[nodiscard]] const OutputPerformance& own() const {
    if (own_ == nullptr) fail(function_, "the model answers with the class itself; use plot::confusion");
    return *own_;
  }

  template <class Figures>
  [[nodiscard]] const Figures& needed(const std::optional<Figures>& figures, const char* requirement) const {
    if (!figures) fail(function_, "the result has no such figures, which need ", requirement);
    return *figures;
  }

  LIMPID_COLD [[nodiscard]] Canvas<> open(const std::string& title) const {
    return open_canvas(options_, title, {method_note(result_.about, own_ != nullptr ? own_->output : 0)});
  }

  LIMPID_COLD [[nodiscard]] static XyChart<> chart_of(Canvas<>& canvas, const std::string& across_name, Extent across,
                                                      const std::string& upward_name, Extent upward) {
    constexpr double padding = 0.03;
    const List<double> ends{across.low, std::midpoint(across.low, across.high), across.high};  // Two would be a flag.
    return {canvas, {Feature{.name = across_name}, ends}, upward.padded(padding), upward_name};
  }

  static void extend(std::string& line, double x, double y) {
    line += concat(line.empty() ? 'M' : ' ', px(x), ' ', px(y));
  }

  static void draw_diagonal(Canvas<>& canvas, const XyChart<>& chart, Extent both) {
    canvas.line(chart.x(both.low), chart.y(both.low), chart.x(both.high), chart.y(both.high), {.colour = mid_grey});
  }

  LIMPID_COLD static void draw_dot(Canvas<>& canvas, double x, double y, const char* colour, const std::string& words) {
    constexpr double diameter = 8;
    canvas.dots(dot_at(x, y), {.colour = colour, .thickness = diameter});
    canvas.hover(words);
  }

  /// Draws a dot for each band's figure, with a whisker if that has ends, and a line through the dots.
  LIMPID_COLD void draw_bands(Canvas<>& canvas, const XyChart<>& chart, const List<double>& places,
                              const std::function<Interval(const Band&)>& figure_of) const {
    std::string line;
    for (Index i = 0; i < places.size(); ++i) {
      const Interval figure = figure_of(own().bands[i]);
      const double x = chart.x(places[i]);
      extend(line, x, chart.y(figure.value));
      if (std::isnan(figure.lower)) continue;
      canvas.line(x, chart.y(figure.lower), x, chart.y(figure.upper), {.colour = faint_blue, .thickness = 3});
    }
    canvas.curve(line, {.colour = blue, .thickness = 1.5});
    for (Index i = 0; i < places.size(); ++i) {
      const Interval figure = figure_of(own().bands[i]);
      draw_dot(canvas, chart.x(places[i]), chart.y(figure.value), blue,
               concat(Words::with_ends(figure), " at ", Words::number(places[i])));
    }
  }

  /// The bars are translucent, so that two histograms can overlap.
  LIMPID_COLD static void draw_histogram(Canvas<>& canvas, const XyChart<>& chart, const Histogram& histogram,
                                         const char* colour) {
    const double least_reach = histogram.edges.front() == histogram.edges.back() ? 4 : 0;
    std::string outline;
    extend(outline, chart.x(histogram.edges.front()) - least_reach, chart.y(0));
    for (Index bin = 0; bin < histogram.shares.size(); ++bin) {
      outline += concat('V', px(chart.y(100 * histogram.shares[bin])), 'H',
                        px(chart.x(histogram.edges[bin + 1]) + least_reach));
    }
    canvas.markup(concat("<path d=\"", outline, 'V', px(chart.y(0)), R"(" fill-opacity="0.35" fill=")", colour,
                         "\" stroke=\"", colour, "\"/>"));
  }

  const char* function_;
  const Performance& result_;
  const PlotOptions& options_;
  Words words_;
  const OutputPerformance* own_ = nullptr;  // A model that answers with the class itself has none.
};

}  // namespace detail::svg

LIMPID_ENTRY
std::string plot::roc(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::roc", result, options).roc();
}

LIMPID_ENTRY
std::string plot::separation(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::separation", result, options).separation();
}

LIMPID_ENTRY
std::string plot::calibration(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::calibration", result, options).calibration();
}

LIMPID_ENTRY
std::string plot::lift(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::lift", result, options).lift();
}

LIMPID_ENTRY
std::string plot::confusion(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::confusion", result, options).confusion();
}

LIMPID_ENTRY
std::string plot::residuals(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::residuals", result, options).residuals();
}

LIMPID_ENTRY
std::string plot::residual_histogram(const Performance& result, const PlotOptions& options) {
  return detail::svg::PerformancePlots<>("plot::residual_histogram", result, options).residual_histogram();
}

}  // namespace limpid

#pragma once
#include <limpid/detail/results/profiles.hpp>
#include <limpid/detail/svg/naming.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/detail/svg/xy_chart.hpp>
#include <limpid/report/plot/distribution.hpp>

// The plot of a feature's profile. A report has one for every feature, so marks are placed on whole pixels, and those
// of one style form one path. canvas.hpp says how a plot is made.
namespace limpid::detail::svg {

/// Draws one profile, which must outlive it.
LIMPID_DEFERRED
class DistributionPlot {
 public:
  explicit DistributionPlot(const FeatureProfile& profile)
      : profile_(profile),
        shows_outcomes_(results::has_outcomes(profile)),
        shows_predictions_(profile.is_comparable || !shows_outcomes_),
        scale_(results::is_in_shares(profile) ? 100 : 1) {}

  LIMPID_COLD [[nodiscard]] std::string draw(const PlotOptions& options) const {
    Canvas<> canvas = open_canvas(options, "Distribution of " + results::name_of(profile_),
                                  {options.notes ? method_note(profile_.about, profile_.output) : ""}, tails());
    List<Key> keys{{bar_colour, "rows"}};
    if (shows_outcomes_) keys.push_back({outcome_colour, "actual"});
    if (shows_predictions_) keys.push_back({prediction_colour, "predicted"});
    canvas.legend(keys);
    if (profile_.histogram.shares.empty()) {
      draw_levels(canvas);
    } else {
      draw_spread(canvas);
    }
    return canvas.finish();
  }

 private:
  static constexpr const char* bar_colour = "#d5dbe1";
  static constexpr const char* outcome_colour = ink;
  static constexpr const char* prediction_colour = orange;

  /// The steps of the paths that show the bins' means.
  struct Marks {
    std::string intervals{};
    std::string outcomes{};
    std::string predictions{};
  };

  [[nodiscard]] double histogram_end() const {
    return profile_.histogram.start + profile_.histogram.width * static_cast<double>(profile_.histogram.shares.size());
  }

  /// Says what lies outside the histogram.
  LIMPID_COLD [[nodiscard]] std::string tails() const {
    const ProfileHistogram& histogram = profile_.histogram;
    List<std::string> parts;
    const auto add = [&](double share, const char* side, double end) {
      if (share > 0) parts.push_back(concat(study::percent(share), side, text::rounded(end)));
    };
    if (profile_.quantiles.empty()) return "";
    add(histogram.below, " down to ", profile_.quantiles.front());
    add(histogram.above, " up to ", profile_.quantiles.back());
    return parts.empty() ? "" : concat("Beyond the axis: ", study::joined(parts), '.');
  }

  LIMPID_COLD [[nodiscard]] std::string axis_name() const {
    if (!shows_outcomes_) return "mean " + quantity(profile_.about, profile_.output) + (scale_ > 1 ? ", %" : "");
    if (scale_ == 1) return "mean outcome";
    const std::string label = results::class_label(profile_.about, profile_.output);
    return label.empty() ? "% with the outcome" : "% " + study::class_name(label);
  }

  /// The wide interval of a small bin does not count, and is cut at the edge.
  [[nodiscard]] Extent means_extent() const {
    constexpr Index fewest_rows = 100;
    constexpr double least_share = 0.05;
    constexpr double padding = 0.06;
    Extent extent;
    for (const ProfileBin& bin : profile_.bins) {
      extent.add(scale_ * bin.outcome.value).add(shows_predictions_ ? scale_ * bin.prediction : missing);
      if (bin.rows < fewest_rows && bin.share < least_share) continue;
      extent.add(scale_ * bin.outcome.lower).add(scale_ * bin.outcome.upper);
    }
    if (scale_ == 1) return extent.padded(padding);
    // Shares are shown from the nearer end, so that the rate of a common class is as easy to read as that of a rare
    // one.
    extent = extent.add(extent.low + extent.high > scale_ ? scale_ : 0).padded(padding);
    return {.low = std::max(extent.low, 0.0), .high = std::min(extent.high, scale_)};
  }

  [[nodiscard]] double pixel(const Ruler& ruler, double mean) const {
    return whole_px(ruler(std::clamp(scale_ * mean, ruler.extent.low, ruler.extent.high)));
  }

  /// `means` runs upward or across, and `place` is the bin's pixel on the other axis.
  LIMPID_COLD void add_marks(Marks& marks, const ProfileBin& bin, const Ruler& means, double place) const {
    const bool is_upward = means.to < means.from;
    const auto point = [&](double mean) {
      return is_upward ? concat('M', place, ' ', pixel(means, mean)) : concat('M', pixel(means, mean), ' ', place);
    };
    if (shows_outcomes_) marks.outcomes += point(bin.outcome.value) + "h0";
    if (!std::isnan(bin.outcome.lower)) {
      marks.intervals += concat(point(bin.outcome.lower), is_upward ? 'V' : 'H', pixel(means, bin.outcome.upper));
    }
    if (shows_predictions_ && !(is_upward && bin.kind == BinKind::range && has_several_ranges())) {
      marks.predictions += point(bin.prediction) + "h0";
    }
  }

  [[nodiscard]] bool has_several_ranges() const {
    const auto is_range = [](const ProfileBin& bin) { return bin.kind == BinKind::range; };
    return std::count_if(profile_.bins.begin(), profile_.bins.end(), is_range) > 1;
  }

  /// A prediction's dot is the larger, so that it shows as a ring where the two agree.
  LIMPID_COLD static void draw_marks(Canvas<>& canvas, const Marks& marks) {
    canvas.dots(marks.predictions, {.colour = prediction_colour, .thickness = 9});
    canvas.dots(marks.intervals, {.colour = outcome_colour});
    canvas.dots(marks.outcomes, {.colour = outcome_colour, .thickness = 5});
  }

  [[nodiscard]] static std::string short_share(double share) {
    constexpr double least_whole = 0.01;
    return share < least_whole ? "<1%" : concat(std::round(100 * share), '%');
  }

  LIMPID_COLD void draw_levels(Canvas<>& canvas) const {
    constexpr double longest_bar = 56;
    constexpr double gap_after_bars = 14;
    constexpr double bar_height = 13;
    constexpr Index most_written_shares = 15;  // Among more levels, only the largest has its figure.
    const List<ProfileBin>& bins = profile_.bins;
    List<std::string> names;
    double largest = 0;
    for (const ProfileBin& bin : bins) {
      names.push_back(bin.label);
      largest = std::max(largest, bin.share);
    }
    const Extent extent = means_extent();
    const bool are_many = bins.size() > most_written_shares;
    const RowChart<> chart(canvas, names, extent, axis_name(),
                           {.left_room = longest_bar + gap_after_bars, .row_height = are_many ? 15.0 : 22.0});
    const Ruler means{.extent = extent, .from = chart.x(extent.low), .to = chart.x(extent.high)};
    const double left = whole_px(means.from - longest_bar - gap_after_bars);
    Marks marks;
    for (Index row = 0; row < bins.size(); ++row) {
      const double y = whole_px(chart.y(row));
      const double length = std::max(1.0, whole_px(longest_bar * bins[row].share / largest));
      canvas.line(left, y, left + length, y, {.colour = bar_colour, .thickness = bar_height});
      add_marks(marks, bins[row], means, y);
    }
    for (Index row = 0; row < bins.size(); ++row) {
      if (are_many && bins[row].share < largest) continue;
      canvas.text(left + 2, chart.y(row), short_share(bins[row].share), {.colour = grey});
    }
    draw_marks(canvas, marks);
  }

  LIMPID_COLD void draw_spread(Canvas<>& canvas) const {
    constexpr double line_height = 16;
    constexpr double least_tick_gap = 30;
    constexpr double labels_to_grid = 6;
    constexpr double usual_slot_width = 54;
    canvas.paragraph(margin, axis_name(), 2, line_height, {.most_width = canvas.inner_width()});
    const Ruler y{.extent = means_extent(), .from = whole_px(canvas.top + chart_height(canvas)), .to = canvas.top};
    const List<Tick> y_ticks = round_ticks(y, least_tick_gap);
    const double left = whole_px(margin + widest_label(y_ticks) + labels_to_grid);
    const double right = canvas.width() - margin;
    const auto is_apart = [](const ProfileBin& bin) { return bin.kind != BinKind::range; };
    const auto slot_count = static_cast<double>(std::count_if(profile_.bins.begin(), profile_.bins.end(), is_apart));
    const double slot_width = std::min(usual_slot_width, (right - left) / 2 / std::max(slot_count, 1.0));
    const Ruler x{.extent = Extent().add(profile_.histogram.start).add(histogram_end()).padded(0),
                  .from = left,
                  .to = right - slot_count * slot_width - (slot_count > 0 ? margin : 0)};

    const List<Tick> x_ticks = horizontal_ticks(x);
    const std::string name = results::name_of(profile_);
    draw_x_axis(canvas, {.x = x, .ticks = x_ticks, .name = name, .top = y.from - 4, .bottom = y.from});
    for (const Tick& tick : y_ticks) {
      canvas.text(left - labels_to_grid, y(tick.value), tick.label, {.anchor = "end", .colour = grey});
    }
    for (const Tick& tick : y_ticks) {
      canvas.line(left, whole_px(y(tick.value)), right, whole_px(y(tick.value)), {.colour = pale});
    }
    const double height_per_share = draw_histogram(canvas, x, y);

    Marks marks;
    std::string line;
    double slot_middle = right - (slot_count - 0.5) * slot_width;
    for (const ProfileBin& bin : profile_.bins) {
      const double at = whole_px(is_apart(bin) ? slot_middle : x(std::clamp(bin.middle, x.extent.low, x.extent.high)));
      add_marks(marks, bin, y, at);
      if (is_apart(bin)) {
        draw_slot(canvas, bin, at, slot_width, y, std::min(bin.share * height_per_share, y.from - y.to));
        slot_middle += slot_width;
      } else if (shows_predictions_) {
        line += concat(line.empty() ? 'M' : ' ', at, ' ', pixel(y, bin.prediction));
      }
    }
    canvas.curve(line, {.colour = prediction_colour, .thickness = 2});
    draw_marks(canvas, marks);
  }

  /// Returns the height that a bar would have if it held all rows.
  LIMPID_COLD double draw_histogram(Canvas<>& canvas, const Ruler& x, const Ruler& y) const {
    constexpr double tallest = 0.8;  // As a share of the chart's height.
    const List<double>& shares = profile_.histogram.shares;
    const double height_per_share = tallest * (y.from - y.to) / *std::max_element(shares.begin(), shares.end());
    const auto edge = [&](Index i) { return whole_px(std::lerp(x.from, x.to, math::ratio(i, shares.size()))); };
    std::string steps = concat('M', edge(0), ' ', y.from);
    for (Index i = 0; i < shares.size(); ++i) {
      steps += concat('V', y.from - std::ceil(shares[i] * height_per_share), 'H', edge(i + 1));
    }
    canvas.markup(concat("<path d=\"", steps, 'V', y.from, "\" fill=\"", bar_colour, "\"/>"));
    return height_per_share;
  }

  /// The bar may be cut at the top, so its share is written above the chart.
  LIMPID_COLD static void draw_slot(Canvas<>& canvas, const ProfileBin& bin, double middle, double width,
                                    const Ruler& y, double height) {
    constexpr double bar_width = 14;
    constexpr double name_below = 12;
    constexpr double share_above = 12;
    canvas.line(middle, y.from, middle, y.from - std::ceil(height), {.colour = bar_colour, .thickness = bar_width});
    const TextStyle style{.anchor = "middle", .colour = grey, .most_width = width};
    canvas.text(middle, y.from + name_below, bin.label, style);
    canvas.text(middle, y.to - share_above, short_share(bin.share), style);
  }

  const FeatureProfile& profile_;
  bool shows_outcomes_;
  bool shows_predictions_;
  double scale_;  // Shares are shown in percent.
};

}  // namespace limpid::detail::svg

namespace limpid::plot {

LIMPID_ENTRY
std::string distribution(const FeatureProfile& profile, const PlotOptions& options) {
  detail::svg::check_options("plot::distribution", options, {.only_output = profile.output});
  return detail::svg::DistributionPlot<>(profile).draw(options);
}

}  // namespace limpid::plot

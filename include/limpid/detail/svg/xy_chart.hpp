#pragma once
#include <cassert>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/svg/ruler.hpp>

namespace limpid::detail::svg {

/// Says where a feature's values go along an axis. A number's *position* is the number itself, and the levels of a
/// category have the positions 0, 1, 2 and so on. Missing values get a slot of their own after all others.
LIMPID_DEFERRED
class FeatureAxis {
 public:
  /// `values` are all that will be drawn. For a category, they give the order of its levels.
  LIMPID_COLD FeatureAxis(Feature feature, const List<double>& values) : feature_(std::move(feature)) {
    for (const double value : values) {
      has_missing_ = has_missing_ || std::isnan(value);
      if (is_categorical() && std::isfinite(value) && level_of(value) == levels_.size()) levels_.push_back(value);
    }
    if (is_categorical()) {
      known_ = {.low = -0.5, .high = std::max(0.5, static_cast<double>(levels_.size()) - 0.5)};
      missing_slot_ = 1;
      missing_position_ = known_.high + 0.5;
    } else {
      constexpr double padding = 0.02;
      constexpr double slots_per_extent = 7;
      constexpr double place_in_slot = 0.65;  // Right of the middle, so that it stands apart from the numbers.
      known_ = Extent().add(values).padded(padding);
      missing_slot_ = (known_.high - known_.low) / slots_per_extent;
      missing_position_ = known_.high + missing_slot_ * place_in_slot;
    }
  }

  [[nodiscard]] bool is_categorical() const { return feature_.kind == Kind::categorical; }
  [[nodiscard]] const std::string& name() const { return feature_.name; }

  /// Returns whether a value has no neighbours that a line could join it to.
  [[nodiscard]] bool stands_apart(double value) const { return is_categorical() || std::isnan(value); }

  /// Returns the range of the positions.
  [[nodiscard]] Extent extent() const {
    return {.low = known_.low, .high = known_.high + (has_missing_ ? missing_slot_ : 0)};
  }

  [[nodiscard]] double position(double value) const {
    if (std::isnan(value)) return missing_position_;
    if (is_categorical()) return static_cast<double>(level_of(value));
    return std::clamp(value, known_.low, known_.high);
  }

  /// Returns the width that each label may take, where `x` maps positions to pixels.
  [[nodiscard]] double most_label_width(const Ruler& x) const {
    constexpr double gap = 4;
    if (!is_categorical()) return infinity;
    return (x(static_cast<double>(levels_per_label(x))) - x(0)) - gap;
  }

  LIMPID_COLD [[nodiscard]] List<Tick> ticks(const Ruler& x) const {
    List<Tick> ticks = ticks_of_known_values(x);
    if (!has_missing_) return ticks;
    constexpr double half_missing_label = 28;
    std::erase_if(ticks, [&](const Tick& tick) {
      const double half_label = std::min(text_width(tick.label), most_label_width(x)) / 2;
      return x(missing_position_) - x(tick.value) < half_missing_label + half_label;
    });
    ticks.push_back({.value = missing_position_, .label = "missing"});
    return ticks;
  }

 private:
  /// Returns the number of levels for a value that is none of them.
  [[nodiscard]] Index level_of(double value) const {
    return std::find(levels_.begin(), levels_.end(), value) - levels_.begin();
  }

  /// Where levels crowd, only one in so many is labelled.
  [[nodiscard]] static Index levels_per_label(const Ruler& x) {
    constexpr double least_label_width = 50;
    return static_cast<Index>(std::ceil(least_label_width / (x(1) - x(0))));
  }

  [[nodiscard]] List<Tick> ticks_of_known_values(const Ruler& x) const {
    if (!is_categorical()) return horizontal_ticks({.extent = known_, .from = x(known_.low), .to = x(known_.high)});
    List<Tick> ticks;
    for (Index level = 0; level < levels_.size(); level += levels_per_label(x)) {
      ticks.push_back({.value = static_cast<double>(level), .label = text::value_text(feature_, levels_[level])});
    }
    return ticks;
  }

  Feature feature_;
  List<double> levels_;  // The codes of a category, in the order of their positions.
  Extent known_;         // The positions of the values that are not missing.
  bool has_missing_ = false;
  double missing_slot_ = 0;  // Its length, in positions.
  double missing_position_ = 0;
};

/// A feature across, and a quantity upward.
LIMPID_DEFERRED
class XyChart {
 public:
  /// Draws both axes, and moves the canvas on.
  LIMPID_COLD XyChart(Canvas<>& canvas, FeatureAxis<> across, Extent upward, std::string_view quantity)
      : across_(std::move(across)) {
    constexpr double heading_height = 16;
    constexpr double height = 264;
    constexpr double least_tick_gap = 36;
    constexpr double labels_to_grid = 6;
    canvas.text(margin, canvas.top, quantity, {.most_width = inner_width});
    y_ = {.extent = upward, .from = canvas.top + height, .to = canvas.top + heading_height};
    const List<Tick> y_ticks = round_ticks(y_, least_tick_gap);
    x_ = {.extent = across_.extent(),
          .from = margin + widest_label(y_ticks) + (labels_to_grid + 2),
          .to = canvas_width - margin};
    for (const Tick& tick : y_ticks) {
      canvas.line(x_.from, y(tick.value), x_.to, y(tick.value), {.colour = tick.value == 0 ? mid_grey : pale});
      canvas.text(x_.from - labels_to_grid, y(tick.value), tick.label, {.anchor = "end", .colour = grey});
    }
    const List<Tick> x_ticks = across_.ticks(x_);
    draw_x_axis(canvas, {.x = x_,
                         .ticks = x_ticks,
                         .name = across_.name(),
                         .top = y_.to,
                         .bottom = bottom(),
                         .most_label_width = across_.most_label_width(x_)});
  }

  [[nodiscard]] const FeatureAxis<>& across() const { return across_; }
  [[nodiscard]] double x(double feature_value) const { return x_(across_.position(feature_value)); }
  [[nodiscard]] double y(double value) const { return y_(value); }
  [[nodiscard]] double bottom() const { return y_.from; }

  /// Draws a line through the numbers of `grid`, and a dot for each category and for missing.
  LIMPID_COLD void draw_curve(Canvas<>& canvas, const List<double>& grid, const List<double>& values,
                              const Stroke& stroke) const {
    constexpr Index most_points = 400;
    constexpr Index fewest_points_without_dots = 12;  // A coarser curve shows where it was computed.
    assert(grid.size() == values.size());
    List<Index> points = math::spread_rows(grid.size(), most_points);
    if (!points.empty()) points.back() = grid.size() - 1;  // The end, or the missing point, is never thinned out.
    std::string line;
    std::string dots;
    for (const Index i : points) {
      const bool stands_apart = across_.stands_apart(grid[i]);
      if (stands_apart || grid.size() < fewest_points_without_dots) dots += dot_at(x(grid[i]), y(values[i]));
      if (!stands_apart) line += concat(line.empty() ? 'M' : ' ', px(x(grid[i])), ' ', px(y(values[i])));
    }
    canvas.curve(line, stroke);
    canvas.dots(dots, {.colour = stroke.colour, .thickness = 3 + 2 * stroke.thickness, .opacity = stroke.opacity});
  }

 private:
  FeatureAxis<> across_;
  Ruler x_;  // It takes the positions of `across_`, not the feature's values.
  Ruler y_;
};

}  // namespace limpid::detail::svg

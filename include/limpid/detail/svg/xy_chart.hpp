#pragma once
#include <cassert>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/svg/ruler.hpp>

namespace limpid::detail::svg {

/// Says where a feature's values go along an axis. A number's *position* is the number itself, and the levels of a
/// category have the positions 0, 1, 2 and so on. A value that lies apart, such as -999, gets a *slot* of its own on
/// its side of the others, so that it does not squeeze them. Missing values get the last slot.
LIMPID_DEFERRED
class FeatureAxis {
 public:
  /// `values` are all that will be drawn. For a category, they give the order of its levels.
  LIMPID_COLD FeatureAxis(Feature feature, const List<double>& values, List<double> apart = {})
      : feature_(std::move(feature)) {
    if (is_categorical()) apart.clear();
    apart = math::distinct(math::sorted(std::move(apart)));
    List<double> on_scale = math::finite_values(values);
    std::erase_if(on_scale, [&](double value) { return std::binary_search(apart.begin(), apart.end(), value); });
    if (is_categorical()) {
      list_levels(on_scale);
      known_ = {.low = -0.5, .high = std::max(0.5, static_cast<double>(levels_.size()) - 0.5)};
    } else {
      constexpr double padding = 0.02;
      constexpr Index too_many_for_a_flag = 3;
      flag_values_ = math::few_distinct(on_scale, too_many_for_a_flag);
      known_ = Extent().add(on_scale).padded(padding);
    }

    extent_ = known_;
    const Index below = math::count_below(apart, Extent().add(on_scale).low);
    for (Index i = below - 1; i >= 0; --i) add_slot(apart[i], /*is_below=*/true);
    for (Index i = below; i < apart.size(); ++i) add_slot(apart[i], /*is_below=*/false);
    if (std::any_of(values.begin(), values.end(), [](double value) { return std::isnan(value); })) {
      add_slot(missing, /*is_below=*/false);
    }
  }

  [[nodiscard]] bool is_categorical() const { return feature_.kind == Kind::categorical; }
  [[nodiscard]] const std::string& name() const { return feature_.name; }

  /// Returns whether a value has no neighbours that a line could join it to.
  [[nodiscard]] bool stands_apart(double value) const { return is_categorical() || slot_of(value) != nullptr; }

  /// Returns the range of the positions.
  [[nodiscard]] Extent extent() const { return extent_; }

  [[nodiscard]] double position(double value) const {
    if (const Slot* const slot = slot_of(value)) return slot->position;
    if (!is_categorical()) return std::clamp(value, known_.low, known_.high);
    const Index rank = math::count_below(codes_, value);
    return static_cast<double>(rank < codes_.size() && codes_[rank] == value ? places_[rank] : levels_.size());
  }

  /// Returns the width that each label may take, where `x` maps positions to pixels.
  [[nodiscard]] double most_label_width(const Ruler& x) const {
    constexpr double gap = 4;
    if (!is_categorical()) return infinity;
    return (x(static_cast<double>(levels_per_label(x))) - x(0)) - gap;
  }

  LIMPID_COLD [[nodiscard]] List<Tick> ticks(const Ruler& x) const {
    List<Tick> ticks = ticks_of_known_values(x);
    const auto half_width = [&](const Tick& tick) { return std::min(text_width(tick.label), most_label_width(x)) / 2; };
    for (const Slot& slot : slots_) {
      constexpr double gap = 4;
      const Tick own{.value = slot.position, .label = std::isnan(slot.value) ? "missing" : text::rounded(slot.value)};
      std::erase_if(ticks, [&](const Tick& tick) {
        return std::abs(x(own.value) - x(tick.value)) < half_width(own) + gap + half_width(tick);
      });
      ticks.push_back(own);
    }
    return ticks;
  }

  /// Returns the positions at which the scale breaks off, between the numbers and a slot.
  [[nodiscard]] List<double> breaks() const {
    List<double> positions;
    if (is_categorical()) return positions;
    if (extent_.low < known_.low) positions.push_back(known_.low);
    if (extent_.high > known_.high) positions.push_back(known_.high);
    return positions;
  }

 private:
  struct Slot {
    double value;
    double position;
  };

  /// Lists the distinct values in the order in which they first occur.
  LIMPID_COLD void list_levels(const List<double>& values) {
    constexpr Index unplaced = -1;
    codes_ = math::distinct(math::sorted(values));
    places_.assign(codes_.size(), unplaced);
    for (const double value : values) {
      Index& place = places_[math::count_below(codes_, value)];
      if (place != unplaced) continue;
      place = levels_.size();
      levels_.push_back(value);
    }
  }

  /// Lengthens the axis by a slot at one of its ends.
  void add_slot(double value, bool is_below) {
    constexpr double slots_per_extent = 7;
    constexpr double place_beside_numbers = 0.65;  // Beyond the middle, so that it stands apart from them.
    const double length = is_categorical() ? 1 : (known_.high - known_.low) / slots_per_extent;
    const double outward = is_below ? -length : length;
    double& end = is_below ? extent_.low : extent_.high;
    slots_.push_back({.value = value, .position = end + outward * (is_categorical() ? 0.5 : place_beside_numbers)});
    end += outward;
  }

  [[nodiscard]] const Slot* slot_of(double value) const {
    for (const Slot& slot : slots_) {
      if (is_same_value(slot.value, value)) return &slot;
    }
    return nullptr;
  }

  /// Where levels crowd, only one in so many is labelled.
  [[nodiscard]] static Index levels_per_label(const Ruler& x) {
    constexpr double least_label_width = 50;
    return static_cast<Index>(std::ceil(least_label_width / (x(1) - x(0))));
  }

  [[nodiscard]] List<Tick> ticks_of_known_values(const Ruler& x) const {
    if (!is_categorical() && flag_values_.empty()) {
      return horizontal_ticks({.extent = known_, .from = x(known_.low), .to = x(known_.high)});
    }
    List<Tick> ticks;
    for (const double value : flag_values_) {
      const int digits = std::max(text::value_digits, text::digits_to_tell(flag_values_.front(), flag_values_.back()));
      ticks.push_back({.value = value, .label = text::rounded(value, digits)});
    }
    for (Index level = 0; level < levels_.size(); level += levels_per_label(x)) {
      ticks.push_back({.value = static_cast<double>(level), .label = text::value_text(feature_, levels_[level])});
    }
    return ticks;
  }

  Feature feature_;
  List<double> levels_;       // The codes of a category, in the order of their positions.
  List<double> codes_;        // The same in rising order.
  List<Index> places_;        // The position of each of `codes_`.
  List<double> flag_values_;  // The numbers, if there are only one or two. Nothing between them gets a tick.
  Extent known_;              // The positions of the values that have no slot.
  Extent extent_;
  List<Slot> slots_;
};

/// Returns the height of a chart's grid, which grows more slowly than its width.
LIMPID_DEFERRED
[[nodiscard]] double chart_height(const Canvas<>& canvas) {
  constexpr double least = 104;
  constexpr double most = 420;
  return whole_px(std::min(least + canvas.width() / 5, most));
}

/// A feature across, and a quantity upward.
LIMPID_DEFERRED
class XyChart {
 public:
  /// Draws both axes, and moves the canvas on.
  LIMPID_COLD XyChart(Canvas<>& canvas, FeatureAxis<> across, Extent upward, std::string_view quantity)
      : across_(std::move(across)) {
    constexpr double line_height = 16;
    constexpr double least_tick_gap = 30;
    constexpr double labels_to_grid = 6;
    canvas.paragraph(margin, quantity, 2, line_height, {.most_width = canvas.inner_width()});
    y_ = {.extent = upward, .from = canvas.top + chart_height(canvas), .to = canvas.top};
    const List<Tick> y_ticks = round_ticks(y_, least_tick_gap);
    x_ = {.extent = across_.extent(),
          .from = margin + widest_label(y_ticks) + (labels_to_grid + 2),
          .to = canvas.width() - margin};
    for (const Tick& tick : y_ticks) {
      canvas.line(x_.from, y(tick.value), x_.to, y(tick.value), {.colour = tick.value == 0 ? mid_grey : pale});
    }
    for (const Tick& tick : y_ticks) {
      canvas.text(x_.from - labels_to_grid, y(tick.value), tick.label, {.anchor = "end", .colour = grey});
    }
    const List<Tick> x_ticks = across_.ticks(x_);
    draw_x_axis(canvas, {.x = x_,
                         .ticks = x_ticks,
                         .name = across_.name(),
                         .top = y_.to,
                         .bottom = bottom(),
                         .most_label_width = across_.most_label_width(x_)});
    for (const double position : across_.breaks()) {
      canvas.line(x_(position), y_.to, x_(position), bottom(), {.colour = mid_grey});
    }
  }

  [[nodiscard]] const FeatureAxis<>& across() const { return across_; }
  [[nodiscard]] double x(double feature_value) const { return x_(across_.position(feature_value)); }
  [[nodiscard]] double y(double value) const { return y_(value); }
  [[nodiscard]] double bottom() const { return y_.from; }

  /// Draws a line through the numbers of `grid`, and a dot for each category and each slot.
  LIMPID_COLD void draw_curve(Canvas<>& canvas, const List<double>& grid, const List<double>& values,
                              const Stroke& stroke) const {
    constexpr Index most_points = 400;
    constexpr Index fewest_points_without_dots = 12;  // A coarser curve shows where it was computed.
    assert(grid.size() == values.size());
    List<Index> points = math::spread_rows(grid.size(), most_points);
    if (!points.empty()) points.back() = grid.size() - 1;  // The end, or the missing point, is never thinned out.
    const bool is_thinned = points.size() < grid.size() && !across_.is_categorical();
    for (Index i = 1; is_thinned && i + 1 < grid.size(); ++i) {
      if (across_.stands_apart(grid[i])) points.push_back(i);
    }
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

#pragma once
#include <cassert>
#include <limpid/detail/svg/limits.hpp>
#include <limpid/detail/svg/marks.hpp>

namespace limpid::detail::svg {

/// How the axis of a number is laid out.
struct AxisLayout {
  Extent scale{};              ///< The numbers that it must reach. If that is empty, it reaches all.
  Range limits{};              ///< The finite ones are its exact ends.
  double slots_per_scale = 7;  ///< The scale is this many times as long as a slot.
};

/// Says where a feature's values go along an axis. A number's *position* is the number itself, and the levels of a
/// category have the positions 0, 1, 2 and so on. A value that lies apart, such as -999, gets a *slot* of its own on
/// its side of the others, so that it does not squeeze them. Missing values get the last slot.
LIMPID_DEFERRED
class FeatureAxis {
 public:
  /// `values` are all that will be drawn. For a category, they give the order of its levels.
  LIMPID_COLD FeatureAxis(Feature feature, const List<double>& values, List<double> apart = {},
                          const AxisLayout& layout = {})
      : feature_(std::move(feature)), slots_per_scale_(layout.slots_per_scale) {
    if (is_categorical()) apart.clear();
    apart = math::distinct(math::sorted(std::move(apart)));
    List<double> on_scale = math::finite_values(values);
    std::erase_if(on_scale, [&](double value) { return std::binary_search(apart.begin(), apart.end(), value); });
    if (is_categorical()) {
      list_levels(on_scale);
      known_ = {.low = -0.5, .high = std::max(0.5, static_cast<double>(levels_.size()) - 0.5)};
    } else {
      constexpr double padding = 0.025;
      constexpr double padding_of_a_flag = 0.2;
      constexpr Index too_many_for_a_flag = 3;
      flag_values_ = math::few_distinct(on_scale, too_many_for_a_flag);
      const Extent scale = layout.scale.is_empty() || is_flag() ? Extent().add(on_scale) : layout.scale;
      known_ = limited(scale.padded(is_flag() ? padding_of_a_flag : padding), layout.limits);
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
  [[nodiscard]] bool is_flag() const { return !flag_values_.empty(); }
  [[nodiscard]] std::string label(double value) const { return text::value_text(feature_, value); }
  [[nodiscard]] const std::string& name() const { return feature_.name; }

  /// Returns whether a value has no neighbours that a line could join it to.
  [[nodiscard]] bool stands_apart(double value) const { return is_categorical() || slot_of(value) != nullptr; }

  /// Returns the range of the positions.
  [[nodiscard]] Extent extent() const { return extent_; }

  /// Returns the range of the positions that belong to no slot.
  [[nodiscard]] Extent scale() const { return known_; }

  [[nodiscard]] bool shows(double value) const { return stands_apart(value) || known_.holds(value); }

  /// Returns the label at each of a category's positions.
  LIMPID_COLD [[nodiscard]] List<std::string> level_labels() const {
    List<std::string> labels;
    for (const double level : levels_) labels.push_back(label(level));
    for (const Slot& slot : slots_) labels.push_back(label(slot.value));
    return labels;
  }

  /// Returns whether each level's whole label fits under it, on an axis of this width. A number's always do.
  [[nodiscard]] bool has_room_for_labels(double width) const {
    return !is_categorical() || levels_.empty() || room_for_widest_label() * (extent_.high - extent_.low) <= width;
  }

  /// A number beyond the scale gets the position of its end.
  [[nodiscard]] double position(double value) const {
    if (const Slot* const slot = slot_of(value)) return slot->position;
    if (!is_categorical()) return std::clamp(value, known_.low, known_.high);
    const Index rank = math::count_below(codes_, value);
    return static_cast<double>(rank < codes_.size() && codes_[rank] == value ? places_[rank] : levels_.size());
  }

  /// Returns the width that each label may take, where `x` maps positions to pixels.
  [[nodiscard]] double most_label_width(const Ruler& x) const {
    if (!is_categorical()) return infinity;
    return (x(static_cast<double>(levels_per_label(x))) - x(0)) - label_gap;
  }

  LIMPID_COLD [[nodiscard]] List<Tick> ticks(const Ruler& x) const {
    List<Tick> ticks = ticks_of_known_values(x);
    const auto half_width = [&](const Tick& tick) { return std::min(text_width(tick.label), most_label_width(x)) / 2; };
    for (const Slot& slot : slots_) {
      const Tick own{.value = slot.position, .label = std::isnan(slot.value) ? "missing" : text::rounded(slot.value)};
      std::erase_if(ticks, [&](const Tick& tick) {
        return std::abs(x(own.value) - x(tick.value)) < half_width(own) + label_gap + half_width(tick);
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
  static constexpr double label_gap = 4;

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
    constexpr double place_beside_numbers = 0.65;  // Beyond the middle, so that it stands apart from them.
    const double length = is_categorical() ? 1 : (known_.high - known_.low) / slots_per_scale_;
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

  [[nodiscard]] double room_for_widest_label() const { return widest(level_labels(), infinity) + 2 * label_gap; }

  /// Where levels crowd, only one in so many is labelled.
  [[nodiscard]] Index levels_per_label(const Ruler& x) const {
    constexpr double least_label_width = 50;
    return static_cast<Index>(
        std::ceil(std::min(least_label_width, room_for_widest_label() - label_gap) / (x(1) - x(0))));
  }

  [[nodiscard]] List<Tick> ticks_of_known_values(const Ruler& x) const {
    if (!is_categorical() && flag_values_.empty()) {
      return horizontal_ticks({.extent = known_, .from = x(known_.low), .to = x(known_.high)});
    }
    List<Tick> ticks;
    for (const double value : flag_values_) {
      const int digits = std::max(text::value_digits, text::digits_to_tell(flag_values_.front(), flag_values_.back()));
      if (known_.holds(value)) ticks.push_back({.value = value, .label = text::rounded(value, digits)});
    }
    const Index step = levels_per_label(x);
    for (Index level = 0; level < levels_.size(); level += step) {
      ticks.push_back({.value = static_cast<double>(level), .label = label(levels_[level])});
    }
    return ticks;
  }

  Feature feature_;
  double slots_per_scale_;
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

/// Returns the dot that goes with a line.
[[nodiscard]] inline Stroke dot_of(const Stroke& line) {
  return {.colour = line.colour, .thickness = 3 + 2 * line.thickness, .opacity = line.opacity};
}

/// A feature across, and a quantity upward.
LIMPID_DEFERRED
class XyChart {
 public:
  /// Draws both axes, and moves the canvas on.
  LIMPID_COLD XyChart(Canvas<>& canvas, FeatureAxis<> across, Extent upward, std::string_view quantity)
      : across_(std::move(across)) {
    constexpr double line_height = 16;
    canvas.paragraph(margin, quantity, 2, line_height, {.most_width = canvas.inner_width()});
    y_ = {.extent = upward, .from = canvas.top + chart_height(canvas), .to = canvas.top};
    const List<Tick> y_ticks = round_ticks(y_, least_tick_gap);
    x_ = {.extent = across_.extent(),
          .from = canvas.width() - margin - room_across(canvas, upward),
          .to = canvas.width() - margin};
    for (const Tick& tick : y_ticks) {
      canvas.text(x_.from - labels_to_grid, y(tick.value), tick.label, {.anchor = "end", .colour = grey});
    }
    for (const Tick& tick : y_ticks) {
      if (tick.value != 0) draw_level(canvas, tick.value, pale);
    }
    const List<Tick> x_ticks = across_.ticks(x_);
    draw_x_axis(canvas, {.x = x_,
                         .ticks = x_ticks,
                         .name = across_.name(),
                         .top = y_.to,
                         .bottom = bottom(),
                         .most_label_width = across_.most_label_width(x_)});
    for (const double position : across_.breaks()) {
      canvas.line(whole_px(x_(position)), y_.to, whole_px(x_(position)), bottom(), {.colour = mid_grey});
    }
    if (upward.holds(0)) draw_level(canvas, 0, mid_grey);
  }

  /// Returns the width that the labels of this upward extent leave for the grid.
  LIMPID_COLD [[nodiscard]] static double room_across(const Canvas<>& canvas, Extent upward) {
    const List<Tick> ticks = round_ticks({.extent = upward, .from = chart_height(canvas), .to = 0}, least_tick_gap);
    return whole_px(canvas.inner_width() - widest_label(ticks) - labels_to_grid);
  }

  [[nodiscard]] double x(double feature_value) const { return x_(across_.position(feature_value)); }
  [[nodiscard]] double y(double value) const { return y_(value); }
  [[nodiscard]] double bottom() const { return y_.from; }

  [[nodiscard]] Frame frame() const { return {.left = x_.from, .top = y_.to, .right = x_.to, .bottom = y_.from}; }

  /// Returns the part of the frame that lies over a number's scale, and not over its slots.
  [[nodiscard]] Frame scale_frame() const {
    return {.left = x_(across_.scale().low), .top = y_.to, .right = x_(across_.scale().high), .bottom = y_.from};
  }

  /// Returns where a mark goes, which may be outside the frame.
  [[nodiscard]] Point place(double feature_value, double value) const {
    return {.x = across_.stands_apart(feature_value) ? x(feature_value) : x_.bounded(feature_value),
            .y = y_.bounded(value)};
  }

  /// Returns how far to either side the marks of a value can be moved without being taken for those of another.
  [[nodiscard]] double room_beside(double feature_value) const {
    constexpr double usual = 10;
    constexpr double most = 24;
    constexpr double share_of_a_level = 0.28;
    if (across_.is_categorical()) return std::min(most, share_of_a_level * (x_(1) - x_(0)));
    return across_.is_flag() || across_.stands_apart(feature_value) ? usual : 0;
  }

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
    List<Point> line;
    List<Point> apart;
    for (const Index i : points) {
      if (!std::isnan(values[i])) (across_.stands_apart(grid[i]) ? apart : line).push_back(place(grid[i], values[i]));
    }
    draw_line(canvas, scale_frame(), line, stroke);
    // Dots on faint lines would be clutter.
    const bool is_dotted = line.size() == 1 || (grid.size() < fewest_points_without_dots && stroke.opacity == 1);
    if (line.size() > 1) std::erase_if(line, [&](const Point& point) { return !scale_frame().holds(point); });
    if (is_dotted) draw_dots(canvas, scale_frame(), line, dot_of(stroke));
    draw_dots(canvas, frame(), apart, dot_of(stroke));
  }

 private:
  static constexpr double least_tick_gap = 30;
  static constexpr double labels_to_grid = 6;

  void draw_level(Canvas<>& canvas, double value, const char* colour) const {
    canvas.line(x_.from, whole_px(y(value)), x_.to, whole_px(y(value)), {.colour = colour});
  }

  FeatureAxis<> across_;
  Ruler x_;  // It takes the positions of `across_`, not the feature's values.
  Ruler y_;
};

}  // namespace limpid::detail::svg

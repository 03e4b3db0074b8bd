#pragma once
#include <limpid/detail/svg/canvas.hpp>
#include <limpid/detail/text/numbers.hpp>

namespace limpid::detail::svg {

/// The range of the finite values seen so far. It starts empty.
struct Extent {
  double low = infinity;
  double high = -infinity;

  Extent& add(double value) {
    if (std::isfinite(value)) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
    return *this;
  }

  Extent& add(std::span<const double> values) {
    for (const double value : values) add(value);
    return *this;
  }

  Extent& add(const Extent& other) { return add(other.low).add(other.high); }

  [[nodiscard]] bool holds(double value) const { return value >= low && value <= high; }
  [[nodiscard]] bool is_empty() const { return low > high; }
  [[nodiscard]] double largest_size() const { return is_empty() ? 0 : std::max(std::abs(low), std::abs(high)); }

  /// Returns it with a share of its length added on either side. The answer always has a length that a ruler can divide
  /// by, even if there were no values, or only ones that differ by rounding.
  LIMPID_COLD [[nodiscard]] Extent padded(double share) const {
    constexpr double least_relative_length = 1e-12;  // Ticks have at most 15 digits to tell their values apart.
    constexpr double least_length = 1e-290;          // The step between ticks must not underflow.
    if (is_empty()) return {.low = 0, .high = 1};
    double room = share * high - share * low;
    const bool is_one_value = high - low <= least_relative_length * std::abs(high) + least_length;
    if (is_one_value) room = high == 0 ? 1 : std::max(std::abs(high) / 10, least_length);
    return {.low = low - room, .high = high + room};
  }
};

/// Maps an extent linearly to the pixels from `from` to `to`.
struct Ruler {
  Extent extent{};
  double from = 0;
  double to = 1;

  /// The values are halved first, so that no difference of two of them overflows.
  [[nodiscard]] double operator()(double value) const {
    return from + (to - from) * (value / 2 - extent.low / 2) / half_length();
  }

  /// Does the same for a value that may lie anywhere, even at infinity. The answer is finite.
  [[nodiscard]] double bounded(double value) const {
    constexpr double most_pixels = 1e9;
    return std::clamp((*this)(value), -most_pixels, most_pixels);
  }

  [[nodiscard]] double half_length() const { return extent.high / 2 - extent.low / 2; }
};

struct Tick {
  double value;
  std::string label;
};

/// Returns the smallest of 1, 2 or 5 times a power of ten that is at least `least`.
[[nodiscard]] inline double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (least <= factor * power) return factor * power;
  }
  return 10 * power;
}

/// Returns ticks at round values that are at least `gap` pixels apart, labelled with the digits that tell them apart.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Tick> round_ticks(const Ruler& ruler, double gap) {
  constexpr int most_digits = 15;
  constexpr Index most_ticks = 40;  // More never fit. It ends the loop if `multiple` is too large to count up.
  const Extent& extent = ruler.extent;
  const double step = round_step(ruler.half_length() * (2 * gap / std::abs(ruler.to - ruler.from)));
  const int digits = std::clamp(static_cast<int>(std::log10(extent.largest_size() / step)) + 2, 1, most_digits);
  List<Tick> ticks;
  constexpr double slack = 1e-9;  // In steps. A tick at the very end of the axis must not be lost to rounding.
  double multiple = std::ceil(extent.low / step - slack) + 0.0;  // The sum is never -0.
  for (; multiple <= extent.high / step + slack && ticks.size() < most_ticks; ++multiple) {
    ticks.push_back({.value = multiple * step, .label = text::rounded(multiple * step, digits)});
  }
  return ticks;
}

LIMPID_DEFERRED
[[nodiscard]] double widest_label(const List<Tick>& ticks) {
  double width = 0;
  for (const Tick& tick : ticks) width = std::max(width, text_width(tick.label));
  return width;
}

/// Returns as many round ticks as fit side by side.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Tick> horizontal_ticks(const Ruler& x) {
  constexpr double usual_gap = 55;
  constexpr double room_between_labels = 14;
  return round_ticks(x, std::max(usual_gap, widest_label(round_ticks(x, usual_gap)) + room_between_labels));
}

/// Writes the labels of a horizontal axis at the height `y`, but none that would leave the canvas.
LIMPID_DEFERRED
LIMPID_COLD void draw_tick_labels(Canvas<>& canvas, const Ruler& ruler, const List<Tick>& ticks, double y,
                                  double most_width = infinity) {
  for (const Tick& tick : ticks) {
    const double x = ruler(tick.value);
    const double half_width = std::min(text_width(tick.label), most_width) / 2;
    if (x - half_width < 0 || x + half_width > canvas.width()) continue;
    canvas.text(x, y, tick.label, {.anchor = "middle", .colour = grey, .most_width = most_width});
  }
}

/// The horizontal axis of a chart that reaches from `top` down to `bottom`.
struct XAxis {
  Ruler x;
  const List<Tick>& ticks;
  std::string_view name;
  double top;
  double bottom;
  double most_label_width = infinity;
};

/// Draws a grid line for each tick, its label below that, and the axis's name below those. Moves the canvas on.
LIMPID_DEFERRED
LIMPID_COLD void draw_x_axis(Canvas<>& canvas, const XAxis& axis) {
  constexpr double labels_below = 12;
  constexpr double name_below = 31;
  constexpr double line_height = 15;
  for (const Tick& tick : axis.ticks) {
    const double x = whole_px(axis.x(tick.value));
    canvas.line(x, axis.top, x, axis.bottom, {.colour = pale});
  }
  draw_tick_labels(canvas, axis.x, axis.ticks, axis.bottom + labels_below, axis.most_label_width);
  // The name is centred under the axis, unless it would then cross a margin.
  const double reach = margin + std::min(text_width(axis.name), canvas.inner_width()) / 2;
  canvas.top = axis.bottom + name_below;
  canvas.paragraph(std::max(reach, std::min((axis.x.from + axis.x.to) / 2, canvas.width() - reach)), axis.name, 3,
                   line_height, {.anchor = "middle", .most_width = canvas.inner_width()});
}

}  // namespace limpid::detail::svg

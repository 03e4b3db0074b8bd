#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/svg/canvas.hpp>
#include <limpid/report/plot/options.hpp>

namespace limpid::detail::svg {

[[nodiscard]] inline Canvas open_canvas(const PlotOptions& options, const std::string& title,
                                        const List<std::string>& notes) {
  require_at_least("plot", "top", options.top, 1);
  return {options.title.empty() ? title : options.title, notes};
}

/// The range of the finite values seen so far.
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

  /// With a share of its length on either side, and never empty.
  [[nodiscard]] Extent padded(double share) const {
    if (low > high) return {0, 1};
    const double room = high - low > 1e-12 * std::abs(high) + 1e-290
                            ? share * (high - low)
                            : std::max(std::abs(high) / 10, high == 0 ? 1 : 1e-290);
    return {low - room, high + room};
  }

  [[nodiscard]] double largest_size() const { return low > high ? 0 : std::max(std::abs(low), std::abs(high)); }
};

struct Tick {
  double value;
  std::string label;
};

/// Maps values to pixels.
struct Ruler {
  Extent extent;
  double from;
  double to;

  [[nodiscard]] double operator()(double value) const {
    return from + (to - from) * (value / 2 - extent.low / 2) / (extent.high / 2 - extent.low / 2);
  }

  /// At multiples of 1, 2 or 5 times a power of ten, at least `gap` pixels apart, with the digits that tell them apart.
  [[nodiscard]] List<Tick> ticks(double gap) const {
    const double least = (extent.high / 2 - extent.low / 2) * (2 * gap / std::abs(to - from));
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    const int digits = std::clamp(static_cast<int>(std::log10(extent.largest_size() / step)) + 2, 1, 15);
    List<Tick> all;
    for (double i = std::ceil(extent.low / step); i * step <= extent.high && all.size() < 40; ++i) {
      all.push_back({i * step, text::rounded(i * step, digits)});
    }
    return all;
  }

  /// As many as fit side by side.
  [[nodiscard]] List<Tick> horizontal_ticks() const {
    double widest = 0;
    for (const Tick& tick : ticks(55)) widest = std::max(widest, text_width(tick.label));
    return ticks(std::max(55.0, widest + 14));
  }
};

/// Grid lines from `top` to `bottom`, and below them the labels and the axis's name. Moves the canvas on.
inline void draw_x_axis(Canvas& canvas, const Ruler& x, const List<Tick>& ticks, double top, double bottom,
                        const std::string& name, double tick_width = infinity) {
  for (const Tick& tick : ticks) {
    const double half = std::min(text_width(tick.label), tick_width) / 2;
    canvas.line(x(tick.value), top, x(tick.value), bottom, pale);
    if (x(tick.value) + half < Canvas::width) {
      canvas.text(x(tick.value), bottom + 12, tick.label, {"middle", grey, tick_width});
    }
  }
  constexpr double room = Canvas::width - 2 * Canvas::margin;
  const double middle =
      std::min((x.from + x.to) / 2, Canvas::width - Canvas::margin - std::min(text_width(name), room) / 2);
  canvas.text(middle, bottom + 31, name, {"middle", ink, room});
  canvas.top = bottom + 42;
}

/// One named row under another, along a shared axis of values.
class RowChart {
 public:
  /// `left_room` and `right_room` are pixels kept free beside the extent, for labels.
  RowChart(Canvas& canvas, const List<std::string>& names, Extent extent, const std::string& axis, double left_room,
           double right_room, double row_height = 24)
      : top_(canvas.top), row_height_(row_height) {
    double names_width = 0;
    for (const std::string& name : names) names_width = std::clamp(text_width(name), names_width, 240.0);
    x = {extent.padded(0), Canvas::margin + names_width + 10 + left_room, Canvas::width - Canvas::margin - right_room};
    for (Index i = 0; i < names.size(); ++i) {
      canvas.text(Canvas::margin + names_width, y(i), names[i], {"end", ink, names_width});
    }
    bottom = y(names.size()) - row_height / 2;
    draw_x_axis(canvas, x, x.horizontal_ticks(), top_, bottom, axis);
  }

  [[nodiscard]] double y(Index row) const { return top_ + row_height_ * (static_cast<double>(row) + 0.5); }

  void draw_reference(Canvas& canvas, double value) const {
    if (value >= x.extent.low && value <= x.extent.high) canvas.line(x(value), top_, x(value), bottom, grey);
  }

  Ruler x{};
  double bottom = 0;

 private:
  double top_;
  double row_height_;
};

/// Where a feature's values go along an axis: numbers to scale, or categories side by side. Missing comes last.
class FeatureAxis {
 public:
  /// For a category, `values` gives the order of its levels.
  FeatureAxis(const Feature& feature, const List<double>& values)
      : feature_(feature), is_categorical_(feature.kind == Kind::categorical) {
    has_missing_ = std::any_of(values.begin(), values.end(), [](double v) { return std::isnan(v); });
    for (const double value : values) {
      if (is_categorical_ && std::isfinite(value) &&
          std::find(levels_.begin(), levels_.end(), value) == levels_.end()) {
        levels_.push_back(value);
      }
    }
    known_ = is_categorical_ ? Extent{-0.5, std::max(0.5, static_cast<double>(levels_.size()) - 0.5)}
                             : Extent().add(values).padded(0.02);
    slot_ = is_categorical_ ? 1 : (known_.high - known_.low) / 7;
  }

  [[nodiscard]] bool is_categorical() const { return is_categorical_; }
  [[nodiscard]] const std::string& name() const { return feature_.name; }
  [[nodiscard]] Extent extent() const { return {known_.low, known_.high + (has_missing_ ? slot_ : 0)}; }

  [[nodiscard]] double position(double value) const {
    if (std::isnan(value)) return known_.high + slot_ * (is_categorical_ ? 0.5 : 0.65);
    return is_categorical_ ? static_cast<double>(std::find(levels_.begin(), levels_.end(), value) - levels_.begin())
                           : std::clamp(value, known_.low, known_.high);
  }

  /// The width that each label may take.
  [[nodiscard]] double tick_width(const Ruler& x) const {
    return is_categorical_ ? (x(static_cast<double>(every(x))) - x(0)) - 4 : infinity;
  }

  [[nodiscard]] List<Tick> ticks(const Ruler& x) const {
    List<Tick> all = is_categorical_ ? List<Tick>() : Ruler{known_, x(known_.low), x(known_.high)}.horizontal_ticks();
    for (Index i = 0; i < levels_.size(); i += every(x)) {
      all.push_back({static_cast<double>(i), text::value_text(feature_, levels_[i])});
    }
    if (!has_missing_) return all;
    std::erase_if(all, [&](const Tick& tick) {
      return x(position(missing)) - x(tick.value) < 28 + std::min(text_width(tick.label), tick_width(x)) / 2;
    });
    all.push_back({position(missing), "missing"});
    return all;
  }

 private:
  [[nodiscard]] static Index every(const Ruler& x) { return static_cast<Index>(std::ceil(50 / (x(1) - x(0)))); }

  Feature feature_;
  bool is_categorical_;
  bool has_missing_ = false;
  List<double> levels_;
  Extent known_;
  double slot_ = 1;
};

/// A feature across and a quantity upward.
class XyChart {
 public:
  XyChart(Canvas& canvas, const FeatureAxis& across, Extent upward, const std::string& quantity) : across_(across) {
    canvas.text(Canvas::margin, canvas.top, quantity, {.most_width = Canvas::width - 2 * Canvas::margin});
    y = {upward, canvas.top + 264, canvas.top + 16};
    const List<Tick> ticks = y.ticks(36);
    double labels_width = 0;
    for (const Tick& tick : ticks) labels_width = std::max(labels_width, text_width(tick.label));
    ruler = {across.extent(), Canvas::margin + labels_width + 8, Canvas::width - Canvas::margin};
    for (const Tick& tick : ticks) {
      canvas.line(ruler.from, y(tick.value), ruler.to, y(tick.value), tick.value == 0 ? "#aaaaaa" : pale);
      canvas.text(ruler.from - 6, y(tick.value), tick.label, {"end", grey});
    }
    draw_x_axis(canvas, ruler, across.ticks(ruler), y.to, y.from, across.name(), across.tick_width(ruler));
  }

  [[nodiscard]] double x(double value) const { return ruler(across_.position(value)); }

  /// A line through the numbers, and a dot for each category and for missing. At most 400 points are drawn.
  void draw_curve(Canvas& canvas, const List<double>& grid, const List<double>& values, const char* colour,
                  double thickness, double opacity = 1) const {
    std::string line;
    std::string dots;
    List<Index> points = math::spread_rows(grid.size(), 400);
    if (!points.empty()) points.back() = grid.size() - 1;
    for (const Index i : points) {
      const bool is_apart = across_.is_categorical() || std::isnan(grid[i]);
      if (is_apart || grid.size() < 12) dots += Canvas::dot(x(grid[i]), y(values[i]));
      if (!is_apart) line += concat(line.empty() ? 'M' : ' ', Canvas::px(x(grid[i])), ' ', Canvas::px(y(values[i])));
    }
    canvas.path(line, colour, thickness, opacity, R"( stroke-linejoin="round")");
    canvas.dots(dots, colour, 3 + 2 * thickness, opacity);
  }

  Ruler ruler{};
  Ruler y{};

 private:
  const FeatureAxis& across_;
};

/// A strip of the colours from 0 to 1 of `colour`, between two labels. Moves the canvas on.
template <class Colour>
void draw_colour_bar(Canvas& canvas, const std::string& name, const std::string& low, const std::string& high,
                     const Colour& colour) {
  constexpr int steps = 24;
  const std::string start = concat(name, ":  ", low);
  const double left = Canvas::margin + text_width(start) + 6;
  canvas.text(left - 6, canvas.top, start, {"end"});
  for (int i = 0; i < steps; ++i) {
    canvas.rect(left + 6 * i, canvas.top - 5, left + 6.4 + 6 * i, canvas.top + 5, colour((i + 0.5) / steps));
  }
  canvas.text(left + 6 * steps + 6, canvas.top, high);
  canvas.top += 18;
}

}  // namespace limpid::detail::svg

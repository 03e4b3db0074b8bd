#pragma once
#include <limpid/detail/svg/ruler.hpp>

namespace limpid::detail::svg {

struct RowLayout {
  double left_room = 0;   ///< This stays free to the left of the extent, for labels.
  double right_room = 8;  ///< The same to its right.
  double row_height = 24;
};

/// One named row under another, along a shared axis of values. Where the names would leave the marks too little room,
/// each stands above its row.
LIMPID_DEFERRED
class RowChart {
 public:
  /// Draws the names and the axis, and moves the canvas on.
  LIMPID_COLD RowChart(Canvas<>& canvas, const List<std::string>& names, Extent extent, std::string_view axis_name,
                       const RowLayout& layout)
      : top_(canvas.top), row_height_(layout.row_height), rows_(names.size()) {
    constexpr double least_name_limit = 240;
    constexpr double least_room_for_marks = 130;
    constexpr double gap_after_names = 10;
    constexpr double name_line = 14;
    const double names_width = widest(names, std::max(least_name_limit, canvas.inner_width() / 3));
    x_ = {.extent = extent.padded(0),
          .from = margin + names_width + gap_after_names + layout.left_room,
          .to = canvas.width() - margin - layout.right_room};
    if (x_.to - x_.from < least_room_for_marks) {
      name_height_ = name_line;
      x_.from = margin + layout.left_room;
    }
    const List<Tick> ticks = horizontal_ticks(x_);
    draw_x_axis(canvas, {.x = x_, .ticks = ticks, .name = axis_name, .top = top_, .bottom = top_of(rows_)});
    for (Index row = 0; row < rows_; ++row) {
      if (has_names_above()) {
        canvas.text(margin, top_of(row) + name_line / 2 + 2, names[row], {.most_width = canvas.inner_width()});
      } else {
        canvas.text(margin + names_width, y(row), names[row], {.anchor = "end", .most_width = names_width});
      }
    }
  }

  [[nodiscard]] bool has_names_above() const { return name_height_ > 0; }
  [[nodiscard]] double x(double value) const { return x_(value); }

  /// Returns the middle of a row's marks.
  [[nodiscard]] double y(Index row) const { return top_of(row + 1) - row_height_ / 2; }

  /// Draws a line down through all rows, unless the value is missing or outside the chart. It spares the names.
  LIMPID_COLD void draw_reference(Canvas<>& canvas, double value) const {
    if (!(value >= x_.extent.low && value <= x_.extent.high)) return;
    const Index rows_per_piece = has_names_above() ? 1 : rows_;
    for (Index row = 0; row < rows_; row += rows_per_piece) {
      canvas.line(x(value), top_of(row) + name_height_, x(value), top_of(row + rows_per_piece), {.colour = grey});
    }
  }

 private:
  [[nodiscard]] double top_of(Index row) const {
    return top_ + (name_height_ + row_height_) * static_cast<double>(row);
  }

  double top_;
  double row_height_;
  Index rows_;
  double name_height_ = 0;
  Ruler x_;
};

inline constexpr double half_bar_height = 8;

struct Bar {
  std::string name{};
  double from = 0;
  double to = 0;
  std::string label{};  ///< It stands beyond the end at `to`.
  const char* colour = blue;
  double error = 0;  ///< A line reaches this far to either side of `to`.

  [[nodiscard]] bool points_right() const { return to >= from; }
};

/// Draws a chart of bars, with a line at `reference` unless that is missing. Returns the chart, for further marks.
LIMPID_DEFERRED
LIMPID_COLD RowChart<> draw_bars(Canvas<>& canvas, const List<Bar>& bars, std::string_view axis_name,
                                 double reference) {
  constexpr double label_gap = 5;
  List<std::string> names;
  Extent extent = Extent().add(reference);
  RowLayout layout;
  for (const Bar& bar : bars) {
    names.push_back(bar.name);
    extent.add(bar.from).add(bar.to - bar.error).add(bar.to + bar.error);
    const double label_room = text_width(bar.label) + (label_gap + 1);
    if (bar.points_right()) {
      layout.right_room = std::max(layout.right_room, label_room);
    } else {
      layout.left_room = std::max(layout.left_room, label_room);
    }
  }

  // Long labels on both sides would squeeze the bars.
  const bool labels_stay_right = layout.left_room + layout.right_room > canvas.inner_width() / 2;
  if (labels_stay_right) layout = {.right_room = std::max(layout.left_room, layout.right_room)};

  const RowChart<> chart(canvas, names, extent, axis_name, layout);
  chart.draw_reference(canvas, reference);
  for (Index row = 0; row < bars.size(); ++row) {
    const Bar& bar = bars[row];
    const double y = chart.y(row);
    canvas.rect(chart.x(bar.from), y - half_bar_height, chart.x(bar.to), y + half_bar_height, bar.colour);
    canvas.hover(concat(bar.name, ": ", bar.label));
  }
  for (Index row = 0; row < bars.size(); ++row) {
    const Bar& bar = bars[row];
    const double y = chart.y(row);
    if (bar.error > 0) canvas.line(chart.x(bar.to - bar.error), y, chart.x(bar.to + bar.error), y, {.thickness = 1.5});
  }
  for (Index row = 0; row < bars.size(); ++row) {
    const Bar& bar = bars[row];
    if (bar.points_right() || labels_stay_right) {
      canvas.text(chart.x(std::max(bar.from, bar.to + bar.error)) + label_gap, chart.y(row), bar.label);
    } else {
      canvas.text(chart.x(bar.to - bar.error) - label_gap, chart.y(row), bar.label, {.anchor = "end"});
    }
  }
  return chart;
}

}  // namespace limpid::detail::svg

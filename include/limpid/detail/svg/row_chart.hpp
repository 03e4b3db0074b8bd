#pragma once
#include <limpid/detail/svg/limits.hpp>
#include <limpid/detail/svg/marks.hpp>

namespace limpid::detail::svg {

struct RowLayout {
  double left_room = 0;   ///< This stays free to the left of the extent, for labels.
  double right_room = 8;  ///< The same to its right.
  double row_height = 24;
  bool has_guides = false;    ///< Whether a faint line leads along each row.
  List<List<Key>> legends{};  ///< None, or one for each row, which stands below it unless it is empty.
};

/// One named row under another, along a shared axis of values. Where the names would leave the marks too little room,
/// each stands above its row.
LIMPID_DEFERRED
class RowChart {
 public:
  /// Draws the names and the axis, and moves the canvas on.
  LIMPID_COLD RowChart(Canvas<>& canvas, const List<std::string>& names, Extent extent, std::string_view axis_name,
                       const RowLayout& layout)
      : row_height_(layout.row_height) {
    constexpr double least_name_limit = 240;
    constexpr double least_room_for_marks = 130;
    constexpr double gap_after_names = 10;
    constexpr double name_line = 14;
    const double names_width = widest(names, std::max(least_name_limit, canvas.inner_width() / 2));
    x_ = {.extent = extent.padded(0),
          .from = whole_px(margin + names_width + gap_after_names + layout.left_room),
          .to = whole_px(canvas.width() - margin - layout.right_room)};
    if (x_.to - x_.from < std::max(least_room_for_marks, canvas.inner_width() / 4)) {
      name_height_ = name_line;
      x_.from = whole_px(margin + layout.left_room);
    }
    const List<Tick> ticks = horizontal_ticks(x_);
    lay_out_rows(canvas, names.size(), ticks, layout);
    draw_x_axis(canvas, {.x = x_, .ticks = ticks, .name = axis_name, .top = tops_.front(), .bottom = tops_.back()});
    for (Index row = 0; layout.has_guides && row < names.size(); ++row) {
      canvas.line(x_.from, whole_px(y(row)), x_.to, whole_px(y(row)), {.colour = pale});
    }
    for (Index row = 0; row < names.size(); ++row) {
      if (has_names_above()) {
        canvas.text(margin, tops_[row] + name_line / 2 + 2, names[row], {.most_width = canvas.inner_width()});
      } else {
        canvas.text(margin + names_width, y(row), names[row], {.anchor = "end", .most_width = names_width});
      }
    }
    const double end = canvas.top;
    for (Index row = 0; row < layout.legends.size(); ++row) {
      canvas.top = y(row) + row_height_ / 2 + legend_below;
      canvas.legend(layout.legends[row], "", x_.from);
    }
    canvas.top = end;
  }

  [[nodiscard]] bool has_names_above() const { return name_height_ > 0; }
  [[nodiscard]] Extent extent() const { return x_.extent; }
  [[nodiscard]] Frame frame() const {
    return {.left = x_.from, .top = tops_.front(), .right = x_.to, .bottom = tops_.back()};
  }

  /// Returns where a value lies, or the edge beyond which it does.
  [[nodiscard]] double x(double value) const { return std::clamp(x_(value), x_.from, x_.to); }

  /// Returns the middle of a row's marks.
  [[nodiscard]] double y(Index row) const { return tops_[row] + name_height_ + row_height_ / 2; }

  /// Returns where a mark goes, which may be outside the frame.
  [[nodiscard]] Point place(double value, Index row) const { return {.x = x_.bounded(value), .y = y(row)}; }

  /// Draws a line down through all rows, unless the value is missing or outside the chart. It spares names and legends.
  LIMPID_COLD void draw_reference(Canvas<>& canvas, double value) const {
    if (!x_.extent.holds(value)) return;
    const Index rows = tops_.size() - 1;
    for (Index first = 0, last = 0; first < rows; first = ++last) {
      while (last + 1 < rows && y(last + 1) - y(last) < row_height_ + 1) ++last;
      canvas.line(x(value), y(first) - row_height_ / 2, x(value), y(last) + row_height_ / 2, {.colour = grey});
    }
  }

 private:
  static constexpr double legend_below = 7;

  /// A chart too high to see at once has its ticks' labels above it too.
  LIMPID_COLD void lay_out_rows(Canvas<>& canvas, Index rows, const List<Tick>& ticks, const RowLayout& layout) {
    constexpr Index most_rows_at_a_glance = 24;
    constexpr double labels_height = 10;
    tops_ = {canvas.top + (rows > most_rows_at_a_glance ? labels_height : 0)};
    if (rows > most_rows_at_a_glance) draw_tick_labels(canvas, x_, ticks, canvas.top);
    for (Index row = 0; row < rows; ++row) {
      Canvas<> trial("", canvas.width());
      trial.top = tops_.back() + name_height_ + row_height_;
      if (!layout.legends.empty()) trial.legend(layout.legends[row], "", x_.from);
      tops_.push_back(trial.top);
    }
  }

  double row_height_;
  double name_height_ = 0;
  List<double> tops_;  // Where each row begins, and where the last ends.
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
LIMPID_COLD RowChart<> draw_bars(Canvas<>& canvas, const List<Bar>& bars, std::string_view axis_name, double reference,
                                 const Range& limits = {}) {
  constexpr double label_gap = 5;
  constexpr Index ends_per_bar = 4;
  List<std::string> names;
  List<double> ends{reference};
  RowLayout layout;
  for (const Bar& bar : bars) {
    names.push_back(bar.name);
    ends.insert(ends.end(), {bar.from, bar.to, bar.to - bar.error, bar.to + bar.error});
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

  const RowChart<> chart(canvas, names, limited(Extent().add(ends).padded(0), limits), axis_name, layout);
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
  List<Point> beyond;
  for (Index i = 1; i < ends.size(); ++i) {
    const Point end = chart.place(ends[i], (i - 1) / ends_per_bar);
    if (!std::isnan(end.x) && !chart.frame().holds(end)) beyond.push_back(end);
  }
  draw_arrows(canvas, chart.frame(), beyond, ink);
  explain_arrows(canvas, overshoot("a bar", ends, chart.extent()));
  return chart;
}

}  // namespace limpid::detail::svg

#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/svg/canvas.hpp>

// Dots and lines that stay inside a chart. They are written as whole-pixel moves, which take few bytes. Clipping is
// done here and not by a clip path, which would need an id.
namespace limpid::detail::svg {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

/// The rectangle that a chart's marks may take.
struct Frame {
  double left = 0;
  double top = 0;
  double right = 0;
  double bottom = 0;

  [[nodiscard]] Point nearest(Point point) const {
    return {.x = std::clamp(point.x, left, right), .y = std::clamp(point.y, top, bottom)};
  }

  [[nodiscard]] bool holds(Point point) const {
    constexpr double rounding = 1e-6;
    const Point inside = nearest(point);
    return std::abs(inside.x - point.x) + std::abs(inside.y - point.y) < rounding;
  }
};

[[nodiscard]] inline Point whole_px(Point point) { return {.x = whole_px(point.x), .y = whole_px(point.y)}; }

/// Returns two numbers of a path. A minus sign parts them as well as a space does.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string number_pair(double x, double y) { return concat(x, y < 0 ? "" : " ", y); }

/// Returns the pixels that the points fall on, once each and from left to right. Their order thus tells nothing about
/// the order of the rows, which would let a reader join the dots of several plots into whole rows.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Point> distinct_pixels(List<Point> points) {
  for (Point& point : points) point = whole_px(point);
  math::sort_by(points, [](const Point& point) { return point.y; });
  math::sort_by(points, [](const Point& point) { return point.x; });
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

/// Draws an arrow at the frame's edge for each point, which lies beyond it.
LIMPID_DEFERRED
LIMPID_COLD void draw_arrows(Canvas<>& canvas, const Frame& frame, List<Point> beyond, const char* colour) {
  const Frame just_outside{frame.left - 1, frame.top - 1, frame.right + 1, frame.bottom + 1};
  for (Point& point : beyond) {
    if (point.x < frame.left || point.x > frame.right) point.x = point.x < frame.left ? -infinity : infinity;
    if (point.y < frame.top || point.y > frame.bottom) point.y = point.y < frame.top ? -infinity : infinity;
    point = just_outside.nearest(point);
  }
  std::string steps;
  for (const Point& tip : distinct_pixels(std::move(beyond))) {
    const char* triangle = tip.y < frame.top ? "l4 7h-8z" : "l4-7h-8z";
    if (tip.x <= whole_px(just_outside.left)) triangle = "l7 4v-8z";
    if (tip.x >= whole_px(just_outside.right)) triangle = "l-7 4v-8z";
    steps += concat('M', number_pair(tip.x, tip.y), triangle);
  }
  canvas.shape(steps, colour);
}

/// Draws a dot for each point inside the frame, and an arrow for each other one.
LIMPID_DEFERRED
LIMPID_COLD void draw_dots(Canvas<>& canvas, const Frame& frame, const List<Point>& points, const Stroke& stroke) {
  List<Point> inside;
  List<Point> beyond;
  for (const Point& point : points) (frame.holds(point) ? inside : beyond).push_back(point);
  std::string steps;
  Point last;
  for (const Point& dot : distinct_pixels(std::move(inside))) {
    steps += concat('m', number_pair(dot.x - last.x, dot.y - last.y), "h0");
    last = dot;
  }
  canvas.dots(steps, stroke);
  draw_arrows(canvas, frame, std::move(beyond), stroke.colour);
}

/// Returns whether the line from `first` to `last` passes so close to all points between that they can be dropped.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool is_straight(const List<Point>& points, Index first, Index last) {
  constexpr double tolerance = 0.5;
  const Point from = points[first];
  const Point along{.x = points[last].x - from.x, .y = points[last].y - from.y};
  const double squared_length = math::square(along.x) + math::square(along.y);
  for (Index i = first + 1; i < last; ++i) {
    const Point offset{.x = points[i].x - from.x, .y = points[i].y - from.y};
    const double reach = offset.x * along.x + offset.y * along.y;
    const double share = squared_length > 0 ? std::clamp(reach / squared_length, 0.0, 1.0) : 0;
    if (math::square(offset.x - share * along.x) + math::square(offset.y - share * along.y) > math::square(tolerance)) {
      return false;
    }
  }
  return true;
}

/// Returns the steps of a line through the points, without those that make no visible corner.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string line_steps(const List<Point>& points) {
  if (points.size() < 2) return "";
  Point pen = whole_px(points[0]);
  std::string steps = concat('M', number_pair(pen.x, pen.y));
  Index corner = 0;
  for (Index i = 1; i < points.size(); ++i) {
    if (i + 1 < points.size() && is_straight(points, corner, i + 1)) continue;
    const Point next = whole_px(points[i]);
    steps += next.y == pen.y ? concat('h', next.x - pen.x) : concat('l', number_pair(next.x - pen.x, next.y - pen.y));
    pen = next;
    corner = i;
  }
  return steps;
}

/// Cuts a straight line to the frame, by Liang and Barsky's method. Returns whether any of it is left.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] bool cut_to(const Frame& frame, Point& from, Point& to) {
  if (frame.holds(from) && frame.holds(to)) return true;
  double enters = 0;
  double leaves = 1;
  const auto narrow = [&](double start, double end, double low, double high) {
    if (start == end) return start >= low && start <= high;
    enters = std::max(enters, ((start < end ? low : high) - start) / (end - start));
    leaves = std::min(leaves, ((start < end ? high : low) - start) / (end - start));
    return enters <= leaves;
  };
  if (!narrow(from.x, to.x, frame.left, frame.right) || !narrow(from.y, to.y, frame.top, frame.bottom)) return false;
  const auto at = [from, to](double share) {
    return Point{std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
  };
  from = at(enters);
  to = at(leaves);
  return true;
}

/// Draws the parts of a line that lie inside the frame, and an arrow wherever it crosses the edge. A line that never
/// enters gets one arrow.
LIMPID_DEFERRED
LIMPID_COLD void draw_line(Canvas<>& canvas, const Frame& frame, const List<Point>& points, const Stroke& stroke) {
  std::string steps;
  List<Point> piece;
  List<Point> crossings;
  const auto add_crossing = [&](Point edge, Point outside) {
    constexpr double nudge = 1e-3;  // It moves the point beyond the edge that the line crosses.
    const double share = nudge / std::hypot(outside.x - edge.x, outside.y - edge.y);
    crossings.push_back({.x = std::lerp(edge.x, outside.x, share), .y = std::lerp(edge.y, outside.y, share)});
  };
  for (Index i = 1; i < points.size(); ++i) {
    Point from = points[i - 1];
    Point to = points[i];
    if (!cut_to(frame, from, to)) continue;
    if (piece.empty()) piece.push_back(from);
    piece.push_back(to);
    if (!frame.holds(points[i - 1])) add_crossing(from, points[i - 1]);
    if (frame.holds(points[i])) continue;
    add_crossing(to, points[i]);
    steps += line_steps(piece);
    piece.clear();
  }
  steps += line_steps(piece);
  if (steps.empty() && points.size() > 1) crossings.push_back(points[points.size() / 2]);
  canvas.curve(steps, stroke);
  draw_arrows(canvas, frame, std::move(crossings), stroke.colour);
}

}  // namespace limpid::detail::svg

#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/svg/opening.hpp>
#include <limpid/detail/svg/row_chart.hpp>
#include <limpid/detail/svg/xy_chart.hpp>

namespace limpid::detail::svg {

/// Checks the options that depend on the feature: a category has levels to count, and a number has a scale.
LIMPID_DEFERRED
LIMPID_COLD void check_options_along(const char* function, const PlotOptions& options, const Feature& feature) {
  const bool is_category = feature.kind == Kind::categorical;
  check_options(function, options,
                {.top = is_category, .output = true, .schema = true, .x_limits = !is_category, .y_limits = true});
}

/// Returns the positions in `codes` of the levels to show, which are those of the largest `sizes`. They come in the
/// order of the codes, so that all plots of a category list it alike. Being missing is always shown, and comes last.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Index> shown_levels(const List<double>& codes, List<double> sizes,
                                                   const PlotOptions& options) {
  constexpr Index usual_levels = 60;
  List<Index> gaps;
  for (Index i = 0; i < codes.size(); ++i) {
    if (!std::isnan(codes[i])) continue;
    gaps.push_back(i);
    sizes[i] = missing;
  }
  List<math::Keyed> kept;
  for (const Index i : largest_by_size(sizes, shown_count(options, codes.size() - gaps.size(), usual_levels))) {
    kept.push_back({.value = codes[i], .position = i});
  }
  math::sort_keyed(kept);
  List<Index> positions;
  for (const math::Keyed& level : kept) positions.push_back(level.position);
  for (const Index gap : gaps) positions.push_back(gap);
  return positions;
}

/// Returns the caveat for a category of which not all levels are shown. `which` describes those that are.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string levels_left_out(Index shown, Index all, const char* which) {
  return shown < all ? concat("Of ", all, " levels, the ", shown, ' ', which, " are shown.") : "";
}

/// Returns the axis for one or more lists of a feature's values. Its scale reaches the outliers of none of them.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] FeatureAxis<> axis_for(const Feature& feature, const List<List<double>>& lists,
                                                 const List<double>& apart, const PlotOptions& options) {
  constexpr double least_slot_width = 90;
  List<double> all;
  AxisLayout layout{.limits = options.x_limits};
  layout.slots_per_scale = std::min(layout.slots_per_scale, options.width / least_slot_width);
  for (List<double> values : lists) {
    all.insert(all.end(), values.begin(), values.end());
    std::erase_if(values, [&](double value) { return std::find(apart.begin(), apart.end(), value) != apart.end(); });
    layout.scale.add(without_outliers(values));
  }
  return {feature, all, apart, layout};
}

/// A quantity along a feature. It is an `XyChart`, unless a category's labels do not fit side by side. Its levels are
/// then the rows of a `RowChart`, so that each can be read.
LIMPID_DEFERRED
class EffectChart {
 public:
  /// Draws the axes, and moves the canvas on. `quantities` is the extent that the caller's limits may replace.
  LIMPID_COLD EffectChart(Canvas<>& canvas, FeatureAxis<> across, Extent quantities, std::string_view quantity,
                          const PlotOptions& options)
      : across_(std::move(across)), quantities_(limited(quantities.padded(usual_padding), options.y_limits)) {
    constexpr double heading_height = 14;
    if (across_.has_room_for_labels(XyChart<>::room_across(canvas, quantities_))) {
      columns_.emplace(canvas, across_, quantities_, quantity);
      return;
    }
    canvas.paragraph(margin, across_.name(), 1, heading_height, {.most_width = canvas.inner_width()});
    rows_.emplace(canvas, across_.level_labels(), quantities_, quantity,
                  RowLayout{.row_height = level_height, .has_guides = true});
    rows_->draw_reference(canvas, 0);
  }

  [[nodiscard]] const FeatureAxis<>& across() const { return across_; }

  [[nodiscard]] Frame frame() const { return rows_ ? rows_->frame() : columns_->frame(); }

  /// Returns the part of the frame that lies over a number's scale, and not over its slots.
  [[nodiscard]] Frame scale_frame() const { return rows_ ? rows_->frame() : columns_->scale_frame(); }

  /// Returns where a mark goes, which may be outside the frame. `aside`, from -1 to 1, moves it within the room of a
  /// level, a slot, or one of a flag's two values.
  LIMPID_COLD [[nodiscard]] Point place(double value, double quantity, double aside = 0) const {
    constexpr double share_of_row = 0.3;
    if (rows_) {
      const Point point = rows_->place(quantity, static_cast<Index>(across_.position(value)));
      return {.x = point.x, .y = point.y + aside * share_of_row * level_height};
    }
    Point point = columns_->place(value, quantity);
    const Frame own = across_.stands_apart(value) ? frame() : scale_frame();
    if (point.x < own.left || point.x > own.right) return point;
    point.x = std::clamp(point.x + aside * columns_->room_beside(value), own.left, own.right);
    return point;
  }

  /// Draws a line through the numbers of `grid`, and a dot for each category and each slot. With a `name`, such a dot
  /// shows its value under the pointer.
  LIMPID_COLD void draw_curve(Canvas<>& canvas, const List<double>& grid, const List<double>& values,
                              const Stroke& stroke, const char* name = nullptr) const {
    if (!across_.is_categorical()) return columns_->draw_curve(canvas, grid, values, stroke);
    List<Point> dots;
    for (Index i = 0; i < grid.size(); ++i) dots.push_back(place(grid[i], values[i]));
    if (name == nullptr) return draw_dots(canvas, frame(), dots, dot_of(stroke));
    for (Index i = 0; i < grid.size(); ++i) {
      draw_dots(canvas, frame(), {dots[i]}, dot_of(stroke));
      canvas.hover(concat(across_.label(grid[i]), ": ", name, ' ', text::rounded(values[i], mark_digits)));
    }
  }

  /// Says how far the feature's `values` and the `quantities` go, if that is beyond the axes.
  LIMPID_COLD void explain_overshoot(Canvas<>& canvas, List<double> values, const char* quantity_name,
                                     const List<double>& quantities) const {
    constexpr double most_name_width = 200;
    std::erase_if(values, [&](double value) { return across_.stands_apart(value); });
    explain_arrows(canvas, overshoot(shortened(across_.name(), most_name_width), values, across_.scale()),
                   overshoot(quantity_name, quantities, quantities_));
  }

 private:
  static constexpr double level_height = 15;

  FeatureAxis<> across_;
  Extent quantities_;
  std::optional<XyChart<>> columns_;  // There is either this or the next.
  std::optional<RowChart<>> rows_;
};

}  // namespace limpid::detail::svg

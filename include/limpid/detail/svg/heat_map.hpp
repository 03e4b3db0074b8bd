#pragma once
#include <cassert>
#include <limpid/detail/svg/ruler.hpp>

namespace limpid::detail::svg {

/// Colours a range of values: from blue to orange around 0 if it has both signs, and otherwise from pale to dark.
LIMPID_DEFERRED
class HeatScale {
 public:
  explicit HeatScale(Extent values) : share_{.extent = values.padded(0)} {
    if (values.low < 0 && values.high > 0) {
      share_.extent = {.low = -values.largest_size(), .high = values.largest_size()};
      colour_at_ = [](double share) { return diverging(2 * share - 1, almost_white); };
    }
  }

  [[nodiscard]] std::string colour_of(double value) const { return colour_at_(share_(value)); }

  LIMPID_COLD void draw_key(Canvas<>& canvas, std::string_view quantity) const {
    const Extent& extent = share_.extent;
    const int digits = text::digits_to_tell(extent.low, extent.high) - 1;
    canvas.colour_bar(quantity, text::rounded(extent.low, digits), text::rounded(extent.high, digits), colour_at_);
  }

 private:
  static constexpr Rgb almost_white = grey_of(247);

  Ruler share_;  // It maps the values to 0 to 1.
  std::string (*colour_at_)(double share) = [](double share) { return sequential(share); };
};

/// Which labels may not be thinned out: those of levels and features, which cannot be guessed from their neighbours.
struct Labelled {
  bool every_row = false;
  bool every_column = false;  ///< There must then be no more than `most_labelled_columns`.
};

/// A table of coloured cells, with labels to their left and below them.
LIMPID_DEFERRED
class HeatMap {
 public:
  /// Returns how many columns can each have a label, whatever the labels are.
  [[nodiscard]] static Index most_labelled_columns(double width) {
    const double inner_width = width - 2 * margin;
    return static_cast<Index>((inner_width - label_limit(inner_width) - 2 * label_gap) / upright_spacing);
  }

  /// Lays out the table at the canvas's top. The labels must outlive it, and row 0 is the highest.
  LIMPID_COLD HeatMap(const Canvas<>& canvas, const List<std::string>& row_labels,
                      const List<std::string>& column_labels, Labelled labelled = {})
      : row_labels_(row_labels),
        column_labels_(column_labels),
        most_label_width_(label_limit(canvas.inner_width())),
        column_label_width_(widest(column_labels, most_label_width_)),
        labelled_(labelled),
        top_(canvas.top) {
    constexpr double most_cell_height = 26;
    constexpr double most_height = 340;
    constexpr double turned_reach = 0.72;  // A label at 45 degrees reaches this share of its width to the left,
    constexpr double within_cells = 10;    // of which this much lies under the first column.
    const double labels_width =
        std::max(widest(row_labels, most_label_width_), turned_reach * column_label_width_ - within_cells);
    left_ = margin + labels_width + (label_gap + 2);
    cell_width_ = (canvas.width() - margin - left_) / static_cast<double>(std::max<Index>(1, column_labels.size()));
    cell_height_ = std::min(most_cell_height, most_height / static_cast<double>(std::max<Index>(1, row_labels.size())));
    if (labelled.every_row) cell_height_ = std::max(cell_height_, label_height);
  }

  /// Draws `colours` with any `hovers`, which both go row after row, and as many labels as fit. Moves the canvas on.
  LIMPID_COLD void draw(Canvas<>& canvas, const List<std::string>& colours,
                        const List<std::string>& hovers = {}) const {
    constexpr double overlap = 0.5;  // Without it, pale seams show between the cells.
    const Index columns = column_labels_.size();
    assert(colours.size() == row_labels_.size() * columns);
    const auto rows_per_label = static_cast<Index>(std::ceil(label_height / cell_height_));
    for (Index i = 0; i < row_labels_.size(); ++i) {
      if (i % rows_per_label == 0) {
        canvas.text(left_ - label_gap, y(i) + cell_height_ / 2, row_labels_[i],
                    {.anchor = "end", .most_width = most_label_width_});
      }
    }
    for (Index i = 0; i < row_labels_.size(); ++i) {
      for (Index j = 0; j < columns; ++j) {
        canvas.rect(x(j), y(i), x(j + 1) + overlap, y(i + 1) + overlap, colours[i * columns + j]);
        if (!hovers.empty() && !hovers[i * columns + j].empty()) canvas.hover(hovers[i * columns + j]);
      }
    }
    draw_column_labels(canvas);
  }

 private:
  static constexpr double label_gap = 6;
  static constexpr double label_height = 15;
  static constexpr double upright_spacing = 12;

  [[nodiscard]] static double label_limit(double inner_width) { return inner_width / 3; }

  [[nodiscard]] double x(Index column) const { return left_ + cell_width_ * static_cast<double>(column); }
  [[nodiscard]] double y(Index row) const { return top_ + cell_height_ * static_cast<double>(row); }

  /// Labels that crowd are turned by 45 degrees, or upright if they must all be there. Short numbers are thinned
  /// instead.
  void draw_column_labels(Canvas<>& canvas) const {
    constexpr double labels_below = 12;
    constexpr double longest_short_label = 64;
    constexpr double gap = 4;
    constexpr double turned_spacing = 20;
    constexpr double turned_depth = 0.68;  // A turned label reaches this share of its width downward.
    constexpr double line_height = 10;
    const double label_y = y(row_labels_.size()) + labels_below;
    const bool are_turned =
        column_label_width_ > std::max(cell_width_ - gap, labelled_.every_column ? 0 : longest_short_label);
    const bool are_upright = are_turned && labelled_.every_column && cell_width_ < turned_spacing;
    const double spacing = are_upright ? upright_spacing : are_turned ? turned_spacing : column_label_width_ + gap;
    const auto columns_per_label = static_cast<Index>(std::ceil(spacing / cell_width_));

    // They are counted from the right, so that a column for missing values always has its label.
    for (Index j = column_labels_.size() - 1; j >= 0; j -= columns_per_label) {
      const std::string& label = column_labels_[j];
      const double middle = x(j) + cell_width_ / 2;
      if (are_turned) {
        const std::string turn =
            concat(" transform=\"rotate(", are_upright ? -90 : -45, ' ', px(middle), ' ', px(label_y), ")\"");
        canvas.text(middle, label_y, label,
                    {.anchor = "end", .most_width = most_label_width_, .attributes = turn.c_str()});
      } else if (middle + text_width(label) / 2 < canvas.width()) {
        canvas.text(middle, label_y, label, {.anchor = "middle", .most_width = most_label_width_});
      }
    }
    canvas.top = label_y + line_height + (are_upright ? 1 : are_turned ? turned_depth : 0) * column_label_width_;
  }

  const List<std::string>& row_labels_;
  const List<std::string>& column_labels_;
  double most_label_width_;
  double column_label_width_;
  Labelled labelled_;
  double top_;
  double left_ = 0;
  double cell_width_ = 0;
  double cell_height_ = 0;
};

}  // namespace limpid::detail::svg

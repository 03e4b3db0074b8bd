#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/svg/ruler.hpp>

// The table of a confusion matrix, with each cell's weight written in it. canvas.hpp says how a plot is made.
namespace limpid::detail::svg {

/// The names and the weights must outlive it. A row is a true class, and a column the class that is given.
LIMPID_DEFERRED
class ConfusionChart {
 public:
  LIMPID_COLD ConfusionChart(const List<std::string>& names, const Matrix& weights, double canvas_width)
      : names_(names), weights_(weights), name_width_(widest(names, std::min(150.0, canvas_width / 4))) {
    constexpr double least_cell_width = 28;
    constexpr double most_cell_width = 130;
    constexpr Index most_classes = 30;
    left_ = margin + name_width_ + label_gap;
    const double room = canvas_width - margin - left_;
    List<double> errors;
    for (Index k = 0; k < names.size(); ++k) {
      errors.push_back(weights.row(k).sum() + weights.col(k).sum() - 2 * weights(k, k));
    }
    shown_ = largest(errors, std::min(most_classes, static_cast<Index>(room / least_cell_width)));
    std::sort(shown_.begin(), shown_.end());
    cell_width_ = std::min(most_cell_width, room / static_cast<double>(shown_.size()));
  }

  /// Draws the table at the canvas's top, and moves that on.
  LIMPID_COLD void draw(Canvas<>& canvas) const {
    constexpr double line_height = 18;
    const double cell_height = shown_.size() <= 3 ? 56 : 24;
    const std::string choice =
        shown_.size() < names_.size() ? concat("; the ", shown_.size(), " most confused of ", names_.size()) : "";
    canvas.paragraph(margin, "actual class down, predicted class across" + choice, 2, line_height,
                     {.colour = grey, .most_width = canvas.inner_width()});
    canvas.top += 2;
    for (Index j = 0; j < shown_.size(); ++j) {
      canvas.text(x(j) + cell_width_ / 2, canvas.top, names_[shown_[j]],
                  {.anchor = "middle", .most_width = cell_width_ - 2});
    }
    canvas.top += line_height / 2 + 2;
    for (const Index actual : shown_) {
      canvas.text(left_ - label_gap, canvas.top + cell_height / 2, names_[actual],
                  {.anchor = "end", .most_width = name_width_});
      for (Index j = 0; j < shown_.size(); ++j) draw_cell(canvas, actual, j, cell_height);
      canvas.top += cell_height;
    }
  }

 private:
  static constexpr double label_gap = 8;

  [[nodiscard]] double x(Index column) const { return left_ + cell_width_ * static_cast<double>(column); }

  /// Returns a weight in as few characters as a cell needs: "12345", or else "12k".
  LIMPID_COLD [[nodiscard]] std::string fitted(double weight) const {
    std::string shown = text::rounded(weight, 3);
    for (const auto& [unit, suffix] : {std::pair(1.0, ""), std::pair(1e3, "k"), std::pair(1e6, "M")}) {
      if (text_width(shown) > cell_width_ - 2 && 2 * weight >= unit) shown = concat(std::round(weight / unit), suffix);
    }
    return shown;
  }

  /// Right answers are blue and wrong ones orange. The root of the share keeps a rare mistake visible.
  LIMPID_COLD void draw_cell(Canvas<>& canvas, Index actual, Index column, double height) const {
    constexpr double strongest = 0.55;  // Dark type stays legible on this much of the colour.
    constexpr double two_lines = 40;
    const Index given = shown_[column];
    const double weight = weights_(actual, given);
    const double share = weight > 0 ? weight / weights_.row(actual).sum() : 0;
    const double top = canvas.top;
    canvas.rect(x(column), top, x(column + 1) - 1, top + height - 1,
                diverging((actual == given ? -strongest : strongest) * std::sqrt(share), grey_of(247)));
    const bool has_share = height >= two_lines;
    if (weight == 0 && !has_share) return;
    const std::string percent = text::rounded(100 * share, 3) + '%';
    const double middle = x(column) + cell_width_ / 2;
    canvas.text(
        middle, top + height / 2 - (has_share ? 8 : 0), fitted(weight),
        {.anchor = "middle", .most_width = cell_width_, .attributes = has_share ? R"( font-weight="600")" : ""});
    canvas.hover(concat(percent, " of ", names_[actual], " get ", names_[given]));
    if (has_share) canvas.text(middle, top + height / 2 + 8, percent, {.anchor = "middle", .most_width = cell_width_});
  }

  const List<std::string>& names_;
  const Matrix& weights_;
  double name_width_;
  List<Index> shown_;
  double left_ = 0;
  double cell_width_ = 0;
};

}  // namespace limpid::detail::svg

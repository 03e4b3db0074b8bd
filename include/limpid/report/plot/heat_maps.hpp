#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/results/shap.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/detail/svg/axes.hpp>
#include <limpid/detail/svg/canvas.hpp>
#include <limpid/report/plot/bars.hpp>

// Plots of a value for each pair. Each returns an SVG document.

namespace limpid {
namespace detail::svg {

/// Colours for a range of values: blue to orange around 0 if it has both signs, and otherwise pale to dark.
class HeatScale {
 public:
  explicit HeatScale(Extent values)
      : is_signed_(values.low < 0 && values.high > 0),
        share_{is_signed_ ? Extent{-values.largest_size(), values.largest_size()} : values.padded(0), 0, 1} {}

  [[nodiscard]] std::string operator()(double value) const { return at_share(share_(value)); }

  void draw_key(Canvas& canvas, const std::string& name) const {
    const int digits = text::digits_to_tell(share_.extent.low, share_.extent.high) - 1;
    draw_colour_bar(canvas, name, text::rounded(share_.extent.low, digits), text::rounded(share_.extent.high, digits),
                    [this](double share) { return at_share(share); });
  }

 private:
  [[nodiscard]] std::string at_share(double share) const {
    return is_signed_ ? diverging(2 * share - 1) : sequential(share);
  }

  bool is_signed_;
  Ruler share_;
};

/// Row 0 is at the top. Labels that would crowd are thinned, and those below turn if they are long.
inline void draw_cells(Canvas& canvas, const List<std::string>& row_labels, const List<std::string>& column_labels,
                       const std::function<std::string(Index, Index)>& colour) {
  const auto widest = [](const List<std::string>& labels) {
    double width = 0;
    for (const std::string& label : labels) width = std::clamp(text_width(label), width, 170.0);
    return width;
  };
  const double left = Canvas::margin + std::max(widest(row_labels), 0.72 * widest(column_labels) - 10) + 8;
  const double width =
      (Canvas::width - 2 * Canvas::margin - left) / static_cast<double>(std::max<Index>(1, column_labels.size()));
  const double height = std::min(26.0, 340 / static_cast<double>(std::max<Index>(1, row_labels.size())));
  const auto x = [&](Index j) { return left + width * static_cast<double>(j); };
  const auto y = [&, top = canvas.top](Index i) { return top + height * static_cast<double>(i); };
  for (Index i = 0; i < row_labels.size(); ++i) {
    if (i % static_cast<Index>(std::ceil(16 / height)) == 0) {
      canvas.text(left - 6, y(i) + height / 2, row_labels[i], {"end", ink, 170});
    }
    for (Index j = 0; j < column_labels.size(); ++j) {
      canvas.rect(x(j), y(i), x(j + 1) + 0.5, y(i + 1) + 0.5, colour(i, j));
    }
  }
  const double bottom = y(row_labels.size()) + 12;
  const bool turns = widest(column_labels) > std::max(width - 4, 64.0);
  // From the right, so that a column for missing values always has its label.
  for (Index j = column_labels.size() - 1; j >= 0;
       j -= static_cast<Index>(std::ceil((turns ? 20 : widest(column_labels) + 4) / width))) {
    const double middle = x(j) + width / 2;
    const std::string turn =
        turns ? concat(" transform=\"rotate(-45 ", Canvas::px(middle), ' ', Canvas::px(bottom), ")\"") : "";
    if (turns || middle + text_width(column_labels[j]) / 2 < Canvas::width) {
      canvas.text(middle, bottom, column_labels[j], {turns ? "end" : "middle", ink, 170, turn.c_str()});
    }
  }
  canvas.top = bottom + 10 + (turns ? 0.68 * widest(column_labels) : 0);
}

[[nodiscard]] inline List<std::string> grid_labels(const Feature& feature, const List<double>& grid,
                                                   const List<Index>& points) {
  int digits = 3;
  for (Index i = 1; i < points.size(); ++i) {
    digits =
        std::max(digits, std::isnan(grid[points[i]]) ? 0 : text::digits_to_tell(grid[points[i - 1]], grid[points[i]]));
  }
  List<std::string> labels;
  for (const Index point : points) labels.push_back(text::value_text(feature, grid[point], digits));
  return labels;
}

}  // namespace detail::svg

namespace plot {

/// The first feature across and the second upward, at most 50 points of each.
[[nodiscard]] inline std::string surface(const Surface& result, const PlotOptions& options = {}) {
  const Matrix& values = result.values[detail::checked_index("plot", "output", options.output, result.values.size())];
  const List<Index> across = detail::math::spread_rows(result.first_grid.size(), 50);
  List<Index> down = detail::math::spread_rows(result.second_grid.size(), 50);
  std::reverse(down.begin(), down.end());
  const detail::svg::HeatScale scale(detail::svg::Extent().add({values.data(), values.data() + values.size()}));
  detail::svg::Canvas canvas =
      detail::svg::open_canvas(options, result.first.name + " and " + result.second.name + " together",
                               {detail::results::caption(result.about)});
  scale.draw_key(canvas, std::string(detail::results::scale_names(result.about.scale)));
  canvas.text(detail::svg::Canvas::margin, canvas.top + 2, result.second.name, {.most_width = 600});
  canvas.top += 14;
  detail::svg::draw_cells(canvas, detail::svg::grid_labels(result.second, result.second_grid, down),
                          detail::svg::grid_labels(result.first, result.first_grid, across),
                          [&](Index i, Index j) { return scale(values.data()[across[j] * values.cols() + down[i]]); });
  canvas.text(detail::svg::Canvas::width / 2, canvas.top + 8, result.first.name, {"middle", detail::svg::ink, 600});
  canvas.top += 18;
  return canvas.finish();
}

/// The mean absolute joint effect of each pair among the features that contribute most.
[[nodiscard]] inline std::string interactions(const ShapInteractions& result, const PlotOptions& options = {}) {
  const List<Index> features = largest(mean_absolute(result.shap, options.output), std::min<Index>(options.top, 50));
  const Index count = features.size();
  List<std::string> names;
  List<double> sizes(count * count, missing);
  for (Index i = 0; i < count; ++i) {
    names.push_back(result.shap.players[features[i]].name);
    for (Index j = 0; j < i; ++j) {
      if (result.pairs.find(features[i], features[j]) >= 0) {
        sizes[i * count + j] = sizes[j * count + i] =
            detail::results::mean_joint_effect(result, {features[i], features[j]}, options.output);
      }
    }
  }
  const detail::svg::HeatScale scale(detail::svg::Extent().add(0).add(sizes));
  detail::svg::Canvas canvas = detail::svg::open_canvas(
      options, "Which features act together",
      {detail::results::caption(result.shap.about),
       detail::concat("Over ", result.shap.rows(), " rows.", detail::svg::left_out(count, result.shap.features()))});
  scale.draw_key(canvas, "mean absolute joint effect");
  detail::svg::draw_cells(canvas, names, names, [&](Index i, Index j) {
    return std::isnan(sizes[i * count + j]) ? "#ffffff" : scale(sizes[i * count + j]);
  });
  return canvas.finish();
}

}  // namespace plot
}  // namespace limpid

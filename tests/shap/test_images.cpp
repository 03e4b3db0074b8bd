#include <limpid/shap/exact.hpp>
#include <limpid/shap/image_masker.hpp>
#include <map>
#include <set>

#include "support/brackets.hpp"

namespace images {

using limpid::Segments;

constexpr Index height = 40;
constexpr Index width = 56;

/// The scene is a disc on two grounds, which meet along a slope.
Index object_at(Index pixel) {
  const Index y = pixel / width;
  const Index x = pixel % width;
  if ((y - 17) * (y - 17) + (x - 19) * (x - 19) < 130) return 2;
  return 2 * x + y < 90 ? 0 : 1;
}

/// Returns a row for each pixel. The objects are equally bright, and differ only in hue.
Matrix scene() {
  Matrix pixels = 0.03 * normal_rows(height * width, 3);
  for (Index p = 0; p < pixels.rows(); ++p) pixels(p, object_at(p)) += 1;
  return pixels;
}

limpid::Values flat(const Matrix& values) { return Vector::Map(values.data(), values.size()); }

/// Spreads the least pixel number through each connected piece of a segment, and counts what is left.
Index count_pieces(const Segments& segments) {
  List<Index> least(segments.labels.size());
  for (Index p = 0; p < least.size(); ++p) least[p] = p;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Index p = 0; p < least.size(); ++p) {
      for (const Index q : {p % segments.width > 0 ? p - 1 : -1, p - segments.width}) {
        if (q < 0 || segments.labels[q] != segments.labels[p] || least[q] == least[p]) continue;
        least[p] = least[q] = std::min(least[p], least[q]);
        has_changed = true;
      }
    }
  }
  return std::ssize(std::set(least.begin(), least.end()));
}

double first_value(Row x) { return x[0]; }

TEST_CASE("Regions follow the objects, whatever the order and scale of the channels", "[shap]") {
  const Segments segments = Segments::regions(flat(scene()), height, width, {.count = 20, .channels_first = false});
  CHECK(count_pieces(segments) == 20);
  std::set<std::pair<Index, Index>> overlaps;
  for (Index p = 0; p < height * width; ++p) overlaps.emplace(segments.labels[p], object_at(p));
  CHECK(overlaps.size() == 20);
  CHECK(segments.players() == segments.labels);

  const Matrix planes = (Vector{{255, 1e-200, 4.4}}.asDiagonal() * (scene().array() - 0.4).matrix().transpose());
  CHECK(Segments::regions(flat(planes), height, width, {.count = 20, .channels_first = true}).labels ==
        segments.labels);
}

TEST_CASE("Regions are connected and not tiny, also in noise and in odd shapes", "[shap]") {
  for (const auto [rows, cols, count] :
       {std::array<Index, 3>{30, 30, 12}, {1, 50, 7}, {50, 2, 9}, {3, 4, 12}, {9, 9, 1}}) {
    CAPTURE(Index{rows}, Index{cols});
    Matrix noise = normal_rows(rows * cols, 5);
    noise(0, 0) = missing;
    noise(1, 1) = limpid::infinity;
    noise.col(4).setOnes();
    const Segments segments = Segments::regions(flat(noise), rows, cols, {.count = count, .channels_first = false});
    std::map<Index, Index> areas;
    for (const Index label : segments.labels) ++areas[label];
    CHECK(count_pieces(segments) == std::ssize(areas));
    CHECK(std::ssize(areas) <= count);
    CHECK(2 * std::ssize(areas) >= count);
    for (const auto& area : areas) CHECK(5 * count * area.second >= rows * cols);
  }
  CHECK(Segments::regions(List<double>(144, 7.0), 12, 12, {.count = 9}).labels == Segments::grid(12, 12, 3, 3).labels);
}

TEST_CASE("Regions refuse what does not fit", "[shap]") {
  const List<double> image(12, 0.0);
  CHECK_THROWS_WITH(Segments::regions(image, 0, 4), says("do not make an image of 0 x 4"));
  CHECK_THROWS_WITH(Segments::regions(image, 1, 5), says("not whole channels"));
  CHECK_THROWS_WITH(Segments::regions(image, 2, 2, {.count = 2}), says("`channels_first`"));
  CHECK_THROWS_WITH(Segments::regions(image, 3, 4), says("count is 64"));
  CHECK_THROWS_WITH(Segments::regions(image, 3, 4, {.count = 2, .compactness = 0}), says("compactness is 0"));
}

TEST_CASE("A blurred fill is the Gaussian mean of the pixels around", "[shap]") {
  const Matrix pixels = normal_rows(5 * 6, 2);
  Matrix expected(5 * 6, 2);
  for (Index p = 0; p < pixels.rows(); ++p) {
    Vector weights(pixels.rows());
    for (Index q = 0; q < pixels.rows(); ++q) {
      const Index down = p / 6 - q / 6;
      const Index across = p % 6 - q % 6;
      weights[q] = std::exp(-static_cast<double>(down * down + across * across) / (2 * 2 * 2));
    }
    expected.row(p) = weights.transpose() * pixels / weights.sum();
  }
  const Segments whole = Segments::grid(5, 6, 1, 1);
  const auto shown = [&](const Matrix& image, const limpid::ImageOptions& options) {
    const auto itself = [](const Vector& values) { return values; };
    return limpid::image_game(itself, flat(image), whole, options).worth().predict(Matrix{{0.0}});
  };
  CHECK(gap(shown(pixels, {.channels_first = false, .blur = 2}), as_row(flat(expected))) < 1e-14);
  CHECK(gap(shown(pixels.transpose(), {.channels_first = true, .blur = 2}), as_row(flat(expected.transpose()))) <
        1e-14);
  CHECK_THROWS_WITH(shown(pixels, {.channels_first = true, .fill = {0}, .blur = 2}), says("beside `blur`"));
  CHECK_THROWS_WITH(shown(pixels, {.channels_first = true, .blur = -1}), says("blur is -1"));
  CHECK_THROWS_WITH(shown(pixels * missing, {.channels_first = true, .blur = 1}), says("finite"));
}

TEST_CASE("An image's hierarchy joins neighbours that are alike, and stays balanced", "[shap]") {
  CHECK(in_brackets(limpid::image_game(first_value, {0, 9, 9, 0}, Segments::grid(1, 4, 1, 4), {.fill = {1}}))
            .find("(segment 1 segment 2)") != std::string::npos);
  CHECK(in_brackets(limpid::image_game(first_value, {0, 9, 1, 8}, Segments::grid(2, 2, 2, 2)))
            .find("(segment 0 segment 2)") != std::string::npos);
  CHECK(in_brackets(limpid::image_game(first_value, {3}, Segments::grid(1, 1, 1, 1))) == "segment 0");

  const Segments grid = Segments::grid(height, width, 8, 8);
  for (const Matrix& pixels : {scene(), Matrix::Zero(height * width, 3).eval()}) {
    const limpid::Game game = limpid::image_game(first_value, flat(pixels), grid, {.channels_first = false});
    List<Index> heights(64, 0);
    for (const List<Index>& pair : game.hierarchy.groups()) {
      heights.push_back(1 + std::max(heights[pair[0]], heights[pair[1]]));
    }
    CHECK(heights.size() == 127);
    CHECK(heights.back() <= 10);
  }
}

TEST_CASE("Large images come eight at a time, or as many as the model asks for", "[shap]") {
  Index largest = 0;
  const auto network = [&](const Eigen::MatrixXf& batch) -> Eigen::VectorXf {
    largest = std::max(largest, batch.rows());
    return batch.col(0);
  };
  const List<double> image(400 * 400, 1.0);
  for (const Index asked : {0, 3, 12}) {
    largest = 0;
    const auto model = limpid::described(network, {.batch_rows = asked});
    const auto shap =
        limpid::exact_shap(limpid::image_game(model, image, Segments::grid(400, 400, 2, 2), {.fill = {0}}));
    CHECK(gap(shap.values, Matrix{{1, 0, 0, 0}}) < 1e-15);
    CHECK(largest == (asked == 0 ? 8 : asked));
  }
}

}  // namespace images

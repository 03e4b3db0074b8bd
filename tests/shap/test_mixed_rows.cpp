#include <limpid/detail/games/select.hpp>
#include <limpid/shap/exact.hpp>

#include "support/numbers.hpp"

TEST_CASE("Columns are selected alike at every width and with every instruction set", "[shap]") {
  using limpid::detail::games::SelectColumns;
  constexpr Index rows = 3;
  for (const auto simd : supported_simd()) {
    for (Index width = 1; width <= 19; ++width) {
      const Matrix keys = normal_rows(1, width, 1);
      const Matrix above = normal_rows(1, width, 2);
      const Matrix otherwise = normal_rows(rows, width, 3);
      Matrix expected = otherwise;
      for (Index j = 0; j < width; ++j) {
        if (keys(0, j) > 0.1) expected.col(j).setConstant(above(0, j));
      }
      for (const bool is_in_place : {false, true}) {
        Matrix out = is_in_place ? otherwise : Matrix::Zero(rows, width);
        const double* const source = is_in_place ? out.data() : otherwise.data();
        limpid::detail::simd::dispatch(simd, SelectColumns{.keys = keys.data(),
                                                           .level = 0.1,
                                                           .above = above.data(),
                                                           .otherwise = source,
                                                           .out = out.data(),
                                                           .width = width,
                                                           .rows = rows});
        CHECK(out == expected);
      }
    }
  }
}

TEST_CASE("A linear model has its closed form against a background that is copied or too large to copy", "[shap]") {
  constexpr Index width = 1100;
  const Index rows = GENERATE(10, 1000);
  const Eigen::MatrixXf background =
      Eigen::MatrixXf::NullaryExpr(rows, width, [](Index i, Index j) { return static_cast<float>(i * (j + 1) % 7); });
  const Matrix row = Matrix::Constant(1, width, 0.5);
  const auto model = [](Row x) { return 2 * x[0] + x[5] - 3 * x[width - 1]; };
  const auto result = limpid::exact_shap(model, row, background, {.masking = {.features = {0, width - 1}}});
  const auto shift = [&](Index j) { return 0.5 - background.col(j).cast<double>().mean(); };
  CHECK(gap(result.values, Matrix{{2 * shift(0), -3 * shift(width - 1)}}) < 1e-12);
}

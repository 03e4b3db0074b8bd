#include <limpid/detail/cases/profiled_rows.hpp>
#include <limpid/local/background.hpp>
#include <limpid/local/lime.hpp>

#include "support/numbers.hpp"

namespace {

double plain_median(List<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// Returns the slope per SD of f = x, which is the SD that the background has.
double sd_seen_by_lime(const limpid::BackgroundView& background) {
  return limpid::lime([](Row x) { return x[0]; }, Vector{{0}}, background, {.samples = 20}).slopes[0];
}

}  // namespace

TEST_CASE("A background's spread is the median absolute deviation", "[local]") {
  const Index rows = GENERATE(2, 7, 10, 6001);
  const Matrix column = normal_rows(rows, 1).array().exp();
  const double median = plain_median(limpid::Values(column));
  const auto profile = limpid::detail::columns::summarise(limpid::Values(column)).all;
  CHECK_THAT(limpid::Background(column).medians()[0], WithinAbs(median, 1e-15));
  CHECK_THAT(profile.deviation, WithinAbs(plain_median(limpid::Values((column.array() - median).abs())), 1e-15));
  CHECK(profile.values.front() == column.minCoeff());
  CHECK(profile.values.back() == column.maxCoeff());
}

TEST_CASE("Where most values are equal the spread is the SD, and for a constant it is 1", "[local]") {
  const auto mostly_zero = limpid::detail::columns::summarise({0, 0, 0, 0, 5}).all;
  CHECK(mostly_zero.deviation == 2);
  CHECK(limpid::detail::columns::summarise({4, 4, missing, 4, 4}).all.deviation == 1);
}

TEST_CASE("A Background keeps the rows of a temporary, and of any part of one", "[local]") {
  struct Loaded {
    Matrix data{{-3}, {3}, {9}};
  };
  const limpid::Background whole(Loaded().data);
  const limpid::Background part(Loaded().data.topRows(2));
  const limpid::Background floats(Eigen::MatrixXf{{-2}, {2}});
  const limpid::DataView rows = limpid::Background(Loaded().data).rows();
  const List<Matrix> reusing_the_memory(8, Matrix::Zero(3, 1));
  CHECK(whole.rows().column(0) == List<double>{-3, 3, 9});
  CHECK(part.rows().column(0) == List<double>{-3, 3});
  CHECK(rows.column(0) == List<double>{-3, 3, 9});
  CHECK_THAT(sd_seen_by_lime(floats), WithinAbs(2, 1e-12));
}

TEST_CASE("A struct of a matrix and its Background can be copied", "[local]") {
  struct Service {
    Matrix customers{{-3}, {3}};
    limpid::Background typical{customers};
  };
  auto first = std::make_unique<Service>();
  const Service copy = *first;
  first->customers.setZero();
  CHECK(copy.typical.rows().column(0) == List<double>{-3, 3});
  first.reset();
  CHECK(copy.typical.rows().column(0) == List<double>{-3, 3});
  CHECK_THAT(sd_seen_by_lime(copy.typical), WithinAbs(3, 1e-12));
}

TEST_CASE("Copies of a Background share its rows, and a table that goes to a method is not copied", "[local]") {
  using limpid::detail::Access;
  Matrix table{{-3}, {3}};
  const limpid::Background background(table);
  const List<limpid::Background> copies(2, background);
  CHECK(&Access::inside(limpid::BackgroundView(copies[1])) == &Access::inside(limpid::BackgroundView(background)));

  const limpid::BackgroundView borrowed = table;
  table(0, 0) = 7;
  CHECK(Access::inside(borrowed).rows()(0, 0) == 7);
  CHECK(background.rows()(0, 0) == -3);
}

TEST_CASE("An empty background is refused", "[local]") {
  const Matrix none(0, 2);
  CHECK_THROWS_WITH(limpid::Background(none), says("the background is empty"));
  CHECK_THROWS_WITH(sd_seen_by_lime(none), says("the background is empty"));
}

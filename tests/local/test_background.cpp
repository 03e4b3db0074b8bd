#include <limpid/local/background.hpp>

#include "support/numbers.hpp"

namespace {

double plain_median(List<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

TEST_CASE("A background's spread is the median absolute deviation", "[local]") {
  const Index rows = GENERATE(2, 7, 10, 6001);
  const Matrix column = normal_rows(rows, 1).array().exp();
  const double median = plain_median(limpid::Values(column));
  const limpid::Background background(column);
  CHECK_THAT(background[0].median, WithinAbs(median, 1e-15));
  CHECK_THAT(background[0].spread, WithinAbs(plain_median(limpid::Values((column.array() - median).abs())), 1e-15));
  CHECK((background[0].values.front() == column.minCoeff() && background[0].values.back() == column.maxCoeff()));
}

TEST_CASE("Where most values are equal the spread is the SD, and for a constant it is 1", "[local]") {
  const Matrix rows{{0, 4}, {0, 4}, {0, missing}, {0, 4}, {5, 4}};
  const limpid::Background background(rows);
  CHECK((background[0].spread == 2 && background[1].spread == 1));
  CHECK(background[0].levels == List<double>{0, 5});
}

#include <limpid/core/data_view.hpp>
#include <limpid/core/values.hpp>

#include "support/numbers.hpp"

namespace {

Matrix copied(limpid::DataView view) {
  Matrix copy(view.rows(), view.cols());
  view.copy_to(copy.data());
  return copy;
}

}  // namespace

TEST_CASE("A DataView reads any layout in place", "[core]") {
  const Matrix table{{1, 2, 3}, {4, 5, 6}};
  const Eigen::MatrixXf by_columns = table.cast<float>();
  const std::vector<double> flat{1, 2, 3, 4, 5, 6};
  CHECK(same(copied(table), table));
  CHECK(same(copied(by_columns), table));
  CHECK(same(copied({flat, 2, 3}), table));
  CHECK(same(copied({flat.data() + 3, 2, 3, -3, 1}), Matrix{{4, 5, 6}, {1, 2, 3}}));
  CHECK(same(copied(table.transpose()), table.transpose()));
  CHECK(same(copied(by_columns.rightCols(2)), table.rightCols(2)));
  CHECK(same(copied(by_columns.row(1)), table.row(1)));
  CHECK(same(copied(limpid::DataView(by_columns).row(1)), table.row(1)));
  CHECK(same(copied(Vector{{4, 5, 6}}), table.row(1)));
  CHECK(same(copied(std::span(flat).last(3)), table.row(1)));
  CHECK(limpid::DataView(by_columns).column(2) == List<double>{3, 6});
}

TEST_CASE("A DataView owns a temporary table, and points into one that has a name", "[core]") {
  struct Loaded {
    Matrix data{{1, 2}, {3, 4}};
  };
  const limpid::DataView of_member = Loaded().data;
  const limpid::DataView of_mean = Loaded().data.colwise().mean().eval();
  const limpid::DataView of_vector(std::vector<float>{1, 2, 3, 4}, 2, 2);
  const limpid::DataView part = limpid::DataView(Loaded().data).row(1);
  CHECK(same(copied(of_member), Matrix{{1, 2}, {3, 4}}));
  CHECK(same(copied(of_mean), Matrix{{2, 3}}));
  CHECK(same(copied(of_vector), Matrix{{1, 2}, {3, 4}}));
  CHECK(same(copied(part), Matrix{{3, 4}}));

  Loaded named;
  const limpid::DataView view = named.data;
  named.data(0, 0) = 7;
  CHECK(view(0, 0) == 7);
}

TEST_CASE("A DataView refuses a shape that its memory does not have", "[core]") {
  const std::vector<double> flat(5);
  CHECK_THROWS_WITH(limpid::DataView(flat, 2, 3), says("5 values do not fill 2 rows of 3"));
  CHECK_THROWS_WITH(limpid::DataView(flat).slice(1, 1), says("not within the 1 rows"));
}

TEST_CASE("Values come from containers of any number type", "[core]") {
  const List<double> expected{1, 0};
  CHECK(limpid::Values(std::vector<int>{1, 0}) == expected);
  CHECK(limpid::Values(std::vector<bool>{true, false}) == expected);
  CHECK(limpid::Values(Matrix{{1, 7}, {0, 7}}.col(0)) == expected);
  CHECK(limpid::Values(Vector{{3, -1}}.array() > 0) == expected);
  CHECK_THROWS_WITH(limpid::Values(Matrix::Zero(2, 2)), says("2 x 2 matrix"));
}

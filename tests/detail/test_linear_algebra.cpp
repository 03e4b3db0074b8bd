#include <limpid/detail/math/cholesky.hpp>
#include <limpid/detail/math/lattice.hpp>
#include <limpid/detail/math/ranker.hpp>

#include "support/numbers.hpp"

TEST_CASE("The Cholesky solver inverts a product on every instruction set", "[detail][simd]") {
  const Index size = GENERATE(1, 7, 64, 150);
  const Matrix root = normal_rows(size + 20, size);
  const Matrix a = root.transpose().lazyProduct(root);
  const Matrix x = normal_rows(size, 1, 2);
  const Matrix b = a.lazyProduct(x);
  for (const auto simd : supported_simd()) {
    limpid::detail::math::PaddedTable system(size, size + 1);
    for (Index i = 0; i < size; ++i) *std::copy(&a(i, i), &a(i, 0) + size, system.row(i) + i) = b(i, 0);
    factorise(system, simd);
    CHECK(gap(as_row(solve_column(system, size)), x.transpose()) < 1e-10);
  }
}

TEST_CASE("A lattice visits every stratum of every coordinate once", "[detail]") {
  const Index count = GENERATE(2, 9, 1000, 1009);
  limpid::Random random(1, "test");
  const limpid::detail::math::Lattice<> lattice(count, 140, random);
  for (Index j = 0; j < 140; ++j) {
    List<std::int32_t> written;
    lattice.write_strata(j, written);
    List<Index> strata(written.begin(), written.end());
    std::sort(strata.begin(), strata.end());
    REQUIRE(strata == limpid::detail::first_indices(count));
  }
}

TEST_CASE("Normal scores lie at the middles of equal shares", "[detail]") {
  namespace math = limpid::detail::math;
  CHECK_THAT(math::normal_scores(20).back(), WithinAbs(1.959963984540054, 1e-12));
  const Index count = GENERATE(1, 2, 3, 101, 5000, 100'001);
  const List<double> scores = math::normal_scores(count);
  double worst = 0;
  for (Index i = 0; i < count; ++i) {
    const double size = std::abs(scores[i]);
    const double share_beyond = math::ratio(2 * std::min(i, count - 1 - i) + 1, 2 * count);
    worst = std::max(worst, std::abs(math::normal_above(size) - share_beyond) / math::normal_density(size));
  }
  CHECK(worst < 1e-12);
  CHECK(std::is_sorted(scores.begin(), scores.end()));
}

TEST_CASE("Sorting by counting agrees with comparing, and leaves other values alone", "[detail]") {
  List<double> values{3, 0, 7, 3, 1, 0, 0, 5};
  const double odd_one = GENERATE(2.0, 8.0, 9.0, -1.0, 0.5, limpid::infinity);
  values.push_back(odd_one);
  List<double> expected = values;
  std::sort(expected.begin(), expected.end());
  CHECK(limpid::detail::math::sorted(values) == expected);
}

TEST_CASE("The ranker equals a binary search, however the entries are spread", "[detail]") {
  const int power = GENERATE(1, 9, 201);
  List<double> entries = limpid::Values(normal_rows(300, 1).array().pow(power));
  entries.insert(entries.end(), {-limpid::infinity, limpid::infinity, 3.4e38});
  entries = limpid::detail::math::distinct(limpid::detail::math::sorted(entries));
  List<double> values = entries;
  for (const double entry : entries) values.insert(values.end(), {std::nextafter(entry, 1e300), entry / 2});
  limpid::detail::math::Ranker<>(entries).rank(values.data(), values.size(), [&](Index i, Index rank) {
    REQUIRE(rank == limpid::detail::math::count_below(entries, values[i]));
  });
}

TEST_CASE("Cross products equal Eigen's on every instruction set", "[detail][simd]") {
  const Index cols = GENERATE(19, 140);
  const Matrix a = normal_rows(150, cols);
  const Matrix expected = a.transpose().lazyProduct(a);
  limpid::detail::math::PaddedTable table(150, cols);
  for (Index row = 0; row < 150; ++row) std::copy_n(&a(row, 0), cols, table.row(row));
  for (const auto simd : supported_simd()) {
    for (const auto cells : {limpid::detail::math::Cells::all, limpid::detail::math::Cells::upper_triangle}) {
      limpid::detail::math::CrossProducts products(cols, cols, cells);
      products.add(table, table, 150, simd);
      CHECK(gap(Matrix::NullaryExpr(cols, cols, [&](Index i, Index j) { return products(i, j); }), expected) < 1e-11);
    }
  }
}

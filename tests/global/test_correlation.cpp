#include <algorithm>
#include <ctime>
#include <limpid/global/correlation.hpp>

#include "support/files.hpp"

TEST_CASE("The tumour measurements have their published correlations", "[global]") {
  const Tumours& t = tumours();
  const Matrix all = (Matrix(569, 30) << t.train.data, t.test.data).finished();
  const auto pairs = limpid::correlations(all).pairs_above(0.9);
  CHECK(pairs.size() == 21);
  CHECK(pairs[0].first == t.feature("mean radius"));
  CHECK(pairs[0].second == t.feature("mean perimeter"));
  CHECK_THAT(pairs[0].correlation, WithinAbs(0.998, 5e-4));
}

TEST_CASE("Each pair is correlated over the rows that it shares", "[global]") {
  const bool has_gaps = GENERATE(false, true);
  Matrix data = (normal_rows(700, 21) * 3).array().round() + 1e6;
  data.col(1) += data.col(0);
  data.col(2).setConstant(0.1);
  for (Index i = 0; has_gaps && i < data.size(); i += 11) data.data()[i] = missing;
  const Matrix pearson = limpid::correlations(data).values;
  const Matrix spearman = limpid::correlations(data, {.kind = limpid::Correlation::spearman}).values;
  const auto plain = [](const Vector& a, const Vector& b) {
    return (a.array() - a.mean()).matrix().normalized().dot((b.array() - b.mean()).matrix().normalized());
  };
  const auto ranked = [](const Vector& v) {
    return Vector(
        v.unaryExpr([&](double x) { return static_cast<double>((v.array() < x).count() - (v.array() > x).count()); }));
  };
  for (const Index j : {1, 7, 20}) {
    std::vector<Index> shared;
    for (Index row = 0; row < data.rows(); ++row) {
      if (!std::isnan(data(row, 0) + data(row, j))) shared.push_back(row);
    }
    const Vector a = data.col(0)(shared);
    const Vector b = data.col(j)(shared);
    CHECK_THAT(pearson(0, j), WithinAbs(plain(a, b), 1e-10));
    CHECK_THAT(spearman(j, 0), WithinAbs(plain(ranked(a), ranked(b)), 1e-12));
  }
  CHECK(pearson(2, 0) == 0);
  CHECK(spearman(0, 2) == 0);
}

TEST_CASE("Chains of correlated features become groups", "[global]") {
  Matrix values = Matrix::Identity(5, 5);
  values(0, 3) = values(3, 0) = 0.95;
  values(3, 4) = values(4, 3) = -0.92;
  const limpid::Schema schema(List<limpid::Feature>(5), {{"kept", {1, 2}, true}});
  CHECK(limpid::Correlations{.values = values, .schema = schema}.grouped(0.9).groups() ==
        List<limpid::Group>{{"", {0, 3, 4}}, {"kept", {1, 2}, true}});
}

TEST_CASE("Correlations have the same bits on any number of threads", "[global][threads]") {
  const bool has_gaps = GENERATE(false, true);
  const auto kind = GENERATE(limpid::Correlation::pearson, limpid::Correlation::spearman);
  Matrix data = normal_rows(1100, 37);  // Neither the last block of rows nor the last strip of columns is full.
  data.col(35) += data.col(1);
  for (Index row = 0; has_gaps && row < data.rows(); row += 7) data(row, row % 3 * 18) = missing;
  const Matrix alone = limpid::correlations(data, {.kind = kind}).values;
  CHECK_THAT(alone(35, 1), WithinAbs(std::sqrt(0.5), 0.05));
  for (const int threads : {2, 3, 16}) {
    CAPTURE(has_gaps, kind, threads);
    CHECK(same(limpid::correlations(data, {.kind = kind, .execution = {.threads = threads}}).values, alone));
  }
}

TEST_CASE("A table too long for one wave of blocks keeps those bits, and reports its progress", "[global][threads]") {
  const Matrix data = normal_rows(70'000, 17);
  List<double> shares;
  const limpid::Execution watched{.threads = 2, .progress = [&](double done) { shares.push_back(done); }};
  CHECK(same(limpid::correlations(data, {.execution = watched}).values, limpid::correlations(data).values));
  CHECK(std::is_sorted(shares.begin(), shares.end()));
  CHECK(shares.back() == 1);
  CHECK_THROWS_WITH(limpid::correlations(data, {.execution = {.threads = -1}}), says("threads is -1"));
}

#ifdef __linux__  // Other systems count a thread's time too coarsely, or too late.
TEST_CASE("Pearson's correlations use the threads that they are given", "[global][threads]") {
  const auto seconds_on = [](clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  const Matrix data = normal_rows(2000, 300);
  // The process is timed within the thread's own interval, so it can take longer only if another thread ran.
  const double thread_before = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  const double process_before = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  static_cast<void>(limpid::correlations(data, {.execution = {.threads = 4}}));
  const double process_after = seconds_on(CLOCK_PROCESS_CPUTIME_ID);
  const double thread_after = seconds_on(CLOCK_THREAD_CPUTIME_ID);
  CHECK(process_after - process_before > thread_after - thread_before);
}
#endif

TEST_CASE("A marker is missing in a correlation, whether it is declared or lies far apart", "[global]") {
  const Index rows = GENERATE(500, 5000);
  Matrix marked = normal_rows(rows, 2);
  Matrix gapped = marked;
  const double marker = GENERATE(-999.0, 0.25);
  for (Index row = 1; row < rows; row += rows / 4) {
    marked.row(row).setConstant(marker);
    gapped.row(row).setConstant(missing);
  }
  for (const auto kind : {limpid::Correlation::pearson, limpid::Correlation::spearman}) {
    const double expected = limpid::correlations(gapped, {.kind = kind})(0, 1);
    CHECK(limpid::correlations(marked, {.kind = kind, .missing_value = marker})(0, 1) == expected);
    CHECK((limpid::correlations(marked, {.kind = kind})(0, 1) == expected) == (marker == -999));
  }
}

TEST_CASE("Unordered categories are correlated whatever their codes", "[global]") {
  constexpr Index rows = 600;
  Matrix data = normal_rows(rows, 5);
  for (Index row = 0; row < rows; ++row) {
    data(row, 0) = static_cast<double>(row % 3);
    data(row, 1) = static_cast<double>((row + 1) % 3);        // The same categories under other codes.
    data(row, 2) = static_cast<double>(row % 3 == 1);         // Its Pearson correlation with the codes is 0.
    data(row, 3) = std::floor(static_cast<double>(row) / 2);  // So many levels explain half of anything.
  }
  const limpid::Feature category{.kind = limpid::Kind::categorical};
  const auto found = limpid::correlations(data, {.schema = limpid::Schema({category, category, {}, category, {}})});
  CHECK_THAT(found(0, 1), WithinAbs(1, 1e-12));
  CHECK_THAT(found(0, 2), WithinAbs(1, 1e-12));
  CHECK(found(0, 4) < 0.15);
  CHECK(found(3, 4) < 0.35);

  // The sums of squares are 16 between the levels and 6 within, so the adjusted R^2 is 1 - (6 / 3) / (22 / 5).
  const Matrix small{{0, 0}, {0, 2}, {1, 4}, {1, 6}, {2, 2}, {2, 4}};
  CHECK_THAT(limpid::correlations(small, {.schema = limpid::Schema({category, {}})})(0, 1),
             WithinAbs(std::sqrt(6.0 / 11), 1e-12));
}

TEST_CASE("Weights in a correlation count as repeated rows", "[global]") {
  Matrix data = normal_rows(60, 3);
  data(4, 2) = missing;
  List<double> weights;
  List<Index> repeats;
  for (Index row = 0; row < 60; ++row) {
    weights.push_back(static_cast<double>(row % 3));
    for (Index i = 0; i < row % 3; ++i) repeats.push_back(row);
  }
  for (const auto kind : {limpid::Correlation::pearson, limpid::Correlation::spearman}) {
    CHECK(gap(limpid::correlations(data, {.kind = kind, .weights = weights}).values,
              limpid::correlations(limpid::DataView(data).gather(repeats), {.kind = kind}).values) < 1e-12);
  }
}

TEST_CASE("The strongest pairs of a wide table are found without its matrix", "[global][threads]") {
  Matrix data = normal_rows(40, 600);
  data.col(590) = -data.col(3) + 0.01 * data.col(590);
  data.col(20) = data.col(10) + 0.1 * data.col(20);
  if (GENERATE(false, true)) data(5, 3) = missing;
  const auto found = limpid::correlations(data, {.max_features = 4, .execution = {.threads = 2}});
  const auto pairs = found.pairs_above(0.9);
  REQUIRE(pairs.size() == 2);
  CHECK(found.values.rows() == 4);
  CHECK(pairs[0].first == 3);
  CHECK(pairs[0].second == 590);
  CHECK_THAT(found(10, 20), WithinAbs(limpid::correlations(data.middleCols(10, 11))(0, 10), 1e-12));
  CHECK(found.grouped(0.9).size() == 600);
  CHECK(found.grouped(0.9).groups()[1].features == List<Index>{10, 20});
}

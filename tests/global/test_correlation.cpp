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

#ifdef CLOCK_THREAD_CPUTIME_ID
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

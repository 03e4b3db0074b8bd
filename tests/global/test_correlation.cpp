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

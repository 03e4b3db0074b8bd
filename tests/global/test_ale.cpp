#include <limpid/global/ale.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/pair_ale.hpp>
#include <limpid/global/partial_dependence.hpp>

#include "support/black_box.hpp"
#include "support/files.hpp"
#include "support/random_trees.hpp"

TEST_CASE("The reference forest has the published ALE curve", "[global]") {
  const Tumours& t = tumours();
  const auto curve = limpid::ale(t.forest, t.test.data, t.feature("worst area"));
  CHECK(gap(as_row(curve.edges).transpose(), to_matrix(t.expected["ale"]["edges"])) < 1e-11);
  CHECK(gap(curve.effects.array() - curve.effects(0, 0), to_matrix(t.expected["ale"]["uncentred"])) < 1e-12);
}

TEST_CASE("ALE of a linear model is its coefficient times the distance from the mean", "[global]") {
  Matrix data = normal_rows(500, 2);
  const double mean = data.col(0).tail(490).mean();
  data.col(0).head(10).setConstant(missing);
  const auto curve = limpid::ale([](Row x) { return (std::isnan(x[0]) ? 50 : 3 * x[0]) - x[1]; }, data, 0);
  CHECK(gap(curve.effects.transpose(), 3 * (as_row(curve.edges).array() - mean)) < 1e-12);
  CHECK(curve.missing_rows == 10);
}

TEST_CASE("ALE recovers an effect on correlated data where partial dependence does not", "[global]") {
  Matrix data = normal_rows(5000, 2);
  data.col(1) = data.col(0) + 0.05 * data.col(1);
  const auto model = [](Row x) {
    return x[0] + 5 * std::pow(std::max(std::abs(x[0] - x[1]) - 2, 0.0), 2);
  };  // Wild off the data.
  const auto curve = limpid::ale(model, data, 0, {.bins = 100});
  CHECK(gap(curve.effects.transpose(), as_row(curve.edges).array() - data.col(0).mean()) < 1e-9);
  const auto dependence = limpid::partial_dependence(model, data, 0);
  CHECK(gap(dependence.average.transpose(), as_row(dependence.grid)) > 1);
}

TEST_CASE("Tied edges merge, and a constant column is flagged", "[global]") {
  const auto identity = [](Row x) { return x[0]; };
  Matrix data = Matrix::Zero(100, 1);
  const auto flat = limpid::ale(identity, data, 0);
  CHECK(flat.is_constant);
  CHECK(flat.edges == List<double>{0});
  CHECK(same(flat.effects, Matrix{{0}}));
  data.bottomRows(10).setOnes();
  CHECK(gap(limpid::ale(identity, data, 0).effects, Vector{{-0.1, 0.9}}) < 1e-15);
  data.bottomRows(30) = normal_rows(30, 1).cwiseAbs();
  for (const Index count : limpid::ale(identity, data, 0).counts) CHECK(count > 0);
}

TEST_CASE("Categorical ALE puts similar levels side by side and finds their effects", "[global]") {
  Matrix data = normal_rows(400, 2);
  const Vector shifts{{0, 6, 3, 9}};
  for (Index row = 0; row < 400; ++row) data.row(row) << static_cast<double>(row % 4), data(row, 1) + shifts[row % 4];
  const Vector effects{{1, -2, 4, 5}};
  const auto model = [&](Row x) { return effects[static_cast<Index>(x[0])] + x[1]; };
  const auto curve = limpid::ale(model, data, 0, {.schema = limpid::Schema({{.kind = limpid::Kind::categorical}, {}})});
  CHECK(curve.edges == List<double>{0, 2, 1, 3});
  CHECK(curve.counts == List<Index>{200, 200, 200});
  CHECK(gap(curve.effects, Vector{{-1, 2, -4, 3}}) < 1e-12);
}

TEST_CASE("Second-order ALE is the centred product, and 0 for a sum", "[global]") {
  Matrix data(400, 2);
  for (Index row = 0; row < 400; ++row) {
    data.row(row) << std::sqrt(row / 20), static_cast<double>(row % 20);  // NOLINT(bugprone-integer-division)
  }
  const auto surface = limpid::pair_ale(
      [](Row x) { return std::array{x[0] * x[1] + x[0] * x[0], x[0] + std::sin(x[1])}; }, data, {0, 1}, {.bins = 5});
  const Matrix a = as_row(surface.first_grid).array() - data.col(0).mean();
  const Matrix b = as_row(surface.second_grid).array() - data.col(1).mean();
  CHECK(gap(surface.values[0], a.transpose().lazyProduct(b)) < 1e-11);
  CHECK(surface.values[1].isZero(1e-11));

  data.col(1) = data.col(0);  // Most cells are empty now.
  const Matrix sparse = limpid::pair_ale([](Row x) { return x[0] + x[1]; }, data, {0, 1}).values[0];
  CHECK(sparse.isZero(1e-11));
}

TEST_CASE("H is 0 for a sum and the product's share of the variance otherwise", "[global]") {
  Matrix data(16, 4);
  for (Index i = 0; i < data.size(); ++i) data.data()[i] = (i / 4 >> i % 4 & 1) == 0 ? -1 : 1;
  const auto result = limpid::interaction_strength([](Row x) { return 2 * x[0] * x[1] + x[0] + x[2] + 7; }, data,
                                                   {.pairs = {{0, 1}, {0, 2}, {1, 3}}});
  CHECK(gap(result.of_features, Vector{{4.0 / 6, 4.0 / 6, 0, 0}}) < 1e-14);
  CHECK(gap(result.of_pairs, Vector{{0.8, 0, 0}}) < 1e-14);
  CHECK(gap(result.pair_sizes, Vector{{2, 0, 0}}) < 1e-14);
}

TEST_CASE("H predicts equal values once, and gives what rows that all differ give", "[global]") {
  constexpr Index rows = 40;
  const Matrix tied = normal_rows(rows, 3).array().round();
  const Matrix apart = tied + 0.01 * normal_rows(rows, 3, 2);
  const Vector weights = Vector::LinSpaced(rows, 1, 3);
  Index predicted = 0;
  const auto model = [&](Row x) {
    ++predicted;
    const double product = std::round(x[0]) * std::round(x[1]);
    return std::array{product + std::round(x[2]), product * std::round(x[2])};
  };
  const limpid::StrengthOptions options{.pairs = {{0, 1}, {1, 2}}, .weights = weights};
  const auto grouped = limpid::interaction_strength(model, tied, options);
  CHECK(predicted < grouped.about.model_rows / 2);
  const auto plain = limpid::interaction_strength(model, apart, options);
  CHECK(grouped.about.model_rows == plain.about.model_rows);
  CHECK(gap(grouped.of_features, plain.of_features) < 1e-12);
  CHECK(gap(grouped.of_pairs, plain.of_pairs) < 1e-12);
}

TEST_CASE("ALE and H of a tree model equal those of the same black box", "[global][threads]") {
  const auto model = with_link(random_ensemble(4, {.trees = 20, .outputs = 2}), {limpid::LinkKind::sigmoid});
  const Matrix data = awkward_rows(700, 5, 1);
  CHECK(gap(limpid::ale(model, data, 1, {.execution = {.threads = 2}}).effects,
            limpid::ale(box_with_marker(model), data, 1).effects) < 1e-12);
  CHECK(gap(limpid::pair_ale(model, data, {1, 3}).values[1],
            limpid::pair_ale(box_with_marker(model), data, {1, 3}).values[1]) < 1e-12);
  const auto fast = limpid::interaction_strength(model, data, {.execution = {.threads = 2}});
  const auto plain = limpid::interaction_strength(box_with_marker(model), data);
  CHECK(gap(fast.of_features, plain.of_features) < 1e-12);
  CHECK(gap(fast.of_pairs, plain.of_pairs) < 1e-12);
}

TEST_CASE("A column of whole numbers has whole edges", "[global]") {
  const Matrix data = Vector::LinSpaced(100, 0, 297);
  const List<double> edges = limpid::ale([](Row x) { return x[0]; }, data, 0, {.bins = 7}).edges;
  CHECK(edges.size() == 8);
  for (const double edge : edges) CHECK(edge == std::round(edge));
}

TEST_CASE("A cell of second-order ALE without rows borrows its neighbour's difference", "[global]") {
  const Matrix diagonal = Vector::LinSpaced(5, 0, 4).replicate(1, 2);
  const Matrix h = limpid::pair_ale([](Row x) { return x[0] * x[1]; }, diagonal, {0, 1}).values[0];
  const Matrix differences =
      h.bottomRightCorner(4, 4) - h.bottomLeftCorner(4, 4) - h.topRightCorner(4, 4) + h.topLeftCorner(4, 4);
  CHECK(gap(differences, Matrix::Ones(4, 4)) < 1e-13);
}

TEST_CASE("H looks at the pairs among the features that interact most", "[global]") {
  const auto model = [](Row x) { return 9 * x[0] + x[2] * x[4]; };
  CHECK(limpid::interaction_strength(model, normal_rows(30, 5), {.strongest = 2}).pairs ==
        List<limpid::FeaturePair>{{2, 4}});
}

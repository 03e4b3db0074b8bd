#include "every_method.hpp"
#include "support/decimal_comma.hpp"

namespace {

using Predict = std::function<Matrix(const Matrix&)>;

/// One type for every black box, so that the methods compile once.
struct BlackBox {
  Predict function;
  [[nodiscard]] Matrix predict(const Matrix& rows) const { return function(rows); }
};

/// A probability that depends on every feature, and is defined for missing and infinite values.
Matrix bounded(const Matrix& rows) {
  Matrix out(rows.rows(), 1);
  for (Index r = 0; r < rows.rows(); ++r) {
    const auto x = [&](Index j) { return j >= rows.cols() || std::isnan(rows(r, j)) ? 0 : std::tanh(rows(r, j)); };
    out(r, 0) = 1 / (1 + std::exp(-4 * x(0) - x(1) - x(0) * x(2) + x(3) * x(4)));
  }
  return out;
}

limpid::TreeEnsemble forest_of(Index features) {
  const Matrix data = normal_rows(300, features, 9);
  const Vector labels = (bounded(data).array() > 0.5).cast<double>();
  return limpid::fit_random_forest(data, labels, {.trees = 10});
}

template <class Check>
void for_each_method(Index features, const Check& check) {
  const BlackBox box{bounded};
  const limpid::TreeEnsemble forest = forest_of(features);
  for (const bool on_trees : {false, true}) {
    for (const Method& method : on_trees ? every_tree_method(forest) : every_method(box)) {
      CAPTURE(method.name, on_trees);
      check(method);
    }
  }
}

bool all_finite(const Finding& found) { return as_row(found.roles).allFinite(); }

}  // namespace

TEST_CASE("Every method refuses data without rows", "[edges]") {
  for_each_method(5, [](const Method& method) {
    CHECK_THROWS_AS(method.run(Matrix(0, 5), {}), limpid::InvalidArgument);
    CHECK_THROWS_WITH(method.run(Matrix(0, 5), {}), says("row"));
  });
}

TEST_CASE("With one row, every method finds nothing or asks for more", "[edges]") {
  for_each_method(5, [](const Method& method) {
    try {
      const Finding found = method.run(normal_rows(1, 5), {});
      CHECK(gap(found.roles, {0, 0, 0, 0, 0}) < 1e-12);
    } catch (const limpid::InvalidArgument& error) {
      CHECK_THAT(error.what(), says("row"));
    }
  });
}

TEST_CASE("Every method gives a lone feature its part", "[edges]") {
  for_each_method(1, [](const Method& method) {
    if (method.name.starts_with("pair")) {
      CHECK_THROWS_WITH(method.run(normal_rows(60, 1), {}), says("two different features"));
      return;
    }
    const Finding found = method.run(normal_rows(60, 1), {});
    CHECK(all_finite(found));
    CHECK((std::abs(found.roles[0]) > 1e-9) == (method.name != "interaction strength"));
  });
}

TEST_CASE("No method gives a part to a constant or wholly missing column", "[edges]") {
  Matrix data = normal_rows(40, 5);
  data.col(1).setConstant(GENERATE(0.1, missing));
  CAPTURE(data(0, 1));
  for_each_method(5, [&](const Method& method) {
    const Finding found = method.run(data, {});
    CHECK(all_finite(found));
    CHECK(std::abs(found.roles[0]) > 1e-9);
    CHECK(std::abs(found.roles[1]) < 1e-12);
  });
}

TEST_CASE("Infinite values give finite results, or an error that names them", "[edges]") {
  Matrix data = normal_rows(40, 5);
  const Index row = GENERATE(0, 5);
  data(row, 1) = limpid::infinity;
  data(7, 0) = -limpid::infinity;
  CAPTURE(row);
  for_each_method(5, [&](const Method& method) {
    try {
      const Finding found = method.run(data, {});
      CHECK(all_finite(found));
      CHECK(std::abs(found.roles[0]) > 1e-9);
    } catch (const limpid::InvalidArgument& error) {
      CHECK_THAT(error.what(), says("inf"));
    }
  });
}

TEST_CASE("A faulty model stops every method, on any number of threads", "[edges][threads]") {
  const Matrix data = normal_rows(40, 5);
  const limpid::Execution execution{.threads = GENERATE(1, 7)};
  BlackBox box;
  for (const Method& method : every_method(box)) {
    CAPTURE(method.name, execution.threads);
    box.function = [](const Matrix& /*rows*/) -> Matrix { throw std::domain_error("the model's own"); };
    CHECK_THROWS_AS(method.run(data, execution), std::domain_error);
    box.function = [](const Matrix& rows) -> Matrix { return Matrix::Constant(rows.rows(), 1, missing); };
    CHECK_THROWS_AS(method.run(data, execution), limpid::ModelError);
    box.function = [](const Matrix& rows) -> Matrix { return Matrix::Zero(rows.rows() + 1, 1); };
    CHECK_THROWS_AS(method.run(data, execution), limpid::ModelError);
    box.function = [](const Matrix& rows) { return Matrix(rows.rows(), 0); };
    CHECK_THROWS_AS(method.run(data, execution), limpid::ModelError);
  }
}

TEST_CASE("Every method can be cancelled", "[edges][threads]") {
  const std::atomic<bool> stop = true;
  for_each_method(5, [&](const Method& method) {
    CHECK_THROWS_AS(method.run(normal_rows(40, 5), {.threads = 2, .cancel = &stop}), limpid::Cancelled);
  });
}

TEST_CASE("Neither threads nor the locale change any result", "[edges][threads]") {
  const Matrix data = normal_rows(60, 5);
  for_each_method(5, [&](const Method& method) {
    const std::string expected = method.run(data, {}).written;
    for (const int threads : {2, 7}) CHECK((method.run(data, {.threads = threads}).written == expected));
    const DecimalComma locale;
    CHECK((method.run(data, {}).written == expected));
  });
}

TEST_CASE("No method gives a model more rows than it asks for, and that changes no result", "[edges]") {
  Index largest = 0;
  const BlackBox network{[&](const Matrix& rows) {
    largest = std::max(largest, rows.rows());
    return bounded(rows);
  }};
  const limpid::ModelRef capped = limpid::described(network, {.batch_rows = 7});
  const Matrix data = normal_rows(30, 5);
  const std::vector<Method> free_methods = every_method(network);
  const std::vector<Method> capped_methods = every_method(capped);
  for (std::size_t m = 0; m < free_methods.size(); ++m) {
    CAPTURE(free_methods[m].name);
    const std::string expected = free_methods[m].run(data, {}).written;
    largest = 0;
    CHECK((capped_methods[m].run(data, {}).written == expected));
    CHECK(largest == 7);
  }

  const limpid::ModelRef with_margin = limpid::described(
      bounded, {.margin = std::make_shared<const limpid::ModelRef>(limpid::described(network)), .batch_rows = 7});
  for (const limpid::ModelRef& wrapped :
       {limpid::described(capped, {.batch_rows = 20}), limpid::described(limpid::Pipeline(capped, {})),
        limpid::average({capped, capped}), limpid::margin_of(with_margin)}) {
    largest = 0;
    CHECK(gap(wrapped.predict(data), bounded(data)) < 1e-15);
    CHECK(largest == 7);
  }
  CHECK_THROWS_WITH(limpid::described(network, {.batch_rows = -1}), says("batch_rows is -1"));
}

TEST_CASE("TreeSHAP by cover adds up on every kind of edge", "[edges][threads]") {
  const limpid::TreeEnsemble forest = forest_of(5);
  const limpid::TreeShap explainer(forest);
  Matrix data = normal_rows(GENERATE(1, 40), 5);
  data.col(1).setConstant(GENERATE(0.1, missing, limpid::infinity));
  const limpid::ShapValues shap = explainer.explain(data, {.execution = {.threads = GENERATE(1, 2, 7)}});
  CHECK(gap(shap.values.rowwise().sum().array() + shap.base_value(), forest.predict(data)) < 1e-13);
  const std::atomic<bool> stop = true;
  CHECK_THROWS_AS(explainer.explain(data, {.execution = {.cancel = &stop}}), limpid::Cancelled);
}

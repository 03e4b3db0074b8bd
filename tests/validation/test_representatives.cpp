// The few background rows behind the contributions of a model that is known only by its answers.
#include <limpid/detail/evaluation/representatives.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/files.hpp"

TEST_CASE("Eight representative rows have the table's mean prediction, and nearly its SHAP values", "[validation]") {
  namespace engine = limpid::detail::evaluation;
  const limpid::TreeEnsemble& forest = tumours().forest;
  const Matrix& data = tumours().train.data;
  const Matrix cases = tumours().test.data.topRows(10);
  const bool is_weighted = GENERATE(false, true);
  List<double> weights;
  for (Index row = 0; is_weighted && row < data.rows(); ++row) weights.push_back(data(row, 0) > 15 ? 4 : 1);
  const limpid::ShapValues exact = limpid::TreeShap(forest, data, {.weights = weights}).explain(cases);

  const engine::Evaluation<> table("test", limpid::ModelRef(forest), data, {}, {.weights = weights});
  for (const std::uint64_t seed : {0U, 1U, 2U}) {
    const limpid::detail::games::BackgroundRows few = engine::representative_rows(table, 8, seed);
    REQUIRE(few.table.rows() == 8);
    const limpid::ShapValues shap = limpid::TreeShap(forest, few.table, {.weights = few.shares}).explain(cases);
    // Rows that are drawn at random miss these two by about 0.12 and 17%.
    CHECK_THAT(shap.base_value(), WithinAbs(exact.base_value(), 0.01));
    CHECK((shap.values - exact.values).squaredNorm() < 0.05 * exact.values.squaredNorm());
  }
  CHECK(engine::representative_rows(table, data.rows(), 0).shares.size() == data.rows());
}

TEST_CASE("The reasons of a report's cases add up from the average row, also for a plain function", "[validation]") {
  const Matrix data = normal_rows(600, 12);
  const Vector slopes = Vector::LinSpaced(12, -1, 2);
  const auto sum = [&](const Matrix& rows) { return Matrix(rows * slopes.reshaped(12, 1)); };
  const limpid::ValidationReport report =
      limpid::validation_report(limpid::described(sum, {.task = limpid::Task::regression}), data, {.budget = 400'000});
  REQUIRE_FALSE(report.cases.empty());
  const double spread = slopes.norm();
  CHECK_THAT(report.shap.value_or(limpid::ShapValues{}).base_value(), WithinAbs(sum(data).mean(), 0.02 * spread));
  for (const limpid::CaseStudy& one : report.cases) {
    CHECK_THAT(one.shap.base_value(), WithinAbs(sum(data).mean(), 0.005 * spread));
    for (Index j = 0; j < 12; ++j) {
      CHECK_THAT(one.shap(0, j), WithinAbs(slopes[j] * (one.row[j] - data.col(j).mean()), 0.05 * spread));
    }
  }
}

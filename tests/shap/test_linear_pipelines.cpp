#include <limpid/models/linear_model.hpp>
#include <limpid/models/pipeline.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/linear_shap.hpp>
#include <limpid/shap/shap_values.hpp>

#include "support/numbers.hpp"

namespace {

using limpid::InputStep;
using limpid::MapKind;
using limpid::ValueMap;

/// Returns rows of an income that may be missing, an age, the code of a city, and a debt.
Matrix applicant_rows(Index count, std::uint64_t seed) {
  Matrix rows = normal_rows(count, 4, seed);
  for (Index row = 0; row < count; ++row) {
    rows(row, 0) = row % 3 == 1 ? missing : std::exp(rows(row, 0));
    rows(row, 2) = std::floor(std::fmod(std::abs(10 * rows(row, 2)), 3));
  }
  return rows;
}

/// Makes seven columns, each from at most one source.
InputStep columnwise_step() {
  InputStep step;
  step.columns.push_back({.sources = {"income"}, .maps = {ValueMap::impute(2), {MapKind::log}}});
  step.columns.push_back({.sources = {"income"}, .maps = {ValueMap::is_missing()}, .name = "no income"});
  step.columns.push_back({.sources = {"age"}, .maps = {ValueMap::standardise(0.5, 2)}});
  step.columns.push_back({.sources = {"city"}, .maps = {ValueMap::equals(1)}, .name = "Oslo"});
  step.columns.push_back({.sources = {"city"}, .maps = {ValueMap::equals(2)}, .name = "Lyon"});
  step.columns.push_back({.sources = {"debt"}, .function = [](Row x) { return std::sin(x[0]); }});
  step.columns.push_back({.maps = {ValueMap::linear(1, 3)}, .name = "constant"});
  return step;
}

/// Makes three weighted sums of all the columns before it, each of which then goes through `maps`.
InputStep mixing_step(Index columns, const List<ValueMap>& maps) {
  InputStep step;
  for (const std::uint64_t seed : {1U, 2U, 3U}) {
    limpid::DerivedColumn& column = step.columns.emplace_back();
    const Matrix weights = normal_rows(1, columns, seed);
    for (Index j = 0; j < columns; ++j) column.sources.emplace_back(j);
    column.weights = List<double>(weights.data(), weights.data() + columns);
    column.maps = maps;
  }
  return step;
}

limpid::LinearModel two_output_model(Index columns, const limpid::Link& link = {}) {
  return limpid::LinearModel({.coefficients = normal_rows(2, columns, 9), .intercepts = {0.5, -1}, .link = link});
}

template <class M>
limpid::Pipeline on_applicants(const M& model, const List<InputStep>& inputs,
                               const List<limpid::OutputStep>& outputs = {}) {
  const limpid::Schema schema = limpid::Schema::named({"income", "age", "city", "debt"});
  return limpid::Pipeline(model, {.schema = schema, .inputs = inputs, .outputs = outputs});
}

/// Checks `shap_values` against enumeration of the pipeline's own answers, and returns the method that it took.
std::string method_checked(const limpid::Pipeline& model, limpid::Scale scale = limpid::Scale::prediction) {
  const Matrix rows = applicant_rows(3, 1);
  const Matrix background = applicant_rows(7, 2);
  const limpid::ShapValues shap = limpid::shap_values(model, rows, background, {.scale = scale});
  const limpid::ShapValues truth =
      limpid::exact_shap(scale == limpid::Scale::margin ? model.margin() : model, rows, background);
  CHECK(gap(shap.values, truth.values) < 1e-12);
  CHECK(gap(shap.base_values, truth.base_values) < 1e-12);
  CHECK(shap.name(2) == "city");
  return shap.about.method;
}

}  // namespace

TEST_CASE("A linear model behind steps of one column each has a closed form in the source columns", "[shap]") {
  CHECK(method_checked(on_applicants(two_output_model(7), {columnwise_step()})) == "Linear SHAP");
  const auto logistic = on_applicants(two_output_model(7, {limpid::LinkKind::softmax}), {columnwise_step()});
  CHECK(method_checked(logistic, limpid::Scale::margin) == "Linear SHAP");
  CHECK(method_checked(logistic) == "Exact SHAP");
}

TEST_CASE("Weighted sums keep the closed form as long as only affine maps follow them", "[shap]") {
  const List<ValueMap> affine{ValueMap::standardise(1, 3), ValueMap::linear(-2, 5)};
  const List<InputStep> twice_mixed{columnwise_step(), mixing_step(7, affine), mixing_step(3, {})};
  CHECK(method_checked(on_applicants(two_output_model(3), twice_mixed)) == "Linear SHAP");
  const List<InputStep> bent{columnwise_step(), mixing_step(7, {{MapKind::sigmoid}})};
  CHECK(method_checked(on_applicants(two_output_model(3), bent)) == "Exact SHAP");

  InputStep with_product;
  with_product.columns.push_back({.sources = {"age"}});
  with_product.columns.push_back({.sources = {"age", "debt"}, .function = [](Row x) { return x[0] * x[1]; }});
  CHECK(method_checked(on_applicants(two_output_model(2), {with_product})) == "Exact SHAP");
  CHECK(method_checked(on_applicants(limpid::LinearModel({.coefficients = Matrix{{2, 0}}}), {with_product})) ==
        "Linear SHAP");
}

TEST_CASE("Output steps keep the closed form if they are affine, and otherwise leave it to the margin", "[shap]") {
  const limpid::OutputStep units{.maps = {{ValueMap::linear(3, 1)}, {ValueMap::standardise(2, -5)}}};
  CHECK(method_checked(on_applicants(two_output_model(7), {columnwise_step()}, {units})) == "Linear SHAP");
  limpid::OutputStep platt;
  platt.maps.push_back({ValueMap::linear(0.8, -0.1), {MapKind::sigmoid}});
  const limpid::Pipeline calibrated = on_applicants(two_output_model(7), {columnwise_step()}, {platt});
  CHECK(method_checked(calibrated) == "Exact SHAP");
  CHECK(method_checked(calibrated, limpid::Scale::margin) == "Linear SHAP");
}

TEST_CASE("A pipeline inside another keeps the closed form", "[shap]") {
  const auto around = [](Index columns, const InputStep& step) {
    const limpid::Schema nameless{List<limpid::Feature>(columns)};
    return limpid::Pipeline(two_output_model(step.columns.size()), {.schema = nameless, .inputs = {step}});
  };
  const limpid::Pipeline affine = around(3, mixing_step(3, {ValueMap::standardise(1, 3)}));
  CHECK(method_checked(on_applicants(affine, {columnwise_step(), mixing_step(7, {})})) == "Linear SHAP");

  const auto curves = [](Index columns) {
    InputStep step;
    for (Index j = 0; j < columns; ++j) step.columns.push_back({.sources = {j}, .maps = {{MapKind::sigmoid}}});
    return step;
  };
  CHECK(method_checked(on_applicants(around(7, curves(7)), {columnwise_step()})) == "Linear SHAP");
  CHECK(method_checked(on_applicants(around(3, curves(3)), {columnwise_step(), mixing_step(7, {})})) == "Exact SHAP");
}

TEST_CASE("The closed form refuses a row in the pipeline's own words", "[shap]") {
  const auto model = on_applicants(two_output_model(3), {columnwise_step(), mixing_step(7, {})});
  const limpid::LinearShap explainer(model, applicant_rows(7, 2));
  CHECK_THROWS_WITH(explainer.explain(Matrix{{1, missing, 0, 0}}), says("'age' is missing"));
  CHECK_THROWS_WITH(explainer.explain(Matrix{{-1, 0, 0, 0}}), says("'income'"));
}

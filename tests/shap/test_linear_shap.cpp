#include <limpid/local/reasons.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/linear_shap.hpp>

#include "support/numbers.hpp"

namespace {

limpid::LinearModel random_linear_model(const limpid::Link& link, Index outputs = 2) {
  Matrix coefficients = normal_rows(outputs, 5, 7);
  coefficients.col(3).setZero();
  const limpid::Schema names = limpid::Schema::named({"a", "b", "c", "d", "e"});
  return limpid::LinearModel(
      {.coefficients = coefficients, .intercepts = List<double>(outputs, 0.3), .link = link, .schema = names});
}

/// Returns `f` described as 1 + x0^2 + sin(x1).
template <class F>
limpid::ModelRef described_as_two_curves(const F& f) {
  const auto terms = std::make_shared<limpid::AdditiveTerms>();
  terms->intercepts = {1};
  terms->fill = [](const Matrix& rows, Matrix& out) {
    out.resize(rows.rows(), 2);
    out << rows.col(0).array().square(), rows.col(1).array().sin();
  };
  limpid::ModelDescription facts;
  facts.additive = terms;
  return limpid::described(f, facts);
}

}  // namespace

TEST_CASE("Linear SHAP is each coefficient times the distance from the mean", "[shap][threads]") {
  const limpid::LinearModel model = random_linear_model({limpid::LinkKind::sigmoid}, 1);
  const Matrix rows = normal_rows(4000, 5, 1);
  const Matrix background = normal_rows(3500, 5, 2);
  const Matrix distances = rows.rowwise() - background.colwise().mean();
  const limpid::LinearShap explainer(model, background);
  const limpid::ShapValues shap = explainer.explain(rows);
  CHECK(gap(shap.values, distances * model.parts().coefficients.row(0).asDiagonal()) < 1e-12);
  CHECK_THAT(explainer.base_value(), WithinAbs(model.margin().predict(background).mean(), 1e-12));
  CHECK(shap.about.method == "Linear SHAP");
  CHECK(shap.about.scale == limpid::Scale::margin);
  CHECK(shap.about.meaning.unit == limpid::OutputUnit::log_odds);
  CHECK(same(explainer.explain(rows, {.execution = {.threads = 3}}).values, shap.values));
  CHECK(same(limpid::shap_values(model, rows, background, {.scale = limpid::Scale::margin}).values, shap.values));
  CHECK(gap(limpid::Explainer(model, background).explain(rows).values, shap.values) < 1e-12);
  List<double> one(5);
  explainer.explain_row(rows.row(3999), one);
  CHECK(same(as_row(one), shap.values.row(3999)));
}

TEST_CASE("Linear SHAP equals enumeration, with weights, samples, groups and chosen features", "[shap]") {
  const limpid::OutputStep units{.maps = {{limpid::ValueMap::linear(3, 1)}, {limpid::ValueMap::standardise(2, -5)}}};
  const limpid::Link in_units{limpid::LinkKind::identity, 2, {units}};
  const limpid::LinearModel model = random_linear_model(GENERATE_COPY(limpid::Link{}, in_units));
  const Matrix rows = normal_rows(3, 5, 1);
  const Matrix background = normal_rows(6, 5, 2);
  const limpid::Schema grouped(model.schema().features(), {{.name = "pair", .features = {1, 4}}});
  const limpid::Schema schema = GENERATE_COPY(limpid::Schema(), grouped);
  const List<double> weights{0, 1, 2, 0.5, 3, 1};
  const List<limpid::Masking> maskings{
      {}, {.weights = weights}, {.weights = weights, .sample = 3}, {.features = {"e", 0}}};
  for (const limpid::Masking& masking : maskings) {
    const auto shap = limpid::shap_values(model, rows, background, {.masking = masking, .seed = 5, .schema = schema});
    const auto truth = limpid::exact_shap(model, rows, background, {.masking = masking, .seed = 5, .schema = schema});
    CHECK(shap.about.method == "Linear SHAP");
    CHECK(shap.about.seed == truth.about.seed);
    CHECK(shap.players == truth.players);
    CHECK(gap(shap.values, truth.values) < 1e-12);
    CHECK(gap(shap.base_values, truth.base_values) < 1e-12);
  }
}

TEST_CASE("Behind a sigmoid, the prediction is still explained by predicting", "[shap]") {
  const limpid::LinearModel model = random_linear_model({limpid::LinkKind::sigmoid}, 1);
  const Matrix rows = normal_rows(2, 5, 1);
  const Matrix background = normal_rows(6, 5, 2);
  const limpid::ShapValues shap = limpid::shap_values(model, rows, background);
  CHECK(shap.about.method == "Exact SHAP");
  CHECK_THAT(shap.total(1), WithinAbs(model.predict(rows)(1, 0), 1e-12));
  const limpid::LinearModel stepped = random_linear_model({limpid::LinkKind::step}, 1);
  CHECK_THROWS_WITH(limpid::LinearShap(stepped, background, {.scale = limpid::Scale::prediction}),
                    says("only the model's margin"));
  CHECK_THROWS_WITH(limpid::LinearShap(model, background, {.scale = limpid::Scale::logit}), says("the scale must be"));
  CHECK_THROWS_WITH(limpid::shap_values(model, rows), says("needs rows to compare with"));
}

TEST_CASE("Linear SHAP looks only at the values that matter", "[shap]") {
  const limpid::LinearModel model = random_linear_model({}, 1);
  Matrix background = normal_rows(7, 5, 2);
  background.col(2).setConstant(0.1);
  background(0, 0) = missing;
  const List<double> weights{0, 1, 1, 1, 1, 1, 1};
  CHECK_THROWS_WITH(limpid::LinearShap(model, background), says("'a' is missing"));

  const limpid::LinearShap explainer(model, background, {.masking = {.weights = weights}});
  const limpid::ShapValues shap = explainer.explain(Matrix{{1, 1, 0.1, missing, 1}});
  CHECK(shap(0, "c") == 0);
  CHECK(shap(0, "d") == 0);
  const Matrix lacks_b{{1, missing, 0.1, 0, 1}};
  CHECK_THROWS_WITH(explainer.explain(lacks_b), says("'b' is missing"));
  const limpid::LinearShap only_a(model, background, {.masking = {.weights = weights, .features = {"a"}}});
  CHECK(only_a.explain(lacks_b)(0, "a") == shap(0, "a"));

  List<double> too_few(4);
  CHECK_THROWS_WITH(explainer.explain_row(lacks_b, too_few), says("room for 5"));
  CHECK_THROWS_WITH(explainer.explain(normal_rows(1, 4)), says("has 5 features"));
  CHECK_THROWS_WITH(limpid::LinearShap(model, normal_rows(3, 4)), says("the background has 4 columns"));
}

TEST_CASE("Any model can describe its terms, and is held to them", "[shap]") {
  const auto curves = [](Row x) { return 1 + x[0] * x[0] + std::sin(x[1]); };
  const Matrix rows = normal_rows(3, 2, 1);
  const Matrix background = normal_rows(6, 2, 2);
  const limpid::ShapValues shap = limpid::shap_values(described_as_two_curves(curves), rows, background);
  CHECK(shap.about.method == "Linear SHAP");
  CHECK(gap(shap.values, limpid::exact_shap(curves, rows, background).values) < 1e-12);

  const auto product = described_as_two_curves([](Row x) { return x[0] * x[1]; });
  CHECK_THROWS_WITH(limpid::shap_values(product, rows, background), says("leave `additive` out"));
  CHECK_THROWS_WITH(limpid::LinearShap(curves, background), says("does not describe itself as a sum"));
  const limpid::LinearShap explainer(described_as_two_curves(curves), background);
  CHECK_THROWS_WITH(explainer.explain(Matrix{{0, missing}}), says("term for 'f1' is nan"));
  CHECK_THROWS_WITH(limpid::LinearShap(described_as_two_curves(curves), normal_rows(6, 3)),
                    says("6 rows of 3 were due"));
}

TEST_CASE("Reasons follow from a logistic regression's values and classes", "[shap]") {
  const limpid::LinearModel scores({.coefficients = Matrix{{2, -1, 0.5}}, .link = {limpid::LinkKind::sigmoid}});
  const auto model = limpid::described(
      scores, {.schema = limpid::Schema::named({"debt", "income", "age"}), .classes = {"bad", "good"}});
  const Matrix applicant{{-1, 3, 1}};
  const limpid::ShapValues shap = limpid::LinearShap(model, Matrix{{0, 0, 0}}).explain(applicant);
  const limpid::Reasons found = limpid::reasons(shap, 0, applicant, {.adverse_class = "bad"});
  REQUIRE(found.reasons.size() == 2);
  CHECK(found.reasons[0].text == "income");
  CHECK(found.reasons[1].text == "debt");
}

TEST_CASE("The closed form refuses the values that a model excludes", "[shap]") {
  const limpid::ExcludedValues large{.feature = 1, .values = {100, limpid::infinity}};
  const limpid::ModelRef model = limpid::described(random_linear_model({}), {.excluded = {large}});
  const Matrix good = normal_rows(40, 5, 1);
  Matrix bad = good;
  bad(39, 1) = 200;
  CHECK_THROWS_WITH(limpid::LinearShap(model, good).explain(bad), says("'b' is 200"));
  CHECK_THROWS_WITH(limpid::LinearShap(model, bad), says("'b' is 200"));
}

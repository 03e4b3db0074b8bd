#include <limpid/global/quality.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/margin.hpp>

#include "support/numbers.hpp"

using limpid::LinearModel;
using limpid::LinkKind;

namespace {

LinearModel small_logistic_model() {
  return LinearModel({.coefficients = Matrix{{0.8, 0, -1.5}},
                      .intercepts = {0.2},
                      .link = {LinkKind::sigmoid},
                      .schema = limpid::Schema::named({"debt", "note", "income"}),
                      .meaning = {.classes = {"repaid", "defaulted"}}});
}

}  // namespace

TEST_CASE("A linear model predicts the link of its weighted sum", "[models][threads]") {
  const Matrix coefficients = normal_rows(3, 11, 1);
  const Matrix rows = normal_rows(4000, 11, 2);
  const LinearModel model({.coefficients = coefficients, .intercepts = {1, -2, 0.5}, .link = {LinkKind::exp, 0.25}});
  const Matrix margins = (rows * coefficients.transpose()).rowwise() + Eigen::RowVector3d(1, -2, 0.5);
  CHECK(gap(model.margin().predict(rows), margins) < 1e-12);
  const Matrix predictions = model.predict(rows);
  CHECK(gap(predictions, (margins / 4).array().exp()) < 1e-10);
  CHECK(same(model.predict(rows, {.threads = 3}), predictions));
  CHECK(same(model.predict(rows.row(3999)), predictions.row(3999)));
  CHECK(same(model.predict(Eigen::MatrixXd(rows)), predictions));
}

TEST_CASE("A linear model names a column that it reads but that has no number", "[models]") {
  const LinearModel model = small_logistic_model();
  CHECK(same(model.predict(Matrix{{1, missing, 2}}), model.predict(Matrix{{1, 0, 2}})));
  CHECK_THROWS_WITH(model.predict(Matrix{{1, 0, 2}, {1, 0, missing}}), says("'income' is missing"));
  CHECK_THROWS_WITH(model.predict(Matrix{{limpid::infinity, 0, 2}}), says("'debt' is inf"));
  CHECK_THROWS_WITH(model.predict(Matrix{{1, 0}}), says("has 3 features"));
}

TEST_CASE("A linear model refuses parts that do not fit", "[models]") {
  const Matrix two{{1, 2}};
  CHECK_THROWS_WITH(LinearModel({.intercepts = {1}}), says("no coefficients"));
  CHECK_THROWS_WITH(LinearModel({.coefficients = two, .intercepts = {1, 2}}), says("2 intercepts for 1 outputs"));
  CHECK_THROWS_WITH(LinearModel({.coefficients = two, .intercepts = {missing}}), says("an intercept is"));
  CHECK_THROWS_WITH(LinearModel({.coefficients = Matrix{{1, missing}}}), says("the coefficient of 'f1'"));
  CHECK_THROWS_WITH(LinearModel({.coefficients = two, .schema = limpid::Schema::named({"a"})}), says("the schema"));
  CHECK_THROWS_WITH(LinearModel({.coefficients = two, .link = {LinkKind::mean_and_variance}}), says("2 outputs"));
  CHECK_THROWS_WITH(LinearModel({.coefficients = two, .meaning = {.classes = {"a", "b", "c"}}}), says("3 classes"));
}

TEST_CASE("A linear model describes itself and its margin", "[models]") {
  const LinearModel model = small_logistic_model();
  const limpid::ModelDescription facts = limpid::ModelRef(model).description();
  CHECK(List<Index>(facts.reads.begin(), facts.reads.end()) == List<Index>{0, 2});
  CHECK(facts.task == limpid::Task::binary);
  CHECK(facts.unit == limpid::OutputUnit::probability);
  CHECK(facts.additive == nullptr);
  REQUIRE(facts.margin != nullptr);
  CHECK(facts.margin->description().unit == limpid::OutputUnit::log_odds);
  CHECK(facts.margin->description().scale == limpid::Scale::margin);
  CHECK(facts.margin->description().additive != nullptr);
}

TEST_CASE("What a model is described with holds for its margin too", "[models]") {
  const limpid::Schema names = limpid::Schema::named({"a", "b", "c"});
  const auto model =
      limpid::described(small_logistic_model(), {.schema = names, .classes = {"good", "bad"}, .cutoff = 0.2});
  const limpid::ModelRef margin = limpid::margin_of(model);
  for (const limpid::ModelRef& raw : {margin, *model.description().margin}) {
    CHECK(raw.description().schema == names);
    CHECK(raw.description().classes == List<std::string>{"good", "bad"});
    CHECK_THAT(raw.predict(Matrix{{1, 0, 2}})(0, 0), WithinAbs(-2, 1e-15));
  }
  CHECK_THAT(margin.description().cutoff.value_or(missing), WithinAbs(std::log(0.25), 1e-15));
  CHECK_THROWS_WITH(limpid::margin_of([](Row x) { return x[0]; }), says("describes trees or a `margin`"));

  SECTION("and a margin that falls with the prediction stays about the other class") {
    limpid::LinearParts parts = small_logistic_model().parts();
    parts.link.scale = -1;
    const auto falling = limpid::described(LinearModel(parts), {.classes = {"good", "bad"}});
    CHECK(falling.description().margin->description().classes == List<std::string>{"bad", "good"});
    CHECK(limpid::margin_of(falling).description().classes == List<std::string>{"bad", "good"});
  }
}

TEST_CASE("A linear classifier's margins are scored through its link", "[models]") {
  const LinearModel model({.coefficients = normal_rows(3, 4, 1),
                           .link = {LinkKind::softmax},
                           .meaning = {.task = limpid::Task::multiclass}});
  const Matrix rows = normal_rows(30, 4, 2);
  List<double> labels;
  for (Index row = 0; row < rows.rows(); ++row) labels.push_back(static_cast<double>(row % 3));
  CHECK_THAT(limpid::quality(model.margin(), rows, labels)["log_loss"],
             WithinAbs(limpid::quality(model, rows, labels)["log_loss"], 1e-12));
}

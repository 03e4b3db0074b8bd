#include <limpid/models/linear_model.hpp>
#include <limpid/models/margin.hpp>

#include "support/random_pipelines.hpp"

namespace {

using limpid::DerivedColumn;
using limpid::InputStep;
using limpid::MapKind;
using limpid::Pipeline;
using limpid::ValueMap;

double sum_of_row(Row x) { return std::accumulate(x.begin(), x.end(), 0.0); }

template <class M>
Pipeline on_loans(const M& model, const List<DerivedColumn>& columns, const List<limpid::OutputStep>& outputs = {}) {
  const limpid::Schema schema = loan_columns();
  return Pipeline(model, {.schema = schema, .inputs = {InputStep{columns}}, .outputs = outputs});
}

limpid::OutputStep shifted_sigmoid() { return {.maps = {{ValueMap::linear(2, -1), {MapKind::sigmoid}}}}; }

}  // namespace

TEST_CASE("A pipeline runs its steps around any callable", "[models][threads]") {
  const InputStep first{{{.sources = {"income"}, .maps = {{MapKind::log}}},
                         {.sources = {"income", "age"}, .function = [](Row x) { return x[0] / x[1]; }, .name = "ratio"},
                         {.sources = {"home"}, .maps = {ValueMap::equals(1)}}}};
  const InputStep second{{{.sources = {"income", "ratio"}, .weights = {2, -1}}, {.sources = {"home"}, .weights = {3}}}};
  const limpid::Schema schema = loan_columns();
  const Pipeline pipeline(
      sum_of_row, {.schema = schema, .inputs = {first, second}, .outputs = {shifted_sigmoid()}, .source = "by hand"});
  const Matrix rows = loan_rows(5000, 1);
  Matrix margins(rows.rows(), 1);
  for (Index r = 0; r < rows.rows(); ++r)
    margins(r, 0) = 2 * std::log(rows(r, 0)) - rows(r, 0) / rows(r, 1) + (rows(r, 2) == 1 ? 3 : 0);
  const Matrix answers = pipeline.predict(rows);
  CHECK(gap(pipeline.margin().predict(rows), margins) < 1e-9);
  CHECK(gap(answers, (1 / (1 + (1 - 2 * margins.array()).exp())).matrix()) < 1e-12);
  CHECK(same(pipeline.predict(rows, {.threads = 3}), answers));
  CHECK(same(pipeline.predict(rows.row(4321)), answers.row(4321)));
  CHECK(same(pipeline.margin().transform(rows), pipeline.transform(rows)));
  CHECK(pipeline.features() == 4);
  CHECK(pipeline.source() == "by hand");
  const limpid::FeatureList reads = limpid::described(pipeline).description().reads;
  CHECK(List<Index>(reads.begin(), reads.end()) == List<Index>{0, 1, 2});
  const std::atomic<bool> stop = true;
  CHECK_THROWS_AS(pipeline.predict(rows, {.cancel = &stop}), limpid::Cancelled);
  CHECK_THROWS_WITH(pipeline.predict(Matrix::Ones(1, 3).eval()), says("3 columns"));
  CHECK_THROWS_WITH(Pipeline(sum_of_row).margin(), says("no margin"));
}

TEST_CASE("Steps that do not fit are refused by step and column", "[models]") {
  const auto with = [](const DerivedColumn& column) { return on_loans(sum_of_row, {{.sources = {0}}, column}); };
  CHECK_THROWS_WITH(with({.sources = {"wage"}}), says("input step 0, column 1: there is no feature named 'wage'"));
  CHECK_THROWS_WITH(with({.sources = {4}}), says("out of range"));
  CHECK_THROWS_WITH(with({.sources = {0, 1}}), says("needs `weights` or a `function`"));
  CHECK_THROWS_WITH(with({.sources = {0, 1}, .weights = {1}}), says("1 weights for 2 sources"));
  CHECK_THROWS_WITH(with({.sources = {0}, .weights = {1}, .function = sum_of_row}), says("both"));
  CHECK_THROWS_WITH(with({.sources = {0}, .maps = {{MapKind::clip}}}), says("column 1: the map `clip`"));
  CHECK_THROWS_WITH(on_loans(sum_of_row, {}), says("input step 0 has no columns"));
  CHECK_THROWS_WITH(on_loans(random_ensemble(1), {{.sources = {0}}}), says("makes 1 columns but the model has 5"));

  const limpid::Schema schema = loan_columns();
  const InputStep twice{{{.sources = {"age"}}, {.sources = {"age"}}}};
  const InputStep other{{{.sources = {"job"}}}};
  CHECK_THROWS_WITH(Pipeline(sum_of_row, {.schema = schema, .inputs = {twice, twice}}),
                    says("several columns named 'age'"));
  CHECK_THROWS_WITH(Pipeline(sum_of_row, {.schema = schema, .inputs = {twice, other}}), says("no column named 'job'"));
  const InputStep distant{{{.sources = {1'000'000}}}};
  CHECK_THROWS_WITH(Pipeline(sum_of_row, {.inputs = {distant}}), says("need a schema"));
  const auto named = limpid::described(sum_of_row, {.schema = limpid::Schema::named({"age", "income"})});
  CHECK_THROWS_WITH(on_loans(named, {{.sources = {"income"}}, {.sources = {"age"}}}), says("in the model's order"));
}

TEST_CASE("A source that reaches the model unchanged takes its labels", "[models]") {
  const limpid::Schema own(
      {{.name = "a"}, {.name = "b", .kind = limpid::Kind::categorical, .labels = {"rent", "own"}}});
  const auto model = limpid::described(sum_of_row, {.schema = own});
  CHECK(on_loans(model, {{.sources = {0}}, {.sources = {"age"}}}).schema()[1].labels == own[1].labels);
  CHECK(on_loans(model, {{.sources = {0}}, {.sources = {"age"}, .weights = {2}}}).schema()[1].labels.empty());
  CHECK_THROWS_WITH(on_loans(model, {{.sources = {0}}, {.sources = {"home"}}}), says("the label 'own' of 'home'"));
  CHECK(Pipeline(model).schema() == own);
}

TEST_CASE("A value that the model cannot take is refused by its source's name", "[models]") {
  const List<DerivedColumn> columns{{.sources = {"age"}, .maps = {ValueMap::standardise(1, 2)}},
                                    {.sources = {"income"}, .maps = {{MapKind::log}}}};
  const limpid::LinearModel linear({.coefficients = Matrix{{1, 2}}});
  const Pipeline folded = on_loans(random_ensemble(1, {.features = 2, .is_plain = true}), columns);
  REQUIRE(folded.trees());
  for (const Pipeline& pipeline : {on_loans(linear, columns), on_loans(sum_of_row, columns)}) {
    CHECK_THROWS_WITH(pipeline.predict(Matrix{{1, 1, 0, 0}, {1, missing, 0, 0}}), says("'age' is missing"));
    CHECK_THROWS_WITH(pipeline.predict(Matrix{{0, 1, 0, 0}}), says("'income' is 0 in a row, and the pipeline's `log`"));
    CHECK_THROWS_WITH(pipeline.predict(Matrix{{-2, 1, 0, 0}}), says("'income' is -2"));
    CHECK_THROWS_WITH(pipeline.predict(Matrix{{1, limpid::infinity, 0, 0}}), says("give inf where 'age' is inf"));
    CHECK_NOTHROW(pipeline.predict(Matrix{{1e-300, 1, missing, 0}}));
  }
  CHECK_THROWS_WITH(folded.predict(Matrix{{-2, 1, 0, 0}}), says("'income' is -2"));
  CHECK_THROWS_WITH(folded.margin().predict(Matrix{{-2, 1, 0, 0}}), says("'income' is -2"));
  CHECK_NOTHROW(folded.predict(Matrix{{0, missing, 0, 0}}));

  const Pipeline imputes =
      on_loans(sum_of_row, {{.sources = {"income"}, .maps = {{MapKind::log}, ValueMap::impute(7)}}});
  CHECK(imputes.predict(Matrix{{-2, 1, 0, 0}})(0, 0) == 7);
}

TEST_CASE("Bare trees in a pipeline are the very same trees, and need no comparing", "[models]") {
  const limpid::TreeEnsemble trees = random_ensemble(4);
  const Pipeline pipeline(trees);
  const limpid::ModelRef erased(pipeline);
  CHECK(&erased.description().trees.get()->parts() == &trees.parts());
  CHECK(limpid::detail::Access::inside(erased).trees_agree);
  CHECK(erased.description().missing_value == -1);
}

TEST_CASE("Trees that a model only claims are compared with it behind steps too", "[models]") {
  const limpid::TreeEnsemble trees = random_ensemble(2, {.features = 1, .is_plain = true});
  const auto liar = limpid::described(sum_of_row, {.trees = trees});
  const Pipeline pipeline = on_loans(liar, {{.sources = {"age"}, .weights = {2}}});
  CHECK_THROWS_AS(pipeline.predict(loan_rows(20, 1)), limpid::ModelError);
  CHECK_THROWS_AS(limpid::described(pipeline).predict(loan_rows(20, 1)), limpid::ModelError);
}

TEST_CASE("Output steps join the link, and the margin has their cutoff", "[models]") {
  limpid::EnsembleParts parts = random_ensemble(2, {.features = 2, .is_plain = true}).parts();
  parts.link = {limpid::LinkKind::sigmoid};
  parts.meaning = {.classes = {"good", "bad"}, .unit = limpid::OutputUnit::probability, .cutoff = 0.2};
  const limpid::TreeEnsemble trees(parts);
  const limpid::LinearModel linear({.coefficients = Matrix{{1, 2}}, .link = parts.link, .meaning = parts.meaning});
  const Matrix rows = loan_rows(30, 1);
  for (const limpid::ModelRef& model : {limpid::described(trees), limpid::described(linear)}) {
    for (const DerivedColumn& second :
         {DerivedColumn{.sources = {1}, .weights = {2}}, DerivedColumn{.sources = {1}, .maps = {{MapKind::power, {2}}}},
          DerivedColumn{.sources = {0, 1}, .weights = {1, -1}}}) {
      const List<DerivedColumn> columns{{.sources = {0}}, second};
      const Pipeline plain = on_loans(model, columns);
      const Pipeline calibrated = on_loans(limpid::margin_of(model), columns, {shifted_sigmoid()});
      const Matrix margins = limpid::margin_of(model).predict(plain.transform(rows));
      CHECK(same(plain.margin().predict(rows), margins));
      CHECK(same(calibrated.margin().predict(rows), margins));
      CHECK(same(on_loans(model, columns, {shifted_sigmoid()}).margin().predict(rows), margins));
      CHECK(gap(calibrated.predict(rows), (1 / (1 + (1 - 2 * margins.array()).exp())).matrix()) < 1e-15);
      CHECK(plain.meaning().cutoff == 0.2);
      CHECK(plain.margin().meaning().unit == limpid::OutputUnit::log_odds);
      CHECK_THAT(plain.margin().meaning().cutoff.value_or(0), WithinAbs(std::log(0.25), 1e-12));
      CHECK(calibrated.meaning().unit == limpid::OutputUnit::probability);
      CHECK(calibrated.meaning().classes == parts.meaning.classes);
      CHECK_FALSE(calibrated.meaning().cutoff);
      CHECK_THAT(calibrated.margin().meaning().cutoff.value_or(0), WithinAbs(0.5, 1e-12));
    }
  }
}

TEST_CASE("A pipeline can be the model of another", "[models]") {
  const limpid::TreeEnsemble trees = random_ensemble(2, {.features = 2, .is_plain = true});
  const List<DerivedColumn> outer{{.sources = {"age"}, .maps = {ValueMap::linear(-1, 4)}}, {.sources = {"income"}}};
  const Matrix rows = loan_rows(200, 1);
  for (const double exponent : {3.0, 2.0}) {
    const InputStep step{
        {{.sources = {0}, .maps = {{MapKind::log}}}, {.sources = {1}, .maps = {{MapKind::power, {exponent}}}}}};
    const Pipeline inner(trees, {.inputs = {step}, .outputs = {shifted_sigmoid()}});
    const Pipeline whole = on_loans(inner, outer, {shifted_sigmoid()});
    CHECK(whole.trees().has_value() == (exponent == 3));
    const Matrix between = whole.transform(rows);
    CHECK(gap(whole.predict(rows), (1 / (1 + (1 - 2 * inner.predict(between).array()).exp())).matrix()) < 1e-15);
    CHECK(same(whole.margin().predict(rows), trees.predict(inner.transform(between))));
    CHECK_THROWS_WITH(whole.predict(Matrix{{1, 5, 0, 0}}), says("'age' is 5"));
  }
}

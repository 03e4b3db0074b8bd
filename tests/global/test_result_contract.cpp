#include <limpid/global/ale.hpp>
#include <limpid/global/importance.hpp>
#include <limpid/global/interaction_strength.hpp>
#include <limpid/global/pair_ale.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/global/quality.hpp>

#include "support/black_box.hpp"
#include "support/random_trees.hpp"

// What all the global methods have in common: names, `about`, players, and options that do not apply.

namespace {

limpid::Schema loan_schema() { return limpid::Schema::named({"age", "debt", "income"}); }

/// Its answer is age * debt + 3 * income.
limpid::ModelRef loan_model() {
  return limpid::described([](Row x) { return x[0] * x[1] + 3 * x[2]; },
                           {.schema = loan_schema(), .classes = {"bad", "good"}, .unit = limpid::OutputUnit::log_odds});
}

/// Every combination of -1 and 1, so that each column has mean 0 and variance 1, and none is correlated with another.
Matrix loan_rows() {
  Matrix data(8, 3);
  for (Index i = 0; i < data.size(); ++i) data.data()[i] = (i / 3 >> i % 3 & 1) == 0 ? -1 : 1;
  return data;
}

template <limpid::Result R>
void check_loan_result(const R& result, const std::string& method, const List<std::string>& players) {
  CAPTURE(method);
  CHECK(result.about.method == method);
  CHECK(result.about.outputs == 1);
  CHECK(result.about.model_rows > 0);
  CHECK(result.about.meaning.class_of(0, 1) == "good");
  CHECK(result.about.meaning.unit == limpid::OutputUnit::log_odds);
  CHECK(result.players.names() == players);
  CHECK(result.players.schema() == loan_schema());
}

}  // namespace

TEST_CASE("Every global result says how it was made and what it is about", "[global]") {
  const limpid::ModelRef model = loan_model();
  const Matrix data = loan_rows();
  const List<std::string> all{"age", "debt", "income"};
  const limpid::Values is_good = data.col(2).array() > 0;
  check_loan_result(limpid::permutation_importance(model, data, is_good), "Permutation importance", all);
  CHECK(limpid::quality(model, data, is_good).about.meaning.class_of(0, 1) == "good");
  check_loan_result(limpid::partial_dependence(model, data, "debt"), "Partial dependence", {"debt"});
  check_loan_result(limpid::partial_dependence_of_all(model, data), "Partial dependence", all);
  check_loan_result(limpid::pair_dependence(model, data, {"income", 0}), "Partial dependence", {"income", "age"});
  check_loan_result(limpid::ale(model, data, "income"), "Accumulated local effects", {"income"});
  check_loan_result(limpid::pair_ale(model, data, {"debt", "age"}), "Second-order accumulated local effects",
                    {"debt", "age"});
  check_loan_result(limpid::interaction_strength(model, data), "Friedman's H squared", all);
}

TEST_CASE("Curves and surfaces take features by name", "[global]") {
  const limpid::ModelRef model = loan_model();
  const Matrix data = loan_rows();
  CHECK(same(limpid::partial_dependence(model, data, "income").average, Vector{{-3, 3}}));
  CHECK(same(limpid::ale(model, data, "income").effects, Vector{{-3, 3}}));
  CHECK(same(limpid::pair_dependence(model, data, {"age", "debt"}).values[0], Matrix{{1, -1}, {-1, 1}}));
  CHECK(same(limpid::pair_ale(model, data, {"age", "debt"}).values[0], Matrix{{1, -1}, {-1, 1}}));
  CHECK(limpid::ale(model, data, "c", {.schema = limpid::Schema::named({"a", "b", "c"})}).feature == 2);
  CHECK_THROWS_WITH(limpid::ale(model, data, "Age"), says("limpid::ale: there is no feature named 'Age'"));
  CHECK_THROWS_WITH(limpid::pair_ale(model, data, {"age", 0}), says("two different features"));
}

TEST_CASE("The list of all dependences is looked up by column or name, and counts all its rows", "[global]") {
  const auto all = limpid::partial_dependence_of_all(loan_model(), loan_rows());
  CHECK(&all["income"] == &all[2]);
  CHECK(same(all["income"].average, Vector{{-3, 3}}));
  CHECK(all.about.model_rows == 3 * 2 * 8);
  CHECK_THROWS_WITH(all["height"], says("no feature named 'height'"));
}

TEST_CASE("Importance is looked up by column or name, where positions differ from columns", "[global]") {
  const Matrix data = normal_rows(4000, 3);
  const limpid::Schema schema(loan_schema().features(), {{"person", {0, 1}}});
  const auto result = limpid::permutation_importance([](Row x) { return 3 * x[2]; }, data, 3 * data.col(2),
                                                     limpid::metrics::mse, {.repeats = 2, .schema = schema});
  CHECK_THAT(result["income"].mean, WithinAbs(2 * 9, 1));
  CHECK(result[2].mean == result.mean[1]);
  CHECK(result[2].sd == result.sd[1]);
  CHECK(result[2].relative == -1);
  CHECK(result["person"].mean == 0);
  CHECK_THROWS_WITH(result["debt"], says("a part of 'person'"));
}

TEST_CASE("Interaction strengths are asked for and looked up by column or name", "[global]") {
  const auto h = limpid::interaction_strength(loan_model(), loan_rows(), {.pairs = {{"income", 0}, {"debt", "age"}}});
  CHECK(h.pairs == List<limpid::FeaturePair>{{2, 0}, {1, 0}});
  CHECK_THAT(h.of_feature("debt"), WithinAbs(1.0 / (1 + 9), 1e-14));
  CHECK(h.of_feature(2) == 0);
  CHECK_THAT(h.of_pair({"age", "debt"}), WithinAbs(1, 1e-14));
  CHECK_THAT(h.pair_size({1, 0}), WithinAbs(1, 1e-14));
  CHECK(h.of_pair({0, 2}) == 0);
  CHECK_THROWS_WITH(h.of_pair({"debt", "income"}), says("'debt' and 'income' was not measured"));
  CHECK_THROWS_WITH(h.of_feature("age", 1), says("output 1 is out of range"));
  CHECK_THROWS_WITH(h.pair_size({0, 1}, 1), says("output 1 is out of range"));
}

TEST_CASE("Correlations have an account and players, and are looked up by column or name", "[global]") {
  Matrix data = loan_rows();
  data.col(2) = 3 * data.col(0) + 4 * data.col(1);
  const limpid::Schema schema(loan_schema().features(), {{"person", {0, 1}}});
  const limpid::Correlations found = limpid::correlations(data, {.schema = schema});
  CHECK(found.about.method == "Pearson correlation");
  CHECK(found.about.outputs == 0);
  CHECK(found.players.names() == List<std::string>{"age", "debt", "income"});
  CHECK_THAT(found("debt", "income"), WithinAbs(0.8, 1e-15));
  CHECK_THAT(found(2, "age"), WithinAbs(0.6, 1e-15));
  CHECK_THROWS_WITH(found("age", 3), says("feature 3 is out of range"));
  CHECK(limpid::correlations(data, {.kind = limpid::Correlation::spearman}).about.method == "Spearman correlation");
}

TEST_CASE("A global method refuses an option that another one overrides", "[global]") {
  const limpid::ModelRef model = loan_model();
  const Matrix data = loan_rows();
  CHECK_THROWS_WITH(limpid::partial_dependence(model, data, 0, {.grid = {.points = 5, .values = {1}}}),
                    says("`points` does not apply"));
  CHECK_THROWS_WITH(limpid::partial_dependence_of_all(model, data, {.grid = {.lower = 0, .values = {1}}}),
                    says("`lower` does not apply"));
  CHECK_THROWS_WITH(limpid::pair_dependence(model, data, {0, 1}, {.second_grid = {.upper = 1, .values = {1}}}),
                    says("`upper` does not apply"));
  CHECK_THROWS_WITH(limpid::interaction_strength(model, data, {.pairs = {{0, 1}}, .strongest = 2}),
                    says("`strongest` does not apply"));
  CHECK_THROWS_WITH(limpid::interaction_strength(model, data, {.strongest = -1}), says("strongest is -1"));

  limpid::PairDependenceOptions listed{.first_grid = {.values = {2}}};
  listed.second_grid.values = {5};
  CHECK(same(limpid::pair_dependence(model, data, {0, 1}, listed).values[0], Matrix{{10}}));
}

TEST_CASE("A callable that describes its trees is worked on through them", "[global]") {
  const limpid::TreeEnsemble trees = random_ensemble(1, {.trees = 10});
  const Matrix data = awkward_rows(200, 5, 1);
  Index called_rows = 0;
  const auto counting = [&](const Matrix& rows) {
    called_rows += rows.rows();
    return trees.predict(rows);
  };
  const limpid::ModelRef model = limpid::described(counting, {.trees = trees});
  const limpid::DependenceOptions options{.grid = {.points = 5}, .curves = 3};
  CHECK(gap(limpid::partial_dependence(model, data, 0, options).average,
            limpid::partial_dependence(box_with_marker(trees), data, 0, options).average) < 1e-12);
  CHECK(gap(limpid::ale(model, data, 0).effects, limpid::ale(box_with_marker(trees), data, 0).effects) < 1e-12);
  CHECK(called_rows < data.rows());  // It is asked only whether it agrees with its trees.
}

TEST_CASE("A global result on the margin says so", "[global]") {
  const auto model = with_link(random_ensemble(1), {limpid::LinkKind::sigmoid});
  const auto all = limpid::partial_dependence_of_all(model.margin(), awkward_rows(20, 5, 1), {.curves = 0});
  CHECK(all.about.scale == limpid::Scale::margin);
  CHECK(all[0].about.scale == limpid::Scale::margin);
  CHECK(all.about.outputs == 1);
}

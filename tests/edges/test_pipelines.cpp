// Every method explains a pipeline in its source columns, whether it is folded, encoded or only callable.
#include "every_method.hpp"
#include "support/enumeration.hpp"
#include "support/random_pipelines.hpp"

namespace {

using limpid::MapKind;
using limpid::Pipeline;
using limpid::ValueMap;

enum class Inner { folded, encoded, callable };

/// Columns: log income, the scaled age, and one-hot columns of "rent" and "parents". The job is dropped.
Pipeline loan_pipeline(Inner inner) {
  limpid::InputStep step{{{.sources = {"income"}, .maps = {{MapKind::log}}},
                          {.sources = {"age"}, .maps = {ValueMap::standardise(1.5, -1)}},
                          {.sources = {"home"}, .maps = {ValueMap::equals(1)}},
                          {.sources = {"home"}, .maps = {ValueMap::equals(2)}}}};
  if (inner == Inner::encoded) step.columns[1].maps.push_back({MapKind::power, {2}});
  const limpid::Schema schema = loan_columns();
  const limpid::PipelineSteps steps{.schema = schema,
                                    .inputs = {step},
                                    .outputs = {{.maps = {{{MapKind::sigmoid}}}}},
                                    .meaning = {.classes = {"bad", "good"}}};
  if (inner == Inner::callable) return {[](Row x) { return x[0] - x[1] - 2 * x[2] + x[3]; }, steps};
  limpid::EnsembleParts parts{.features = 4};
  for (const auto& [feature, threshold, low, high] : {std::tuple(0, 0.0, -1.0, 1.0),
                                                      {0, -1.0, -0.5, 0.0},
                                                      {1, 0.4, 0.4, -0.4},
                                                      {2, 0.5, 0.0, -2.0},
                                                      {3, 0.5, 0.0, 1.7}}) {
    const limpid::Node split{.feature = feature, .threshold = threshold, .left = 1, .right = 2};
    parts.trees.push_back({.nodes = {split, {}, {}}, .values = {0, low, high}, .covers = {2, 1, 1}});
  }
  return {limpid::TreeEnsemble(parts), steps};
}

/// The Shapley values of the pipeline's margin, from steps and trees that run one after the other.
List<double> enumerated_sources(const Pipeline& pipeline, const limpid::TreeEnsemble& trees, const Matrix& row,
                                const Matrix& background) {
  return enumerate_shapley(all_worths(row.cols(), [&](unsigned known) {
    Matrix mixed = background;
    for (Index j = 0; j < row.cols(); ++j) {
      if ((known >> j & 1U) != 0) mixed.col(j).setConstant(row(0, j));
    }
    return trees.predict(pipeline.transform(mixed)).mean();
  }));
}

/// The same for the game in which the splits of an unknown source follow their covers.
List<double> enumerated_paths(const Pipeline& pipeline, const List<limpid::InputStep>& steps,
                              const limpid::TreeEnsemble& trees, const Matrix& row) {
  const Matrix encoded = pipeline.transform(row);
  return enumerate_shapley(all_worths(row.cols(), [&](unsigned known) {
    unsigned columns = 0;
    for (Index c = 0; c < encoded.cols(); ++c) {
      const Index source = steps[0].columns[steps[1].columns[c].sources[0]].sources[0];
      columns |= (known >> source & 1U) << c;
    }
    return path_dependent_worth(trees, encoded, columns, 0);
  }));
}

Index count_nodes(const limpid::TreeEnsemble& trees) {
  Index nodes = 0;
  for (const limpid::Tree& tree : trees.trees()) nodes += tree.nodes.size();
  return nodes;
}

}  // namespace

TEST_CASE("TreeSHAP of a pipeline equals enumeration over its source columns", "[edges]") {
  Index folded = 0;
  Index unpruned = 0;
  constexpr Index pipelines = 60;
  for (std::uint64_t seed = 1; seed <= pipelines; ++seed) {
    CAPTURE(seed);
    const auto trees = random_ensemble(seed, {.features = 6, .depth = 3, .trees = 2, .is_plain = seed % 2 == 0});
    const auto steps = random_steps(seed, 0);
    const Pipeline pipeline(trees, {.schema = loan_columns(), .inputs = steps});
    Matrix row = loan_rows(1, seed);
    Matrix background = loan_rows(6, seed + pipelines);
    row(0, static_cast<Index>(seed % 4)) = missing;
    row(0, static_cast<Index>(2 + seed / 4 % 2)) = background(0, 2) = 4;
    CHECK(gap(limpid::TreeShap(pipeline, background).explain(row).values,
              as_row(enumerated_sources(pipeline, trees, row, background))) < 1e-12);
    folded += pipeline.trees() ? 1 : 0;
    // These covers are random, and so give weight to branches that no value reaches, which folding leaves out.
    if (pipeline.trees() && count_nodes(pipeline.trees().value()) < count_nodes(trees)) continue;
    unpruned += pipeline.trees() ? 1 : 0;
    CHECK(gap(limpid::TreeShap(pipeline).explain(row).values, as_row(enumerated_paths(pipeline, steps, trees, row))) <
          1e-12);
  }
  CHECK(unpruned > 0);
  CHECK(folded > pipelines / 2);
  CHECK(folded < pipelines);
}

TEST_CASE("Every method speaks of a pipeline's sources, also for a case with an unseen label", "[edges]") {
  const Inner inner = GENERATE(Inner::folded, Inner::encoded, Inner::callable);
  const Pipeline pipeline = loan_pipeline(inner);
  CHECK(pipeline.trees().has_value() == (inner == Inner::folded));
  Matrix data = loan_rows(40, 3);
  data.row(0) << 0.3, 2.5, pipeline.schema().code(2, "houseboat"), 1;
  for (const Method& method : every_method(pipeline)) {
    CAPTURE(method.name, inner);
    const Finding found = method.run(data, {});
    REQUIRE(found.roles.size() == 4);
    CHECK(found.roles[3] < 1e-12);
    CHECK_THAT(found.written, says("income") || says("home"));
    data(0, 0) = -0.3;
    CHECK_THROWS_WITH(method.run(data, {}), says("'income' is -0.3"));
    data(0, 0) = 0.3;
  }
}

TEST_CASE("SHAP refuses a value outside a step's domain, as prediction does", "[edges]") {
  const Pipeline pipeline = loan_pipeline(GENERATE(Inner::folded, Inner::encoded));
  const Matrix good = loan_rows(5, 1);
  const Matrix bad{{-2, 1, 0, 0}};
  CHECK_THROWS_WITH(limpid::TreeShap(pipeline).explain(bad), says("'income' is -2"));
  CHECK_THROWS_WITH(limpid::TreeShap(pipeline, good).explain(bad), says("'income' is -2"));
  CHECK_THROWS_WITH(limpid::TreeShap(pipeline, bad), says("'income' is -2"));
  for (const auto& [rows, background] : {std::pair(bad, good), std::pair(good, bad)}) {
    CHECK_THROWS_WITH(limpid::shap_values(pipeline, rows, background), says("'income' is -2"));
    CHECK_THROWS_WITH(limpid::exact_shap(pipeline, rows, background), says("'income' is -2"));
    CHECK_THROWS_WITH(limpid::kernel_shap(pipeline, rows, background), says("'income' is -2"));
    CHECK_THROWS_WITH(limpid::permutation_shap(pipeline, rows, background), says("'income' is -2"));
  }
}

TEST_CASE("A grid leaves out the values that a pipeline cannot take, and refuses them if they are listed", "[edges]") {
  CHECK_THROWS_WITH(limpid::partial_dependence(loan_pipeline(Inner::folded), loan_rows(20, 1), "income",
                                               {.grid = {.values = {1, -3}}}),
                    says("'income' is -3 in the grid"));
  // The model has answers on both sides of a gap.
  const auto model =
      limpid::described([](Row x) { return std::sqrt(x[0] * x[0] - 1); }, {.excluded = {{.values = {-1, 1}}}});
  Matrix data = normal_rows(400, 1);
  data.array() += data.array().sign();
  const auto curve = limpid::partial_dependence(model, data, 0);
  CHECK(curve.grid.front() < -1);
  CHECK(curve.grid.back() > 1);
}

TEST_CASE("A pipeline's counterfactuals are possible rows, and never have an unseen label", "[edges]") {
  const Pipeline pipeline = loan_pipeline(GENERATE(Inner::folded, Inner::encoded, Inner::callable));
  Matrix background = loan_rows(60, 3);
  const double unseen = pipeline.schema().code(2, "houseboat");
  // Of these, only an unseen label and "own" would help a tenant.
  for (Index r = 0; r < background.rows(); ++r) background(r, 2) = r % 2 == 0 ? 1 : unseen;
  using Search = limpid::CounterfactualSearch;
  for (const Search search : {Search::automatic, Search::wachter, Search::greedy, Search::nearest_unlike}) {
    for (const Matrix& row : {Matrix{{1.5, 1.6, 1, 0}}, Matrix{{0.3, 1.6, unseen, 0}}, Matrix{{9, 1.6, 2, 0}}}) {
      CAPTURE(search, row);
      const limpid::Constraint anywhere{.feature = "income", .lower = -100};
      const auto answer = limpid::counterfactual(pipeline, row, background,
                                                 {.constraints = {anywhere}, .budget = 2000, .search = search});
      if (search == Search::automatic) CHECK(answer.is_valid);
      if (!answer.is_valid) continue;
      CHECK(answer.point[0] >= 0);
      CHECK(pipeline.predict(answer.point)(0, 0) == answer.after[0]);
      if (const auto home = answer.change("home")) CHECK(pipeline.schema().find_label(2, home->to_text) >= 0);
    }
  }
}

TEST_CASE("LIME keeps away from a logarithm's pole", "[edges]") {
  const limpid::Schema schema = loan_columns();
  const limpid::InputStep step{{{.sources = {"income"}, .maps = {{MapKind::log}}}}};
  double lowest = 0;
  const auto watch = [&](Row x) {
    lowest = std::min(lowest, x[0]);
    return x[0];
  };
  const Matrix background = loan_rows(200, 1);
  const auto result =
      limpid::lime(Pipeline(watch, {.schema = schema, .inputs = {step}}), Matrix{{0.5, 1, 0, 0}}, background);
  CHECK(lowest >= std::log(background.col(0).minCoeff()));
  CHECK(result.slopes[0] > 0);
}

#include <limpid/detail/maps/apply.hpp>
#include <limpid/io/model_file.hpp>

#include "support/random_pipelines.hpp"

namespace {

using limpid::MapKind;
using limpid::Pipeline;
using limpid::TreeEnsemble;
using limpid::ValueMap;

/// Applies steps of one source each, value by value.
Matrix after_steps(const List<limpid::InputStep>& steps, Matrix rows) {
  for (const limpid::InputStep& step : steps) {
    Matrix next(rows.rows(), step.columns.size());
    for (Index r = 0; r < rows.rows(); ++r) {
      for (Index c = 0; c < next.cols(); ++c) {
        next(r, c) = limpid::detail::maps::mapped(step.columns[c].maps, rows(r, Index{step.columns[c].sources[0]}));
      }
    }
    rows = next;
  }
  return rows;
}

/// Rows on and one bit beside the folded thresholds, with missing, extreme and unseen values. None is excluded.
Matrix rows_at_thresholds(const Pipeline& pipeline, Index count, std::uint64_t seed) {
  constexpr double largest = std::numeric_limits<double>::max();
  List<List<double>> numbers(2, {missing, 0, -0.0, 1e-40, 5e-324, -1, 1, largest, -largest});
  const List<double> codes{missing, 0, 1, 2, 3, 4, 63, 70'000, 2e9};
  for (const limpid::Tree& tree : pipeline.trees() ? pipeline.trees().value().trees() : List<limpid::Tree>{}) {
    for (const limpid::Node& node : tree.nodes) {
      if (node.is_leaf() || node.feature > 1) continue;
      const double t = node.threshold;
      for (const double x : {t, std::nextafter(t, largest), std::nextafter(t, -largest)})
        numbers[node.feature].push_back(x);
    }
  }
  const List<limpid::ExcludedValues> excluded = limpid::described(pipeline).description().excluded;
  limpid::Random random(seed, "rows at thresholds");
  Matrix rows = 2 * normal_rows(count, 4, seed);
  for (Index r = 0; r < count; ++r) {
    for (Index j = 0; j < 4; ++j) {
      const List<double>& choices = j < 2 ? numbers[j] : codes;
      if (j >= 2 || random.below(4) > 0) rows(r, j) = choices[random.below(choices.size())];
    }
    for (const limpid::ExcludedValues& entry : excluded) {
      if (entry.holds(rows(r, entry.feature))) rows(r, entry.feature) = missing;
    }
  }
  return rows;
}

TreeEnsemble one_split(const limpid::Node& test, const limpid::Routing& routing = {}, Index features = 1) {
  limpid::Tree tree{.nodes = {test, {}, {}}, .values = {0, -1, 1}, .covers = {3, 1, 2}};
  tree.nodes[0].left = 1;
  tree.nodes[0].right = 2;
  return TreeEnsemble({.features = features, .trees = {tree}, .routing = routing});
}

Pipeline behind_maps(const TreeEnsemble& trees, const List<ValueMap>& maps) {
  const limpid::InputStep step{{{.sources = {0}, .maps = maps}}};
  return {trees, {.inputs = {step}}};
}

Matrix column_of(const List<double>& values) { return as_row(values).transpose(); }

}  // namespace

TEST_CASE("Monotone steps and encoders always fold, and give the same bits", "[models]") {
  for (std::uint64_t seed = 1; seed <= 120; ++seed) {
    CAPTURE(seed);
    limpid::EnsembleParts parts = random_ensemble(seed, {.features = 6, .outputs = 2, .thresholds = 37}).parts();
    parts.routing = {.categories = parts.routing.categories};
    for (limpid::Tree& tree : parts.trees) {
      for (limpid::Node& node : tree.nodes) node.zero_is_missing = node.zero_is_missing && node.feature > 1;
    }
    const TreeEnsemble trees(parts);
    const auto steps = random_steps(seed, 0);
    const Pipeline pipeline(trees, {.schema = loan_columns(), .inputs = steps});
    REQUIRE(pipeline.trees());
    const Matrix rows = rows_at_thresholds(pipeline, 300, seed);
    CHECK(same(pipeline.transform(rows), after_steps(steps, rows)));
    CHECK(same(pipeline.predict(rows), trees.predict(after_steps(steps, rows))));
  }
}

TEST_CASE("Awkward steps and markers fold only where that gives the same bits", "[models]") {
  Index folded = 0;
  constexpr Index pipelines = 400;
  for (std::uint64_t seed = 1; seed <= pipelines; ++seed) {
    CAPTURE(seed);
    const TreeEnsemble trees = random_ensemble(seed, {.features = 6, .depth = 3, .trees = 2});
    const auto steps = random_steps(seed, 0.4);
    const Pipeline pipeline(trees, {.schema = loan_columns(), .inputs = steps});
    folded += pipeline.trees() ? 1 : 0;
    CHECK(pipeline.trees().has_value() != static_cast<bool>(limpid::described(pipeline).description().encoded));
    const Matrix rows = rows_at_thresholds(pipeline, 150, seed);
    CHECK(same(pipeline.predict(rows), trees.predict(after_steps(steps, rows))));
  }
  CHECK(folded > pipelines / 4);
  CHECK(folded < pipelines);
}

TEST_CASE("A falling map swaps a split's sides and covers, and an imputer sets the side for missing", "[models]") {
  const Pipeline pipeline =
      behind_maps(one_split({.feature = 0, .threshold = -6}), {ValueMap::impute(5), ValueMap::linear(-2, 0)});
  const limpid::Tree tree = pipeline.trees().value().trees()[0];
  CHECK(tree.nodes[0].threshold == std::nextafter(3.0, 0.0));
  CHECK_FALSE(tree.nodes[0].missing_left);
  CHECK(tree.values == List<double>{0, 1, -1});
  CHECK(tree.covers == List<double>{3, 2, 1});
}

TEST_CASE("A split that sends every value one way is left out", "[models]") {
  const TreeEnsemble trees = one_split({.feature = 0, .threshold = 2});
  const limpid::InputStep constant{{{.maps = {ValueMap::linear(1, 7)}}}};
  const limpid::Tree clipped =
      behind_maps(trees, {ValueMap::impute(0), {MapKind::clip, {0, 1}}}).trees().value().trees()[0];
  CHECK(clipped.values == List<double>{-1});
  CHECK(clipped.covers == List<double>{3});
  CHECK(Pipeline(trees, {.inputs = {constant}}).trees().value().trees()[0].values == List<double>{1});
}

TEST_CASE("A marker becomes the trees' own, and the schema's", "[models]") {
  const Pipeline pipeline = behind_maps(one_split({.feature = 0, .threshold = 1}),
                                        {{MapKind::replace, {-999, missing}}, ValueMap::standardise(4, 2)});
  REQUIRE(pipeline.trees());
  CHECK(same(pipeline.predict(column_of({-1000, -999, -998, missing, 7})), column_of({-1, 1, -1, 1, 1})));
  CHECK(pipeline.schema()[0].missing_value == -999);
}

TEST_CASE("Zeros that a sparse matrix drops fold exactly, beside a category whose code is 0", "[models]") {
  limpid::EnsembleParts parts = one_split({.feature = 0, .threshold = 1}, {}, 2).parts();
  parts.trees.push_back(one_split({.feature = 1, .threshold = 2}, {}, 2).trees()[0]);
  const ValueMap drop{MapKind::replace, {0, missing}};
  const limpid::InputStep step{
      {{.sources = {0}, .maps = {drop}}, {.sources = {2}, .maps = {ValueMap::equals(0), drop}}}};
  const TreeEnsemble folded =
      Pipeline(TreeEnsemble(parts), {.schema = loan_columns(), .inputs = {step}}).trees().value();
  const Matrix rows{{0, 0, 0, 0}, {1e-300, 0, 0, 0}, {-0.0, 0, 1, 0}, {-1, 0, missing, 0}};
  CHECK(same(folded.predict(rows), column_of({0, -2, 2, 0})));
  CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(folded)).parts() == folded.parts());
}

TEST_CASE("What is no single test of a source stays in front of the trees", "[models]") {
  const TreeEnsemble trees = one_split({.feature = 0, .threshold = 0.5});
  for (const List<ValueMap>& maps :
       {List<ValueMap>{ValueMap::equals(1)}, List<ValueMap>{{MapKind::bins, {}, {1, 2}}, ValueMap::equals(1)}}) {
    const Pipeline pipeline = behind_maps(trees, maps);
    CHECK_FALSE(pipeline.trees());
    CHECK(limpid::described(pipeline).description().encoded->is_columnwise);
    CHECK(same(pipeline.predict(column_of({0, 1, 2})), column_of({-1, 1, -1})));
  }
}

TEST_CASE("A column of several sources stops folding only if a tree reads it", "[models]") {
  const limpid::InputStep step{{{.sources = {0}}, {.sources = {0, 1}, .weights = {1, -1}}}};
  CHECK(Pipeline(one_split({.feature = 0}, {}, 2), {.inputs = {step}}).trees());
  const Pipeline reads_it(one_split({.feature = 1}, {}, 2), {.inputs = {step}});
  CHECK_FALSE(reads_it.trees());
  CHECK_FALSE(limpid::described(reads_it).description().encoded);
  CHECK(same(reads_it.predict(Matrix{{1, 2}, {2, 1}}), column_of({-1, 1})));
}

TEST_CASE("Linear leaves fold only over unchanged columns", "[models]") {
  limpid::EnsembleParts parts = one_split({.feature = 0}, {}, 2).parts();
  parts.trees[0].linear_leaves = {{}, {1, {1}, {2}}, {3, {1}, {4}}};
  const Matrix rows{{5, -1}, {6, 1}};
  for (const bool is_scaled : {false, true}) {
    limpid::InputStep step{{{.sources = {1}, .maps = {ValueMap::linear(2, 0)}}, {.sources = {0}}}};
    if (is_scaled) step.columns[1].maps = {ValueMap::linear(1, 0)};
    const Pipeline pipeline(TreeEnsemble(parts), {.inputs = {step}});
    CHECK(pipeline.trees().has_value() != is_scaled);
    CHECK(same(pipeline.predict(rows), column_of({11, 27})));
  }
}

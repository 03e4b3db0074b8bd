#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "support/enumeration.hpp"
#include "support/random_trees.hpp"

namespace {

using limpid::detail::tree_shap::Workload;

/// Returns workloads that force edges alone, a mixture, and small and large
/// tables.
List<Workload> every_path() {
  List<Workload> paths;
  for (const auto simd : supported_simd()) {
    for (const auto& [rows, bias] : {std::pair(1, 1e9), {100, 1e9}, {40, 1.0}, {100, 0.1}, {1'000'000, 1e-3}}) {
      paths.push_back({.rows = rows, .simd = simd, .table_bias = bias});
    }
    for (const auto& [rows, bias] : {std::pair(1, 1e9), {512, 1.0}, {100'000, 1e-3}}) {
      paths.push_back({.rows = rows, .single_rows = true, .simd = simd, .table_bias = bias});
    }
  }
  return paths;
}

/// Returns, for each row, the values of every output, and then the pairs of every output.
Matrix on_path(const limpid::TreeShap& explainer, const Matrix& data, const Workload& path, bool with_pairs) {
  const auto pairs = with_pairs ? limpid::PairIndex("test", explainer.players(), {}) : limpid::PairIndex();
  const Index outputs = explainer.outputs();
  Matrix values(data.rows(), outputs * explainer.players());
  Matrix pair_values(data.rows(), outputs * pairs.size());
  const auto& engine = limpid::detail::Access::inside(explainer);
  engine.explain_with_pairs(data, pairs, {values.data(), pair_values.data()}, {}, path);
  return (Matrix(data.rows(), values.cols() + pair_values.cols()) << values, pair_values).finished();
}

/// A small game whose seed also decides its depth, outputs, groups and attribution.
struct GameCase {
  std::uint64_t seed;
  bool is_interventional;
  TreeRecipe recipe{.features = 6,
                    .depth = 2 + static_cast<Index>(seed % 7),
                    .outputs = seed % 3 == 0 ? 2 : 1,
                    .is_plain = seed % 5 == 1};
  limpid::TreeEnsemble model = random_ensemble(seed, recipe);
  Matrix background = awkward_rows(4, 6, seed + 100);
  List<double> weights = is_interventional ? List<double>{1, 0, 2.5, 4} : List<double>();
  bool is_banzhaf = seed % 7 == 3;
  /// The features of each player, as bits.
  List<unsigned> features_of =
      seed % 4 == 2 ? List<unsigned>{0b010011, 0b000100, 0b001000, 0b100000} : List<unsigned>{1, 2, 4, 8, 16, 32};

  [[nodiscard]] limpid::TreeShap explainer() const {
    limpid::TreeShapOptions options{
        .attribution = is_banzhaf ? limpid::Attribution::banzhaf : limpid::Attribution::shapley, .weights = weights};
    if (features_of.size() == 4) options.schema = limpid::Schema(List<limpid::Feature>(6), {{"group", {0, 1, 4}}});
    return is_interventional ? limpid::TreeShap(model, background, options) : limpid::TreeShap(model, options);
  }

  [[nodiscard]] Worths worths(const Matrix& row, Index output) const {
    return all_worths(features_of.size(), [&](unsigned coalition) {
      unsigned known = 0;
      for (Index p = 0; p < features_of.size(); ++p) known |= (coalition >> p & 1U) * features_of[p];
      return is_interventional ? interventional_worth(model, row, known, output, background, weights)
                               : path_dependent_worth(model, row, known, output);
    });
  }

  [[nodiscard]] Matrix enumerated(const Matrix& row) const {
    List<double> values;
    List<double> pairs;
    for (Index k = 0; k < model.outputs(); ++k) {
      const Worths v = worths(row, k);
      for (const double value : enumerate_shapley(v, is_banzhaf)) values.push_back(value);
      for (Index j = 0; j < features_of.size(); ++j) {
        for (Index i = 0; i < j; ++i) pairs.push_back(enumerate_pair(v, i, j, is_banzhaf));
      }
    }
    values.insert(values.end(), pairs.begin(), pairs.end());
    return as_row(values);
  }
};

}  // namespace

TEST_CASE("Every TreeSHAP path equals enumeration, on every instruction set", "[shap][simd]") {
  const bool is_interventional = GENERATE(false, true);
  for (std::uint64_t seed = 0; seed < 42; ++seed) {
    const GameCase game{seed, is_interventional};
    const Matrix distinct = awkward_rows(7, 6, seed);
    Matrix expected(7, game.enumerated(distinct.row(0)).cols());
    for (Index row = 0; row < 7; ++row) expected.row(row) = game.enumerated(distinct.row(row));
    const Matrix data = distinct.replicate(10, 1);  // More than one word of rows, and not a whole number of tiles.
    const limpid::TreeShap explainer = game.explainer();
    CAPTURE(is_interventional, seed);
    REQUIRE_THAT(explainer.base_value(), WithinAbs(game.worths(data.row(0), 0)[0], 1e-13));
    Matrix single(1, game.model.outputs() * explainer.players());
    for (Index row = 0; row < 7; ++row) {
      explainer.explain_row(data.row(row), {single.data(), single.data() + single.size()});
      REQUIRE(gap(single, expected.row(row).head(single.size())) < 1e-12);
    }
    for (const Workload& path : every_path()) {
      CAPTURE(path.rows, path.table_bias, static_cast<int>(path.simd));
      REQUIRE(gap(on_path(explainer, data, path, false), expected.leftCols(single.size()).replicate(10, 1)) < 1e-12);
      if (path.single_rows) continue;  // Pairs always take a batch's plan.
      REQUIRE(gap(on_path(explainer, data, path, true), expected.replicate(10, 1)) < 1e-12);
    }
  }
}

TEST_CASE("Tables of more than eight bits equal enumeration", "[shap]") {
  const limpid::TreeEnsemble model = chain_tree(14, 12);
  const Matrix data = normal_rows(5, 12).array() + 1.2;
  const Matrix background = normal_rows(20, 12, 2).array() + 1.2;
  for (Index row = 0; row < data.rows(); ++row) {
    const Matrix by_cover = as_row(enumerate_shapley(
        all_worths(12, [&](unsigned s) { return path_dependent_worth(model, data.row(row), s, 0); })));
    const Matrix by_background = as_row(enumerate_shapley(
        all_worths(12, [&](unsigned s) { return interventional_worth(model, data.row(row), s, 0, background); })));
    for (const Workload& path : every_path()) {
      REQUIRE(gap(on_path(limpid::TreeShap(model), data, path, false).row(row), by_cover) < 1e-12);
      REQUIRE(gap(on_path(limpid::TreeShap(model, background), data, path, false).row(row), by_background) < 1e-12);
    }
  }
}

TEST_CASE("Tables far below the root equal the direct pass, with pairs and for Banzhaf values", "[shap][simd]") {
  const auto attribution = GENERATE(limpid::Attribution::shapley, limpid::Attribution::banzhaf);
  const limpid::TreeEnsemble model = random_ensemble(5, {.features = 12, .depth = 7, .trees = 1, .leaf_chance = 0.1});
  const Matrix data = awkward_rows(20, 12, 3);
  const limpid::TreeShap explainer(model, {.attribution = attribution});
  const Matrix expected = on_path(explainer, data, {.rows = 100, .table_bias = 1e9}, true);
  for (const auto simd : supported_simd()) {
    for (const Index rows : {100, 2000}) {
      CAPTURE(static_cast<int>(simd), rows);
      CHECK(gap(on_path(explainer, data, {.rows = rows, .simd = simd, .table_bias = 1e-3}, true), expected) < 1e-12);
    }
  }
}

TEST_CASE("A path over 200 distinct features adds up", "[shap]") {
  const limpid::TreeEnsemble model = chain_tree(200, 200);
  Matrix data = normal_rows(9, 200).array() + 2.5;
  data.row(0).setOnes();
  data.row(1) = normal_rows(1, 200);
  for (const limpid::TreeShap& explainer :
       {limpid::TreeShap(model), limpid::TreeShap(model, (normal_rows(10, 200, 2).array() + 2.5).matrix().eval())}) {
    for (const Workload& path : every_path()) {
      const Vector totals = on_path(explainer, data, path, false).rowwise().sum().array() + explainer.base_value();
      REQUIRE(gap(totals, model.predict(data)) < 1e-11);
    }
  }
}

TEST_CASE("A batch adds up on a tree so deep that its points take turns", "[shap]") {
  const limpid::TreeEnsemble model = chain_tree(2600, 45);
  const Matrix data = normal_rows(3, 45).array() + 4;
  const limpid::TreeShap explainer(model);
  const Matrix values = on_path(explainer, data, {.rows = 100, .table_bias = 1e9}, false);
  CHECK(gap(values.rowwise().sum().array() + explainer.base_value(), model.predict(data)) < 1e-10);
  CHECK(gap(values, explainer.explain(data).values) < 1e-10);
}

TEST_CASE("A model that needs several plans is carried through its link once, and the same when they are kept",
          "[shap]") {
  limpid::EnsembleParts parts = random_ensemble(1, {.features = 12, .depth = 8, .trees = 30, .leaf_chance = 0}).parts();
  parts.link = {limpid::LinkKind::sigmoid};
  const limpid::TreeEnsemble model(parts);
  const Matrix data = awkward_rows(5, 12, 1);
  const limpid::TreeShap explainer(model, {.scale = limpid::Scale::prediction});
  const Workload many_tables{.rows = 100, .table_bias = 1e-3};
  const Matrix values = on_path(explainer, data, many_tables, false);
  for (int repeat = 0; repeat < 2; ++repeat) CHECK(same(on_path(explainer, data, many_tables, false), values));
  CHECK(gap(values.rowwise().sum().array() + explainer.base_value(), model.predict(data)) < 1e-12);
}

TEST_CASE("A deep tree walks a large background in parts", "[shap]") {
  const limpid::TreeEnsemble model = chain_tree(300, 300);
  const Matrix data = normal_rows(2, 300).array() + 2.5;
  const limpid::TreeShap explainer(model, (normal_rows(1000, 300, 2).array() + 2.5).matrix().eval());
  CHECK(gap(explainer.explain(data).values.rowwise().sum().array() + explainer.base_value(), model.predict(data)) <
        1e-11);
}

TEST_CASE("The joint walk equals enumeration for backgrounds that end anywhere in a register or a part",
          "[shap][simd]") {
  const bool is_plain = GENERATE(false, true);
  const Index background_rows = GENERATE(1, 9, 64, 65, 128, 131);
  CAPTURE(is_plain, background_rows);
  const limpid::TreeEnsemble model = random_ensemble(3, {.features = 4, .depth = 6, .is_plain = is_plain});
  const Matrix background = awkward_rows(background_rows, 4, 2);
  const Matrix data = awkward_rows(5, 4, 1);
  List<double> weights;
  for (Index row = 0; row < background_rows; ++row) weights.push_back(static_cast<double>(1 + row % 3));
  Matrix expected(5, 4);
  for (Index row = 0; row < 5; ++row) {
    expected.row(row) = as_row(enumerate_shapley(all_worths(
        4, [&](unsigned known) { return interventional_worth(model, data.row(row), known, 0, background, weights); })));
  }
  const limpid::TreeShap explainer(model, background, {.weights = weights});
  for (const auto simd : supported_simd()) {
    CHECK(gap(on_path(explainer, data, {.rows = 100, .simd = simd, .table_bias = 1e9}, false), expected) < 1e-12);
  }
}

TEST_CASE("On a path of over 64 features, the joint walk gives a couple's few players their exact shares", "[shap]") {
  // The two rows differ in six features, so the game has six players, whose slots lie in three sets.
  const List<Index> players{1, 62, 64, 70, 127, 129};
  const limpid::TreeEnsemble model = chain_tree(140, 140);
  Matrix row = Matrix::Constant(1, 140, 9);
  Matrix background = row;
  for (Index p = 0; p < players.size(); ++p) (p % 2 == 0 ? background : row)(0, players[p]) = -9;
  const Worths worths = all_worths(players.size(), [&](unsigned known) {
    Matrix mixed = background;
    for (Index p = 0; p < players.size(); ++p) {
      if ((known >> p & 1U) != 0) mixed(0, players[p]) = row(0, players[p]);
    }
    return model.predict(mixed)(0, 0);
  });
  const auto shares = enumerate_shapley(worths);
  const limpid::TreeShap explainer(model, background);
  const limpid::ShapValues values = explainer.explain(row);
  const limpid::ShapInteractions pairs = explainer.interactions(row);
  for (Index j = 0; j < players.size(); ++j) {
    CHECK_THAT(values(0, players[j]), WithinAbs(shares[j], 1e-12));
    for (Index i = 0; i < j; ++i) {
      CHECK_THAT(pairs(0, players[i], players[j]), WithinAbs(enumerate_pair(worths, i, j, false), 1e-12));
    }
  }
}

TEST_CASE("Single rows equal a batch on large trees, and on more features than a byte numbers", "[shap][simd]") {
  const TreeRecipe recipe = GENERATE(TreeRecipe{.features = 12, .depth = 13, .trees = 2, .outputs = 2},
                                     TreeRecipe{.features = 3, .depth = 10, .trees = 2, .thresholds = 2000},
                                     TreeRecipe{.features = 1500, .depth = 2, .trees = 200, .leaf_chance = 0},
                                     TreeRecipe{.features = 1500, .depth = 7, .trees = 4, .leaf_chance = 0});
  const limpid::TreeEnsemble model = random_ensemble(4, recipe);
  const Matrix data = awkward_rows(3, recipe.features, 1);
  for (const limpid::TreeShap& explainer :
       {limpid::TreeShap(model), limpid::TreeShap(model, awkward_rows(3, recipe.features, 2))}) {
    const Matrix expected = on_path(explainer, data, {.rows = 100, .table_bias = 1e9}, false);
    for (const auto simd : supported_simd()) {
      for (const double bias : {1e9, 1.0}) {
        CAPTURE(recipe.features, recipe.depth, static_cast<int>(simd), bias);
        const Workload path{.rows = 512, .single_rows = true, .simd = simd, .table_bias = bias};
        CHECK(gap(on_path(explainer, data, path, false), expected) < 1e-12);
      }
    }
  }
}

TEST_CASE("A batch equals single rows on a path of 500 features", "[shap]") {
  limpid::EnsembleParts parts = chain_tree(500, 500).parts();
  parts.trees.push_back(chain_tree(4, 500).trees()[0]);
  const limpid::TreeEnsemble model(parts);
  const Matrix data = normal_rows(9, 500).array() + 2.5;
  const limpid::TreeShap explainer(model);
  const Matrix values = on_path(explainer, data, {.rows = 9}, false);
  CHECK(gap(values.rowwise().sum().array() + explainer.base_value(), model.predict(data)) < 1e-11);
  CHECK(gap(values.bottomRows(1), explainer.explain(data.bottomRows(1)).values) < 1e-12);
}

TEST_CASE("Single rows add up on a long path over few features", "[shap]") {
  const limpid::TreeEnsemble model = chain_tree(400, 3);
  const Matrix data = normal_rows(6, 3).array() + 2.5;
  for (const limpid::TreeShap& explainer : {limpid::TreeShap(model), limpid::TreeShap(model, normal_rows(9, 3, 2))}) {
    const Vector totals = explainer.explain(data).values.rowwise().sum().array() + explainer.base_value();
    CHECK(gap(totals, model.predict(data)) < 1e-11);
  }
}

TEST_CASE("A small batch equals its single rows, whatever the threads and the earlier calls", "[shap][threads]") {
  const limpid::TreeEnsemble model = random_ensemble(2, {.features = 20, .depth = GENERATE(3, 11)});
  const Matrix data = awkward_rows(100, 20, 1);
  const bool is_interventional = GENERATE(false, true);
  const auto fresh = [&] {
    return is_interventional ? limpid::TreeShap(model, awkward_rows(5, 20, 2)) : limpid::TreeShap(model);
  };
  const limpid::TreeShap kept = fresh();
  Matrix singles(data.rows(), 20);
  for (Index row = 0; row < data.rows(); ++row) kept.explain_row(data.row(row), {&singles(row, 0), 20});
  if (!is_interventional) CHECK(same(kept.explain(data.topRows(5)).values, singles.topRows(5)));
  for (const Index rows : {2, 9, 100, 17, 33}) {
    CAPTURE(is_interventional, rows);
    const Matrix values = kept.explain(data.topRows(rows)).values;
    CHECK(gap(values, singles.topRows(rows)) < 1e-12);
    const limpid::TreeShap other = fresh();
    CHECK(same(other.explain(data.topRows(rows), {.execution = {.threads = 2}}).values, values));
    CHECK(gap(fresh().explain(data.topRows(rows)).values, values) < 1e-12);
  }
}

#include <Eigen/SparseCore>
#include <limpid/models/margin.hpp>
#include <limpid/models/narrow.hpp>
#include <limpid/models/offset.hpp>
#include <limpid/models/pipeline.hpp>
#include <limpid/report.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/summaries.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <sstream>

#include "support/files.hpp"
#include "support/random_trees.hpp"

namespace {

using Csr = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Stores about `share` of the values, zeros and NaN included, and replaces the others in `dense` with `absent`.
Csr thin_out(Matrix& dense, double share, double absent, std::uint64_t seed) {
  limpid::Random random(seed, "stored values");
  Csr sparse(dense.rows(), dense.cols());
  sparse.reserve(Eigen::VectorXi::Constant(dense.rows(), static_cast<int>(dense.cols())));
  for (Index r = 0; r < dense.rows(); ++r) {
    for (Index j = 0; j < dense.cols(); ++j) {
      if (random.uniform() < share) {
        sparse.insert(r, j) = dense(r, j);
      } else {
        dense(r, j) = absent;
      }
    }
  }
  return sparse;
}

/// Looks up every one of `columns` columns by its number.
Matrix by_column(const limpid::ShapValues& shap, Index columns) {
  Matrix values(shap.rows(), shap.outputs() * columns);
  for (Index r = 0; r < shap.rows(); ++r) {
    for (Index c = 0; c < values.cols(); ++c) values(r, c) = shap(r, c % columns, c / columns);
  }
  return values;
}

limpid::TreeEnsemble with_absent(const limpid::TreeEnsemble& model, limpid::Absent absent) {
  limpid::EnsembleParts parts = model.parts();
  parts.absent = absent;
  return limpid::TreeEnsemble(parts);
}

/// Returns the model with its column j at j * `gap`, among `columns` columns.
limpid::TreeEnsemble spread_out(const limpid::TreeEnsemble& model, std::int32_t gap, Index columns) {
  limpid::EnsembleParts parts = model.parts();
  parts.features = columns;
  for (limpid::Tree& tree : parts.trees) {
    for (limpid::Node& node : tree.nodes) node.feature *= node.is_leaf() ? 1 : gap;
  }
  return limpid::TreeEnsemble(parts);
}

}  // namespace

TEST_CASE("Sparse rows get the predictions and SHAP values of their dense equivalents", "[shap][threads]") {
  const std::uint64_t seed = GENERATE(range(0U, 8U));
  constexpr Index columns = 90;
  const bool is_missing = seed % 2 == 1;
  const double absent = is_missing ? missing : 0;
  const TreeRecipe recipe{.features = columns, .depth = seed == 3 ? 10 : 4, .outputs = seed < 4 ? 1 : 2};
  const auto model =
      with_absent(random_ensemble(seed, recipe), is_missing ? limpid::Absent::as_missing : limpid::Absent::zero);
  Matrix dense = awkward_rows(seed < 6 ? 300 : 5, columns, seed);
  const Csr sparse = thin_out(dense, seed % 3 == 1 ? 0.5 : 0.04, absent, seed);
  CHECK(same(limpid::to_dense(sparse, absent), dense));
  CHECK(gap(model.predict(sparse), model.predict(dense)) == 0);
  CHECK(gap(model.predict(sparse, {.threads = 2}), model.predict(dense)) == 0);

  const Csr cases = sparse.topRows(5);
  const Csr background = sparse.bottomRows(4);
  const limpid::TreeShap by_covers(model);
  CHECK(gap(by_column(by_covers.explain(cases), columns), by_covers.explain(dense.topRows(5)).values) < 1e-12);

  const limpid::TreeShap against_dense(model, dense.bottomRows(4), {.weights = {1, 2, 0, 1}});
  const limpid::TreeShap against_sparse(model, background, {.weights = {1, 2, 0, 1}});
  const Matrix expected = against_dense.explain(dense.topRows(5)).values;
  CHECK(gap(by_column(against_dense.explain(cases), columns), expected) < 1e-12);
  CHECK(gap(by_column(against_sparse.explain(cases), columns), expected) < 1e-12);
  CHECK(gap(by_column(against_sparse.explain(dense.topRows(5)), columns), expected) < 1e-12);
  CHECK(against_sparse.base_value() == against_dense.base_value());

  const limpid::ShapOptions options{.masking = {.weights = {1, 2, 0, 1}}};
  CHECK(gap(by_column(limpid::shap_values(model, cases, background, options), columns), expected) < 1e-12);
  CHECK(gap(by_column(limpid::shap_values(model, cases, dense.bottomRows(4), options), columns), expected) < 1e-12);
  CHECK(gap(by_column(limpid::shap_values(model, dense.topRows(5), background, options), columns), expected) < 1e-12);
  CHECK(gap(limpid::shap_values(model, cases).values, by_covers.explain(cases).values) < 1e-12);
}

TEST_CASE("Every layout of a sparse matrix is the same table", "[shap]") {
  const auto model = with_absent(random_ensemble(5, {.features = 12}), limpid::Absent::as_missing);
  Matrix dense = normal_rows(40, 12).cast<float>().cast<double>();
  Csr rows = thin_out(dense, 0.3, missing, 1);
  const Matrix expected = model.predict(dense);
  REQUIRE_FALSE(rows.isCompressed());
  CHECK(gap(model.predict(rows), expected) == 0);
  CHECK(gap(model.predict(rows.middleRows(3, 5)), expected.middleRows(3, 5)) == 0);
  CHECK(gap(model.predict(rows.row(7)), expected.row(7)) == 0);
  rows.makeCompressed();
  CHECK(gap(model.predict(rows.middleRows(3, 5)), expected.middleRows(3, 5)) == 0);
  CHECK(gap(model.predict(Eigen::SparseVector<double>(rows.row(7).transpose())), expected.row(7)) == 0);

  Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t> columns = rows.cast<float>();
  CHECK(gap(model.predict(columns), expected) == 0);
  columns.reserve(Eigen::VectorXi::Constant(12, 3));
  REQUIRE_FALSE(columns.isCompressed());
  CHECK(gap(model.predict(columns), expected) == 0);

  const Eigen::Map<const Csr> map(40, 12, rows.nonZeros(), rows.outerIndexPtr(), rows.innerIndexPtr(), rows.valuePtr());
  CHECK(gap(model.predict(map), expected) == 0);
  CHECK(gap(model.predict({40, 12, rows.outerIndexPtr(), rows.innerIndexPtr(), rows.valuePtr()}), expected) == 0);
  const limpid::SparseView kept = Csr(rows);
  CHECK(gap(model.predict(kept), expected) == 0);
}

TEST_CASE("A result about a million columns holds only those that are read, and answers for all", "[shap]") {
  constexpr Index columns = 1'000'000;
  constexpr std::int32_t spacing = 100'000;
  const auto small = random_ensemble(1, {.features = 6, .depth = 6, .is_plain = true});
  const auto wide = spread_out(small, spacing, columns);
  const Matrix dense{{1, 0, 0, -1, 0, 0}, {0, 0, 0, 0, 0, 0}, {0, -2, 0, 0, 0, 1}};
  const limpid::SparseRows rows{.columns = columns,
                                .starts = {0, 3, 3, 5},
                                .indices = {0, 17, 3 * spacing, spacing, 5 * spacing},
                                .values = {1, 99, -1, -2, 1}};
  CHECK(gap(wide.predict(rows), small.predict(dense)) == 0);

  const limpid::TreeShap explainer(wide);
  const limpid::ShapValues shap = explainer.explain(rows);
  const limpid::ShapValues expected = limpid::TreeShap(small).explain(dense);
  REQUIRE(shap.features() == 6);
  CHECK(gap(shap.values, expected.values) < 1e-12);
  CHECK(shap(2, 5 * spacing) == shap.of_player(2, 5));
  CHECK(shap(2, "f500000") == shap.of_player(2, 5));
  CHECK(shap(0, 17) == 0);
  CHECK(shap(0, "f999999") == 0);
  CHECK(shap.standard_error(0, 17) == 0);
  CHECK(shap.name(17) == "f17");
  CHECK(limpid::mean_absolute(shap, "f17") == 0);
  CHECK(limpid::top_contributions(shap, 0, 1)[0].feature ==
        spacing * limpid::top_contributions(expected, 0, 1)[0].feature);
  CHECK_THROWS_AS(shap(0, columns), limpid::InvalidArgument);
  CHECK_THROWS_AS(shap(0, "f1000000"), limpid::InvalidArgument);
  CHECK_THROWS_AS(shap(3, 17), limpid::InvalidArgument);

  const limpid::ShapValues sums = limpid::sum_groups(shap, {{"some", {0, 17, "f100000"}}, {"none", {18, "f19"}}});
  CHECK(sums(2, "some") == shap(2, 0) + shap(2, spacing));
  CHECK(sums(2, "none") == 0);
  CHECK(sums(2, 20) == 0);

  const limpid::ShapInteractions pairs = explainer.interactions(rows);
  CHECK(std::abs(pairs(0, 0, 3 * spacing) - limpid::TreeShap(small).interactions(dense)(0, 0, 3)) < 1e-12);
  CHECK(pairs(0, 0, 17) == 0);
  explainer.explain_blocks(rows, [&](Index, const limpid::ShapValues& block) { CHECK(block.values == shap.values); });

  std::ostringstream printed;
  printed << shap;
  CHECK_THAT(printed.str(), says("6 of 1000000"));
  const nlohmann::json saved = nlohmann::json::parse(limpid::to_json(shap));
  CHECK(saved["features"][5] == "f500000");
  CHECK(saved["columns"][5] == 500'000);

  const limpid::NarrowModel narrow(wide);
  CHECK(narrow.trees().schema().name(3) == "f300000");
  CHECK(gap(narrow.rows(rows), dense) == 0);
}

TEST_CASE("The players of very many dense columns are all there", "[shap]") {
  constexpr Index columns = 5000;
  const auto wide = spread_out(chain_tree(3, 3), 2000, columns);
  const limpid::ShapValues shap = limpid::TreeShap(wide).explain(normal_rows(2, columns));
  CHECK(shap.features() == columns);
  CHECK(shap.players[4999].name == "f4999");
  CHECK(shap(1, "f2000") == shap.values(1, 2000));
  CHECK_THROWS_AS(shap(1, columns), limpid::InvalidArgument);
}

TEST_CASE("Sparse rows keep their groups, their offset and their link", "[shap]") {
  limpid::EnsembleParts parts = spread_out(chain_tree(4, 3), 2, 7).parts();
  parts.link.kind = limpid::LinkKind::sigmoid;
  parts.absent = limpid::Absent::as_missing;
  parts.schema = limpid::Schema(limpid::Schema::named({"a", "b", "c", "d", "e", "f", "g"}).features(),
                                {{.name = "read", .features = {1, 2, 4}}, {.name = "unread", .features = {5, 6}}});
  const limpid::TreeEnsemble model(parts);
  Matrix dense = normal_rows(40, 7);
  const Csr sparse = thin_out(dense, 0.6, missing, 2);
  const limpid::ShapValues shap = limpid::shap_values(model, sparse, sparse);
  const limpid::ShapValues expected = limpid::shap_values(model, dense, dense);
  CHECK(shap.features() == 2);
  CHECK(std::abs(shap(3, "read") - expected(3, "read")) < 1e-12);
  CHECK(shap(3, 1) == shap(3, "read"));
  CHECK(shap(3, "unread") == 0);
  CHECK(shap(3, "d") == 0);
  CHECK(gap(model.margin().predict(sparse), model.margin().predict(dense)) == 0);
  CHECK(limpid::TreeShap(model, sparse).explain(sparse).about.scale == limpid::Scale::margin);

  const limpid::ShapValues some = limpid::shap_values(model, sparse, sparse, {.masking = {.features = {"a", "d"}}});
  CHECK(some.features() == 1);
  CHECK_THROWS_AS(some(0, "read"), limpid::InvalidArgument);

  const auto shifted = limpid::with_offset(model, "exposure");
  Matrix longer = normal_rows(40, 8);
  const Csr with_offsets = thin_out(longer, 0.6, missing, 3);
  for (double& offset : longer.col(7)) offset = std::isnan(offset) ? 0 : offset;
  CHECK(gap(shifted.predict(with_offsets), shifted.predict(longer)) == 0);
}

TEST_CASE("A pipeline over trees takes sparse rows", "[shap]") {
  const auto zero = random_ensemble(1, {.features = 2, .is_plain = true});
  const auto as_missing = with_absent(zero, limpid::Absent::as_missing);
  Matrix dense = normal_rows(40, 3);
  const Csr sparse = thin_out(dense, 0.5, 0, 4);
  const limpid::Schema sources = limpid::Schema::named({"a", "b", "c"});
  const limpid::InputStep picking{{{.sources = {"c"}}, {.sources = {"a"}}}};
  const limpid::InputStep bending{{{.sources = {"c"}, .maps = {{limpid::MapKind::exp}}}, {.sources = {"a"}}}};

  const limpid::Pipeline bent(zero, {.schema = sources, .inputs = {bending}});
  CHECK(gap(bent.predict(sparse), bent.predict(dense)) == 0);
  CHECK(gap(by_column(limpid::TreeShap(bent).explain(sparse), 3), limpid::TreeShap(bent).explain(dense).values) <
        1e-12);
  CHECK(gap(by_column(limpid::shap_values(bent, sparse, sparse), 3), limpid::shap_values(bent, dense, dense).values) <
        1e-12);

  const limpid::Pipeline picked(as_missing, {.schema = sources, .inputs = {picking}});
  CHECK(gap(picked.predict(sparse), picked.predict(limpid::to_dense(sparse, missing))) == 0);
  const Csr two_columns = sparse.leftCols(2);
  CHECK(gap(limpid::Pipeline(as_missing).predict(two_columns), as_missing.predict(two_columns)) == 0);
  CHECK_THROWS_WITH(limpid::Pipeline(as_missing, {.schema = sources, .inputs = {bending}}).predict(sparse),
                    says("0 or missing"));
  CHECK_THROWS_WITH(limpid::Pipeline([](Row x) { return x[0]; }).predict(sparse), says("to_dense"));
}

TEST_CASE("Sparse rows that do not fit are refused", "[shap]") {
  const auto model = chain_tree(3, 3);
  const limpid::SparseRows row{.columns = 3, .starts = {0, 1}, .indices = {1}, .values = {2}};
  CHECK_THROWS_WITH(model.predict(Csr(2, 4)), says("4 columns but the model has 3"));
  CHECK_THROWS_WITH(model.predict(Csr(0, 3)), says("empty"));
  CHECK_THROWS_WITH(model.predict(limpid::SparseRows{3, {0, 1}, {3}, {1}}), says("index 3"));
  CHECK_THROWS_WITH(model.predict(limpid::SparseRows{3, {0, 9, 1}, {0}, {1}}), says("starts"));
  CHECK_THROWS_WITH(with_absent(model, limpid::Absent::unknown).predict(row), says("0 or missing"));
  CHECK_THROWS_WITH(limpid::shap_values([](Row x) { return x[0]; }, row, row), says("to_dense"));
  const auto impostor = limpid::described([](Row) { return 7.0; }, {.trees = model});
  CHECK_THROWS_AS(limpid::TreeShap(impostor).explain(row), limpid::ModelError);
  CHECK_THROWS_AS(limpid::shap_values(impostor, row), limpid::ModelError);
  CHECK(limpid::TreeShap(limpid::TreeEnsemble({.features = 3})).explain(row)(0, 2) == 0);
}

TEST_CASE("Sparse rows get each library's own answers to a CSR matrix", "[shap]") {
  const std::string name = GENERATE("xgboost.json", "lightgbm.txt", "forest.json");
  const std::filesystem::path folder = source_file("tests/data/sparse");
  const nlohmann::json expected = read_json(folder / "expected.json")[name];
  const double tolerance = name == "xgboost.json" ? 1e-6 : 1e-12;  // XGBoost computes in float.
  const auto model = limpid::load_model_from_memory(limpid::save_model_to_memory(limpid::load_model(folder / name)));
  const limpid::SparseTable table = limpid::read_libsvm(folder / "rows.svm", model);
  CHECK(gap(model.predict(table.data), to_matrix(expected["prediction"])) < tolerance);
  CHECK(gap(by_column(limpid::TreeShap(model).explain(table.data), 40), to_matrix(expected["shap"])) < tolerance);
}

TEST_CASE("Sparse rows are refused the values that a pipeline excludes, as dense ones are", "[shap]") {
  const limpid::Node split{.feature = 0, .threshold = 0, .left = 1, .right = 2};
  const limpid::Tree stump{.nodes = {split, {}, {}}, .values = {0, -1, 1}, .covers = {2, 1, 1}};
  const limpid::InputStep step{{{.sources = {"income"}, .maps = {{limpid::MapKind::log}}}}};
  const limpid::Pipeline model(limpid::TreeEnsemble({.features = 1, .trees = {stump}}),
                               {.schema = limpid::Schema::named({"age", "debt", "income"}), .inputs = {step}});
  const Matrix good = Matrix::Constant(40, 3, 2);
  Matrix bad = good;
  bad(39, 2) = -5;
  const Csr sparse_good = good.sparseView();
  const Csr sparse_bad = bad.sparseView();
  const auto refusal = says("'income' is -5");

  CHECK(model.predict(sparse_good) == model.predict(good));
  CHECK_THROWS_WITH(model.predict(sparse_bad), refusal);
  CHECK_THROWS_WITH(limpid::shap_values(model, sparse_bad), refusal);
  CHECK_THROWS_WITH(limpid::shap_values(model, sparse_bad, sparse_good), refusal);
  CHECK_THROWS_WITH(limpid::TreeShap(model, sparse_bad), refusal);
  for (const auto& explainer :
       {limpid::TreeShap(model), limpid::TreeShap(model, good), limpid::TreeShap(model, sparse_good)}) {
    CHECK(explainer.explain(sparse_good).rows() == good.rows());
    CHECK_THROWS_WITH(explainer.explain(sparse_bad), refusal);
    CHECK_THROWS_WITH(explainer.explain(bad), refusal);
  }
}

TEST_CASE("Sparse rows compare the margin of a wrapper with the trees that it claims", "[shap]") {
  const auto trees = with_link(random_ensemble(2, {.trees = 3, .is_plain = true}), {limpid::LinkKind::sigmoid});
  const auto halved = [trees](const Matrix& rows) -> Matrix { return trees.predict(rows) / 2; };
  const limpid::ModelRef margin = limpid::margin_of(limpid::described(halved, {.trees = trees}));
  const Csr rows = normal_rows(3, trees.features(), 1).sparseView();
  CHECK_THROWS_WITH(limpid::shap_values(margin, rows), says("the trees in its description"));
}

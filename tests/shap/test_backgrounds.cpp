#include <limpid/shap/exact.hpp>
#include <limpid/shap/image_masker.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "support/random_trees.hpp"

namespace {

double sum_of_two(Row x) { return x[0] + 2 * x[1]; }

}  // namespace

TEST_CASE("A table of a row or two is not its own background", "[shap]") {
  const Matrix table = Matrix{{1, 2}, {3, 5}}.topRows(GENERATE(1, 2));
  CHECK_THROWS_WITH(limpid::shap_values(sum_of_two, table, table), says("`background`"));
  CHECK_THROWS_WITH(limpid::exact_shap(sum_of_two, table, table), says("`background`"));
  CHECK_THROWS_WITH(limpid::exact_interactions(sum_of_two, table, table), says("`background`"));
  CHECK_THROWS_WITH(limpid::kernel_shap(sum_of_two, table.bottomRows(1), table), says("`background`"));
  CHECK_THROWS_WITH(limpid::permutation_shap(sum_of_two, table, table), says("`background`"));
  CHECK_THROWS_WITH(limpid::table_game(sum_of_two, table.row(0), table), says("`background`"));
  const limpid::TreeEnsemble trees = random_ensemble(1, {.features = 2, .trees = 3});
  CHECK_THROWS_WITH(limpid::shap_values(trees, table, table), says("`background`"));
}

TEST_CASE("A baseline row is a background, also where it is among the rows that are explained", "[shap]") {
  const Matrix table{{1, 2}, {3, 5}};
  CHECK(same(limpid::shap_values(sum_of_two, table, table.row(0)).values, Matrix{{0, 0}, {2, 6}}));
  const Matrix baseline = table.row(0);
  CHECK(same(limpid::shap_values(sum_of_two, table.row(0), baseline).values, Matrix{{0, 0}}));
}

TEST_CASE("Background rows of weight 0 are as if absent", "[shap]") {
  const limpid::TreeEnsemble trees = random_ensemble(2, {.features = 3, .trees = 5});
  const Matrix rows = awkward_rows(3, 3, 1);
  const Matrix kept = awkward_rows(2, 3, 2);
  Matrix padded(4, 3);
  padded << Matrix::Constant(1, 3, 1e300), kept, Matrix::Constant(1, 3, missing);
  const Index sample = GENERATE(0, 1, 3);
  const auto explain = [&](const auto& model, const Matrix& background, const List<double>& weights) {
    const limpid::ShapValues shap =
        limpid::shap_values(model, rows, background, {.masking = {.weights = weights, .sample = sample}});
    return std::pair(shap.values, shap.about.settings.back().text);
  };
  const auto black_box = [&](const Matrix& batch) { return trees.predict(batch); };
  CHECK(explain(trees, padded, {0, 1, 3, 0}) == explain(trees, kept, {1, 3}));
  CHECK(explain(black_box, padded, {0, 1, 3, 0}) == explain(black_box, kept, {1, 3}));
}

TEST_CASE("An image of several channels must state their order", "[shap]") {
  const List<double> image{1, 2, 3, 4, 5, 6};
  const auto second_value = [](Row x) { return x[1]; };
  const auto halves = limpid::Segments::grid(1, 2, 1, 2);
  CHECK_THROWS_WITH(limpid::image_game(second_value, image, halves), says("`channels_first`"));
  const auto values = [&](bool channels_first) {
    return limpid::exact_shap(
               limpid::image_game(second_value, image, halves, {.channels_first = channels_first, .fill = {0}}))
        .values;
  };
  CHECK(same(values(false), Matrix{{2, 0}}));
  CHECK(same(values(true), Matrix{{0, 2}}));
}

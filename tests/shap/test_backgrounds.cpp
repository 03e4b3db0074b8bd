#include <limpid/shap/exact.hpp>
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

#include <limpid/report.hpp>
#include <limpid/shap/tree_shap.hpp>
#include <sstream>

#include "support/random_trees.hpp"

TEST_CASE("Pairs that no tree joins take no room in a wide model, and are 0", "[shap]") {
  constexpr Index used = 40;
  constexpr Index wide = 10'000;
  const limpid::TreeEnsemble narrow = random_ensemble(3, {.features = used, .trees = 4});
  limpid::EnsembleParts parts = narrow.parts();
  parts.features = wide;
  const limpid::TreeEnsemble model(parts);
  const Matrix rows = awkward_rows(5, wide, 1);
  const Matrix few = rows.leftCols(used);
  const bool has_background = GENERATE(false, true);
  const auto interactions = [&](const limpid::TreeEnsemble& trees, const Matrix& data) {
    return (has_background ? limpid::TreeShap(trees, data) : limpid::TreeShap(trees)).interactions(data.topRows(2));
  };
  const limpid::ShapInteractions expected = interactions(narrow, few);
  const limpid::ShapInteractions found = interactions(model, rows);
  CHECK(found.pairs.is_complete());
  CHECK(found.pair_values.cols() < expected.pair_values.cols());
  const Matrix cells = Matrix::NullaryExpr(used, used, [&](Index i, Index j) { return found(1, i, j); });
  CHECK(gap(cells, expected.matrix(1)) < 1e-12);
  CHECK(found(1, 0, wide - 1) == 0);
  std::ostringstream text;
  text << found;
  CHECK_THAT(text.str(), says("joint effect"));
}

// Trains a forest on the Wisconsin tumours and explains one patient's prediction.
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report/shap.hpp>

int main() {
  const std::filesystem::path data = LIMPID_SOURCE_DIR "/examples/data/tumours";
  const limpid::Table train = limpid::read_csv(data / "train.csv", {.label = "benign"});
  const limpid::Table test = limpid::read_csv(data / "test.csv", train.schema, {.label = "benign"});
  const auto forest = limpid::fit_random_forest(train.data, train.labels,
                                                {.trees = 300, .min_leaf_rows = 2, .seed = 1, .schema = train.schema});
  const limpid::ShapValues shap = limpid::TreeShap(forest).explain(test.data.row(3));
  std::cout << limpid::detail::aligned_text(
      limpid::detail::contribution_sheet(shap, 0, 0, 8, test.data.row(3), train.schema));
}

#include <limpid/shap/tree_shap.hpp>

#include "support/decimal_comma.hpp"
#include "support/files.hpp"

namespace {

void check_against_library(const limpid::TreeEnsemble& model, const Matrix& rows, const nlohmann::json& expected,
                           double tolerance) {
  CHECK(gap(model.margin().predict(rows), to_matrix(expected["raw"])) <= tolerance);
  CHECK(gap(model.predict(rows), to_matrix(expected["prediction"])) <= tolerance);
  if (expected["shap"].is_null()) {
    CHECK_THROWS_WITH(limpid::TreeShap(model), says("use kernel_shap") || says("pass a background"));
    return;
  }
  const limpid::TreeShap explainer(model);
  const limpid::ShapValues shap = explainer.explain(rows);
  CHECK(gap(shap.base_values, expected["base_value"].get<std::vector<double>>()) <= tolerance);
  CHECK(gap(shap.values, to_matrix(expected["shap"])) <= tolerance);
  CHECK(gap(explainer.explain(rows.replicate(50, 1).eval()).values.topRows(rows.rows()), shap.values) < 1e-10);
  if (!expected.contains("interactions")) return;
  const limpid::ShapInteractions pairs = explainer.interactions(rows.topRows(5));
  for (std::size_t row = 0; row < 5; ++row) {
    for (std::size_t k = 0; k < expected["interactions"][row].size(); ++k) {
      CHECK(gap(pairs.matrix(static_cast<Index>(row), static_cast<Index>(k)),
                to_matrix(expected["interactions"][row][k])) <= tolerance);
    }
  }
}

}  // namespace

TEST_CASE("Every saved model agrees with the library that trained it, or is refused", "[io]") {
  int cases = 0;
  for (const auto& folder : std::filesystem::directory_iterator(case_file(""))) {
    if (!folder.is_directory()) continue;
    ++cases;
    CAPTURE(folder.path().filename().string());
    const nlohmann::json expected = read_json(folder.path() / "expected.json");
    const std::filesystem::path file = folder.path() / expected["model"].get<std::string>();
    if (expected.contains("refuse")) {
      CHECK_THROWS_WITH(limpid::load_model(file), says("load_pipeline"));
      continue;
    }
    const bool holds_codes = folder.path().filename().string().ends_with("-codes");
    const limpid::TreeEnsemble model =
        limpid::load_model(file, {.rounds = limpid::Rounds::all(), .codes = holds_codes});
    const Matrix rows = limpid::read_csv(folder.path() / "rows.csv", model).data;
    check_against_library(model, rows, expected, expected["tolerance"]);
    if (expected.contains("best")) {
      check_against_library(limpid::load_model(file), rows, expected["best"], expected["tolerance"]);
    }

    const limpid::TreeEnsemble reloaded = limpid::load_model_from_memory(limpid::save_model_to_memory(model));
    CHECK(reloaded.parts() == model.parts());
    CHECK(same(reloaded.predict(rows), model.predict(rows)));
  }
  CHECK(cases == 37);
}

TEST_CASE("Files read and save the same under a decimal comma", "[io]") {
  const std::filesystem::path file =
      case_file(GENERATE("xgb-regression/model.json", "lgb-binary/model.txt", "cat-depthwise/model.json"));
  const limpid::TreeEnsemble model = limpid::load_model(file);
  const std::string saved = limpid::save_model_to_memory(model);
  const Matrix rows = limpid::read_csv(file.parent_path() / "rows.csv", model).data;
  const DecimalComma locale;
  CHECK(limpid::save_model_to_memory(limpid::load_model(file)) == saved);
  CHECK(limpid::load_model_from_memory(saved).parts() == model.parts());
  CHECK(same(limpid::read_csv(file.parent_path() / "rows.csv", model).data, rows));
}

#include <limpid/io/model_file.hpp>
#include <limpid/io/pipeline_file.hpp>
#include <limpid/shap/linear_shap.hpp>

#include "support/files.hpp"
#include "support/numbers.hpp"

// tests/data/make_gblinear.py writes the models and XGBoost's answers.
TEST_CASE("XGBoost's linear booster predicts and explains as XGBoost does", "[io]") {
  const nlohmann::json saved = read_json(LIMPID_SOURCE_DIR "/tests/data/gblinear.json");
  const double marker = saved["marker"];
  const Matrix marked = to_matrix(saved["rows"]);
  const Matrix rows = (marked.array() == marker).select(missing, marked);
  REQUIRE(rows.hasNaN());
  for (const nlohmann::json& expected : saved["cases"]) {
    const std::string file = expected["model"].dump();
    CAPTURE(file);
    const limpid::Pipeline model = limpid::load_pipeline_from_memory(file);
    CHECK(gap(model.predict(rows), to_matrix(expected["predictions"])) < 1e-5);
    CHECK(
        same(limpid::load_pipeline_from_memory(file, {.missing_value = marker}).predict(marked), model.predict(rows)));
    // XGBoost's own contributions are those against a row of zeros.
    const limpid::LinearShap explainer(model, Matrix{{0, 0, 0, 0}});
    CHECK(gap(explainer.explain(rows).values, to_matrix(expected["contributions"])) < 1e-5);
  }
}

TEST_CASE("A linear booster refuses what does not apply to it", "[io]") {
  nlohmann::json file = read_json(LIMPID_SOURCE_DIR "/tests/data/gblinear.json")["cases"][0]["model"];
  const limpid::Pipeline labelled = limpid::load_pipeline_from_memory(file.dump(), {.classes = {"good", "bad"}});
  CHECK(labelled.margin().meaning().classes == List<std::string>{"good", "bad"});
  CHECK_THROWS_WITH(limpid::load_model_from_memory(file.dump()), says("load_pipeline"));
  CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(file.dump(), {.rounds = limpid::Rounds::first(2)}),
                    says("`rounds`"));
  file["learner"]["gradient_booster"]["model"]["weights"].erase(0);
  CHECK_THROWS_AS(limpid::load_pipeline_from_memory(file.dump()), limpid::FileError);
}

#include "support/files.hpp"

namespace {

std::filesystem::path exported_file(const std::string& name) { return source_file("tests/data/pipelines") / name; }

/// Returns the estimator's own answers, which stand beside the rows.
limpid::Matrix exported_answers(const std::string& name, limpid::Index outputs) {
  limpid::List<std::string> columns;
  for (limpid::Index k = 0; k < outputs; ++k) columns.push_back(outputs == 1 ? name : name + ':' + std::to_string(k));
  return limpid::read_csv(exported_file("rows.csv"), limpid::Schema::named(columns)).data;
}

}  // namespace

TEST_CASE("Exported pipelines give their estimators' answers, with missing and unseen values", "[io]") {
  for (const std::string name :
       {"catboost", "catboost_folds", "forest", "histogram", "isotonic", "lightgbm", "log_target", "logistic",
        "multinomial", "pca", "poisson", "sigmoid_folds", "svm", "xgboost_sparse"}) {
    INFO(name);
    const limpid::Pipeline model = limpid::load_pipeline(exported_file(name + ".json"));
    const limpid::Table table = limpid::read_csv(exported_file("rows.csv"), model);
    const double tolerance = name == "xgboost_sparse" ? 1e-6 : 1e-10;  // XGBoost calculates in float32.
    CHECK((model.predict(table.data) - exported_answers(name, model.outputs())).cwiseAbs().maxCoeff() < tolerance);
  }
}

TEST_CASE("A hashed source behind an imputer reads gaps as missing, and gains the table's words", "[io]") {
  const limpid::Pipeline model = limpid::load_pipeline(exported_file("catboost_folds.json"));
  const limpid::Table table = limpid::read_csv(exported_file("rows.csv"), model);
  const limpid::Index home = table.schema.index("home");
  CHECK(table.schema[home].hashed);
  CHECK(table.schema.find_label(home, "rent") >= 0);
  CHECK(table.schema.find_label(home, "") < 0);
  CHECK(table.data.col(home).array().isNaN().any());
}

TEST_CASE("Categories that do not fit a pipeline's model are refused", "[io]") {
  const auto load_with = [](const char* entry) {
    nlohmann::json file = read_json(exported_file("catboost.json"));
    file["categories"][0] = nlohmann::json::parse(entry);
    return limpid::load_pipeline_from_memory(file.dump());
  };
  CHECK_THROWS_WITH(load_with(R"({"column": 3, "source": 2})"), says("the column 3, but there are 3"));
  CHECK_THROWS_WITH(load_with(R"({"column": 2, "source": -1})"), says("the source -1"));
  CHECK_THROWS_WITH(load_with(R"({"column": 0, "labels": ["a"]})"), says("not hashed"));

  nlohmann::json repeated = read_json(exported_file("catboost.json"));
  repeated["categories"].push_back(nlohmann::json::parse(R"({"column": 2, "source": 2})"));
  CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(repeated.dump()), says("the column 2 twice"));
}

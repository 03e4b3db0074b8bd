// Model files with one thing wrong in them. Each error must name that thing.
#include "support/files.hpp"

namespace damaged_models {
namespace {

using Json = nlohmann::json;

/// Loads a stored JSON model in which the value at `path` has been replaced.
limpid::Pipeline with_value(const std::filesystem::path& file, const std::string& path, const Json& value) {
  Json model = read_json(file);
  model.at(Json::json_pointer(path)) = value;
  return limpid::load_pipeline_from_memory(model.dump());
}

/// Loads a stored LightGBM model in which the first line with this key has another value.
limpid::TreeEnsemble with_line(const std::string& name, const std::string& key, const std::string& value) {
  std::string text = read_text(case_file(name) / "model.txt");
  const std::size_t line = text.find('\n' + key + '=');
  REQUIRE(line != std::string::npos);
  const std::size_t start = line + key.size() + 2;
  return limpid::load_model_from_memory(text.replace(start, text.find('\n', start) - start, value));
}

TEST_CASE("What is wrong in an XGBoost file is named", "[io]") {
  const auto with = [](const std::string& path, const Json& value) {
    return with_value(case_file("xgb-categorical/model.json"), "/learner/" + path, value);
  };
  CHECK_THROWS_WITH(with("gradient_booster/name", "gbnovel"), says("\"gbnovel\" is unknown"));
  CHECK_THROWS_WITH(with("learner_model_param/base_score", "[1,2,3,4,5,6,7]"), says("base_score has 7 entries"));
  CHECK_THROWS_WITH(with("gradient_booster/model/gbtree_model_param/num_trees", "999"), says("num_trees is 999"));
  CHECK_THROWS_WITH(with("gradient_booster/model/iteration_indptr", {0, 999}), says("iteration_indptr"));
  CHECK_THROWS_WITH(with("feature_names", {"one"}), says("feature_names has 1 entries"));
  CHECK_THROWS_WITH(with("gradient_booster/model/trees/0/categories_segments/0", 99'999), says("category set of node"));
  CHECK_THROWS_WITH(with("gradient_booster/model/trees/0/split_type/0", 0), says("split_type"));
  CHECK_THROWS_WITH(with_value(case_file("xgb-gblinear/model.json"), "/learner/learner_model_param/num_feature", "0"),
                    says("0 features"));
}

TEST_CASE("What is wrong in a LightGBM file is named", "[io]") {
  CHECK_THROWS_WITH(with_line("lgb-binary", "objective", "novel"), says("\"novel\" is unknown"));
  CHECK_THROWS_WITH(with_line("lgb-binary", "objective", "binary"), says("lacks its sigmoid"));
  CHECK_THROWS_WITH(with_line("lgb-binary", "num_tree_per_iteration", "997"), says("rounds of 997"));
  CHECK_THROWS_WITH(with_line("lgb-binary", "feature_names", "one"), says("1 feature_names"));
  CHECK_THROWS_WITH(with_line("lgb-binary", "num_leaves", "many"),
                    says("num_leaves holds \"many\" where a number belongs"));
  CHECK_THROWS_WITH(with_line("lgb-multiclass-categorical", "cat_boundaries", "0"), says("category set"));
}

TEST_CASE("What is wrong in a CatBoost file is named", "[io]") {
  const std::filesystem::path file = source_file("tests/data/catboost/combinations.json");
  CHECK_THROWS_WITH(with_value(file, "/features_info/ctrs/0/ctr_type", "Novel"), says("ctr_type \"Novel\""));
  CHECK_THROWS_WITH(with_value(file, "/features_info/ctrs/0/elements/0/combination_element", "novel"),
                    says("combination_element"));
  CHECK_THROWS_WITH(with_value(file, "/oblivious_trees/0/splits/0/split_type", "Novel"), says("split_type \"Novel\""));
  CHECK_THROWS_WITH(with_value(file, "/features_info/float_features/0/flat_feature_index", -1),
                    says("flat_feature_index -1"));
}

TEST_CASE("CatBoost's older pair of a scale and a bias means the same as today's", "[io]") {
  const std::filesystem::path file = case_file("cat-regression-scaled/model.json");
  const Json today = read_json(file)["scale_and_bias"];
  const limpid::Pipeline older = with_value(file, "/scale_and_bias", {today[0], today[1][0]});
  const Matrix rows = normal_rows(5, older.features());
  CHECK(older.predict(rows) == limpid::load_model(file).predict(rows));
}

TEST_CASE("A file that is no model of trees is named for what it is", "[io]") {
  CHECK_THROWS_WITH(limpid::load_model_from_memory("\x1f\x8b\x08...."), says("compressed"));
  CHECK_THROWS_WITH(limpid::load_model(case_file("xgb-gblinear/model.json")),
                    says("linear booster") && says("load_pipeline"));
  CHECK_THROWS_WITH(limpid::load_model(source_file("tests/data/pipelines/logistic.json")), says("load_pipeline"));
  CHECK_THROWS_WITH(limpid::load_model(source_file("tests/data/catboost/combinations.cbm")), says("combinations"));
  CHECK_THROWS_WITH(limpid::load_model_from_memory(R"({"learner": {"generic_param": {}, "learner_train_param": {}}})"),
                    says("save_config"));
}

}  // namespace
}  // namespace damaged_models

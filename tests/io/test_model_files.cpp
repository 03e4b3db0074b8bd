#include <limpid/shap/tree_shap.hpp>

#include "support/files.hpp"
#include "support/random_trees.hpp"

using limpid::load_model_from_memory;

namespace {

/// One split at 0.7, worth -1 on the left and for missing values, and 1 on the right.
std::string xgboost_stump(const std::string& base_score = "0E0", const std::string& objective = "reg:squarederror") {
  return R"({"version":[2,1,0],"learner":{"objective":{"name":")" + objective + R"("},
    "learner_model_param":{"num_feature":"1","num_class":"0","base_score":")" +
         base_score + R"("},
    "gradient_booster":{"name":"gbtree","model":{"gbtree_model_param":{"num_trees":"1"},"tree_info":[0],"trees":[
      {"tree_param":{"num_nodes":"3"},"left_children":[1,-1,-1],"right_children":[2,-1,-1],"split_indices":[0,0,0],
       "split_conditions":[0.7,-1,1],"default_left":[true,false,false],"sum_hessian":[2,1,1]}]}}}})";
}

std::string lightgbm_model(const std::string& ranges, const std::string& tree, const std::string& tail = "") {
  const auto features = std::count(ranges.begin(), ranges.end(), ' ') + 1;
  return "tree\nversion=v4\nnum_tree_per_iteration=1\nmax_feature_idx=" + std::to_string(features - 1) +
         "\nobjective=regression\nfeature_names=" + (features == 1 ? "a" : "a b") + "\nfeature_infos=" + ranges +
         "\n\nTree=0\n" + tree + "\nend of trees\n" + tail;
}

/// Category 0 of feature 0 is worth 1, and everything else 2.
std::string category_stump() {
  return "num_leaves=2\nsplit_feature=0\nthreshold=0\ndecision_type=1\nleft_child=-1\nright_child=-2\nleaf_value=1 2\n"
         "cat_boundaries=0 1\ncat_threshold=1\n";
}

Matrix column(std::initializer_list<double> values) { return as_row(values).transpose(); }

}  // namespace

TEST_CASE("XGBoost rounds to float and then tests strictly less", "[io]") {
  CHECK(same(load_model_from_memory(xgboost_stump()).predict(column({0.69999999, 0.6999999})), column({1, -1})));
}

TEST_CASE("XGBoost's base score is a number or a list, and goes to the margin", "[io]") {
  for (const char* score : {"2.5E-1", "[2.5E-1]"}) {
    CHECK_THAT(load_model_from_memory(xgboost_stump(score, "binary:logistic")).parts().base[0],
               WithinAbs(-std::log(3), 1e-7));
  }
}

TEST_CASE("A sentinel for missing values is an option, and survives saving", "[io]") {
  const auto model = load_model_from_memory(xgboost_stump(), {.missing_value = 999});
  const Matrix data = column({999, 999.00001, 998}).replicate(10, 1);
  CHECK(same(model.predict(data), column({-1, -1, 1}).replicate(10, 1)));
  CHECK(same(load_model_from_memory(limpid::save_model_to_memory(model)).predict(data), model.predict(data)));
}

TEST_CASE("Rounds default to those of the API that saved the file, and results report them", "[io]") {
  const std::string file = read_text(case_file("xgb-early-stopping/model.json"));
  const std::string from_booster = replaced(file, "scikit_learn", "other");
  CHECK(load_model_from_memory(file).parts().rounds == limpid::RoundsUsed{0, 6, 10});
  CHECK(load_model_from_memory(from_booster).trees().size() == 10);
  CHECK(load_model_from_memory(from_booster, {.rounds = limpid::Rounds::best()}).trees().size() == 6);
  const auto middle = load_model_from_memory(file, {.rounds = limpid::Rounds::range(2, 4)});
  CHECK(middle.trees()[0] == load_model_from_memory(file).trees()[2]);
  CHECK(limpid::TreeShap(middle).explain(Matrix::Zero(1, 8).eval()).about.settings[0].text == "2 to 3 of 10");
  CHECK(load_model_from_memory(limpid::save_model_to_memory(load_model_from_memory(file)),
                               {.rounds = limpid::Rounds::range(2, 4)})
            .parts() == middle.parts());
  CHECK_THROWS_WITH(load_model_from_memory(file, {.rounds = limpid::Rounds::first(11)}),
                    says("holds 10 boosting rounds"));
}

TEST_CASE("LightGBM reads NaN as 0 where a split has no missing rule", "[io]") {
  const auto model = load_model_from_memory(lightgbm_model(
      "[-5:5]",
      "num_leaves=3\nsplit_feature=0 0\nthreshold=-1.0000000180025095e-35 1.0000000180025095e-35\ndecision_type=2 2\n"
      "left_child=-1 -2\nright_child=1 -3\nleaf_value=1 2 3\n"));
  CHECK(same(model.predict(column({missing, -1.0000000180025095e-35, -5, 5})), column({2, 2, 1, 3})));
}

TEST_CASE("LightGBM's lines may end in spaces, the first one too", "[io]") {
  const std::string file = lightgbm_model("0:1", category_stump());
  CHECK(load_model_from_memory(replaced(file, "tree\n", "tree \r\n")).parts() == load_model_from_memory(file).parts());
}

TEST_CASE("LightGBM truncates categories, and sends the odd ones right", "[io]") {
  const auto model = load_model_from_memory(lightgbm_model("0:1", category_stump()));
  CHECK(same(model.predict(column({missing, -1, 99, 1e12, 0.7, -0.5})), column({2, 2, 2, 2, 1, 1})));
}

TEST_CASE("LightGBM's label lists are paired with columns only where that is certain", "[io]") {
  const auto schema = [](const std::string& ranges, const std::string& tail) {
    return load_model_from_memory(lightgbm_model(ranges, category_stump(), tail)).schema();
  };
  CHECK(schema("0:1 [0:9]", R"(pandas_categorical:[["z", "y"]])").code(0, "y") == 1);
  CHECK(schema("0:1 none", "[categorical_feature: 0,1]\npandas_categorical:[[30, 10], [\"k\"]]").code(0, "10") == 1);
  const limpid::Schema unsure = schema("0:1 [0:2]", "pandas_categorical:[[30, 10, 20]]");
  CHECK(unsure[0].labels.empty());
  CHECK(schema("0:1:2 [0:2]", "pandas_categorical:[[30, 10, 20]]")[0].labels.size() == 3);
  CHECK(schema("0:1 [0:1]", "pandas_categorical:[[30, 10], [5, 6]]")[1].ordered);
  CHECK(schema("[0:2] [0:1]", "pandas_categorical:[[1, 2, 3]]")[0].labels_unknown);
  CHECK(schema("[0:2] [0:1]", "pandas_categorical:[[4, 6, 8]]")[0].labels.size() == 3);
  CHECK_THROWS_WITH(unsure.row({{"a", 30}, {"b", 5}}), says("does not tell whether feature 'a'"));
}

TEST_CASE("An exported scikit-learn tree follows its stored missing direction", "[io]") {
  // Version 1 of the format, as export_sklearn.py writes it, for x = 1, NaN, 100 and y = 1, 0, 0.
  const auto model = load_model_from_memory(R"({"format":"limpid-model","version":1,"features":1,"base":[0],
    "round_to_float32":true,"trees":[{"feature":[0,-1,-1],"threshold":[50.5,0,0],"left":[1,-1,-1],"right":[2,-1,-1],
    "missing_left":[0,0,0],"values":[0.33,1,0],"covers":[3,1,2]}]})");
  CHECK(gap(limpid::TreeShap(model).explain(column({1, missing, 100, 50.500001})).values, column({2, -1, -1, 2}) / 3) <
        1e-15);
}

TEST_CASE("Random models and their schemas survive a file", "[io]") {
  const TemporaryFolder folder;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    limpid::EnsembleParts parts = random_ensemble(seed, {.features = 3, .outputs = 2}).parts();
    parts.link = {static_cast<limpid::LinkKind>(seed % 11), 0.1};
    parts.schema =
        limpid::Schema({{.name = "\"NaN\"\n", .kind = limpid::Kind::integer, .lower = -1, .step = 2},
                        {.missing_value = -999},
                        {.name = "c", .kind = limpid::Kind::categorical, .labels = {"é", "1", ""}, .ordered = true}},
                       {{"g", {0, 1}, true, "other"}});
    parts.meaning = {limpid::Task::multilabel, {"7", "é"}, limpid::OutputUnit::score, 0.1};
    if (!parts.trees[0].nodes[0].is_leaf() && parts.trees[0].nodes[0].category_set < 0) {
      parts.trees[0].nodes[0].threshold = -limpid::infinity;
    }
    limpid::save_model(limpid::TreeEnsemble(parts), folder.path() / "model");
    CHECK(limpid::load_model(folder.path() / "model").parts() == parts);
  }
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("Other formats are named, with the way out", "[io]") {
  CHECK_THROWS_WITH(load_model_from_memory("\x80\x04\x95"), says("pickle") && says("export_sklearn.py"));
  CHECK_THROWS_WITH(load_model_from_memory("CBM1...."), says("cut off"));
  CHECK_THROWS_WITH(load_model_from_memory("binf...."), says("binf") && says("save_model"));
  const std::string before_1_0 = "{" + std::string(150, '\0') + "\6" + std::string(7, '\0') + "gbtree";
  CHECK_THROWS_WITH(load_model_from_memory(before_1_0), says("old binary format") && says("xgboost<3.1"));
  CHECK_THROWS_WITH(load_model_from_memory(R"([{"nodeid":0}])"), says("XGBoost dump"));
  CHECK_THROWS_WITH(load_model_from_memory(R"({"tree_info":[]})"), says("LightGBM dump"));
  CHECK_THROWS_WITH(load_model_from_memory(R"({"format":"limpid-model","version":3})"), says("newer limpid"));
  CHECK_THROWS_WITH(load_model_from_memory(xgboost_stump("0", "reg:novel")), says("\"reg:novel\" is unknown"));
  CHECK_THROWS_WITH(load_model_from_memory("a,b\n1,2\n"), says("not a model"));
  CHECK_THROWS_WITH(load_model_from_memory(""), says("empty"));
  CHECK_THROWS_WITH(limpid::load_model("absent.json"), says("absent.json: cannot open it: No such file"));
}

TEST_CASE("A cut-off file never gives a partial model", "[io]") {
  for (const char* name : {"xgb-categorical/model.json", "xgb-binary-ubj/model.ubj", "lgb3-binary/model.txt",
                           "cat-lossguide/model.json"}) {
    const std::string whole = read_text(case_file(name));
    for (std::size_t size = 0; size + 2 < whole.size(); size += 1 + (whole.size() - size) / 40) {
      CAPTURE(name, size);
      REQUIRE_THROWS_AS(load_model_from_memory(whole.substr(0, size)), limpid::FileError);
    }
  }
}

TEST_CASE("Damage is named quickly", "[io]") {
  const auto damaged = [](const std::string& from, const std::string& to) {
    return load_model_from_memory(replaced(xgboost_stump(), from, to));
  };
  CHECK_THROWS_WITH(damaged("[1,-1,-1]", "[0,-1,-1]"), says("reached twice"));
  CHECK_THROWS_WITH(damaged("[2,-1,-1]", "[7,-1,-1]"), says("child 7"));
  CHECK_THROWS_WITH(damaged("[0,0,0]", "[1e30,0,0]"), says("\"split_indices\" holds 1e+30"));
  CHECK_THROWS_WITH(damaged("\"3\"", "\"2000000000\""), says("3 entries instead of 2000000000"));
  CHECK_THROWS_WITH(damaged("\"num_class\":\"0\"", "\"num_class\":\"2000000000\""), says("above the limit"));
  CHECK_THROWS_WITH(damaged("-1,1]", "NaN,1]"), says("the leaf's value is nan"));
  CHECK_THROWS_WITH(load_model_from_memory(lightgbm_model("0:1", "num_leaves=2000000000\n")),
                    says("0 entries instead of"));
  CHECK_THROWS_WITH(load_model_from_memory("{\"a\":" + std::string(1'000'000, '[')), says("limit of 256 levels"));
  CHECK_THROWS_WITH(load_model_from_memory("{i\x01"
                                           "a" +
                                           std::string(1'000'000, '[')),
                    says("limit of 256 levels"));
  CHECK_THROWS_WITH(load_model_from_memory("{i\x01"
                                           "a[$Z#l\x7f\xff\xff\xff}"),
                    says("its size cannot hold"));
}

TEST_CASE("A file's extension does not matter", "[io]") {
  const TemporaryFolder folder;
  const auto binary = case_file("xgb-binary-ubj/model.ubj");
  CHECK(limpid::load_model(folder.add("model.json", read_text(binary))).parts() == limpid::load_model(binary).parts());
}

TEST_CASE("Labels get the model's codes, in whatever order a table brings them", "[io]") {
  const TemporaryFolder folder;
  const auto model =
      load_model_from_memory(lightgbm_model("0:1", category_stump(), R"(pandas_categorical:[["z", "y"]])"));
  CHECK(same(model.predict(limpid::read_csv(folder.add("rows.csv", "a\ny\nz\n"), model).data), column({2, 1})));
}

TEST_CASE("What saving would change is refused", "[io]") {
  const std::string file = lightgbm_model("0:1", category_stump());
  for (const std::string& latin : {replaced(file, "v4", "v\xE9"), replaced(file, "names=a", "names=\xE9")}) {
    CHECK_THROWS_WITH(limpid::save_model_to_memory(load_model_from_memory(latin)), says("is not UTF-8"));
  }
  const std::string start = R"({"format":"limpid-model","version":1,"features":1,"base":[0],"trees":[],)";
  CHECK_THROWS_WITH(load_model_from_memory(start + R"("missing":[NaN,1]})"), says("missing run from nan to 1"));
  CHECK_THROWS_WITH(load_model_from_memory(start + R"("rounds":[3,1,2]})"), says("rounds 3 up to 1"));
}

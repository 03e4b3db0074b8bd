#include <limpid/models/average.hpp>
#include <limpid/models/narrow.hpp>
#include <limpid/models/offset.hpp>
#include <limpid/models/pipeline.hpp>

#include "support/files.hpp"

namespace {

using Ways = List<limpid::Direction>;
constexpr limpid::Direction goes_up = limpid::Direction::rising;
constexpr limpid::Direction goes_down = limpid::Direction::falling;
constexpr limpid::Direction goes_any_way = limpid::Direction::any;

Ways ways_in(const limpid::Schema& schema) {
  Ways ways;
  for (const limpid::Feature& feature : schema.features()) ways.push_back(feature.monotone);
  return ways;
}

template <class Model>
Ways ways_of(const Model& model) {
  return ways_in(limpid::columns_of(model));
}

/// make_monotone.py has trained the constrained ones to rise with the first of three columns and fall with the second.
limpid::TreeEnsemble monotone_model(const std::string& name) {
  return limpid::load_model(source_file("tests/data/monotone/" + name));
}

limpid::Schema marked_by_file(const std::string& features, const limpid::Schema& base) {
  const TemporaryFolder folder;
  return limpid::load_schema(folder.add("schema.json", R"({"features": )" + features + "}"), base);
}

/// Returns the constrained model of LightGBM, with a sensitive last column.
limpid::TreeEnsemble marked_model() {
  limpid::EnsembleParts parts = monotone_model("lightgbm-constrained.txt").parts();
  parts.schema = marked_by_file(R"({"f2": {"sensitive": true}})", parts.schema);
  return limpid::TreeEnsemble(parts);
}

}  // namespace

TEST_CASE("A schema file keeps the prediction's direction apart from a counterfactual's", "[io]") {
  const limpid::Schema base = limpid::Schema::named({"age", "debt", "grade"});
  const limpid::Schema schema = marked_by_file(R"({"age": {"direction": "rising", "sensitive": true},
    "debt": {"monotone": "Rising"}, "grade": {"labels": ["b", "a"], "ordered": true, "monotone": "falling"}})",
                                               base);
  CHECK(ways_in(schema) == Ways{goes_any_way, goes_up, goes_down});
  CHECK(schema[0].sensitive);
  CHECK_FALSE(schema[1].sensitive);
  CHECK(ways_in(marked_by_file(R"({"debt": {"monotone": "any"}})", schema)) ==
        Ways{goes_any_way, goes_any_way, goes_down});
  CHECK(marked_by_file(R"({"debt": {"labels": ["low", "high"]}})", schema)[1].monotone == goes_any_way);
  CHECK_THROWS_WITH(marked_by_file(R"({"debt": {"monotone": "up"}})", base), says("any, rising"));
  CHECK_THROWS_WITH(marked_by_file(R"({"grade": {"labels": ["b", "a"], "monotone": "rising"}})", base),
                    says("'grade' is `monotone`, but its categories have no order"));
}

TEST_CASE("The monotone constraints of training are read where a file has them", "[io]") {
  const Ways trained{goes_up, goes_down, goes_any_way};
  const Ways none(3, goes_any_way);
  CHECK(ways_of(monotone_model("lightgbm-constrained.txt")) == trained);
  CHECK(ways_of(monotone_model("catboost-constrained.cbm")) == trained);
  CHECK(ways_of(monotone_model("lightgbm-free.txt")) == none);
  CHECK(ways_of(monotone_model("catboost-free.cbm")) == none);
  CHECK(ways_of(monotone_model("xgboost-constrained.json")) == none);

  // These are the three forms in which the wrapper of XGBoost 1.7 saves them.
  nlohmann::json xgboost = read_json(source_file("tests/data/monotone/xgboost-constrained.json"));
  xgboost["learner"]["feature_names"] = {"a", "b", "c"};
  for (const std::string form : {"[1, -1, 0]", R"x("(1, -1)")x", R"({"b": -1, "a": 1})"}) {
    xgboost["learner"]["attributes"]["scikit_learn"] = R"({"monotone_constraints": )" + form + "}";
    CHECK(ways_of(limpid::load_model_from_memory(xgboost.dump())) == trained);
  }

  // Where every class's margin rises with a feature, no class's probability need do so.
  const std::string classes = replaced(read_text(case_file("lgb-ova-dart/model.txt")),
                                       "feature_infos=", "monotone_constraints=1\nfeature_infos=");
  CHECK(ways_of(limpid::load_model_from_memory(classes))[0] == goes_any_way);
}

TEST_CASE("CatBoost numbers its constraints among the columns of numbers", "[io]") {
  // The columns are a category, then a, b and c, and the model was trained to fall with b.
  const std::filesystem::path path = source_file("tests/data/monotone/catboost-after-category.json");
  CHECK(ways_of(limpid::load_pipeline(path)) == Ways{goes_any_way, goes_any_way, goes_down, goes_any_way});
  nlohmann::json turned = read_json(path);
  turned["scale_and_bias"][0] = -1;
  CHECK(ways_of(limpid::load_model_from_memory(turned.dump()))[2] == goes_up);
}

TEST_CASE("A feature's marks survive saving, offsets, narrowing and tables", "[io]") {
  const limpid::TreeEnsemble model = marked_model();
  CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(model)).schema() == model.schema());
  const TemporaryFolder folder;
  limpid::save_model(model, folder.path() / "model.json");
  for (const limpid::Schema& schema :
       {limpid::columns_of(limpid::load_pipeline(folder.path() / "model.json")),
        limpid::with_offset(model, "offset").schema(), limpid::NarrowModel(model).trees().schema(),
        limpid::read_csv(folder.add("rows.csv", "a,b,c\n1,2,3\n"), model).schema}) {
    CHECK(schema[0].monotone == goes_up);
    CHECK(schema[1].monotone == goes_down);
    CHECK(schema[2].sensitive);
  }

  nlohmann::json pipeline = read_json(source_file("examples/data/loans/pipeline.json"));
  pipeline["schema"]["features"][0].update({{"monotone", "falling"}, {"sensitive", true}});
  const limpid::Schema loans = limpid::columns_of(limpid::load_pipeline(folder.add("loans.json", pipeline.dump())));
  CHECK(loans[0].monotone == goes_down);
  CHECK(loans[0].sensitive);
}

TEST_CASE("A pipeline carries its model's marks back through its steps", "[io]") {
  const limpid::TreeEnsemble model = marked_model();
  const limpid::ValueMap turn = limpid::ValueMap::linear(-2, 1);
  const auto sources = [&](List<limpid::DerivedColumn> columns,
                           List<limpid::Feature> stated = List<limpid::Feature>(3)) {
    return limpid::columns_of(
        limpid::Pipeline(model, {.schema = limpid::Schema(std::move(stated)), .inputs = {{std::move(columns)}}}));
  };
  const limpid::Schema moved =
      sources({{.sources = {2}, .maps = {turn}}, {.sources = {1}}, {.sources = {0}, .maps = {turn}}});
  CHECK(ways_in(moved) == Ways{goes_any_way, goes_down, goes_down});
  CHECK(moved[0].sensitive);
  CHECK_FALSE(moved[2].sensitive);
  // The first source also goes into the free column.
  CHECK(ways_in(sources({{.sources = {0}}, {.sources = {1}}, {.sources = {0}}})) ==
        Ways{goes_any_way, goes_down, goes_any_way});
  CHECK(ways_in(sources({{.sources = {0}}, {.sources = {1}}, {.sources = {2}}},
                        {{.kind = limpid::Kind::categorical}, {.monotone = goes_up}, {}})) ==
        Ways{goes_any_way, goes_up, goes_any_way});
  CHECK(ways_of(limpid::Pipeline(model, {.outputs = {{.maps = {{turn}}}}})) == Ways{goes_down, goes_up, goes_any_way});

  const limpid::Schema mean = limpid::columns_of(
      limpid::average({limpid::described(monotone_model("lightgbm-free.txt")), limpid::described(model)}));
  CHECK(ways_in(mean) == Ways(3, goes_any_way));
  CHECK(mean[2].sensitive);
}

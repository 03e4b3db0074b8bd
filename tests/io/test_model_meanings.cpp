#include <limpid/detail/meaning/spellings.hpp>
#include <limpid/models/offset.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "support/files.hpp"

using limpid::OutputUnit;
using limpid::Task;

namespace {

const nlohmann::json& meaning_cases() {
  static const nlohmann::json cases = read_json(source_file("tests/data/meanings.json"));
  return cases;
}

/// Returns the file of the first case whose name starts so.
std::string meaning_file(const std::string& start) {
  for (const nlohmann::json& saved : meaning_cases()) {
    if (saved["name"].get<std::string>().starts_with(start)) return saved["model"];
  }
  throw std::invalid_argument(start);
}

limpid::TreeEnsemble meaning_model(const std::string& start, const limpid::LoadOptions& options = {}) {
  return limpid::load_model_from_memory(meaning_file(start), options);
}

Matrix typed_rows(const std::string& text, const limpid::TreeEnsemble& model) {
  const TemporaryFolder folder;
  return limpid::read_csv(folder.add("rows.csv", text), model).data;
}

limpid::ModelDescription facts_of(const limpid::TreeEnsemble& model) {
  return limpid::ModelTraits<limpid::TreeEnsemble>::describe(model);
}

}  // namespace

TEST_CASE("Every objective gives its task, classes and unit, and its library's answers", "[io]") {
  CHECK(meaning_cases().size() == 56);
  for (const nlohmann::json& saved : meaning_cases()) {
    const std::string name = saved["name"];
    CAPTURE(name);
    const limpid::TreeEnsemble model = limpid::load_model_from_memory(saved["model"].get<std::string>());
    const limpid::OutputMeaning meaning = model.meaning();
    CHECK(limpid::detail::meaning::task_names(meaning.task) == saved["task"].get<std::string>());
    CHECK(limpid::detail::meaning::unit_names(meaning.unit) == saved["unit"].get<std::string>());
    CHECK(nlohmann::json(std::vector(meaning.classes.begin(), meaning.classes.end())) == saved["classes"]);
    CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(model)).parts() == model.parts());
    CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(model.margin())).meaning() ==
          model.margin().meaning());

    const Matrix rows = typed_rows(saved["rows"], model);
    const Matrix own = to_matrix(saved["prediction"]);
    const limpid::ModelDescription facts = facts_of(model);
    CHECK(gap(model.predict(rows), own) <= 1e-14 + facts.rounding + facts.relative_rounding * own.maxCoeff());
    CHECK(facts.rounding + facts.relative_rounding < 1e-5);
    if (!saved.contains("with_offset")) continue;
    Matrix wider(rows.rows(), rows.cols() + 1);
    wider << rows, Vector::LinSpaced(rows.rows(), -1, 0.75);
    const limpid::TreeEnsemble offset = limpid::with_offset(model);
    const Matrix shifted = to_matrix(saved["with_offset"]);
    CHECK(gap(offset.predict(wider), shifted) < 1e-6 * shifted.cwiseAbs().maxCoeff());  // XGBoost answers in float32.
    CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(offset)).parts() == offset.parts());
  }
}

TEST_CASE("A survival model's unit says which way it points", "[io]") {
  const Matrix early_and_late{{-2, 0, 0}, {2, 0, 0}};
  for (const char* name : {"XGBoost survival:cox", "XGBoost survival:aft", "CatBoost Cox", "CatBoost SurvivalAft"}) {
    CAPTURE(name);
    for (const limpid::TreeEnsemble& model : {meaning_model(name), meaning_model(name).margin()}) {
      const Matrix answers = model.predict(early_and_late);
      CHECK((answers(0, 0) > answers(1, 0)) == (model.meaning().unit == OutputUnit::score));
    }
  }
}

TEST_CASE("The margin's cutoff parts the same rows as the prediction's", "[io]") {
  CHECK(meaning_model("XGBoost binary:hinge").meaning().cutoff == 0.5);
  CHECK(meaning_model("XGBoost binary:hinge").margin().meaning().cutoff == 0);
  CHECK(meaning_model("LightGBM binary").margin().meaning() ==
        limpid::OutputMeaning{Task::binary, {}, OutputUnit::score, 0});
  CHECK(meaning_model("XGBoost binary:logistic").margin().meaning().unit == OutputUnit::log_odds);
  CHECK_FALSE(meaning_model("LightGBM multiclassova").margin().meaning().cutoff);

  const limpid::TreeEnsemble strict =
      limpid::load_model_from_memory(replaced(meaning_file("CatBoost words"), R"("model_info":{)",
                                              R"("model_info":{"binclass_probability_threshold":"0.75",)"));
  CHECK(strict.meaning().cutoff == 0.75);
  CHECK(limpid::TreeShap(strict).explain(normal_rows(1, 3)).about.meaning == strict.margin().meaning());
  CHECK_THAT(strict.margin().meaning().cutoff.value_or(0), WithinAbs(std::log(3), 1e-15));

  using enum limpid::LinkKind;
  for (const limpid::Link& link : {limpid::Link{exp, 2}, {negative_exp, -0.5}, {softplus, 3}, {signed_square, 2}}) {
    const double cutoff = link.kind == negative_exp ? -0.4 : 0.4;
    const limpid::TreeEnsemble model({.features = 1, .link = link, .meaning = {.cutoff = cutoff}});
    double margin = model.margin().meaning().cutoff.value_or(missing);
    link.apply(&margin, 1);
    CHECK_THAT(margin, WithinAbs(cutoff, 1e-15));
  }
}

TEST_CASE("Options state what a file cannot, and are checked against it", "[io]") {
  const List<std::string> words{"bad", "good"};
  CHECK(meaning_model("LightGBM binary", {.classes = words}).meaning().classes == words);
  CHECK(meaning_model("XGBoost binary:logistic", {.classes = words}).meaning().classes == words);
  CHECK(meaning_model("CatBoost words", {.task = Task::classification, .classes = words}).meaning().classes == words);
  CHECK(meaning_model("CatBoost own loss", {.task = Task::ranking}).meaning().task == Task::ranking);
  CHECK(meaning_model("LightGBM squared_error", {.classes = words}).meaning().task == Task::binary);
  CHECK(meaning_model("LightGBM cross_entropy", {.task = Task::regression}).meaning().task == Task::regression);
  CHECK(meaning_model("XGBoost reg:squarederror", {.task = Task::binary}).meaning() ==
        limpid::OutputMeaning{Task::binary});

  CHECK_THROWS_WITH(meaning_model("LightGBM binary", {.task = Task::regression}), says("says that it is binary"));
  CHECK_THROWS_WITH(meaning_model("CatBoost own loss", {.task = Task::multiclass}), says("does not fit"));
  CHECK_THROWS_WITH(meaning_model("LightGBM multiclass", {.classes = words}), says("2 classes but has 3 outputs"));
  CHECK_THROWS_WITH(meaning_model("LightGBM huber", {.classes = words}), says("task is regression"));
  CHECK_THROWS_WITH(meaning_model("LightGBM binary", {.classes = {"a", "a"}}), says("'a' repeats"));
  CHECK_THROWS_WITH(meaning_model("CatBoost words", {.classes = {"good", "bad"}}), says("has its own"));
  CHECK_THROWS_WITH(meaning_model("LightGBM binary", {.codes = true}), says("`codes` does not apply"));
}

TEST_CASE("XGBoost's categories without labels stop a table until a schema or the option settles them", "[io]") {
  const std::filesystem::path folder = case_file("xgb1-softprob-codes");
  const limpid::TreeEnsemble model = limpid::load_model(folder / "model.json");
  CHECK_THROWS_WITH(limpid::read_csv(folder / "rows.csv", model), says("labels"));
  CHECK_NOTHROW(limpid::read_csv(folder / "rows.csv", limpid::load_model(folder / "model.json", {.codes = true})));

  // Without its labels, this is the file as XGBoost up to 3.0 saves it.
  const std::string file = meaning_file("XGBoost reg:absoluteerror");
  const limpid::TreeEnsemble bare = limpid::load_model_from_memory(replaced(file, "\"cats\"", "\"other\""));
  const TemporaryFolder temporary;
  const std::string rows = temporary.add("rows.csv", "a,b,c,id\n0,0,0,6\n0,0,0,4\n");
  CHECK_THROWS_WITH(limpid::read_csv(rows, bare), says("labels"));
  const std::string schema = temporary.add("schema.json", R"({"features": {"id": {"labels": [4, 6, 8]}}})");
  CHECK(same(limpid::read_csv(rows, limpid::load_schema(schema, bare.schema())).data,
             Matrix{{0, 0, 0, 1}, {0, 0, 0, 0}}));
}

TEST_CASE("LightGBM's ordered categories keep their order", "[io]") {
  const limpid::Schema schema = meaning_model("LightGBM regression ['grade', 'side'").schema();
  CHECK(schema[0].labels == List<std::string>{"low", "mid", "high"});
  CHECK(schema[0].ordered);
  CHECK_FALSE(schema[1].ordered);
  CHECK(schema[2].kind == limpid::Kind::continuous);
}

TEST_CASE("A description has the value that the model takes as missing", "[io]") {
  CHECK_FALSE(facts_of(meaning_model("XGBoost reg:squarederror")).missing_value);
  for (const double marker : {-999.0, 0.1, 0.0, 1e20}) {
    CHECK(facts_of(meaning_model("XGBoost reg:squarederror", {.missing_value = marker})).missing_value == marker);
    CHECK(facts_of(meaning_model("LightGBM huber", {.missing_value = marker})).missing_value == marker);
  }
  CHECK(facts_of(limpid::load_model(case_file("lgb-poisson-zero-missing/model.txt"))).missing_value == 0);
}

TEST_CASE("The rounding bounds a sum in float32, and is not far above it", "[io]") {
  constexpr Index trees = 50;
  const Matrix values = normal_rows(trees, 2);
  limpid::EnsembleParts parts{.features = trees, .base = {1e6}, .sums_in_float32 = true};
  for (std::int32_t t = 0; t < trees; ++t) {
    parts.trees.push_back({.nodes = {{.feature = t, .left = 1, .right = 2}, {}, {}},
                           .values = {0, static_cast<float>(values(t, 0)), static_cast<float>(values(t, 1))}});
  }
  const limpid::TreeEnsemble model(parts);
  const Matrix rows = normal_rows(500, trees, 2);
  const Matrix exact = model.predict(rows);
  double worst = 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    float sum = 1e6F;
    for (Index t = 0; t < trees; ++t) sum += static_cast<float>(values(t, rows(i, t) <= 0 ? 0 : 1));
    worst = std::max(worst, std::abs(sum - exact(i, 0)));
  }
  CHECK(worst <= facts_of(model).rounding);
  CHECK(facts_of(model).rounding < 10 * worst);

  // The same sums arise from an offset of 1e6 in place of the base.
  parts.offset = limpid::Offset::replaces_base;
  const limpid::ModelDescription offset = facts_of(limpid::with_offset(limpid::TreeEnsemble(parts)));
  CHECK(worst <= offset.rounding + offset.relative_rounding * exact.minCoeff());
}

TEST_CASE("An offset is explained like any other column", "[io]") {
  const limpid::TreeEnsemble model = limpid::with_offset(meaning_model("XGBoost reg:quantileerror"), "exposure");
  const Matrix background = normal_rows(12, 4);
  const Matrix rows = normal_rows(9, 4, 2);
  const auto plain = [&](const Matrix& batch) { return model.predict(batch); };
  const limpid::ShapValues exact = limpid::exact_shap(plain, rows, background);
  const limpid::TreeShap explainer(model, background);
  for (int repeat = 0; repeat < 3; ++repeat) CHECK(gap(explainer.explain(rows).values, exact.values) < 1e-12);
  CHECK(gap(explainer.explain(rows.topRows(1)).values, exact.values.topRows(1)) < 1e-12);
  CHECK(gap(explainer.interactions(rows).shap.values, exact.values) < 1e-12);
  CHECK(gap(limpid::shap_values(model, rows, background).values, exact.values) < 1e-12);
  CHECK(model.schema().name(3) == "exposure");

  CHECK_THROWS_WITH(limpid::TreeShap(model), says("pass a background"));
  CHECK_THROWS_WITH(limpid::with_offset(model), says("an offset already"));
  CHECK_THROWS_WITH(limpid::with_offset(meaning_model("LightGBM huber"), "a"), says("feature named 'a'"));
  CHECK_THROWS_WITH(limpid::with_offset(meaning_model("LightGBM multiclass")), says("no effect"));
}

TEST_CASE("LightGBM's offset is added, even where it equals the marker for missing values", "[io]") {
  const limpid::TreeEnsemble model = meaning_model("LightGBM tweedie", {.missing_value = -1});
  const double alone = model.predict(Matrix{{0.5, 0, 0}})(0, 0);
  const Matrix row{{0.5, 0, 0, -1}};
  CHECK_THAT(limpid::with_offset(model).predict(row)(0, 0), WithinAbs(alone * std::exp(-1), 1e-14));
  CHECK_THAT(limpid::with_offset(model.margin()).predict(row)(0, 0), WithinAbs(std::log(alone) - 1, 1e-14));
}

TEST_CASE("A file of version 1 means what its link and its source leave no doubt of", "[io]") {
  const auto released = [](const std::string& name) {
    return limpid::load_model(source_file("tests/data/released/" + name + ".json"));
  };
  for (const auto& saved : std::filesystem::directory_iterator(source_file("tests/data/released/saved"))) {
    const std::string name = saved.path().stem().string();
    CAPTURE(name);
    const std::string file = read_json(case_file(name) / "expected.json")["model"];
    const limpid::TreeEnsemble original = limpid::load_model(case_file(name) / file);
    const limpid::TreeEnsemble old = released("saved/" + name);
    if (old.meaning().task != Task::unknown) CHECK(old.meaning().task == original.meaning().task);
    if (old.meaning().unit != OutputUnit::unknown) CHECK(old.meaning().unit == original.meaning().unit);
    CHECK(old.parts().offset == original.parts().offset);
  }
  CHECK(released("saved/lgb-binary").meaning().task == Task::binary);
  CHECK(released("saved/lgb-ova-dart").meaning().task == Task::multiclass);
  CHECK(released("saved/xgb2-cox").meaning().task == Task::unknown);
  CHECK(released("exported/isolation").meaning().task == Task::anomaly);
  CHECK(released("exported/forest").meaning().task != Task::unknown);
}

TEST_CASE("A scikit-learn classifier of version 1 has rival classes only if its leaves add up to 1", "[io]") {
  nlohmann::json file = read_json(source_file("tests/data/released/exported/forest.json"));
  const auto task_of = [&] { return limpid::load_model_from_memory(file.dump()).meaning().task; };
  CHECK(task_of() == Task::multiclass);
  for (nlohmann::json& value : file["trees"][0]["values"]) value = value.get<double>() / 2;
  CHECK(task_of() == Task::multilabel);
}

TEST_CASE("Raw columns are refused for a scikit-learn model that was fitted to scaled ones", "[io]") {
  const auto stump = [](std::int32_t feature) {
    return limpid::Tree{.nodes = {{.feature = feature, .threshold = 0.3, .left = 1, .right = 2}, {}, {}},
                        .values = {0, 1, 2}};
  };
  const limpid::TreeEnsemble model({.features = 2, .trees = {stump(0), stump(1)}, .source = "scikit-learn"});
  const auto table_of = [](const std::string& row) {
    std::string table = "age,income\n";
    for (int i = 0; i < 10; ++i) table += row;
    return table;
  };
  CHECK_THROWS_WITH(typed_rows(table_of("41,52000\n"), model), says("last step of a pipeline"));
  CHECK_NOTHROW(typed_rows(table_of("-2.5,3\n"), model));
  CHECK_NOTHROW(typed_rows(table_of("41,3\n"), model));
}

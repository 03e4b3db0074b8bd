#include <cmath>
#include <limpid/detail/text/base64.hpp>

#include "support/files.hpp"

namespace {

/// The fuzzer's seeds are small files whose answers have a closed form.
std::filesystem::path seed_pipeline(const std::string& name) {
  return source_file("tests/fuzz/seeds/pipeline") / (name + ".json");
}

limpid::Pipeline open_pipeline(const nlohmann::json& file, const limpid::LoadOptions& options = {}) {
  return limpid::load_pipeline_from_memory(file.dump(), options);
}

/// Returns the message of the FileError for a seed with one value changed.
std::string pipeline_complaint(const std::string& name, const std::string& place, const std::string& value) {
  nlohmann::json file = read_json(seed_pipeline(name));
  file[nlohmann::json::json_pointer(place)] = nlohmann::json::parse(value);
  try {
    static_cast<void>(open_pipeline(file));
  } catch (const limpid::FileError& error) {
    return error.what();
  }
  return "it loads";
}

}  // namespace

TEST_CASE("A pipeline file predicts from the source columns", "[io]") {
  const Matrix rows{{24, 0}, {40, 1}, {missing, 0}};
  const auto share = [](double margin) { return 1 / (1 + std::exp(-margin / 2)); };
  const limpid::Pipeline folded = limpid::load_pipeline(seed_pipeline("folded"));
  CHECK(gap(folded.predict(rows), Matrix{{share(1)}, {share(1)}, {share(-1)}}) < 1e-15);
  CHECK(folded.schema()[1].labels == List<std::string>{"own", "rent"});
  CHECK(folded.meaning().classes == List<std::string>{"repaid", "defaulted"});

  CHECK(gap(limpid::load_pipeline(seed_pipeline("linear")).predict(rows), Matrix{{5.8}, {12}, {7}}) < 1e-14);
  CHECK(limpid::load_pipeline(seed_pipeline("average")).predict(rows.topRows(2)) == Matrix{{0.375}, {0.5}});
  CHECK(limpid::load_pipeline(seed_pipeline("embedded")).predict(Matrix{{-3}, {-9}}) == Matrix{{1}, {2}});
}

TEST_CASE("Exported pipelines give their estimators' answers for a table in words", "[io]") {
  const std::string name =
      GENERATE("forest", "logistic", "multinomial", "poisson", "svm", "pca", "histogram", "xgboost_sparse", "lightgbm",
               "catboost", "isotonic", "sigmoid_folds", "log_target");
  INFO(name);
  const std::filesystem::path folder = source_file("tests/data/pipelines");
  const limpid::Pipeline model = limpid::load_pipeline(folder / (name + ".json"));
  List<std::string> columns{name};
  if (model.outputs() > 1) columns = {name + ":0", name + ":1", name + ":2"};
  const Matrix expected = limpid::read_csv(folder / "rows.csv", limpid::Schema::named(columns)).data;
  const Matrix answers = model.predict(limpid::read_csv(folder / "rows.csv", model).data);
  const double roundoff = name.starts_with("xgboost") ? 1e-6 : 1e-12;
  CHECK(gap(answers, expected) <= roundoff * expected.cwiseAbs().maxCoeff());
}

TEST_CASE("The trees of a pipeline that folds survive saving", "[io]") {
  const limpid::Pipeline whole = limpid::load_pipeline(seed_pipeline("folded"));
  const limpid::TreeEnsemble trees = whole.trees().value();
  const Matrix rows{{24, 0}, {40, 1}, {missing, 0}};
  CHECK(trees.predict(rows) == whole.predict(rows));
  CHECK(trees.schema() == whole.schema());
  CHECK(trees.meaning() == whole.meaning());

  limpid::EnsembleParts parts = trees.parts();
  parts.link.steps.emplace_back().maps = {
      {limpid::ValueMap::impute(0), {limpid::MapKind::clip, {0, limpid::infinity}}}};
  CHECK(limpid::load_model_from_memory(limpid::save_model_to_memory(limpid::TreeEnsemble(parts))).parts() == parts);

  CHECK_THROWS_WITH(limpid::load_model(seed_pipeline("linear")), says("open it with load_pipeline"));
  CHECK_THROWS_AS(limpid::load_model(seed_pipeline("average")), limpid::FileError);
}

TEST_CASE("load_pipeline opens the files of load_model, with its options", "[io]") {
  const limpid::Pipeline forest = limpid::load_pipeline(source_file("examples/data/tumours/forest.json"));
  CHECK(forest.predict(tumours().test.data) == tumours().forest.predict(tumours().test.data));
  CHECK(forest.trees().has_value());
  CHECK_THROWS_WITH(
      limpid::load_pipeline(source_file("examples/data/tumours/forest.json"), {.task = limpid::Task::ranking}),
      says("limpid::load_pipeline"));
}

TEST_CASE("Options add to a pipeline file, or are refused", "[io]") {
  nlohmann::json file = read_json(seed_pipeline("folded"));
  CHECK_THROWS_WITH(open_pipeline(file, {.rounds = limpid::Rounds::first(1)}), says("`rounds` does not apply"));
  CHECK_THROWS_WITH(open_pipeline(file, {.missing_value = 0}), says("`missing_value` does not apply"));
  CHECK_THROWS_WITH(open_pipeline(file, {.codes = true}), says("`codes` does not apply"));
  CHECK_THROWS_WITH(open_pipeline(file, {.task = limpid::Task::regression}), says("the file says"));
  CHECK_THROWS_WITH(open_pipeline(file, {.classes = {"a", "b"}}), says("has its own"));

  file["meaning"]["classes"] = {"0", "1"};
  const List<std::string> classes{"good", "bad"};
  CHECK(open_pipeline(file, {.classes = classes}).meaning().classes == classes);
  CHECK(open_pipeline(file, {.classes = classes}).transform(Matrix{{30, 1}}) == Matrix{{1, 1}});
  CHECK(open_pipeline(file, {.classes = classes}).trees().value().meaning().classes == classes);
}

TEST_CASE("A pipeline that does not give its recorded answers is refused", "[io]") {
  const auto differs = says("where the estimator itself gave");
  CHECK_THAT(pipeline_complaint("folded", "/inputs/0/columns/0/maps/0/numbers/1", "20"), differs);
  CHECK_THAT(pipeline_complaint("folded", "/inputs/0/columns/1/maps/0/from/0", "0"), differs);
  CHECK_THAT(pipeline_complaint("folded", "/outputs/0/maps/0/0/numbers/2", "0.50001"), differs);
  CHECK_THAT(pipeline_complaint("folded", "/schema/features/1/labels", R"(["rent", "own"])"), differs);
  CHECK_THAT(pipeline_complaint("linear", "/inputs/1/columns/0/weights/1", "2.0001"), differs);
  CHECK_THAT(pipeline_complaint("average", "/model/members/1/outputs", "[]"), differs);
  CHECK_THAT(pipeline_complaint("embedded", "/model/margin", "false"), differs);
  CHECK_THAT(pipeline_complaint("embedded", "/model/missing_value", "null"), says("check row 2: limpid predicts 1"));
}

TEST_CASE("A steep calibration widens the checks only for the rows on its steep part", "[io]") {
  nlohmann::json file = read_json(seed_pipeline("folded"));
  file["model"]["sums_in_float32"] = true;
  file["outputs"][0]["maps"][0] = {{{"kind", "interpolate"}, {"from", {1, 1 + 1e-9}}, {"to", {0.25, 0.75}}}};
  file["checks"]["answers"] = {{0.25}, {0.75}, {0.75}, {0.25}};  // The first two rows have the margin 1.
  CHECK_NOTHROW(open_pipeline(file));
  file["checks"]["answers"][3][0] = 0.2501;
  CHECK_THROWS_WITH(open_pipeline(file), says("check row 3"));
}

TEST_CASE("An inconsistent pipeline file names its fault", "[io]") {
  const List<std::array<std::string, 4>> faults{
      {"folded", "/version", "2", "use a newer limpid"},
      {"folded", "/checks", "null", "no \"checks\""},
      {"folded", "/checks/rows", "[]", "no rows"},
      {"folded", "/checks/answers", "[[1]]", "4 rows but 1 answers"},
      {"folded", "/checks/answers/1", "[\"nan\"]", "not finite"},
      {"folded", "/checks/rows/0", "[1]", "1 columns but its schema has 2"},
      {"folded", "/checks/rows/2", "[1]", "check row 2: it has 1 values instead of 2"},
      {"folded", "/checks/rows/1/1/label", "\"boat\"", "check row 1"},
      {"folded", "/inputs/0/columns/1/maps/0/kind", "\"spline\"", "input step 0: column 1: the kind of map \"spline\""},
      {"folded", "/inputs/0/columns/1/sources/0", "2", "out of range"},
      {"folded", "/outputs/0/balance", "\"softmax\"", "has only one"},
      {"folded", "/model/type", "\"network\"", "the type of model \"network\""},
      {"folded", "/model/features", "4000000", "takes 4000000 columns but is given 2"},
      {"linear", "/model/coefficients/0", "[1]", "takes 1 columns but is given 2"},
      {"linear", "/model/coefficients", "[]", "no coefficients"},
      {"linear", "/inputs/0/columns/0/maps/0/numbers/0", "-999", "check row 1"},
      {"linear", "/outputs", R"([{"maps": [[{"kind": "normal_quantile"}]]}])", "check row 0"},
      {"average", "/model/members", "[]", "no models"},
      {"average", "/model/members/1/model/base", "[]", "member 1: the model has 0 outputs"},
      {"average", "/model/members/1/model/base", "[0, 0]", "number of outputs"},
      {"embedded", "/model/content", "\"abc\"", "not valid base64"},
      {"embedded", "/model/encoding", "\"hex\"", "is not base64"},
      {"embedded", "/model/encoding", "null", "the file inside it: it is not a model"},
      {"embedded", "/model/rounds", "[0, 5]", "boosting rounds"}};
  for (const auto& [name, place, value, words] : faults)
    CHECK_THAT(pipeline_complaint(name, place, value), says(words));

  const std::string text = read_text(seed_pipeline("folded"));
  for (std::size_t size = 20; size + 2 < text.size(); size += 37) {
    CHECK_THROWS_AS(limpid::load_pipeline_from_memory(text.substr(0, size)), limpid::FileError);
  }
  nlohmann::json nested = read_json(seed_pipeline("folded"));
  nested["model"] = {{"type", "file"}, {"content", text}};
  CHECK_THROWS_WITH(open_pipeline(nested), says("is a pipeline too"));
}

TEST_CASE("A pipeline file past a limit is refused", "[io]") {
  const auto many = [](int count, const std::string& item) {
    std::string list = "[" + item;
    for (int i = 1; i < count; ++i) list += "," + item;
    return list + "]";
  };
  CHECK_THAT(pipeline_complaint("folded", "/outputs", many(65, "{}")), says("output steps than the limit of 64"));
  CHECK_THAT(pipeline_complaint("folded", "/inputs", many(65, "{}")), says("input steps than the limit of 64"));
  CHECK_THAT(pipeline_complaint("folded", "/outputs/0/maps/0", many(65, "{}")), says("maps in a row than the limit"));
  CHECK_THAT(pipeline_complaint("folded", "/checks/rows", many(1025, "[0, 0]")), says("check rows than the limit"));
  const std::string line = R"({"type": "linear", "coefficients": [[1, 1]]})";
  CHECK_THAT(pipeline_complaint("average", "/model/members", many(1024, line)), says("models than the limit"));

  nlohmann::json file = read_json(seed_pipeline("folded"));
  for (int level = 0; level < 16; ++level) file["model"] = {{"type", "pipeline"}, {"model", file["model"]}};
  CHECK_THROWS_WITH(open_pipeline(file), says("than the limit of 16"));
}

TEST_CASE("Base64 gives the bytes of RFC 4648's examples", "[io]") {
  using limpid::detail::text::from_base64;
  CHECK(from_base64("Zm9vYg==").value_or("") == "foob");
  CHECK(from_base64("Zm9vYmE=").value_or("") == "fooba");
  CHECK(from_base64("+/+/").value_or("") == "\xfb\xff\xbf");
  CHECK_FALSE(from_base64("Zm=v").has_value());
}

TEST_CASE("An ONNX file is named as such", "[io]") {
  const std::string start = "\x08\x0a\x12\x08skl2onnx";
  CHECK_THROWS_WITH(limpid::load_pipeline_from_memory(start), says("OnnxModel"));
  CHECK_THROWS_WITH(limpid::load_model_from_memory(start), says("OnnxModel"));
}

// What users saved with a release must open, and mean the same, in every later one. See tests/data/README.md.
#include "record/results.hpp"
#include "support/files.hpp"

namespace {

std::filesystem::path released_file(const std::string& name) { return source_file("tests/data/released") / name; }

/// Checks that `now` has every key of `released`, with a value of the same type or, if `is_exact`, the same value.
void check_keeps(const nlohmann::json& released, const nlohmann::json& now, bool is_exact, const std::string& path) {
  CAPTURE(path);
  if (released.is_object()) {
    for (const auto& [key, value] : released.items()) {
      CAPTURE(key);
      REQUIRE(now.contains(key));
      check_keeps(value, now[key], is_exact, std::string(path).append("/").append(key));
    }
  } else if (released.is_array()) {
    REQUIRE(now.is_array());
    if (is_exact) REQUIRE(now.size() == released.size());
    for (std::size_t i = 0; i < std::min(released.size(), now.size()); ++i) {
      check_keeps(released[i], now[i], is_exact, path);
    }
  } else if (released.is_number()) {
    REQUIRE(now.is_number());
    const double before = released;
    if (is_exact) CHECK_THAT(now.get<double>(), WithinAbs(before, 1e-11 * std::max(1.0, std::abs(before))));
  } else if (is_exact) {
    CHECK(now == released);
  } else if (!released.is_null() && !now.is_null()) {
    CHECK(now.type() == released.type());
  }
}

}  // namespace

TEST_CASE("Every model that the release saved gives its training library's answers", "[released]") {
  int files = 0;
  for (const auto& saved : std::filesystem::directory_iterator(released_file("saved"))) {
    ++files;
    const std::filesystem::path folder = case_file(saved.path().stem().string());
    CAPTURE(folder);
    const nlohmann::json expected = read_json(folder / "expected.json");
    const double tolerance = expected["tolerance"];
    const limpid::TreeEnsemble model = limpid::load_model(saved.path());
    const Matrix rows = limpid::read_csv(folder / "rows.csv", model).data;
    CHECK(gap(model.predict(rows), to_matrix(expected["prediction"])) <= tolerance);
    if (expected["shap"].is_null()) continue;
    CHECK(gap(limpid::TreeShap(model).explain(rows).values, to_matrix(expected["shap"])) <= tolerance);
  }
  CHECK(files == 35);
}

TEST_CASE("Every model that the release's exporter wrote gives scikit-learn's answers", "[released]") {
  const nlohmann::json expected = read_json(released_file("exported/expected.json"));
  CHECK(expected["predictions"].size() == 4);
  for (const auto& [name, predictions] : expected["predictions"].items()) {
    CAPTURE(name);
    const limpid::TreeEnsemble model = limpid::load_model(released_file("exported/" + name + ".json"));
    CHECK(gap(model.predict(to_matrix(expected["rows"])), to_matrix(predictions)) < 1e-12);
    CHECK(model.schema().name(2) == "kind");
  }
}

TEST_CASE("A model that the release saved keeps its whole schema and its marker for missing values", "[released]") {
  const limpid::TreeEnsemble model = limpid::load_model(released_file("whole-schema.json"));
  const limpid::Schema& schema = model.schema();
  CHECK(schema[0] == limpid::Feature{.name = "age", .kind = limpid::Kind::integer, .lower = 18, .upper = 99});
  CHECK(schema[1].step == 100);
  CHECK(schema[2].labels == List<std::string>{"Oslo", "Zürich"});
  CHECK(schema[2].unseen == limpid::UnseenLabel::as_missing);
  CHECK(schema.groups() == List<limpid::Group>{{.name = "colour", .features = {3, 4}, .one_hot = true}});
  const Matrix rows{{20, 0, 0, 1, 0}, {40, 0, 0, 1, 0}, {-999, 0, 0, 1, 0}};
  CHECK(gap(model.predict(rows), Matrix{{1.5}, {2.5}, {2.5}}) == 0);
}

TEST_CASE("Results in JSON keep every key of the release, and exact ones keep their values", "[released]") {
  const nlohmann::json released = read_json(released_file("results.json"));
  const std::map<std::string, std::string> now = results_of_every_type(LIMPID_SOURCE_DIR);
  CHECK(released.size() == now.size());
  for (const auto& [name, json] : now) {
    check_keeps(released.at(name), nlohmann::json::parse(json), name.starts_with("exact"), name);
  }
}

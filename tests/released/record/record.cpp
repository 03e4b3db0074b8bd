// Writes saved/ and results.json of tests/data/released. Compile it with the release's headers, and run it from the
// root.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "results.hpp"

int main() try {
  const std::filesystem::path out = "tests/data/released";
  for (const auto& folder : std::filesystem::directory_iterator("tests/data/models")) {
    if (!folder.is_directory()) continue;
    const nlohmann::json expected = nlohmann::json::parse(std::ifstream(folder.path() / "expected.json"));
    if (expected.contains("refuse")) continue;
    const std::filesystem::path file = folder.path() / expected["model"].get<std::string>();
    limpid::save_model(limpid::load_model(file, {.rounds = limpid::Rounds::all()}),
                       out / "saved" / folder.path().filename().concat(".json"));
  }

  // One stump uses the parts of the format that no library's file fills.
  limpid::EnsembleParts parts{.features = 5, .base = {0.5}};
  parts.trees.push_back({.nodes = {{.feature = 0, .threshold = 30, .left = 1, .right = 2}, {}, {}},
                         .values = {0, 1, 2},
                         .covers = {10, 4, 6}});
  parts.routing.missing_from = parts.routing.missing_to = -999;
  parts.schema = limpid::Schema({{.name = "age", .kind = limpid::Kind::integer, .lower = 18, .upper = 99},
                                 {.name = "loan", .step = 100},
                                 {.name = "city",
                                  .kind = limpid::Kind::categorical,
                                  .labels = {"Oslo", "Zürich"},
                                  .unseen = limpid::UnseenLabel::as_missing},
                                 {.name = "red"},
                                 {.name = "blue"}},
                                {{.name = "colour", .features = {3, 4}, .one_hot = true}});
  limpid::save_model(limpid::TreeEnsemble(parts), out / "whole-schema.json");

  std::ofstream results(out / "results.json");
  const char* separator = "{\n";
  for (const auto& [name, json] : results_of_every_type(".")) {
    results << std::exchange(separator, ",\n") << '"' << name << "\": " << json;
  }
  results << "\n}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

// Runs the checks of tests/data/situations, which tests/data/README.md describes.
#include "support/programs.hpp"

namespace {

/// Returns the numbers under a path such as "results.0.contributions", in the order in which they are written.
std::vector<double> numbers_at(const nlohmann::json& document, std::string path = "") {
  std::replace(path.begin(), path.end(), '.', '/');
  const nlohmann::json& value = path.empty() ? document : document.at(nlohmann::json::json_pointer('/' + path));
  if (!value.is_array()) return {value.get<double>()};
  std::vector<double> numbers;
  for (const nlohmann::json& item : value) {
    const std::vector<double> inner = numbers_at(item);
    numbers.insert(numbers.end(), inner.begin(), inner.end());
  }
  return numbers;
}

void check_situation_answer(const nlohmann::json& check, const nlohmann::json& answer) {
  const std::string key = check["key"];
  std::vector<double> got = numbers_at(answer, key);
  if (check.contains("largest")) {
    // A contribution leads by its size, but a negative importance is no importance.
    if (key != "mean") std::transform(got.begin(), got.end(), got.begin(), [](double x) { return std::abs(x); });
    CHECK(std::max_element(got.begin(), got.end()) - got.begin() == check["largest"].get<std::ptrdiff_t>());
  } else if (check.contains("spread")) {
    const auto [least, most] = std::minmax_element(got.begin(), got.end());
    CHECK_THAT((*most - *least) / check["spread"].get<double>(), WithinAbs(1, 0.25));
  } else {
    const std::vector<double> wanted = numbers_at(check["values"]);
    REQUIRE(got.size() == wanted.size());
    for (std::size_t i = 0; i < got.size(); ++i) REQUIRE_THAT(got[i], WithinAbs(wanted[i], check["within"]));
  }
}

void check_situation(const std::filesystem::path& folder, const nlohmann::json& check) {
  const std::string command = check["run"];
  const Outcome outcome = explain_situation(command, folder.filename().string(), "--format json");
  CAPTURE(folder.filename(), command, outcome.err);
  if (check.contains("key") && outcome.status == 0) {
    check_situation_answer(check, outcome.json());
    return;
  }
  REQUIRE(check.contains("or_stops_naming"));
  CHECK((outcome.status == 1 || outcome.status == 2));
  // The folder's own name must not stand in for the word.
  std::string message = outcome.err;
  if (const std::size_t at = message.find(folder.string()); at != std::string::npos) {
    message.erase(at, folder.string().size());
  }
  CHECK_THAT(message, says(check["or_stops_naming"].get<std::string>()));
}

}  // namespace

TEST_CASE("explain answers each situation as the training library does, or names what it lacks", "[examples]") {
  Index situations = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_file("tests/data/situations"))) {
    ++situations;
    DYNAMIC_SECTION(entry.path().filename().string()) {
      const nlohmann::json expected = read_json(entry.path() / "expected.json");
      for (const nlohmann::json& check : expected["checks"]) check_situation(entry.path(), check);
    }
  }
  CHECK(situations >= 23);
}

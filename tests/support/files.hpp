#pragma once
#include <filesystem>
#include <fstream>
#include <limpid/detail/files/reading.hpp>
#include <limpid/io.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "numbers.hpp"

inline std::filesystem::path source_file(const std::string& name) {
  return std::filesystem::path(LIMPID_SOURCE_DIR) / name;
}
inline std::filesystem::path case_file(const std::string& name) { return source_file("tests/data/models") / name; }
inline nlohmann::json read_json(const std::filesystem::path& path) {
  return nlohmann::json::parse(std::ifstream(path));
}
inline std::string read_text(const std::filesystem::path& path) { return limpid::detail::files::read_file(path); }

inline void flatten(const nlohmann::json& value, List<double>& numbers) {
  if (!value.is_array()) return numbers.push_back(value.is_null() ? missing : value.get<double>());
  for (const nlohmann::json& item : value) flatten(item, numbers);
}

/// One row per entry of a JSON list, with whatever is nested inside it laid out flat.
inline Matrix to_matrix(const nlohmann::json& rows) {
  List<double> numbers;
  flatten(rows, numbers);
  const auto count = static_cast<Index>(rows.size());
  return Matrix::Map(numbers.data(), count, numbers.size() / count);
}

/// The running example.
struct Tumours {
  limpid::TreeEnsemble forest = limpid::load_model(source_file("examples/data/tumours/forest.json"));
  limpid::Table train = limpid::read_csv(source_file("examples/data/tumours/train.csv"), forest, {.label = "benign"});
  limpid::Table test = limpid::read_csv(source_file("examples/data/tumours/test.csv"), forest, {.label = "benign"});
  nlohmann::json expected = read_json(source_file("tests/data/tumours.json"));

  [[nodiscard]] Index feature(std::string_view name) const { return forest.schema().index(name); }
};

inline const Tumours& tumours() {
  static const Tumours loaded;
  return loaded;
}

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  [[nodiscard]] std::string add(const std::string& name, std::string_view bytes) const {
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return (path_ / name).string();
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::temp_directory_path() / ("limpid-test-" + std::to_string(std::random_device()()));
};

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  const std::size_t at = text.find(from);
  REQUIRE(at != std::string::npos);
  return text.replace(at, from.size(), to);
}

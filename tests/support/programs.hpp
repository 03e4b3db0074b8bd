#pragma once
#include <sys/wait.h>

#include "files.hpp"

struct Outcome {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] nlohmann::json json() const {
    INFO(err);
    REQUIRE(status == 0);
    return nlohmann::json::parse(out);
  }
};

inline std::string in_shell_quotes(const std::filesystem::path& path) { return " '" + path.string() + "' "; }

inline Outcome run_program(const std::string& name, const std::string& arguments = "") {
  const TemporaryFolder folder;
  const std::string command = in_shell_quotes(std::filesystem::path(LIMPID_PROGRAM_DIR) / name) + arguments + " >" +
                              in_shell_quotes(folder.path() / "out") + "2>" + in_shell_quotes(folder.path() / "err");
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(folder.path() / "out"),
          read_text(folder.path() / "err")};
}

inline Outcome explain_case(const std::string& command, const std::string& model, const std::string& options = "") {
  return run_program("explain", command + " --model" + in_shell_quotes(case_file(model)) + "--data" +
                                    in_shell_quotes(case_file(model).parent_path() / "rows.csv") + options);
}

inline Outcome explain_tumours(const std::string& command, const std::string& options = "",
                               const std::string& data = "") {
  const std::filesystem::path folder = source_file("examples/data/tumours");
  return run_program("explain", command + " --model" + in_shell_quotes(folder / "forest.json") + "--data" +
                                    in_shell_quotes(data.empty() ? folder / "test.csv" : std::filesystem::path(data)) +
                                    options);
}

inline std::string against_training_rows() {
  return " --background" + in_shell_quotes(source_file("examples/data/tumours/train.csv"));
}

inline std::filesystem::path situation_folder(const std::string& name) {
  return source_file("tests/data/situations") / name;
}

/// Runs a command on a situation's model, and on its rows unless `data` gives others.
inline Outcome explain_situation(const std::string& command, const std::string& name, const std::string& options = "",
                                 const std::string& data = "") {
  const std::filesystem::path folder = situation_folder(name);
  const char* const model = std::filesystem::exists(folder / "model.txt") ? "model.txt" : "model.json";
  return run_program("explain", command + " --model" + in_shell_quotes(folder / model) + "--data" +
                                    in_shell_quotes(data.empty() ? folder / "rows.csv" : std::filesystem::path(data)) +
                                    options);
}

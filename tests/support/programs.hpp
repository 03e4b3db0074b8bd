#pragma once
#ifndef _WIN32
#include <sys/wait.h>
#endif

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

/// `arguments` are written for a POSIX shell, with single quotes only.
inline Outcome run_program(const std::string& name, const std::string& arguments = "") {
  const TemporaryFolder folder;
  const std::filesystem::path program = (std::filesystem::absolute(LIMPID_PROGRAM_DIR) / name).make_preferred();
  std::string command = in_shell_quotes(program) + arguments + " >" + in_shell_quotes(folder.path() / "out") + "2>" +
                        in_shell_quotes(folder.path() / "err");
#ifdef _WIN32
  // Windows has no name for standard output, so a file stands in for it.
  const std::string device = folder.add("device", "");
  if (command.find("/dev/stdout") != std::string::npos)
    command = replaced(command, "/dev/stdout", in_shell_quotes(device));
  if (command.find("/dev/null") != std::string::npos) command = replaced(command, "/dev/null", "NUL");
  std::replace(command.begin(), command.end(), '\'', '"');
  const int status = std::system(('"' + command + '"').c_str());  // cmd.exe takes off the outer quotes.
  std::string err = read_text(folder.path() / "err");
  std::erase(err, '\r');
  return {status, read_text(folder.path() / "out") + read_text(device), err};
#else
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_text(folder.path() / "out"),
          read_text(folder.path() / "err")};
#endif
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

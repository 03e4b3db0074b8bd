// What explain does with pipes, redirections and signals, where the system is POSIX.
#ifndef _WIN32
#include <unistd.h>

#include <csignal>

#include "support/programs.hpp"

namespace {

const std::filesystem::path tumour_model = source_file("examples/data/tumours/forest.json");
const std::filesystem::path tumour_rows = source_file("examples/data/tumours/test.csv");
const std::filesystem::path explain_program = std::filesystem::path(LIMPID_PROGRAM_DIR) / "explain";

int run_in_shell(const std::string& command) {
  return std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
}

/// Returns what a command prints for the tumour rows when they come through a pipe.
std::string through_a_pipe(const std::string& command) {
  const TemporaryFolder folder;
  REQUIRE(run_in_shell("cat" + in_shell_quotes(tumour_rows) + '|' + in_shell_quotes(explain_program) + command +
                       " --data /dev/stdin --model" + in_shell_quotes(tumour_model) + '>' +
                       in_shell_quotes(folder.path() / "out")) == 0);
  return read_text(folder.path() / "out");
}

/// Starts the program with `input` as its standard input, and with SIGINT as a terminal would leave it.
pid_t start_explain(std::vector<std::string> words, int input) {
  words.insert(words.begin(), explain_program.string());
  std::vector<char*> pointers(words.size() + 1, nullptr);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  const pid_t child = fork();
  if (child == 0) {
    dup2(input, STDIN_FILENO);
    static_cast<void>(std::signal(SIGINT, SIG_DFL));
    execv(pointers[0], pointers.data());
    _exit(1);
  }
  return child;
}

}  // namespace

TEST_CASE("A pipe that is both the data and the background gives what the file gives", "[examples]") {
  const std::string command =
      GENERATE(as<std::string>(), "shap --rows 3,1 --sample 20", "shap --rows 2 --method permutation --sample 3",
               "lime --rows 3 --samples 200", "counterfactual --rows 3", "reasons --sample 5 --adverse lower");
  CAPTURE(command);
  const Outcome from_file = explain_tumours(command, "--format csv");
  REQUIRE(from_file.status == 0);
  CHECK(through_a_pipe(command + " --format csv") == from_file.out);
}

TEST_CASE("A pipe that is named twice is read once", "[examples]") {
  const Outcome from_file =
      explain_tumours("shap", "--rows 3 --format csv --background" + in_shell_quotes(tumour_rows));
  REQUIRE(from_file.status == 0);
  CHECK(through_a_pipe("shap --rows 3 --format csv --background /dev/fd/0") == from_file.out);
}

TEST_CASE("--out /dev/stdout goes on after what a log already holds", "[examples]") {
  const TemporaryFolder folder;
  const std::string log = folder.add("log", "an earlier line\n");
  REQUIRE(run_in_shell(in_shell_quotes(explain_program) + "predict --rows 3 --out /dev/stdout --model" +
                       in_shell_quotes(tumour_model) + "--data" + in_shell_quotes(tumour_rows) + ">>" +
                       in_shell_quotes(log)) == 0);
  CHECK(read_text(log) == "an earlier line\n" + explain_tumours("predict", "--rows 3").out);
}

TEST_CASE("Ctrl-C leaves the output file as it was, and nothing beside it", "[examples]") {
  const TemporaryFolder folder;
  const std::string out = folder.add("out.csv", "earlier result");
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const pid_t child =
      start_explain({"predict", "--model", tumour_model.string(), "--data", "/dev/stdin", "--out", out}, ends[0]);
  REQUIRE(child > 0);
  close(ends[0]);

  // Once it has taken far more than it reads ahead, it has begun its output. It cannot finish while the pipe is open.
  constexpr std::size_t far_more = std::size_t{40} << 20U;
  const std::string text = read_text(tumour_rows);
  const std::string_view rows = std::string_view(text).substr(text.find('\n') + 1);
  const auto usual_handler = std::signal(SIGPIPE, SIG_IGN);
  const auto send = [&](std::string_view bytes) {
    return write(ends[1], bytes.data(), bytes.size()) == std::ssize(bytes);
  };
  bool is_reading = send(text);
  for (std::size_t sent = 0; is_reading && sent < far_more; sent += rows.size()) is_reading = send(rows);
  static_cast<void>(std::signal(SIGPIPE, usual_handler));

  kill(child, SIGINT);
  int status = 0;
  waitpid(child, &status, 0);
  close(ends[1]);
  CHECK(is_reading);
  CHECK(WIFSIGNALED(status));
  CHECK(read_text(out) == "earlier result");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}
#endif

// run_docs ROOT SCRATCH [--show] [PAGE] runs the programs on the pages of the docs, or on one such as docs/ale.md, and
// checks the outputs that the pages show. Each runs in a folder under SCRATCH that holds a copy of ROOT/examples/data.
// --show prints what every block prints.
#include "runner.hpp"

#include <exception>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <string>

namespace {

namespace fs = std::filesystem;

struct State {
  bool show = false;
  int failures = 0;
  std::string_view page;
  int line = 0;
  std::stringbuf printed;
};

State& state() {
  static State the_state;
  return the_state;
}

/// Starts a message about the current block.
std::ostream& message() { return std::cerr << state().page << ':' << state().line << ": "; }

/// Makes `page` the current page, and a fresh folder of its name the working directory.
void enter(std::string_view page, const fs::path& root, const fs::path& scratch) {
  // The page is named first, since a crash leaves no other trace of it.
  std::cerr << "Running " << page << '\n';
  state().page = page;

  const fs::path folder = scratch / fs::path(page).stem();
  fs::current_path(root);
  fs::remove_all(folder);
  fs::create_directories(folder / "examples");
  fs::copy(root / "examples" / "data", folder / "examples" / "data", fs::copy_options::recursive);
  fs::current_path(folder);
}

void run(const docs::Program& program) {
  std::cout.copyfmt(std::ios(nullptr));
  std::streambuf* const terminal = std::cout.rdbuf(&state().printed);
  try {
    program.run();
  } catch (const std::exception& error) {
    message() << "the block threw: " << error.what() << '\n';
    ++state().failures;
  }
  std::cout.rdbuf(terminal);
}

}  // namespace

void docs::begin_block(int line) {
  state().line = line;
  state().printed.str("");
}

void docs::end_block(std::optional<std::string_view> shown) {
  std::string printed = state().printed.str();
  // A page cannot show an output that lacks its last newline.
  if (!printed.empty() && !printed.ends_with('\n')) printed += '\n';
  if (state().show) message() << "prints\n```text\n" << printed << "```\n";
  if (shown && *shown != printed) {
    message() << "the page shows\n" << *shown << "but the block prints\n" << printed;
    ++state().failures;
  }
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  std::vector<std::string_view> arguments(argv + 1, argv + argc);
  state().show = std::erase(arguments, "--show") > 0;
  if (arguments.size() != 2 && arguments.size() != 3) {
    std::cerr << "usage: run_docs ROOT SCRATCH [--show] [PAGE]\n";
    return 2;
  }
  const fs::path root = fs::absolute(arguments[0]);
  const fs::path scratch = fs::absolute(arguments[1]);
  for (const docs::Program& program : docs::programs()) {
    if (arguments.size() == 3 && program.page != arguments[2]) continue;
    if (program.page != state().page) enter(program.page, root, scratch);
    run(program);
  }
  if (state().page.empty()) std::cerr << "No such page has a program.\n";
  return state().failures == 0 && !state().page.empty() ? 0 : 1;
}

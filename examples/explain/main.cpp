// The explain program: limpid's methods for a model file and a CSV file. docs/explain.md is its manual.
#include <CLI/CLI.hpp>
#include <iostream>

#include "arguments.hpp"

namespace {

using explain::Arguments;

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value, const std::string& help,
                        const std::vector<std::string>& choices) {
  return command.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, void (*run)(const Arguments&),
                      Arguments& a) {
  CLI::App& command = *app.add_subcommand(name, help)->callback([run, &a] { run(a); });
  command.add_option("--model", a.model, "An XGBoost, LightGBM, CatBoost or limpid model file")->required();
  command.add_option("--data", a.data, "A CSV file, whose columns are matched to the model by name")->required();
  command.add_option("--background", a.background, "A CSV file of reference rows");
  command.add_option("--schema", a.schema, "A JSON file of kinds, labels, groups and constraints");
  command.add_option("--rows", a.rows, "The rows to use, counted from 0, such as 3,10-19");
  command.add_option("--rounds", a.rounds, "all, best, or the number of boosting rounds to use");
  command.add_option("--missing", a.missing_value, "A value such as -999 that meant missing in training");
  add_choice(command, "--decimal", a.decimal_mark, "The decimal mark, where the file leaves it open", {".", ","});
  command.add_option("--label", a.label, "The column of true labels");
  command.add_option("--seed", a.seed, "For the methods that draw random numbers");
  command.add_option("--threads", a.threads, "0, the default, uses every core")->check(CLI::Range(0, 1024));
  add_choice(command, "--format", a.format, "Text for people by default", {"text", "json", "csv"});
  command.add_option("--out", a.out,
                     "Write here instead of to standard output; a failed run leaves the file as it was");
  return command;
}

void add_commands(CLI::App& app, Arguments& a) {
  add_command(app, "predict", "The model's raw score and prediction for each row", explain::predict, a);

  CLI::App& shap = add_command(app, "shap", "Each feature's contribution to each row", explain::shap, a);
  add_choice(shap, "--method", a.method, "tree by default, which is interventional with --background", {"tree"});
  add_choice(shap, "--scale", a.scale, "margin by default", {"margin", "prediction"});
  shap.add_flag("--interactions", a.interactions, "Also the interaction value of each pair");
  shap.add_option("--top", a.top, "How many contributions the text shows (10)")->check(CLI::PositiveNumber);
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Explains a tree model's predictions.", "explain");
  Arguments arguments;
  add_commands(app, arguments);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return 2;
} catch (const std::bad_alloc&) {
  std::cerr << "explain: out of memory; choose fewer rows with --rows\n";
  return 1;
} catch (const std::exception& error) {
  std::cerr << "explain: " << error.what() << '\n';
  return 1;
}

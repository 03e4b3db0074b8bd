// The explain program: limpid's methods for a model file and a CSV file. docs/explain.md is its manual.
//
// This file reads the command line into `Arguments` and calls the command. Each command makes a `Job`, which opens the
// model, the data and the output, and hands out the chosen rows in blocks. Only limpid's public API is used.
#include <CLI/CLI.hpp>
#include <iostream>

#include "arguments.hpp"

namespace {

using explain::Arguments;

constexpr int most_threads = 1024;  // A larger number is likely to be a typing error.

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value, const std::string& help,
                        const std::vector<std::string>& choices) {
  return command.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

/// Adds a command with the options that apply to every command. Any other is an error unless it is added too.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, void (*run)(const Arguments&),
                      Arguments& a) {
  CLI::App& command = *app.add_subcommand(name, help)->callback([run, &a] { run(a); });
  command.add_option("--model", a.model, "An XGBoost, LightGBM, CatBoost or limpid model file")->required();
  command.add_option("--data", a.data, "A CSV file, whose columns are matched to the model by name")->required();
  command.add_option("--schema", a.schema, "A JSON file of kinds, labels, groups and constraints");
  command.add_option("--rows", a.rows, "The rows to use, counted from 0, such as 3,10-19");
  command.add_option("--rounds", a.rounds, "all, best, or the number of boosting rounds to use");
  command.add_option("--missing", a.missing_value, "A value such as -999 that meant missing in training");
  add_choice(command, "--decimal", a.decimal_mark, "The decimal mark, where the file leaves it open", {".", ","});
  command.add_option("--label", a.label, "The column of true labels");
  command.add_option("--threads", a.threads, "0, the default, uses every core")->check(CLI::Range(0, most_threads));
  command.add_option("--out", a.out,
                     "Write here instead of to standard output; a failed run leaves the file as it was");
  return command;
}

void add_format(CLI::App& command, Arguments& a) {
  add_choice(command, "--format", a.format, "Text for people by default", {"text", "json", "csv"});
}

void add_seed(CLI::App& command, Arguments& a) { command.add_option("--seed", a.seed, "For the random numbers (0)"); }

void add_background(CLI::App& command, Arguments& a) {
  command.add_option("--background", a.background, "A CSV file of reference rows");
}

void add_top(CLI::App& command, Arguments& a, const std::string& help) {
  command.add_option("--top", a.top, help)->check(CLI::PositiveNumber);
}

void add_output(CLI::App& command, Arguments& a) {
  command.add_option("--output", a.output, "Which of several outputs, from 0");
}

void add_shap_options(CLI::App& command, Arguments& a) {
  add_format(command, a);
  add_background(command, a);
  add_seed(command, a);
  add_choice(command, "--method", a.method, "tree by default, which is interventional with --background",
             {"tree", "exact", "kernel", "permutation"});
  add_choice(command, "--scale", a.scale, "margin by default", {"margin", "prediction"});
  command.add_option("--coalitions", a.coalitions, "The budget per row of kernel and permutation")
      ->check(CLI::PositiveNumber);
  command.add_option("--sample", a.sample, "Use only this many rows of the background, drawn at random")
      ->check(CLI::PositiveNumber);
}

/// Adds the options of the methods that take one row and a background.
void add_case_options(CLI::App& command, Arguments& a) {
  add_format(command, a);
  add_background(command, a);
  add_seed(command, a);
  add_output(command, a);
}

void add_model_commands(CLI::App& app, Arguments& a) {
  CLI::App& importance = add_command(app, "importance", "How much worse the model does when each feature is shuffled",
                                     explain::importance, a);
  importance.get_option("--label")->required();
  add_choice(importance, "--metric", a.metric, "auc for classes and mse otherwise by default",
             {"accuracy", "auc", "log_loss", "brier", "mse", "mae", "r2"});
  importance.add_option("--repeats", a.repeats, "Shuffles per feature (10)");
  importance.add_option("--conditional", a.conditional_bins,
                        "Shuffle within this many bins of the most correlated feature");
  add_output(importance, a);
  add_seed(importance, a);
  add_format(importance, a);

  CLI::App& effects = add_command(app, "effects", "How the prediction follows one feature", explain::effects, a);
  effects.add_option("--feature", a.feature, "Its name")->required();
  add_choice(effects, "--method", a.method, "Partial dependence by default", {"pd", "ale"});
  add_choice(effects, "--scale", a.scale, "prediction by default", {"margin", "prediction"});
  effects.add_option("--points", a.points, "Grid points of pd (100), or bins of ale (20)");
  add_format(effects, a);

  CLI::App& report =
      add_command(app, "report", "One HTML page for a model's validator; --rows chooses its cases", explain::report, a);
  report.get_option("--out")->required();
  report.add_option("--cutoff", a.cutoff, "The decision's threshold (0.5; none for a regression)");
  add_output(report, a);
  add_background(report, a);
  add_seed(report, a);
}

void add_row_commands(CLI::App& app, Arguments& a) {
  CLI::App& predict =
      add_command(app, "predict", "The model's raw score and prediction for each row", explain::predict, a);
  add_format(predict, a);

  CLI::App& shap = add_command(app, "shap", "Each feature's contribution to each row", explain::shap, a);
  add_shap_options(shap, a);
  shap.add_flag("--interactions", a.interactions, "Also the interaction value of each pair (tree and exact)");
  add_top(shap, a, "How many contributions the text shows (10)");

  CLI::App& lime = add_command(app, "lime", "The model's slopes near each row", explain::lime, a);
  lime.add_option("--samples", a.samples, "Per row (5000)");
  add_top(lime, a, "How many features the surrogate may use (all)");
  add_case_options(lime, a);

  CLI::App& change =
      add_command(app, "counterfactual", "A small change that turns each row's decision", explain::counterfactual, a);
  change.add_option("--cutoff", a.cutoff, "The decision's threshold (0.5)");
  change.add_option("--fixed", a.fixed, "Features that must not change, such as A,B")->delimiter(',');
  change.add_option("--class", a.target_class, "The class to reach; any other one by default");
  change.add_option("--range", a.range, "LOW,HIGH for a regression to reach")->delimiter(',')->expected(2);
  change.add_option("--max-changes", a.max_changes, "The most features that may change");
  add_case_options(change, a);

  CLI::App& anchor = add_command(app, "anchor", "A rule that keeps each row's decision", explain::anchor, a);
  anchor.add_option("--cutoff", a.cutoff, "The decision's threshold (0.5)");
  anchor.add_option("--precision", a.precision, "That the rule must have (0.95)");
  add_case_options(anchor, a);

  CLI::App& reasons = add_command(app, "reasons", "The main adverse reasons for each row", explain::reasons, a);
  add_top(reasons, a, "The most reasons (4)");
  add_choice(reasons, "--adverse", a.adverse, "Which way of the output is bad for the case (higher)",
             {"higher", "lower"});
  add_shap_options(reasons, a);
  add_output(reasons, a);
}

constexpr int failure_status = 1;
constexpr int usage_status = 2;

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Explains a tree model's predictions.", "explain");
  Arguments arguments;
  add_row_commands(app, arguments);
  add_model_commands(app, arguments);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);  // This runs the command too.
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : usage_status;
  }
  if (!app.get_subcommands().empty()) return 0;
  std::cerr << app.help();
  return usage_status;
} catch (const explain::UsageError& error) {
  std::cerr << "explain: " << error.what() << '\n';
  return usage_status;
} catch (const std::bad_alloc&) {
  std::cerr << "explain: out of memory; choose fewer rows with --rows\n";
  return failure_status;
} catch (const std::exception& error) {
  std::cerr << "explain: " << error.what() << '\n';
  return failure_status;
}

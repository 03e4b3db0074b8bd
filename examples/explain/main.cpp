// The explain program: limpid's methods for a model file and a CSV file. docs/explain.md is its manual.
//
// This file reads the command line into `Arguments` and calls the command. Each command makes a `Job`, which opens the
// model, the data and the output, and hands out the chosen rows in blocks. Only limpid's public API is used.
#include <CLI/CLI.hpp>
#include <iostream>
#include <limpid/global/metrics.hpp>

#include "arguments.hpp"
#include "console.hpp"
#include "messages.hpp"
#include "model_file.hpp"

namespace {

using explain::Arguments;

constexpr int most_threads = 1024;  // A larger number is likely to be a typing error.

CLI::Option* add_choice(CLI::App& command, const std::string& name, std::string& value, const std::string& help,
                        const std::vector<std::string>& choices) {
  return command.add_option(name, value, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

template <class Value>
std::vector<std::string> words_of(const std::map<std::string, Value>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& [word, value] : choices) words.push_back(word);
  return words;
}

std::vector<std::string> metric_names() {
  std::vector<std::string> names;
  names.reserve(limpid::metrics::all.size());
  for (const auto& metric : limpid::metrics::all) names.emplace_back(metric.name);
  return names;
}

/// Adds the options that state what the model's file cannot.
void add_model_facts(CLI::App& command, Arguments& a) {
  command.add_option("--rounds", a.rounds, "all, best, or the number of boosting rounds to use");
  command.add_option("--missing", a.missing_value, "A value such as -999 that meant missing in training");
  add_choice(command, "--task", a.task, "What the model was trained to do", words_of(explain::task_words()));
  add_choice(command, "--unit", a.unit, "What its outputs measure", words_of(explain::unit_words()));
  command.add_option("--classes", a.classes, "The labels of its classes, in order, such as bad,good")->delimiter(',');
  command.add_flag("--codes", a.codes, "Categorical columns that it has no labels for hold its codes");
  command.add_option("--onnx-output", a.onnx_output,
                     "The name of the output to explain, where an ONNX file has several");
  command.add_option_function<std::string>(
      "--missing-text", [&a](const std::string& text) { a.missing_text = text; },
      "What stood for a missing text in training an ONNX model");
}

/// Adds the options that say how to read the data.
void add_table_facts(CLI::App& command, Arguments& a) {
  command.add_option("--label", a.label,
                     "The column of true labels, as numbers or words; or A,B,C with one for each output");
  command.add_option("--weight", a.weight, "The column of row weights");
  command.add_option("--offset", a.offset, "The column that is a term of the margin, such as the log of an exposure");
  command.add_option("--query", a.query, "The column that groups a ranker's rows");
  add_choice(command, "--decimal", a.decimal_mark, "The decimal mark, where the file leaves it open", {".", ","});
  CLI::Option* const header = command.add_flag_callback(
      "--header", [&a] { a.has_header = true; }, "The data's first line is a header, though it looks like a row");
  command.add_flag_callback("--no-header", [&a] { a.has_header = false; }, "It is a row")->excludes(header);
  command.add_flag("--allow-all-unseen", a.allow_all_unseen, "Accept a column in which the model knows no label");
  command.add_flag("--libsvm", a.libsvm, "The files are in the libsvm format, which a pipe cannot show");
  command.add_option("--first-index", a.first_index, "The index of the first column in a libsvm file, 0 or 1")
      ->check(CLI::Range(0, 1));
  command.add_option("--label-weights", a.label_weights,
                     "yes if a libsvm row that begins like 1:0.5 has a label and a weight there, no if an entry");
}

/// Adds a command with the options that apply to every command. Any other is an error unless it is added too.
CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help, void (*run)(const Arguments&),
                      Arguments& a) {
  CLI::App& command = *app.add_subcommand(name, help)->callback([run, &a] { run(a); });
  command
      .add_option("--model", a.model,
                  "A file of XGBoost, LightGBM, CatBoost, ONNX or limpid, or an exported scikit-learn model")
      ->required();
  command.add_option("--data", a.data, "A CSV file, whose columns are matched to the model by name, or a libsvm file")
      ->required();
  command.add_option("--schema", a.schema, "A JSON file of kinds, labels, groups and constraints");
  command.add_option("--rows", a.rows, "The rows to use, counted from 0, such as 3,10-19");
  add_model_facts(command, a);
  add_table_facts(command, a);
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
  command.add_option("--background", a.background, "A CSV or libsvm file of reference rows");
}

void add_top(CLI::App& command, Arguments& a, const std::string& help) {
  command.add_option("--top", a.top, help)->check(CLI::PositiveNumber);
}

CLI::Option* add_output(CLI::App& command, Arguments& a) {
  return command.add_option("--output", a.output, "Which of several outputs, from 0");
}

void add_output_or_class(CLI::App& command, Arguments& a) {
  CLI::Option* const output = add_output(command, a);
  command.add_option("--class", a.class_name, "The same, by the label of its class")->excludes(output);
}

void add_cutoff(CLI::App& command, Arguments& a) {
  command.add_option("--cutoff", a.cutoff, "The decision's threshold, in the output's unit; a classifier has its own");
}

void add_range(CLI::App& command, Arguments& a, const std::string& help) {
  command.add_option("--range", a.range, help)->delimiter(',')->expected(2);
}

void add_effort(CLI::App& command, Arguments& a, const std::string& help) {
  command.add_option("--effort", a.effort, help);
}

/// Adds the options of the commands that score the model.
void add_scoring_options(CLI::App& command, Arguments& a) {
  add_cutoff(command, a);
  add_top(command, a, "How many leading places of each query NDCG counts (all)");
  add_output_or_class(command, a);
  add_format(command, a);
}

void add_shap_options(CLI::App& command, Arguments& a, const std::vector<std::string>& scales) {
  add_format(command, a);
  add_background(command, a);
  add_seed(command, a);
  add_choice(command, "--method", a.method,
             "By default the best for the model; tree is interventional with --background",
             {"tree", "exact", "kernel", "permutation", "partition"});
  add_choice(command, "--scale", a.scale, "margin by default, if the model has one", scales);
  command.add_option("--coalitions", a.coalitions, "The budget per row of a method that estimates")
      ->check(CLI::PositiveNumber);
  command.add_option("--sample", a.sample, "Use only this many rows of the background, drawn at random")
      ->check(CLI::PositiveNumber);
}

/// Adds the options of the methods that take one row and a background.
void add_case_options(CLI::App& command, Arguments& a) {
  add_format(command, a);
  add_background(command, a);
  add_seed(command, a);
}

void add_model_commands(CLI::App& app, Arguments& a) {
  add_scoring_options(add_command(app, "quality", "Every metric that suits the model's task", explain::quality, a), a);

  CLI::App& importance = add_command(app, "importance", "How much worse the model does when each feature is shuffled",
                                     explain::importance, a);
  add_scoring_options(importance, a);
  add_choice(importance, "--metric", a.metric, "By default auc, mse, concordance or ndcg, as the task says",
             metric_names());
  importance.add_option("--repeats", a.repeats, "Shuffles per feature (10)");
  importance.add_option("--conditional", a.conditional_bins,
                        "Shuffle within this many bins of the most correlated feature");
  add_seed(importance, a);

  CLI::App& effects = add_command(app, "effects", "How the prediction follows one feature", explain::effects, a);
  effects.add_option("--feature", a.feature, "Its name")->required();
  add_choice(effects, "--method", a.method, "Partial dependence by default", {"pd", "ale"});
  add_choice(effects, "--scale", a.scale, "prediction by default", {"margin", "prediction"});
  effects.add_option("--points", a.points, "Grid points of pd (100), or bins of ale (20)");
  add_format(effects, a);
}

void add_report_command(CLI::App& app, Arguments& a) {
  CLI::App& report =
      add_command(app, "report", "One HTML page for a model's validator; --rows chooses its cases", explain::report, a);
  report.get_option("--out")->required();
  report.add_option("--by", a.by, "A feature or another column whose groups to compare; may be repeated")
      ->allow_extra_args(false);
  report.add_option("--sensitive", a.sensitive, "A feature to flag wherever it counts; may be repeated")
      ->allow_extra_args(false);
  report.add_option("--compare", a.compare, "A file like --data, from a later period");
  report.add_option("--compare-model", a.compare_model, "A challenger, in any file that --model takes");
  report.add_option("--budget", a.budget, "The most rows that the models are asked about, their tables included")
      ->check(CLI::PositiveNumber);
  report.add_option("--title", a.title, "The page's heading");
  report.add_flag("--no-cases", a.no_cases, "Tell no case, so that the page holds no row of the data")
      ->excludes("--rows");
  report.add_option("--adverse", a.adverse, "The label of the class that is bad for a case")->excludes("--no-cases");
  add_cutoff(report, a);
  add_output_or_class(report, a);
  add_background(report, a);
  add_seed(report, a);
}

void add_row_commands(CLI::App& app, Arguments& a) {
  CLI::App& predict =
      add_command(app, "predict", "The model's raw score and prediction for each row", explain::predict, a);
  add_format(predict, a);

  CLI::App& shap = add_command(app, "shap", "Each feature's contribution to each row", explain::shap, a);
  add_shap_options(shap, a, {"margin", "prediction", "loss"});
  add_choice(shap, "--loss", a.loss, "For --scale loss; by default as the task says", {"log_loss", "squared_error"});
  shap.add_flag("--mean", a.mean, "For --scale loss: only the mean over the rows, which is below 0 for what helps");
  shap.add_flag("--interactions", a.interactions, "Also the interaction value of each pair (tree and exact)");
  add_top(shap, a, "How many contributions the text shows (10)");

  CLI::App& lime = add_command(app, "lime", "The model's slopes near each row", explain::lime, a);
  lime.add_option("--samples", a.samples, "Per row (5000)");
  add_top(lime, a, "How many features the surrogate may use (all)");
  add_output_or_class(lime, a);
  add_case_options(lime, a);

  CLI::App& change =
      add_command(app, "counterfactual", "A small change that turns each row's decision", explain::counterfactual, a);
  add_cutoff(change, a);
  change.add_option("--fixed", a.fixed, "Features that must not change, such as A,B")->delimiter(',');
  change
      .add_option("--at-most", a.at_most, "A,B[,FACTOR[,OFFSET]] keeps A at most FACTOR * B + OFFSET; may be repeated")
      ->allow_extra_args(false);
  change.add_option("--class", a.class_name, "The label of the class to reach; any other one by default");
  add_range(change, a, "LOW,HIGH for the output to reach, in place of a class");
  change.add_option("--max-changes", a.max_changes, "The most features that may change");
  change.add_option("--change-cost", a.change_cost, "What each changed feature adds to the distance (1)");
  add_effort(change, a, "The most work on proving that a tree model's answer is the cheapest (50000000); 0 for none");
  add_output(change, a);
  add_case_options(change, a);

  CLI::App& anchor = add_command(app, "anchor", "A rule that keeps each row's decision", explain::anchor, a);
  add_cutoff(anchor, a);
  add_range(anchor, a, "LOW,HIGH for the output to stay within, in place of a class");
  anchor.add_option("--precision", a.precision, "That the rule must have (0.95)");
  add_output_or_class(anchor, a);
  add_case_options(anchor, a);

  CLI::App& reasons = add_command(app, "reasons", "The main adverse reasons for each row", explain::reasons, a);
  add_top(reasons, a, "The most reasons (4)");
  reasons.add_option("--adverse", a.adverse, "The label of the class that is bad for a case, or higher or lower");
  add_shap_options(reasons, a, {"margin", "prediction"});
  add_output_or_class(reasons, a);
}

/// Adds a command with the options that every proof takes.
CLI::App& add_proof(CLI::App& app, const std::string& name, const std::string& help, void (*run)(const Arguments&),
                    Arguments& a) {
  CLI::App& command = add_command(app, name, help, run, a);
  command.add_flag("--within-data", a.within_data, "Only rows within each column's range in the data; by default, all");
  command.add_option("--limit", a.limits, "Only rows with these values: age 18..65, age 18..,missing or home own,rent")
      ->type_name("NAME VALUES");
  add_effort(command, a, "The most work on a proof, in visits to the trees' nodes (500000000, about a second)");
  add_output_or_class(command, a);
  add_format(command, a);
  return command;
}

void add_proof_commands(CLI::App& app, Arguments& a) {
  CLI::App& verify =
      add_proof(app, "verify", "Proves that a tree model only goes one way as a feature rises", explain::verify, a);
  verify.add_option("--feature", a.feature, "Its name")->required();
  add_choice(verify, "--direction", a.direction, "The way that the prediction must go", {"rising", "falling"})
      ->required();
  verify.add_flag("--strict", a.strict, "Exit with status 3 unless it holds");

  CLI::App& range =
      add_proof(app, "output-range", "The least and the greatest prediction of a tree model", explain::output_range, a);
  range.add_option("--around", a.around, "One range for each row, whose numbers may move by this share, such as 0.02")
      ->excludes("--within-data");

  CLI::App& effect = add_proof(app, "largest-effect", "The most that some features can move a tree model's prediction",
                               explain::largest_effect, a);
  effect.add_option("--feature", a.features, "Their names, such as A,B")->delimiter(',')->required();
  for (CLI::App* const command : {&verify, &range, &effect}) {
    add_choice(*command, "--scale", a.scale, "prediction by default", {"margin", "prediction"});
  }

  CLI::App& reason =
      add_proof(app, "sufficient-reason", "The values that guarantee a tree model's decision on each row",
                explain::sufficient_reason, a);
  add_cutoff(reason, a);
  add_range(reason, a, "LOW,HIGH for the output to stay within or outside, in place of a class");
  add_background(reason, a);
}

constexpr int failure_status = 1;
constexpr int usage_status = 2;
constexpr int not_proved_status = 3;

}  // namespace

int main(int argc, char** argv) try {
#ifdef _WIN32
  static const explain::Utf8Console console;  // It is static so as to outlive the handlers below.
#endif
  CLI::App app("Explains a model's predictions.", "explain");
  Arguments arguments;
  add_row_commands(app, arguments);
  add_model_commands(app, arguments);
  add_report_command(app, arguments);
  add_proof_commands(app, arguments);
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
} catch (const explain::NotProved& error) {
  std::cerr << "explain: " << error.what() << '\n';
  return not_proved_status;
} catch (const limpid::Error& error) {
  const std::string message = explain::in_command_line_words(error.what());
  std::cerr << "explain: " << message << '\n';
  return message.find(" does not apply ") == std::string::npos ? failure_status : usage_status;
} catch (const std::bad_alloc&) {
  std::cerr << "explain: out of memory; choose fewer rows with --rows\n";
  return failure_status;
} catch (const std::exception& error) {
  std::cerr << "explain: " << error.what() << '\n';
  return failure_status;
}

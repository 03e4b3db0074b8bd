// Runs explain and the loan service on models that are more than trees.
#include <limpid/io/csv.hpp>

#include "support/programs.hpp"

namespace {

std::filesystem::path pipeline_rows() { return source_file("tests/data/pipelines/rows.csv"); }

Outcome explain_pipeline(const std::string& command, const std::string& name, const std::string& options = "") {
  const std::filesystem::path model = source_file("tests/data/pipelines") / (name + ".json");
  return run_program(
      "explain", command + " --model" + in_shell_quotes(model) + "--data" + in_shell_quotes(pipeline_rows()) + options);
}

void check_usage_error(const Outcome& outcome, const std::string& words) {
  CHECK(outcome.status == 2);
  CHECK_THAT(outcome.err, says(words));
}

}  // namespace

TEST_CASE("explain picks the SHAP method and the scale that suit each kind of model", "[examples]") {
  struct Kind {
    std::string name;
    std::string method;
    bool has_margin;
  };
  const Kind kind = GENERATE(Kind{"forest", "TreeSHAP", true}, Kind{"isotonic", "TreeSHAP", true},
                             Kind{"logistic", "Linear SHAP", true}, Kind{"pca", "Exact SHAP", true},
                             Kind{"sigmoid_folds", "TreeSHAP", false});
  CAPTURE(kind.name);
  const auto predicted = explain_pipeline("predict", kind.name, "--format json").json();
  const Matrix own_answers = limpid::read_csv(pipeline_rows(), limpid::Schema::named({kind.name})).data;
  CHECK(gap(to_matrix(predicted["prediction"]), own_answers) < 1e-9);
  REQUIRE(predicted.contains("raw") == kind.has_margin);

  const auto explained = explain_pipeline("shap", kind.name, "--rows 1 --format json").json();
  CHECK(explained["method"] == kind.method);
  CHECK(explained["features"] == nlohmann::json({"income", "home", "age", "grade"}));
  const double total = to_matrix(explained["values"]).sum() + explained["base_value"][0].get<double>();
  CHECK_THAT(total, WithinAbs(predicted[kind.has_margin ? "raw" : "prediction"][1][0].get<double>(), 1e-9));
}

TEST_CASE("explain shap gives each row's loss, and their mean", "[examples]") {
  const std::string options = "--scale loss --label benign --rows 3,0-1 --sample 4 --coalitions 130 --format json";
  const auto rows = explain_tumours("shap", options).json();
  const auto mean = explain_tumours("shap", options + " --mean").json();
  const auto quality = explain_tumours("quality", "--label benign --rows 3,0-1 --format json").json();
  const auto log_loss = quality["metrics"]["log_loss"].get<double>();
  CHECK(rows["scale"] == "loss");
  CHECK_THAT(to_matrix(rows["values"]).sum() + to_matrix(rows["row_base_values"]).sum(), WithinAbs(3 * log_loss, 1e-9));
  CHECK_THAT(to_matrix(mean["values"]).sum() + mean["base_value"][0].get<double>(), WithinAbs(log_loss, 1e-9));
  check_usage_error(explain_tumours("shap", "--scale loss"), "needs --label");
  check_usage_error(explain_tumours("shap", "--mean"), "without --scale loss");
}

TEST_CASE("Every command of explain works on a linear model and on a mean", "[examples]") {
  const std::string name = GENERATE(as<std::string>(), "logistic", "sigmoid_folds");
  for (const char* command : {"reasons --adverse lower --rows 0", "lime --samples 200 --rows 0", "anchor --rows 0",
                              "counterfactual --rows 0", "effects --feature home", "report --out /dev/stdout"}) {
    const Outcome outcome = explain_pipeline(command, name);
    CAPTURE(name, command, outcome.err);
    CHECK(outcome.status == 0);
  }
  CHECK_THAT(explain_pipeline("shap", name, "--rows 0 --format csv").err, says("the contributions are by"));
}

TEST_CASE("explain refuses what needs trees or a margin where there is none", "[examples]") {
  check_usage_error(explain_pipeline("shap", "logistic", "--method tree"), "leave --method out");
  check_usage_error(explain_pipeline("shap", "logistic", "--interactions"), "--method exact");
  check_usage_error(explain_pipeline("shap", "logistic", "--coalitions 50"), "--coalitions");
  check_usage_error(explain_pipeline("shap", "logistic", "--seed 3"), "--seed");
  check_usage_error(explain_pipeline("predict", "logistic", "--offset age"), "--offset");
  check_usage_error(explain_pipeline("shap", "sigmoid_folds", "--scale margin"), "no raw score");
  CHECK_THAT(explain_pipeline("predict", "logistic", "--rounds 3").err, says("--rounds"));
  CHECK(explain_pipeline("shap", "forest", "--rows 0 --interactions").status == 0);
}

TEST_CASE("explain names CatBoost's hashed labels by the words of the data and the background", "[examples]") {
  const std::filesystem::path rows = source_file("tests/data/catboost/rows.csv");
  const TemporaryFolder folder;
  const std::string one_row =
      folder.add("one.csv", "income,job,owner,age,city,planet,amount\n0.1,juggler,yes,69,Kyiv,Earth,0.6\n");
  const std::string files =
      " --model" + in_shell_quotes(source_file("tests/data/catboost/combinations.cbm")) + "--data " + one_row;
  const std::string background = " --background" + in_shell_quotes(rows);
  const Outcome explained = run_program("explain", "shap" + files + background + "--sample 5");
  CHECK_THAT(explained.out, says("juggler") && says("Kyiv"));
  CHECK_THAT(explained.out, !says("(label #") && !says("(unseen)"));
  const auto changed = run_program("explain", "counterfactual" + files + background + "--format json").json();
  const auto alone = run_program("explain", "predict" + files + " --format json").json();
  CHECK(changed["results"][0]["before"] == alone["prediction"][0]);
  CHECK_THAT(changed.dump(), !says("(label #"));
}

TEST_CASE("The loan service answers in the table's own words", "[examples][showcases]") {
  const std::filesystem::path folder = source_file("examples/data/loans");
  const Outcome outcome =
      run_program("loan_service", in_shell_quotes(folder / "pipeline.json") + in_shell_quotes(folder / "loans.csv") +
                                      in_shell_quotes(folder / "applications.csv"));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.out, says("Accepted") && says("Refused") && says("Job is partime") && says("Records is yes"));
  CHECK_THAT(outcome.out, says("The prediction goes from"));
}

// What explain does with classes, weights, offsets and queries, for each task.
#include <limpid/report/sheet.hpp>
#include <sstream>

#include "support/programs.hpp"

namespace {

/// Returns a situation's whole report.
std::string report_on(const std::string& situation, const std::string& options) {
  const TemporaryFolder folder;
  const Outcome outcome =
      explain_situation("report", situation, options + " --out" + in_shell_quotes(folder.path() / "report.html"));
  CAPTURE(situation, outcome.err);
  REQUIRE(outcome.status == 0);
  return read_text(folder.path() / "report.html");
}

/// Returns the first text after this name in a report's tables and lists of facts, or "".
std::string report_entry(const std::string& page, const std::string& name) {
  std::size_t at =
      std::min({page.find('>' + name + "</dt>"), page.find('>' + name + "</th><td"), page.find('>' + name + "</td>")});
  if (at == std::string::npos) return "";
  for (at += 1 + name.size(); page[at] == '<';) at = page.find('>', at) + 1;
  return page.substr(at, page.find('<', at) - at);
}

/// Returns the feature that comes first in the table of features, among a, b and c.
char most_important(const std::string& page) {
  const std::string_view table = std::string_view(page).substr(page.find("id=\"feature-table\""));
  const auto place = [&](char name) { return table.find(std::string(">") + name + "</a>"); };
  return std::min({'a', 'b', 'c'}, [&](char first, char second) { return place(first) < place(second); });
}

/// Returns a number that the training library gave for a situation's first check.
double library_figure(const std::string& situation) {
  return read_json(situation_folder(situation) / "expected.json")["checks"][0]["values"];
}

std::vector<std::string> situation_lines(const std::string& situation) {
  std::istringstream text(read_text(situation_folder(situation) / "rows.csv"));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

}  // namespace

TEST_CASE("explain report scores classes as classes, whatever their labels", "[examples]") {
  const auto [situation, options, classes, shown] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"classes-1-2", "", "1 and 2", "probability of class 2"},
       {"classes-1-2-3", "--class 3", "1, 2 and 3", "probability of class 3"},
       {"classes-words", "", "bad and good", "probability of good"},
       {"multilabel", "--output 1", "", "probability (output 1)"}}));
  const std::string page = report_on(situation, "--label y --rows 0 " + options);
  CAPTURE(situation);
  CHECK_THAT(std::stod(report_entry(page, "AUC")), WithinAbs(library_figure(situation), 1e-3));
  CHECK(report_entry(page, "R²").empty());
  CHECK(report_entry(page, "Classes") == classes);
  CHECK(report_entry(page, "Shown") == shown);
  CHECK(most_important(page) == 'a');
  CHECK_THAT(page, says("What keeps the decision"));
}

TEST_CASE("explain report gives the accuracy at the cutoff that was asked for", "[examples]") {
  const std::string page = report_on("quality-at-a-cutoff", "--label y --cutoff 0.1 --rows 0");
  CHECK(report_entry(page, "Accuracy") == limpid::format_number(library_figure("quality-at-a-cutoff"), 3));
  CHECK(report_entry(page, "Cutoff") == "0.1");
}

TEST_CASE("explain report takes log-odds for a classifier's, and parts its classes at 0", "[examples]") {
  const std::string page = report_on("log-odds-output", "--rows 138");
  CHECK(report_entry(page, "Task") == "binary");
  CHECK(report_entry(page, "Cutoff") == "0");
  CHECK_THAT(report_entry(page, "Shown"), says("log-odds"));
  CHECK_THAT(page, says("What keeps the decision"));
}

TEST_CASE("explain report scores rankers and survival models by order, and gives them no decision", "[examples]") {
  const std::string ranking = report_on("ranking", "--label y --query query");
  const std::string survival = report_on("survival", "--label y");
  CHECK(!report_entry(ranking, "NDCG").empty());
  CHECK(!report_entry(survival, "Concordance").empty());
  for (const std::string& page : {ranking, survival}) {
    CHECK(report_entry(page, "MSE").empty());
    CHECK(most_important(page) == 'a');
    CHECK_THAT(page, !says("What keeps the decision"));
  }
  CHECK_THAT(explain_situation("report", "ranking", "--label y --out /dev/null").err, says("--query"));
}

TEST_CASE("explain report takes a forest of rates for a regression, whether or not its file says so", "[examples]") {
  const TemporaryFolder folder;
  const limpid::Tree step{.nodes = {{.feature = 0, .threshold = 0.5, .left = 1, .right = 2}, {}, {}},
                          .values = {0, 0.2, 0.8}};
  limpid::EnsembleParts parts{.features = 1, .trees = {step}};
  parts.meaning.task = GENERATE(limpid::Task::unknown, limpid::Task::regression);
  limpid::save_model(limpid::TreeEnsemble(parts), folder.path() / "model.json");
  const Outcome outcome = run_program("explain", "report --label rate --out /dev/stdout --model" +
                                                     in_shell_quotes(folder.path() / "model.json") + "--data " +
                                                     folder.add("rows.csv", "a,rate\n0,0.1\n0,0.3\n1,0.7\n1,0.9\n"));
  CAPTURE(outcome.err);
  CHECK(std::stod(report_entry(outcome.out, "MSE")) == 0.01);
  CHECK(report_entry(outcome.out, "Cutoff").empty());
  CHECK_THAT(outcome.out, !says("What keeps the decision"));
}

TEST_CASE("explain takes a class by its own label", "[examples]") {
  const auto first_result = [](const std::string& command, const std::string& options) {
    return explain_situation(command, "classes-1-2-3", "--rows 0 --format json " + options).json()["results"][0];
  };
  for (const char* options : {"--label y --class 2", "--classes low,mid,high --class mid"}) {
    const auto after = first_result("counterfactual", options)["after"].get<std::vector<double>>();
    CHECK(std::max_element(after.begin(), after.end()) - after.begin() == 1);
    CHECK(first_result("lime", options)["slopes"] == first_result("lime", "--output 1")["slopes"]);
  }
  CHECK(first_result("lime", "--label y --class 2")["meaning"]["class"] == "2");
  CHECK_THAT(explain_situation("lime", "classes-1-2-3", "--class mid").err, says("--classes"));
  CHECK_THAT(explain_situation("counterfactual", "classes-1-2-3", "--class 3").err, says("--class"));
  CHECK_THAT(explain_situation("lime", "classes-1-2-3", "--classes 0,1,2 --label y --class 2").err, says("y holds it"));
  CHECK(explain_situation("lime", "classes-words", "--label y --class bad").status == 2);
}

TEST_CASE("explain reasons asks which class is adverse, and gives the worst case its reasons", "[examples]") {
  CHECK_THAT(explain_situation("reasons", "classes-words", "--label y").err, says("--adverse"));
  // Row 0 is bad, because of a.
  const auto reasons = [](const std::string& options) {
    return explain_situation("reasons", "classes-words", "--rows 0 --format json " + options)
        .json()["results"][0]["reasons"];
  };
  CHECK(reasons("--label y --adverse bad")[0]["code"] == "a");
  CHECK(reasons("--classes bad,good --adverse bad") == reasons("--adverse lower"));
  CHECK(reasons("--classes bad,good --class good --adverse lower") == reasons("--adverse lower"));
  CHECK(reasons("--label y --adverse good").empty());
}

TEST_CASE("explain reasons stops where the table shows labels that the model's file lacks", "[examples]") {
  const std::string situation = GENERATE("classes-words", "classes-1-2");
  const Outcome outcome = explain_situation("reasons", situation, "--rows 0");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, says("column 'y'") && says("--classes") && says("--adverse"));
  CHECK(explain_situation("reasons", situation, "--rows 0 --adverse higher").status == 0);
}

TEST_CASE("Without labels anywhere, explain reasons says what it assumes, and a number is no label", "[examples]") {
  // The outcome gives way to two words that have nothing to do with it.
  const TemporaryFolder folder;
  std::string rows = "a,b,c,office\n";
  const std::vector<std::string> lines = situation_lines("classes-words");
  for (std::size_t row = 1; row < lines.size(); ++row) {
    rows += lines[row].substr(0, lines[row].rfind(',')) + (row % 2 == 0 ? ",north\n" : ",south\n");
  }
  const std::string data = folder.add("rows.csv", rows);
  const auto reasons = [&](const std::string& options) {
    return explain_situation("reasons", "classes-words", "--rows 0 " + options, data);
  };
  CHECK_THAT(reasons("").out, says("assumed to be adverse: the second class") && says("the option 'adverse'") &&
                                  says("No contribution leads toward") && !says("No contribution is adverse"));
  CHECK(reasons("--format json").json()["results"][0]["assumed_adverse"] == "the second class");
  CHECK_THAT(reasons("--format csv").err, says("assumed"));
  CHECK_THAT(reasons("--adverse higher").out, says("No contribution is adverse") && !says("assumed"));
  CHECK_THAT(reasons("--adverse 1").err, says("--classes"));

  const auto of_three = [&](const std::string& command, const std::string& options) {
    return explain_situation(command, "classes-1-2-3", "--rows 0 " + options, data);
  };
  CHECK_THAT(of_three("lime", "--class 1").err, says("--classes") && says("--output"));
  CHECK_THAT(of_three("counterfactual", "--class 1").out, says("target class: the second class") && !says("class 1"));
  CHECK_THAT(of_three("counterfactual", "--classes 1,2,3 --class 2").out, says("target class: 2"));
  CHECK_THAT(of_three("anchor", "").out, says("the first class") && !says("class 0"));
  CHECK_THAT(explain_situation("counterfactual", "classes-1-2-3", "--class 1").err, says("'y' seems to: 1,2,3"));
}

TEST_CASE("explain --weight counts a row as if it were repeated", "[examples]") {
  const std::vector<std::string> lines = situation_lines("classes-words");
  std::string weighted = lines[0] + ",w\n";
  std::string repeated = lines[0] + '\n';
  for (std::size_t row = 1; row < lines.size(); ++row) {
    weighted += lines[row] + ',' + std::to_string(row % 3) + '\n';
    for (std::size_t copy = 0; copy < row % 3; ++copy) repeated += lines[row] + '\n';
  }
  const TemporaryFolder folder;
  const std::tuple<std::string, std::string> run =
      GENERATE(table<std::string, std::string>({{"quality", "/metrics/log_loss"},
                                                {"importance --repeats 2", "/baseline"},
                                                {"shap --rows 0 --method exact", "/values"},
                                                {"shap --rows 0 --sample 1000", "/values"},
                                                {"lime --rows 0 --samples 200", "/results/0/contributions"},
                                                {"anchor --rows 0", "/results/0/coverage"}}));
  const std::string& command = std::get<0>(run);
  const std::string& key = std::get<1>(run);
  const auto answer = [&](const std::string& rows, const std::string& options) {
    const nlohmann::json document =
        explain_situation(command, "classes-words", "--label y --format json " + options, folder.add("rows.csv", rows))
            .json();
    return to_matrix(nlohmann::json::array({document[nlohmann::json::json_pointer(key)]}));
  };
  CAPTURE(command);
  CHECK(gap(answer(weighted, "--weight w"), answer(repeated, "")) < 1e-12);
}

TEST_CASE("With --offset, SHAP values add up and a counterfactual keeps the offset", "[examples]") {
  const std::string options = "--offset log_exposure --format json --rows 0-3 ";
  const Vector theirs =
      to_matrix(read_json(situation_folder("exposure") / "expected.json")["checks"][0]["values"]).topRows(4);
  for (const char* method : {"", "--sample 20", "--method exact --sample 20"}) {
    const nlohmann::json shap = explain_situation("shap", "exposure", options + method).json();
    const Vector margins = to_matrix(shap["values"]).rowwise().sum().array() + shap["base_value"][0].get<double>();
    CHECK(gap(margins, theirs.array().log().matrix().eval()) < 1e-5);
    CHECK(shap["features"].back() == "log_exposure");
  }

  const limpid::Table rows = limpid::read_csv(situation_folder("exposure") / "rows.csv");
  const nlohmann::json results =
      explain_situation("counterfactual", "exposure", options + "--cutoff 15").json()["results"];
  CHECK(results[0]["status"] == "found");
  for (Index row = 0; row < 4; ++row) CHECK(results[static_cast<std::size_t>(row)]["point"][3] == rows.data(row, 3));
  CHECK(report_entry(report_on("exposure", "--offset log_exposure --cutoff 15"), "Offset") == "log_exposure");
}

TEST_CASE("A Cox model whose Hessians have gone below 0 still predicts, and gets a report", "[examples]") {
  const TemporaryFolder folder;
  nlohmann::json saved = read_json(situation_folder("survival") / "model.json");
  saved["learner"]["gradient_booster"]["model"]["trees"][0]["sum_hessian"][0] = -41.9;
  const std::string files = " --label y --model " + folder.add("model.json", saved.dump()) + " --data" +
                            in_shell_quotes(situation_folder("survival") / "rows.csv");
  CHECK(run_program("explain", "predict" + files).out == explain_situation("predict", "survival", "--label y").out);
  CHECK_THAT(run_program("explain", "shap" + files).err, says("--background"));
  CHECK(run_program("explain", "report --out /dev/null" + files).status == 0);
}

TEST_CASE("explain anchor --range keeps a regression within a band", "[examples]") {
  const std::string situation = "regression-has-no-cutoff";
  const Vector predictions = to_matrix(explain_situation("predict", situation, "--format json").json()["prediction"]);
  const double half_width = (predictions.maxCoeff() - predictions.minCoeff()) / 4;
  const std::string band =
      std::to_string(predictions[0] - half_width) + ',' + std::to_string(predictions[0] + half_width);
  const nlohmann::json rule =
      explain_situation("anchor", situation, "--rows 0 --format json --range=" + band).json()["results"][0];
  CHECK(rule["status"] == "found");
  CHECK(!rule["conditions"].empty());
  CHECK(rule["observed_precision"] >= 0.9);
}

TEST_CASE("explain words the library's errors for its command line", "[examples]") {
  const auto [command, situation, options, words] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"anchor", "regression-has-no-cutoff", "", "give --cutoff"},
       {"quality", "multilabel", "--label y", "with --output"},
       {"quality", "ranking", "--label y", "with --query"},
       {"quality", "survival", "--label y --cutoff 1", "--cutoff does not apply"},
       {"predict", "no-label-is-known", "", "--allow-all-unseen"},
       {"predict", "numbers-that-are-not-codes", "", "--codes"}}));
  const Outcome outcome = explain_situation(command, situation, options);
  CHECK_THAT(outcome.err, says(words) && !says("`") && !says("::"));
}

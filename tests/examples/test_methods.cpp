#include <sstream>

#include "support/programs.hpp"

TEST_CASE("explain importance and effects give the reference figures", "[examples]") {
  const nlohmann::json& expected = tumours().expected;
  const auto importance =
      explain_tumours("importance", "--label benign --metric auc --repeats 100 --format json").json();
  CHECK(gap(to_matrix(importance["mean"]), to_matrix(expected["auc_drop_200_repeats"]["mean"])) < 1e-3);
  CHECK(importance["sd"].size() == 30);
  const auto dependence = explain_tumours("effects", "--feature 'Worst Area' --format json").json();
  CHECK(gap(to_matrix(dependence["values"][0]), to_matrix(expected["partial_dependence"]["worst area"]["average"])) <
        1e-12);
  const auto ale = explain_tumours("effects", "--feature 'worst area' --method ale --format json").json();
  CHECK(gap(to_matrix(ale["grid"]), to_matrix(expected["ale"]["edges"])) < 1e-11);
  CHECK_THAT(explain_tumours("effects", "--feature height").err, says("no single feature named \"height\""));
}

TEST_CASE("explain shap's methods agree on the margin, and explain linear leaves", "[examples]") {
  const std::string options =
      "--format json --rows 0-2 --background" + in_shell_quotes(case_file("lgb-binary/rows.csv")) + "--method ";
  const auto values = [&](const std::string& method) {
    return to_matrix(explain_case("shap", "lgb-binary/model.txt", options + method).json()["values"]);
  };
  CHECK(gap(values("exact"), values("tree")) < 1e-12);
  CHECK(gap(values("kernel"), values("tree")) < 1e-12);
  const auto orders = explain_case("shap", "lgb-binary/model.txt", options + "permutation").json();
  const Matrix errors = (to_matrix(orders["values"]) - values("tree")).cwiseAbs();
  CHECK((errors - 4 * to_matrix(orders["standard_errors"])).maxCoeff<Eigen::PropagateNaN>() <= 1e-12);
  CHECK(gap(values("partition --coalitions 5").rowwise().sum(), values("tree").rowwise().sum()) < 1e-12);
  CHECK_THAT(explain_case("shap", "lgb-linear/model.txt", "--method tree").err, says("linear leaves"));
  CHECK(explain_case("shap", "lgb-linear/model.txt", "--rows 0 --format json").json()["values"].size() == 1);
  CHECK(explain_case("shap", "lgb-linear/model.txt", "--method kernel --rows 0 --format json")
            .json()["standard_errors"]
            .size() == 1);
}

TEST_CASE("A row's result does not depend on the other rows or the threads", "[examples]") {
  const std::string command = GENERATE(as<std::string>(), "lime", "counterfactual", "anchor", "reasons");
  const auto alone =
      explain_tumours(command, "--format json --threads 1 --rows 3" + against_training_rows()).json()["results"];
  const auto among = explain_tumours(command, "--format json --rows 1-4" + against_training_rows()).json()["results"];
  REQUIRE(alone.size() == 1);
  REQUIRE(among.size() == 4);
  if (command == "reasons") {
    CHECK(alone[0]["reasons"][0]["text"] == among[2]["reasons"][0]["text"]);
  } else {
    CHECK(alone[0] == among[2]);
  }
  for (const char* format : {"text", "csv"}) {
    CHECK_THAT(explain_tumours(command, "--rows 3 --format " + std::string(format)).out, says("worst"));
  }
}

TEST_CASE("explain counterfactual obeys each --at-most, and says how to write one", "[examples]") {
  const std::string relations = "--at-most 'mean area,worst area,0.5' --at-most 'mean radius,worst radius,-1,30'";
  const auto result = explain_tumours("counterfactual", "--format json --rows 3 " + relations + against_training_rows())
                          .json()["results"][0];
  const Vector point = to_matrix(result["point"]);
  const auto value = [&](const char* name) { return point[tumours().feature(name)]; };
  CHECK(result["status"] == "found");
  CHECK(value("mean area") <= 0.5 * value("worst area"));
  CHECK(value("mean radius") + value("worst radius") <= 30 + 1e-13);
  CHECK_THAT(explain_tumours("counterfactual", "--at-most 'mean area'").err, says("needs two features"));
  CHECK_THAT(explain_tumours("counterfactual", "--at-most 'mean area,worst area,half'").err,
             says("'half' where a number"));
}

TEST_CASE("explain counterfactual obeys --fixed and a schema file, and names a misspelt key", "[examples]") {
  const TemporaryFolder folder;
  const std::string schema = folder.add(
      "schema.json",
      R"({"features": {"Worst Perimeter": {"direction": "falling"}, "worst radius": {"lower": 18, "step": 0.5}}})");
  const auto result =
      explain_tumours("counterfactual", "--format json --rows 3 --cutoff 0.3 --fixed 'worst area,mean area' --schema " +
                                            schema + against_training_rows())
          .json()["results"][0];
  const Vector point = to_matrix(result["point"]);
  const auto change = [&](const char* name) {
    return point[tumours().feature(name)] - tumours().test.data(3, tumours().feature(name));
  };
  CHECK(result["status"] == "found");
  CHECK(tumours().forest.predict(point)(0, 0) < 0.3);
  CHECK(change("worst area") == 0);
  CHECK(change("worst perimeter") <= 0);
  const double radius = point[tumours().feature("worst radius")];
  CHECK(radius >= 18);
  CHECK(std::fmod(radius, 0.5) == 0);
  CHECK_THAT(explain_tumours("counterfactual",
                             "--schema " + folder.add("typo.json", R"({"features": {"worst area": {"fixd": true}}})"))
                 .err,
             says("the key \"fixd\" is not one of"));
}

TEST_CASE("explain report works on every kind of model", "[examples]") {
  const TemporaryFolder folder;
  const std::string out = " --out " + folder.add("report.html", "");
  CHECK(explain_tumours("report", "--label benign" + out).status == 0);
  CHECK_THAT(read_text(folder.path() / "report.html"), says("auc") && says("What keeps the decision"));
  for (const char* model : {"lgb-multiclass-categorical/model.txt", "lgb-linear/model.txt",
                            "xgb2-vector-leaves/model.json", "xgb-binary-ubj/model.ubj"}) {
    const Outcome outcome = explain_case("report", model, out);
    CAPTURE(model, outcome.err);
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("The demo prints the published figures and writes its report", "[examples][showcases]") {
  const TemporaryFolder folder;
  const Outcome demo = run_program("demo", folder.add("report.html", ""));
  REQUIRE(demo.status == 0);
  for (const char* figure :
       {"8992 nodes; 137 of 143 right; AUC 0.994; the patient 0.888", "21 of 435", "mean perimeter at 0.998",
        "from 0.662 to 0.489", "from 0.653 to 0.530", "ALE falls by 0.209", "0.350, 0.050, 0.280",
        "points -0.229\n  worst radius -0.144\n  worst texture -0.075\n  mean smoothness -0.009",
        "base 0.626, sum 0.262\n  worst area 0.070\n  worst perimeter 0.059\n  worst concave points 0.052",
        "0.052\n  mean concave points -0.047",
        "worst area 0.072\n  worst perimeter 0.070\n  worst concave points 0.055", "0.775 0.691 0.575 0.513 0.474",
        "Four quartiles fall short", "No change within the constraints", "values guarantee the decision"}) {
    CHECK_THAT(demo.out, says(figure));
  }
  const auto after = [&](const std::string& words) {
    return std::stod(demo.out.substr(demo.out.find(words) + words.size()));
  };
  CHECK(after("accuracy ") >= 0.94);
  CHECK(after(", AUC ") >= 0.99);
  CHECK_THAT(after("the radius has "), WithinAbs(0.31, 0.04));
  CHECK_THAT(after("the perimeter, "), WithinAbs(0.04, 0.02));
  CHECK_THAT(after("per SD\n  worst area "), WithinAbs(-0.066, 0.003));
  CHECK_THAT(after("R squared "), WithinAbs(0.60, 0.02));
  CHECK_THAT(after("from the background "), WithinAbs(0.63, 0.02));
  CHECK_THAT(after("quartile bins "), WithinAbs(0.08, 0.02));
  CHECK_THAT(after("with SHAP for "), WithinAbs(40, 3));
  CHECK_THAT(after("slopes, but "), WithinAbs(89, 3));
  CHECK_THAT(read_text(folder.path() / "report.html"), says("The patient"));
}

TEST_CASE("The five fields lead with the features that their rules use", "[examples][showcases]") {
  const std::string out = run_program("five_fields").out;
  const auto ranking = [&](const std::string& field) {
    std::istringstream lines(out.substr(out.find("accuracy\n", out.find(field))));
    std::string line;
    std::getline(lines, line);  // This is the end of the table's heading.
    std::string names;
    for (int rank = 0; rank < 5 && std::getline(lines, line); ++rank) {
      const std::string name_column = line.substr(8, 29);
      names += name_column.substr(0, name_column.find_last_not_of(' ') + 1) + ';';
    }
    return names;
  };
  CHECK(ranking("Chemistry").starts_with("proline;flavanoids;alcohol;"));
  CHECK(ranking("Manufacturing") == "speed;gap;current;gas flow;voltage;");
  CHECK(ranking("Energy") == "acetylene;hydrogen;ethylene;ethane;methane;");
  CHECK(ranking("Civil").starts_with("cement;age;water;"));
}

TEST_CASE("The credit service and the text and image examples run", "[examples][showcases]") {
  CHECK_THAT(run_program("credit_service").out,
             says("Accepted") && says("Refused") && says("No employment record") && says("debt falls from 18000"));
  const TemporaryFolder folder;
  CHECK_THAT(run_program("text_and_image", folder.path().string()).out, says("lovely") && says("top left adds 0."));
  CHECK(std::filesystem::exists(folder.path() / "image.svg"));
}

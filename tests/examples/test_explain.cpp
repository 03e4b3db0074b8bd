#include "support/programs.hpp"

TEST_CASE("explain predict and shap print the training library's numbers", "[examples]") {
  const nlohmann::json expected = read_json(case_file("lgb-multiclass-categorical/expected.json"));
  const auto predicted = explain_case("predict", "lgb-multiclass-categorical/model.txt", "--format json").json();
  const auto explained = explain_case("shap", "lgb-multiclass-categorical/model.txt", "--format json").json();
  CHECK(gap(to_matrix(predicted["raw"]), to_matrix(expected["raw"])) < 3e-11);
  CHECK(gap(to_matrix(predicted["prediction"]), to_matrix(expected["prediction"])) < 3e-11);
  CHECK(gap(to_matrix(explained["base_value"]), to_matrix(expected["base_value"])) < 3e-11);
  CHECK(gap(to_matrix(explained["values"]), to_matrix(expected["shap"])) < 3e-11);
  CHECK(explained["values"][0].size() == 3);
  CHECK(explained["scale"] == "margin");
}

TEST_CASE("explain shap gives interactions, chosen rounds and a background", "[examples]") {
  const auto pairs =
      explain_case("shap", "xgb-multi-output/model.json", "--format json --interactions --rows 0-4").json();
  CHECK(gap(to_matrix(pairs["interactions"]),
            to_matrix(read_json(case_file("xgb-multi-output/expected.json"))["interactions"])) < 4e-5);
  const auto all = explain_case("predict", "xgb-early-stopping/model.json", "--format json --rounds all").json();
  CHECK(gap(to_matrix(all["raw"]), to_matrix(read_json(case_file("xgb-early-stopping/expected.json"))["raw"])) < 6e-5);
  const auto against = explain_tumours("shap", "--format json --rows 3" + against_training_rows()).json();
  CHECK_THAT(against["base_value"][0].get<double>(),
             WithinAbs(tumours().forest.predict(tumours().train.data).mean(), 1e-12));
}

TEST_CASE("explain takes rows in the order given, in every format", "[examples]") {
  const Matrix expected = to_matrix(tumours().expected["prediction"])(std::vector{10, 11, 3}, std::array{0});
  CHECK(gap(to_matrix(explain_tumours("predict", "--format json --rows 10-11,3").json()["prediction"]), expected) <
        1e-12);
  CHECK_THAT(explain_tumours("predict", "--format csv --rows 3").out, says("row,raw,prediction\n3,0.88"));
  CHECK_THAT(explain_tumours("shap", "--format csv --rows 3").out, says("row,output,base_value,mean radius,"));
  CHECK_THAT(explain_tumours("shap", "--rows 3").out, says("row 3") && says("worst area") && says("+0.07"));
}

TEST_CASE("explain streams a file of several blocks", "[examples]") {
  const TemporaryFolder folder;
  std::string text = "level,share,count,stamp,balance,dose,flag,constant\n";
  for (int row = 0; row < 70'000; ++row) text += std::to_string(row % 7 - 3) + ",0.5,1,0,0,0,1,7\n";
  const std::string arguments = "--model" + in_shell_quotes(case_file("xgb-regression/model.json")) +
                                "--format json --data " + folder.add("rows.csv", text);
  const Matrix predicted = to_matrix(run_program("explain", "predict " + arguments).json()["prediction"]);
  CHECK(same(predicted, predicted.topRows(7).replicate(10'000, 1)));
  CHECK(same(to_matrix(run_program("explain", "predict --rows 5-69000 " + arguments).json()["raw"]),
             predicted.middleRows(5, 68'996)));
}

TEST_CASE("A failed run names the cause and leaves the output file as it was", "[examples]") {
  const TemporaryFolder folder;
  const std::string out = folder.add("out.json", "earlier result");
  const std::string bad = folder.add("bad.csv", read_text(source_file("examples/data/tumours/test.csv")) + "1,2\n");
  const Outcome outcome = explain_tumours("shap", "--out " + out, bad);
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, says("line 145 has 2 cells"));
  CHECK(read_text(out) == "earlier result");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);

  CHECK_THAT(explain_tumours("predict", "--out " + bad, bad).err, says("would replace the input"));
  CHECK_THAT(explain_tumours("predict", "--rows 143").err, says("has rows 0 to 142"));
  CHECK_THAT(explain_tumours("predict", "--rows 3-").err, says("--rows has \"3-\""));
  CHECK_THAT(explain_tumours("predict", "", "absent.csv").err, says("absent.csv: cannot open it"));
  CHECK(explain_tumours("predict", "--format xml").status == 2);
  CHECK(run_program("explain").status == 2);
}

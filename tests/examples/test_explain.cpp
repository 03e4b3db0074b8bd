#include <limpid/detail/files/path_text.hpp>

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

TEST_CASE("explain refuses an option that would have no effect", "[examples]") {
  const auto check_refused = [](const Outcome& outcome, const std::string& words) {
    CHECK(outcome.status == 2);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, says(words));
  };
  check_refused(explain_tumours("predict", against_training_rows()), "--background");
  check_refused(explain_tumours("effects", "--feature 'worst area' --seed 1"), "--seed");
  check_refused(explain_tumours("report", "--format json --out unwritten.html"), "--format");
  check_refused(explain_tumours("shap", "--top 3 --format csv"), "--top does not apply");
  check_refused(explain_tumours("shap", "--seed 1"), "--seed does not apply");
  check_refused(explain_tumours("reasons", "--coalitions 500"), "--coalitions does not apply");
  check_refused(explain_tumours("shap", "--method kernel --interactions"), "needs --method tree or exact");
  check_refused(explain_tumours("counterfactual", "--range 0,0.2 --cutoff 0.3"), "--cutoff does not apply");
  check_refused(explain_case("anchor", "lgb-multiclass-categorical/model.txt", "--cutoff 0.3"), "say with --output");
  CHECK(explain_tumours("shap", "--rows 3 --top 3 --sample 5 --seed 1").status == 0);
}

TEST_CASE("explain writes the same document on any number of threads", "[examples]") {
  const std::string command = GENERATE(as<std::string>(), "shap", "reasons");
  const std::string format = GENERATE(as<std::string>(), "text", "json", "csv");
  const Outcome alone = explain_tumours(command, "--threads 1 --rows 70-142,0-69 --format " + format);
  REQUIRE(alone.status == 0);
  const bool is_the_same =
      alone.out == explain_tumours(command, "--threads 3 --rows 70-142,0-69 --format " + format).out;
  CHECK(is_the_same);
}

TEST_CASE("explain matches a background to a nameless model by the data's names, or else by position", "[examples]") {
  const TemporaryFolder folder;
  const limpid::Tree first_is_high{.nodes = {{.feature = 0, .threshold = 0.5, .left = 1, .right = 2}, {}, {}},
                                   .values = {0, 0, 10}};
  const limpid::TreeEnsemble model(limpid::EnsembleParts{.features = 2, .trees = {first_is_high}});
  limpid::save_model(model, folder.path() / "model.json");
  const auto base_value = [&](const std::string& background) {
    return run_program("explain", "shap --format json --model" + in_shell_quotes(folder.path() / "model.json") +
                                      "--data " + folder.add("data.csv", "a,b\n1,0\n") + " --background " +
                                      folder.add("background.csv", background))
        .json()["base_value"][0];
  };
  CHECK(base_value("b,a\n0,1\n") == 10);
  CHECK(base_value("0.25,1\n") == 0);
}

TEST_CASE("explain reads and writes files whose names no single code page can spell", "[examples]") {
  const TemporaryFolder folder;
  const std::filesystem::path place = folder.path() / u8"données 数据";
  std::filesystem::create_directory(place);
  for (const char* const name : {"forest.json", "test.csv"}) {
    limpid::write_file(place / name, read_text(source_file("examples/data/tumours") / name));
  }
  const auto named = [&](const char* name) { return " '" + limpid::detail::files::path_text(place / name) + "' "; };
  const std::string files =
      "--model" + named("forest.json") + "--data" + named("test.csv") + "--out" + named("out.csv");
  CHECK(run_program("explain", "predict --rows 3 --format csv " + files).err.empty());
  CHECK_THAT(read_text(place / "out.csv"), says("3,0.88"));
}

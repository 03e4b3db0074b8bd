#include <limpid/models/narrow.hpp>

#include "support/programs.hpp"

namespace {

std::filesystem::path sparse_file(const std::string& name) { return source_file("tests/data/sparse") / name; }

Outcome explain_files(const std::string& command, const std::filesystem::path& model,
                      const std::filesystem::path& data) {
  return run_program("explain", command + " --model" + in_shell_quotes(model) + "--data" + in_shell_quotes(data));
}

/// Returns the same rows as a table with a column of labels.
std::string as_csv(const limpid::SparseTable& table, double absent) {
  const Matrix rows = limpid::to_dense(table.data, absent);
  std::string text = "y";
  for (Index j = 0; j < rows.cols(); ++j) text += ",f" + std::to_string(j);
  for (Index r = 0; r < rows.rows(); ++r) {
    text += '\n' + std::to_string(table.labels[r]);
    for (Index j = 0; j < rows.cols(); ++j) text += ',' + std::to_string(rows(r, j));
  }
  return text;
}

}  // namespace

TEST_CASE("explain gives each library's answers to a libsvm file", "[examples]") {
  const std::string name = GENERATE("xgboost.json", "lightgbm.txt", "forest.json");
  const nlohmann::json expected = read_json(sparse_file("expected.json"))[name];
  const auto answer = [&](const std::string& command) {
    return explain_files(command + " --format json", sparse_file(name), sparse_file("rows.svm")).json();
  };
  CHECK(gap(to_matrix(answer("predict")["prediction"]), to_matrix(expected["prediction"])) < 1e-6);
  CHECK(gap(to_matrix(answer("shap")["values"]), to_matrix(expected["shap"])) < 1e-6);
}

TEST_CASE("Every command answers a libsvm file as it does the same rows in a table", "[examples]") {
  const std::string command = GENERATE("quality", "importance --repeats 2", "effects --feature f3", "shap --sample 5",
                                       "lime --rows 1 --samples 200", "counterfactual --rows 1", "anchor --rows 1",
                                       "reasons --rows 1 --adverse higher");
  const TemporaryFolder folder;
  const std::filesystem::path model = sparse_file("lightgbm.txt");
  const std::string csv = folder.add("rows.csv", as_csv(limpid::read_libsvm(sparse_file("rows.svm"), 40), 0));
  CHECK(explain_files(command + " --format json", model, sparse_file("rows.svm")).json() ==
        explain_files(command + " --format json --label y", model, csv).json());
}

TEST_CASE("explain keeps to the columns that very wide trees read", "[examples]") {
  const TemporaryFolder folder;
  const std::string text = replaced(read_text(sparse_file("xgboost.json")), R"("num_feature":"40","num_target")",
                                    R"("num_feature":"1000000","num_target")");
  const std::string model = folder.add("wide.json", text);
  const std::filesystem::path rows = sparse_file("rows.svm");
  const nlohmann::json shap = explain_files("shap --format json", model, rows).json();
  const Matrix expected = to_matrix(read_json(sparse_file("expected.json"))["xgboost.json"]["shap"]);
  const std::vector<Index> columns = shap["columns"];
  REQUIRE(columns.size() < 40);
  CHECK(shap["features"].back() == "f" + std::to_string(columns.back()));
  CHECK(gap(to_matrix(shap["values"]), expected(Eigen::all, columns)) < 1e-6);

  CHECK(explain_files("counterfactual --rows 1 --fixed f999", model, rows).status == 0);
  CHECK_THAT(explain_files("effects --feature f999", model, rows).err, says("no tree reads f999"));
  const std::string page = (folder.path() / "report.html").string();
  CHECK(explain_files("report --rows 1 --out" + in_shell_quotes(page), model, rows).status == 0);
  CHECK_THAT(read_text(page), says("In truth it is"));
}

TEST_CASE("The report on a libsvm file has only its features to go by", "[examples]") {
  const std::filesystem::path rows = sparse_file("rows.svm");
  const auto report = [&](const std::string& options) {
    return explain_files("report --no-cases --budget 3000 --out /dev/null " + options, sparse_file("xgboost.json"),
                         rows);
  };
  CHECK(report("--by f3 --compare" + in_shell_quotes(rows)).status == 0);
  CHECK_THAT(report("--by branch").err, says("--by branch is no feature"));
  CHECK_THAT(report("--compare-model" + in_shell_quotes(sparse_file("lightgbm.txt"))).err,
             says("0 to one of the two models and missing to the other"));
}

TEST_CASE("explain names the option that a libsvm file needs, and refuses those that it does not", "[examples]") {
  const TemporaryFolder folder;
  const std::filesystem::path model = sparse_file("xgboost.json");
  const std::string from_one = folder.add("from_one.txt", "1 1:2 40:1\n");
  CHECK_THAT(explain_files("predict", model, from_one).err, says("--first-index 1"));
  CHECK(explain_files("predict --first-index 1", model, from_one).out ==
        explain_files("predict", model, folder.add("from_zero.svm", "1 0:2 39:1\n")).out);

  const std::string either = folder.add("either.svm", "0:2 39:1\n");
  CHECK_THAT(explain_files("predict", model, either).err, says("--label-weights yes or no"));
  CHECK(explain_files("predict --label-weights no", model, either).status == 0);
  CHECK_THAT(explain_files("quality --label-weights no", model, either).err, says("have no labels"));
  CHECK(explain_files("quality --label y", model, sparse_file("rows.svm")).status == 2);
  CHECK(explain_tumours("predict --first-index 0").status == 2);
}

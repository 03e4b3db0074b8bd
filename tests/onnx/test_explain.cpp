#include <sys/stat.h>

#include <future>

#include "../support/programs.hpp"
#include "onnx_files.hpp"

namespace {

Outcome explain_onnx(const std::string& command, const std::string& model, const std::filesystem::path& data,
                     const std::string& options = "") {
  return run_program(
      "explain", command + " --model" + in_shell_quotes(onnx_file(model)) + "--data" + in_shell_quotes(data) + options);
}

}  // namespace

TEST_CASE("explain gives an ONNX file's answers for a table with its own names", "[onnx]") {
  const std::map<std::string, std::string> tables{{"loans", "loans.csv"},
                                                  {"loans_branch", "loans.csv"},
                                                  {"svc_tensor", "matrix.csv"},
                                                  {"open_width", "matrix.csv"}};
  for (const auto& entry : tables) {
    CAPTURE(entry.first);
    const nlohmann::json result =
        explain_onnx("predict", entry.first, source_file("tests/data/onnx") / entry.second, "--rows 0-11 --format json")
            .json();
    CHECK((to_matrix(result.at("prediction")) - original_answers(entry.first)).cwiseAbs().maxCoeff() < float_gap);
  }
}

TEST_CASE("explain joins the labels of the data and the background, even from a pipe", "[onnx]") {
  // This is the first row of the loans. Alone, its labels would all have the code 0.
  const TemporaryFolder folder;
  const std::string row = folder.add(
      "row.csv", "région,late.payments,2nd loan,debt-ratio,income ($),home type\n02,3,True,0.859375,66,own\n");
  const std::string options = "--method exact --format json --background" + in_shell_quotes(onnx_loans_file());
  const nlohmann::json alone = explain_onnx("shap", "loans", row, options).json();
  const Matrix values = to_matrix(alone.at("values"));
  CHECK_THAT(values.sum() + alone.at("base_value").at(0).get<double>(),
             WithinAbs(original_answers("loans")(0, 0), float_gap));

#ifndef _WIN32
  const std::filesystem::path pipe = folder.path() / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR) == 0);
  const auto writer = std::async(std::launch::async, [&] { std::ofstream(pipe) << read_text(row); });
  CHECK(explain_onnx("shap", "loans", pipe, options).json().at("values") == alone.at("values"));
  writer.wait();
#endif
}

TEST_CASE("explain report takes ONNX files, and a label that only the later period has", "[onnx]") {
  const TemporaryFolder folder;
  std::string later = "région,late.payments,2nd loan,debt-ratio,income ($),home type\n";
  for (int i = 0; i < 50; ++i) later += "02,3,True,0.859375,66,lighthouse\n";
  const Outcome outcome =
      explain_onnx("report", "loans", onnx_loans_file(),
                   "--label status --by branch --no-cases --budget 5000 --out /dev/stdout --compare " +
                       folder.add("later.csv", later) + " --compare-model" + in_shell_quotes(onnx_file("loans")));
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  const bool names_label = outcome.out.find("lighthouse") != std::string::npos;
  CHECK(names_label);
}

TEST_CASE("explain names its own options for what an ONNX file leaves open", "[onnx]") {
  const std::filesystem::path matrix = source_file("tests/data/onnx/matrix.csv");
  CHECK_THAT(explain_onnx("predict", "two_heads", matrix).err, says("--onnx-output"));
  CHECK(explain_onnx("predict", "two_heads", matrix, "--onnx-output chance").status == 0);
  CHECK_THAT(explain_onnx("predict", "ridge", matrix, "--rounds 2").err, says("--rounds does not apply"));
  CHECK_THAT(explain_onnx("predict", "loans", matrix).err, says("debt_ratio"));
  CHECK_THAT(explain_tumours("predict", "--missing-text x").err, says("--missing-text does not apply"));

  const TemporaryFolder folder;
  CHECK_THAT(explain_onnx("predict", "xgboost", folder.add("rows.svm", "1 0:1 2:3\n")).err, says("0 or missing"));
  const std::string gap = folder.add("gap.csv", replaced(read_text(onnx_loans_file()), ",02,", ",,"));
  CHECK_THAT(explain_onnx("predict", "loans", gap).err, says("--missing-text"));
  CHECK(explain_onnx("predict", "loans", gap, "--missing-text 01").status == 0);
}

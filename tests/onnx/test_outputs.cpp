#include <limpid/shap/exact.hpp>

#include "onnx_files.hpp"

using limpid::OnnxModel;
using limpid::OutputMeaning;
using limpid::OutputUnit;
using limpid::Task;

TEST_CASE("Converted models give their estimators' answers, and say what those mean", "[onnx]") {
  const List<std::string> two{"2", "5"};
  const OutputMeaning named_chance{Task::binary, two, OutputUnit::probability};
  const OutputMeaning chance{Task::binary, {}, OutputUnit::probability};
  const OutputMeaning named_margin{Task::binary, two, OutputUnit::score, 0.0};
  const OutputMeaning margin{Task::binary, {}, OutputUnit::score, 0.0};
  const OutputMeaning forest{Task::multiclass, {"high", "low", "mid"}, OutputUnit::probability};
  const std::map<std::string, OutputMeaning> meanings{
      {"logistic", named_chance},
      {"logistic_listed", named_chance},
      {"logistic_columns", named_chance},
      {"lightgbm", named_chance},
      {"logistic_double", chance},
      {"xgboost", chance},
      {"logistic_raw", named_margin},
      {"svc", named_margin},
      {"svc_tensor", margin},
      {"linear_svc", margin},
      {"ridge_classifier", margin},
      {"forest", forest},
      {"linear_svc_three", {.task = Task::multiclass, .unit = OutputUnit::score}},
      {"questions", {.task = Task::multilabel, .unit = OutputUnit::probability}},
      {"labels", {.task = Task::multilabel}},
      {"ridge", {.task = Task::regression, .unit = OutputUnit::target}},
      {"two_targets", {}},
      {"lightgbm_regressor", {}},
      {"logits", {}}};
  const Matrix rows = onnx_matrix().data;
  for (const auto& entry : meanings) {
    CAPTURE(entry.first);
    const OnnxModel model(onnx_file(entry.first));
    CHECK(onnx_gap(model, rows, original_answers(entry.first)) < float_gap);
    CHECK(model.meaning() == entry.second);
    CHECK(model.features() == 4);
  }
}

TEST_CASE("An ONNX model states the rounding of its own precision", "[onnx]") {
  const OnnxModel doubles(onnx_file("logistic_double"));
  CHECK(onnx_gap(doubles, onnx_matrix().data, original_answers("logistic_double")) < 1e-11);
  CHECK(limpid::ModelRef(doubles).description().rounding < 1e-14);
  const OnnxModel floats(onnx_file("logistic"));
  CHECK(limpid::ModelRef(floats).description().rounding > 1e-7);
}

TEST_CASE("Two logits become the log-odds of the second class", "[onnx]") {
  const OnnxModel model(onnx_file("logits"), {.classes = {"cat", "dog"}, .unit = OutputUnit::log_odds});
  const Matrix logits = original_answers("logits");
  CHECK(onnx_gap(model, onnx_matrix().data, logits.col(1) - logits.col(0)) < float_gap);
  CHECK(model.meaning() == OutputMeaning{Task::binary, {"cat", "dog"}, OutputUnit::log_odds});
  CHECK(OnnxModel(onnx_file("logits"), {.task = Task::multilabel}).outputs() == 2);
}

TEST_CASE("A softmax turns logits into the probabilities of rival classes", "[onnx]") {
  const OnnxModel two(onnx_file("logits"), {.classes = {"cat", "dog"}, .softmax = true});
  const Matrix odds = original_answers("logits").array().exp();
  CHECK(onnx_gap(two, onnx_matrix().data, odds.col(1).cwiseQuotient(odds.rowwise().sum())) < float_gap);
  CHECK(two.meaning() == OutputMeaning{Task::binary, {"cat", "dog"}, OutputUnit::probability});

  // The logits of these two tokens are 0, 0 and 2.
  const OnnxModel three(onnx_file("tokens"), {.sizes = {2}, .softmax = true});
  const Matrix chances = Matrix{{1, 1, std::exp(2)}} / (2 + std::exp(2));
  CHECK(onnx_gap(three, Matrix{{2, 2, 1, 1}}, chances) < float_gap);
  CHECK(three.meaning() == OutputMeaning{Task::multiclass, {}, OutputUnit::probability});

  CHECK_THROWS_WITH(OnnxModel(onnx_file("logistic"), {.softmax = true}), says("probabilities already"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("svc"), {.softmax = true}), says("converted classifier"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("ridge"), {.softmax = true}), says("one number"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logits"), {.task = Task::multilabel, .softmax = true}), says("`task`"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logits"), {.unit = OutputUnit::log_odds, .softmax = true}), says("`unit`"));
}

TEST_CASE("Options add to what an ONNX file says, and cannot contradict it", "[onnx]") {
  CHECK(OnnxModel(onnx_file("xgboost"), {.classes = {"no", "yes"}}).meaning().class_of(0, 1) == "yes");
  CHECK(OnnxModel(onnx_file("ridge"), {.task = Task::ranking}).meaning() == OutputMeaning{Task::ranking});
  CHECK(OnnxModel(onnx_file("logistic_raw"), {.unit = OutputUnit::log_odds}).meaning().unit == OutputUnit::log_odds);
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logistic"), {.classes = {"5", "2"}}), says("the file has '2' and '5'"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logistic"), {.task = Task::regression}), says("a binary classifier"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logistic"), {.unit = OutputUnit::score}), says("gives probabilities"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("linear_svc"), {.unit = OutputUnit::probability}), says("runs from"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logits"), {.classes = {"a", "b", "c"}}), says("3 classes"));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("logits"), {.missing_text = ""}), says("`missing_text` does not apply"));
}

TEST_CASE("Among several outputs of numbers, one must be named", "[onnx]") {
  CHECK_THROWS_WITH(OnnxModel(onnx_file("two_heads")), says("`output` which of \"y\", \"chance\""));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("two_heads"), {.output = "z"}), says("no output \"z\""));
  CHECK_THROWS_WITH(OnnxModel(onnx_file("forest"), {.output = "output_label"}), says("does not hold numbers"));
  const OnnxModel model(onnx_file("two_heads"), {.output = "chance"});
  CHECK(onnx_gap(model, onnx_matrix().data, original_answers("two_heads")) < float_gap);
}

TEST_CASE("SHAP values of a converted linear model are its own differences from the mean", "[onnx]") {
  const limpid::Table table = onnx_matrix();
  const OnnxModel model(onnx_file("ridge"), {.schema = table.schema});
  const limpid::ShapValues shap = limpid::exact_shap(model, table.data.row(0), table.data);
  for (Index j = 0; j < model.features(); ++j) {
    Matrix pair = table.data.row(0).replicate(2, 1);
    pair(1, j) = table.data.col(j).mean();
    const Matrix answers = model.predict(pair);
    CHECK_THAT(shap(0, j), WithinAbs(answers(0, 0) - answers(1, 0), float_gap));
    CHECK(shap.players[j].name == table.schema.name(j));
  }
}

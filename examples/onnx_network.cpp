// Explains a neural network from its ONNX file.
#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/onnx.hpp>
#include <limpid/report.hpp>

int main() try {
  const std::filesystem::path data = LIMPID_SOURCE_DIR "/examples/data/tumours";
  const limpid::Table train = limpid::read_csv(data / "train.csv", {.label = "benign"});
  const limpid::OnnxModel model(data / "network.onnx", {.schema = train.schema});
  const limpid::Table test = limpid::read_csv(data / "test.csv", model, {.label = "benign"});

  const auto importance = limpid::permutation_importance(model, test.data, test.labels, limpid::metrics::auc);
  const limpid::Index leader = limpid::largest(importance.mean, 1)[0];
  std::cout << "AUC " << importance.baseline << "; it depends most on " << importance.players[leader].name << "\n\n";

  const auto patient = test.data.row(3);
  const limpid::ShapValues shap =
      limpid::shap_values(model, patient, train.data, {.coalitions = 512, .masking = {.sample = 100}});
  std::cout << limpid::contribution_table(shap, 0, patient, {}, /*top=*/5) << '\n';
  std::cout << limpid::counterfactual(model, patient, train.data).sentence() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

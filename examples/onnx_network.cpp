// Explains a neural network through ONNX Runtime: a class with a `predict` member is all that limpid needs.
#include <onnxruntime_cxx_api.h>

#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

namespace {

class Network {
 public:
  using Floats = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  explicit Network(const std::filesystem::path& file) : session_(environment_, file.c_str(), Ort::SessionOptions()) {}

  /// The parameter is a matrix, so limpid sends batches, and converts them to this type.
  Eigen::VectorXf predict(Floats& rows) {
    Eigen::VectorXf answers(rows.rows());
    const Ort::Value in = tensor_over(rows.data(), {rows.rows(), rows.cols()});
    Ort::Value out = tensor_over(answers.data(), {rows.rows(), 1});
    const char* const in_name = "measurements";
    const char* const out_name = "benign";
    session_.Run(Ort::RunOptions(), &in_name, &in, 1, &out_name, &out, 1);
    return answers;
  }

 private:
  [[nodiscard]] Ort::Value tensor_over(float* values, const std::array<std::int64_t, 2>& shape) const {
    return Ort::Value::CreateTensor(memory_, values, static_cast<std::size_t>(shape[0] * shape[1]), shape.data(),
                                    shape.size());
  }

  Ort::Env environment_;
  Ort::MemoryInfo memory_ = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  Ort::Session session_;
};

}  // namespace

int main() try {
  const std::filesystem::path data = LIMPID_SOURCE_DIR "/examples/data/tumours";
  const limpid::Table train = limpid::read_csv(data / "train.csv", {.label = "benign"});
  const limpid::Table test = limpid::read_csv(data / "test.csv", train.schema, {.label = "benign"});
  Network network(data / "network.onnx");
  const auto model = limpid::described(std::ref(network), {.schema = train.schema});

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

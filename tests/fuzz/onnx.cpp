// The libFuzzer target for OnnxModel. Random bytes would only try ONNX Runtime's parser, so the input is read as
// choices: of a file's inputs and outputs, of the options, and of rows. Only a limpid::Error may come out.
#include <cstdlib>
#include <limpid/onnx.hpp>

#include "choices.hpp"

namespace {

using limpid::Index;
using limpid::List;

std::string any_name(Choices& pick) {
  return pick.among<std::string>({"x", "a_b", "a b", "a-b", "a_b1", "1", "_1", "é", "_", "\xA9", "probabilities",
                                  "label", "class_labels", "variable", "output_label", "i0", "i1"});
}

double any_value(Choices& pick) {
  return pick.among<double>({0, 1, 2, -1, 0.5, 255, 256, 0x1p63, 1e300, limpid::missing, limpid::infinity});
}

// These write the wire format of protocol buffers. The numbers of the fields are those of onnx.proto.
std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}
std::string number(unsigned field, std::int64_t value) {
  return varint(field << 3U) + varint(static_cast<std::uint64_t>(value));
}
std::string nested(unsigned field, const std::string& bytes) {
  return varint(field << 3U | 2U) + varint(bytes.size()) + bytes;
}

/// Returns a ValueInfoProto for a tensor. The `shape` is a whole field, or empty.
std::string port(const std::string& name, int element, const std::string& shape) {
  return nested(1, name) + nested(2, nested(1, number(1, element) + shape));
}

std::string node(const std::string& operation, const std::string& from, const std::string& to) {
  return nested(1, from) + nested(2, to) + nested(4, operation);
}

int any_element(Choices& pick) { return pick.among<int>({1, 1, 1, 11, 7, 8, 9, 2, 10, 13, 16}); }

std::string any_shape(Choices& pick) {
  std::string axes;
  for (auto rank = pick.among<Index>({2, 2, 1, 3, 0}); rank > 0; --rank) {
    const auto size = pick.among<std::int64_t>({-1, 1, 1, 2, 3, 0, std::int64_t{1} << 40});
    axes += nested(1, size < 0 ? "" : number(1, size));
  }
  return nested(2, axes);
}

/// Returns a model whose outputs are its inputs, cast to any type and then changed by one operator.
std::string any_model(Choices& pick) {
  std::string graph = nested(2, "graph");
  List<std::string> inputs(1 + pick.below(3));
  for (std::string& name : inputs) {
    name = any_name(pick);
    const int element = any_element(pick);
    graph += nested(11, port(name, element, any_shape(pick)));
  }
  for (Index k = 1 + pick.below(3); k > 0; --k) {
    const std::string name = any_name(pick);
    const std::string cast = "cast" + std::to_string(k);
    const int element = any_element(pick);
    const std::string target = nested(5, nested(1, "to") + number(3, element) + number(20, 2));
    graph += nested(1, node("Cast", pick.among(inputs), cast) + target);
    const auto operation = pick.among<std::string>({"Identity", "Softmax", "Neg", "Transpose", "ReduceMax", "Log"});
    graph += nested(1, node(operation, cast, name)) + nested(12, port(name, element, ""));
  }
  return number(1, 8) + nested(2, "skl2onnx") + nested(7, graph) + nested(8, number(2, 13));
}

limpid::Matrix any_rows(Choices& pick, Index rows, Index columns) {
  return limpid::Matrix::NullaryExpr(rows, columns, [&] { return any_value(pick); });
}

limpid::OnnxOptions any_options(Choices& pick) {
  List<limpid::Feature> features(pick.below(5));
  for (limpid::Feature& feature : features) {
    feature.name = pick.below(4) == 3 ? "" : any_name(pick);
    feature.labels = pick.among<List<std::string>>({{}, {"1", "2"}, {"", "nan"}, {"True", "word"}});
    if (!feature.labels.empty()) feature.kind = limpid::Kind::categorical;
  }
  limpid::OnnxOptions options;
  options.schema = limpid::Schema(features);
  if (pick.below(4) == 3) options.sample = any_rows(pick, 2, pick.below(5));
  if (pick.below(4) == 3) options.output = any_name(pick);
  if (pick.below(4) == 3) options.task = static_cast<limpid::Task>(pick.below(9));
  if (pick.below(4) == 3) options.unit = static_cast<limpid::OutputUnit>(pick.below(6));
  if (pick.below(4) == 3) options.missing_text = "0";
  options.classes = pick.among<List<std::string>>({{}, {}, {"0", "1"}, {"a"}, {"a", "b", "c"}});
  return options;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) try {
  Choices pick({data, size});
  const limpid::OnnxFile file = limpid::OnnxFile::from_memory(any_model(pick));
  const limpid::OnnxOptions options = any_options(pick);
  const limpid::OnnxModel model(file, options);
  static_cast<void>(file.text_columns(model.schema()));
  const Index rows = 1 + pick.below(7);
  const limpid::Matrix answers = model.predict(any_rows(pick, rows, model.features()));
  if (answers.rows() != rows || answers.cols() != model.outputs()) std::abort();
  return 0;
} catch (const limpid::Error&) {
  return 0;
}

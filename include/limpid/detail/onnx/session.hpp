#pragma once
#include <onnxruntime_cxx_api.h>

#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/text/strings.hpp>

// This folder runs ONNX files. It asks the runtime what goes in and what comes out, and never looks at the graph.
//
//   session.hpp    loads a file and runs it
//   tensors.hpp    knows the types of elements, and reads the runtime's values
//   names.hpp      finds the column of a table that a converter has renamed
//   layout.hpp     lays the inputs out as the columns of one table
//   feed.hpp       turns rows of that table into the inputs' tensors
//   runner.hpp     chooses the output, and gives its numbers for any number of rows
//   probes.hpp     tries the model, to learn what the file does not declare
//   answers.hpp    concludes what the outputs mean
//   onnx_impl.hpp  defines the functions of onnx.hpp
//
// A *port* is an input or an output of the file. A *probe* is a row on which the model is tried while it is loaded.
namespace limpid::detail::onnx {

inline constexpr const char* function = "OnnxModel";

/// Protocol buffers, in which ONNX is written, hold no more. Larger models keep their weights in files beside it.
inline constexpr std::uint64_t max_onnx_bytes = (std::uint64_t{1} << 31U) - 1;

using Element = ONNXTensorElementDataType;

enum class Form {
  tensor,
  maps,     ///< A sequence with a map from class to number for each row.
  tensors,  ///< A sequence with a tensor for each of several questions.
  other,
};

struct Port {
  std::string name{};
  Form form = Form::other;
  Element element = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  List<std::int64_t> shape{};  ///< As declared, with -1 for a size that is left open. Of an output it is often wrong.
  List<std::string> axes{};    ///< The name of each size that is left open, or "".
};

[[nodiscard]] inline Port port_of(std::string name, const Ort::TypeInfo& type) {
  Port port{.name = std::move(name)};
  if (type.GetONNXType() == ONNX_TYPE_TENSOR) {
    port.form = Form::tensor;
    const Ort::ConstTensorTypeAndShapeInfo info = type.GetTensorTypeAndShapeInfo();
    port.element = info.GetElementType();
    port.shape = info.GetShape();
    for (const char* const axis : info.GetSymbolicDimensions()) port.axes.emplace_back(axis);
  } else if (type.GetONNXType() == ONNX_TYPE_SEQUENCE) {
    const Ort::TypeInfo item = type.GetSequenceTypeInfo().GetSequenceElementType();
    if (item.GetONNXType() == ONNX_TYPE_TENSOR) {
      port.form = Form::tensors;
      port.element = item.GetTensorTypeAndShapeInfo().GetElementType();
    } else if (item.GetONNXType() == ONNX_TYPE_MAP) {
      port.form = Form::maps;
      port.element = ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;  // The runtime has no sequences of other maps.
    }
  }
  return port;
}

/// Returns the runtime's message as one line.
[[nodiscard]] inline std::string reason_of(const Ort::Exception& error) {
  std::string reason(text::trimmed(error.what()));
  std::replace(reason.begin(), reason.end(), '\n', ' ');
  return reason;
}

/// Returns one of this engine's own messages without the function's name, as a part of another.
[[nodiscard]] inline std::string reason_of(const Error& error) {
  std::string_view reason = error.what();
  text::take_prefix(reason, concat("limpid::", function, ": "));
  return std::string(reason);
}

/// A loaded file. Its constructors throw complaints, for `files::reading`.
class Session {
 public:
  Session(const std::filesystem::path& path, Index threads) {
    if (const std::optional<std::uint64_t> size = files::known_size(path)) {
      std::ifstream readable;
      files::open_input(readable, path);
      // Given the path, the runtime finds weights that lie beside the file.
      load(*size, threads, path.c_str());
    } else {
      const std::string bytes = files::read_file(path);
      load(bytes.size(), threads, bytes.data(), bytes.size());
    }
  }

  Session(std::string_view bytes, Index threads) { load(bytes.size(), threads, bytes.data(), bytes.size()); }

  [[nodiscard]] const List<Port>& inputs() const { return inputs_; }
  [[nodiscard]] const List<Port>& outputs() const { return outputs_; }

  /// Returns the name of the program that wrote the file.
  [[nodiscard]] const std::string& producer() const { return producer_; }

  /// Returns the `wanted` outputs for one value of each input. Any number of threads may call it.
  /// @throws Ort::Exception
  [[nodiscard]] std::vector<Ort::Value> run(const std::vector<Ort::Value>& values, const List<Port>& wanted) const {
    const std::vector<const char*> in = names_of(inputs_);
    const std::vector<const char*> out = names_of(wanted);
    return session_.Run(Ort::RunOptions(nullptr), in.data(), values.data(), values.size(), out.data(), out.size());
  }

 private:
  [[nodiscard]] static std::vector<const char*> names_of(const List<Port>& ports) {
    std::vector<const char*> names(static_cast<std::size_t>(ports.size()));
    std::transform(ports.begin(), ports.end(), names.begin(), [](const Port& port) { return port.name.c_str(); });
    return names;
  }

  template <class... Source>
  void load(std::uint64_t bytes, Index threads, Source... source) try {
    if (bytes == 0) files::malformed("it is empty");
    if (bytes > max_onnx_bytes) files::malformed("it is larger than the limit of 2 GiB");
    Ort::SessionOptions options;
    options.SetIntraOpNumThreads(static_cast<int>(threads));
    // Errors arrive as exceptions. The runtime would print them too, and warn of every output whose shape is misstated.
    options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
    session_ = Ort::Session(environment_, source..., options);

    const Ort::AllocatorWithDefaultOptions memory;
    for (std::size_t i = 0; i < session_.GetInputCount(); ++i) {
      inputs_.push_back(port_of(session_.GetInputNameAllocated(i, memory).get(), session_.GetInputTypeInfo(i)));
    }
    for (std::size_t i = 0; i < session_.GetOutputCount(); ++i) {
      outputs_.push_back(port_of(session_.GetOutputNameAllocated(i, memory).get(), session_.GetOutputTypeInfo(i)));
    }
    producer_ = session_.GetModelMetadata().GetProducerNameAllocated(memory).get();
  } catch (const Ort::Exception& error) {
    if (error.GetOrtErrorCode() == ORT_INVALID_PROTOBUF) files::malformed("it is cut off, or is not an ONNX file");
    files::malformed("it is incomplete, or ONNX Runtime ", Ort::GetVersionString(),
                     " cannot run it: ", reason_of(error));
  }

  Ort::Env environment_;                   // The runtime keeps one for the process, and counts its users.
  mutable Ort::Session session_{nullptr};  // Running is safe from several threads, but is not declared const.
  List<Port> inputs_;
  List<Port> outputs_;
  std::string producer_;
};

}  // namespace limpid::detail::onnx

#pragma once
#include <limpid/core/model.hpp>

#include "arguments.hpp"

namespace explain {

/// Returns whether --model names an ONNX file.
[[nodiscard]] bool is_onnx(const Arguments& arguments);

/// Returns the model of such a file, with the names and the labels that --data, --background and --schema give it.
[[nodiscard]] limpid::ModelRef open_onnx(const Arguments& arguments);

}  // namespace explain

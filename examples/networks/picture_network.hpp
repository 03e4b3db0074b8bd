#pragma once
#include <limpid/onnx.hpp>
#include <limpid/shap/image_masker.hpp>

#include "lines.hpp"

namespace networks {

/// A picture is three planes of this many rows and columns: red, green and blue, each from 0 to 1.
inline constexpr limpid::Index side = 224;
inline constexpr limpid::Index channels = 3;

/// Returns ResNet-18, as a model from a picture to the probabilities of ImageNet's 1,000 classes.
inline limpid::OnnxModel picture_network(const std::filesystem::path& folder) {
  return limpid::OnnxModel(folder / "pictures.onnx",
                           {.classes = lines_of(folder / "picture_classes.txt"), .softmax = true});
}

inline limpid::Segments regions_of(const limpid::Values& picture) {
  constexpr limpid::Index count = 64;  // 250 calls cannot tell many more apart.
  return limpid::Segments::regions(picture, side, side, {.count = count, .channels_first = true});
}

}  // namespace networks

#pragma once
#include <limpid/detail/trees/predictor.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid::detail::trees {

/// Returns the predictor that all copies of the model share.
[[nodiscard]] inline const Predictor<>& predictor_of(const TreeEnsemble& model) {
  return *Access::inside(model).predictor;
}

}  // namespace limpid::detail::trees

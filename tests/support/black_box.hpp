#pragma once
#include <limpid/core/model.hpp>
#include <limpid/models/ensemble.hpp>

/// The same model, hidden from the fast paths for trees.
inline auto black_box(const limpid::TreeEnsemble& model) {
  return [model](const limpid::Matrix& rows) { return model.predict(rows); };
}

/// The same, but it still says which number it takes as missing, which decides grids and bins.
inline limpid::ModelRef box_with_marker(const limpid::TreeEnsemble& model) {
  const auto marker = limpid::ModelTraits<limpid::TreeEnsemble>::describe(model).missing_value;
  return limpid::described(black_box(model), {.missing_value = marker});
}

inline limpid::TreeEnsemble with_link(const limpid::TreeEnsemble& model, limpid::Link link) {
  limpid::EnsembleParts parts = model.parts();
  parts.link = std::move(link);
  return limpid::TreeEnsemble(parts);
}

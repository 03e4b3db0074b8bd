#pragma once
#include <limpid/models/ensemble.hpp>

/// The same model, hidden from the fast paths for trees.
inline auto black_box(const limpid::TreeEnsemble& model) {
  return [model](const limpid::Matrix& rows) { return model.predict(rows); };
}

inline limpid::TreeEnsemble with_link(const limpid::TreeEnsemble& model, limpid::Link link) {
  limpid::EnsembleParts parts = model.parts();
  parts.link = link;
  return limpid::TreeEnsemble(parts);
}

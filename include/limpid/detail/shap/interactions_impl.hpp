#pragma once
#include <algorithm>
#include <limpid/detail/keys.hpp>
#include <limpid/shap/interactions.hpp>

namespace limpid {

LIMPID_ENTRY
PairIndex::PairIndex(const char* function, Index players, List<FeaturePair> chosen)
    : kind_(chosen.empty() ? Kind::dense : Kind::chosen), players_(players), chosen_(std::move(chosen)) {
  for (FeaturePair& pair : chosen_) {
    const auto [one, other] = detail::find_pair(function, pair, Schema(), players);
    pair = {.first = std::min(one, other), .second = std::max(one, other)};
  }
  std::sort(chosen_.begin(), chosen_.end());
  chosen_.erase(std::unique(chosen_.begin(), chosen_.end()), chosen_.end());
}

LIMPID_ENTRY
PairIndex PairIndex::sparse(const char* function, Index players, List<FeaturePair> joined) {
  PairIndex index(function, players, std::move(joined));
  index.kind_ = Kind::sparse;
  return index;
}

LIMPID_ENTRY
Matrix ShapInteractions::matrix(Index row, Index output) const {
  Matrix cells(shap.features(), shap.features());
  for (Index i = 0; i < cells.rows(); ++i) {
    for (Index j = 0; j < cells.cols(); ++j) cells(i, j) = of_players(row, i, j, output);
  }
  return cells;
}

}  // namespace limpid

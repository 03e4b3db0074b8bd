#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/detail/keys.hpp>
#include <limpid/shap/values.hpp>

namespace limpid {

/// Numbers the unordered pairs that a result holds: none, all, or chosen ones.
class PairIndex {
 public:
  PairIndex() = default;

  /// Every pair, if `chosen` is empty.
  LIMPID_DEFERRED
  PairIndex(const char* function, Index players, List<FeaturePair> chosen)
      : is_complete_(chosen.empty()), players_(players), chosen_(std::move(chosen)) {
    for (FeaturePair& pair : chosen_) {
      static_cast<void>(detail::find_pair(function, pair, Schema(), players));
      pair = {std::min(pair.first, pair.second), std::max(pair.first, pair.second)};
    }
    std::sort(chosen_.begin(), chosen_.end());
    chosen_.erase(std::unique(chosen_.begin(), chosen_.end()), chosen_.end());
  }

  [[nodiscard]] bool is_complete() const { return is_complete_; }
  [[nodiscard]] Index size() const { return is_complete_ ? players_ * (players_ - 1) / 2 : chosen_.size(); }
  [[nodiscard]] const List<FeaturePair>& chosen() const { return chosen_; }

  /// Of two different players; -1 if the pair is not held.
  [[nodiscard]] Index find(Index a, Index b) const {
    const FeaturePair pair{std::min(a, b), std::max(a, b)};
    if (is_complete_) return pair.second * (pair.second - 1) / 2 + pair.first;
    const auto at = std::lower_bound(chosen_.begin(), chosen_.end(), pair);
    return at != chosen_.end() && *at == pair ? at - chosen_.begin() : -1;
  }

 private:
  bool is_complete_ = false;
  Index players_ = 0;
  List<FeaturePair> chosen_;
};

/// Shapley interaction values (Lundberg, Erion and Lee, 2018). For a row they form a symmetric matrix with half of each
/// pair's joint effect in each of its two cells and the rest on the diagonal, so that a line sums to the SHAP value.
struct ShapInteractions {
  ShapValues shap{};
  PairIndex pairs{};
  Matrix pair_values{};  ///< One row per row, each pair stored once.

  About about = shap.about;
  Players players = shap.players;

  /// Returns one cell of a row's matrix, by the features' column numbers or names.
  /// @throws InvalidArgument if only chosen pairs were computed, and this cell is not one of them.
  [[nodiscard]] double operator()(Index row, const FeatureKey& first, const FeatureKey& second,
                                  Index output = 0) const {
    return of_players(row, players.position(first), players.position(second), output);
  }

  /// Returns the same by positions in `players`.
  /// @throws InvalidArgument if only chosen pairs were computed, and this cell is not one of them.
  [[nodiscard]] double of_players(Index row, Index first, Index second, Index output = 0) const {
    double value = shap.of_player(row, first, output);
    detail::checked_index("ShapInteractions", "feature", second, shap.features());
    if (first != second) return cell(row, first, second, output);
    for (Index other = 0; other < shap.features(); ++other) {
      if (other != first) value -= cell(row, first, other, output);
    }
    return value;
  }

  LIMPID_DEFERRED
  [[nodiscard]] Matrix matrix(Index row, Index output = 0) const {
    Matrix cells(shap.features(), shap.features());
    for (Index i = 0; i < cells.rows(); ++i) {
      for (Index j = 0; j < cells.cols(); ++j) cells(i, j) = of_players(row, i, j, output);
    }
    return cells;
  }

 private:
  [[nodiscard]] double cell(Index row, Index first, Index second, Index output) const {
    const Index pair = pairs.find(first, second);
    if (pair < 0) {
      detail::fail("ShapInteractions", "the pair (", first, ", ", second,
                   ") was not among those chosen; the diagonal needs every pair");
    }
    return pair_values.data()[row * pair_values.cols() + output * pairs.size() + pair];
  }
};

}  // namespace limpid

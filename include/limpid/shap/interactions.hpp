#pragma once
#include <algorithm>
#include <limpid/shap/values.hpp>

// `ShapInteractions`, at the end, is what `TreeShap::interactions` and `exact_interactions` return. `PairIndex` is only
// needed to read its `pair_values` directly.
namespace limpid {

/// Numbers the unordered pairs of players that a result holds: none, all, or chosen ones. It knows a player by its
/// position in the result's `players`.
class PairIndex {
 public:
  /// Holds no pairs.
  PairIndex() = default;

  /// Holds the `chosen` pairs among `players` players, or every pair if none is chosen.
  /// The pairs hold positions, and not column numbers. `function` is the caller's name, for the message of an error.
  /// @throws InvalidArgument if a position is out of range or is paired with itself.
  LIMPID_ENTRY
  PairIndex(const char* function, Index players, List<FeaturePair> chosen);

  /// Holds every pair, of which only the `joined` ones can have a value other than 0. All others share the last number.
  /// It throws as the constructor does.
  LIMPID_ENTRY
  [[nodiscard]] static PairIndex sparse(const char* function, Index players, List<FeaturePair> joined);

  /// Returns whether it holds every pair.
  [[nodiscard]] bool is_complete() const { return kind_ != Kind::chosen; }

  /// Returns whether it was made by `sparse`.
  [[nodiscard]] bool is_sparse() const { return kind_ == Kind::sparse; }

  /// Returns how many numbers it gives out, which is one for each pair that it holds unless it is sparse.
  [[nodiscard]] Index size() const {
    return kind_ == Kind::dense ? pairs_among(players_) : chosen_.size() + (is_sparse() ? 1 : 0);
  }

  /// Returns the chosen or the joined pairs in the order of their numbers, each once and with its smaller position
  /// first. The list is empty if the index is complete and not sparse.
  [[nodiscard]] const List<FeaturePair>& chosen() const& { return chosen_; }
  [[nodiscard]] List<FeaturePair> chosen() const&& { return chosen_; }

  /// Returns the number of the pair of two different players, given in any order, or -1 if it is not held. A complete
  /// index that is not sparse counts (0, 1), (0, 2), (1, 2), (0, 3) and so on.
  [[nodiscard]] Index find(Index one, Index other) const {
    const FeaturePair pair{std::min(one, other), std::max(one, other)};
    if (kind_ == Kind::dense) return pairs_among(pair.second) + pair.first;
    const auto at = std::lower_bound(chosen_.begin(), chosen_.end(), pair);
    if (at != chosen_.end() && *at == pair) return at - chosen_.begin();
    return is_sparse() ? chosen_.size() : -1;
  }

 private:
  enum class Kind { chosen, dense, sparse };

  [[nodiscard]] static Index pairs_among(Index players) { return players * (players - 1) / 2; }

  Kind kind_ = Kind::chosen;
  Index players_ = 0;
  List<FeaturePair> chosen_;
};

/// Shapley interaction values (Lundberg, Erion and Lee, 2018), in the unit of the SHAP values. For a row they form a
/// symmetric matrix with half of each pair's joint effect in each of its two cells and the rest on the diagonal, so
/// that a line of the matrix sums to the player's SHAP value.
///
/// Every look-up throws `InvalidArgument` for a row, feature or output that the result does not have. Where only chosen
/// pairs were computed it also throws for any other pair, and for the diagonal, which needs them all.
struct ShapInteractions {
  ShapValues shap{};  ///< The SHAP values of the same rows.
  PairIndex pairs{};  ///< Which pairs there are values for.
  /// One row for each row of the data. Half of the joint effect of the players at two positions is in the column
  /// `output * pairs.size() + pairs.find(first, second)`.
  Matrix pair_values{};

  About about = shap.about;        ///< The same as in `shap`.
  Players players = shap.players;  ///< The same as in `shap`.

  /// Returns one cell of a row's matrix, by the features' column numbers or names.
  [[nodiscard]] double operator()(Index row, const FeatureKey& first, const FeatureKey& second,
                                  Index output = 0) const {
    if (players.unread_column(first) >= 0 || players.unread_column(second) >= 0) {
      static_cast<void>(shap(row, first, output) + shap(row, second, output));  // This checks the arguments.
      return 0;
    }
    return of_players(row, shap.players.position(first), shap.players.position(second), output);
  }

  /// Returns the same by positions in `players`.
  [[nodiscard]] double of_players(Index row, Index first, Index second, Index output = 0) const {
    double value = shap.of_player(row, first, output);  // This also checks the row, the first player and the output.
    detail::checked_index("ShapInteractions", "player", second, shap.features());
    if (first != second) return cell(row, first, second, output);
    for (Index other = 0; other < shap.features(); ++other) {
      if (other != first) value -= cell(row, first, other, output);
    }
    return value;
  }

  /// Returns a row's whole matrix, with a line and a column for each of `players`.
  LIMPID_ENTRY
  [[nodiscard]] Matrix matrix(Index row, Index output = 0) const;

 private:
  [[nodiscard]] double cell(Index row, Index first, Index second, Index output) const {
    const Index pair = pairs.find(first, second);
    if (pair < 0) {
      detail::fail("ShapInteractions", "the pair ('", shap.players[first].name, "', '", shap.players[second].name,
                   "') was not among those chosen; the diagonal needs every pair");
    }
    return pair_values.data()[row * pair_values.cols() + output * pairs.size() + pair];
  }
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/shap/interactions_impl.hpp>
#endif

#pragma once
#include <cassert>
#include <cstdint>
#include <limpid/core/players.hpp>
#include <limpid/core/random.hpp>
#include <limpid/detail/correlation/pearson.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numeric>

// How permutation importance is computed.
//
//   shuffles.hpp         Draws the shuffles.
//   trial_scorer.hpp     Predicts the shuffled rows, through detail/effects/variations.hpp, and applies the metric.
//   importance_impl.hpp  The entry point, which checks the arguments and compares the scores.
//
// The table is never shuffled or copied. A shuffle is a list of *donors*: for each row, the row whose values it takes.
// A *trial* is one prediction of all the rows, with one player's columns taken from the donors, and its score.
//
// In a conditional shuffle, a row's donor is in the same quantile bin of the player's *relative*, which is the column
// outside the player that it is most correlated with.
namespace limpid::detail::importance {

/// For each row, the row whose values it takes. With 32 bits a row, twice as many shuffles fit in memory.
using Donors = List<std::int32_t>;

inline constexpr Index no_relative = -1;

/// Returns each player's relative, or `no_relative` if it is correlated with no other column.
LIMPID_DEFERRED
[[nodiscard]] List<Index> find_relatives(const DataView& data, const Players& players, const Execution& execution) {
  const Matrix correlations = correlation::pearson_matrix(data, execution);
  List<Index> relatives(players.size(), no_relative);
  for (Index p = 0; p < players.size(); ++p) {
    double strongest = 0;
    for (const Index member : players[p].features) {
      for (Index other = 0; other < data.cols(); ++other) {
        const double strength = std::abs(correlations.data()[member * data.cols() + other]);
        if (players.holding(other) != p && strength > strongest) {
          strongest = strength;
          relatives[p] = other;
        }
      }
    }
  }
  return relatives;
}

/// Returns the rows of each quantile bin of `values`, and last those where the value is missing. Some may be empty.
LIMPID_DEFERRED
[[nodiscard]] List<Donors> rows_by_bin(const List<double>& values, Index bins) {
  List<double> edges = math::quantile_edges(math::sorted(math::finite_values(values)), std::min(bins, values.size()));
  if (edges.size() > 2) {
    // A bin ends at each edge, and the first edge is the minimum. It keeps that bin only if its rows can fill one.
    const Index rows_at_minimum = std::count(values.begin(), values.end(), edges[0]);
    if (rows_at_minimum * bins < values.size()) edges.erase(edges.begin());
  }
  const Index missing_bin = edges.size() + 1;  // The one before it takes what lies above the last edge: infinity.
  List<Donors> rows(missing_bin + 1);
  for (std::int32_t row = 0; row < values.size(); ++row) {
    rows[std::isnan(values[row]) ? missing_bin : math::count_below(edges, values[row])].push_back(row);
  }
  return rows;
}

/// All that a shuffle depends on besides the seed. Players with the same relative, or with none, share each repeat's
/// shuffle, so that the differences between them carry less noise.
struct ShuffleKey {
  Index repeat = 0;
  Index relative = no_relative;

  bool operator==(const ShuffleKey&) const = default;
};

/// Draws any shuffle on demand, from any thread.
LIMPID_DEFERRED
struct Shuffles {
  DataView data;
  std::uint64_t seed = 0;
  Index bins = 0;           ///< How many quantile bins a relative is cut into.
  List<Index> relatives{};  ///< One for each player, or none at all if the shuffles are not conditional.

  [[nodiscard]] ShuffleKey key(Index repeat, Index player) const {
    return {.repeat = repeat, .relative = relatives.empty() ? no_relative : relatives[player]};
  }

  [[nodiscard]] Donors draw(const ShuffleKey& key) const {
    assert(data.rows() <= std::numeric_limits<std::int32_t>::max());
    Random random = Random(seed, "permutation importance", key.repeat).fork(key.relative);
    Donors donors(data.rows());
    if (key.relative == no_relative) {
      std::iota(donors.begin(), donors.end(), 0);
      random.shuffle(donors);
      return donors;
    }
    for (const Donors& bin : rows_by_bin(data.column(key.relative), bins)) {
      Donors shuffled = bin;
      random.shuffle(shuffled);
      for (Index i = 0; i < bin.size(); ++i) donors[bin[i]] = shuffled[i];
    }
    return donors;
  }
};

}  // namespace limpid::detail::importance

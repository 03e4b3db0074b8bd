#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/lime/neighbourhood.hpp>

// The samples of a game. Every player is a term, and its presence is a state.
namespace limpid::detail::lime {

/// Draws `count` coalitions of the `players`, which are positions in the result. The first is the case itself, with
/// everybody present. Each of the others removes from 1 to all of them, and is weighted by its cosine distance from the
/// case.
LIMPID_DEFERRED
[[nodiscard]] Neighbourhood draw_coalitions(Index count, const List<Index>& players, double kernel_width,
                                            Random random) {
  Neighbourhood samples(count);
  if (players.empty()) return samples;
  List<double> offsets(players.size() * count, 0.0);
  List<Index> order = first_indices(players.size());
  for (Index n = 1; n < count; ++n) {
    const Index removed = 1 + random.below(players.size());
    random.sample_to_front(order, removed);
    for (Index i = 0; i < removed; ++i) offsets[order[i] * count + n] = left_state;
    const double cosine_distance = 1 - std::sqrt(1 - math::ratio(removed, players.size()));
    samples.log_weights[n] = log_kernel(cosine_distance, kernel_width);
  }
  DenseValues of_player = dense(std::move(offsets));
  for (const Index player : players) {
    samples.terms.push_back({.player = player, .dense = of_player, .reference = left_state});
    of_player.first += count;
  }
  return samples;
}

/// Writes 1 for each player that is present in a sample, and 0 for the others.
inline void write_coalition(const Neighbourhood& samples, Index sample, double* is_present) {
  for (const Term& term : samples.terms) *is_present++ = term.dense.data()[sample] - left_state;
}

}  // namespace limpid::detail::lime

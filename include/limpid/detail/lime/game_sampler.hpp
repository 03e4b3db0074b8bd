#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/lime/neighbourhood.hpp>

// The samples of a game. Every player is a regressor, and its presence is a state.
namespace limpid::detail::lime {

/// Draws `count` coalitions. The first is the case itself, with everybody present. Each of the others removes from 1 to
/// all of the players, and is weighted by its cosine distance from the case.
LIMPID_DEFERRED
[[nodiscard]] Neighbourhood draw_coalitions(Index count, Index players, double kernel_width, Random random) {
  Neighbourhood samples(count, players);
  if (players == 0) return samples;
  List<Index> order = first_indices(players);
  for (Index n = 1; n < count; ++n) {
    const Index removed = 1 + random.below(players);
    random.sample_to_front(order, removed);
    for (Index i = 0; i < removed; ++i) samples.offsets.row(n)[order[i]] = left_state;
    const double cosine_distance = 1 - std::sqrt(1 - math::ratio(removed, players));
    samples.log_weights[n] = log_kernel(cosine_distance, kernel_width);
  }
  return samples;
}

/// Writes 1 for each player that is present in a sample, and 0 for the others.
inline void write_coalition(const Neighbourhood& samples, Index sample, double* is_present) {
  const double* const offsets = samples.offsets.row(sample);
  for (Index p = 0; p < samples.regressors(); ++p) is_present[p] = offsets[p] - left_state;
}

}  // namespace limpid::detail::lime

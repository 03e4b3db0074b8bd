#pragma once
#include <cmath>
#include <limpid/core/random.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/shap/masking.hpp>
#include <optional>

namespace limpid::detail::games {

/// The rows of a background that absent features take their values from.
struct BackgroundRows {
  DataView table;
  List<Index> rows{};                   ///< Those of `table` that are used, in rising order. There is at least one.
  List<double> shares{};                ///< Each used row's weight. They are above 0, and sum to 1.
  std::optional<std::uint64_t> seed{};  ///< It is empty unless the caller asked for a sample.
};

/// Returns each row's share of a systematic sample of `count` rows. The rows are laid end to end in a random order,
/// each `count` times its share long, and one is drawn at every whole number. So rows are drawn by their weights, and
/// none twice unless its weight calls for it.
LIMPID_DEFERRED
[[nodiscard]] List<double> sampled_shares(const char* function, const List<double>& shares, Index count,
                                          std::uint64_t seed) {
  Random random(seed, "background sample");
  const List<Index> order = random.permutation(shares.size());
  List<double> times_drawn(shares.size(), 0.0);
  double position = random.uniform();
  for (const Index row : order) {
    const double drawn_before = std::floor(position);
    position += shares[row] * static_cast<double>(count);
    times_drawn[row] = std::floor(position) - drawn_before;
  }
  return weight_shares(function, times_drawn, times_drawn.size());
}

inline void drop_weightless(BackgroundRows& background) {
  Index kept = 0;
  for (Index i = 0; i < background.rows.size(); ++i) {
    if (background.shares[i] > 0) background.rows[kept++] = background.rows[i];
  }
  background.rows.resize(kept);
  std::erase(background.shares, 0.0);
}

/// Applies the caller's weights and sample. The result views `background`.
LIMPID_DEFERRED
[[nodiscard]] BackgroundRows choose_background(const char* function, const DataView& background, const Masking& masking,
                                               std::uint64_t seed) {
  require_rows(function, "background", background);
  const List<double> shares = weight_shares(function, masking.weights, background.rows());
  require_at_least(function, "the background's sample", masking.sample, 0);
  BackgroundRows chosen{.table = background, .rows = first_indices(background.rows()), .shares = shares};
  drop_weightless(chosen);  // This comes first, so that such rows cannot change which others are drawn.
  if (masking.sample > 0) chosen.seed = seed;
  if (masking.sample > 0 && masking.sample < chosen.rows.size()) {
    chosen.shares = sampled_shares(function, chosen.shares, masking.sample, seed);
    drop_weightless(chosen);
  }
  return chosen;
}

/// Returns the same background in a table of its own, which holds the used rows and no others.
LIMPID_DEFERRED
[[nodiscard]] BackgroundRows own_copy(const BackgroundRows& background) {
  return {.table = background.table.gather(background.rows),
          .rows = first_indices(background.rows.size()),
          .shares = background.shares,
          .seed = background.seed};
}

}  // namespace limpid::detail::games

#pragma once
#include <limpid/core/types.hpp>

namespace limpid::detail::tree_shap {

/// A block with tables has as many rows as keep its sums within 256 KB, half of a usual L2 cache,
inline constexpr Index cached_sums = Index{1} << 15;

/// but at least this many, to repay pulling the tables through the cache.
inline constexpr Index fewest_block_rows = 256;

/// What the kernels' work costs, in CPU cycles unless a member says otherwise. The cutter weighs tables against edges
/// by these, so a wrong one costs time and never accuracy. Changing one can change the last bits of results.
///
/// The values come from timings. `bench/run costs` fits them afresh on the machine at hand and prints both, and
/// `bench/run sweep` shows where the cutter's choice loses to another.
struct Costs {
  double edge_setup = 50;  ///< To list one edge, in either game.

  // The direct pass, for each edge, which is half of a split.
  double direct_edge = 4.35;             ///< For each register of rows,
  double direct_point = 1.875;           ///< and for each point of the quadrature on top of that.
  double direct_single_edge = 5.25;      ///< For a single row,
  double direct_single_register = 3.75;  ///< and for each register of points on top of that.
  double direct_pair_ratio = 0.3;        ///< A ratio: with pairs, what each slot adds to the edge's cost.

  // The joint walk, for each edge that a word of up to 64 rows still reaches with a part of the background.
  double walk_visit = 90;          ///< To get there.
  double walk_row = 2.7;           ///< To route each row of the word, and to pass its credit up.
  double walk_background_row = 1;  ///< To route each background row of the part.
  double walk_couple = 2.5;        ///< To credit each living couple of a row and a background row,
  double walk_couple_pair = 0.9;   ///< and with pairs, this times the square of the slots on top of that.

  // Making a table.
  double step_setup = 130;            ///< For each step of its pattern, once.
  double fill_leaf = 350;             ///< For each leaf, once.
  double count_background_row = 2.8;  ///< For each background row, once.
  double fill_coalition = 1.7;        ///< For each strip and each coalition of a leaf's slots,
  double fill_coalition_slot = 0.27;  ///< and for each slot on top of that, to sum over supersets.
  double fill_leaf_line = 1.9;        ///< To add one leaf to one line.
  double clear_32_bytes = 5.3;        ///< To get and clear 32 bytes of a table.
  double fill_ratio = 1.4;            ///< A ratio that multiplies the last four.
  double product_line = 0.85;         ///< In a fill by products, for each point and line,
  double product_key = 4.2;           ///< and for each point, key and leaf.

  // Looking one row up in a table.
  double look_up_line = 0.85;      ///< For each strip, in a batch,
  double look_up_32_bytes = 1.15;  ///< and for each 32 bytes of its line on top of that.
  double traffic_32_bytes = 1.15;  ///< For each 32 bytes of the strip, which a block pulls through the cache,
  double most_traffic = 4.5;       ///< but no more than this for the whole strip.
  double pattern_step = 0.09;      ///< For each step of its pattern, in a batch.
  double wide_feature = 16;        ///< For each feature of a model so wide that a block leaves the cache.
  double single_line = 18;         ///< For each strip, for a single row.
  double single_step = 0.5;        ///< For each step of its pattern, for a single row.
};

}  // namespace limpid::detail::tree_shap

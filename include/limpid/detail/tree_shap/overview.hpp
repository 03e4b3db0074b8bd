#pragma once
#include <limpid/core/types.hpp>

// How the TreeSHAP engine works. docs/internals/tree-shap.md derives the formulas.
//
// A model's SHAP values are a sum over its leaves, and there are two ways to add up a subtree's leaves. One goes along
// its edges for every row. The other works out once what the subtree gives to every kind of row, and then looks each
// row up. Tables cost more to make and less to use, so a cost model chooses for each subtree from the number of rows.
// Start with the constructor of `Plan` and with `Plan::add`, which call the two groups of files below in turn.
//
//   tree_shap_impl.hpp  checks the arguments, and labels the results
//   encoding.hpp        stands before the engine where the trees read other columns than the model takes
//   engine.hpp          makes plans, keeps some for later calls, and runs them over blocks of rows
//   small_batches.hpp   chooses between the plan of single rows and one of its own for a small batch
//   sharing.hpp         lets threads share plans and scratch memory without locks
//   plan.hpp            prepares a run of trees, and takes one block of rows through it
//   kernels.hpp         lists the kernels that each game needs, so that no others are compiled
//
// Preparing a tree:
//   game.hpp            says what is explained, and works out the base value
//   rules.hpp           holds the quadrature rules of the path-dependent game
//   paths.hpp           describes each node by the path that leads to it
//   cutter.hpp          chooses the subtrees that become tables, by workload.hpp and costs.hpp
//   pieces.hpp          lays those tables out, and table_fill.hpp or product_fill.hpp fills them
//   edges.hpp           lists the edges that remain in the interventional game, and forks.hpp the splits in the other
//
// Explaining a block of rows:
//   patterns.hpp        finds each row's place in each table, and table_lookup.hpp adds what stands there
//   direct.hpp          follows the forks in the path-dependent game, with the kernel in direct_pass.hpp
//   joint_walk.hpp      follows the edges in the interventional game, and row_word.hpp routes its rows
//   columns.hpp         holds the sums, and moves them into the result
//
// From the margin to the prediction:
//   link_scale.hpp      rescales a finished row, without a background or where the link is a straight line
//   strata.hpp          divides a background by its margins, and carrier.hpp takes each part's values through the link
//   strata_engine.hpp   runs an engine for each part, or for single rows leaf_sets.hpp, which serves all parts at once
//
// Explaining one row, which cannot fill the lanes with rows. These files define their own few words.
//   row_lookup.hpp      forms the patterns of 32 pieces at a time, and adds their lines
//   row_splits.hpp      lists the splits that remain in the path-dependent game, and row_pass.hpp follows them
//   row_inputs.hpp      reads the row for that pass, so that each split is one comparison
//
// The engine's words:
//   player    A feature, or a group of features that is explained as one.
//   cover     The weight of the training rows that reached a node.
//   game      The rule for an absent player. It follows both branches by their covers (path-dependent), or takes its
//             value from each background row (interventional). `TreeGame` adds the model and the players.
//   edge      The step from a split to one child. A row that the split sends the other way *fails* the edge, and with
//             it the edge's player.
//   slot      A player's number among the distinct players of one path, counted from the root.
//   share     The part of a split's cover that takes an edge. A player has *kept* the product of its shares on a path.
//   direct    The path-dependent game worked out split by split, without a table.
//   fork      A split that a batch takes that way.
//   couple    A row and a background row. It is *alive* on a path as long as no player is failed by both.
//   word      Up to 64 rows that the joint walk takes together, with a bit for each.
//   part      Up to 128 background rows that the joint walk takes together, with a SIMD lane for each.
//   link      In the lists of edges and forks, a pair of a path's players. Elsewhere it is the model's function from
//             margin to prediction.
//   code      The byte that stands for a feature's value, on which splits are decided (detail/trees/row_coder.hpp).
//   piece     A subtree that has a table.
//   settled   A slot above a piece whose player no split inside it has.
//   pattern   All that a piece needs to know of a row, as bits: one for each slot above the piece, set if the row fails
//             it, and then one for each distinct split inside the piece, set if the row goes right.
//   plane     Eight bits of a pattern, as one byte for each row of a block.
//   step      The operation that adds one split's bit to a plane.
//   strip     A part of a table that is one SIMD register wide: 2, 4 or 8 of its players or pairs, for every pattern.
//   line      The register's worth of doubles that a strip holds for one pattern.
//   entry     One double of a line, which belongs to a player or a pair.
//   block     The rows that go through the kernels together.
//   column    The running sums of one player or pair, for one output, along the rows of a block.
//   workload  How many rows a plan is made for, and on which instruction set.
//   plan      The tables and edges of a run of trees, ready to explain rows.
namespace limpid::detail::tree_shap {

inline constexpr Index plane_bits = 8;

/// A pattern has at most two planes.
inline constexpr Index max_table_bits = 2 * plane_bits;

inline constexpr Index megabyte = Index{1} << 20;

}  // namespace limpid::detail::tree_shap

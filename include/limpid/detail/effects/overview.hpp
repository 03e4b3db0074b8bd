#pragma once

// The engine behind partial dependence, ALE and interaction strength. Start with variations.hpp, and then read the
// `*_impl.hpp` of one method from its `LIMPID_ENTRY` function. ICE curves are the single rows' partial dependences.
//
// All three, and permutation importance too, predict the same rows again and again with a few columns overwritten. One
// such change is a *variation*. The rows are worked on in *blocks*, and a block is copied once for all its variations.
// For a tree model it also keeps what each tree said, so that only the trees that can notice a change run again.
//
// Consecutive blocks form a *stripe*. A stripe's blocks are visited in order, and their sums are kept apart from other
// stripes' until the end. Since the stripes depend only on the number of blocks, threads change no bit of a result.
//
// Partial dependence has a second way, for a model that is a plain sum of trees: it counts the rows that reach each
// leaf, and predicts only those whose ICE curves are kept.
//
// A *variable* is what changes as one: a feature, or a one-hot group. What it holds is decided in detail/columns.
//
// An *edge* is the border of a bin in the files of ALE, and the step from a split to a child in leaf_counts.hpp.
//
// Whether either use of trees applies is decided by `trees::trees_for` alone.
//
//   variations.hpp       Blocks and stripes: runs variations on any number of threads.
//   blank_results.hpp    Zeroed matrices.
//   variable.hpp         A feature or a one-hot group, and the rows that count.
//
//   dependence_impl.hpp  Partial dependence and ICE, of one feature, of all, and of a pair.
//   grid_points.hpp      Chooses the values of a grid.
//   mean_margins.hpp     The second way, for a whole model.
//   leaf_counts.hpp      The second way, for one tree. It explains the counts.
//
//   ale_impl.hpp         ALE of one feature.
//   pair_ale_impl.hpp    ALE of a pair.
//   ale_axis.hpp         A feature's bins, and each row's place among them.
//
//   strength_impl.hpp    Friedman's H.

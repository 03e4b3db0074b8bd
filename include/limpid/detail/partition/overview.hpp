#pragma once

// This engine finds Owen values: each player's mean gain over the orders that keep every group of a hierarchy together.
// It builds on detail/games, whose words it uses.
//
// Words
//   node      a player, or a group of nodes, which are its *members*
//   context   of a node: a choice of which of its siblings, and of each ancestor's siblings, are present. A node at
//             depth d of a binary tree has 2^d, all equally likely.
//   gain      what a node adds to the worth of a context
//   credit    a node's mean gain over all its contexts. A player's is its value, and a group's is its members' sum.
//   cut       a context of a group, together with some of its members. In a group of two it divides the gain between
//             them, and so *opens* one context of each. Every coalition but the ends is exactly one cut.
//   activity  how much a node seems to matter in a context: its gain, with an allowance for members that cancel
//   unrest    how much the gains of a group's members vary between contexts: 0 in an additive game, and up to about 1
//
// Files
//   hierarchy_impl.hpp   makes and checks hierarchies
//   clustering.hpp       makes one from correlations
//   tree.hpp             fits a hierarchy to a game's active players
//   ledger.hpp           records the open contexts, and the worths of the cuts
//   enumeration.hpp      makes every cut, for the exact values
//   division.hpp         estimates how a group's credit divides between its two members, from the cuts made so far
//   descent.hpp          hands the credit down the tree by those divisions
//   refinement.hpp       spends a budget, in rounds, on the cuts that promise to remove the most error
//   partition_impl.hpp   is the entry point

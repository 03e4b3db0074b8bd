#pragma once

// This engine answers one question about a sum of trees: which points of a box meet some linear inequalities, within a
// budget? It is a branch and bound, and every proof in limpid is a way of asking it. It knows no model, link or schema.
//
// How it works
//   1. The splits cut each column into stretches (stretches.hpp). The caller picks a permitted value in each, and gives
//      it a cost. Those are the cells of the column's axis (axis.hpp).
//   2. The trees are translated into tests of cells, which gives the first box (translation.hpp, box.hpp).
//   3. The search (search.hpp) takes one box after another (agenda.hpp). It copies the box without the branches that
//      are out of reach (narrower.hpp), tries to show that no point of it meets the goal (bound.hpp), and otherwise
//      cuts it in two (branching.hpp). A climb also looks for high points by local moves (ascent.hpp).
//   4. A point that meets the goal is put to the caller's judge (goal.hpp), which confirms it with the real model and
//      then makes the goal harder or ends the search. A goal may therefore be looser than what the caller wants.
//
// Callers start at staged_search.hpp. link_shape.hpp turns what they ask of predictions into inequalities, and
// sum_sizes.hpp says how much rounding to allow for.
//
// Words
//   stretch    An interval of one column's values on which every split gives the same answer.
//   axis       What changes as one: a column, or several whose values go together.
//   cell       One state of an axis, which stands for all the states that the trees cannot tell from it.
//   ordered    The cells of an axis that thresholds divide into a lower and an upper part.
//   loose      Any other cell, such as a category or a missing value. Each split has a bit that says where it goes.
//   point      One cell for each axis.
//   box        Some cells of each axis, with what is left of the trees there.
//   sums       What the trees add to each output, before the model's base, divisor and link.
//   load       What a cell or a point takes from the goal's two limits: its cost, and its number of changes.
//   edge       One side of a split. Edge 2 s is the left side of split s, and edge 2 s + 1 its right side.
//   agree      A cell agrees with an edge if it takes that edge, and each one above it that reads the same axis.
//   slack      How much the sums of a point have to spare over the goal's inequalities.
//   soft       Inequalities that draw on one budget of slack, which gives their corner the round shape of a softmax.
//   climb      A search whose judge raises the goal above each find, so that it ends at the highest point.
//   price      What a tree pays for taking an edge, and what an axis is refunded for agreeing with it.
//   rate       The price of a unit of load.
//   share      The weight of one inequality in the mixture of them that is bounded.
//   allowance  The most by which rounding can have moved a computed sum. Nothing is ruled out by less.
//   effort     The number of visits to a node or a cell. It limits a search, so that results repeat on any machine.
namespace limpid::detail::boxes {}

#pragma once

// This engine is the common ground of the methods that explain a model by asking about coalitions. A masker turns a
// model and a case into a `Game`, and an estimator turns a game into Shapley values. Neither knows the other.
//
// Words
//   player      a feature, a group of features, a token or a segment
//   coalition   a set of players, written as a row that holds 1 for each member and 0 for the others
//   worth       what the game gives a coalition: one number for each output
//   ends        the worths of the empty and the full coalition, between which the values must add up
//   idle        of a player whose presence cannot change any worth. The others are *active*, and estimators see only
//               those, numbered from 0.
//   budget      the most coalitions that one game may be asked about
//   masker      what gives absent players their values, and so makes a game of a case
//
// Making games
//   game_impl.hpp        checks a game's players
//   player_lists.hpp     makes, finds and selects players
//   background_rows.hpp  weighs or samples a background
//   select.hpp           is the kernel that takes each column from one of two rows
//   table_masker.hpp     mixes a row with the background, and averages the predictions
//   table_game_impl.hpp, text_game_impl.hpp, image_game_impl.hpp   are the three public maskers
//   words.hpp, text_hierarchy.hpp   find a text's tokens and their hierarchy; detail/images does that for an image
//   game_options.hpp     groups or drops the players of a game that is already made
//
// Solving games
//   coalition_calls.hpp  is an estimator's line to its game: it batches, counts and rescales the worths
//   estimate.hpp         says what an estimator is, and what it returns
//   weights.hpp          gives each coalition its weight in a value
//   enumeration.hpp      finds exact values and pairs from every coalition; exact_impl.hpp is its entry
//   sampling.hpp         is the frame of detail/kernel_shap and detail/permutation_shap: budgets, and when to enumerate
//   steps.hpp            notes what single players were seen to do, and sets the least error that a sample can claim
//   probes.hpp           tests with random coalitions whether those steps explain the game
//   rule_search.hpp      finds rules on top of an additive game, where the budget is too small for the screen
//   screen.hpp           finds the players that interact, and solves the game exactly if they are few
//   explain_rows.hpp     runs an estimator on the game of each row of a table
//
// faithfulness_impl.hpp checks any explanation of a game, by its deletion and insertion curves.
//
// Threads never change a result: each row draws from a stream of its own, and every sum has a fixed order.

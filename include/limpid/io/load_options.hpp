#pragma once
#include <limpid/core/output_meaning.hpp>
#include <optional>
#include <string>

// The options of `load_model`, which io/model_file.hpp declares.
namespace limpid {

/// Which boosting rounds of a file make up the model. Make one with the functions below: `Rounds::first(50)`.
struct Rounds {
  /// The rule by which the rounds are taken.
  enum class Choice {
    /// Those that the API which saved the file predicts with: up to the best round for XGBoost's scikit-learn wrapper,
    /// and otherwise all.
    as_saved,
    all,    ///< Those after the best one of early stopping too.
    best,   ///< Those up to the best one of early stopping, or all if the file names none.
    range,  ///< Those that `from` and `to` give.
  };

  Choice choice = Choice::as_saved;  ///< Only `range` looks at the two numbers below.
  Index from = 0;                    ///< The first round of a range, counted from 0.
  Index to = 0;                      ///< One past the last round of a range.

  /// Takes every round that the file holds.
  [[nodiscard]] static Rounds all() { return {.choice = Choice::all}; }

  /// Takes the rounds up to the best one of early stopping, or all if the file names none. Only XGBoost's name one.
  [[nodiscard]] static Rounds best() { return {.choice = Choice::best}; }

  /// Takes the first `count` rounds.
  [[nodiscard]] static Rounds first(Index count) { return range(0, count); }

  /// Takes rounds `from` to `to` - 1. Loading fails if there are none, or if the file holds fewer.
  [[nodiscard]] static Rounds range(Index from, Index to) { return {.choice = Choice::range, .from = from, .to = to}; }
};

/// The options of `load_model` and `load_pipeline`.
struct LoadOptions {
  /// The model's `parts().rounds` tells which rounds were taken, and so does every result if they are not all.
  Rounds rounds{};

  /// A value such as -999 that marked missing ones in training, and is to count as missing beside NaN. By default it is
  /// what the file records, which only limpid's own and those of XGBoost's scikit-learn wrapper up to 1.7 do.
  std::optional<double> missing_value{};

  // The following state what a file cannot. Loading fails if the file contradicts one, or if it does not apply.

  /// The task of a model whose file leaves it open, as that of a custom objective does.
  Task task = Task::unknown;

  /// The labels of the classes in the order of the outputs, where the file has none or only numbers them from 0. Of two
  /// classes, a single output is about the second.
  List<std::string> classes{};

  /// Whether the categorical columns that the file has no labels for hold, in tables, the codes that the model was
  /// trained on. Without this or labels from a schema, a table is refused if its numbers could as well be labels.
  bool codes = false;
};

}  // namespace limpid

#pragma once
#include <limpid/core/types.hpp>
#include <optional>

namespace limpid {

/// Which boosting rounds of a file make up the model.
struct Rounds {
  enum class Choice { as_saved, all, best, range };

  /// By default, what the API that saved the file predicts with: up to the best round for XGBoost's scikit-learn
  /// wrapper, and all rounds otherwise.
  Choice choice = Choice::as_saved;
  Index from = 0;
  Index to = 0;

  [[nodiscard]] static Rounds all() { return {Choice::all}; }

  /// Up to the best round of early stopping; all if the file names none.
  [[nodiscard]] static Rounds best() { return {Choice::best}; }
  [[nodiscard]] static Rounds first(Index count) { return range(0, count); }

  /// Rounds `from` to `to` - 1, counted from 0.
  [[nodiscard]] static Rounds range(Index from, Index to) { return {Choice::range, from, to}; }
};

struct LoadOptions {
  Rounds rounds{};

  /// A value such as -999 that marked missing ones in training. XGBoost's files mostly do not record it.
  std::optional<double> missing_value{};
};

}  // namespace limpid

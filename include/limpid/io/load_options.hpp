#pragma once
#include <limpid/io/file.hpp>
#include <limpid/trees/parts.hpp>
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

namespace detail {

/// `best` is the number of rounds up to the best one, or 0 if the file names none.
[[nodiscard]] inline RoundsUsed choose_rounds(const Rounds& rounds, Index saved, Index best = 0,
                                              bool stops_at_best = false) {
  if (rounds.choice == Rounds::Choice::range) {
    if (rounds.from < 0 || rounds.from >= rounds.to || rounds.to > saved) {
      malformed("rounds ", rounds.from, " up to ", rounds.to, " were asked for, but it holds ", saved,
                " boosting rounds");
    }
    return {rounds.from, rounds.to, saved};
  }
  const bool wants_best =
      rounds.choice == Rounds::Choice::best || (rounds.choice == Rounds::Choice::as_saved && stops_at_best);
  return {0, wants_best && best > 0 ? std::min(best, saved) : saved, saved};
}

/// With `as_float32`, every value that rounds to the same float is missing too.
inline void set_missing_value(Routing& routing, double value, bool as_float32) {
  if (std::isnan(value)) return;
  const bool rounds = as_float32 && std::isfinite(to_float32(value));
  routing.missing_from = rounds ? std::nextafter(float32_below(to_float32(value)), infinity) : value;
  routing.missing_to = rounds ? float32_at_most(to_float32(value)) : value;
}

/// Drops the names that a library makes up for nameless columns: `prefix` and the position.
inline void drop_invented_names(List<Feature>& features, std::string_view prefix) {
  for (Index j = 0; j < features.size(); ++j) {
    if (features[j].name != concat(prefix, j)) return;
  }
  for (Feature& feature : features) feature.name.clear();
}

}  // namespace detail
}  // namespace limpid

#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/io/file.hpp>
#include <limpid/io/load_options.hpp>
#include <limpid/models/parts.hpp>

// What the readers of every model format share.

namespace limpid::detail::formats {

/// `best` is the number of rounds up to the best one, or 0 if the file names none.
[[nodiscard]] inline RoundsUsed choose_rounds(const Rounds& rounds, Index saved, Index best = 0,
                                              bool stops_at_best = false) {
  if (rounds.choice == Rounds::Choice::range) {
    if (rounds.from < 0 || rounds.from >= rounds.to || rounds.to > saved) {
      files::malformed("rounds ", rounds.from, " up to ", rounds.to, " were asked for, but it holds ", saved,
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
  const bool rounds = as_float32 && std::isfinite(trees::to_float32(value));
  routing.missing_from = rounds ? std::nextafter(trees::float32_below(trees::to_float32(value)), infinity) : value;
  routing.missing_to = rounds ? trees::float32_at_most(trees::to_float32(value)) : value;
}

/// Drops the names that a library makes up for nameless columns: `prefix` and the position.
inline void drop_invented_names(List<Feature>& features, std::string_view prefix) {
  for (Index j = 0; j < features.size(); ++j) {
    if (features[j].name != concat(prefix, j)) return;
  }
  for (Feature& feature : features) feature.name.clear();
}

/// Adds the tree that `read` returns, or puts its number in front of the complaint.
template <class Read>
void add_tree(EnsembleParts& parts, Index number, const Read& read) {
  try {
    parts.trees.push_back(read());
  } catch (const files::Malformed& error) {
    files::malformed("tree ", number, ": ", error.what());
  }
}

[[noreturn]] inline void refuse_objective(const char* library, std::string_view name) {
  files::malformed("the objective ", json::in_quotes(name), " is unknown, and so is its link; wrap ", library,
                   "'s own predict in a lambda and use the methods for any model");
}

}  // namespace limpid::detail::formats

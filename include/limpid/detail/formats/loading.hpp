#pragma once
#include <cassert>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/io/load_options.hpp>
#include <limpid/models/parts.hpp>

// What the readers of every model format share.
namespace limpid::detail::formats {

/// What a file says about early stopping.
struct EarlyStopping {
  Index rounds = 0;         ///< How many rounds there are up to and with the best one, or 0 if the file names none.
  bool is_default = false;  ///< Whether the API that saved the file predicts with just those.
};

/// Returns which of the `saved` rounds the caller's choice comes to.
LIMPID_DEFERRED
[[nodiscard]] RoundsUsed choose_rounds(const Rounds& rounds, Index saved, const EarlyStopping& best = {}) {
  if (rounds.choice == Rounds::Choice::range) {
    if (rounds.from < 0 || rounds.from >= rounds.to || rounds.to > saved) {
      files::malformed("rounds ", rounds.from, " up to ", rounds.to, " were asked for, but it holds ", saved,
                       " boosting rounds");
    }
    return {.from = rounds.from, .to = rounds.to, .saved = saved};
  }
  const bool wants_best =
      rounds.choice == Rounds::Choice::best || (rounds.choice == Rounds::Choice::as_saved && best.is_default);
  const Index end = wants_best && best.rounds > 0 ? std::min(best.rounds, saved) : saved;
  return {.from = 0, .to = end, .saved = saved};
}

/// What a library makes of an input before it compares it.
enum class Inputs { as_double, as_float32 };

/// Makes `value` count as missing, and with it every input that the library takes for the same. NaN changes nothing.
LIMPID_DEFERRED
void set_missing_value(Routing& routing, double value, Inputs inputs) {
  if (std::isnan(value)) return;
  const float rounded = trees::to_float32(value);
  if (inputs == Inputs::as_float32 && std::isfinite(rounded)) {
    routing.missing_from = std::nextafter(trees::float32_below(rounded), infinity);
    routing.missing_to = trees::float32_at_most(rounded);
  } else {
    routing.missing_from = value;
    routing.missing_to = value;
  }
}

/// Drops the features' names if all are those that a library makes up for nameless columns: `prefix` and the position.
LIMPID_DEFERRED
LIMPID_COLD void drop_invented_names(List<Feature>& features, std::string_view prefix) {
  for (Index j = 0; j < features.size(); ++j) {
    if (!features[j].name.empty() && features[j].name != concat(prefix, j)) return;
  }
  for (Feature& feature : features) feature.name.clear();
}

/// Returns what `read` returns, and puts the place, such as "column 3", in front of any complaint.
template <class Read>
auto at_place(const char* what, Index number, const Read& read) {
  try {
    return read();
  } catch (const files::Malformed& complaint) {
    files::malformed(what, " ", number, ": ", complaint.what());
  }
}

/// Returns trees `first` to `last` - 1 as `read(number)` gives them, and puts the number in front of any complaint.
template <class Read>
[[nodiscard]] List<Tree> read_trees(Index first, Index last, const Read& read) {
  assert(first <= last);
  List<Tree> trees(last - first);
  for (Index number = first; number < last; ++number) {
    trees[number - first] = at_place("tree", number, [&] { return read(number); });
  }
  return trees;
}

/// Returns `first` and then `second`. Libraries keep the numbers of splits and of leaves apart, where a `Tree` has one
/// list for all nodes.
LIMPID_DEFERRED
[[nodiscard]] List<double> splits_then_leaves(const List<double>& first, const List<double>& second) {
  List<double> both(first.size() + second.size());
  std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), both.begin()));
  return both;
}

LIMPID_DEFERRED
LIMPID_COLD [[noreturn]] void refuse_objective(const char* library, std::string_view name) {
  files::malformed("the objective ", files::in_quotes(name), " is unknown, and so is its link; wrap ", library,
                   "'s own predict in a lambda and use the methods for any model");
}

}  // namespace limpid::detail::formats

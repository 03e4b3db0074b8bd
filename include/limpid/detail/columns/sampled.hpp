#pragma once
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>

// Says when the verdict on a sample of the rows can stand for that on all of them.
namespace limpid::detail::columns {

/// A sample measures how a column varies only if this many of its rows differ from the commonest value. They give a
/// flag's SD to about a tenth, and with none the flag would be taken for a constant.
inline constexpr double fewest_varying_rows = 32;

/// Returns the share of the rows that hold a value on the scale other than the commonest level or dominant value.
[[nodiscard]] inline double varying_share(const Contents& contents) {
  double total = contents.has_only_levels() ? 0 : contents.spread().share;
  double commonest = 0;
  const auto count = [&](const auto& entries) {
    for (const auto& entry : entries) {
      if (!contents.is_on_scale(entry.value)) continue;
      total += entry.share;
      commonest = std::max(commonest, entry.share);
    }
  };
  if (contents.has_only_levels()) {
    count(contents.levels());
  } else {
    count(contents.specials);
  }
  return total - commonest;
}

/// Returns whether an end of a spread has values that would be codes for "unknown" if they repeated. Only the whole
/// column can tell, and even as outliers they would weigh far too much in a sample's SD.
[[nodiscard]] inline bool has_stray_end(const List<double>& ordered) {
  const Index last = ordered.size() - 1;
  if (last <= 2 * most_of_a_kind) return false;
  const double lowest = ordered[most_of_a_kind];
  const double highest = ordered[last - most_of_a_kind];
  const double width = highest - lowest;
  if (ordered[0] < 0 && lowest >= 0) return true;
  for (Index i = 0; i < most_of_a_kind; ++i) {
    const double widest_gap = std::max(ordered[i + 1] - ordered[i], ordered[last - i] - ordered[last - i - 1]);
    if (widest_gap > width) return true;
  }
  return false;
}

/// Returns whether the verdict on a sample of `rows` rows will do for a case that holds `own`.
[[nodiscard]] inline bool sample_suffices(const Contents& contents, Index rows, double own) {
  if (varying_share(contents) * static_cast<double>(rows) < fewest_varying_rows) return false;
  const bool is_known = contents.is_missing(own) || contents.special(own) != nullptr;
  if (contents.has_only_levels()) {
    const auto is_own = [&](const Level& level) { return level.value == own; };
    return is_known || std::any_of(contents.levels().begin(), contents.levels().end(), is_own);
  }
  const List<double>& ordered = contents.spread().values;
  if (ordered.empty() || has_stray_end(ordered)) return false;
  return is_known || (own >= ordered.front() && own <= ordered.back());
}

/// Does the same for a one-hot group, and a case whose whole row is `own`.
[[nodiscard]] inline bool sample_suffices(const OneHot& coding, Index rows, const List<double>& own) {
  double total = 0;
  double commonest = 0;
  for (const OneHotLevel& level : coding.levels) {
    total += level.share;
    commonest = std::max(commonest, level.share);
  }
  if ((total - commonest) * static_cast<double>(rows) < fewest_varying_rows) return false;
  const Index level = coding.level_of([&](Index j) { return own[j]; });
  return level < 0 || (level < coding.levels.size() && coding.levels[level].share > 0);
}

}  // namespace limpid::detail::columns

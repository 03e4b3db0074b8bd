#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <span>

// The rules that tell few values from a spread, and find the special values beside it.
namespace limpid::detail::columns {

/// A distinct value, and how many rows hold it.
struct Run {
  double value;
  Index count;
};

/// Distinct values in rising order.
using Runs = std::span<const Run>;

/// The most distinct values that count as few. It admits a rating from 1 to 10.
inline constexpr Index most_few_values = 10;

/// The most values that can dominate a column, or lie apart at one of its ends. Surveys use three: 97, 98 and 99.
inline constexpr Index most_of_a_kind = 3;

/// A value stands out by its count if it is this many times as frequent as others. The counts of neighbouring whole
/// numbers seldom differ as much, unless the column has few values anyway.
inline constexpr Index outstanding_count = 4;

/// Returns the distinct values of a sorted list. One that occurs once, far from both ends, cannot be special by these
/// rules, and is left out unless `is_wanted(value)`. That spares a long continuous column nearly all the work.
template <class IsWanted>
[[nodiscard]] List<Run> runs_of(const List<double>& ordered, const IsWanted& is_wanted) {
  constexpr Index kept_at_ends = 32;  // The rules look no further in than this many distinct values.
  Index tail = ordered.size();        // The last `kept_at_ends` distinct values start here.
  for (Index kept = 0; kept < kept_at_ends && tail > 0; ++kept) {
    const bool is_repeated = tail > 1 && ordered[tail - 2] == ordered[tail - 1];
    tail = is_repeated ? math::count_below(ordered, ordered[tail - 1]) : tail - 1;
  }

  constexpr Index leap = 16;  // A long run is crossed so many rows at a time.
  List<Run> runs;
  runs.reserve(2 * kept_at_ends);
  for (Index first = 0, end = 0; first < ordered.size(); first = end) {
    const double value = ordered[first];
    while (end + leap < ordered.size() && ordered[end + leap] == value) end += leap;
    while (end < ordered.size() && ordered[end] == value) ++end;
    const bool is_near_an_end = runs.size() < kept_at_ends || first >= tail;
    if (end - first > 1 || is_near_an_end || is_wanted(value)) {
      runs.emplace_back() = {.value = value, .count = end - first};
    }
  }
  return runs;
}

[[nodiscard]] inline Index rows_in(Runs runs) {
  Index rows = 0;
  for (const Run& run : runs) rows += run.count;
  return rows;
}

/// Returns whether these are all the values that the column takes, as opposed to a small sample of a spread. The
/// evidence is that values repeat, and not only the most frequent one.
[[nodiscard]] inline bool are_few(Runs runs) {
  const Index distinct = std::ssize(runs);
  if (distinct == 0 || distinct > most_few_values) return false;
  if (distinct == 1) return true;
  const Index rows = rows_in(runs);
  if (distinct == 2) return rows > 2 || (runs[0].value == 0 && runs[1].value == 1);
  Index most = 0;
  for (const Run& run : runs) most = std::max(most, run.count);
  return rows - most >= 2 * (distinct - 1);
}

/// Returns whether a value is written as 99, -999, 9999 and so on, as markers are by custom.
[[nodiscard]] inline bool is_all_nines(double value) {
  for (double nines = 99; nines <= std::abs(value) && nines < 1e15; nines = 10 * nines + 9) {
    if (nines == std::abs(value)) return true;
  }
  return false;
}

/// Returns whether a value is written as codes for "unknown" are: in nines, or negative where no other value is.
[[nodiscard]] inline bool looks_like_code(double value, double lowest_other) {
  return is_all_nines(value) || (value < 0 && lowest_other >= 0);
}

/// The distinct values as seen from one end of the column.
struct FromEnd {
  Runs runs;
  bool is_top;

  [[nodiscard]] Index size() const { return std::ssize(runs); }
  [[nodiscard]] const Run& operator[](Index i) const {
    return runs[static_cast<std::size_t>(is_top ? size() - 1 - i : i)];
  }
  [[nodiscard]] double distance(Index i, Index j) const { return std::abs((*this)[i].value - (*this)[j].value); }
};

/// Returns whether the `outer` outermost values are cut off from the others by a gap that no tail would leave.
LIMPID_DEFERRED
[[nodiscard]] bool lie_apart(const FromEnd& end, Index outer) {
  constexpr Index neighbours = 8;       // So many gaps next to the cut tell how dense the values are there.
  constexpr double wide_gap = 5;        // In such gaps. Those of a thinning tail grow more slowly.
  constexpr double gap_among_few = 20;  // Steps such as 1, 2, 5, 20 are uneven by design, so they need more.
  constexpr double far_share = 0.2;     // Of the range of the others: a gap that would waste a fifth of a grid.

  const Index others = end.size() - outer;
  if (others <= outer) return false;
  Index outer_rows = 0;
  for (Index i = 0; i < outer; ++i) {
    if (end[i].count == 1 && !is_all_nines(end[i].value)) return false;  // That is an outlier, and no code.
    outer_rows += end[i].count;
  }

  List<double> gaps;
  List<double> counts;
  gaps.reserve(neighbours);
  counts.reserve(neighbours);
  for (Index i = outer; i < std::min(outer + neighbours, end.size() - 1); ++i) {
    gaps.push_back(end.distance(i, i + 1));
    counts.push_back(static_cast<double>(end[i].count));
  }
  const double gap = end.distance(outer - 1, outer);
  const double usual_gap = math::sorted(gaps)[(gaps.size() - 1) / 2];
  if (others <= neighbours) return gap > gap_among_few * usual_gap;

  // On a scale of amounts, -999 is close to 0, and only its sign gives it away.
  const bool is_sole_negative = !end.is_top && outer == 1 && end[0].value < 0 && end[1].value >= 0;
  if (is_sole_negative && (is_all_nines(end[0].value) || (end[0].value == -1 && usual_gap != 1))) return true;

  if (!(gap > wide_gap * usual_gap)) return false;
  if (gap > far_share * end.distance(outer, end.size() - 1)) return true;

  // A heap just beyond the others is mostly a ceiling or a floor, such as 100 percent, which is on their scale.
  const double usual_count = math::quantile(math::sorted(counts), 0.5);
  const bool is_heaped = math::ratio(outer_rows, outer) >= outstanding_count * usual_count;
  const double lowest_other = std::min(end[outer].value, end[end.size() - 1].value);
  const double innermost = end[outer - 1].value;
  return is_heaped &&
         (looks_like_code(innermost, lowest_other) || (is_all_nines(end[0].value) && end.distance(0, outer - 1) < gap));
}

/// Returns how many values at this end lie apart from the others.
LIMPID_DEFERRED
[[nodiscard]] Index count_apart(const FromEnd& end) {
  for (Index outer = most_of_a_kind; outer > 0; --outer) {
    if (lie_apart(end, outer)) return outer;
  }
  return 0;
}

/// Returns whether the most frequent value is a floor or a ceiling at which a spread piles up, as amounts do at 0.
/// Models often treat such a value as a case of its own, even when few rows hold it.
[[nodiscard]] inline bool is_heap_at_an_end(Runs runs, const Run& commonest, const Run& second, Index rows) {
  constexpr Index rows_per_heaped_row = 20;  // A heap holds at least 5% of the rows,
  constexpr Index heap_over_second = 10;     // and far more than rounding puts on any one value of a spread.
  const bool is_at_an_end = commonest.value == runs.front().value || commonest.value == runs.back().value;
  return is_at_an_end && rows_per_heaped_row * commonest.count >= rows &&
         commonest.count >= heap_over_second * second.count;
}

/// Returns the values that hold so many rows that quantiles would say little about the others, or else a heap at an
/// end. `unlisted` is the number of rows whose values `runs_of` left out.
LIMPID_DEFERRED
[[nodiscard]] List<Run> dominant_runs(Runs runs, Index unlisted) {
  constexpr Index quartiles = 4;  // A value that fills a quartile can make two of its edges equal.

  List<Run> leaders(std::min(std::ssize(runs), most_of_a_kind + 1));
  std::partial_sort_copy(runs.begin(), runs.end(), leaders.begin(), leaders.end(), [](const Run& a, const Run& b) {
    return a.count != b.count ? a.count > b.count : a.value < b.value;
  });
  Index rows_left = rows_in(runs) + unlisted;
  Index dominant = 0;
  for (Index i = 0; i + 1 < leaders.size(); ++i) {
    const Index count = leaders[i].count;
    if (count < outstanding_count || quartiles * count < rows_left) break;
    const bool is_majority = i == 0 && 2 * count > rows_left;
    if (is_majority || count >= outstanding_count * leaders[i + 1].count) dominant = i + 1;
    rows_left -= count;
  }
  if (dominant == 0 && leaders.size() > 1 &&
      is_heap_at_an_end(runs, leaders[0], leaders[1], rows_in(runs) + unlisted)) {
    dominant = 1;
  }
  leaders.resize(dominant);
  return leaders;
}

}  // namespace limpid::detail::columns

#pragma once
#include <limpid/detail/cases/holding.hpp>

// The scale on which a column's changes are measured. Missing values and codes such as -999 are not on it.
namespace limpid::detail::counterfactual {

struct ColumnScale {
  /// Where values may be invented, which is nowhere on the way to a value that lies apart. It may be empty.
  Range seen{.lower = infinity, .upper = -infinity};
  double median = 0;
  double spread = 1;  ///< The change that counts as a distance of 1.
};

/// Returns the median of a spread and the special amounts beside it, which together hold `total` of the rows.
LIMPID_DEFERRED
[[nodiscard]] double joint_median(const columns::Spread& spread, const List<columns::Special>& amounts, double total) {
  double rank = total / 2;  // The share of the rows that lie below the median, without the amounts passed so far.
  for (const columns::Special& amount : amounts) {
    const double below =
        spread.share * math::ratio(math::count_below(spread.values, amount.value), spread.values.size());
    if (rank < below) break;
    if (rank <= below + amount.share) return amount.value;
    rank -= amount.share;
  }
  return math::quantile(spread.values, std::clamp(rank / spread.share, 0.0, 1.0));
}

/// Returns the standard deviation of the same.
LIMPID_DEFERRED
[[nodiscard]] double joint_sd(const columns::Spread& spread, const List<columns::Special>& amounts, double total) {
  double sum = spread.share * spread.mean;
  for (const columns::Special& amount : amounts) sum += amount.share * amount.value;
  const double mean = sum / total;
  double squares = spread.share * (math::square(spread.sd) + math::square(spread.mean - mean));
  for (const columns::Special& amount : amounts) squares += amount.share * math::square(amount.value - mean);
  return std::sqrt(squares / total);
}

LIMPID_DEFERRED
[[nodiscard]] ColumnScale scale_of(const cases::Holding& holding) {
  // Special amounts that hold this share of the rows pull the median absolute deviation toward 0, which would make any
  // change look huge. The standard deviation then takes its place.
  constexpr double dominant_share = 0.25;

  const columns::Contents& contents = holding.contents;
  if (contents.is_categorical()) return {.median = contents.summary->all.median};  // Grades lie a distance of 1 apart.
  const columns::Spread& spread = contents.spread();
  if (spread.values.empty()) return {};
  ColumnScale scale{
      .seen = {spread.values.front(), spread.values.back()}, .median = spread.median, .spread = spread.deviation};

  double total = spread.share;
  for (const columns::Special& amount : holding.amounts) {
    total += amount.share;
    if (amount.role != columns::Role::dominant) continue;
    scale.seen = {std::min(scale.seen.lower, amount.value), std::max(scale.seen.upper, amount.value)};
  }
  if (holding.amounts.empty()) return scale;
  scale.median = joint_median(spread, holding.amounts, total);
  const double sd = joint_sd(spread, holding.amounts, total);
  if (total - spread.share >= dominant_share * total && sd > 0 && sd < infinity) scale.spread = sd;
  return scale;
}

}  // namespace limpid::detail::counterfactual

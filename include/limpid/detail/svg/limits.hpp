#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/svg/ruler.hpp>

// Where an axis ends: at the caller's limit, or else short of outliers that would flatten everything else.
namespace limpid::detail::svg {

/// The share of the values' range that stays free at either end of an axis.
inline constexpr double usual_padding = 0.04;

/// Returns the range of the finite values without this share at either end, and without one value at least. A list of
/// very few keeps them all.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Extent bulk_of(List<double> values, double share) {
  constexpr Index fewest_with_outliers = 5;
  const List<double> ordered = math::sorted(math::finite_values(std::move(values)));
  if (ordered.size() < fewest_with_outliers) return Extent().add(ordered);
  const Index dropped = std::max<Index>(1, static_cast<Index>(share * static_cast<double>(ordered.size())));
  return {.low = ordered[dropped], .high = ordered[ordered.size() - 1 - dropped]};
}

/// Returns the range of the bulk and of the values near it. Where the bulk is one value, nothing is an outlier, since
/// the others are then all that there is to see.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Extent without_outliers(const List<double>& values, Extent bulk) {
  constexpr double usual_reach = 1.5;       // An outlier is more than this many of the bulk's lengths away from it,
  constexpr double least_total_reach = 20;  // or more if so few values leave that length in doubt.
  if (!(bulk.low < bulk.high)) return bulk.add(values);
  const double lengths =
      std::max(usual_reach, least_total_reach / static_cast<double>(std::max<Index>(1, values.size())));
  const double reach = lengths * (bulk.high - bulk.low);
  Extent kept = bulk;
  for (const double value : values) {
    if (value >= bulk.low - reach && value <= bulk.high + reach) kept.add(value);
  }
  return kept;
}

/// At most this share of a plot's dots, at either end, can be outliers.
inline constexpr double most_outlying_share = 0.01;

LIMPID_DEFERRED
[[nodiscard]] Extent without_outliers(const List<double>& values) {
  return without_outliers(values, bulk_of(values, most_outlying_share));
}

/// Returns the extent with the finite `limits` for its ends. The `chosen` one must have a length.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Extent limited(Extent chosen, const Range& limits) {
  const bool has_lower = std::isfinite(limits.lower);
  const bool has_upper = std::isfinite(limits.upper);
  Extent extent{.low = has_lower ? limits.lower : chosen.low, .high = has_upper ? limits.upper : chosen.high};
  if (extent.low >= extent.high && has_lower) extent.high = extent.low + (chosen.high - chosen.low);
  if (extent.low >= extent.high && has_upper) extent.low = extent.high - (chosen.high - chosen.low);
  return extent.padded(0);
}

/// Returns words such as "income goes up to 90000" if some values lie beyond the axis, and otherwise nothing.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string overshoot(std::string_view name, const List<double>& values, const Extent& axis) {
  double lowest = axis.low;
  double highest = axis.high;
  for (const double value : values) {
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  const auto shown = [](double value, double end) {
    const bool is_close = text::rounded(value, mark_digits) == text::rounded(end, mark_digits);
    return text::rounded(value, is_close ? text::digits_to_tell(value, end) : mark_digits);
  };
  const std::string down = lowest < axis.low ? " down to " + shown(lowest, axis.low) : "";
  const std::string up = highest > axis.high ? " up to " + shown(highest, axis.high) : "";
  if (down.empty() && up.empty()) return "";
  return concat(name, " goes", down, down.empty() || up.empty() ? "" : " and", up);
}

/// Explains the arrows under a chart, if there is an `overshoot` on either axis.
LIMPID_DEFERRED
LIMPID_COLD void explain_arrows(Canvas<>& canvas, const std::string& first, const std::string& second = "") {
  if (first.empty() && second.empty()) return;
  canvas.note(concat("Arrows point off the chart: ", first, first.empty() || second.empty() ? "" : "; ", second, '.'));
}

}  // namespace limpid::detail::svg

#pragma once
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/text/numbers.hpp>

// Cuts a spread near its quantiles, at numbers that are short to write. evaluation.hpp says how the engine works.
namespace limpid::detail::evaluation {

/// Returns the value as a table of floats would hold it, if it can.
[[nodiscard]] inline double as_float(double value) {
  const bool fits = std::abs(value) <= static_cast<double>(std::numeric_limits<float>::max());
  return fits ? static_cast<double>(static_cast<float>(value)) : value;
}

/// Finite values in rising order, with their weights.
LIMPID_DEFERRED
class WeightedSpread {
 public:
  /// `weights` has an entry for each value, or none.
  WeightedSpread(const List<double>& values, const List<double>& weights) {
    double total = 0;
    for (const math::Keyed& item : math::in_order(values)) {
      if (std::isinf(item.value)) continue;
      total += weights.empty() ? 1 : weights[item.position];
      ordered_.push_back(item.value);
      reached_.push_back(total);
      are_floats_ = are_floats_ && as_float(item.value) == item.value;
    }
  }

  [[nodiscard]] const List<double>& ordered() const { return ordered_; }

  /// Returns the largest value that counts as up to `cut`. A table of floats holds 0.1 as a little more than that.
  [[nodiscard]] double reach_of(double cut) const { return are_floats_ ? std::max(cut, as_float(cut)) : cut; }

  [[nodiscard]] Index count_up_to(double cut) const { return math::count_up_to(ordered_, reach_of(cut)); }

  /// Returns the least value up to which lies this share of the weight. There must be values.
  [[nodiscard]] double quantile(double share) const {
    constexpr double rounding = 1e-12;  // A sum of weights may fall just short of the share that it stands for.
    const Index position = math::count_below(reached_, (share - rounding) * reached_.back());
    return ordered_[std::min(position, ordered_.size() - 1)];
  }

  /// Returns the median of the values above `lower` and up to `upper`, or else an end of that range.
  [[nodiscard]] double median_within(double lower, double upper) const {
    const Index first = count_up_to(lower);
    const Index end = count_up_to(upper);
    if (first == end) return std::isinf(upper) ? lower : upper;
    const double half = (weight_up_to(lower) + weight_up_to(upper)) / 2;
    return ordered_[std::clamp(math::count_below(reached_, half), first, end - 1)];
  }

  /// Returns the upper ends of all but the last of at most `bins` bins of about equal weight. None is empty.
  [[nodiscard]] List<double> cuts(Index bins) const {
    constexpr double play = 0.02;  // For a rounder number, a cut may move by this share of a bin's weight.
    constexpr double least_fill =
        0.1;  // A few rows beside a heap of ties get no bin, unless they fill this share of one.
    List<double> found;
    for (Index i = 1; i < bins && !ordered_.empty(); ++i) {
      const auto at = [&](double offset) {
        return quantile((static_cast<double>(i) + offset) / static_cast<double>(bins));
      };
      // A heap at the largest value is cut off from below.
      const Index last_below_top = math::count_below(ordered_, ordered_.back()) - 1;
      if (last_below_top < 0) break;
      const double lowest = std::min(at(-play), ordered_[last_below_top]);
      const Index next = math::count_up_to(ordered_, std::min(at(0), ordered_[last_below_top]));
      const double cut = roundest_from(lowest, std::max(ordered_[next], at(play)));
      const double passed = found.empty() ? 0 : weight_up_to(found.back());
      const double lighter_side = std::min(weight_up_to(cut) - passed, reached_.back() - weight_up_to(cut));
      if (lighter_side * static_cast<double>(bins) >= least_fill * reached_.back()) found.push_back(cut);
    }
    return found;
  }

 private:
  [[nodiscard]] double weight_up_to(double cut) const {
    const Index count = count_up_to(cut);
    return count > 0 ? reached_[count - 1] : 0;
  }

  /// Returns a cut with the fewest significant digits that reaches `lower`, but not `upper`.
  [[nodiscard]] double roundest_from(double lower, double upper) const {
    if (lower <= 0 && upper > 0) return 0;
    const int top = static_cast<int>(std::floor(std::log10(std::max(std::abs(lower), std::abs(upper)))));
    for (int power = top; power > top - std::numeric_limits<double>::digits10; --power) {
      const double scale = std::pow(10.0, std::abs(power));  // Unlike its reciprocal, this is exact.
      const double times = std::ceil(power >= 0 ? lower / scale : lower * scale);
      for (const double multiple : {times - 1, times}) {
        const double cut = power >= 0 ? multiple * scale : multiple / scale;
        if (reach_of(cut) >= lower && reach_of(cut) < upper) return cut;
      }
    }
    return lower;
  }

  List<double> ordered_;
  List<double> reached_;  // The weight up to and including each value.
  bool are_floats_ = true;
};

/// Returns the words for the values above `lower` and up to `upper`. Either may be infinite.
LIMPID_DEFERRED
[[nodiscard]] std::string range_label(double lower, double upper, bool are_whole) {
  const auto text = [](double value) { return text::rounded(value, std::numeric_limits<double>::digits10); };
  if (std::isinf(lower) && std::isinf(upper)) return "any value";
  if (std::isinf(lower)) return "up to " + text(upper);
  if (std::isinf(upper)) return "over " + text(lower);
  const double first = are_whole ? lower + 1 : lower;
  return first == upper ? text(upper) : text(first) + " to " + text(upper);
}

}  // namespace limpid::detail::evaluation

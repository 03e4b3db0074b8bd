#pragma once
#include <array>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/validation/periods.hpp>
#include <numbers>

// The population stability index of rows that are counted in bins, and its test. periods_impl.hpp is the guide.
namespace limpid::detail::periods {

/// The rows of one period in one bin.
struct Mass {
  double weight = 0;
  double squares = 0;  ///< The sum of the rows' squared weights.

  void add(double row_weight) { add({row_weight, row_weight * row_weight}); }
  void add(const Mass& other) {
    weight += other.weight;
    squares += other.squares;
  }

  /// Returns how many rows of equal weight would be as informative.
  [[nodiscard]] double effective_rows() const { return weight * weight / squares; }
};

/// One bin, with its rows of the earlier and of the later period.
struct Tally {
  std::string name{};
  std::array<Mass, 2> periods{};

  void add(const Tally& other) {
    periods[0].add(other.periods[0]);
    periods[1].add(other.periods[1]);
  }

  [[nodiscard]] bool is_empty() const { return periods[0].weight + periods[1].weight == 0; }

  /// Returns the share of a period's rows that lie in the bin. `all` is the sum of all bins.
  [[nodiscard]] double share(const Tally& all, std::size_t period) const {
    return periods[period].weight / all.periods[period].weight;
  }

  /// Returns the bin's share of both periods together.
  [[nodiscard]] double common_share(const Tally& all) const {
    const double earlier = all.periods[0].effective_rows();
    const double later = all.periods[1].effective_rows();
    return (share(all, 0) * earlier + share(all, 1) * later) / (earlier + later);
  }

  /// Returns whether the smaller period expects too few rows here for the test, by Cochran's rule. That treats both
  /// periods alike, so pooling such bins does not bias the test.
  [[nodiscard]] bool is_rare(const Tally& all) const {
    constexpr double fewest_expected_rows = 5;
    const double rows = std::min(all.periods[0].effective_rows(), all.periods[1].effective_rows());
    return common_share(all) * rows < fewest_expected_rows;
  }
};

LIMPID_DEFERRED
[[nodiscard]] Tally total_of(const List<Tally>& bins) {
  Tally all;
  for (const Tally& bin : bins) all.add(bin);
  return all;
}

/// Returns the chance that a chi-squared variable is above `x` (Abramowitz and Stegun, 26.4.4 and 26.4.5).
[[nodiscard]] inline double chi_squared_tail(double x, Index freedom) {
  if (!(x > 0)) return 1;
  const double half = x / 2;
  const bool is_odd = freedom % 2 == 1;
  double tail = is_odd ? std::erfc(std::sqrt(half)) : 0;
  double log_term = is_odd ? std::log(2 * std::sqrt(half / std::numbers::pi)) - half : -half;
  for (Index reached = freedom % 2; reached < freedom; reached += 2) {
    tail += std::exp(log_term);
    log_term += std::log(x / static_cast<double>(reached + 2));
  }
  return std::min(tail, 1.0);
}

/// Returns the bins with the rare ones pooled. A pool that is still rare joins the smallest other bin.
LIMPID_DEFERRED
[[nodiscard]] List<Tally> without_rare_bins(const List<Tally>& bins, const Tally& all) {
  List<Tally> kept;
  Tally pool;
  for (const Tally& bin : bins) {
    if (bin.is_rare(all)) {
      pool.add(bin);
    } else {
      kept.push_back(bin);
    }
  }
  const auto is_smaller = [&](const Tally& a, const Tally& b) { return a.common_share(all) < b.common_share(all); };
  if (kept.empty() || !pool.is_rare(all)) {
    kept.push_back(pool);
  } else {
    std::min_element(kept.begin(), kept.end(), is_smaller)->add(pool);
  }
  return kept;
}

/// Tests whether the periods have the same shares. For equal weights it is Pearson's test. Otherwise each bin has the
/// variance that its own rows' weights give it, since weights often go with the values.
LIMPID_DEFERRED
[[nodiscard]] double p_value_of(const List<Tally>& bins, const Tally& all) {
  const List<Tally> tested = without_rare_bins(bins, all);
  if (tested.size() < 2) return 1;
  double changes = 0;
  double cross = 0;
  double shares = 0;
  for (const Tally& bin : tested) {
    const auto share_of_a_row = [&](std::size_t period) {
      const Mass& typical = bin.periods[period].weight > 0 ? bin.periods[period] : all.periods[period];
      return typical.squares / typical.weight / all.periods[period].weight;
    };
    const double share = bin.common_share(all);
    const double change = bin.share(all, 1) - bin.share(all, 0);
    const double variance = share * (share_of_a_row(0) + share_of_a_row(1));
    changes += change * change / variance;
    cross += change * share / variance;
    shares += share * share / variance;
  }
  // Scaling all of a period's bins alike changes no share, so that part of the changes is taken out.
  return chi_squared_tail(changes - cross * cross / shares, tested.size() - 1);
}

/// Each period must have some rows. Bins without any are left out.
LIMPID_DEFERRED
[[nodiscard]] DistributionShift shift_of(List<Tally> bins) {
  std::erase_if(bins, [](const Tally& bin) { return bin.is_empty(); });
  const Tally all = total_of(bins);
  DistributionShift shift{.p_value = p_value_of(bins, all)};
  for (const Tally& bin : bins) {
    const double earlier = bin.share(all, 0);
    const double later = bin.share(all, 1);
    shift.bins.push_back({bin.name, earlier, later});
    // An empty bin counts as half a row, but never as more than the other period has there.
    const double from = earlier > 0 ? earlier : std::min(later, 0.5 / all.periods[0].effective_rows());
    const double to = later > 0 ? later : std::min(earlier, 0.5 / all.periods[1].effective_rows());
    shift.psi += (to - from) * std::log(to / from);
  }
  return shift;
}

}  // namespace limpid::detail::periods

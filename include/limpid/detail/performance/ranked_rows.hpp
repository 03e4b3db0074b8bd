#pragma once
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/evaluation/intervals.hpp>
#include <limpid/validation/performance.hpp>

// How `performance` works. Each output's rows are sorted once by their score, and every figure is a pass over those.
//
//   ranked_rows.hpp       Sorts the rows, and cuts them into bands.
//   classes.hpp           The ROC curve, lift and decisions.
//   residuals.hpp         The residuals of amounts.
//   survival.hpp          The share of a band that has had its event by a time.
//   constant.hpp          What a model that gives every row the same answer scores.
//   performance_impl.hpp  Chooses among them by the task.
namespace limpid::detail::performance {

using evaluation::Mean;
using Band = OutputPerformance::Band;
using Histogram = OutputPerformance::Histogram;

inline constexpr Index most_bands = 10;

struct RankedRow {
  double score;
  double outcome;
  double expected;  ///< It is NaN for a score that stands for no probability or amount.
  double weight;
};

using RankedRows = std::span<const RankedRow>;

/// Returns the rows in the `order` of their scores.
LIMPID_DEFERRED
[[nodiscard]] List<RankedRow> ranked_rows(const evaluation::Evaluation<>& table, const evaluation::OutputRows& own,
                                          const List<math::Keyed>& order) {
  List<RankedRow> ranked;
  ranked.reserve(order.size());
  for (const auto& [score, row] : order) {
    ranked.push_back({.score = score,
                      .outcome = own.outcomes[row],
                      .expected = own.expected.empty() ? missing : own.expected[row],
                      .weight = table.weight(row)});
  }
  return ranked;
}

[[nodiscard]] inline double weight_of(RankedRows rows) {
  double total = 0;
  for (const RankedRow& row : rows) total += row.weight;
  return total;
}

/// Removes the leading rows of equal score, and returns them. There must be some.
[[nodiscard]] inline RankedRows take_ties(RankedRows& rows) {
  std::size_t count = 1;
  while (count < rows.size() && rows[count].score == rows.front().score) ++count;
  return std::exchange(rows, rows.subspan(count)).first(count);
}

/// Returns the rows of each band. Tied rows go to the tenth that holds their middle.
LIMPID_DEFERRED
[[nodiscard]] List<RankedRows> cut_into_bands(RankedRows rows) {
  const double total = weight_of(rows);
  List<RankedRows> bands;
  double below = 0;
  Index last_tenth = -1;
  while (!rows.empty()) {
    const RankedRows ties = take_ties(rows);
    const double weight = weight_of(ties);
    const Index tenth = std::min(static_cast<Index>((below + weight / 2) / total * most_bands), most_bands - 1);
    if (tenth == last_tenth) {
      bands.back() = {bands.back().data(), bands.back().size() + ties.size()};
    } else {
      bands.push_back(ties);
    }
    last_tenth = tenth;
    below += weight;
  }
  return bands;
}

/// Returns the figures that a band has for any task. With `has_classes`, its outcomes are all 0 or 1.
LIMPID_DEFERRED
[[nodiscard]] Band band_of(RankedRows rows, double total_weight, bool has_classes) {
  Mean outcome;
  Mean expected;
  for (const RankedRow& row : rows) {
    outcome.add(row.outcome, row.weight);
    expected.add(row.expected, row.weight);
  }
  return {.lowest = rows.front().score,
          .highest = rows.back().score,
          .rows = outcome.rows(),
          .share = outcome.weight() / total_weight,
          .predicted = expected.value(),
          .observed = has_classes ? outcome.share() : outcome.interval()};
}

/// Finds weighted quantiles among values that are added in rising order.
LIMPID_DEFERRED
class RisingQuantiles {
 public:
  /// `levels` rise, and lie from 0 to 1. `total` is the weight of all that will be added.
  RisingQuantiles(List<double> levels, double total) : levels_(std::move(levels)), total_(total) {}

  void add(double value, double weight) {
    constexpr double rounding = 1e-9;  // A sum of weights that should just reach a level may fall short by this share.
    below_ += weight;
    while (found_.size() < levels_.size() && below_ >= levels_[found_.size()] * total_ * (1 - rounding)) {
      found_.push_back(value);
    }
  }

  /// Returns the least value that this level's share of the weight does not exceed.
  [[nodiscard]] double operator[](Index level) const { return level < found_.size() ? found_[level] : missing; }

 private:
  List<double> levels_;
  double total_;
  double below_ = 0;
  List<double> found_;
};

/// Returns bins from `low` to `high` that hold nothing yet. A single value gets one bin.
LIMPID_DEFERRED
[[nodiscard]] Histogram empty_histogram(double low, double high, Index rows) {
  constexpr Index fewest_bins = 5;
  constexpr Index most_bins = 40;
  const auto by_rice_rule = static_cast<Index>(2 * std::cbrt(static_cast<double>(rows)));
  const Index bins = low < high ? std::clamp(by_rice_rule, fewest_bins, most_bins) : 1;
  Histogram histogram{.shares = List<double>(bins, 0.0)};
  for (Index i = 0; i <= bins; ++i) histogram.edges.push_back(std::lerp(low, high, math::ratio(i, bins)));
  return histogram;
}

/// Adds to a histogram values that come in rising order. `bin` is where the last one went, and starts at 0.
inline void add_rising(Histogram& histogram, Index& bin, double value, double share) {
  while (bin + 1 < histogram.shares.size() && value >= histogram.edges[bin + 1]) ++bin;
  histogram.shares[bin] += share;
}

}  // namespace limpid::detail::performance

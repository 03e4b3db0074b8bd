#pragma once
#include <limpid/detail/math/statistics.hpp>

// Harrell's concordance in n log n. The rows are visited from the latest time to the earliest, and each event is
// compared at once with all the rows that outlived it, whose weights are kept by the rank of their risk.
namespace limpid::detail::scoring {

/// Sums of weights by rank, with updates and queries in log n (Fenwick, 1994).
class WeightsByRank {
 public:
  explicit WeightsByRank(Index ranks) : sums_(ranks + 1, 0.0) {}

  void add(Index rank, double weight) {
    for (Index node = rank + 1; node < sums_.size(); node += node & -node) sums_[node] += weight;
  }

  [[nodiscard]] double below(Index rank) const {
    double total = 0;
    for (Index node = rank; node > 0; node -= node & -node) total += sums_[node];
    return total;
  }

 private:
  List<double> sums_;
};

/// Survival times, sorted once for many sets of predictions.
LIMPID_DEFERRED
class Lifetimes {
 public:
  /// A positive label is the time of an event, and any other is minus the time of censoring.
  Lifetimes(const List<double>& labels, const List<double>& weights) {
    // A row that is censored at the time of an event outlived it, so censored rows come first among equal times.
    for (const bool is_event : {false, true}) {
      for (Index row = 0; row < labels.size(); ++row) {
        if ((labels[row] > 0) == is_event) latest_first_.push_back({labels[row], weights[row], row});
      }
    }
    math::sort_by(latest_first_, [](const Life& life) { return -std::abs(life.label); });
  }

  /// Returns the concordance of one prediction for each row, or NaN if no two rows can be compared.
  [[nodiscard]] double concordance(const Matrix& predictions, bool are_risks) const {
    const List<Index> ranks = dense_ranks({predictions.data(), predictions.data() + predictions.size()});
    WeightsByRank outlived(ranks.size());
    double outlived_weight = 0;
    double pairs = 0;
    double earlier_is_higher = 0;
    for (Index first = 0, last = 0; first < latest_first_.size(); first = last) {
      // Events at the same time are not compared with each other.
      for (; last < latest_first_.size() && latest_first_[last].label == latest_first_[first].label; ++last) {
        const Life& life = latest_first_[last];
        if (life.label <= 0) continue;
        const Index rank = ranks[life.row];
        pairs += life.weight * outlived_weight;
        earlier_is_higher += life.weight * (outlived.below(rank) + outlived.below(rank + 1)) / 2;
      }
      for (Index i = first; i < last; ++i) {
        outlived.add(ranks[latest_first_[i].row], latest_first_[i].weight);
        outlived_weight += latest_first_[i].weight;
      }
    }
    if (pairs == 0) return missing;
    const double share = std::min(earlier_is_higher / pairs, 1.0);
    return are_risks ? share : 1 - share;
  }

 private:
  struct Life {
    double label;
    double weight;
    Index row;
  };

  /// Returns how many distinct values lie below each.
  [[nodiscard]] static List<Index> dense_ranks(const List<double>& values) {
    const List<math::Keyed> order = math::in_order(values);
    List<Index> ranks(values.size(), 0);
    Index rank = 0;
    for (Index i = 1; i < order.size(); ++i) {
      if (order[i].value != order[i - 1].value) ++rank;
      ranks[order[i].position] = rank;
    }
    return ranks;
  }

  List<Life> latest_first_;
};

}  // namespace limpid::detail::scoring

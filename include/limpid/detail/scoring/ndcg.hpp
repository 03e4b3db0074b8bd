#pragma once
#include <limpid/detail/math/statistics.hpp>

// The normalised discounted cumulative gain (Järvelin and Kekäläinen, 2002), query by query.
//
// Rows of equal score share their places, which gives the mean over all their orders. Breaking ties by the order of the
// rows would give a constant model 1 on a table that is sorted by relevance.
namespace limpid::detail::scoring {

/// Rows by query, and the best that each query can score, found once for many sets of predictions.
LIMPID_DEFERRED
class Queries {
 public:
  /// Only the first `top` places count, or all if that is 0. A query weighs the mean of its rows' weights.
  Queries(const List<double>& ids, List<double> gains, const List<double>& weights, Index top)
      : gains_(std::move(gains)) {
    const List<math::Keyed> order = math::in_order(ids);
    Index longest = 0;
    for (Index i = 0; i < order.size(); ++i) {
      if (i == 0 || order[i].value != order[i - 1].value) queries_.emplace_back();
      queries_.back().rows.push_back(order[i].position);
      queries_.back().weight += weights[order[i].position];
      longest = std::max(longest, queries_.back().rows.size());
    }

    discounts_.assign(longest, 0.0);
    for (Index place = 0; place < longest && (top == 0 || place < top); ++place) {
      discounts_[place] = 1 / std::log2(static_cast<double>(place + 2));
    }
    List<math::Keyed> scratch;
    for (Query& query : queries_) {
      query.weight /= static_cast<double>(query.rows.size());
      query.ideal = discounted_gain(query, gains_.data(), scratch);
    }
  }

  /// Returns whether any query has rows to put in order.
  [[nodiscard]] bool have_rivals() const { return discounts_.size() > 1; }

  /// Returns the mean NDCG of one score for each row.
  [[nodiscard]] double ndcg(const Matrix& scores) const {
    List<math::Keyed> scratch;
    double total = 0;
    double total_weight = 0;
    for (const Query& query : queries_) {
      total += query.weight * (query.ideal > 0 ? discounted_gain(query, scores.data(), scratch) / query.ideal : 1);
      total_weight += query.weight;
    }
    return total / total_weight;
  }

 private:
  struct Query {
    List<Index> rows{};
    double weight = 0;
    double ideal = 0;
  };

  [[nodiscard]] double discounted_gain(const Query& query, const double* scores, List<math::Keyed>& ranked) const {
    ranked.clear();
    for (const Index row : query.rows) ranked.push_back({.value = -scores[row], .position = row});
    math::sort_keyed(ranked);
    double total = 0;
    for (Index first = 0, last = 0; first < ranked.size(); first = last) {
      double tied_gain = 0;
      double tied_discount = 0;
      do {
        tied_gain += gains_[ranked[last].position];
        tied_discount += discounts_[last];
        ++last;
      } while (last < ranked.size() && ranked[last].value == ranked[first].value);
      total += tied_gain * tied_discount / static_cast<double>(last - first);
    }
    return total;
  }

  List<double> gains_;
  List<double> discounts_;  // For each place.
  List<Query> queries_;
};

}  // namespace limpid::detail::scoring

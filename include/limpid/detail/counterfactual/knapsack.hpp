#pragma once
#include <bit>
#include <cassert>
#include <limpid/detail/math/sorting.hpp>
#include <optional>

namespace limpid::detail::counterfactual {

/// One value of a variable, with its cost and the gain that it brought alone.
struct Offer {
  double value = 0;
  double cost = 0;
  double gain = 0;
  std::int32_t changes = 0;  ///< This is 0 if the value is the case's. A `JointScan` has offers with several.
};

/// Takes one offer for each variable. If gains add up, it finds the most gain for every total cost, to within about 1%.
///
/// It goes through the variables in turn, and keeps a *front*: the bundles of offers so far that no cheaper bundle
/// matches in gain. Of bundles with nearly the same cost only the best is kept, which bounds the size of a front.
LIMPID_DEFERRED
class Knapsack {
 public:
  /// One offer for each of the variables so far. It holds the last offer, and points into the front before for the
  /// rest.
  struct Bundle {
    double cost = 0;
    double gain = -infinity;
    std::int32_t changes = 0;   ///< They are counted only under a cap.
    std::int32_t offer = -1;    ///< A position among the last variable's offers.
    std::int32_t earlier = -1;  ///< A position in the front of the variables before it.
  };

  /// Every variable needs at least one offer. `max_cost` may be infinite, and `max_changes` is 0 for no cap.
  Knapsack(List<List<Offer>> offers, double max_cost, Index max_changes)
      : offers_(std::move(offers)), max_changes_(max_changes) {
    double dearest_total = 1e-300;  // The bins need a cost above 0, even if every offer is free.
    for (List<Offer>& own : offers_) {
      assert(!own.empty());
      keep_useful_offers(own);
      dearest_total += std::max(own.front().cost, own.back().cost);  // An unchanged offer is first at any cost.
    }
    max_cost_ = std::min(max_cost, dearest_total);
    cost_offset_ = max_cost_ / (max_cost < infinity ? span_below_known_cost : span_below_dearest_total);

    const Bundle nothing{.gain = 0};
    fronts_.push_back({nothing});
    for (const List<Offer>& own : offers_) fronts_.push_back(extended(fronts_.back(), own));
    keep_front(fronts_.back());
  }

  /// Returns the best bundles for all the variables, by rising cost and gain.
  [[nodiscard]] const List<Bundle>& front() const { return fronts_.back(); }

  /// Returns each variable's value in a bundle of `front()`.
  [[nodiscard]] List<double> values(Bundle bundle) const {
    List<double> chosen(offers_.size());
    for (Index v = offers_.size() - 1; v >= 0; --v) {
      chosen[v] = offers_[v][bundle.offer].value;
      bundle = fronts_[v][bundle.earlier];
    }
    return chosen;
  }

 private:
  // The bins are logarithmic down to `max_cost_` over one of these spans, and about even below. An answer is likely to
  // cost nearly as much as a known one, but far less than all the dearest offers together.
  static constexpr double span_below_known_cost = 8;
  static constexpr double span_below_dearest_total = 256;

  /// A positive double's bits rise with its logarithm. Keeping 7 of the 52 bits of its fraction gives 128 bins for each
  /// doubling, each less than 1% wide.
  static constexpr unsigned dropped_fraction_bits = 52 - 7;

  /// Sorts offers or bundles by cost, and drops each that an earlier one matches in gain.
  template <class Item>
  static void keep_front(List<Item>& items) {
    math::sort_by(items, [](const Item& item) { return -item.gain; });
    // The sort is stable, so ties in cost keep the most gain first.
    math::sort_by(items, [](const Item& item) { return item.cost; });
    double best_gain = -infinity;
    Index kept = 0;
    for (const Item& item : items) {
      if (item.gain <= best_gain) continue;
      best_gain = item.gain;
      items[kept++] = item;
    }
    items.resize(kept);
  }

  /// Does what `keep_front` does, but always keeps an offer that changes nothing, since a cap on changes may need it.
  static void keep_useful_offers(List<Offer>& offers) {
    const auto find_unchanged = [&]() -> std::optional<Offer> {
      for (const Offer& offer : offers) {
        if (offer.changes == 0) return offer;
      }
      return std::nullopt;
    };
    const std::optional<Offer> unchanged = find_unchanged();
    keep_front(offers);
    if (unchanged && !find_unchanged()) offers.insert(offers.begin(), *unchanged);
  }

  [[nodiscard]] Index bin(double cost) const {
    const auto coarse_logarithm = [](double x) { return std::bit_cast<std::uint64_t>(x) >> dropped_fraction_bits; };
    return static_cast<Index>(coarse_logarithm(cost + cost_offset_) - coarse_logarithm(cost_offset_));
  }

  /// Returns the front after one more variable. Under a cap it is one front for each number of changes, in a row.
  [[nodiscard]] List<Bundle> extended(const List<Bundle>& before, const List<Offer>& offers) const {
    const Index bins = bin(max_cost_) + 1;
    const bool counts_changes = max_changes_ > 0;
    List<Bundle> best_in_bin(bins * (max_changes_ + 1));
    for (std::int32_t b = 0; b < before.size(); ++b) {
      for (std::int32_t o = 0; o < offers.size(); ++o) {
        const Bundle next{.cost = before[b].cost + offers[o].cost,
                          .gain = before[b].gain + offers[o].gain,
                          .changes = before[b].changes + (counts_changes ? offers[o].changes : 0),
                          .offer = o,
                          .earlier = b};
        if (next.cost > max_cost_ || next.changes > max_changes_) continue;
        Bundle& held = best_in_bin[next.changes * bins + bin(next.cost)];
        if (next.gain > held.gain) held = next;
      }
    }
    List<Bundle> front;
    for (const Bundle& bundle : best_in_bin) {
      if (bundle.offer < 0) continue;  // The bin is empty.
      const bool starts_a_count = front.empty() || front.back().changes < bundle.changes;
      if (starts_a_count || front.back().gain < bundle.gain) front.push_back(bundle);
    }
    return front;
  }

  List<List<Offer>> offers_;
  Index max_changes_;
  double max_cost_ = 0;
  double cost_offset_ = 0;     // It is added to every cost before its logarithm is taken.
  List<List<Bundle>> fronts_;  // The front of the first v variables is at position v.
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <bit>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid::detail::counterfactual {

/// One of a unit's values, with its cost and the gain that it brought alone.
struct Offer {
  double value;
  double cost;
  double gain;
  bool is_change;
};

/// Takes one offer from each unit. If gains add up, it finds the most gain for every total cost, to within about 1%.
LIMPID_DEFERRED
class Knapsack {
 public:
  struct Choice {
    double cost = 0;
    double gain = -infinity;
    std::int32_t changes = 0;
    std::int32_t offer = -1;
    std::int32_t earlier = -1;  // The choice for the units before.
  };

  /// `max_changes` is 0 for no limit.
  Knapsack(List<List<Offer>> offers, double max_cost, Index max_changes)
      : offers_(std::move(offers)), max_cost_(max_cost), max_changes_(max_changes), fronts_{{{.gain = 0}}} {
    double largest_total = 1e-300;
    for (List<Offer>& own : offers_) {
      keep_useful(own);
      largest_total += own.back().cost;
    }
    max_cost_ = std::min(max_cost_, largest_total);
    floor_ = max_cost_ / (max_cost < infinity ? 8 : 256);
    for (const List<Offer>& own : offers_) fronts_.push_back(extend(fronts_.back(), own));
    keep_front(fronts_.back());
  }

  /// By rising cost and gain.
  [[nodiscard]] const List<Choice>& front() const { return fronts_.back(); }

  /// The value of each unit.
  [[nodiscard]] List<double> values(Choice choice) const {
    List<double> chosen(offers_.size());
    for (Index u = offers_.size() - 1; u >= 0; choice = fronts_[u--][choice.earlier]) {
      chosen[u] = offers_[u][choice.offer].value;
    }
    return chosen;
  }

 private:
  template <class Item>
  static void keep_front(List<Item>& items) {
    math::sort_by(items, [](const Item& item) { return -item.gain; });
    math::sort_by(items, [](const Item& item) { return item.cost; });
    double best = -infinity;
    std::erase_if(items, [&](const Item& item) { return item.gain <= std::exchange(best, std::max(best, item.gain)); });
  }

  /// No offer that a cheaper one matches, but always the one that changes nothing.
  static void keep_useful(List<Offer>& offers) {
    const auto stay = std::find_if(offers.begin(), offers.end(), [](const Offer& offer) { return !offer.is_change; });
    const List<Offer> kept(stay, stay + static_cast<Index>(stay != offers.end()));
    keep_front(offers);
    if (std::all_of(offers.begin(), offers.end(), [](const Offer& offer) { return offer.is_change; })) {
      offers.insert(offers.begin(), kept.begin(), kept.end());
    }
  }

  /// 128 bins for each doubling, from a double's own bits.
  [[nodiscard]] Index bin(double cost) const {
    return static_cast<Index>((std::bit_cast<std::uint64_t>(cost + floor_) >> 45U) -
                              (std::bit_cast<std::uint64_t>(floor_) >> 45U));
  }

  [[nodiscard]] List<Choice> extend(const List<Choice>& before, const List<Offer>& offers) const {
    const Index bins = bin(max_cost_) + 1;
    List<Choice> best(bins * (max_changes_ + 1));
    for (std::int32_t i = 0; i < before.size(); ++i) {
      for (std::int32_t o = 0; o < offers.size(); ++o) {
        const Choice next{before[i].cost + offers[o].cost, before[i].gain + offers[o].gain,
                          before[i].changes + (max_changes_ > 0 && offers[o].is_change ? 1 : 0), o, i};
        if (next.cost > max_cost_ || next.changes > max_changes_) continue;
        if (Choice& held = best[next.changes * bins + bin(next.cost)]; next.gain > held.gain) held = next;
      }
    }
    List<Choice> front;
    for (const Choice& choice : best) {
      if (choice.offer >= 0 &&
          (front.empty() || front.back().changes < choice.changes || front.back().gain < choice.gain)) {
        front.push_back(choice);
      }
    }
    return front;
  }

  List<List<Offer>> offers_;
  double max_cost_;
  Index max_changes_;
  double floor_ = 0;
  List<List<Choice>> fronts_;  // After each number of units.
};

}  // namespace limpid::detail::counterfactual

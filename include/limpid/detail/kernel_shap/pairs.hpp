#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <unordered_set>

// Kernel SHAP writes a coalition as signs s, +1 for the players in it. Shapley values depend only on the game's odd
// part y(s) = (v(s) - v(-s)) / 2, so coalitions are drawn in pairs with their complements.

namespace limpid::detail::kernel_shap {

/// Distinct pairs, named by their smaller coalition: first every single player, and then equally many of each size.
/// A size that runs out passes its share on. More can be drawn later without changing the earlier ones.
LIMPID_DEFERRED
class CoalitionPairs {
 public:
  CoalitionPairs(Index players, Random random)
      : players_(players), random_(random), order_(first_indices(players)), counts_(players / 2 + 1, 0) {
    double subsets = 1;
    for (Index size = 0; size <= players / 2; ++size) {
      totals_.push_back(std::round(2 * size == players ? subsets / 2 : subsets));
      subsets = std::min(subsets * math::ratio(players - size, size + 1), 1e100);
    }
    for (Index player = 0; player < players; ++player) add({&player, 1});
  }

  [[nodiscard]] Index players() const { return players_; }
  [[nodiscard]] Index size() const { return sizes_.size(); }
  [[nodiscard]] const std::int8_t* signs(Index pair) const { return &signs_[pair * players_]; }

  /// The Shapley kernel's weight of the pair's size, shared among the drawn pairs of that size.
  [[nodiscard]] double weight(Index pair) const {
    const Index size = sizes_[pair];
    return math::ratio(2 * size == players_ ? 1 : 2, size * (players_ - size) * counts_[size]);
  }

  /// The share of the pairs of this one's size that have not been drawn.
  [[nodiscard]] double undrawn_share(Index pair) const {
    return 1 - static_cast<double>(counts_[sizes_[pair]]) / totals_[sizes_[pair]];
  }

  /// There must be that many.
  void extend_to(Index count) {
    while (size() < count) {
      if (turns_.empty()) start_round();
      const Index size = turns_.back();
      turns_.pop_back();
      if (static_cast<double>(counts_[size]) == totals_[size]) continue;
      do {
        random_.sample_to_front(order_, size);
      } while (!add(std::span(order_).first(static_cast<std::size_t>(size))));
    }
  }

 private:
  /// The middle size of an even number of players holds both halves of its pairs, so it gets every other turn.
  void start_round() {
    ++rounds_;
    for (Index size = 2; size <= players_ / 2; ++size) {
      if (2 * size < players_ || rounds_ % 2 == 1 || players_ == 4) turns_.push_back(size);
    }
    random_.shuffle(turns_);
  }

  bool add(std::span<const Index> members) {
    std::string signs(static_cast<std::size_t>(players_), -1);
    for (const Index member : members) signs[static_cast<std::size_t>(member)] = 1;
    if (2 * std::ssize(members) == players_ && signs[0] != 1) {
      std::transform(signs.begin(), signs.end(), signs.begin(), [](char s) { return static_cast<char>(-s); });
    }
    if (!drawn_.insert(signs).second) return false;
    signs_.insert(signs_.end(), signs.begin(), signs.end());
    ++counts_[sizes_.emplace_back(members.size())];
    return true;
  }

  Index players_;
  Random random_;
  List<Index> order_;
  List<Index> counts_;  // By size.
  List<double> totals_;
  List<Index> turns_;
  Index rounds_ = 0;
  List<std::int8_t> signs_;
  List<Index> sizes_;
  std::unordered_set<std::string> drawn_;
};

[[nodiscard]] inline double dot(const List<double>& coefficients, const std::int8_t* signs) {
  return std::inner_product(coefficients.begin(), coefficients.end(), signs, 0.0);
}

}  // namespace limpid::detail::kernel_shap

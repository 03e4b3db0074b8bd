#pragma once
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/kernel_shap/lists.hpp>
#include <limpid/detail/kernel_shap/sign_table.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <unordered_set>

namespace limpid::detail::kernel_shap {

/// Distinct random pairs. Pair p is the single player p, for every player. After those the sizes take turns, so that
/// each gets equally many, and one that runs out passes its turns on. Drawing more never changes the earlier ones.
///
/// With an even number of players, both halves of a pair can have the *middle size*. That size has only half as many
/// pairs as coalitions, and gets half the turns and half the weight.
LIMPID_DEFERRED
class CoalitionPairs {
 public:
  CoalitionPairs(Index players, Random random)
      : players_(players),
        random_(random),
        order_(first_indices(players)),
        drawn_of_size_(players / 2 + 1, 0),
        table_(players) {
    assert(players >= 4);                // With fewer players, every pair is a single player.
    constexpr double countless = 1e100;  // This is beyond any budget, and keeps the binomials from overflowing.
    double coalitions = 1;
    for (Index size = 0; size <= players / 2; ++size) {
      all_of_size_.push_back(std::round(is_middle(size) ? coalitions / 2 : coalitions));
      coalitions = std::min(coalitions * math::ratio(players - size, size + 1), countless);
    }
    for (Index player = 0; player < players; ++player) add_if_new({&player, 1});
  }

  [[nodiscard]] Index players() const { return players_; }

  /// Returns how many pairs have been drawn.
  [[nodiscard]] Index size() const { return sizes_.size(); }

  /// Returns a sign for each player. The pointer holds until more pairs are drawn.
  [[nodiscard]] const Sign* signs(Index pair) const { return &signs_[pair * players_]; }

  /// Returns the signs of all the pairs, for products with them.
  [[nodiscard]] const SignTable<>& table() const { return table_; }

  /// Returns the pair's weight in the regression. The Shapley kernel gives all coalitions of size k together the weight
  /// 1 / (k (players - k)), and the drawn pairs of a size share that of their two halves.
  [[nodiscard]] double weight(Index pair) const {
    const Index size = sizes_[pair];
    return math::ratio(is_middle(size) ? 1 : 2, size * (players_ - size) * drawn_of_size_[size]);
  }

  /// Returns the share of the pairs of this one's size that have not been drawn.
  [[nodiscard]] double undrawn_share(Index pair) const {
    const Index size = sizes_[pair];
    return 1 - static_cast<double>(drawn_of_size_[size]) / all_of_size_[size];
  }

  /// Draws until there are `count` pairs. The game must have that many, beside its ends.
  void extend_to(Index count) {
    assert(static_cast<double>(count) <= math::sum(all_of_size_) - 1);  // The ends are the one pair of size 0.
    while (size() < count) {
      if (turns_.empty()) deal_turns();
      const Index size = turns_.back();
      turns_.pop_back();
      draw_one(size);
    }
  }

  /// Does the same with pairs whose halves are as nearly equal as the undrawn ones allow.
  void extend_evenly_split_to(Index count) {
    for (Index members = players_ / 2; size() < count;) {
      assert(members > 1);
      if (!draw_one(members)) --members;
    }
  }

 private:
  /// Returns false if the size has run out.
  bool draw_one(Index size) {
    if (static_cast<double>(drawn_of_size_[size]) == all_of_size_[size]) return false;
    do {
      random_.sample_to_front(order_, size);
    } while (!add_if_new(std::span(order_).first(static_cast<std::size_t>(size))));
    return true;
  }

  [[nodiscard]] bool is_middle(Index size) const { return 2 * size == players_; }

  /// Gives each size from 2 on one turn, in a random order. The middle size skips every other deal, unless it is the
  /// only one.
  void deal_turns() {
    ++deals_;
    const bool middle_has_turn = deals_ % 2 == 1 || is_middle(2);
    for (Index size = 2; size <= players_ / 2; ++size) {
      if (!is_middle(size) || middle_has_turn) turns_.push_back(size);
    }
    random_.shuffle(turns_);
  }

  /// Returns false if the pair has been drawn before.
  bool add_if_new(std::span<const Index> members) {
    const Index size = std::ssize(members);
    std::string signs(static_cast<std::size_t>(players_), -1);  // A string, since the standard library can hash one.
    for (const Index member : members) signs[static_cast<std::size_t>(member)] = 1;
    if (is_middle(size) && signs[0] != 1) {  // Of two equal halves, the one with player 0 names the pair.
      for (char& sign : signs) sign = static_cast<char>(-sign);
    }
    if (!seen_.insert(signs).second) return false;
    signs_.insert(signs_.end(), signs.begin(), signs.end());
    table_.add_row(this->signs(sizes_.size()));
    sizes_.push_back(size);
    ++drawn_of_size_[size];
    return true;
  }

  Index players_;
  Random random_;
  List<Index> order_;  // The players, which each draw shuffles further.
  List<Index> drawn_of_size_;
  List<double> all_of_size_;
  List<Index> turns_;  // The sizes that are still to draw in this deal, the next one last.
  Index deals_ = 0;
  List<Sign> signs_;  // Those of one pair after another.
  SignTable<> table_;
  List<Index> sizes_;
  std::unordered_set<std::string> seen_;
};

}  // namespace limpid::detail::kernel_shap

#pragma once
#include <bit>
#include <limpid/detail/config.hpp>
#include <limpid/detail/counters/counts.hpp>
#include <limpid/detail/simd/dispatch.hpp>

namespace limpid::detail::counters {

/// Numbers keys from 1 in the order of their arrival. It is a flat hash table that is at most half full.
LIMPID_DEFERRED
class KeyIndex {
 public:
  /// Makes room for `expected` keys. It grows if more come.
  explicit KeyIndex(Index expected = 0) { make_room(expected); }

  [[nodiscard]] Index size() const { return size_; }

  /// Returns the key's number, or 0 if it has none.
  [[nodiscard]] std::uint32_t find(Key key) const { return slots_[place_of(key)].number; }

  /// Returns the key's number, which may be a new one.
  std::uint32_t add(Key key) {
    if (const std::uint32_t number = find(key); number != 0) return number;
    if (2 * size_ >= slots_.size()) make_room(2 * size_);
    const auto number = static_cast<std::uint32_t>(++size_);
    slots_[place_of(key)] = {.key = key, .number = number};
    return number;
  }

  /// Asks for the memory that `find` will read.
  void prefetch(Key key) const { simd::prefetch(&slots_[first_place(key)], 0); }

 private:
  struct Slot {
    Key key = 0;
    std::uint32_t number = 0;
  };

  [[nodiscard]] Index first_place(Key key) const {
    constexpr Key golden_ratio = 0x9e3779b97f4a7c15;  // Its multiples spread any run of keys over the top bits.
    return static_cast<Index>(key * golden_ratio >> shift_);
  }

  /// Returns the slot that has the key, or else the empty one that would get it.
  [[nodiscard]] Index place_of(Key key) const {
    const Index last = slots_.size() - 1;
    const auto is_taken = [&](Index place) {
      // It is 1 if the slot has another key. As two conditions, it would be compiled into two branches.
      return static_cast<Index>(std::min<Key>(slots_[place].key ^ key, slots_[place].number) != 0);
    };
    // The first step is too common for a branch, which the CPU would often predict wrongly.
    Index place = first_place(key);
    place = (place + is_taken(place)) & last;
    while (is_taken(place) != 0) place = (place + 1) & last;
    return place;
  }

  void make_room(Index keys) {
    constexpr Index most_spare_slots = 1024;  // These cost little, and make collisions in a small table rare.
    const Key count = std::bit_ceil(static_cast<Key>(2 * keys + std::min(2 * keys + 2, most_spare_slots)));
    const List<Slot> earlier = std::exchange(slots_, List<Slot>(static_cast<Index>(count)));
    shift_ = std::countl_zero(count) + 1;
    for (const Slot& slot : earlier) {
      if (slot.number != 0) slots_[place_of(slot.key)] = slot;
    }
  }

  List<Slot> slots_;
  int shift_ = 0;
  Index size_ = 0;
};

}  // namespace limpid::detail::counters

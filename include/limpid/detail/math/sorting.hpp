#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limpid/core/types.hpp>

// Sorting is most of the cost of AUC, quantiles and ranks. By the digits of a double's bits it is several times faster
// than by comparing, and ties come out the same with every standard library.

namespace limpid::detail::math {

/// Rises with `x`, which must not be NaN.
[[nodiscard]] inline std::uint64_t ordered_bits(double x) {
  const auto bits = std::bit_cast<std::int64_t>(x + 0.0);
  return static_cast<std::uint64_t>(bits ^ (bits >> 63 | INT64_MIN));
}

inline constexpr Index fewest_sorted_by_digits = 48;

template <class Item, class Key>
void sort_by_insertion(Item* items, Index count, const Key& key) {
  for (Index i = 1; i < count; ++i) {
    const Item item = items[i];
    Index at = i;
    for (; at > 0 && key(item) < key(items[at - 1]); --at) items[at] = items[at - 1];
    items[at] = item;
  }
}

/// Sorts by three leading digits of the keys' range, and then each run that they leave tied.
template <class Item, class Key>
void sort_by_digits(Item* items, Item* spare, Index count, const Key& key) {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  for (Index i = 0; i < count; ++i) {
    least = std::min(least, ordered_bits(key(items[i])));
    most = std::max(most, ordered_bits(key(items[i])));
  }
  if (least == most) return;
  const int digit_bits = std::clamp(62 - std::countl_zero(static_cast<std::uint64_t>(count)), 6, 11);
  const int ignored_bits = std::max(0, 64 - std::countl_zero(most - least) - 3 * digit_bits);
  const auto lead = [&](const Item& item) {
    return static_cast<Index>((ordered_bits(key(item)) - least) >> ignored_bits);
  };

  const Index digits = Index{1} << digit_bits;
  List<Index> starts(3 * digits, 0);
  for (Index i = 0; i < count; ++i) {
    const Index own = lead(items[i]);
    ++starts[own & (digits - 1)];
    ++starts[digits + (own >> digit_bits & (digits - 1))];
    ++starts[2 * digits + (own >> 2 * digit_bits)];
  }
  for (int place = 0; place < 3; ++place) {
    Index* const next = &starts[place * digits];
    for (Index digit = 0, total = 0; digit < digits; ++digit) total += std::exchange(next[digit], total);
    const Item* const from = place == 1 ? spare : items;
    Item* const to = place == 1 ? items : spare;
    for (Index i = 0; i < count; ++i) to[next[lead(from[i]) >> place * digit_bits & (digits - 1)]++] = from[i];
  }
  std::copy_n(spare, count, items);

  for (Index first = 0, last = 0; first < count; first = last) {
    const Index shared = lead(items[first]);
    last = first + 1;
    while (last < count && lead(items[last]) == shared) ++last;
    if (last - first >= fewest_sorted_by_digits) {
      sort_by_digits(items + first, spare, last - first, key);
    } else {
      sort_by_insertion(items + first, last - first, key);
    }
  }
}

/// By rising `key(item)`, a double that is not NaN. Ties keep their order.
template <class Item, class Key>
void sort_by(List<Item>& items, const Key& key) {
  if (items.size() < fewest_sorted_by_digits) return sort_by_insertion(items.data(), items.size(), key);
  List<Item> spare(items.size());
  sort_by_digits(items.data(), spare.data(), items.size(), key);
}

/// A value and where it came from.
struct Keyed {
  double value;
  Index position;
};

/// The values that are not NaN, in rising order and with their positions. Ties keep their order.
LIMPID_DEFERRED
[[nodiscard]] List<Keyed> in_order(const List<double>& values) {
  List<Keyed> order(values.size());
  Index count = 0;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) order[count++] = {values[i], i};
  }
  order.resize(count);
  sort_by(order, [](const Keyed& item) { return item.value; });
  return order;
}

}  // namespace limpid::detail::math

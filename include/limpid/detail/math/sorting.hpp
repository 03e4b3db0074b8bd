#pragma once
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limpid/core/types.hpp>

// Sorting is most of the cost of AUC, quantiles and ranks. By the digits of a double's bits it is several times faster
// than by comparing, and ties come out the same with every standard library.

namespace limpid::detail::math {

/// Returns a whole number that rises with `x`, which must not be NaN. Both zeros give the same one.
[[nodiscard]] inline std::uint64_t ordered_bits(double x) {
  const auto bits = std::bit_cast<std::int64_t>(x + 0.0);  // Adding 0 turns -0 into 0.
  const std::int64_t ones_if_negative = bits >> 63;
  // The sign bit is always flipped, and the others too for a negative number, whose bits rise as it falls.
  return static_cast<std::uint64_t>(bits ^ (ones_if_negative | INT64_MIN));
}

/// Fewer items than this are sorted by insertion, since they would not repay the counters of the digits.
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

/// Cuts the leading bits of a key's distance from the least key into three digits. Together they are its "lead".
class LeadingDigits {
 public:
  static constexpr int places = 3;

  /// `least` and `most` are the extremes of the `ordered_bits` of `count` keys.
  LeadingDigits(std::uint64_t least, std::uint64_t most, Index count)
      : least_(least),
        digit_bits_(std::clamp(width_of(static_cast<std::uint64_t>(count)) - 2, fewest_digit_bits, most_digit_bits)),
        ignored_bits_(std::max(0, width_of(most - least) - places * digit_bits_)) {}

  /// Returns how many values a digit can take.
  [[nodiscard]] Index base() const { return Index{1} << digit_bits_; }

  [[nodiscard]] Index lead(double key) const {
    return static_cast<Index>((ordered_bits(key) - least_) >> ignored_bits_);
  }

  /// Place 0 is the least significant.
  [[nodiscard]] Index digit(Index lead, int place) const { return (lead >> (place * digit_bits_)) & (base() - 1); }

 private:
  // Between these limits there is a counter for every two to four items. Wider digits leave fewer ties, but their
  // counters take longer to clear and crowd the cache.
  static constexpr int fewest_digit_bits = 6;
  static constexpr int most_digit_bits = 11;

  static int width_of(std::uint64_t number) {
    return std::numeric_limits<std::uint64_t>::digits - std::countl_zero(number);
  }

  std::uint64_t least_;
  int digit_bits_;
  int ignored_bits_;
};

/// Sorts by the keys' leads, with one stable counting pass for each digit. `spare` has room for `count` items.
template <class Item, class Key>
void sort_by_leads(Item* items, Item* spare, Index count, const Key& key, const LeadingDigits digits) {
  const Index base = digits.base();
  List<Index> counters(LeadingDigits::places * base, 0);
  for (Index i = 0; i < count; ++i) {
    const Index lead = digits.lead(key(items[i]));
    ++counters[digits.digit(lead, 0)];
    ++counters[base + digits.digit(lead, 1)];
    ++counters[2 * base + digits.digit(lead, 2)];
  }
  Item* from = items;
  Item* to = spare;
  for (int place = 0; place < LeadingDigits::places; ++place) {
    Index* const next = &counters[place * base];  // Each count becomes the position of the next item with that digit.
    Index total = 0;
    for (Index digit = 0; digit < base; ++digit) total += std::exchange(next[digit], total);
    for (Index i = 0; i < count; ++i) to[next[digits.digit(digits.lead(key(from[i])), place)]++] = from[i];
    std::swap(from, to);
  }
  std::copy_n(from, count, items);
}

/// Sorts by the leads, and then each run of items that they leave tied, whose keys span a far smaller range.
template <class Item, class Key>
void sort_by_digits(Item* items, Item* spare, Index count, const Key& key) {
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  for (Index i = 0; i < count; ++i) {
    least = std::min(least, ordered_bits(key(items[i])));
    most = std::max(most, ordered_bits(key(items[i])));
  }
  if (least == most) return;
  const LeadingDigits digits(least, most, count);
  sort_by_leads(items, spare, count, key, digits);

  for (Index first = 0, last = 0; first < count; first = last) {
    const Index shared = digits.lead(key(items[first]));
    last = first + 1;
    while (last < count && digits.lead(key(items[last])) == shared) ++last;
    if (last - first >= fewest_sorted_by_digits) {
      sort_by_digits(items + first, spare, last - first, key);
    } else {
      sort_by_insertion(items + first, last - first, key);
    }
  }
}

/// Sorts by rising `key(item)`, a double that is not NaN. Ties keep their order. Each lambda compiles a sort of its
/// own, so prefer `sort_keyed` where a `Keyed` will do.
template <class Item, class Key>
void sort_by(List<Item>& items, const Key& key) {
  if (items.size() < fewest_sorted_by_digits) return sort_by_insertion(items.data(), items.size(), key);
  List<Item> spare(items.size());
  sort_by_digits(items.data(), spare.data(), items.size(), key);
}

/// Sorts codes, flags and counts in two passes, by counting each. Unless the values are whole numbers from 0 to below
/// their own count, it returns false at the first that is not, and changes nothing.
[[nodiscard]] inline bool sort_by_counting(List<double>& values) {
  const auto limit = static_cast<double>(values.size());
  List<Index> counts;
  for (const double value : values) {
    if (!(value >= 0 && value < limit)) return false;
    const auto whole = static_cast<Index>(value);
    if (static_cast<double>(whole) != value) return false;
    if (whole >= counts.size()) counts.resize(whole + 1, 0);
    ++counts[whole];
  }
  auto next = values.begin();
  for (Index whole = 0; whole < counts.size(); ++whole) {
    next = std::fill_n(next, counts[whole], static_cast<double>(whole));
  }
  return true;
}

/// A value and where it came from.
struct Keyed {
  double value;
  Index position;
};

/// Sorts by rising value, which must not be NaN. Ties keep their order.
LIMPID_DEFERRED
void sort_keyed(List<Keyed>& items) {
  sort_by(items, [](const Keyed& item) { return item.value; });
}

/// Returns the values that are not NaN, in rising order and with their positions. Ties keep their order.
LIMPID_DEFERRED
[[nodiscard]] List<Keyed> in_order(const List<double>& values) {
  List<Keyed> order(values.size());
  Index count = 0;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) order[count++] = {.value = values[i], .position = i};
  }
  order.erase(order.begin() + count, order.end());
  sort_keyed(order);
  return order;
}

}  // namespace limpid::detail::math

#pragma once
#include <limpid/detail/counters/key_index.hpp>

namespace limpid::detail::counters {

/// The values of all the counters of one projection, for every key. One look-up serves them all.
LIMPID_DEFERRED
class CounterValues {
 public:
  /// The counters are at least one, their tables have the same projection, and those of one table stand together.
  CounterValues(const List<Table>& tables, const List<Counter>& counters)
      : projection_(tables[counters.front().table].projection),
        index_(tables[counters.front().table].keys.size()),
        counters_(counters.size()) {
    List<List<std::uint32_t>> numbers(counters_);  // The first counter of each table has the numbers of its keys.
    for (Index c = 0; c < counters_; ++c) {
      if (c > 0 && counters[c].table == counters[c - 1].table) continue;
      for (const Key key : tables[counters[c].table].keys) numbers[c].push_back(index_.add(key));
    }
    values_ = List<float>((index_.size() + 1) * counters_);
    for (Index c = 0, first = 0; c < counters_; ++c) {
      if (counters[c].table != counters[first].table) first = c;
      fill(c, counters[c], tables[counters[c].table], numbers[first]);
    }
  }

  [[nodiscard]] const Projection& projection() const { return projection_; }
  [[nodiscard]] bool is_combination() const { return projection_.elements() > 1; }
  [[nodiscard]] Index counters() const { return counters_; }

  /// Returns the value of each counter for a key, which need not be known.
  [[nodiscard]] const float* find(Key key) const { return values_.data() + index_.find(key) * counters_; }

  /// Returns the value of each counter for a key that no table has.
  [[nodiscard]] const float* unseen() const { return values_.data(); }

  /// Does what `find` does for many keys. Where a table is too large for the cache, their waits for memory overlap.
  void find_each(const Key* keys, Index count, const float** found) const {
    constexpr Index most_cached_keys = 1024;
    const bool is_large = index_.size() > most_cached_keys;
    for (Index i = 0; is_large && i < count; ++i) index_.prefetch(keys[i]);
    for (Index i = 0; i < count; ++i) found[i] = find(keys[i]);
    for (Index i = 0; is_large && i < count; ++i) simd::prefetch(found[i], 0);
  }

 private:
  void fill(Index c, const Counter& counter, const Table& table, const List<std::uint32_t>& numbers) {
    const float absent = value_of(counter, table, List<double>(table.width));
    for (Index number = 0; number <= index_.size(); ++number) values_[number * counters_ + c] = absent;
    for (Index k = 0; k < numbers.size(); ++k) {
      const double* const counts = table.counts.data() + k * table.width;
      values_[numbers[k] * counters_ + c] = value_of(counter, table, {counts, counts + table.width});
    }
  }

  Projection projection_;
  KeyIndex<> index_;
  Index counters_;
  List<float> values_;  // Each number of `index_` has a row, and row 0 is for all other keys.
};

}  // namespace limpid::detail::counters

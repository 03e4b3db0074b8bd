#pragma once
#include <cmath>
#include <compare>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <numeric>
#include <span>
#include <tuple>

// This engine evaluates CatBoost's counters, which turn categories into numbers by what training saw of them.
//
//   counts.hpp         is the data that a model's file holds, and the formulas on it
//   key_index.hpp      finds a key in a flat hash table
//   values.hpp         has the value of each counter for each key, worked out once
//   encoder.hpp        turns rows into the columns that the trees read
//   counter_model.hpp  predicts through those columns, and describes itself
//   recovery.hpp       finds the hashes that went into the keys, with key_solvers.hpp
//
// Its words:
//   hash         the signed 32-bit number by which CatBoost knows a label
//   projection   what a counter looks at: categorical columns, and perhaps the answers of some tests
//   combination  a projection of more than one element
//   key          the 64-bit number that a row's elements fold into
//   table        the counts of training rows for each key of one projection
//   counter      a formula on a table's counts, which CatBoost calls a CTR
namespace limpid::detail::counters {

using Hash = std::int32_t;
using Key = std::uint64_t;

/// It holds where a value is above the threshold.
struct FloatTest {
  std::int32_t column = 0;
  double threshold = 0;
  bool holds_for_missing = false;

  auto operator<=>(const FloatTest&) const = default;
};

/// It holds for one label.
struct LabelTest {
  std::int32_t column = 0;
  Hash hash = 0;

  auto operator<=>(const LabelTest&) const = default;
};

/// Its elements are the hashes of `columns`, and then 0 or 1 for each test, in the order of the members.
struct Projection {
  std::vector<std::int32_t> columns;
  std::vector<FloatTest> float_tests;
  std::vector<LabelTest> label_tests;

  // The vectors of libc++ 16 have no operator<=>.
  bool operator==(const Projection&) const = default;
  bool operator<(const Projection& other) const {
    return std::tie(columns, float_tests, label_tests) < std::tie(other.columns, other.float_tests, other.label_tests);
  }
  [[nodiscard]] Index tests() const { return std::ssize(float_tests) + std::ssize(label_tests); }
  [[nodiscard]] Index elements() const { return std::ssize(columns) + tests(); }
};

/// CatBoost combines at most one element for each level of a tree, and its trees have at most 16 levels.
inline constexpr Index max_elements = 32;

/// A hash enters a key with its sign extended.
[[nodiscard]] constexpr Key widened(Hash hash) { return static_cast<Key>(std::int64_t{hash}); }

/// CatBoost starts from 0 and folds each element v in by `key = M * (key + M * v)`. So a key is the sum of each element
/// times a power of M, which this returns. M is odd, and so every weight has an inverse.
[[nodiscard]] constexpr Key weight_of(Index element, Index elements) {
  constexpr Key multiplier = 0x4906ba494954cb65;
  Key weight = multiplier;
  for (Index i = element; i < elements; ++i) weight *= multiplier;
  return weight;
}

/// This key marks an empty slot in CatBoost's files, and so no table has it.
inline constexpr Key no_key = ~Key{0};

/// These are CatBoost's kinds of counter, in the order of their numbers in a .cbm file.
enum class CounterType { borders, buckets, binarized_mean, float_mean, frequency, feature_frequency };

[[nodiscard]] constexpr bool counts_classes(CounterType type) { return type <= CounterType::buckets; }
[[nodiscard]] constexpr bool counts_rows(CounterType type) { return type >= CounterType::frequency; }

struct Table {
  Projection projection{};
  CounterType type = CounterType::borders;
  /// Each key has this many counts: one for each class, or a sum and a number of rows, or only a number of rows.
  Index width = 1;
  double denominator = 0;  ///< What a number of rows is divided by.
  List<Key> keys{};
  List<double> counts{};
};

struct Counter {
  Index table = 0;
  Index target_class = 0;  ///< The class whose rows it counts, or above which it counts them.
  float prior_numerator = 0;
  float prior_denominator = 1;
  float shift = 0;
  float scale = 1;

  auto operator<=>(const Counter&) const = default;
};

/// Returns the counter's value for one key's counts, which are zeros for a key that the table lacks. The arithmetic is
/// CatBoost's, in float, since its borders lie one rounding step from such values.
[[nodiscard]] inline float value_of(const Counter& counter, const Table& table, std::span<const double> counts) {
  double good = counts.front();
  double total = counts_rows(table.type) ? table.denominator : counts.back();
  if (counts_classes(table.type)) {
    const auto target = counts.begin() + counter.target_class;
    good = table.type == CounterType::buckets ? *target : std::accumulate(target + 1, counts.end(), 0.0);
    total = std::accumulate(counts.begin(), counts.end(), 0.0);
  }
  const float share =
      (static_cast<float>(good) + counter.prior_numerator) / (static_cast<float>(total) + counter.prior_denominator);
  return (share + counter.shift) * counter.scale;
}

}  // namespace limpid::detail::counters

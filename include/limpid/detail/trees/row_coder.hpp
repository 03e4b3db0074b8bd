#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/detail/math/ranker.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/models/routing.hpp>

// The routing rule for many rows at once. Each value is ranked once among the thresholds on its feature and becomes a
// byte; after that, one instruction decides a split for 16, 32 or 64 rows.

namespace limpid::detail::trees {

struct SplitRef {
  const Tree* tree;
  const Node* node;
};

template <std::size_t Bytes>
using Codes = simd::Pack<std::int8_t, Bytes>;

/// A byte held four times, because CPUs broadcast 32 bits from memory at no cost.
class RepeatedByte {
 public:
  RepeatedByte() = default;
  explicit RepeatedByte(Index byte) : word_(static_cast<std::uint8_t>(byte) * 0x01010101U) {}

  [[nodiscard]] std::uint8_t byte() const { return static_cast<std::uint8_t>(word_); }

  template <class Lanes>
  [[nodiscard]] LIMPID_INLINE Lanes spread() const {
    return simd::Pack<std::uint32_t, sizeof(Lanes) / 4>::all(word_).template as<Lanes>();
  }

 private:
  std::uint32_t word_ = 0;
};

/// A row goes right where `(code + add) & mask`, as a signed byte, exceeds `limit`.
struct ByteTest {
  std::int32_t column = 0;
  RepeatedByte add;
  RepeatedByte mask;
  RepeatedByte limit;

  [[nodiscard]] bool goes_right(std::uint8_t code) const {
    return static_cast<std::int8_t>((code + add.byte()) & mask.byte()) > static_cast<std::int8_t>(limit.byte());
  }
};

/// A `ByteTest` in registers.
template <std::size_t Bytes>
class SpreadTest {
  using Unsigned = simd::Pack<std::uint8_t, Bytes>;

 public:
  LIMPID_INLINE explicit SpreadTest(const ByteTest& test)
      : add_(test.add.spread<Unsigned>()),
        mask_(test.mask.spread<Unsigned>()),
        limit_(test.limit.spread<Codes<Bytes>>()) {}

  [[nodiscard]] LIMPID_INLINE Codes<Bytes> choose(const std::uint8_t* codes, const Codes<Bytes>& left,
                                                  const Codes<Bytes>& right) const {
    return if_greater(((Unsigned::load(codes) + add_) & mask_).template as<Codes<Bytes>>(), limit_, right, left);
  }

 private:
  Unsigned add_;
  Unsigned mask_;
  Codes<Bytes> limit_;
};

/// Turns rows into columns of byte codes on which a given list of splits can be decided.
LIMPID_DEFERRED
class RowCoder {
 public:
  static constexpr Index max_rows = 1024;

  RowCoder() = default;

  RowCoder(const Routing& routing, const List<SplitRef>& splits) : routing_(routing), tests_(splits.size()) {
    List<Key> keys;
    keys.reserve(splits.size());
    for (Index i = 0; i < splits.size(); ++i) {
      const Node& node = *splits[i].node;
      const int reading = node.category_set >= 0 ? 2 : static_cast<int>(node.zero_is_missing);
      keys.push_back({node.feature * 4 + reading, static_cast<std::int32_t>(i), node.threshold});
    }
    math::sort_by(keys, [](const Key& key) { return key.threshold; });
    math::sort_by(keys, [](const Key& key) { return static_cast<double>(key.input); });
    for (auto first = keys.begin(); first != keys.end();) {
      const auto last = std::find_if(first, keys.end(), [&](const Key& key) { return key.input != first->input; });
      const Node& node = *splits[first->split].node;
      Input& input = inputs_.emplace_back(
          Input{.feature = node.feature, .zero_is_missing = node.zero_is_missing, .first_column = columns_});
      if (node.category_set >= 0) {
        add_categories(input, {first, last}, splits);
      } else {
        add_thresholds(input, {first, last}, splits);
      }
      columns_ += input.columns;
      first = last;
    }
  }

  [[nodiscard]] Index columns() const { return columns_; }

  /// In the order of the splits given.
  [[nodiscard]] const List<ByteTest>& tests() const { return tests_; }

  /// Writes the code of row r in column c to `codes[c * stride + r]`, for at most `max_rows` rows.
  void encode(DataView rows, std::uint8_t* codes, Index stride) const {
    for (const Input& input : inputs_) encode(input, rows, codes, stride);
  }

  /// Only the columns of one feature.
  void encode_feature(Index feature, DataView rows, std::uint8_t* codes, Index stride) const {
    auto input = std::partition_point(inputs_.begin(), inputs_.end(),
                                      [&](const Input& other) { return other.feature < feature; });
    for (; input != inputs_.end() && input->feature == feature; ++input) encode(*input, rows, codes, stride);
  }

 private:
  static constexpr Index thresholds_per_column = 254;  // With 255 ranks, and code 0 for a missing value.
  static constexpr Index sets_per_column = 7;          // One bit each, short of the sign.

  struct Key {
    std::int32_t input;
    std::int32_t split;
    double threshold;
  };

  /// One way of reading one feature.
  struct Input {
    Index feature = 0;
    bool zero_is_missing = false;
    Index first_column = 0;
    Index columns = 0;
    math::Ranker<> ranker{};
    List<double> categories{};        // Those that some set holds. Empty for thresholds.
    List<std::uint8_t> right_bits{};  // Per column: for each of `categories`, then any other, then missing.
  };

  void add_thresholds(Input& input, std::span<const Key> keys, const List<SplitRef>& splits) {
    List<double> thresholds;
    for (const Key& key : keys) {
      if (thresholds.empty() || thresholds.back() != key.threshold) thresholds.push_back(key.threshold);
      const Index rank = thresholds.size() - 1;
      // Subtracting 1 wraps the code of a missing value from the bottom to the top; 128 makes the order a signed one.
      const Index shift = splits[key.split].node->missing_left ? 128 : 127;
      tests_[key.split] = {static_cast<std::int32_t>(columns_ + rank / thresholds_per_column), RepeatedByte(shift),
                           RepeatedByte(0xff), RepeatedByte(rank % thresholds_per_column + 1 + shift)};
    }
    input.columns = (thresholds.size() - 1) / thresholds_per_column + 1;
    input.ranker = math::Ranker<>(thresholds);
  }

  void add_categories(Input& input, std::span<const Key> keys, const List<SplitRef>& splits) {
    const auto members = [&](const Key& key) -> const List<std::int32_t>& {
      return splits[key.split].tree->category_sets[splits[key.split].node->category_set].codes();
    };
    List<double>& categories = input.categories;
    for (const Key& key : keys) categories.insert(categories.end(), members(key).begin(), members(key).end());
    categories.push_back(infinity);  // Stands for any other category.
    categories = math::distinct(math::sorted(std::move(categories)));
    input.ranker = math::Ranker<>(categories);

    const Index entries = categories.size() + 1;
    input.columns = (std::ssize(keys) - 1) / sets_per_column + 1;
    input.right_bits.assign(input.columns * entries, 0xff);
    Index count = 0;
    for (const Key& key : keys) {
      const Index column = count / sets_per_column;
      const auto bit = static_cast<std::uint8_t>(1U << (count++ % sets_per_column));
      std::uint8_t* const bits = &input.right_bits[column * entries];
      for (const double code : members(key)) {
        bits[math::count_below(categories, code)] ^= bit;
      }
      if (splits[key.split].node->missing_left) bits[entries - 1] ^= bit;
      tests_[key.split] = {static_cast<std::int32_t>(columns_ + column), RepeatedByte(0), RepeatedByte(bit),
                           RepeatedByte(0)};
    }
  }

  void encode(const Input& input, DataView data, std::uint8_t* codes, Index stride) const {
    std::array<double, max_rows> value_memory;
    double* const values = value_memory.data();
    const Index rows = data.rows();
    if (rows <= 0) return;
    data.copy_column(input.feature, values);
    codes += input.first_column * stride;
    if (!input.categories.empty() || input.zero_is_missing || routing_.has_sentinel()) {
      for (Index r = 0; r < rows; ++r) {
        const bool is_missing = routing_.is_missing(values[r], input.zero_is_missing);
        values[r] = is_missing ? missing : input.categories.empty() ? values[r] : routing_.category(values[r]);
      }
    }
    const auto present = [values](Index r) { return static_cast<Index>(!std::isnan(values[r])); };
    if (input.categories.empty() && input.columns == 1) {
      return input.ranker.rank(values, rows,
                               [=](Index r, Index rank) { codes[r] = static_cast<std::uint8_t>(rank + present(r)); });
    }
    std::array<Index, max_rows> rank_memory;
    Index* const ranks = rank_memory.data();
    input.ranker.rank(values, rows, [=](Index r, Index rank) { ranks[r] = rank; });
    if (!input.categories.empty()) return write_memberships(input, values, ranks, rows, codes, stride);
    for (Index c = 0; c < input.columns; ++c, codes += stride) {
      for (Index r = 0; r < rows; ++r) {
        codes[r] = static_cast<std::uint8_t>(
            std::clamp<Index>(ranks[r] - c * thresholds_per_column, 0, thresholds_per_column) + present(r));
      }
    }
  }

  static void write_memberships(const Input& input, const double* values, Index* ranks, Index rows, std::uint8_t* codes,
                                Index stride) {
    const Index other = input.categories.size() - 1;
    for (Index r = 0; r < rows; ++r) {
      ranks[r] = input.categories[ranks[r]] == values[r] ? ranks[r] : other + static_cast<Index>(std::isnan(values[r]));
    }
    for (Index c = 0; c < input.columns; ++c, codes += stride) {
      const std::uint8_t* const bits = &input.right_bits[c * (other + 2)];
      for (Index r = 0; r < rows; ++r) codes[r] = bits[ranks[r]];
    }
  }

  Routing routing_;
  List<Input> inputs_;
  List<ByteTest> tests_;
  Index columns_ = 0;
};

}  // namespace limpid::detail::trees

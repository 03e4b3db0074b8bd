#pragma once
#include <array>
#include <cassert>
#include <limpid/core/data_view.hpp>
#include <limpid/detail/math/ranker.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/trees/byte_test.hpp>
#include <limpid/models/routing.hpp>
#include <map>

// The routing rule for many rows at once. Each value is looked up once and becomes a byte, its code, and each split
// becomes a `ByteTest` of that byte.
//
// For thresholds, the code is 0 for a missing value, and otherwise 1 plus the number of the feature's thresholds that
// lie below the value. For category sets, it has a bit for each set, which is 1 if the row goes right. A feature with
// more thresholds or sets than a byte can serve gets several columns of codes.
namespace limpid::detail::trees {

/// A split of a tree inside a `TreeEnsemble`.
struct SplitRef {
  const Tree* tree;
  const Node* node;
};

/// Turns rows into columns of codes on which a given list of splits can be decided. It keeps no pointer to the splits.
LIMPID_DEFERRED
class RowCoder {
 public:
  /// One call encodes at most this many rows, since their values and ranks are kept on the stack.
  static constexpr Index max_rows = 1024;

  RowCoder() = default;

  RowCoder(const Routing& routing, const List<SplitRef>& splits) : routing_(routing), tests_(splits.size()) {
    const List<math::Keyed> order = by_input_and_threshold(splits);
    const auto ends_input = [&](Index i) { return i + 1 == order.size() || order[i + 1].value != order[i].value; };
    Index inputs = 0;
    for (Index i = 0; i < order.size(); ++i) inputs += static_cast<Index>(ends_input(i));
    inputs_ = List<Input>(inputs);

    Index first = 0;
    for (Input& input : inputs_) {
      Index last = first + 1;
      while (!ends_input(last - 1)) ++last;
      prepare(input, {order.begin() + first, order.begin() + last}, splits);
      first = last;
    }
  }

  /// Returns the number of columns of codes.
  [[nodiscard]] Index columns() const { return columns_; }

  /// Returns a test for each split, in the order in which they were given.
  [[nodiscard]] const List<ByteTest>& tests() const { return tests_; }

  /// Writes the code of row r in column c to `codes[c * stride + r]`, for at most `max_rows` rows.
  void encode(const DataView& rows, std::uint8_t* codes, Index stride) const {
    for (const Input& input : inputs_) encode_input(input, rows, codes, stride);
  }

  /// Does the same for the columns of one feature.
  void encode_feature(Index feature, const DataView& rows, std::uint8_t* codes, Index stride) const {
    auto input = std::partition_point(inputs_.begin(), inputs_.end(),
                                      [&](const Input& other) { return other.feature < feature; });
    for (; input != inputs_.end() && input->feature == feature; ++input) encode_input(*input, rows, codes, stride);
  }

 private:
  static constexpr Index thresholds_per_column = 254;  // They leave 255 ranks, and the code 0 for a missing value.
  static constexpr Index sets_per_column = 7;          // Each takes one bit, short of the sign.
  static constexpr std::uint8_t all_bits = 0xff;

  /// The splits of one input. Each `position` is a split's place in the caller's list.
  using InputSplits = std::span<const math::Keyed>;

  /// One way of reading one feature: by thresholds, by thresholds with zero as missing, or by category sets.
  struct Input {
    Index feature = 0;
    bool zero_is_missing = false;
    Index first_column = 0;
    Index columns = 0;
    math::Ranker<> ranker{};  ///< It ranks among the distinct thresholds, or among `categories`.

    /// The categories that some set holds, in rising order, and then infinity for any other. Thresholds have none.
    List<double> categories{};
    /// For each column, the code of each of `categories`, and then the code of a missing value.
    List<std::uint8_t> category_codes{};

    [[nodiscard]] bool is_categorical() const { return !categories.empty(); }
    [[nodiscard]] Index codes_per_column() const { return categories.size() + 1; }
  };

  /// Returns a number that the splits of one input share, and that rises with the feature.
  [[nodiscard]] static double input_number(const Node& node) {
    constexpr std::int32_t ways_of_reading = 3;
    const std::int32_t way = node.category_set >= 0 ? 2 : static_cast<std::int32_t>(node.zero_is_missing);
    return node.feature * ways_of_reading + way;
  }

  /// Returns each split's input number and position, sorted by input and, within one, by threshold.
  [[nodiscard]] static List<math::Keyed> by_input_and_threshold(const List<SplitRef>& splits) {
    List<math::Keyed> order(splits.size());
    List<double> input_numbers(splits.size());
    for (Index i = 0; i < splits.size(); ++i) {
      order[i] = {.value = splits[i].node->threshold, .position = i};
      input_numbers[i] = input_number(*splits[i].node);
    }
    math::sort_keyed(order);
    for (math::Keyed& split : order) split.value = input_numbers[split.position];
    math::sort_keyed(order);  // Ties keep the order of their thresholds.
    return order;
  }

  /// Gives the input the next free columns, and makes the tests of its splits.
  void prepare(Input& input, InputSplits own, const List<SplitRef>& splits) {
    const Node& node = *splits[own.front().position].node;
    assert(!node.is_leaf());
    input.feature = node.feature;
    input.zero_is_missing = node.zero_is_missing;
    input.first_column = columns_;
    if (node.category_set >= 0) {
      prepare_categories(input, own, splits);
    } else {
      prepare_thresholds(input, own, splits);
    }
    columns_ += input.columns;
  }

  /// Returns the test of the threshold that has this rank among the input's distinct ones.
  [[nodiscard]] static ByteTest threshold_test(const Input& input, Index rank, bool missing_left) {
    // Adding 128 turns the order of unsigned bytes into that of signed ones, where the code of a missing value is the
    // lowest and goes left. Adding 1 less wraps that code round to the highest.
    constexpr Index to_signed = 128;
    const Index shift = missing_left ? to_signed : to_signed - 1;
    const Index last_left_code = rank % thresholds_per_column + 1;
    return {.column = static_cast<std::int32_t>(input.first_column + rank / thresholds_per_column),
            .add = RepeatedByte(shift),
            .mask = RepeatedByte(all_bits),
            .limit = RepeatedByte(last_left_code + shift)};
  }

  void prepare_thresholds(Input& input, InputSplits own, const List<SplitRef>& splits) {
    List<double> thresholds;
    for (const math::Keyed& split : own) {
      const Node& node = *splits[split.position].node;
      if (thresholds.empty() || thresholds.back() != node.threshold) thresholds.push_back(node.threshold);
      tests_[split.position] = threshold_test(input, thresholds.size() - 1, node.missing_left);
    }
    input.columns = ceil_div(thresholds.size(), thresholds_per_column);
    input.ranker = math::Ranker<>(thresholds);
  }

  [[nodiscard]] static const List<std::int32_t>& members_of(const SplitRef& split) {
    return split.tree->category_sets[split.node->category_set].codes();
  }

  /// Orders splits by categories, such that those which send every value the same way are equal.
  struct BySet {
    bool operator()(const SplitRef& a, const SplitRef& b) const {
      if (a.node->missing_left != b.node->missing_left) return b.node->missing_left;
      return &members_of(a) != &members_of(b) && members_of(a) < members_of(b);
    }
  };

  [[nodiscard]] static std::uint8_t bit_of(Index set) {
    return static_cast<std::uint8_t>(1U << (set % sets_per_column));
  }

  /// Makes the tests of the input's splits, and returns one split for each bit that they look at. Splits with equal
  /// sets share a bit, since a symmetric tree repeats its sets many times.
  [[nodiscard]] List<SplitRef> assign_bits(const Input& input, InputSplits own, const List<SplitRef>& splits) {
    List<SplitRef> distinct;
    std::map<SplitRef, Index, BySet> numbers;
    Index set = 0;
    const SplitRef* previous = nullptr;
    for (const math::Keyed& entry : own) {
      const SplitRef& split = splits[entry.position];
      if (previous == nullptr || BySet{}(*previous, split) || BySet{}(split, *previous)) {
        set = numbers.try_emplace(split, distinct.size()).first->second;
        if (set == distinct.size()) distinct.push_back(split);
      }
      previous = &split;
      tests_[entry.position] = {.column = static_cast<std::int32_t>(input.first_column + set / sets_per_column),
                                .add = RepeatedByte(0),
                                .mask = RepeatedByte(bit_of(set)),
                                .limit = RepeatedByte(0)};
    }
    return distinct;
  }

  /// Returns the members of all these splits' sets, sorted by category. Each `position` is the split's number.
  [[nodiscard]] static List<math::Keyed> members_by_category(const List<SplitRef>& distinct) {
    Index count = 0;
    for (const SplitRef& split : distinct) count += members_of(split).size();
    List<math::Keyed> members(count);
    math::Keyed* next = members.data();
    for (Index set = 0; set < distinct.size(); ++set) {
      for (const double category : members_of(distinct[set])) *next++ = {.value = category, .position = set};
    }
    math::sort_keyed(members);
    return members;
  }

  void prepare_categories(Input& input, InputSplits own, const List<SplitRef>& splits) {
    const List<SplitRef> distinct = assign_bits(input, own, splits);
    const List<math::Keyed> members = members_by_category(distinct);
    List<double>& categories = input.categories;
    for (const math::Keyed& member : members) {
      if (categories.empty() || categories.back() != member.value) categories.push_back(member.value);
    }
    categories.push_back(infinity);
    input.ranker = math::Ranker<>(categories);
    input.columns = ceil_div(distinct.size(), sets_per_column);

    // Everything goes right until its bit is cleared.
    input.category_codes = List<std::uint8_t>(input.columns * input.codes_per_column(), all_bits);
    const auto send_left = [&](Index set, Index entry) {
      input.category_codes[set / sets_per_column * input.codes_per_column() + entry] ^= bit_of(set);
    };
    Index entry = 0;
    for (const math::Keyed& member : members) {
      if (categories[entry] != member.value) ++entry;
      send_left(member.position, entry);
    }
    const Index missing_entry = categories.size();
    for (Index set = 0; set < distinct.size(); ++set) {
      if (distinct[set].node->missing_left) send_left(set, missing_entry);
    }
  }

  /// Writes the input's values, with NaN for each that counts as missing, and a category's code in place of its value.
  void read_values(const Input& input, const DataView& data, double* values) const {
    data.copy_column(input.feature, values);
    if (!input.is_categorical() && !input.zero_is_missing && !routing_.has_sentinel()) return;
    for (Index r = 0; r < data.rows(); ++r) {
      const double value = input.is_categorical() ? routing_.category(values[r]) : values[r];
      values[r] = routing_.is_missing(values[r], input.zero_is_missing) ? missing : value;
    }
  }

  /// NaN has the rank 0, so a missing value gets the code 0.
  [[nodiscard]] static std::uint8_t threshold_code(Index rank, double value) {
    return static_cast<std::uint8_t>(rank + static_cast<Index>(!std::isnan(value)));
  }

  void encode_input(const Input& input, const DataView& data, std::uint8_t* codes, Index stride) const {
    const Index rows = data.rows();
    assert(rows <= max_rows && (rows <= stride || columns_ == 1));
    if (rows <= 0) return;
    std::array<double, max_rows> value_memory;
    double* const values = value_memory.data();
    read_values(input, data, values);
    codes += input.first_column * stride;

    if (!input.is_categorical() && input.columns == 1) {  // The usual case needs no second pass over the ranks.
      input.ranker.rank(values, rows, [=](Index r, Index rank) { codes[r] = threshold_code(rank, values[r]); });
      return;
    }
    std::array<Index, max_rows> rank_memory;
    Index* const ranks = rank_memory.data();
    input.ranker.rank(values, rows, [=](Index r, Index rank) { ranks[r] = rank; });
    if (input.is_categorical()) {
      write_category_codes(input, values, ranks, rows, codes, stride);
    } else {
      write_threshold_codes(input, values, ranks, rows, codes, stride);
    }
  }

  /// Each column ranks a value among its own share of the thresholds.
  static void write_threshold_codes(const Input& input, const double* values, const Index* ranks, Index rows,
                                    std::uint8_t* codes, Index stride) {
    for (Index c = 0; c < input.columns; ++c, codes += stride) {
      for (Index r = 0; r < rows; ++r) {
        const Index rank = std::clamp<Index>(ranks[r] - c * thresholds_per_column, 0, thresholds_per_column);
        codes[r] = threshold_code(rank, values[r]);
      }
    }
  }

  /// Turns the ranks into positions in a column of `category_codes`, and looks those up.
  static void write_category_codes(const Input& input, const double* values, Index* ranks, Index rows,
                                   std::uint8_t* codes, Index stride) {
    const Index other = input.categories.size() - 1;  // The entry for a missing value follows this one.
    for (Index r = 0; r < rows; ++r) {
      const bool is_listed = input.categories[ranks[r]] == values[r];
      ranks[r] = is_listed ? ranks[r] : other + static_cast<Index>(std::isnan(values[r]));
    }
    for (Index c = 0; c < input.columns; ++c, codes += stride) {
      const std::uint8_t* const table = &input.category_codes[c * input.codes_per_column()];
      for (Index r = 0; r < rows; ++r) codes[r] = table[ranks[r]];
    }
  }

  Routing routing_;
  List<Input> inputs_;  // They are in the order of their features.
  List<ByteTest> tests_;
  Index columns_ = 0;
};

}  // namespace limpid::detail::trees

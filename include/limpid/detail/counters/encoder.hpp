#pragma once
#include <array>
#include <functional>
#include <limpid/core/data_view.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/counters/values.hpp>
#include <limpid/models/routing.hpp>

namespace limpid::detail::counters {

/// The user's columns that an encoder reads, for a few rows.
struct Block {
  Index rows = 0;
  Index stride = 0;                ///< Each column is padded to fill the widest registers.
  const Index* slot_of = nullptr;  ///< For each of the user's columns, its position here.
  List<double> values;
  List<Key> elements;  ///< For a categorical column, these are the widened hashes.

  [[nodiscard]] Index start(Index column) const { return slot_of[column] * stride; }
};

/// The kernel that writes the key of each row of a block, and of its padding.
struct WriteKeys {
  const Projection& projection;
  const Block& block;
  Key* keys;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using Values = simd::Doubles<Bytes>;
    using Keys = simd::Pack<Key, Bytes / sizeof(Key)>;
    const Index rows = block.stride;
    Key* const out = keys;
    Index element = 0;
    std::fill_n(out, rows, 0);
    for (const std::int32_t column : projection.columns) {
      const Keys weight = Keys::all(weight_of(element++, projection.elements()));
      const Key* const elements = &block.elements[block.start(column)];
      for (Index r = 0; r < rows; r += Keys::size) (weight * Keys::load(elements + r)).add_to(out + r);
    }
    for (const FloatTest& test : projection.float_tests) {
      const Keys weight = Keys::all(weight_of(element++, projection.elements()));
      const double* const values = &block.values[block.start(test.column)];
      const Values threshold = Values::all(test.threshold);
      const auto yes = weight.template as<Values>();  // These lanes are only chosen, and never computed with.
      const Values no = Values::zero();
      for (Index r = 0; r < rows; r += Keys::size) {
        const Values x = Values::load(values + r);
        const Values added =
            test.holds_for_missing ? if_at_most(x, threshold, no, yes) : if_greater(x, threshold, yes, no);
        added.template as<Keys>().add_to(out + r);
      }
    }
    for (const LabelTest& test : projection.label_tests) {
      const Keys weight = Keys::all(weight_of(element++, projection.elements()));
      const Key* const elements = &block.elements[block.start(test.column)];
      const Keys label = Keys::all(widened(test.hash));
      for (Index r = 0; r < rows; r += Keys::size) {
        if_equal(Keys::load(elements + r), label, weight, Keys::zero()).add_to(out + r);
      }
    }
  }
};

/// Turns the user's rows into the columns that the trees read: first those that they read as they are, and then one for
/// each counter, projection by projection.
LIMPID_DEFERRED
class Encoder {
 public:
  /// One call encodes at most this many rows.
  static constexpr Index max_rows = 256;

  /// `hashes` has, for each of the user's columns, the hash of each code, and `gap_codes` the code as which a missing
  /// value counts, or -1. `routing` says which values are missing.
  Encoder(List<std::int32_t> passed, List<CounterValues<>> projections, List<List<Hash>> hashes, List<Index> gap_codes,
          const Routing& routing)
      : passed_(std::move(passed)),
        projections_(std::move(projections)),
        hashes_(std::move(hashes)),
        gap_codes_(std::move(gap_codes)),
        routing_(routing),
        slots_(hashes_.size(), unread) {
    for (const std::int32_t column : passed_) mark_read(column);
    columns_ = passed_.size();
    for (const CounterValues<>& values : projections_) {
      const Projection& projection = values.projection();
      for (const std::int32_t column : projection.columns) mark_read(column);
      for (const FloatTest& test : projection.float_tests) mark_read(test.column);
      for (const LabelTest& test : projection.label_tests) mark_read(test.column);
      columns_ += values.counters();
    }
  }

  /// Returns how many columns it makes.
  [[nodiscard]] Index columns() const { return columns_; }

  /// Returns the user's columns that it looks at.
  [[nodiscard]] const List<std::int32_t>& columns_read() const { return read_; }

  /// Returns, for each column that it makes, the user's columns to which CatBoost's SHAP values give its credit.
  [[nodiscard]] List<List<Index>> credited() const {
    List<List<Index>> lists;
    for (const Index column : passed_) lists.push_back({column});
    for (const CounterValues<>& values : projections_) {
      List<Index> columns(values.projection().columns.begin(), values.projection().columns.end());
      std::sort(columns.begin(), columns.end());
      columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
      for (Index c = 0; c < values.counters(); ++c) lists.push_back(columns);
    }
    return lists;
  }

  [[nodiscard]] bool has_combinations() const {
    return std::any_of(projections_.begin(), projections_.end(), std::mem_fn(&CounterValues<>::is_combination));
  }

  /// Writes column c of row r to `out[c * stride + r]`.
  void encode(const DataView& rows, double* out, Index stride) const {
    const Block block = read(rows);
    for (const std::int32_t column : passed_) {
      const double* const values = &block.values[block.start(column)];
      std::copy_n(values, block.rows, out);
      out += stride;
    }
    std::array<Key, max_rows> key_memory;
    std::array<const float*, max_rows> found_memory;
    Key* const keys = key_memory.data();
    const float** const found = found_memory.data();
    for (const CounterValues<>& values : projections_) {
      simd::dispatch(simd::widest_simd(), WriteKeys{.projection = values.projection(), .block = block, .keys = keys});
      values.find_each(keys, block.rows, found);
      for (Index c = 0; c < values.counters(); ++c, out += stride) {
        for (Index r = 0; r < block.rows; ++r) out[r] = found[r][c];
      }
    }
  }

 private:
  static constexpr Index unread = -1;

  /// This stands for an unseen label. No hash widens to it, so it meets a known key only by a chance of one in 2^64.
  static constexpr Key unseen_element = Key{1} << 62U;

  void mark_read(std::int32_t column) {
    if (slots_[column] != unread) return;
    slots_[column] = read_.size();
    read_.push_back(column);
  }

  [[nodiscard]] Block read(const DataView& rows) const {
    Block block;
    block.rows = rows.rows();
    block.stride = round_up(block.rows, simd::doubles_in(simd::Simd::avx512));
    block.slot_of = slots_.data();
    block.values.resize(read_.size() * block.stride);
    block.elements.resize(read_.size() * block.stride);
    for (const std::int32_t column : read_) {
      double* const values = &block.values[block.start(column)];
      Key* const elements = &block.elements[block.start(column)];
      const List<Hash>& hashes = hashes_[column];
      const double gap = gap_codes_[column] >= 0 ? static_cast<double>(gap_codes_[column]) : missing;
      rows.copy_column(column, values);
      for (Index r = 0; r < block.rows; ++r) {
        if (routing_.is_missing(values[r])) values[r] = gap;
        const Index code = hashes.empty() ? -1 : routing_.category(values[r]);
        elements[r] = code >= 0 && code < hashes.size() ? widened(hashes[code]) : unseen_element;
      }
    }
    return block;
  }

  List<std::int32_t> passed_;
  List<CounterValues<>> projections_;
  List<List<Hash>> hashes_;
  List<Index> gap_codes_;
  Routing routing_;
  List<std::int32_t> read_;
  List<Index> slots_;  // For each of the user's columns, its position in `read_`.
  Index columns_ = 0;
};

}  // namespace limpid::detail::counters

#pragma once
#include <bit>
#include <limpid/core/sparse_view.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/models/parts.hpp>

// This engine takes sparse rows to a model's trees, at a cost that does not depend on the columns that no tree reads.
//
// The *wide* model is the caller's. The *narrow* one has the same trees, renumbered to the columns that they read, and
// every other engine works on it as on any model.
//
//   narrowing.hpp        makes the narrow model, and picks its columns from wide rows
//   narrow_schema.hpp    carries names and groups to the narrow columns, and a result's players back
//   narrow_subject.hpp   does both for a method that takes any model with trees
//   prediction_impl.hpp  predicts, touching only the stored values of a block of rows
//   narrow_impl.hpp      defines what models/narrow.hpp declares
namespace limpid::detail::sparse {

/// Finds a column among a few. A hash table is small enough for the cache however wide the model is.
LIMPID_DEFERRED
class ColumnFinder {
 public:
  explicit ColumnFinder(const List<Index>& columns)
      : bits_(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(slots_per_column * columns.size())))),
        slots_(Index{1} << bits_) {
    for (Index position = 0; position < columns.size(); ++position) {
      slots_[slot_of(columns[position])] = {.column = static_cast<std::int32_t>(columns[position]),
                                            .position = static_cast<std::int32_t>(position)};
    }
  }

  /// Returns the column's position in the list, or -1.
  [[nodiscard]] std::int32_t find(Index column) const { return slots_[slot_of(column)].position; }

 private:
  struct Slot {
    std::int32_t column = -1;
    std::int32_t position = -1;
  };

  /// Most columns that are looked for are not there, and should meet a free slot at once.
  static constexpr Index slots_per_column = 4;

  /// Returns the slot that holds the column, or else the free one that would.
  [[nodiscard]] Index slot_of(Index column) const {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;  // Its multiples spread evenly over the high bits.
    auto slot = static_cast<Index>((static_cast<std::uint64_t>(column) * golden_ratio) >> (64 - bits_));
    while (slots_[slot].column != column && slots_[slot].column >= 0) slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  int bits_;
  List<Slot> slots_;
};

/// The way from a wide model to its narrow one. It never changes.
LIMPID_DEFERRED
class Narrowing {
 public:
  /// `read` lists the columns that the wide model reads. If there are none, column 0 stays, since a model needs one.
  Narrowing(const EnsembleParts& wide, const List<Index>& read)
      : wide_features_(wide.features),
        absent_(wide.absent),
        columns_(read.empty() ? List<Index>{0} : read),
        finder_(columns_),
        absent_row_(columns_.size(), absent()) {
    if (wide.offset == Offset::last_column) absent_row_.back() = 0;
  }

  [[nodiscard]] Index wide_features() const { return wide_features_; }

  /// Returns the wide column behind each narrow one.
  [[nodiscard]] const List<Index>& columns() const { return columns_; }

  /// Returns the narrow column of a wide one, or -1.
  [[nodiscard]] Index find(Index column) const { return finder_.find(column); }

  /// Turns the wide model's parts into those of the narrow one, which has no schema.
  [[nodiscard]] EnsembleParts narrow_parts(EnsembleParts parts) const {
    parts.features = columns_.size();
    parts.schema = {};
    for (Tree& tree : parts.trees) {
      for (Node& node : tree.nodes) {
        if (!node.is_leaf()) node.feature = finder_.find(node.feature);
      }
      for (LinearLeaf& leaf : tree.linear_leaves) {
        for (std::int32_t& feature : leaf.features) feature = finder_.find(feature);
      }
    }
    return parts;
  }

  /// Returns what an absent feature stands for.
  [[nodiscard]] double absent() const { return absent_ == Absent::as_missing ? missing : 0.0; }

  /// Returns the narrow row that stores nothing.
  [[nodiscard]] const List<double>& absent_row() const { return absent_row_; }

  /// Returns the stored values of the narrow columns. `name` says which table it is.
  /// @throws InvalidArgument if the table does not fit the wide model, or the model does not say what is absent.
  [[nodiscard]] SparseRows pick(const char* function, const char* name, const SparseView& data) const {
    require_shape(function, name, data.rows(), data.cols(), wide_features_);
    if (absent_ == Absent::unknown) {
      fail(function, "a value that the ", name, " leaves out could be 0 or missing to this model; give dense rows");
    }
    return data.is_by_rows() ? pick_from_rows(data) : pick_from_columns(data);
  }

  /// Returns `count` of the picked rows from `first` on, in full.
  [[nodiscard]] Matrix dense(const SparseRows& picked, Index first, Index count) const {
    Matrix rows(count, columns_.size());
    for (Index r = 0; r < count; ++r) {
      double* const row = rows.data() + r * rows.cols();
      std::copy(absent_row_.begin(), absent_row_.end(), row);
      for (Index at = picked.starts[first + r]; at < picked.starts[first + r + 1]; ++at) {
        row[picked.indices[at]] = picked.values[at];
      }
    }
    return rows;
  }

  /// Returns the narrow columns of wide rows, in full. It throws as `pick` does.
  [[nodiscard]] Matrix dense(const char* function, const char* name, const SparseView& data) const {
    return dense(pick(function, name, data), 0, data.rows());
  }

  [[nodiscard]] Matrix dense(const char* function, const char* name, const DataView& data) const {
    require_columns(function, name, data, wide_features_);
    Matrix rows(data.rows(), columns_.size());
    double* next = rows.data();
    for (Index r = 0; r < data.rows(); ++r) {
      for (const Index column : columns_) *next++ = data(r, column);
    }
    return rows;
  }

 private:
  [[nodiscard]] SparseRows pick_from_rows(const SparseView& data) const {
    SparseRows picked{.columns = columns_.size()};
    picked.starts.reserve(data.rows() + 1);
    List<SparseEntry> line;
    for (Index row = 0; row < data.rows(); ++row) {
      data.copy_line(row, line);
      for (const SparseEntry& entry : line) {
        const std::int32_t column = finder_.find(entry.position);
        if (column < 0) continue;
        picked.indices.push_back(column);
        picked.values.push_back(entry.value);
      }
      picked.starts.push_back(picked.values.size());
    }
    return picked;
  }

  /// One pass counts each row's entries, and a second puts them in place. Neither looks at an unread column.
  [[nodiscard]] SparseRows pick_from_columns(const SparseView& data) const {
    SparseRows picked{.columns = columns_.size()};
    picked.starts.assign(data.rows() + 1, 0);
    List<SparseEntry> line;
    for (const Index column : columns_) {
      data.copy_line(column, line);
      for (const SparseEntry& entry : line) ++picked.starts[entry.position + 1];
    }
    for (Index row = 0; row < data.rows(); ++row) picked.starts[row + 1] += picked.starts[row];
    picked.indices.resize(picked.starts.back());
    picked.values.resize(picked.starts.back());
    List<Index> next = picked.starts;
    for (Index j = 0; j < columns_.size(); ++j) {
      data.copy_line(columns_[j], line);
      for (const SparseEntry& entry : line) {
        const Index at = next[entry.position]++;
        picked.indices[at] = static_cast<std::int32_t>(j);
        picked.values[at] = entry.value;
      }
    }
    return picked;
  }

  Index wide_features_;
  Absent absent_;
  List<Index> columns_;
  ColumnFinder<> finder_;
  List<double> absent_row_;
};

}  // namespace limpid::detail::sparse

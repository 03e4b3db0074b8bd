#pragma once
#include <algorithm>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/temporaries.hpp>
#include <memory>

// Tables that store only some of their values. Nothing here includes <Eigen/SparseCore>; a program that uses Eigen's
// sparse matrices has done so itself.
namespace limpid {

/// A sparse table that owns its values, row after row (the layout known as CSR).
struct SparseRows {
  Index columns = 0;             ///< The table's width, which counts the columns that store nothing too.
  List<Index> starts{0};         ///< Where each row begins in the two lists below, and then where the last one ends.
  List<std::int32_t> indices{};  ///< The column of each stored value, counted from 0.
  List<double> values{};         ///< One for each of `indices`.

  /// Returns the number of cases, which counts those that store nothing too.
  [[nodiscard]] Index rows() const { return starts.size() - 1; }

  /// Returns `columns`, under the name that other tables give it.
  [[nodiscard]] Index cols() const { return columns; }

  bool operator==(const SparseRows&) const = default;
};

/// A stored value, and its position along its row or column.
struct SparseEntry {
  Index position = 0;  ///< Its column within a row, or its row within a column.
  double value = 0;    ///< It may be 0, which is then not the same as absent.
};

/// A sparse table of float or double, with one row per case. `SparseRows` and any `Eigen::SparseMatrix`, or a `Map`,
/// `Ref` or contiguous block of one, convert to it, in either order and whether compressed or not. A sparse vector is
/// one row. What an absent value means is for the model to say (`EnsembleParts::absent`), and a stored 0 is 0.
///
/// Like a `DataView`, it points into a table that has a name, and keeps a temporary one alive.
class SparseView {
 public:
  /// Views rows in the CSR layout: row r has the entries from `starts[r]` up to `starts[r + 1]`. Its `indices` may come
  /// in any order, but must not repeat.
  /// @throws InvalidArgument for a negative size, or if `starts` is null.
  template <std::integral Start, std::integral Position, FloatOrDouble T>
  SparseView(Index rows, Index cols, const Start* starts, const Position* indices, const T* values)
      : rows_(rows), cols_(cols) {
    if (rows < 0 || cols < 0 || starts == nullptr) {
      detail::fail("SparseView", "cannot view ", rows, " x ", cols, " values", starts ? "" : " at a null pointer");
    }
    point_at(starts, static_cast<const Start*>(nullptr), indices, values);
  }

  /// Views `SparseRows`, and takes a temporary one over.
  /// @throws InvalidArgument unless the table's `starts` rise to the length of its two lists.
  template <class Rows>
    requires std::same_as<std::remove_cvref_t<Rows>, SparseRows>
  SparseView(Rows&& rows) {
    const SparseRows& table = detail::keep_if_temporary(std::forward<Rows>(rows), owner_);
    if (table.starts.empty() || table.starts.back() != table.indices.size() ||
        table.values.size() != table.indices.size() || !std::is_sorted(table.starts.begin(), table.starts.end())) {
      detail::fail("SparseView", "the rows' starts must rise to the end of their ", table.indices.size(),
                   " indices and ", table.values.size(), " values");
    }
    rows_ = table.rows();
    cols_ = table.cols();
    point_at(table.starts.data(), static_cast<const Index*>(nullptr), table.indices.data(), table.values.data());
  }

  /// Views one of Eigen's sparse types. An expression such as `X.sparseView()` must be stored in a matrix first.
  template <class Sparse>
    requires EigenSparse<std::remove_cvref_t<Sparse>>
  SparseView(Sparse&& sparse) {
    using Type = std::remove_cvref_t<Sparse>;
    constexpr bool is_in_memory = requires(const Type& stored) { stored.innerNonZeroPtr(); };
    static_assert(is_in_memory, "limpid: the data is an unevaluated expression; store it in an Eigen::SparseMatrix");
    static_assert(FloatOrDouble<typename Type::Scalar>, "limpid: data must be float or double");
    if constexpr (is_in_memory) {
      const Type& table = detail::keep_if_temporary(std::forward<Sparse>(sparse), owner_);
      // A vector whose entries lie side by side is one line, whichever way it points.
      const bool is_one_line = Type::IsVectorAtCompileTime && table.outerSize() == 1;
      rows_ = is_one_line ? 1 : table.rows();
      cols_ = is_one_line ? table.innerSize() : table.cols();
      is_by_rows_ = is_one_line || Type::IsRowMajor;
      point_at(table.outerIndexPtr(), table.innerNonZeroPtr(), table.innerIndexPtr(), table.valuePtr());
      if (arrays_.starts == nullptr) arrays_.only_count = table.nonZeros();
    }
  }

  /// Returns the number of cases, in either order of storage.
  [[nodiscard]] Index rows() const { return rows_; }

  /// Returns the table's width, which counts the columns that store nothing too.
  [[nodiscard]] Index cols() const { return cols_; }

  /// Returns whether its *lines* are rows. Otherwise they are columns.
  [[nodiscard]] bool is_by_rows() const { return is_by_rows_; }

  /// Replaces `entries` with those of a line, whose number is not checked.
  /// @throws InvalidArgument if an entry lies outside the table.
  void copy_line(Index line, List<SparseEntry>& entries) const {
    copy_line_(arrays_, line, is_by_rows_ ? cols_ : rows_, entries);
  }

 private:
  struct Arrays {
    const void* starts = nullptr;  // A sparse vector has none, and `only_count` entries.
    const void* counts = nullptr;  // Only a matrix that is not compressed has these.
    const void* positions = nullptr;
    const void* values = nullptr;
    Index only_count = 0;
  };

  template <class Start, class Position, class T>
  void point_at(const Start* starts, const Start* counts, const Position* positions, const T* values) {
    arrays_ = {.starts = starts, .counts = counts, .positions = positions, .values = values};
    copy_line_ = &copy_typed_line<Start, Position, T>;
  }

  template <class Start, class Position, class T>
  static void copy_typed_line(const Arrays& arrays, Index line, Index length, List<SparseEntry>& entries) {
    const auto* const starts = static_cast<const Start*>(arrays.starts);
    const auto* const counts = static_cast<const Start*>(arrays.counts);
    const Index first = starts != nullptr ? static_cast<Index>(starts[line]) : 0;
    Index count = arrays.only_count;
    if (counts != nullptr) {
      count = static_cast<Index>(counts[line]);
    } else if (starts != nullptr) {
      count = static_cast<Index>(starts[line + 1]) - first;
    }
    if (first < 0 || count < 0) {
      detail::fail("SparseView", "line ", line, " has ", count, " entries from ", first, " on");
    }
    entries.resize(count);
    for (Index i = 0; i < count; ++i) {
      const auto position = static_cast<Index>(static_cast<const Position*>(arrays.positions)[first + i]);
      entries[i] = {.position = detail::checked_index("SparseView", "index", position, length),
                    .value = static_cast<const T*>(arrays.values)[first + i]};
    }
  }

  Index rows_ = 0;
  Index cols_ = 0;
  bool is_by_rows_ = true;
  Arrays arrays_;
  void (*copy_line_)(const Arrays&, Index, Index, List<SparseEntry>&) = nullptr;
  std::shared_ptr<const void> owner_;  // This is null unless the view was made from a temporary.
};

}  // namespace limpid

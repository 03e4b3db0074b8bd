#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/temporaries.hpp>
#include <memory>

namespace limpid {

/// A table of float or double in any layout, with one row per case. Every method takes its data as one, and any Eigen
/// matrix, block or map, and any span, `std::vector` or array, converts to it. A vector of any kind, a column vector
/// too, is one row.
///
/// Like a span, it copies nothing and points into a table that has a name, which must outlive it. A temporary matrix or
/// container is moved into the view instead, so `DataView rows = read_csv(path).data;` is safe. A block of a temporary
/// is not: Eigen's blocks do not tell what they point into.
class DataView {
 public:
  DataView() = default;

  /// Views any layout. The strides count elements, not bytes.
  /// @throws InvalidArgument for a negative size or a null pointer.
  template <FloatOrDouble T>
  DataView(const T* data, Index rows, Index cols, Index row_stride, Index col_stride)
      : data_(data),
        rows_(rows),
        cols_(cols),
        row_stride_(row_stride),
        col_stride_(col_stride),
        is_float_(std::same_as<T, float>) {
    if (rows < 0 || cols < 0 || (data == nullptr && rows > 0 && cols > 0)) {
      detail::fail("DataView", "cannot view ", rows, " x ", cols, " values", data ? "" : " at a null pointer");
    }
  }

  /// Views rows that are stored one after another.
  template <FloatOrDouble T>
  DataView(const T* data, Index rows, Index cols) : DataView(data, rows, cols, cols, 1) {}

  /// Views rows that are stored one after another in a span, `std::vector` or array.
  /// @throws InvalidArgument unless there are rows * cols values.
  template <class Array>
    requires FloatArray<std::remove_cvref_t<Array>>
  DataView(Array&& values, Index rows, Index cols) {
    if (std::ssize(values) != rows * cols) {
      detail::fail("DataView", std::size(values), " values do not fill ", rows, " rows of ", cols, " columns");
    }
    const auto& kept = detail::keep_if_temporary(std::forward<Array>(values), owner_);
    point_at(DataView(std::data(kept), rows, cols));
  }

  /// Views a span, `std::vector` or array as one row.
  template <class Array>
    requires FloatArray<std::remove_cvref_t<Array>>
  DataView(Array&& row) : DataView(std::forward<Array>(row), 1, std::ssize(row)) {}

  /// Views an Eigen matrix, array, block or map. An expression such as `2 * X` needs `.eval()` first.
  template <class Dense>
    requires EigenDense<std::remove_cvref_t<Dense>>
  DataView(Dense&& dense) {
    using Type = std::remove_cvref_t<Dense>;
    constexpr bool is_in_memory = (Type::Flags & Eigen::DirectAccessBit) != 0;
    static_assert(is_in_memory, "limpid: the data is an unevaluated Eigen expression; add .eval()");
    static_assert(FloatOrDouble<typename Type::Scalar>,
                  "limpid: data must be float or double; add .cast<double>().eval()");
    if constexpr (is_in_memory) {
      const auto& table = detail::keep_if_temporary(std::forward<Dense>(dense), owner_).derived();
      if constexpr (Type::IsVectorAtCompileTime) {
        point_at(DataView(table.data(), 1, table.size(), 0, table.innerStride()));
      } else {
        point_at(DataView(table.data(), table.rows(), table.cols(), table.rowStride(), table.colStride()));
      }
    }
  }

  /// Returns the number of cases, which is 1 for any vector.
  [[nodiscard]] Index rows() const { return rows_; }

  /// Returns how many values each case has.
  [[nodiscard]] Index cols() const { return cols_; }

  /// Returns whether the values are stored as float, and not as double.
  [[nodiscard]] bool holds_floats() const { return is_float_; }

  /// Returns one value. The position is not checked.
  [[nodiscard]] double operator()(Index row, Index col) const {
    const Index at = row * row_stride_ + col * col_stride_;
    return is_float_ ? static_cast<const float*>(data_)[at] : static_cast<const double*>(data_)[at];
  }

  /// Calls `use(value)`, where `value(row, col)` reads as `operator()` does, but is faster in a tight loop
  /// because it does not ask each time whether the table holds floats or doubles.
  template <class Use>
  void visit(const Use& use) const {
    with_values([&](const auto* values) {
      use([values, down = row_stride_, across = col_stride_](Index row, Index col) {
        return double{values[row * down + col * across]};
      });
    });
  }

  /// Returns a view of the `count` rows from `first` on.
  /// @throws InvalidArgument if they are not all there.
  [[nodiscard]] DataView slice(Index first, Index count) const {
    if (first < 0 || count < 0 || count > rows_ - first) {
      detail::fail("DataView", count, " rows from row ", first, " are not within the ", rows_, " rows of the data");
    }
    DataView part = *this;
    with_values([&](const auto* values) { part.data_ = values + first * row_stride_; });
    part.rows_ = count;
    return part;
  }

  /// Returns a view of one row.
  /// @throws InvalidArgument if it is out of range.
  [[nodiscard]] DataView row(Index row) const { return slice(row, 1); }

  /// Writes the `cols()` values of one row. The position is not checked.
  void copy_row(Index row, double* out) const { copy(row * row_stride_, col_stride_, cols_, out); }

  /// Writes the `rows()` values of one column. The position is not checked.
  void copy_column(Index col, double* out) const { copy(col * col_stride_, row_stride_, rows_, out); }

  /// Writes all values, row after row.
  void copy_to(double* out) const {
    if (col_stride_ == 1 && row_stride_ == cols_) return copy(0, 1, rows_ * cols_, out);
    for (Index row = 0; row < rows_; ++row) copy_row(row, out + row * cols_);
  }

  /// Returns a copy of one column. The position is not checked.
  [[nodiscard]] List<double> column(Index col) const {
    List<double> values(rows_);
    copy_column(col, values.data());
    return values;
  }

  /// Returns a copy of the listed rows, in the order of the list.
  /// @throws InvalidArgument if one is out of range.
  LIMPID_DEFERRED
  [[nodiscard]] Matrix gather(const List<Index>& rows) const {
    Matrix gathered(rows.size(), cols_);
    for (Index i = 0; i < rows.size(); ++i) {
      copy_row(detail::checked_index("DataView", "row", rows[i], rows_), gathered.data() + i * cols_);
    }
    return gathered;
  }

  /// Returns whether the two views start at the same value in memory, as two views of one row do.
  [[nodiscard]] bool starts_with(const DataView& other) const { return data_ == other.data_; }

 private:
  void point_at(DataView view) {
    view.owner_ = std::move(owner_);
    *this = std::move(view);
  }

  template <class Use>
  void with_values(const Use& use) const {
    if (is_float_) {
      use(static_cast<const float*>(data_));
    } else {
      use(static_cast<const double*>(data_));
    }
  }

  void copy(Index start, Index stride, Index count, double* out) const {
    with_values([&](const auto* values) {
      if (stride == 1) {
        std::copy_n(values + start, count, out);
      } else {
        for (Index i = 0; i < count; ++i) out[i] = values[start + i * stride];
      }
    });
  }

  const void* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Index col_stride_ = 1;
  bool is_float_ = false;
  std::shared_ptr<const void> owner_;  // This is null unless the view was made from a temporary.
};

}  // namespace limpid

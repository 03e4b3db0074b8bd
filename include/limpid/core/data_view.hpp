#pragma once
#include <algorithm>
#include <cmath>
#include <concepts>
#include <iterator>
#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>

namespace limpid {
namespace detail {

template <class T>
concept Real = std::same_as<T, double> || std::same_as<T, float>;

template <class T>
concept EigenDense = requires(const T& value) {
  typename T::Scalar;
  T::IsVectorAtCompileTime;
  value.derived();
};

template <class T>
concept RealArray = !EigenDense<T> && requires(const T& array) {
  requires Real<std::remove_cvref_t<decltype(*std::data(array))>>;
  std::size(array);
};

}  // namespace detail

/// A table of float or double in the caller's memory, with one row per case. It owns and copies nothing, so the
/// memory must outlive it. A vector of any kind, a column vector too, is one row.
class DataView {
 public:
  DataView() = default;

  /// Strides count elements, not bytes.
  template <detail::Real T>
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

  /// Rows stored one after another.
  template <detail::Real T>
  DataView(const T* data, Index rows, Index cols) : DataView(data, rows, cols, cols, 1) {}

  /// Rows stored one after another in a span, `std::vector` or array.
  template <detail::RealArray Array>
  DataView(const Array& values, Index rows, Index cols) : DataView(std::data(values), rows, cols) {
    if (std::ssize(values) != rows * cols) {
      detail::fail("DataView", std::size(values), " values do not fill ", rows, " rows of ", cols, " columns");
    }
  }

  template <detail::RealArray Array>
  DataView(const Array& row) : DataView(std::data(row), 1, std::ssize(row)) {}

  template <detail::EigenDense Dense>
  DataView(const Dense& dense) {
    constexpr bool in_memory = (Dense::Flags & Eigen::DirectAccessBit) != 0;
    static_assert(in_memory, "limpid: the data is an unevaluated Eigen expression; add .eval()");
    static_assert(detail::Real<typename Dense::Scalar>,
                  "limpid: data must be float or double; add .cast<double>().eval()");
    if constexpr (in_memory) {
      const auto& table = dense.derived();
      *this = Dense::IsVectorAtCompileTime
                  ? DataView(table.data(), 1, table.size(), 0, table.innerStride())
                  : DataView(table.data(), table.rows(), table.cols(), table.rowStride(), table.colStride());
    }
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }

  [[nodiscard]] double operator()(Index row, Index col) const {
    const Index at = row * row_stride_ + col * col_stride_;
    return is_float_ ? static_cast<const float*>(data_)[at] : static_cast<const double*>(data_)[at];
  }

  /// Calls `use(value)`, where `value(row, col)` is `operator()` for a tight loop: it has settled the type beforehand.
  template <class Use>
  void visit(const Use& use) const {
    const auto with = [&](const auto* values) {
      use([values, down = row_stride_, across = col_stride_](Index row, Index col) {
        return double{values[row * down + col * across]};
      });
    };
    if (is_float_) {
      with(static_cast<const float*>(data_));
    } else {
      with(static_cast<const double*>(data_));
    }
  }

  /// The `count` rows from `first` on.
  [[nodiscard]] DataView slice(Index first, Index count) const {
    if (first < 0 || count < 0 || count > rows_ - first) {
      detail::fail("DataView", count, " rows from row ", first, " are not within the ", rows_, " rows of the data");
    }
    DataView part = *this;
    part.data_ = static_cast<const char*>(data_) + first * row_stride_ * (is_float_ ? 4 : 8);
    part.rows_ = count;
    return part;
  }

  [[nodiscard]] DataView row(Index row) const { return slice(row, 1); }

  /// Writes `cols()` values.
  void copy_row(Index row, double* out) const { copy(row * row_stride_, col_stride_, cols_, out); }

  /// Writes `rows()` values.
  void copy_column(Index col, double* out) const { copy(col * col_stride_, row_stride_, rows_, out); }

  /// Writes all values, row after row.
  void copy_to(double* out) const {
    if (col_stride_ == 1 && row_stride_ == cols_) return copy(0, 1, rows_ * cols_, out);
    for (Index row = 0; row < rows_; ++row) copy_row(row, out + row * cols_);
  }

  [[nodiscard]] List<double> column(Index col) const {
    List<double> values(rows_);
    copy_column(col, values.data());
    return values;
  }

 private:
  void copy(Index start, Index stride, Index count, double* out) const {
    const auto from = [&](const auto* values) {
      if (stride == 1) {
        std::copy_n(values, count, out);
      } else {
        for (Index i = 0; i < count; ++i) out[i] = values[i * stride];
      }
    };
    if (is_float_) {
      from(static_cast<const float*>(data_) + start);
    } else {
      from(static_cast<const double*>(data_) + start);
    }
  }

  const void* data_ = nullptr;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Index col_stride_ = 1;
  bool is_float_ = false;
};

namespace detail {

inline void require_rows(const char* function, const char* name, DataView data) {
  if (data.rows() == 0 || data.cols() == 0) {
    fail(function, "the ", name, " is empty (", data.rows(), " rows, ", data.cols(), " columns)");
  }
}

inline void require_columns(const char* function, const char* name, DataView data, Index features) {
  require_rows(function, name, data);
  if (data.cols() != features) {
    fail(function, "the ", name, " has ", data.cols(), " columns but the model has ", features, " features");
  }
}

inline void require_single_row(const char* function, DataView row, Index features) {
  require_columns(function, "row", row, features);
  if (row.rows() != 1) fail(function, "it explains one row at a time, but was given ", row.rows());
}

/// Equal, or both missing.
[[nodiscard]] inline bool is_same_value(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

}  // namespace detail
}  // namespace limpid

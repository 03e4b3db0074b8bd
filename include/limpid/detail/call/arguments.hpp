#pragma once
#include <array>
#include <limpid/detail/call/signature.hpp>

// Turns rows of double into whatever type a model declares, without a copy where the layouts agree.

namespace limpid::detail::call {

inline void require_declared_size(Index declared, Index given, const char* what) {
  if (declared >= 0 && declared != given) {
    fail("Model", "the model's parameter holds ", declared, " ", what, " but the data has ", given);
  }
}

/// A few rows at a time, so that each cache line of a wide batch is fetched once.
template <class Scalar>
void copy_transposed(const double* values, Index rows, Index cols, Scalar* out) {
  constexpr Index tile = 8;
  Index first = 0;
  for (; first + tile <= rows; first += tile) {
    for (Index j = 0; j < cols; ++j) {
      const double* const in = values + first * cols + j;
      Scalar* const column = out + j * rows + first;
      for (Index i = 0; i < tile; i += 2) {
        column[i] = static_cast<Scalar>(in[i * cols]);
        column[i + 1] = static_cast<Scalar>(in[(i + 1) * cols]);
      }
    }
  }
  for (; first < rows; ++first) {
    for (Index j = 0; j < cols; ++j) out[j * rows + first] = static_cast<Scalar>(values[first * cols + j]);
  }
}

/// Holds a `std::vector`, `std::array` or span for one row.
template <class Declared>
class Argument {
  using Scalar = typename Declared::value_type;
  static constexpr bool is_span = requires { Declared::extent; };

 public:
  decltype(auto) row(const double* values, Index size) {
    if constexpr (is_span) {
      require_declared_size(static_cast<Index>(Declared::extent), size, "features");
      if constexpr (std::same_as<typename Declared::element_type, const double>) {
        return Declared(values, static_cast<std::size_t>(size));
      } else {
        return Declared(fill(values, size));
      }
    } else {
      return fill(values, size);
    }
  }

 private:
  auto& fill(const double* values, Index size) {
    if constexpr (requires { copy_.resize(0); }) copy_.resize(static_cast<std::size_t>(size));
    require_declared_size(std::ssize(copy_), size, "features");
    std::transform(values, values + size, copy_.begin(), [](double x) { return static_cast<Scalar>(x); });
    return copy_;
  }

  std::conditional_t<is_span, std::vector<Scalar>, Declared> copy_{};
};

template <class T>
class Argument<T*> {
 public:
  T* row(const double* values, Index size) { return span_.row(values, size).data(); }

 private:
  Argument<std::span<T>> span_;
};

template <>
class Argument<DataView> {
 public:
  static DataView batch(const Matrix& rows) { return rows; }
};

template <EigenDense Declared>
class Argument<Declared> {
  using Plain = typename Declared::PlainObject;
  using Scalar = typename Declared::Scalar;
  static constexpr bool owns_memory = std::same_as<Plain, Declared>;
  static constexpr bool is_read_only_view = !owns_memory && (Declared::Flags & Eigen::LvalueBit) == 0;

 public:
  decltype(auto) row(const double* values, Index size) {
    require_declared_size(Plain::SizeAtCompileTime, size, "features");
    return Plain::RowsAtCompileTime == 1 ? convert(values, 1, size) : convert(values, size, 1);
  }

  decltype(auto) batch(const Matrix& rows) {
    static_assert(Plain::RowsAtCompileTime == Eigen::Dynamic,
                  "limpid: a batch function must accept any number of rows");
    require_declared_size(Plain::ColsAtCompileTime, rows.cols(), "features");
    return convert(rows.data(), rows.rows(), rows.cols());
  }

 private:
  decltype(auto) convert(const double* values, Index rows, Index cols) {
    if constexpr (is_read_only_view && std::same_as<Scalar, double> &&
                  (Plain::IsRowMajor || Plain::IsVectorAtCompileTime)) {
      return view(values, rows, cols);
    } else {
      copy_.resize(rows, cols);
      if constexpr (Plain::IsRowMajor || Plain::IsVectorAtCompileTime) {
        std::transform(values, values + rows * cols, copy_.data(), [](double x) { return static_cast<Scalar>(x); });
      } else {
        copy_transposed(values, rows, cols, copy_.data());
      }
      if constexpr (owns_memory) {
        return (copy_);
      } else {
        return view(copy_.data(), rows, cols);
      }
    }
  }

  template <class Value>
  static Declared view(Value* values, Index rows, Index cols) {
    if constexpr (std::is_constructible_v<Declared, Value*, Index, Index>) {
      return Declared(values, rows, cols);
    } else {
      Eigen::Map<std::conditional_t<std::is_const_v<Value>, const Plain, Plain>> map(values, rows, cols);
      return Declared(map);
    }
  }

  Plain copy_{};
};

}  // namespace limpid::detail::call

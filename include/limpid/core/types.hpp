#pragma once
#include <Eigen/Core>
#include <concepts>
#include <cstddef>
#include <limits>
#include <limpid/detail/config.hpp>
#include <span>
#include <utility>
#include <vector>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "limpid needs Eigen 3.4 or later");

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "limpid marks missing values with NaN, which -ffast-math optimises away: add -fno-finite-math-only after it"
#elif defined(_M_FP_FAST)
#error "limpid marks missing values with NaN, which /fp:fast optimises away: use /fp:precise"
#endif

namespace limpid {

/// Every count and position. It is signed, and positions count from 0.
using Index = Eigen::Index;

/// A column of numbers. Where a method takes data, it counts as one row.
using Vector = Eigen::VectorXd;

/// A matrix in row-major order, so that one case is contiguous in memory.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// One case, as a row function receives it.
using Row = std::span<const double>;

/// A missing value, in every method.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// As a bound, it stands for none.
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The values from `lower` to `upper`, both included.
struct Range {
  double lower = -infinity;  ///< By default nothing is too low.
  double upper = infinity;   ///< By default nothing is too high.
};

/// A `std::vector` that is sized and indexed by the signed `Index`, as Eigen's types are.
template <class T>
class List : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  List() = default;

  /// A list is made as a `std::vector` is, or from one.
  List(std::initializer_list<T> items) : Base(items) {}
  List(const Base& items) : Base(items) {}
  List(Base&& items) : Base(std::move(items)) {}
  explicit List(Index count) : Base(static_cast<std::size_t>(count)) {}
  List(Index count, const T& item) : Base(static_cast<std::size_t>(count), item) {}

  template <std::input_iterator Iterator>
  List(Iterator first, Iterator last) : Base(first, last) {}

  /// Returns the count with a sign, so that it compares with Eigen's without a cast.
  [[nodiscard]] Index size() const { return static_cast<Index>(Base::size()); }

  /// Returns an item. The position is not checked.
  decltype(auto) operator[](Index i) & { return Base::operator[](static_cast<std::size_t>(i)); }
  decltype(auto) operator[](Index i) const& { return Base::operator[](static_cast<std::size_t>(i)); }

  /// A temporary list hands over the item itself, since a reference to it would dangle.
  T operator[](Index i) && { return std::move(Base::operator[](static_cast<std::size_t>(i))); }
  T operator[](Index i) const&& { return (*this)[i]; }

  /// Makes room for `count` items, which must not be negative, and adds none.
  void reserve(Index count) { Base::reserve(static_cast<std::size_t>(count)); }

  /// Cuts the list to `count` items, or fills it up with default ones or with copies of `item`.
  void resize(Index count) { Base::resize(static_cast<std::size_t>(count)); }
  void resize(Index count, const T& item) { Base::resize(static_cast<std::size_t>(count), item); }

  /// Replaces all the items with `count` copies of one.
  void assign(Index count, const T& item) { Base::assign(static_cast<std::size_t>(count), item); }
};

/// The two types in which limpid reads data without a copy.
template <class T>
concept FloatOrDouble = std::same_as<T, double> || std::same_as<T, float>;

/// Any sparse matrix, vector, block, map or expression of Eigen's.
template <class T>
concept EigenSparse = std::same_as<typename T::StorageKind, Eigen::Sparse>;

/// Any dense matrix, array, block, map or expression of Eigen's.
template <class T>
concept EigenDense = !EigenSparse<T> && requires(const T& value) {
  typename T::Scalar;
  T::IsVectorAtCompileTime;
  value.derived();
};

/// A span, `std::vector`, array or other contiguous container of float or double.
template <class T>
concept FloatArray = !EigenDense<T> && requires(const T& array) {
  requires FloatOrDouble<std::remove_cvref_t<decltype(*std::data(array))>>;
  std::size(array);
};

}  // namespace limpid

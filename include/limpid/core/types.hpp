#pragma once
#include <Eigen/Core>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "limpid needs Eigen 3.4 or later");

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "limpid marks missing values with NaN, which -ffast-math optimises away: add -fno-finite-math-only after it"
#endif

namespace limpid {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;

/// Row-major, so that one case is contiguous in memory.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// One case, as a row function receives it.
using Row = std::span<const double>;

/// A missing value, in every method.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct Range {
  double lower = -infinity;
  double upper = infinity;
};

/// A `std::vector` that is sized and indexed by the signed `Index`, as Eigen's types are.
template <class T>
class List : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  List() = default;
  List(std::initializer_list<T> items) : Base(items) {}
  List(const Base& items) : Base(items) {}
  List(Base&& items) : Base(std::move(items)) {}
  explicit List(Index count) : Base(static_cast<std::size_t>(count)) {}
  List(Index count, const T& item) : Base(static_cast<std::size_t>(count), item) {}
  template <std::input_iterator Iterator>
  List(Iterator first, Iterator last) : Base(first, last) {}

  [[nodiscard]] Index size() const { return static_cast<Index>(Base::size()); }
  decltype(auto) operator[](Index i) { return Base::operator[](static_cast<std::size_t>(i)); }
  decltype(auto) operator[](Index i) const { return Base::operator[](static_cast<std::size_t>(i)); }
  void reserve(Index count) { Base::reserve(static_cast<std::size_t>(count)); }
  void resize(Index count) { Base::resize(static_cast<std::size_t>(count)); }
  void resize(Index count, const T& item) { Base::resize(static_cast<std::size_t>(count), item); }
  void assign(Index count, const T& item) { Base::assign(static_cast<std::size_t>(count), item); }
};

}  // namespace limpid

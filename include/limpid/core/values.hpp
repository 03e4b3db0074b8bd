#pragma once
#include <limpid/core/types.hpp>
#include <limpid/detail/checks.hpp>

namespace limpid {

/// One number per row, such as labels or weights, copied from an Eigen vector or a container of any arithmetic type.
class Values : public List<double> {
 public:
  Values() = default;
  Values(std::initializer_list<double> values) : List(values) {}

  template <class Container>
    requires(!EigenDense<Container>) && std::is_arithmetic_v<typename Container::value_type>
  Values(const Container& values) {
    reserve(std::ssize(values));
    for (const auto value : values) push_back(static_cast<double>(value));
  }

  /// @throws InvalidArgument if it has more than one row and more than one column.
  template <EigenDense Dense>
  Values(const Dense& dense) {
    if (dense.rows() > 1 && dense.cols() > 1) {
      detail::fail("Values", "expected one number per row but got a ", dense.rows(), " x ", dense.cols(), " matrix");
    }
    const auto& values = dense.eval();
    for (Index i = 0; i < values.size(); ++i) push_back(static_cast<double>(values.data()[i]));
  }
};

}  // namespace limpid

#pragma once
#include <limpid/core/data_view.hpp>

namespace limpid {

/// One number per row, such as labels or weights, copied from an Eigen vector or a container of any arithmetic type.
class Values : public List<double> {
 public:
  Values() = default;
  Values(std::initializer_list<double> values) : List(values) {}

  template <class Container>
    requires(!detail::EigenDense<Container>) && std::is_arithmetic_v<typename Container::value_type>
  Values(const Container& values) {
    reserve(std::ssize(values));
    for (const auto value : values) push_back(static_cast<double>(value));
  }

  template <detail::EigenDense Dense>
  Values(const Dense& dense) {
    if (dense.rows() > 1 && dense.cols() > 1) {
      detail::fail("Values", "expected one number per row but got a ", dense.rows(), " x ", dense.cols(), " matrix");
    }
    const auto& values = dense.eval();
    for (Index i = 0; i < values.size(); ++i) push_back(static_cast<double>(values.data()[i]));
  }
};

namespace detail {

inline void require_one_per_row(const char* function, const char* name, const List<double>& values, Index rows) {
  if (values.size() != rows) fail(function, "there are ", values.size(), " ", name, " for ", rows, " rows");
  for (Index row = 0; row < rows; ++row) {
    if (!std::isfinite(values[row])) fail(function, "the ", name, " hold ", values[row], " at row ", row);
  }
}

/// Row weights scaled to sum to 1; equal ones if `weights` is empty.
[[nodiscard]] inline List<double> weight_shares(const char* function, List<double> weights, Index rows) {
  if (weights.empty()) weights.assign(rows, 1.0);
  require_one_per_row(function, "weights", weights, rows);
  double total = 0;
  for (const double weight : weights) {
    require_at_least(function, "a weight", weight, 0);
    total += weight;
  }
  if (total == 0 || total == infinity) fail(function, "the weights sum to ", total);
  for (double& weight : weights) weight /= total;
  return weights;
}

}  // namespace detail

}  // namespace limpid

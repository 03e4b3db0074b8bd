#pragma once
#include <limpid/detail/math/cross_products.hpp>
#include <limpid/detail/math/statistics.hpp>

// lime_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::lime {

/// The offset of a sample that has left the case's state. One that is in it has 0.
inline constexpr double left_state = -1;

/// The samples as the surrogate sees them. A sampler makes it, and the model's answers fill in `changes`.
struct Neighbourhood {
  LIMPID_DEFERRED
  Neighbourhood(Index samples, Index regressors) : offsets(samples, regressors), log_weights(samples, 0.0) {}

  [[nodiscard]] Index samples() const { return offsets.rows(); }
  [[nodiscard]] Index regressors() const { return offsets.cols(); }

  math::PaddedTable offsets;  ///< One row for each sample, and one column for each regressor.
  List<double> log_weights;   ///< The logarithm of the kernel's weight for each sample.
  List<double> changes;       ///< Each sample's prediction less the case's.

  /// The regressors whose offsets are exactly normal, with mean 0 and the SD `normal_sd`. Only they can have controls.
  List<Index> normal_regressors;
  double normal_sd = 1;
};

/// Returns the logarithm of the kernel exp(-distance^2 / 2 width^2).
[[nodiscard]] inline double log_kernel(double distance, double width) { return -math::square(distance / width) / 2; }

}  // namespace limpid::detail::lime

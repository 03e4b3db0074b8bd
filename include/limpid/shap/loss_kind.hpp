#pragma once

namespace limpid {

/// How wrong a prediction is, given the row's label.
enum class Loss {
  automatic,      ///< The log loss for a classifier, and the squared error for a regression.
  log_loss,       ///< Minus the logarithm of the label's probability, as in `metrics::log_loss`.
  squared_error,  ///< The square of the distance from a single output to the label, which must be a number.
};

}  // namespace limpid

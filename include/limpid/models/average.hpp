#pragma once
#include <limpid/core/model.hpp>

namespace limpid {

/// Returns a model that predicts the mean of the models' predictions, as a classifier does that was calibrated on
/// several folds. It shares each model's ownership, so make them with `described`.
/// @throws InvalidArgument if there are none, or if they differ in their columns, their outputs or what those mean.
LIMPID_ENTRY
[[nodiscard]] ModelRef average(const List<ModelRef>& models);

}  // namespace limpid

#pragma once
#include <limpid/core/model.hpp>

namespace limpid {

/// Returns a model that predicts the mean of the models' predictions, as a classifier does that was calibrated on
/// several folds. It shares each model's ownership, so make them with `described`.
///
///     const limpid::ModelRef both = limpid::average({limpid::described(forest), limpid::described(network)});
///
/// Its description has what any of the models states about the columns and the outputs. Trees without a link become one
/// ensemble, to which all the fast paths apply. It is as safe to use from several threads as the models are.
/// @throws InvalidArgument if there are none, or if they differ in their columns, their outputs or what those mean.
LIMPID_ENTRY
[[nodiscard]] ModelRef average(const List<ModelRef>& models);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/outputs/average_impl.hpp>
#endif

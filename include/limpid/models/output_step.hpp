#pragma once
#include <limpid/models/value_map.hpp>

namespace limpid {

/// What an `OutputStep` does with all of a row's outputs, once each has gone through its maps.
enum class Balance {
  none,       ///< Leaves them as they are.
  normalise,  ///< Divides them by their sum. Where that is 0, each gets an equal share.
  softmax,    ///< Takes exp of each, and divides by the sum.
};

/// Changes a model's outputs, as a calibration or the inverse of a target's transform does. This is Platt's scaling:
///
///     const limpid::OutputStep platt{.maps = {{limpid::ValueMap::linear(0.8, -0.1), {limpid::MapKind::sigmoid}}}};
struct OutputStep {
  /// For each output, the maps that it goes through in turn. A single list holds for all outputs.
  List<List<ValueMap>> maps{};
  Balance balance = Balance::none;  ///< It can make separately calibrated classes add up to 1 again.

  bool operator==(const OutputStep&) const = default;
};

}  // namespace limpid

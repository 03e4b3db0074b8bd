#pragma once
#include <limpid/core/types.hpp>

namespace limpid {

/// How a player's marginal contributions to the coalitions are averaged.
enum class Attribution {
  shapley,  ///< Over the orders of joining. The values add up to the prediction.
  banzhaf,  ///< Over the coalitions, all equally. The values need not add up.
};

}  // namespace limpid

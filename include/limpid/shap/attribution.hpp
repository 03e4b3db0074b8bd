#pragma once

namespace limpid {

/// How the gains that a player brings to the coalitions of the others are averaged.
enum class Attribution {
  shapley,  ///< They are averaged over the orders of joining. The values add up to the prediction.
  banzhaf,  ///< They are averaged over the coalitions, all equally. The values need not add up.
};

}  // namespace limpid

#pragma once
#include <limpid/core/model.hpp>
#include <limpid/global/ale.hpp>
#include <limpid/global/surface.hpp>

// Second-order accumulated local effects: what two features do together, beyond their own effects.
//
//     const limpid::Surface together = limpid::pair_ale(model, X, {"age", "income"});
namespace limpid {

namespace detail::effects {
LIMPID_ENTRY
Surface pair_ale(const ModelRef& model, const DataView& data, const PairKey& features, const AleOptions& options);
}  // namespace detail::effects

/// Returns the second-order accumulated local effect of two features (Apley and Zhu, 2020), which is 0 everywhere if
/// their effects only add. The surface's grids are the edges that `ale` gives each feature.
///
/// Rows with NaN in either feature are left out, but a declared marker is one more point at the end of its grid, shown
/// as NaN. A cell of the grid without rows borrows from the nearest one that has some. It predicts each row four times.
/// @param data The rows that set the bins and are moved across them, one for each case.
/// @param features Two different features, by column number or name: `{2, 5}` or `{"age", "income"}`.
/// @throws InvalidArgument if the data does not fit the model, there is no such pair, the weights do not match the
/// rows, or `bins` is below 1.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] Surface pair_ale(M&& model, const DataView& data, const PairKey& features,
                               const AleOptions& options = {}) {
  return detail::effects::pair_ale(ModelRef(model), data, features, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/effects/pair_ale_impl.hpp>
#endif

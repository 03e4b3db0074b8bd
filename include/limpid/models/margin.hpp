#pragma once
#include <limpid/core/model.hpp>

namespace limpid {

namespace detail::trees {
LIMPID_ENTRY
[[nodiscard]] ModelRef margin_model(const char* function, const ModelRef& model);
}  // namespace detail::trees

/// Returns whether `margin_of` accepts a model with this description.
LIMPID_ENTRY
[[nodiscard]] bool has_margin(const ModelDescription& model);

/// Returns any model without its link, so that every method works on the raw score. It is what `margin()` is to a
/// `TreeEnsemble`, for a model that is behind a `ModelRef` or has been `described`. The result keeps the model's
/// schema, classes and cutoff, and owns the model as `described` does.
/// @throws InvalidArgument unless the model describes `trees`, `encoded`, `margin` or `additive`, or is on
/// `Scale::margin` already.
template <Model M>
[[nodiscard]] ModelRef margin_of(M&& model) {
  return detail::trees::margin_model("margin_of", described(std::forward<M>(model)));
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/trees/margin_impl.hpp>
#endif

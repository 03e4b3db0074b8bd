#pragma once
#include <limpid/models/ensemble.hpp>
#include <string>

namespace limpid {

/// Returns a model with one more, last column, which is a term of the margin. That is how a model is used that was
/// trained with an offset, such as the logarithm of an exposure. No file records whether it was.
///
/// | Library | Its name for the offset | The offset |
/// | --- | --- | --- |
/// | XGBoost | `base_margin` | takes the place of the base score |
/// | LightGBM | `init_score` | is added |
/// | CatBoost | `baseline` | is added, beside the bias |
///
///     const limpid::TreeEnsemble claims = limpid::with_offset(limpid::load_model("model.json"), "log_exposure");
///
/// The column is called `name`, is added to every output, and is explained like any other, though `TreeShap` then needs
/// a background. A row whose offset is NaN has no prediction, and gets NaN.
/// @throws InvalidArgument if the model has an offset already or a feature with that name, or if its link is softmax,
/// on which a term that all outputs share has no effect.
LIMPID_ENTRY
[[nodiscard]] TreeEnsemble with_offset(const TreeEnsemble& trees, const std::string& name = "offset");

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/trees/offset_impl.hpp>
#endif

#pragma once
#include <limpid/shap/interactions.hpp>

#include "job.hpp"

namespace explain {

/// Explains a block of rows.
using ShapMethod = std::function<limpid::ShapInteractions(const Rows&)>;

/// By --method, --scale and --background. Without `with_pairs`, its results have no pairs. The job and the arguments
/// must outlive it.
ShapMethod choose_shap_method(const Job& job, const Arguments& arguments, bool with_pairs);

}  // namespace explain

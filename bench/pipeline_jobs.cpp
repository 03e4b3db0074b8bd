#include <limpid/shap/tree_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// The file may hold bare trees too. The time includes making the explainer.
Timing pipeline_shap(const Request& request) {
  const limpid::Pipeline model = limpid::load_pipeline(request.text("model"));
  const Matrix data = request.matrix("data");
  Timing timing = best_time(request, [&] { return limpid::TreeShap(model).explain(data).values; });
  timing.notes["is folded"] = model.trees() ? 1 : 0;
  return timing;
}

/// The time includes folding, and the file's own checks.
Timing pipeline_load(const Request& request) {
  const Matrix data = request.matrix("data");
  return best_time(request, [&] { return limpid::load_pipeline(request.text("model")).predict(data); });
}

}  // namespace

void add_pipeline_jobs(Jobs& jobs) {
  jobs["pipeline_shap"] = pipeline_shap;
  jobs["pipeline_load"] = pipeline_load;
}

}  // namespace bench

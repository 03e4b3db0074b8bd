#include <limpid/shap/tree_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// The table is read beforehand, as CatBoost is given a Pool that is ready.
Timing catboost_categories(const Request& request) {
  const limpid::Pipeline model = limpid::load_pipeline(request.text("model")).margin();
  const Matrix data = limpid::read_csv(request.text("table"), model).data;
  if (request.has("shap")) return best_time(request, [&] { return limpid::TreeShap(model).explain(data).values; });
  return best_time(request, [&] { return model.predict(data); });
}

}  // namespace

void add_catboost_jobs(Jobs& jobs) { jobs["catboost_categories"] = catboost_categories; }

}  // namespace bench

#include <limpid/models/linear_model.hpp>
#include <limpid/shap/linear_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// The time includes the pass over the background, unless the request is for a kept explainer, row by row.
Timing linear_shap(const Request& request) {
  const limpid::LinearModel model({.coefficients = request.matrix("coefficients")});
  const Matrix data = request.matrix("data");
  const Matrix background = request.matrix("background");
  if (!request.has("row_by_row")) {
    return best_time(request, [&] { return limpid::LinearShap(model, background).explain(data).values; });
  }
  const limpid::LinearShap explainer(model, background);
  return best_time(request, [&] {
    Matrix values(data.rows(), explainer.players());
    for (Index row = 0; row < data.rows(); ++row) {
      explainer.explain_row(data.row(row), {&values(row, 0), static_cast<std::size_t>(values.cols())});
    }
    return values;
  });
}

}  // namespace

void add_linear_jobs(Jobs& jobs) { jobs["linear_shap"] = linear_shap; }

}  // namespace bench

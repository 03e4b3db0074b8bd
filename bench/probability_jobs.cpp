#include <limpid/shap/exact.hpp>
#include <limpid/shap/loss.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// The time includes making the explainer, unless the request is for a kept one, row by row.
Timing probability_shap(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const Matrix data = request.matrix("data");
  const Matrix background = request.matrix("background");
  if (request.has("enumerate")) {
    return best_time(request, [&] { return limpid::exact_shap(model, data, background).values; });
  }
  const limpid::TreeShapOptions options{.scale = limpid::Scale::prediction};
  if (!request.has("row_by_row")) {
    return best_time(request, [&] { return limpid::TreeShap(model, background, options).explain(data).values; });
  }
  const limpid::TreeShap explainer(model, background, options);
  return best_time(request, [&] {
    Matrix values(data.rows(), explainer.outputs() * explainer.players());
    for (Index row = 0; row < data.rows(); ++row) {
      explainer.explain_row(data.row(row), {&values(row, 0), static_cast<std::size_t>(values.cols())});
    }
    return values;
  });
}

Timing loss_values(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const Matrix data = request.matrix("data");
  const Matrix background = request.matrix("background");
  const limpid::Labels labels = request.matrix("labels");
  limpid::LossShapOptions options;
  if (request.has("enumerate")) options = {.sample = background.rows(), .coalitions = Index{1} << data.cols()};
  return best_time(request, [&] { return limpid::loss_shap(model, data, labels, background, options).values; });
}

}  // namespace

void add_probability_jobs(Jobs& jobs) {
  jobs["probability_shap"] = probability_shap;
  jobs["loss_shap"] = loss_values;
}

}  // namespace bench

#include <limpid/shap/kernel.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// Kernel SHAP of a logistic model, as a function of one row. The weights have a row for each output.
Timing kernel_shap_of_callable(const Request& request) {
  const Matrix weights = request.matrix("weights");
  const Matrix data = request.matrix("data");
  const Matrix background = request.matrix("background");
  const auto output = [&](limpid::Row x, Index k) {
    return 1 / (1 + std::exp(-weights.row(k).dot(limpid::Vector::Map(x.data(), weights.cols()))));
  };
  const auto one_output = [&](limpid::Row x) { return output(x, 0); };
  const auto all_outputs = [&](limpid::Row x) {
    limpid::List<double> outputs(weights.rows());
    for (Index k = 0; k < outputs.size(); ++k) outputs[k] = output(x, k);
    return outputs;
  };
  const auto timed = [&](const auto& model) {
    return best_time(request, [&] {
      return limpid::kernel_shap(model, data, background, {.coalitions = request.integer("coalitions")}).values;
    });
  };
  return weights.rows() > 1 ? timed(all_outputs) : timed(one_output);
}

}  // namespace

void add_kernel_jobs(Jobs& jobs) { jobs["kernel_shap_of_callable"] = kernel_shap_of_callable; }

}  // namespace bench

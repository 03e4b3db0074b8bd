// Jobs on sparse rows, which arrive in a libsvm file.
#include <limpid/shap/tree_shap.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

Timing sparse_prediction(const Request& request) {
  const auto model = request.model();
  const limpid::SparseRows rows = limpid::read_libsvm(request.text("data"), model).data;
  return best_time(request, [&] { return model.predict(rows, request.execution()); });
}

/// The answer has the columns that the trees read, in rising order.
Timing sparse_tree_shap(const Request& request) {
  const auto model = request.model();
  const limpid::SparseRows rows = limpid::read_libsvm(request.text("data"), model).data;
  return best_time(request, [&] { return limpid::TreeShap(model).explain(rows, {request.execution()}).values; });
}

Timing libsvm_reading(const Request& request) {
  const auto model = request.model();
  return best_time(request, [&] { return Matrix(limpid::read_libsvm(request.text("data"), model).labels); });
}

}  // namespace

void add_sparse_jobs(Jobs& jobs) {
  jobs["sparse_prediction"] = sparse_prediction;
  jobs["sparse_tree_shap"] = sparse_tree_shap;
  jobs["libsvm_reading"] = libsvm_reading;
}

}  // namespace bench

#include <limpid/shap/partition.hpp>

#include "jobs.hpp"

namespace bench {
namespace {

/// Returns each row's values and then its errors. The hierarchy is the first two columns of SciPy's `linkage`.
Timing partition_shap_of_trees(const Request& request) {
  const limpid::TreeEnsemble model = request.model();
  const Matrix data = request.matrix("data");
  const Matrix background = request.matrix("background");
  const Matrix linkage = request.matrix("linkage");
  limpid::List<std::pair<Index, Index>> merges;
  for (Index i = 0; i < linkage.rows(); ++i)
    merges.emplace_back(std::lround(linkage(i, 0)), std::lround(linkage(i, 1)));
  const limpid::PartitionShapOptions options{.coalitions = request.integer("coalitions"),
                                             .hierarchy = limpid::Hierarchy::from_merges(data.cols(), merges)};
  return best_time(request, [&] {
    const limpid::ShapValues shap = limpid::partition_shap(model, data, background, options);
    Matrix answer = Matrix::Zero(data.rows(), 2 * data.cols());
    answer.leftCols(data.cols()) = shap.values;
    if (shap.standard_errors.size() > 0) answer.rightCols(data.cols()) = shap.standard_errors;
    return answer;
  });
}

}  // namespace

void add_partition_jobs(Jobs& jobs) { jobs["partition_shap"] = partition_shap_of_trees; }

}  // namespace bench

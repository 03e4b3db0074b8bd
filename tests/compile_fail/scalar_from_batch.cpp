// Expect: must return one answer per row
#include <limpid/core/model.hpp>

void misuse() {
  const auto model = [](const Eigen::MatrixXd& rows) { return rows.sum(); };
  const limpid::ModelRef erased(model);
}

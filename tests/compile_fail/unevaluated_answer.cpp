// Expect: returns an unevaluated Eigen expression
#include <limpid/core/model.hpp>

void misuse() {
  const auto model = [](const limpid::Matrix& rows) { return rows.rowwise().sum(); };
  const limpid::ModelRef erased(model);
}

// Expect: wrap a function of a whole matrix in limpid::batch
#include <limpid/core/model.hpp>

void misuse() {
  const auto model = []<class Rows>(const Eigen::MatrixBase<Rows>& rows) { return rows.rowwise().sum().eval(); };
  const limpid::ModelRef erased(model);
}

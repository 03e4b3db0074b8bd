// Expect: the data is an unevaluated Eigen expression
#include <limpid/core/model.hpp>

void misuse(const limpid::Matrix& rows) { const limpid::DataView view(rows * 2); }

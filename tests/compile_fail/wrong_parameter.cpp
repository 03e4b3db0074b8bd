// Expect: parameter must be one row
#include <limpid/core/model.hpp>

void misuse() {
  const auto model = [](double x) { return x; };
  const limpid::ModelRef erased(model);
}

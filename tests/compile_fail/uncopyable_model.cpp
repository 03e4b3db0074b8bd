// Expect: this keeps its own copy of the model, which cannot be copied
#include <limpid/core/model.hpp>

limpid::ModelRef misuse() {
  const auto model = [weight = std::make_unique<double>(2)](limpid::Row x) { return *weight * x[0]; };
  return limpid::described(model);
}

// Expect: a ModelRef cannot refer to a temporary
#include <limpid/core/model.hpp>

limpid::ModelRef misuse(double weight) {
  return limpid::ModelRef([weight](limpid::Row x) { return weight * x[0]; });
}

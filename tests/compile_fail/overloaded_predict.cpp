// Expect: predict is overloaded
#include <limpid/core/model.hpp>

struct Overloaded {
  double predict(limpid::Row row) const;
  limpid::Vector predict(const limpid::Matrix& rows) const;
};

void misuse(const Overloaded& model) { const limpid::ModelRef erased(model); }

// Expect: a specialisation of ModelTraits<M> needs
#include <limpid/core/model.hpp>

struct Network {
  double operator()(limpid::Row x) const { return x[0]; }
};

template <>
struct limpid::ModelTraits<Network> {
  static ModelDescription description(const Network& /*network*/) { return {}; }
};

void misuse(const Network& network) { const limpid::ModelRef model(network); }

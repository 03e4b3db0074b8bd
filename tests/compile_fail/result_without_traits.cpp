// Expect: to print or save a result of your own, specialise limpid::ResultTraits
#include <limpid/report/results.hpp>

struct Drift {
  limpid::About about;
  limpid::Players players;
};

void print(std::ostream& out, const limpid::ResultList<Drift>& drifts) { out << drifts; }

// Expect: to print a result, include <limpid/report.hpp>
#include <limpid/shap/values.hpp>
#include <ostream>

void misuse(std::ostream& out, const limpid::ShapValues& shap) { out << shap; }

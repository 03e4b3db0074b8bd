#include <iostream>
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>

int main() try {
  const auto product = [](const auto& x) { return x[0] * x[1]; };
  const limpid::ShapValues shap = limpid::exact_shap(product, limpid::Vector{{2, 3}}, limpid::Vector{{0, 0}});
  std::cout << "each gets " << shap(0, 0) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

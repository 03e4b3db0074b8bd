#include <cstdlib>
#include <limpid/shap/tree_shap.hpp>

#include "support/random_trees.hpp"

namespace {
std::atomic<long> allocations = 0;
}

// NOLINTBEGIN(misc-new-delete-overloads): g++ would take the inlined malloc for a mismatch with delete.
[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size + 1);
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t /*alignment*/) {
  ++allocations;
  return std::aligned_alloc(64, size / 64 * 64 + 64);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
// NOLINTEND(misc-new-delete-overloads)

TEST_CASE("After its first call, explain_row allocates nothing") {
  const auto model =
      random_ensemble(1, {.features = 40, .depth = 16, .trees = 6, .outputs = 2});  // Too deep for tables alone.
  const Matrix rows = awkward_rows(20, 40, 1);
  List<double> values(80);
  for (const limpid::TreeShap& explainer : {limpid::TreeShap(model), limpid::TreeShap(model, rows)}) {
    explainer.explain_row(rows.row(0), values);
    const long before = allocations;
    for (Index row = 1; row < rows.rows(); ++row) explainer.explain_row(rows.row(row), values);
    const long after = allocations;
    CHECK((before > 0 && after == before));
  }
}

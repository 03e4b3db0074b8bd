#include <array>
#include <atomic>
#include <cstdlib>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/pipeline.hpp>
#include <limpid/shap/linear_shap.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "support/black_box.hpp"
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
#ifdef _WIN32
  return _aligned_malloc(size + 1, 64);
#else
  return std::aligned_alloc(64, size / 64 * 64 + 64);
#endif
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
#ifdef _WIN32
  _aligned_free(memory);
#else
  std::free(memory);
#endif
}
// NOLINTEND(misc-new-delete-overloads)

TEST_CASE("After its first call, explain_row allocates nothing") {
  // The trees are too deep for tables alone.
  const auto model = with_link(random_ensemble(1, {.features = 40, .depth = 16, .trees = 6, .outputs = 2}),
                               {limpid::LinkKind::softmax});
  const Matrix rows = awkward_rows(20, 40, 1);
  List<double> values(80);
  for (const limpid::TreeShap& explainer :
       {limpid::TreeShap(model), limpid::TreeShap(model, rows),
        limpid::TreeShap(model, rows, {.scale = limpid::Scale::prediction}), limpid::TreeShap(limpid::Pipeline(model)),
        limpid::TreeShap(limpid::described(black_box(model), {.trees = model}),
                         {.scale = limpid::Scale::prediction})}) {
    explainer.explain_row(rows.row(0), values);
    const long before = allocations;
    for (Index row = 1; row < rows.rows(); ++row) explainer.explain_row(rows.row(row), values);
    const long after = allocations;
    CHECK(before > 0);
    CHECK(after == before);
  }
}

TEST_CASE("After its first call, a linear model's explain_row allocates nothing") {
  const limpid::LinearModel model({.coefficients = normal_rows(2, 6), .link = {limpid::LinkKind::softmax}});
  const Matrix rows = normal_rows(5, 6);
  const limpid::Scale scale = GENERATE(limpid::Scale::margin, limpid::Scale::prediction);
  const limpid::LinearShap explainer(model, rows, {.scale = scale});
  List<double> values(12);
  explainer.explain_row(rows.row(0), values);
  const long before = allocations;
  for (Index row = 1; row < rows.rows(); ++row) explainer.explain_row(rows.row(row), values);
  const long after = allocations;
  CHECK(after == before);
}

TEST_CASE("explain_row allocates nothing for a row that is a temporary") {
  const limpid::TreeShap explainer(random_ensemble(1, {.features = 3}));
  const Matrix row{{0.5, -1, 2}};
  List<double> expected(3);
  explainer.explain_row(row, expected);

  Vector eigen_vector = row.transpose();
  std::vector<double> vector{0.5, -1, 2};
  List<List<double>> answers(7, List<double>(3));
  const long before = allocations;
  // NOLINTBEGIN(performance-move-const-arg): these stand for temporaries, whose own memory must not be counted.
  explainer.explain_row(std::move(eigen_vector), answers[0]);
  explainer.explain_row(std::move(vector), answers[1]);
  // NOLINTEND(performance-move-const-arg)
  explainer.explain_row(std::array<float, 3>{0.5, -1, 2}, answers[2]);
  explainer.explain_row(Eigen::RowVector3d(0.5, -1, 2), answers[3]);
  explainer.explain_row(Row(row.data(), 3), answers[4]);
  explainer.explain_row({row.data(), 1, 3}, answers[5]);
  explainer.explain_row(limpid::DataView(row), answers[6]);
  const long after = allocations;
  CHECK(after == before);
  for (const List<double>& answer : answers) CHECK(answer == expected);
}

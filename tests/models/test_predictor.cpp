#include <limpid/detail/trees/ensemble_inside.hpp>
#include <thread>
#include "support/fork.hpp"
#include "support/random_trees.hpp"

namespace {

Matrix margins_one_node_at_a_time(const limpid::EnsembleParts& parts, const Matrix& data) {
  Matrix sums = Matrix::Zero(data.rows(), parts.base.size());
  for (Index row = 0; row < data.rows(); ++row) {
    for (const limpid::Tree& tree : parts.trees) {
      Index n = 0;
      while (!tree.nodes[n].is_leaf()) {
        const limpid::Node& node = tree.nodes[n];
        n = parts.routing.goes_left(tree, node, data(row, node.feature)) ? node.left : node.right;
      }
      for (Index k = 0; k < tree.width; ++k) sums(row, tree.output + k) += tree.values[n * tree.width + k];
    }
    for (Index k = 0; k < sums.cols(); ++k) sums(row, k) = parts.base[k] + sums(row, k) / parts.divisor;
  }
  return sums;
}

}  // namespace

TEST_CASE("Every prediction path gives the bits of a plain descent", "[models][threads][simd]") {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    // The deep trees outgrow a byte's node numbers, and their thresholds a byte's ranks.
    const TreeRecipe recipe = seed < 12 ? TreeRecipe{.trees = 300, .outputs = 3}
                                        : TreeRecipe{.depth = 11, .trees = 12, .leaf_chance = 0.1, .thresholds = 2048};
    const limpid::TreeEnsemble model = random_ensemble(seed, recipe);
    for (const Index rows : {1, 7, 13, 70, 600}) {
      const Matrix data = awkward_rows(rows, recipe.features, seed);
      const Matrix expected = margins_one_node_at_a_time(model.parts(), data);
      for (const auto simd : supported_simd()) {
        CAPTURE(seed, rows, static_cast<int>(simd));
        Matrix margins(rows, recipe.outputs);
        limpid::detail::trees::predictor_of(model).margins(data, margins.data(), {.threads = 2}, simd);
        REQUIRE(same(margins, expected));
      }
    }
  }
}

TEST_CASE("Symmetric trees, and those that nearly are, give the bits of a plain descent", "[models][simd]") {
  for (std::int32_t depth = 1; depth <= 9; ++depth) {
    const auto seed = static_cast<std::uint64_t>(depth);
    limpid::EnsembleParts parts = random_ensemble(seed, {.depth = depth, .trees = 6, .leaf_chance = 0}).parts();
    for (Index t = 0; t < parts.trees.size(); ++t) {
      List<limpid::Node>& nodes = parts.trees[t].nodes;
      const Index splits = nodes.size() / 2;
      for (std::int32_t n = 1, first = 0; n < splits; ++n) {
        if (n == 2 * first + 1) first = n;
        nodes[n] = nodes[first];
        nodes[n].left = 2 * n + 1;
        nodes[n].right = 2 * n + 2;
      }
      if (t == 0) nodes[splits - 1].missing_left = !nodes[splits - 1].missing_left;
      if (t == 1) nodes[splits - 1] = {};
    }
    const limpid::TreeEnsemble model(parts);
    const Matrix data = awkward_rows(300, parts.features, seed);
    for (const auto simd : supported_simd()) {
      CAPTURE(depth, static_cast<int>(simd));
      Matrix margins(data.rows(), 1);
      limpid::detail::trees::predictor_of(model).margins(data, margins.data(), {}, simd);
      REQUIRE(same(margins, margins_one_node_at_a_time(model.parts(), data)));
    }
  }
}

TEST_CASE("Threads that all bring a model its first batch get the same answers", "[models][threads]") {
  const limpid::TreeEnsemble model = random_ensemble(1, {.depth = 7, .trees = 200});
  const Matrix data = awkward_rows(8, model.features(), 1);
  List<Matrix> answers(4);
  List<std::thread> threads;
  for (Matrix& answer : answers) threads.emplace_back([&] { answer = model.predict(data); });
  for (std::thread& thread : threads) thread.join();
  for (const Matrix& answer : answers) CHECK(same(answer, margins_one_node_at_a_time(model.parts(), data)));
}

#ifdef LIMPID_TEST_FORK
TEST_CASE("A child that is forked while another thread predicts its first batch can predict", "[models][fork]") {
  constexpr unsigned patience_seconds = 60;
  // With few rows and many splits, the first batch spends nearly all its time building the tables.
  const limpid::EnsembleParts parts = random_ensemble(1, {.depth = 7, .trees = 300, .leaf_chance = 0}).parts();
  const Matrix data = awkward_rows(8, parts.features, 1);
  const Matrix expected = margins_one_node_at_a_time(parts, data);
  for (const int microseconds : {0, 200, 1000, 5000}) {
    const limpid::TreeEnsemble model(parts);
    std::atomic<bool> has_started = false;
    std::thread other([&] {
      has_started = true;
      static_cast<void>(model.predict(data));
    });
    while (!has_started) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
    const pid_t child = fork();
    if (child == 0) {
      alarm(patience_seconds);  // A child that hangs is ended by the signal.
      _exit(same(model.predict(data), expected) ? 0 : 1);
    }
    other.join();
    REQUIRE(child > 0);
    int status = -1;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(status == 0);
  }
}
#endif

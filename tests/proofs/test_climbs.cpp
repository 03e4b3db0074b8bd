#include <limpid/core/random.hpp>
#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/output_range.hpp>

#include "support/catch.hpp"

// These models are large enough for the search to bound and cut many boxes, and their rows are still few enough to
// predict. They have more categories than a set of cells has bits.
namespace {

using limpid::Index;
using limpid::LinkKind;
using limpid::List;

constexpr Index climb_values = 7;  // Each of two numbers takes the whole values below this, or is missing.
constexpr Index climb_codes = 70;
constexpr Index climb_states = climb_values + 1;

limpid::Tree climb_tree(limpid::Random& random, Index output) {
  constexpr std::int32_t splits = 15;
  limpid::Tree tree{.nodes = List<limpid::Node>(2 * splits + 1), .output = output};
  for (std::int32_t n = 0; n < splits; ++n) {
    limpid::Node& node = tree.nodes[n];
    node = {.feature = static_cast<std::int32_t>(random.below(3)),
            .threshold = static_cast<double>(random.below(climb_values - 1)),
            .left = 2 * n + 1,
            .right = 2 * n + 2,
            .missing_left = random.below(2) == 0};
    if (node.feature < 2) continue;
    List<std::int32_t> codes;
    for (std::int32_t code = 0; code < climb_codes; ++code) {
      if (random.below(2) == 0) codes.push_back(code);
    }
    node.category_set = static_cast<std::int32_t>(tree.category_sets.size());
    tree.category_sets.emplace_back(codes);
  }
  for (Index n = 0; n < tree.nodes.size(); ++n) tree.values.push_back(random.uniform() - 0.5);
  return tree;
}

limpid::TreeEnsemble climb_model(std::uint64_t seed, LinkKind link, Index outputs) {
  limpid::Random random(seed, "climbs");
  limpid::EnsembleParts parts;
  parts.features = 3;
  parts.link.kind = link;
  for (Index k = 0; k < outputs; ++k) parts.base.push_back(4 * random.uniform() - 2);
  for (Index t = 0; t < 18; ++t) parts.trees.push_back(climb_tree(random, t % outputs));
  return limpid::TreeEnsemble(std::move(parts));
}

/// Returns all the rows of the box. Those that differ only in the first number stand together.
limpid::Matrix climb_rows() {
  const auto value = [](Index state) { return state == climb_values ? limpid::missing : static_cast<double>(state); };
  limpid::Matrix rows(climb_states * climb_states * climb_codes, 3);
  for (Index i = 0; i < rows.rows(); ++i) {
    const Index code = i / climb_states / climb_states;
    rows.row(i) << value(i % climb_states), value(i / climb_states % climb_states), static_cast<double>(code);
  }
  return rows;
}

void check_climbs(const limpid::TreeEnsemble& model, const limpid::Box& box, const limpid::Matrix& rows) {
  const limpid::Vector all = model.predict(rows).col(0);
  double effect = 0;
  for (Index i = 0; i < all.size(); i += climb_states) {
    effect = std::max(effect, all.segment(i, climb_states).maxCoeff() - all.segment(i, climb_states).minCoeff());
  }
  for (const Index effort : {Index{100'000}, Index{400'000}, Index{2'000'000}, limpid::default_proof_effort}) {
    CAPTURE(effort);
    const auto range = limpid::output_range(model, box, {.output = 0, .effort = effort});
    CHECK(range.bounds.lower <= all.minCoeff());
    CHECK(range.bounds.upper >= all.maxCoeff());
    const auto largest = limpid::largest_effect(model, {0}, {.output = 0, .box = box, .effort = effort});
    CHECK(largest.upper_bound >= effect);
    if (effort < limpid::default_proof_effort) continue;
    CHECK(range.is_exact);
    CHECK(range.reached.lower == all.minCoeff());
    CHECK(range.reached.upper == all.maxCoeff());
    CHECK(largest.is_exact);
    CHECK(largest.effect == effect);
  }
}

}  // namespace

TEST_CASE("A climb through many boxes ends at the highest row, and bounds it if it stops early", "[proofs]") {
  const limpid::Matrix rows = climb_rows();
  const limpid::Box box{{.feature = 2, .lower = 0, .upper = climb_codes - 1}};
  const List<std::pair<LinkKind, Index>> links{{LinkKind::identity, 1},
                                               {LinkKind::sigmoid, 1},
                                               {LinkKind::exp, 1},
                                               {LinkKind::softmax, 2},
                                               {LinkKind::softmax, 3}};
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    const auto [link, outputs] = links[static_cast<Index>(seed) % links.size()];
    check_climbs(climb_model(seed, link, outputs), box, rows);
  }
}

#include <limpid/detail/trees/float32.hpp>
#include "support/random_trees.hpp"

namespace {

limpid::EnsembleParts stump() {
  const limpid::Tree tree{.nodes = {{.feature = 0, .threshold = 0.3, .left = 1, .right = 2}, {}, {}},
                          .values = {0, -1, 1},
                          .covers = {2, 1, 1}};
  return {.features = 2, .trees = {tree}};
}

template <class Damage>
void build_damaged(const Damage& damage) {
  limpid::EnsembleParts parts = stump();
  damage(parts.trees[0]);
  const limpid::TreeEnsemble model(parts);
}

}  // namespace

TEST_CASE("A tree ensemble is a model, with and without its link", "[models]") {
  limpid::EnsembleParts parts = stump();
  parts.link = {limpid::LinkKind::sigmoid, 2};
  const limpid::TreeEnsemble model(parts);
  const Matrix data{{0.3, 0}, {0.300000005, 0}};
  const limpid::ModelRef erased(model);
  const Matrix out = erased.predict(data);
  CHECK(&erased.description().trees.get()->parts() == &model.parts());
  CHECK(gap(out, Matrix{{1 / (1 + std::exp(2))}, {1 / (1 + std::exp(-2))}}) < 1e-15);
  CHECK(same(model.margin().predict(data), Matrix{{-1}, {1}}));
}

TEST_CASE("A malformed tree is refused with its place and the cause", "[models]") {
  using limpid::Tree;
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.nodes[0].right = 0; }),
                    says("tree 0, node 0: child 0 is reached twice"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.nodes[0].left = 3; }),
                    says("child 3 is not among the tree's 3 nodes"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.nodes[0].feature = 2; }),
                    says("feature 2 is not among the model's 2"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.nodes[0].threshold = missing; }), says("the threshold is NaN"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.nodes[0].category_set = 0; }), says("category set 0"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.values[2] = limpid::infinity; }),
                    says("node 2: the leaf's value is inf"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.values.pop_back(); }), says("2 values for 3 nodes"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.covers[1] = -1; }), says("the cover is -1"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.output = 1; }), says("but the model has 1"));
  CHECK_THROWS_WITH(build_damaged([](Tree& t) { t.nodes.clear(); }), says("no nodes"));
}

TEST_CASE("Prediction names a wrong column count and empty data", "[models]") {
  const limpid::TreeEnsemble model(stump());
  CHECK_THROWS_WITH(model.predict(Matrix(1, 3)), says("has 3 columns but the model has 2 features"));
  CHECK_THROWS_WITH(model.predict(Matrix(0, 2)), says("the data is empty"));
}

TEST_CASE("A folded threshold decides as a comparison in float does", "[models]") {
  using limpid::detail::trees::to_float32;
  constexpr float largest = std::numeric_limits<float>::max();
  constexpr float least = std::numeric_limits<float>::denorm_min();
  constexpr float endless = std::numeric_limits<float>::infinity();
  CHECK(limpid::detail::trees::float32_at_most(endless) == limpid::infinity);
  CHECK(limpid::detail::trees::float32_below(endless) == limpid::detail::trees::float32_at_most(largest));
  CHECK(limpid::detail::trees::float32_at_most(-endless) == limpid::detail::trees::float32_below(-largest));
  CHECK(std::isnan(limpid::detail::trees::float32_below(std::numeric_limits<float>::quiet_NaN())));
  List<float> bounds{0, -0.0F, 0.7F, -0.7F, 1, -1, largest, -largest, least, -least};
  limpid::Random random(1, "bounds");
  for (int i = 0; i < 500; ++i) bounds.push_back(static_cast<float>(std::ldexp(random.normal(), i % 200 - 100)));
  for (const float bound : bounds) {
    const double at_most = limpid::detail::trees::float32_at_most(bound);
    REQUIRE(to_float32(at_most) <= bound);
    REQUIRE(to_float32(std::nextafter(at_most, limpid::infinity)) > bound);
    const double below = limpid::detail::trees::float32_below(bound);
    REQUIRE(to_float32(below) < bound);
    REQUIRE(to_float32(std::nextafter(below, limpid::infinity)) >= bound);
  }
}

TEST_CASE("A tree is cleaned and checked alike, whether or not its nodes come in order", "[models]") {
  const bool is_in_order = GENERATE(true, false);
  const std::int32_t left = is_in_order ? 1 : 2;
  const std::int32_t right = is_in_order ? 2 : 1;
  limpid::EnsembleParts parts = stump();
  limpid::Tree& tree = parts.trees[0];
  // The leaves have a split's fields, and the split has a value.
  tree.nodes.assign(3, {.feature = -2, .threshold = missing, .left = 0, .right = 9, .zero_is_missing = true});
  tree.nodes[0] = {.feature = 0, .threshold = 0.5, .left = left, .right = right};
  tree.values.assign(3, missing);
  tree.values[left] = -1;
  tree.values[right] = 1;
  tree.covers.clear();

  const limpid::TreeEnsemble model(parts);
  const limpid::Node root{.feature = 0, .threshold = 0.5, .left = 1, .right = 2};
  CHECK(model.trees()[0].nodes == List<limpid::Node>{root, limpid::Node{}, limpid::Node{}});
  CHECK(model.trees()[0].values == List<double>{0, -1, 1});

  tree.values[left] = missing;
  CHECK_THROWS_WITH(limpid::TreeEnsemble(parts), says("node " + std::to_string(left) + ": the leaf's value"));
}

TEST_CASE("A temporary model hands over copies of its parts", "[models]") {
  const auto make = [] {
    limpid::EnsembleParts parts = stump();
    parts.link = {.kind = limpid::LinkKind::exp};
    parts.schema = limpid::Schema::named({"age", "debt"});
    return limpid::TreeEnsemble(parts);
  };
  STATIC_REQUIRE(std::is_same_v<decltype(make().trees()), List<limpid::Tree>>);
  STATIC_REQUIRE(std::is_same_v<decltype(make().schema()), limpid::Schema>);
  STATIC_REQUIRE(std::is_same_v<decltype(make().parts()), limpid::EnsembleParts>);
  STATIC_REQUIRE(std::is_same_v<decltype(make().link()), limpid::Link>);
  STATIC_REQUIRE(std::is_same_v<decltype(make().is_read()), List<char>>);
  STATIC_REQUIRE(std::is_same_v<decltype(limpid::CategorySet{1}.codes()), List<std::int32_t>>);

  List<double> thresholds;
  for (const limpid::Tree& tree : make().trees()) thresholds.push_back(tree.nodes[0].threshold);
  for (const limpid::Tree& tree : make().parts().trees) thresholds.push_back(tree.nodes[0].threshold);
  for (const limpid::Node& node : make().trees()[0].nodes) thresholds.push_back(node.threshold);
  CHECK(thresholds == List<double>{0.3, 0.3, 0.3, 0, 0});
  List<std::string> names;
  for (const limpid::Feature& feature : make().schema().features()) names.push_back(feature.name);
  CHECK(names == List<std::string>{"age", "debt"});
  const limpid::Link& link = make().link();
  const List<char>& is_read = make().is_read();
  CHECK(link.kind == limpid::LinkKind::exp);
  CHECK(is_read == List<char>{1, 0});

  const limpid::TreeEnsemble named = make();
  CHECK(&named.trees() == &named.parts().trees);
}

TEST_CASE("Nodes are renumbered breadth first, and those that the root does not reach are dropped", "[models]") {
  const limpid::Tree scrambled{.nodes = {{.feature = 0, .left = 5, .right = 2},
                                         {.feature = 7, .left = 1, .right = 1},
                                         {},
                                         {},
                                         {},
                                         {.feature = 1, .left = 4, .right = 3}},
                               .values = {9, missing, 2, 3, 4, 9},
                               .covers = {10, -1, 12, 13, 14, 15}};
  const limpid::Tree expected{
      .nodes = {{.feature = 0, .left = 1, .right = 2}, {.feature = 1, .left = 3, .right = 4}, {}, {}, {}},
      .values = {0, 0, 2, 4, 3},
      .covers = {10, 15, 12, 14, 13}};
  CHECK(limpid::TreeEnsemble({.features = 2, .trees = {scrambled}}).trees()[0] == expected);
}

TEST_CASE("A category set holds its codes once and in order, however they were given", "[models]") {
  List<std::int32_t> falling;
  List<std::int32_t> rising;
  for (std::int32_t i = 0; i < 100; ++i) {
    falling.insert(falling.begin(), {3 * i, 3 * i});
    rising.push_back(3 * i);
  }
  const limpid::CategorySet set(falling);
  CHECK(set.codes() == rising);
  for (std::int32_t code = -1; code < 300; ++code) REQUIRE(set.contains(code) == (code % 3 == 0));
}

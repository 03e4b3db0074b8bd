#pragma once
#include <limpid/models/ensemble.hpp>

#include "numbers.hpp"

struct TreeRecipe {
  Index features = 5;
  Index depth = 5;
  Index trees = 3;
  Index outputs = 1;
  double leaf_chance = 0.2;
  bool is_plain = false;  ///< No categories, sentinel or zero as missing.
  Index thresholds = 8;   ///< The number of distinct ones, spread over [-2, 2).
};

/// Every third feature is categorical. Features repeat on paths, and some covers and values are 0.
inline limpid::TreeEnsemble random_ensemble(std::uint64_t seed, const TreeRecipe& recipe = {}) {
  limpid::Random random(seed, "test trees");
  limpid::EnsembleParts parts{
      .features = recipe.features, .base = List<double>(recipe.outputs, 0.25), .divisor = seed % 2 == 0 ? 1.0 : 3.0};
  if (!recipe.is_plain) parts.routing.categories = static_cast<limpid::CategoryRule>(seed % 3);
  if (!recipe.is_plain && seed % 4 == 0) parts.routing.missing_from = parts.routing.missing_to = -1;
  for (Index t = 0; t < recipe.trees; ++t) {
    limpid::Tree& tree = parts.trees.emplace_back();
    tree.width = random.below(2) == 0 ? recipe.outputs : 1;
    tree.output = random.below(recipe.outputs - tree.width + 1);
    List<Index> depths{0};
    for (Index n = 0; n < depths.size(); ++n) {
      limpid::Node& node = tree.nodes.emplace_back();
      tree.covers.push_back(random.below(8) == 0 ? 0 : random.uniform());
      for (Index k = 0; k < tree.width; ++k) tree.values.push_back(random.below(8) == 0 ? 0 : random.normal());
      if (depths[n] == recipe.depth || random.uniform() < recipe.leaf_chance * (n == 0 ? 0.3 : 1)) continue;
      node.feature = static_cast<std::int32_t>(random.below(recipe.features));
      node.threshold =
          4 * static_cast<double>(random.below(recipe.thresholds)) / static_cast<double>(recipe.thresholds) - 2;
      node.left = static_cast<std::int32_t>(depths.size());
      node.right = node.left + 1;
      node.missing_left = random.below(2) == 0;
      depths.resize(depths.size() + 2, Index{depths[n] + 1});
      if (recipe.is_plain) continue;
      node.zero_is_missing = random.below(6) == 0;
      if (node.feature % 3 != 2) continue;
      node.category_set = static_cast<std::int32_t>(tree.category_sets.size());
      List<std::int32_t> codes;
      for (const std::int32_t code : {0, 1, 2, 3, 63, 64, 70'000}) {
        if (random.below(2) == 0) codes.push_back(code);
      }
      tree.category_sets.emplace_back(codes);
    }
  }
  return limpid::TreeEnsemble(parts);
}

/// Values on the thresholds, between them, missing, infinite, and odd categories.
inline Matrix awkward_rows(Index rows, Index features, std::uint64_t seed) {
  const List<double> numbers{missing, 0, -0.0, 1e-40, -1, 0.5, 1.5, -2, limpid::infinity, -limpid::infinity};
  const List<double> categories{missing, 0, 1, 2, 3, 4, 63, 64, 70'000, -0.5, -1, 2.5, 2.99999999999, 1e12};
  limpid::Random random(seed, "awkward rows");
  Matrix data = normal_rows(rows, features, seed);
  for (Index i = 0; i < data.size(); ++i) {
    const List<double>& choices = i % features % 3 == 2 ? categories : numbers;
    if (random.below(3) == 0 || (&choices == &categories && random.below(4) > 0)) {
      data.data()[i] = choices[random.below(choices.size())];
    }
  }
  return data;
}

/// Node 2i splits on feature i % `features` at 0, and its left child is a leaf. Leaves are 0 or 1.
inline limpid::TreeEnsemble chain_tree(std::int32_t depth, std::int32_t features) {
  limpid::Tree tree;
  for (std::int32_t i = 0; i < depth; ++i) {
    tree.nodes.push_back({.feature = i % features, .left = 2 * i + 1, .right = 2 * i + 2});
    tree.nodes.emplace_back();
    tree.values.insert(tree.values.end(), {0, static_cast<double>(i % 2)});
    tree.covers.insert(tree.covers.end(), {static_cast<double>(depth - i + 1), 1});
  }
  tree.nodes.emplace_back();
  tree.values.push_back(1);
  tree.covers.push_back(1);
  return limpid::TreeEnsemble({.features = features, .trees = {tree}});
}

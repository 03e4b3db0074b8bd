#pragma once
#include <bit>
#include <functional>
#include <limpid/models/ensemble.hpp>

#include "numbers.hpp"

// Shapley values straight from their definitions, sharing no code with the methods under test.

/// The worth of every coalition, indexed by its bits.
using Worths = List<double>;

inline Worths all_worths(Index players, const std::function<double(unsigned)>& worth) {
  Worths worths;
  for (unsigned coalition = 0; coalition < 1U << players; ++coalition) worths.push_back(worth(coalition));
  return worths;
}

inline double factorial(int n) { return n <= 1 ? 1 : n * factorial(n - 1); }

inline int players_of(const Worths& worths) { return std::countr_zero(static_cast<unsigned>(worths.size())); }

inline List<double> enumerate_shapley(const Worths& v, bool is_banzhaf = false) {
  const int n = players_of(v);
  List<double> values(n, 0.0);
  for (int i = 0; i < n; ++i) {
    for (unsigned s = 0; s < v.size(); ++s) {
      if ((s >> i & 1U) != 0) continue;
      const int size = std::popcount(s);
      const double weight =
          is_banzhaf ? std::ldexp(1, 1 - n) : factorial(size) * factorial(n - size - 1) / factorial(n);
      values[i] += weight * (v[s | 1U << i] - v[s]);
    }
  }
  return values;
}

/// Half of the pair's interaction index.
inline double enumerate_pair(const Worths& v, Index i, Index j, bool is_banzhaf = false) {
  const int n = players_of(v);
  const unsigned a = 1U << i;
  const unsigned b = 1U << j;
  double value = 0;
  for (unsigned s = 0; s < v.size(); ++s) {
    if ((s & (a | b)) != 0) continue;
    const int size = std::popcount(s);
    const double weight =
        is_banzhaf ? std::ldexp(1, 2 - n) : factorial(size) * factorial(n - size - 2) / factorial(n - 1);
    value += weight * (v[s | a | b] - v[s | a] - v[s | b] + v[s]) / 2;
  }
  return value;
}

/// The margin when the features outside `known` follow both branches, weighted by cover.
inline double path_dependent_worth(const limpid::TreeEnsemble& model, const Matrix& row, unsigned known, Index output) {
  const std::function<double(const limpid::Tree&, Index)> mean = [&](const limpid::Tree& tree, Index n) {
    const limpid::Node& node = tree.nodes[n];
    if (node.is_leaf()) return tree.values[n * tree.width + output - tree.output];
    if ((known >> node.feature & 1U) != 0) {
      return mean(tree, model.parts().routing.goes_left(tree, node, row(0, node.feature)) ? node.left : node.right);
    }
    const double total = tree.covers[node.left] + tree.covers[node.right];
    const double left = total > 0 ? tree.covers[node.left] / total : 0.5;
    return left * mean(tree, node.left) + (1 - left) * mean(tree, node.right);
  };
  double sum = 0;
  for (const limpid::Tree& tree : model.trees()) {
    sum += output >= tree.output && output < tree.output + tree.width ? mean(tree, 0) : 0;
  }
  return model.parts().base[output] + sum / model.parts().divisor;
}

/// The weighted mean of the model's own predictions, with the features outside `known` taken from the background.
inline double interventional_worth(const limpid::TreeEnsemble& model, const Matrix& row, unsigned known, Index output,
                                   Matrix background, const List<double>& weights = {}) {
  for (Index j = 0; j < row.cols(); ++j) {
    if ((known >> j & 1U) != 0) background.col(j).setConstant(row(0, j));
  }
  const Vector w =
      weights.empty() ? Vector::Ones(background.rows()).eval() : Vector(Vector::Map(weights.data(), weights.size()));
  return model.predict(background).col(output).dot(w) / w.sum();
}

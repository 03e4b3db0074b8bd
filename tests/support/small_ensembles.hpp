#pragma once
#include <limpid/models/ensemble.hpp>

#include "numbers.hpp"

// Ensembles so small that every combination of their columns' cells can be predicted. Between them they have every
// kind of split, leaf and link.

/// Seeded choices.
class Dice {
 public:
  Dice(std::uint64_t seed, const char* purpose) : random_(seed, purpose) {}

  Index below(Index count) { return random_.below(count); }
  bool one_in(Index count) { return below(count) == 0; }
  double normal() { return random_.normal(); }

  template <class T>
  T pick(const List<T>& choices) {
    return choices[below(choices.size())];
  }

 private:
  limpid::Random random_;
};

enum class SmallLeaves {
  votes,    ///< 0 or 1, so that sums tie and hit cutoffs exactly.
  floats,   ///< Their sums are exact in double.
  tenths,   ///< Their sums tie but for rounding.
  doubles,  ///< Any value.
};

/// A seeded small model, with what a test needs to know to enumerate it.
struct SmallEnsemble {
  static constexpr Index categories = 4;  ///< Splits know the codes below this.
  static constexpr double sentinel = -1;  ///< Some models take this for missing.

  /// The schema has the names x0, x1, ..., the categorical kinds and the one-hot group, which is the last columns. The
  /// meaning is stated.
  limpid::EnsembleParts parts;
  SmallLeaves leaves = SmallLeaves::votes;
  /// For each column, the thresholds that its splits draw from. Finite ones lie in [-2, 2].
  List<List<double>> thresholds;

  [[nodiscard]] limpid::TreeEnsemble model() const { return limpid::TreeEnsemble(parts); }

  [[nodiscard]] bool is_categorical(Index column) const { return thresholds[column].empty(); }

  /// Returns the doubles on both sides of every place where a split of a numeric column can change its answer, in
  /// rising order. They include the infinities, but not NaN.
  [[nodiscard]] List<double> edges(Index column) const {
    List<double> ends = thresholds[column];
    const auto before = [](double x) { return std::nextafter(x, -limpid::infinity); };
    if (parts.routing.has_sentinel()) ends.insert(ends.end(), {before(sentinel), sentinel});
    const auto takes_zero_as_missing = [&](const limpid::Tree& tree) {
      return std::ranges::any_of(tree.nodes, [&](const auto& n) { return n.feature == column && n.zero_is_missing; });
    };
    if (std::ranges::any_of(parts.trees, takes_zero_as_missing)) {
      ends.insert(ends.end(), {before(-parts.routing.zero_band), parts.routing.zero_band});
    }
    List<double> values{-limpid::infinity, limpid::infinity};
    for (const double end : ends) values.insert(values.end(), {end, std::nextafter(end, limpid::infinity)});
    std::sort(values.begin(), values.end());
    values.erase(std::unique(values.begin(), values.end()), values.end());
    return values;
  }
};

namespace small_ensembles {

inline List<double> some_thresholds(Dice& dice) {
  List<double> thresholds;
  for (Index count = 1 + dice.below(4); count > 0; --count) {
    const double half = static_cast<double>(dice.below(9)) / 2 - 2;
    const double tenth = (static_cast<double>(dice.below(41)) - 20) / 10;
    const double any = std::clamp(dice.normal(), -2.0, 2.0);
    const double adjacent = std::nextafter(thresholds.empty() ? half : thresholds.back(), 0.0);
    const double infinite = dice.one_in(2) ? limpid::infinity : -limpid::infinity;
    const auto usual = dice.pick<double>({half, half, tenth, any, static_cast<float>(any)});
    thresholds.push_back(dice.one_in(8) ? (dice.one_in(3) || std::abs(adjacent) > 2 ? infinite : adjacent) : usual);
  }
  return thresholds;
}

inline void add_columns(SmallEnsemble& small, Dice& dice) {
  List<limpid::Feature> features;
  const auto add = [&](limpid::Kind kind, List<double> thresholds) {
    features.push_back({.name = "x" + std::to_string(features.size()), .kind = kind});
    small.thresholds.push_back(std::move(thresholds));
  };
  const Index levels = dice.one_in(4) ? 2 + dice.below(2) : 0;
  for (Index count = (levels == 0 ? 2 : 1) + dice.below(3); count > 0; --count) {
    if (dice.one_in(4)) {
      add(limpid::Kind::categorical, {});
    } else {
      add(limpid::Kind::continuous, some_thresholds(dice));
    }
  }
  List<limpid::Group> groups;
  if (levels > 0) groups.push_back({.name = "group", .one_hot = true, .dropped_level = dice.one_in(2) ? "none" : ""});
  for (Index level = 0; level < levels; ++level) {
    groups.back().features.push_back(features.size());
    add(limpid::Kind::continuous, {dice.pick<double>({0.5, 0.5, 0})});
  }
  small.parts.features = features.size();
  small.parts.schema = limpid::Schema(std::move(features), std::move(groups));
}

inline void add_leaf_values(limpid::Tree& tree, SmallLeaves leaves, Dice& dice) {
  const Index voted = dice.below(std::max<Index>(tree.width, 2));
  for (Index k = 0; k < tree.width; ++k) {
    const double any = dice.normal();
    switch (leaves) {
      case SmallLeaves::votes: tree.values.push_back(k == voted ? 1 : 0); break;
      case SmallLeaves::floats: tree.values.push_back(static_cast<float>(any)); break;
      case SmallLeaves::tenths: tree.values.push_back(std::round(3 * any) / 10); break;
      case SmallLeaves::doubles: tree.values.push_back(any); break;
    }
  }
}

inline limpid::Tree some_tree(const SmallEnsemble& small, Index output, Index width, bool has_zeros, Dice& dice) {
  limpid::Tree tree{.output = output, .width = width};
  const Index depth = 1 + dice.below(4);
  List<Index> depths{0};
  for (Index n = 0; n < depths.size(); ++n) {
    limpid::Node& node = tree.nodes.emplace_back();
    add_leaf_values(tree, small.leaves, dice);
    if (depths[n] == depth || dice.one_in(n == 0 ? 20 : 5)) continue;
    node.feature = static_cast<std::int32_t>(dice.below(small.parts.features));
    node.left = static_cast<std::int32_t>(depths.size());
    node.right = node.left + 1;
    node.missing_left = dice.one_in(2);
    depths.resize(depths.size() + 2, Index{depths[n] + 1});
    if (small.is_categorical(node.feature)) {
      List<std::int32_t> codes;
      for (std::int32_t code = 0; code < SmallEnsemble::categories; ++code) {
        if (dice.one_in(2)) codes.push_back(code);
      }
      node.category_set = static_cast<std::int32_t>(tree.category_sets.size());
      tree.category_sets.emplace_back(codes);
    } else {
      node.threshold = dice.pick(small.thresholds[node.feature]);
      node.zero_is_missing = has_zeros && dice.one_in(2);
    }
  }
  return tree;
}

/// Each of these gives probabilities. The second falls, and the third is flat in the middle and at both ends.
inline limpid::OutputStep some_calibration(Dice& dice) {
  using limpid::MapKind;
  using limpid::ValueMap;
  const List<List<ValueMap>> choices{
      {ValueMap::linear(3, -1), {MapKind::sigmoid}},
      {ValueMap::linear(-3, 1), {MapKind::sigmoid}},
      {{.kind = MapKind::interpolate, .from = {0.1, 0.4, 0.6, 0.9}, .to = {0.05, 0.5, 0.5, 1}}},
      {{.kind = MapKind::clip, .numbers = {0.25, 0.75}}}};
  return {.maps = {dice.pick(choices)}};
}

/// The plain links of forests and of boosted classifiers are the commonest.
inline void add_link(limpid::EnsembleParts& parts, bool holds_shares, Dice& dice) {
  using enum limpid::LinkKind;
  using limpid::Task;
  const Index outputs = parts.base.size();
  limpid::Link& link = parts.link;
  const bool classifies = holds_shares || !dice.one_in(3);
  if (classifies) {
    link.kind = holds_shares ? identity : outputs == 1 || dice.one_in(5) ? sigmoid : softmax;
  } else if (dice.one_in(2)) {
    const auto joint = dice.pick<limpid::LinkKind>({sorted, expectiles, mean_and_variance});
    const bool is_joint = outputs == 2 && dice.one_in(2);
    link.kind = is_joint ? joint : dice.pick<limpid::LinkKind>({exp, negative_exp, softplus, signed_square, step});
  }
  if (!holds_shares && dice.one_in(6)) link.scale = dice.pick<double>({0.3, 2, 40});
  if (classifies && dice.one_in(5)) {
    link.steps.push_back(some_calibration(dice));
    if (outputs > 1) link.steps.back().balance = limpid::Balance::normalise;
  }
  parts.meaning = {.task = Task::regression, .unit = limpid::OutputUnit::target};
  if (classifies) {
    parts.meaning = {.task = outputs > 2 ? Task::multiclass : Task::binary, .unit = limpid::OutputUnit::probability};
  }
}

}  // namespace small_ensembles

/// Returns a model of 2 to 4 variables and up to 8 trees for each of its 1 to 3 outputs.
inline SmallEnsemble small_ensemble(std::uint64_t seed) {
  Dice dice(seed, "small ensemble");
  SmallEnsemble small;
  small.leaves = static_cast<SmallLeaves>(dice.below(4));
  small_ensembles::add_columns(small, dice);
  limpid::EnsembleParts& parts = small.parts;
  parts.routing.categories = static_cast<limpid::CategoryRule>(dice.below(3));
  if (dice.one_in(6)) parts.routing.missing_from = parts.routing.missing_to = SmallEnsemble::sentinel;
  const bool has_zeros = dice.one_in(6);

  const auto outputs = dice.pick<Index>({1, 1, 1, 2, 3, 3});
  const bool is_forest = dice.one_in(small.leaves == SmallLeaves::votes ? 1 : 4);
  const Index width = is_forest || dice.one_in(4) ? outputs : 1;
  const Index rounds = 1 + dice.below(8);
  for (Index t = 0; t < rounds * outputs / width; ++t) {
    parts.trees.push_back(small_ensembles::some_tree(small, t * width % outputs, width, has_zeros, dice));
  }
  parts.divisor = is_forest ? static_cast<double>(rounds) : 1;
  parts.base.assign(outputs, 0.0);
  if (!is_forest && dice.one_in(2)) {
    for (double& base : parts.base) base = dice.pick<double>({0.1, -0.5, dice.normal()});
  }
  small_ensembles::add_link(parts, small.leaves == SmallLeaves::votes, dice);
  return small;
}

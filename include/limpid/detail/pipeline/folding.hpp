#pragma once
#include <limpid/detail/pipeline/split_folder.hpp>
#include <limpid/models/ensemble.hpp>
#include <map>

// Rewrites trees over a model's columns as trees over the sources. encoder.hpp defines the words.
namespace limpid::detail::pipeline {

/// Folds trees one after another, under one routing.
LIMPID_DEFERRED
class TreeFolder {
 public:
  TreeFolder(const Encoder<>& encoder, StretchFinder<>& finder, const Schema& sources, const Routing& inner,
             const Routing& outer)
      : encoder_(encoder), splits_(encoder, finder, sources, inner, outer), keeps_routing_(inner == outer) {}

  /// Returns the folded tree, or nothing if it does not fold. Its nodes are written breadth first, so that
  /// `TreeEnsemble` need not reorder them.
  [[nodiscard]] std::optional<Tree> fold(const Tree& tree) {
    Tree folded{.output = tree.output, .width = tree.width};
    folded.nodes.reserve(tree.nodes.size());
    folded.values.reserve(tree.values.size());
    folded.covers.reserve(tree.covers.size());
    set_positions_.clear();
    origins_.assign(1, Origin{});
    for (Index n = 0; n < origins_.size(); ++n) {
      if (!add_node(tree, origins_[n], folded)) return std::nullopt;
    }
    if (!fold_linear_leaves(folded) || codes_left_ < 0) return std::nullopt;
    return folded;
  }

 private:
  /// The node from which one of the folded tree is made.
  struct Origin {
    std::int32_t node = 0;
    double cover_factor = 1;  ///< This makes up for the rows of the branches that have been dropped above it.
  };

  /// Each tree has its own copy of a set. Folding stops before those take more than 64 MB beyond a few codes a split.
  static constexpr Index most_codes = Index{1} << 24;
  static constexpr Index free_codes = 8;

  /// Appends a node to the folded tree and queues its children, or returns false. A split that sends every value one
  /// way gives its place to the child on that side.
  [[nodiscard]] bool add_node(const Tree& tree, Origin origin, Tree& folded) {
    if (!tree.covers.empty()) folded.covers.push_back(tree.covers[origin.node] * origin.cover_factor);
    Node& node = folded.nodes.emplace_back(tree.nodes[origin.node]);
    while (!node.is_leaf()) {
      const std::optional<FoldedSplit> split = splits_.fold(tree, node);
      if (!split) return false;
      if (split->swaps_children) std::swap(node.left, node.right);
      if (!split->is_constant()) {
        write_split(*split, folded, node);
        node.left = queue({node.left, origin.cover_factor});
        node.right = queue({node.right, origin.cover_factor});
        break;
      }
      const bool has_covers = !tree.covers.empty() && tree.covers[origin.node] > 0 && tree.covers[node.left] > 0;
      if (has_covers) origin.cover_factor *= tree.covers[origin.node] / tree.covers[node.left];
      origin.node = node.left;
      node = tree.nodes[origin.node];
    }
    for (Index k = 0; k < tree.width; ++k) folded.values.push_back(tree.values[origin.node * tree.width + k]);
    if (!tree.linear_leaves.empty()) folded.linear_leaves.push_back(tree.linear_leaves[origin.node]);
    return true;
  }

  /// Returns the position that the node will have in the folded tree.
  [[nodiscard]] std::int32_t queue(Origin origin) {
    origins_.push_back(origin);
    return static_cast<std::int32_t>(origins_.size() - 1);
  }

  /// A linear leaf needs its values themselves, so its columns must be unchanged.
  [[nodiscard]] bool fold_linear_leaves(Tree& tree) const {
    for (LinearLeaf& leaf : tree.linear_leaves) {
      for (std::int32_t& feature : leaf.features) {
        if (!keeps_routing_ || !encoder_.is_unchanged(feature)) return false;
        feature = static_cast<std::int32_t>(encoder_.slot_of(feature));
      }
    }
    return true;
  }

  void write_split(const FoldedSplit& split, Tree& tree, Node& node) {
    node.feature = static_cast<std::int32_t>(encoder_.column(node.feature).source);
    node.threshold = split.threshold;
    node.missing_left = split.missing_left;
    node.zero_is_missing = split.zero_is_missing;
    node.category_set = -1;
    codes_left_ += free_codes;
    if (split.category_set < 0) return;
    const auto [entry, is_new] =
        set_positions_.emplace(split.category_set, static_cast<std::int32_t>(tree.category_sets.size()));
    node.category_set = entry->second;
    if (is_new) codes_left_ -= tree.category_sets.emplace_back(splits_.sets()[split.category_set]).codes().size();
  }

  const Encoder<>& encoder_;
  SplitFolder<> splits_;
  bool keeps_routing_;
  std::map<std::int32_t, std::int32_t> set_positions_;  // Where the tree at hand holds each of the split folder's sets.
  List<Origin> origins_;                                // One for each of its nodes so far.
  Index codes_left_ = most_codes;
};

/// Returns the routings that the folded trees might follow, the likeliest first. A value that the steps or the trees
/// take as missing breaks a split's order, and only a routing can take it out: a marker in all columns at once, and
/// zero split by split.
LIMPID_DEFERRED
[[nodiscard]] List<Routing> routings_to_try(const Encoder<>& encoder, const EnsembleParts& parts) {
  const Routing& inner = parts.routing;
  List<Range> sentinels{{inner.missing_from, inner.missing_to}, {infinity, -infinity}};
  bool drops_zero = inner.is_missing(0);
  for (const Slot& slot : encoder.all_slots()) {
    for (const ValueMap& map : slot.maps) {
      if (map.kind != MapKind::replace || std::isnan(map.numbers[0])) continue;
      const double marker = map.numbers[0];
      if (marker == 0) drops_zero = true;
      if (marker != 0 && sentinels.size() == 2) sentinels.push_back({marker, marker});
    }
  }
  List<double> zero_bands{inner.zero_band};
  if (drops_zero) zero_bands.insert(zero_bands.end(), {0.0, trees::float32_at_most(0)});

  const auto has_sets = [](const Tree& tree) { return !tree.category_sets.empty(); };
  const bool keeps_rule = std::any_of(parts.trees.begin(), parts.trees.end(), has_sets);
  List<Routing> routings;
  for (const Range& sentinel : sentinels) {
    for (const double band : zero_bands) {
      const Routing routing{keeps_rule ? inner.categories : CategoryRule::exact, sentinel.lower, sentinel.upper, band};
      if (std::find(routings.begin(), routings.end(), routing) == routings.end()) routings.push_back(routing);
    }
  }
  return routings;
}

/// Returns what an absent source stands for. Trees that take an absent value as missing get one only if every step
/// keeps the rows sparse, which is not recorded. That is no matter where they take a 0 as missing too.
LIMPID_DEFERRED
[[nodiscard]] Absent absent_source(const TreeEnsemble& model, const Encoder<>& encoder) {
  const EnsembleParts& parts = model.parts();
  if (parts.absent != Absent::as_missing) return parts.absent;
  if (parts.routing.is_missing(0)) return Absent::zero;
  const auto changes_values = [](const Slot& slot) { return !slot.maps.empty() || !slot.weights.empty(); };
  return std::any_of(encoder.all_slots().begin(), encoder.all_slots().end(), changes_values) ? Absent::unknown
                                                                                             : Absent::as_missing;
}

/// Copies the parts but for the trees, which are nearly all of their size. The binding stops compiling if they gain a
/// member.
LIMPID_DEFERRED
[[nodiscard]] EnsembleParts all_but_trees(const EnsembleParts& parts) {
  const auto& [features, left_out, base, divisor, link, routing, schema, source, rounds, meaning, offset, in_float32,
               absent] = parts;
  return {features, List<Tree>(), base,    divisor, link,       routing, schema,
          source,   rounds,       meaning, offset,  in_float32, absent};
}

/// Returns the parts of trees over the sources that answer as the model does behind the encoder, or nothing if some
/// split is no single test of a source.
LIMPID_DEFERRED
[[nodiscard]] std::optional<EnsembleParts> fold(const TreeEnsemble& model, const Encoder<>& encoder,
                                                StretchFinder<>& finder, const Schema& sources) {
  const EnsembleParts& parts = model.parts();
  for (Index column = 0; column < model.features(); ++column) {
    if (model.is_read()[column] != 0 && !encoder.column(column).is_chain) return std::nullopt;
  }
  if (parts.offset == Offset::last_column && encoder.slot_of(model.features() - 1) != encoder.sources() - 1) {
    return std::nullopt;
  }
  for (const Routing& routing : routings_to_try(encoder, parts)) {
    Routing inner = parts.routing;
    inner.categories = routing.categories;  // They differ only if the model has no split by categories.
    TreeFolder<> folder(encoder, finder, sources, inner, routing);
    List<Tree> trees;
    for (const Tree& tree : parts.trees) {
      std::optional<Tree> folded = folder.fold(tree);
      if (!folded) break;
      trees.push_back(std::move(*folded));
    }
    if (trees.size() < parts.trees.size()) continue;
    EnsembleParts folded = all_but_trees(parts);
    folded.trees = std::move(trees);
    folded.features = encoder.sources();
    folded.routing = routing;
    folded.schema = sources;
    folded.absent = absent_source(model, encoder);
    return folded;
  }
  return std::nullopt;
}

}  // namespace limpid::detail::pipeline

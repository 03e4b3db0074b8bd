#pragma once
#include <limpid/detail/formats/catboost_info.hpp>
#include <limpid/detail/json/document.hpp>

namespace limpid::detail::formats {

/// Reads CatBoost's JSON. Each round is one tree, which adds to every output. CatBoost rounds an input to float, and
/// sends it left if it is at most the split's border.
LIMPID_DEFERRED
class CatboostReader {
 public:
  LIMPID_COLD [[nodiscard]] static EnsembleParts read(const json::Document& root, const LoadOptions& options) {
    CatboostReader reader;
    EnsembleParts parts;
    parts.source = "CatBoost";
    parts.schema = reader.read_features(root["features_info"]);
    parts.features = parts.schema.size();

    const bool is_symmetric = root.has("oblivious_trees");
    const List<json::Document>& trees = root[is_symmetric ? "oblivious_trees" : "trees"].items();
    const Scaling scaling = read_scaling(root);
    const bool has_each_bias = scaling.biases.size() > 1 || trees.empty();
    reader.outputs_ = has_each_bias ? scaling.biases.size() : outputs_of(trees[0], is_symmetric);
    parts.base = has_each_bias ? scaling.biases : List<double>(reader.outputs_, scaling.biases[0]);
    parts.rounds = choose_rounds(options.rounds, trees.size());
    if (parts.rounds.first > 0) parts.base = List<double>(reader.outputs_);  // The bias belongs to the first round.
    parts.trees = read_trees(parts.rounds.first, parts.rounds.last,
                             [&](Index t) { return reader.read_tree(trees[t], is_symmetric, scaling.scale); });

    if (const json::Document* const info = root.find("model_info")) CatboostInfo<>::read(*info, parts, options);
    set_missing_value(parts.routing, options.missing_value.value_or(missing), Inputs::as_float32);
    return parts;
  }

 private:
  /// The nodes of a deeper symmetric tree could not be numbered in 32 bits.
  static constexpr Index max_symmetric_depth = 30;

  /// The margin is the scale times the sum of the trees, plus a bias. A single bias holds for every output.
  struct Scaling {
    double scale = 1;
    List<double> biases{0.0};
  };

  /// Older files have the bias as a bare number, and the oldest have neither it nor a scale.
  LIMPID_COLD [[nodiscard]] static Scaling read_scaling(const json::Document& root) {
    const json::Document* const saved = root.find("scale_and_bias");
    if (saved == nullptr) return {};
    if (saved->holds_only_numbers()) {
      const List<double> pair = saved->numbers(2);
      return {.scale = pair[0], .biases = {pair[1]}};
    }
    if (saved->items().size() != 2) files::malformed("scale_and_bias should hold a scale and a list");
    Scaling scaling{.scale = saved->items()[0].number()};
    if (List<double> biases = saved->items()[1].numbers(); !biases.empty()) scaling.biases = std::move(biases);
    return scaling;
  }

  /// Returns how many values a leaf of this tree has.
  LIMPID_COLD [[nodiscard]] static Index outputs_of(const json::Document& tree, bool is_symmetric) {
    if (is_symmetric) {
      const Index depth = std::min(tree.items_or_none("splits").size(), max_symmetric_depth);
      return std::max<Index>(1, tree["leaf_values"].numbers().size() >> depth);
    }
    const json::Document* leaf = &tree;
    while (leaf->has("split")) leaf = &(*leaf)["left"];
    const json::Document& value = (*leaf)["value"];
    return value.type() == json::Document::Type::list ? std::max<Index>(1, value.numbers().size()) : 1;
  }

  /// The file lists the features by kind, each with its column. Those that are not floats keep their columns, but no
  /// tree that can be read uses them, so any text may stand there. The same holds for a column that
  /// `drop_unused_features` took out of the list, whose name is lost.
  LIMPID_COLD [[nodiscard]] Schema read_features(const json::Document& info) {
    List<Feature> features;
    const List<json::Document>& floats = info.items_or_none("float_features");
    for (Index i = 0; i < floats.size(); ++i) {
      const std::int32_t column = name_column(floats[i], features);
      features[column].unseen = UnseenLabel::error;
      const Index index = floats[i].integer_or("feature_index", static_cast<std::int32_t>(i));
      if (index < 0 || index > column) files::malformed("feature_index ", index, " does not fit column ", column);
      while (splits_.size() <= index) splits_.emplace_back();
      splits_[index] = {.feature = column,
                        .missing_left = floats[i].text_or("nan_value_treatment", "AsIs") != "AsTrue"};
    }
    for (const char* const kind : {"categorical_features", "text_features", "embedding_features"}) {
      for (const json::Document& saved : info.items_or_none(kind)) {
        const std::int32_t column = name_column(saved, features);
        features[column].kind = Kind::categorical;
      }
    }
    drop_invented_names(features, "");
    return Schema(std::move(features));
  }

  /// Gives the saved feature's name to its column, which it adds if need be, and returns the column.
  static std::int32_t name_column(const json::Document& saved, List<Feature>& features) {
    const std::int32_t column = saved["flat_feature_index"].integer();
    if (column < 0 || column >= trees::max_features)
      files::malformed("flat_feature_index ", column, " is out of range");
    while (features.size() <= column) features.push_back({.unseen = UnseenLabel::as_missing});
    features[column].name = saved.text_or("feature_id", "");
    return column;
  }

  LIMPID_COLD [[noreturn]] static void refuse_split(std::string_view type) {
    const char* what = "text or embeddings";
    if (type == "OnlineCtr") what = "categorical counters (CTR)";
    if (type == "OneHotFeature") what = "hashed category labels";
    files::malformed("it splits on ", what, " (", type,
                     "), which only CatBoost itself can evaluate; encode those columns as numbers before training, or "
                     "wrap CatBoost's own predict in a lambda and use the methods for any model");
  }

  /// Returns a split without its children.
  [[nodiscard]] Node read_split(const json::Document& saved) const {
    const std::string& type = saved["split_type"].text();
    if (type != "FloatFeature") refuse_split(type);
    const Index index = saved["float_feature_index"].integer();
    if (index < 0 || index >= splits_.size() || splits_[index].is_leaf()) {
      files::malformed("float_feature_index ", index, " is not one of its float features");
    }
    Node node = splits_[index];
    node.threshold = trees::float32_at_most(trees::to_float32(saved["border"].number()));
    return node;
  }

  [[nodiscard]] Tree read_tree(const json::Document& saved, bool is_symmetric, double scale) const {
    Tree tree{.width = outputs_};
    if (is_symmetric) {
      read_symmetric(saved, tree);
    } else {
      read_nested(saved, tree);
    }
    for (double& value : tree.values) value *= scale;
    return tree;
  }

  /// A symmetric tree has one split for each level. The last in the file is the root, which matters to SHAP. Node n
  /// gets the children 2n + 1 and 2n + 2, which puts the leaves last and in CatBoost's order.
  void read_symmetric(const json::Document& saved, Tree& tree) const {
    const List<json::Document>& levels = saved.items_or_none("splits");
    const Index depth = levels.size();
    if (depth > max_symmetric_depth) files::malformed("its depth is ", depth);
    const Index leaves = Index{1} << depth;
    const Index splits = leaves - 1;
    // The values are read first, so that only a file which really holds that many can claim the memory.
    const List<double> leaf_values = saved["leaf_values"].numbers(leaves * outputs_);
    tree.values = splits_then_leaves(List<double>(splits * outputs_), leaf_values);

    tree.nodes = List<Node>(splits + leaves);
    std::int32_t n = 0;
    for (Index level = 0; level < depth; ++level) {
      Node node = read_split(levels[depth - 1 - level]);
      for (Index i = 0; i < Index{1} << level; ++i, ++n) {
        node.left = 2 * n + 1;
        node.right = 2 * n + 2;
        tree.nodes[n] = node;
      }
    }
    assert(n == splits);

    const json::Document* const weights = saved.find("leaf_weights");
    if (weights == nullptr) return;
    tree.covers = splits_then_leaves(List<double>(splits), weights->numbers(leaves));
    for (Index split = splits - 1; split >= 0; --split) sum_covers(tree, split);
  }

  /// Appends a node and all below it, and returns its position. The document's limit on depth bounds the recursion.
  std::int32_t read_nested(const json::Document& saved, Tree& tree) const {
    const auto n = static_cast<std::int32_t>(tree.nodes.size());
    tree.nodes.emplace_back();
    const json::Document* const split = saved.find("split");
    if (split == nullptr) {
      const json::Document& value = saved["value"];
      if (value.type() == json::Document::Type::list) {
        for (const double each : value.numbers(outputs_)) tree.values.push_back(each);
      } else {
        tree.values.push_back(value.number());
      }
      tree.covers.push_back(saved["weight"].number());
      return n;
    }
    for (Index k = 0; k < outputs_; ++k) tree.values.push_back(0);
    tree.covers.push_back(0);
    Node node = read_split(*split);
    node.left = read_nested(saved["left"], tree);
    node.right = read_nested(saved["right"], tree);
    tree.nodes[n] = node;
    sum_covers(tree, n);
    return n;
  }

  /// The file has weights only for leaves.
  static void sum_covers(Tree& tree, Index split) {
    tree.covers[split] = tree.covers[tree.nodes[split].left] + tree.covers[tree.nodes[split].right];
  }

  /// For each float feature, what all splits on it share: its column, and the side of its missing values.
  List<Node> splits_;
  Index outputs_ = 1;
};

}  // namespace limpid::detail::formats

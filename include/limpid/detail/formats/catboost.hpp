#pragma once
#include <limpid/detail/formats/loading.hpp>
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

    const List<json::Document>& scale_and_bias = root["scale_and_bias"].items();
    if (scale_and_bias.size() != 2) files::malformed("scale_and_bias should hold a scale and a list");
    parts.base = scale_and_bias[1].numbers();
    if (parts.base.empty()) files::malformed("scale_and_bias holds no bias");
    reader.outputs_ = parts.base.size();

    const bool is_symmetric = root.has("oblivious_trees");
    const List<json::Document>& trees = root[is_symmetric ? "oblivious_trees" : "trees"].items();
    parts.rounds = choose_rounds(options.rounds, trees.size());
    if (parts.rounds.first > 0) parts.base = List<double>(reader.outputs_);  // The bias belongs to the first round.
    parts.trees = read_trees(parts.rounds.first, parts.rounds.last, [&](Index t) {
      return reader.read_tree(trees[t], is_symmetric, scale_and_bias[0].number());
    });

    parts.link.kind = link_of(root["model_info"]["params"]["loss_function"]["type"].text());
    set_missing_value(parts.routing, options.missing_value.value_or(missing), Inputs::as_float32);
    return parts;
  }

 private:
  /// The nodes of a deeper symmetric tree could not be numbered in 32 bits.
  static constexpr Index max_symmetric_depth = 30;

  LIMPID_COLD [[nodiscard]] static LinkKind link_of(std::string_view loss) {
    using text::is_one_of;
    const bool is_binary = is_one_of(loss, {"Logloss", "CrossEntropy", "Focal"});
    const bool is_several_binary = is_one_of(loss, {"MultiLogloss", "MultiCrossEntropy", "MultiClassOneVsAll"});
    if (is_binary || is_several_binary) return LinkKind::sigmoid;
    if (loss == "MultiClass") return LinkKind::softmax;
    if (is_one_of(loss, {"Poisson", "Tweedie"})) return LinkKind::exp;
    if (loss == "RMSEWithUncertainty") return LinkKind::mean_and_variance;

    const bool is_regression =
        is_one_of(loss, {"RMSE", "MultiRMSE", "MultiRMSEWithMissingValues", "MAE", "MAPE", "Huber", "Lq", "LogCosh",
                         "Quantile", "MultiQuantile", "LogLinQuantile", "Expectile"});
    const bool is_survival = is_one_of(loss, {"Cox", "SurvivalAft"});
    const bool is_ranking = is_one_of(
        loss, {"PairLogit", "PairLogitPairwise", "YetiRank", "YetiRankPairwise", "LambdaMart", "StochasticFilter",
               "StochasticRank", "QueryRMSE", "QuerySoftMax", "QueryCrossEntropy", "GroupQuantile"});
    if (!is_regression && !is_survival && !is_ranking) refuse_objective("CatBoost", loss);
    return LinkKind::identity;
  }

  /// The file lists the features by kind, each with its column. Those that are not floats keep their columns, but no
  /// tree that can be read uses them, so any text may stand there.
  LIMPID_COLD [[nodiscard]] Schema read_features(const json::Document& info) {
    constexpr std::array other_kinds{"categorical_features", "text_features", "embedding_features"};
    const List<json::Document>& floats = info.items_or_none("float_features");
    Index count = floats.size();
    for (const char* const kind : other_kinds) count += info.items_or_none(kind).size();

    List<Feature> features(count);
    splits_ = List<Node>(floats.size());
    for (Index i = 0; i < floats.size(); ++i) {
      splits_[i].feature = name_column(floats[i], features);
      splits_[i].missing_left = floats[i].text_or("nan_value_treatment", "AsIs") != "AsTrue";
    }
    for (const char* const kind : other_kinds) {
      for (const json::Document& saved : info.items_or_none(kind)) {
        Feature& feature = features[name_column(saved, features)];
        feature.kind = Kind::categorical;
        feature.unseen = UnseenLabel::as_missing;
      }
    }
    drop_invented_names(features, "");
    return Schema(std::move(features));
  }

  /// Gives the saved feature's name to its column, and returns the column.
  static std::int32_t name_column(const json::Document& saved, List<Feature>& features) {
    const std::int32_t column = saved["flat_feature_index"].integer();
    if (column < 0 || column >= features.size()) {
      files::malformed("flat_feature_index ", column, " is not among its ", features.size(), " features");
    }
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
    if (index < 0 || index >= splits_.size()) {
      files::malformed("float_feature_index ", index, " is not among its ", splits_.size(), " float features");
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

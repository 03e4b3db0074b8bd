#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>

// CatBoost's JSON format. docs/model-files.md lists the rules.

namespace limpid::detail::formats {

class CatboostReader {
 public:
  explicit CatboostReader(const json::Document& root) : root_(root) { parts_.source = "CatBoost"; }

  [[nodiscard]] EnsembleParts read(const LoadOptions& options) && {
    read_features(root_["features_info"]);
    const List<json::Document>& scale_and_bias = root_["scale_and_bias"].items();
    if (scale_and_bias.size() != 2) files::malformed("scale_and_bias should hold a scale and a list");
    parts_.base = scale_and_bias[1].numbers();
    if (parts_.base.empty()) files::malformed("scale_and_bias holds no bias");
    const bool is_symmetric = root_.find("oblivious_trees") != nullptr;
    const List<json::Document>& trees = root_[is_symmetric ? "oblivious_trees" : "trees"].items();
    parts_.rounds = choose_rounds(options.rounds, trees.size());
    if (parts_.rounds.first > 0) parts_.base.assign(parts_.base.size(), 0.0);  // The bias belongs to the first round.
    for (Index t = parts_.rounds.first; t < parts_.rounds.last; ++t) {
      add_tree(parts_, t, [&] { return read_tree(trees[t], is_symmetric, scale_and_bias[0].number()); });
    }
    parts_.link = {read_link(root_["model_info"]["params"]["loss_function"]["type"].text())};
    set_missing_value(parts_.routing, options.missing_value.value_or(missing), true);
    return std::move(parts_);
  }

 private:
  struct FloatFeature {
    std::int32_t column;
    bool missing_left;
  };

  [[nodiscard]] static LinkKind read_link(const std::string& loss) {
    if (text::is_one_of(
            loss, {"Logloss", "CrossEntropy", "Focal", "MultiLogloss", "MultiCrossEntropy", "MultiClassOneVsAll"})) {
      return LinkKind::sigmoid;
    }
    if (loss == "MultiClass") return LinkKind::softmax;
    if (text::is_one_of(loss, {"Poisson", "Tweedie"})) return LinkKind::exp;
    if (loss == "RMSEWithUncertainty") return LinkKind::mean_and_variance;
    if (text::is_one_of(loss,
                        {"RMSE", "MultiRMSE", "MultiRMSEWithMissingValues", "MAE", "MAPE", "Huber", "Lq", "LogCosh"}) ||
        text::is_one_of(loss, {"Quantile", "MultiQuantile", "LogLinQuantile", "Expectile", "Cox", "SurvivalAft"}) ||
        text::is_one_of(loss, {"PairLogit", "PairLogitPairwise", "YetiRank", "YetiRankPairwise", "LambdaMart"}) ||
        text::is_one_of(loss,
                        {"StochasticFilter", "StochasticRank", "QueryRMSE", "QuerySoftMax", "QueryCrossEntropy"}) ||
        loss == "GroupQuantile") {
      return LinkKind::identity;
    }
    refuse_objective("CatBoost", loss);
  }

  /// Columns of other kinds keep their places. No tree that can be read uses them, so any text may stand there.
  void read_features(const json::Document& info) {
    List<const json::Document*> saved;
    for (const char* kind : {"float_features", "categorical_features", "text_features", "embedding_features"}) {
      if (info.find(kind) == nullptr) continue;
      for (const json::Document& feature : info[kind].items()) saved.push_back(&feature);
    }
    const Index floats = info.find("float_features") != nullptr ? info["float_features"].items().size() : 0;
    List<Feature> features(saved.size());
    for (Index i = 0; i < saved.size(); ++i) {
      const std::int32_t column = (*saved[i])["flat_feature_index"].integer();
      if (column < 0 || column >= features.size()) {
        files::malformed("flat_feature_index ", column, " is not among its ", features.size(), " features");
      }
      features[column].name = saved[i]->text_or("feature_id", "");
      if (i < floats) {
        floats_.push_back({column, saved[i]->text_or("nan_value_treatment", "AsIs") != "AsTrue"});
      } else {
        features[column].kind = Kind::categorical;
        features[column].unseen = UnseenLabel::as_missing;
      }
    }
    parts_.features = features.size();
    drop_invented_names(features, "");
    parts_.schema = Schema(std::move(features));
  }

  [[nodiscard]] Node read_split(const json::Document& split) const {
    const std::string& type = split["split_type"].text();
    if (type != "FloatFeature") {
      const char* const what = type == "OnlineCtr"       ? "categorical counters (CTR)"
                               : type == "OneHotFeature" ? "hashed category labels"
                                                         : "text or embeddings";
      files::malformed(
          "it splits on ", what, " (", type,
          "), which only CatBoost itself can evaluate; encode those columns as "
          "numbers before training, or wrap CatBoost's own predict in a lambda and use the methods for any model");
    }
    const Index index = split["float_feature_index"].integer();
    if (index < 0 || index >= floats_.size()) {
      files::malformed("float_feature_index ", index, " is not among its ", floats_.size(), " float features");
    }
    return {.feature = floats_[index].column,
            .threshold = trees::float32_at_most(trees::to_float32(split["border"].number())),
            .missing_left = floats_[index].missing_left};
  }

  [[nodiscard]] Tree read_tree(const json::Document& saved, bool is_symmetric, double scale) const {
    Tree tree{.width = parts_.base.size()};
    if (is_symmetric) {
      read_symmetric(saved, tree);
    } else {
      read_nested(saved, tree);
    }
    for (double& value : tree.values) value *= scale;
    return tree;
  }

  /// The last split is the root, which matters to SHAP. The nodes form a heap, whose leaves are in CatBoost's order.
  void read_symmetric(const json::Document& saved, Tree& tree) const {
    const List<json::Document> none;
    const List<json::Document>& splits = saved.find("splits") != nullptr ? saved["splits"].items() : none;
    if (splits.size() > 30) files::malformed("its depth is ", splits.size());
    const Index leaves = Index{1} << splits.size();
    tree.values = saved["leaf_values"].numbers(leaves * tree.width);
    tree.values.insert(tree.values.begin(), static_cast<std::size_t>((leaves - 1) * tree.width), 0.0);
    for (Index level = 0; level < splits.size(); ++level) {
      Node node = read_split(splits[splits.size() - 1 - level]);
      for (Index i = 0; i < Index{1} << level; ++i) {
        node.left = static_cast<std::int32_t>(2 * tree.nodes.size() + 1);
        node.right = node.left + 1;
        tree.nodes.push_back(node);
      }
    }
    tree.nodes.resize(2 * leaves - 1);
    if (saved.find("leaf_weights") == nullptr) return;
    tree.covers = saved["leaf_weights"].numbers(leaves);
    tree.covers.insert(tree.covers.begin(), static_cast<std::size_t>(leaves - 1), 0.0);
    for (Index n = leaves - 2; n >= 0; --n) tree.covers[n] = tree.covers[2 * n + 1] + tree.covers[2 * n + 2];
  }

  /// The document's nesting limit bounds the recursion.
  std::int32_t read_nested(const json::Document& saved, Tree& tree) const {
    const auto n = static_cast<std::int32_t>(tree.nodes.size());
    tree.nodes.emplace_back();
    if (saved.find("split") == nullptr) {
      const json::Document& value = saved["value"];
      for (const double v :
           value.type() == json::Document::Type::list ? value.numbers(tree.width) : List<double>{value.number()}) {
        tree.values.push_back(v);
      }
      tree.covers.push_back(saved["weight"].number());
      return n;
    }
    tree.values.resize(tree.values.size() + tree.width, 0.0);
    tree.covers.push_back(0);
    Node node = read_split(saved["split"]);
    node.left = read_nested(saved["left"], tree);
    node.right = read_nested(saved["right"], tree);
    tree.nodes[n] = node;
    tree.covers[n] = tree.covers[node.left] + tree.covers[node.right];
    return n;
  }

  const json::Document& root_;
  List<FloatFeature> floats_;
  EnsembleParts parts_;
};

}  // namespace limpid::detail::formats

#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/detail/trees/normalise.hpp>

// XGBoost 1.5 and later, from JSON or UBJSON. docs/model-files.md lists the rules.

namespace limpid::detail::formats {

class XgboostReader {
 public:
  explicit XgboostReader(const json::Document& root)
      : learner_(root["learner"]), booster_(learner_["gradient_booster"]) {
    const List<std::int32_t> version = root["version"].integers(3);
    version_ = {version[0], version[1]};
    parts_.source = concat("XGBoost ", version[0], '.', version[1], '.', version[2]);
  }

  [[nodiscard]] EnsembleParts read(const LoadOptions& options) && {
    const std::string& kind = booster_["name"].text();
    if (kind == "gblinear") {
      files::malformed("gblinear holds no trees; write its weights as a lambda and use the methods for any model");
    }
    if (kind != "gbtree" && kind != "dart") {
      files::malformed("the booster ", json::in_quotes(kind), " is unknown; only gbtree and dart can be read");
    }
    const json::Document& model = (kind == "dart" ? booster_["gbtree"] : booster_)["model"];
    const json::Document& settings = learner_["learner_model_param"];
    parts_.features = settings["num_feature"].integer();
    const Index outputs = std::max({1, settings.integer_or("num_class", 0), settings.integer_or("num_target", 1)});
    if (outputs > trees::max_outputs)
      files::malformed("it has ", outputs, " outputs, above the limit of ", trees::max_outputs);
    read_base(settings["base_score"].text(), outputs);
    read_objective(learner_["objective"]["name"].text());
    read_trees(model, options.rounds);
    read_schema(model);
    parts_.routing.categories = CategoryRule::truncate_float32;
    set_missing_value(parts_.routing, options.missing_value.value_or(wrapper_missing_value()), true);
    return std::move(parts_);
  }

 private:
  [[nodiscard]] const json::Document* attribute(std::string_view name) const {
    return learner_.find("attributes") != nullptr ? learner_["attributes"].find(name) : nullptr;
  }

  /// Up to 1.7 the scikit-learn wrapper saves its settings.
  [[nodiscard]] double wrapper_missing_value() const {
    const json::Document* const wrapper = attribute("scikit_learn");
    return wrapper != nullptr ? json::parse_json(wrapper->text()).number_or("missing", missing) : missing;
  }

  void read_base(const std::string& score, Index outputs) {
    const json::Document parsed = json::parse_json(score.starts_with('[') ? score : '[' + score + ']');
    parts_.base = parsed.numbers();
    for (double& value : parts_.base) value = trees::to_float32(value);
    if (parts_.base.size() == 1) parts_.base.assign(outputs, double{parts_.base[0]});
    if (parts_.base.size() != outputs) {
      files::malformed("base_score has ", parts_.base.size(), " entries for ", outputs, " outputs");
    }
  }

  /// Sets the link, and takes the base score to the margin.
  void read_objective(const std::string& name) {
    List<double>& base = parts_.base;
    if (text::is_one_of(name, {"binary:logistic", "reg:logistic"})) {
      parts_.link.kind = LinkKind::sigmoid;
      for (double& value : base) {
        const float p = version_ >= std::pair(3, 2) ? std::clamp(trees::to_float32(value), 1e-6F, 1 - 1e-6F)
                                                    : trees::to_float32(value);
        value = -std::log(1 / p - 1);  // In float, as XGBoost does: near 1 that rounding shows.
      }
    } else if (text::is_one_of(name, {"count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"})) {
      parts_.link.kind = LinkKind::exp;
      for (double& value : base) value = std::log(value);
    } else if (text::is_one_of(name, {"multi:softprob", "multi:softmax"})) {
      parts_.link.kind = LinkKind::softmax;
    } else if (name == "binary:hinge") {
      parts_.link.kind = LinkKind::step;
    } else if (name == "reg:quantileerror") {
      if (version_ >= std::pair(3, 4) && base.size() > 1) parts_.link.kind = LinkKind::sorted;
    } else if (name == "reg:expectileerror") {
      if (base.size() > 1) parts_.link.kind = LinkKind::expectiles;
      for (Index k = base.size() - 1; k > 0; --k) {
        const double gap = std::max(base[k] - base[k - 1] - math::expectile_gap, math::expectile_gap);
        base[k] = gap + std::log(-std::expm1(-gap));
      }
    } else if (!text::is_one_of(
                   name, {"binary:logitraw", "rank:pairwise", "rank:ndcg", "rank:map", "reg:squarederror", "reg:linear",
                          "reg:squaredlogerror", "reg:absoluteerror", "reg:pseudohubererror"})) {
      refuse_objective("XGBoost", name);
    }
  }

  /// The first tree of each round, and then the number of trees.
  [[nodiscard]] List<std::int32_t> round_starts(const json::Document& model, Index trees, Index best) const {
    List<std::int32_t> starts;
    if (const json::Document* const saved = model.find("iteration_indptr")) {
      starts = saved->integers();
    } else {
      const json::Document* const limit = attribute("best_ntree_limit");  // The only trace of parallel trees in 1.5.
      const Index traced = limit != nullptr && best > 0 ? limit->integer() / best : 1;
      const Index parallel =
          model["gbtree_model_param"].integer_or("num_parallel_tree", static_cast<std::int32_t>(traced));
      for (Index t = 0; t < trees; t += std::max<Index>(1, parallel) * parts_.base.size()) {
        starts.push_back(static_cast<std::int32_t>(t));
      }
      starts.push_back(static_cast<std::int32_t>(trees));
    }
    if (starts.empty() || starts[0] != 0 || starts.back() != trees || !std::is_sorted(starts.begin(), starts.end())) {
      files::malformed("iteration_indptr does not divide its ", trees, " trees into rounds");
    }
    return starts;
  }

  void read_trees(const json::Document& model, const Rounds& rounds) {
    const List<json::Document>& trees = model["trees"].items();
    const Index announced = model["gbtree_model_param"]["num_trees"].integer();
    if (announced != trees.size())
      files::malformed("num_trees is ", announced, " but there are ", trees.size(), " trees");
    const List<std::int32_t> outputs = model["tree_info"].integers(trees.size());
    const json::Document* const dropped =
        booster_.find("weight_drop") != nullptr ? booster_.find("weight_drop") : model.find("weight_drop");
    const List<double> weights = dropped != nullptr ? dropped->numbers(trees.size()) : List<double>(trees.size(), 1.0);
    const Index best = attribute("best_iteration") != nullptr ? Index{attribute("best_iteration")->integer()} + 1 : 0;
    const List<std::int32_t> starts = round_starts(model, trees.size(), best);
    parts_.rounds = choose_rounds(rounds, starts.size() - 1, best, attribute("scikit_learn") != nullptr);
    for (Index t = starts[parts_.rounds.first]; t < starts[parts_.rounds.last]; ++t) {
      add_tree(parts_, t, [&] { return read_tree(trees[t], outputs[t], trees::to_float32(weights[t])); });
    }
  }

  [[nodiscard]] static Tree read_tree(const json::Document& saved, Index output, double weight) {
    const Index count = std::max(0, saved["tree_param"]["num_nodes"].integer());
    const List<std::int32_t> left = saved["left_children"].integers(count);
    const List<std::int32_t> right = saved["right_children"].integers(count);
    const List<std::int32_t> features = saved["split_indices"].integers(count);
    const List<double> conditions = saved["split_conditions"].numbers(count);
    const List<double> default_left = saved["default_left"].numbers(count);

    Tree tree{.nodes = List<Node>(count),
              .output = output,
              .width = std::max(1, saved["tree_param"].integer_or("size_leaf_vector", 1))};
    for (Index n = 0; n < count; ++n) {
      if (left[n] == -1) continue;
      if (features[n] < 0) files::malformed("node ", n, " splits on feature ", features[n]);
      tree.nodes[n] = {features[n], -1,       trees::float32_below(trees::to_float32(conditions[n])),
                       left[n],     right[n], default_left[n] != 0};
    }
    tree.values = tree.width == 1 ? conditions : leaf_vectors(saved, tree, right);
    for (double& value : tree.values) value = trees::to_float32(value) * weight;
    if (const json::Document* const covers = saved.find("sum_hessian")) tree.covers = covers->numbers();
    for (double& cover : tree.covers) cover = trees::to_float32(cover);
    read_category_sets(saved, tree);
    return tree;
  }

  [[nodiscard]] static List<double> leaf_vectors(const json::Document& saved, const Tree& tree,
                                                 const List<std::int32_t>& right) {
    List<double> values = saved["base_weights"].numbers(tree.nodes.size() * tree.width);
    if (saved.find("leaf_weights") == nullptr) return values;
    const List<double> leaves = saved["leaf_weights"].numbers();
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      if (!tree.nodes[n].is_leaf()) continue;
      if (right[n] < 0 || right[n] >= leaves.size() / tree.width) {
        files::malformed("leaf ", right[n], " is not in leaf_weights");
      }
      std::copy_n(&leaves[right[n] * tree.width], tree.width, &values[n * tree.width]);
    }
    return values;
  }

  /// XGBoost sends the members of a set right, so the children change places.
  static void read_category_sets(const json::Document& saved, Tree& tree) {
    if (saved.find("categories_nodes") == nullptr) return;
    const List<std::int32_t> nodes = saved["categories_nodes"].integers();
    const List<std::int32_t> starts = saved["categories_segments"].integers(nodes.size());
    const List<std::int32_t> sizes = saved["categories_sizes"].integers(nodes.size());
    const List<std::int32_t> codes = saved["categories"].integers();
    Index unclaimed = codes.size();
    for (Index i = 0; i < nodes.size(); ++i) {
      unclaimed -= sizes[i];
      if (nodes[i] < 0 || nodes[i] >= tree.nodes.size() || starts[i] < 0 || sizes[i] < 0 ||
          starts[i] > codes.size() - sizes[i] || unclaimed < 0) {
        files::malformed("the category set of node ", nodes[i], " is out of range");
      }
      Node& node = tree.nodes[nodes[i]];
      node.category_set = static_cast<std::int32_t>(i);
      node.missing_left = !node.missing_left;
      std::swap(node.left, node.right);
      tree.category_sets.emplace_back(
          List<std::int32_t>(codes.begin() + starts[i], codes.begin() + starts[i] + sizes[i]));
    }
    const List<double> types = saved["split_type"].numbers(tree.nodes.size());
    for (Index n = 0; n < types.size(); ++n) {
      if (!tree.nodes[n].is_leaf() && (types[n] != 0) != (tree.nodes[n].category_set >= 0)) {
        files::malformed("the split_type of node ", n, " disagrees with categories_nodes");
      }
    }
  }

  void read_schema(const json::Document& model) {
    const auto strings = [&](std::string_view key) {
      List<std::string> values =
          learner_.find(key) != nullptr ? learner_[key].texts(Schema::number_label) : List<std::string>();
      if (!values.empty() && values.size() != parts_.features) {
        files::malformed(key, " has ", values.size(), " entries for ", parts_.features, " features");
      }
      return values;
    };
    const List<std::string> names = strings("feature_names");
    const List<std::string> types = strings("feature_types");
    const List<json::Document> no_labels;
    const List<json::Document>& labels = model.find("cats") != nullptr ? model["cats"]["enc"].items() : no_labels;
    List<Feature> features(std::max({names.size(), types.size(), labels.size()}));
    for (Index j = 0; j < names.size(); ++j) features[j].name = names[j];
    for (Index j = 0; j < types.size(); ++j) {
      features[j].kind = types[j] == "c"                        ? Kind::categorical
                         : types[j] == "int" || types[j] == "i" ? Kind::integer
                                                                : Kind::continuous;
    }
    for (Index j = 0; j < labels.size(); ++j) read_labels(labels[j], features[j]);
    drop_invented_names(features, "f");
    parts_.schema = Schema(std::move(features));
  }

  void read_labels(const json::Document& encoding, Feature& feature) const {
    if (encoding.find("offsets") == nullptr) {
      feature.labels = encoding["values"].texts(Schema::number_label);
    } else {
      std::string bytes;
      for (const std::int32_t byte : encoding["values"].integers()) bytes += static_cast<char>(byte);
      // 3.1 to 3.3 count characters for bytes, so any label that is not ASCII spoils the whole column.
      if (version_ < std::pair(3, 4) &&
          std::any_of(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) != 0; })) {
        return;
      }
      const List<std::int32_t> offsets = encoding["offsets"].integers();
      for (Index i = 1; i < offsets.size(); ++i) {
        if (offsets[i - 1] < 0 || offsets[i] < offsets[i - 1] || offsets[i] > std::ssize(bytes)) {
          files::malformed("the label offsets of feature ", json::in_quotes(feature.name), " are out of range");
        }
        feature.labels.emplace_back(bytes.begin() + offsets[i - 1], bytes.begin() + offsets[i]);
      }
    }
    if (!feature.labels.empty()) feature.kind = Kind::categorical;
  }

  const json::Document& learner_;
  const json::Document& booster_;
  std::pair<int, int> version_;
  EnsembleParts parts_;
};

}  // namespace limpid::detail::formats

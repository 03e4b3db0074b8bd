#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/formats/schema_json.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/models/ensemble.hpp>

// limpid's own model format, which docs/model-files.md specifies. Every later release must read what this one writes.

namespace limpid::detail::formats {

inline constexpr std::string_view own_format_name = "limpid-model";
inline constexpr int own_format_version = 1;

inline constexpr text::Spellings<LinkKind, 11> link_names{{"identity", "sigmoid", "softmax", "exp", "negative_exp",
                                                           "softplus", "signed_square", "step", "sorted", "expectiles",
                                                           "mean_and_variance"}};
inline constexpr text::Spellings<CategoryRule, 3> category_rule_names{{"exact", "truncate", "truncate_float32"}};

inline void write_tree(JsonWriter& json, const Tree& tree) {
  const auto column = [&](const char* name, const auto& get) {
    json.key(name).list(tree.nodes, [&](const Node& node) { json.value(get(node)); });
  };
  json.new_line().open('{').member("output", tree.output).member("width", tree.width);
  column("feature", [](const Node& node) { return node.feature; });
  column("threshold", [](const Node& node) { return node.threshold; });
  column("left", [](const Node& node) { return node.left; });
  column("right", [](const Node& node) { return node.right; });
  column("missing_left", [](const Node& node) { return static_cast<int>(node.missing_left); });
  if (std::any_of(tree.nodes.begin(), tree.nodes.end(), [](const Node& node) { return node.zero_is_missing; })) {
    column("zero_is_missing", [](const Node& node) { return static_cast<int>(node.zero_is_missing); });
  }
  if (!tree.category_sets.empty()) {
    column("category_set", [](const Node& node) { return node.category_set; });
    json.key("category_sets").list(tree.category_sets, [&](const CategorySet& set) { json.value(set.codes()); });
  }
  json.member("values", tree.values).member("covers", tree.covers);
  if (!tree.linear_leaves.empty()) {
    json.key("linear_leaves").list(tree.linear_leaves, [&](const LinearLeaf& leaf) {
      json.open('{')
          .member("intercept", leaf.intercept)
          .member("features", leaf.features)
          .member("slopes", leaf.slopes)
          .close('}');
    });
  }
  json.close('}');
}

[[nodiscard]] inline std::string write_own_format(const TreeEnsemble& model) {
  const EnsembleParts& parts = model.parts();
  std::string text;
  JsonWriter json(text);
  json.open('{')
      .member("format", own_format_name)
      .member("version", own_format_version)
      .member("source", saveable(parts.source));
  json.member("features", parts.features).member("base", parts.base).member("divisor", parts.divisor);
  json.member("link", link_names(model.link().kind)).member("link_scale", model.link().scale);
  json.member("categories", category_rule_names(parts.routing.categories));
  if (parts.routing.has_sentinel()) {
    json.member("missing", std::array{parts.routing.missing_from, parts.routing.missing_to});
  }
  json.member("rounds", std::array{parts.rounds.first, parts.rounds.last, parts.rounds.saved});
  write_schema(json.new_line().key("schema"), parts.schema);
  json.new_line().key("trees").list(parts.trees, [&](const Tree& tree) { write_tree(json, tree); });
  json.close('}');
  return text + '\n';
}

/// With `as_float32`, inputs are rounded to float before they meet a threshold, as in scikit-learn's trees.
[[nodiscard]] inline Tree read_own_tree(const json::Document& saved, bool as_float32) {
  const List<std::int32_t> features = saved["feature"].integers();
  const Index count = features.size();
  const auto optional = [&](const char* name, std::int32_t otherwise) {
    return saved.find(name) != nullptr ? saved[name].integers(count) : List<std::int32_t>(count, otherwise);
  };
  const List<double> thresholds = saved["threshold"].numbers(count);
  const List<std::int32_t> left = saved["left"].integers(count);
  const List<std::int32_t> right = saved["right"].integers(count);
  const List<std::int32_t> missing_left = optional("missing_left", 0);
  const List<std::int32_t> zero_is_missing = optional("zero_is_missing", 0);
  const List<std::int32_t> sets = optional("category_set", -1);

  Tree tree{.values = saved["values"].numbers(),
            .output = saved.integer_or("output", 0),
            .width = saved.integer_or("width", 1)};
  for (Index n = 0; n < count; ++n) {
    double threshold = thresholds[n];
    if (as_float32) {
      threshold = trees::to_float32(threshold) <= threshold ? trees::float32_at_most(trees::to_float32(threshold))
                                                            : trees::float32_below(trees::to_float32(threshold));
    }
    tree.nodes.push_back(
        {features[n], sets[n], threshold, left[n], right[n], missing_left[n] != 0, zero_is_missing[n] != 0});
  }
  if (const json::Document* const covers = saved.find("covers")) tree.covers = covers->numbers();
  if (const json::Document* const category_sets = saved.find("category_sets")) {
    for (const json::Document& set : category_sets->items()) tree.category_sets.emplace_back(set.integers());
  }
  if (const json::Document* const leaves = saved.find("linear_leaves")) {
    for (const json::Document& leaf : leaves->items()) {
      tree.linear_leaves.push_back({leaf["intercept"].number(), leaf["features"].integers(), leaf["slopes"].numbers()});
    }
  }
  return tree;
}

/// A range counts within the rounds that the file holds, each of which has the same number of trees.
inline void keep_own_rounds(EnsembleParts& parts, const Rounds& rounds) {
  if (rounds.choice != Rounds::Choice::range) return;
  const Index held = parts.rounds.last - parts.rounds.first;
  const RoundsUsed kept = choose_rounds(rounds, held);
  if (parts.trees.size() % held != 0) {
    files::malformed("its ", parts.trees.size(), " trees do not form ", held, " equal rounds");
  }
  const Index per_round = parts.trees.size() / held;
  parts.trees = List<Tree>(parts.trees.begin() + kept.first * per_round, parts.trees.begin() + kept.last * per_round);
  if (parts.divisor != 1) {
    parts.divisor = parts.divisor / static_cast<double>(held) * static_cast<double>(kept.last - kept.first);
  }
  parts.rounds = {parts.rounds.first + kept.first, parts.rounds.first + kept.last, parts.rounds.saved};
}

[[nodiscard]] inline EnsembleParts read_own_format(const json::Document& root, const LoadOptions& options) {
  if (const int version = root["version"].integer(); version != own_format_version) {
    files::malformed("it has format version ", version, ", and this release reads version ", own_format_version,
                     "; use a newer limpid");
  }
  EnsembleParts parts{
      .features = root["features"].integer(),
      .base = root["base"].numbers(),
      .divisor = root.number_or("divisor", 1),
      .link = {link_names.parse("link", root.text_or("link", "identity")), root.number_or("link_scale", 1)},
      .routing = {category_rule_names.parse("category rule", root.text_or("categories", "exact"))},
      .source = root.text_or("source", "")};
  if (const json::Document* const sentinel = root.find("missing")) {
    parts.routing.missing_from = sentinel->numbers(2)[0];
    parts.routing.missing_to = sentinel->numbers(2)[1];
  }
  const bool as_float32 = root.number_or("round_to_float32", 0) != 0;
  set_missing_value(parts.routing, options.missing_value.value_or(missing), as_float32);
  if (const json::Document* const rounds = root.find("rounds")) {
    const List<std::int32_t> range = rounds->integers(3);
    parts.rounds = {range[0], range[1], range[2]};
  }
  if (const json::Document* const schema = root.find("schema")) parts.schema = read_schema(*schema);
  for (const json::Document& tree : root["trees"].items()) {
    add_tree(parts, parts.trees.size(), [&] { return read_own_tree(tree, as_float32); });
  }
  keep_own_rounds(parts, options.rounds);
  return parts;
}

}  // namespace limpid::detail::formats

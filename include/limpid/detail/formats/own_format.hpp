#pragma once
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/formats/own_meaning.hpp>
#include <limpid/detail/formats/schema_json.hpp>
#include <limpid/detail/formats/step_json.hpp>

// Reads limpid's own model format, which docs/model-files.md specifies and export_sklearn.py writes too. Every later
// release must read what this one writes.
namespace limpid::detail::formats {

inline constexpr std::string_view own_format_name = "limpid-model";
inline constexpr int own_format_version = 2;

inline constexpr text::Spellings<LinkKind, 11> link_names{{"identity", "sigmoid", "softmax", "exp", "negative_exp",
                                                           "softplus", "signed_square", "step", "sorted", "expectiles",
                                                           "mean_and_variance"}};
inline constexpr text::Spellings<CategoryRule, 3> category_rule_names{{"exact", "truncate", "truncate_float32"}};
inline constexpr text::Spellings<Absent, 3> absent_names{{"zero", "missing", "unknown"}};
inline constexpr text::Spellings<Offset, 3> offset_names{{"adds", "replaces_base", "last_column"}};

inline void require_version(int version, int newest) {
  if (version >= 1 && version <= newest) return;
  files::malformed("it has format version ", version, ", and this release reads ",
                   newest > 1 ? "versions 1 to " : "version ", newest, "; use a newer limpid");
}

LIMPID_DEFERRED
[[nodiscard]] Link read_link(const json::Document& model) {
  Link link;
  link.kind = value_named(link_names, "link", model.text_or("link", "identity"));
  link.scale = model.number_or("link_scale", 1);
  link.steps = read_output_steps(model.items_or_none("link_steps"));
  return link;
}

/// Folds scikit-learn's test, `float(x) <= threshold`, whose threshold is a double and may lie between two floats.
[[nodiscard]] inline double fold_float32_input(double threshold) {
  const float nearest = trees::to_float32(threshold);
  return nearest <= threshold ? trees::float32_at_most(nearest) : trees::float32_below(nearest);
}

/// Returns a number for each of `count` nodes, which is `otherwise` for all if the tree leaves the key out.
LIMPID_DEFERRED
[[nodiscard]] List<std::int32_t> optional_column(const json::Document& saved, std::string_view key, Index count,
                                                 std::int32_t otherwise) {
  const json::Document* const column = saved.find(key);
  return column != nullptr ? column->integers(count) : List<std::int32_t>(count, otherwise);
}

LIMPID_DEFERRED
[[nodiscard]] List<Node> read_own_nodes(const json::Document& saved, Inputs inputs) {
  const List<std::int32_t> features = saved["feature"].integers();
  const Index count = features.size();
  const List<double> thresholds = saved["threshold"].numbers(count);
  const List<std::int32_t> left = saved["left"].integers(count);
  const List<std::int32_t> right = saved["right"].integers(count);
  const List<std::int32_t> missing_left = optional_column(saved, "missing_left", count, 0);
  const List<std::int32_t> zero_is_missing = optional_column(saved, "zero_is_missing", count, 0);
  const List<std::int32_t> category_sets = optional_column(saved, "category_set", count, -1);

  List<Node> nodes(count);
  for (Index n = 0; n < count; ++n) {
    nodes[n] = {.feature = features[n],
                .category_set = category_sets[n],
                .threshold = inputs == Inputs::as_float32 ? fold_float32_input(thresholds[n]) : thresholds[n],
                .left = left[n],
                .right = right[n],
                .missing_left = missing_left[n] != 0,
                .zero_is_missing = zero_is_missing[n] != 0};
  }
  return nodes;
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Tree read_own_tree(const json::Document& saved, Inputs inputs) {
  Tree tree{.nodes = read_own_nodes(saved, inputs),
            .values = saved["values"].numbers(),
            .output = saved.integer_or("output", 0),
            .width = saved.integer_or("width", 1)};
  if (const json::Document* const covers = saved.find("covers")) tree.covers = covers->numbers();

  const List<json::Document>& sets = saved.items_or_none("category_sets");
  tree.category_sets = List<CategorySet>(sets.size());
  for (Index i = 0; i < sets.size(); ++i) tree.category_sets[i] = CategorySet(sets[i].integers());

  const List<json::Document>& leaves = saved.items_or_none("linear_leaves");
  tree.linear_leaves = List<LinearLeaf>(leaves.size());
  for (Index n = 0; n < leaves.size(); ++n) {
    tree.linear_leaves[n] = {.intercept = leaves[n]["intercept"].number(),
                             .features = leaves[n]["features"].integers(),
                             .slopes = leaves[n]["slopes"].numbers()};
  }
  return tree;
}

/// Keeps a range of rounds, which counts from the first that the file holds. Each round must have equally many trees.
LIMPID_DEFERRED
LIMPID_COLD void keep_own_rounds(EnsembleParts& parts, const Rounds& range) {
  const RoundsUsed held = parts.rounds;
  const Index held_count = held.to - held.from;
  const RoundsUsed kept = choose_rounds(range, held_count);
  const Index kept_count = kept.to - kept.from;
  if (parts.trees.size() % held_count != 0) {
    files::malformed("its ", parts.trees.size(), " trees do not form ", held_count, " equal rounds");
  }
  const Index per_round = parts.trees.size() / held_count;
  List<Tree> trees(kept_count * per_round);
  for (Index t = 0; t < trees.size(); ++t) trees[t] = std::move(parts.trees[kept.from * per_round + t]);
  parts.trees = std::move(trees);

  const bool is_average = parts.divisor != 1;
  if (is_average) parts.divisor = parts.divisor / static_cast<double>(held_count) * static_cast<double>(kept_count);
  parts.rounds = {.from = held.from + kept.from, .to = held.from + kept.to, .saved = held.saved};
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] EnsembleParts read_own_format(const json::Document& root, const LoadOptions& options) {
  const int version = root["version"].integer();
  require_version(version, own_format_version);
  EnsembleParts parts;
  parts.features = root["features"].integer();
  parts.base = root["base"].numbers();
  parts.divisor = root.number_or("divisor", 1);
  parts.link = read_link(root);
  parts.routing.categories = value_named(category_rule_names, "category rule", root.text_or("categories", "exact"));
  parts.routing.zero_band = root.number_or("zero_band", Routing::zero);
  parts.source = root.text_or("source", "");
  const bool is_old_xgboost = version == 1 && parts.source.starts_with("XGBoost");
  parts.offset = value_named(offset_names, "offset", root.text_or("offset", is_old_xgboost ? "replaces_base" : "adds"));
  parts.sums_in_float32 = root.flag_or("sums_in_float32", is_old_xgboost);
  parts.absent = value_named(absent_names, "absent value", root.text_or("absent", is_old_xgboost ? "missing" : "zero"));

  if (const json::Document* const saved = root.find("missing")) {
    const List<double> range = saved->numbers(2);
    parts.routing.missing_from = range[0];
    parts.routing.missing_to = range[1];
  }
  const Inputs inputs = root.flag_or("round_to_float32", false) ? Inputs::as_float32 : Inputs::as_double;
  set_missing_value(parts.routing, options.missing_value.value_or(missing), inputs);

  if (const json::Document* const saved = root.find("rounds")) {
    const List<std::int32_t> rounds = saved->integers(3);
    parts.rounds = {.from = rounds[0], .to = rounds[1], .saved = rounds[2]};
  }
  if (const json::Document* const saved = root.find("schema")) parts.schema = read_schema(*saved);
  const List<json::Document>& trees = root["trees"].items();
  parts.trees = read_trees(0, trees.size(), [&](Index t) { return read_own_tree(trees[t], inputs); });
  if (options.rounds.choice == Rounds::Choice::range) keep_own_rounds(parts, options.rounds);
  if (version == 1 && !parts.link.steps.empty()) files::malformed("a link has no steps in format version 1");
  if (version == 1) set_objective(parts, implied_objective(parts), options);
  if (const json::Document* const saved = root.find("meaning")) parts.meaning = read_meaning(*saved);
  return parts;
}

}  // namespace limpid::detail::formats

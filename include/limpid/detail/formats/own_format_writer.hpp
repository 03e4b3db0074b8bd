#pragma once
#include <algorithm>
#include <array>
#include <limpid/detail/formats/own_format.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/io/json_writer.hpp>
#include <limpid/models/ensemble.hpp>

// Writes limpid's own model format, with a line for the schema and one for each tree. An optional key is left out where
// it has its default.
namespace limpid::detail::formats {

/// Returns the text if it is UTF-8. JSON would change any other, and a saved model must come back as it was.
LIMPID_DEFERRED
[[nodiscard]] std::string_view saveable(const std::string& text) {
  if (!json::is_utf8(text)) fail("save_model", "the text ", files::in_quotes(text), " is not UTF-8");
  return text;
}

LIMPID_DEFERRED
void write_feature(JsonWriter& json, const Feature& feature) {
  json.open('{').member("name", saveable(feature.name)).member("kind", kind_names(feature.kind));
  if (!feature.labels.empty()) {
    json.key("labels").list(feature.labels, [&](const std::string& label) { json.value(saveable(label)); });
  }
  if (feature.unseen != UnseenLabel::error) json.member("unseen", unseen_names(feature.unseen));
  if (feature.labels_unknown) json.member("labels_unknown", true);
  if (feature.hashed) json.member("hashed", true);
  if (feature.takes_missing) json.member("takes_missing", true);
  if (feature.lower != -infinity) json.member("lower", feature.lower);
  if (feature.upper != infinity) json.member("upper", feature.upper);
  if (feature.step != 0) json.member("step", feature.step);
  if (feature.ordered) json.member("ordered", true);
  if (feature.missing_value) json.member("missing_value", *feature.missing_value);
  if (feature.monotone != Direction::any) json.member("monotone", direction_names(feature.monotone));
  if (feature.sensitive) json.member("sensitive", true);
  json.close('}');
}

LIMPID_DEFERRED
void write_schema(JsonWriter& json, const Schema& schema) {
  json.open('{');
  json.key("features").list(schema.features(), [&](const Feature& feature) { write_feature(json, feature); });
  json.key("groups").list(schema.groups(), [&](const Group& group) {
    json.open('{').member("name", saveable(group.name));
    json.member("features", group.features).member("one_hot", group.one_hot);
    if (!group.dropped_level.empty()) json.member("dropped_level", saveable(group.dropped_level));
    json.close('}');
  });
  json.close('}');
}

/// Writes one member of every node as a list of numbers. A flag becomes 0 or 1, which keeps the list quick to read.
template <class Member>
void write_column(JsonWriter& json, std::string_view key, const Tree& tree, Member Node::* member) {
  using Number = std::conditional_t<std::is_same_v<Member, bool>, int, Member>;
  json.key(key).list(tree.nodes, [&](const Node& node) { json.value(static_cast<Number>(node.*member)); });
}

LIMPID_DEFERRED
void write_tree(JsonWriter& json, const Tree& tree) {
  json.new_line().open('{').member("output", tree.output).member("width", tree.width);
  write_column(json, "feature", tree, &Node::feature);
  write_column(json, "threshold", tree, &Node::threshold);
  write_column(json, "left", tree, &Node::left);
  write_column(json, "right", tree, &Node::right);
  write_column(json, "missing_left", tree, &Node::missing_left);
  if (std::any_of(tree.nodes.begin(), tree.nodes.end(), [](const Node& node) { return node.zero_is_missing; })) {
    write_column(json, "zero_is_missing", tree, &Node::zero_is_missing);
  }
  if (!tree.category_sets.empty()) {
    write_column(json, "category_set", tree, &Node::category_set);
    json.key("category_sets").list(tree.category_sets, [&](const CategorySet& set) { json.value(set.codes()); });
  }
  json.member("values", tree.values).member("covers", tree.covers);
  if (!tree.linear_leaves.empty()) {
    json.key("linear_leaves").list(tree.linear_leaves, [&](const LinearLeaf& leaf) {
      json.open('{').member("intercept", leaf.intercept);
      json.member("features", leaf.features).member("slopes", leaf.slopes).close('}');
    });
  }
  json.close('}');
}

LIMPID_DEFERRED
void write_meaning(JsonWriter& json, const OutputMeaning& saved) {
  json.open('{').member("task", meaning::task_names(saved.task)).member("unit", meaning::unit_names(saved.unit));
  if (!saved.classes.empty()) {
    json.key("classes").list(saved.classes, [&](const std::string& label) { json.value(saveable(label)); });
  }
  if (saved.cutoff) json.member("cutoff", *saved.cutoff);
  json.close('}');
}

/// NaN is a marker or a key here, and so is spelled out, where `JsonWriter` would write null.
LIMPID_DEFERRED
void write_map_numbers(JsonWriter& json, std::string_view key, const List<double>& numbers) {
  if (numbers.empty()) return;
  json.key(key).list(numbers, [&](double number) {
    if (std::isnan(number)) {
      json.value("nan");
    } else {
      json.value(number);
    }
  });
}

LIMPID_DEFERRED
void write_output_step(JsonWriter& json, const OutputStep& step) {
  const auto write_map = [&](const ValueMap& map) {
    json.open('{').member("kind", maps::name_of(map.kind));
    write_map_numbers(json, "numbers", map.numbers);
    write_map_numbers(json, "from", map.from);
    write_map_numbers(json, "to", map.to);
    json.close('}');
  };
  json.open('{').key("maps").list(step.maps, [&](const List<ValueMap>& list) { json.list(list, write_map); });
  json.member("balance", balance_names(step.balance)).close('}');
}

/// A model that has set its link aside is saved without it, and with the meaning of its margin.
LIMPID_DEFERRED
[[nodiscard]] std::string write_own_format(const TreeEnsemble& model) {
  const EnsembleParts& parts = model.parts();
  const Link& link = model.link();
  std::string text;
  JsonWriter json(text);
  json.open('{').member("format", own_format_name).member("version", own_format_version);
  json.member("source", saveable(parts.source));
  write_meaning(json.key("meaning"), model.meaning());
  json.member("features", parts.features).member("base", parts.base).member("divisor", parts.divisor);
  json.member("link", link_names(link.kind)).member("link_scale", link.scale);
  if (!link.steps.empty()) {
    json.key("link_steps").list(link.steps, [&](const OutputStep& step) { write_output_step(json, step); });
  }
  json.member("categories", category_rule_names(parts.routing.categories));
  if (parts.routing.has_sentinel()) {
    json.member("missing", std::array{parts.routing.missing_from, parts.routing.missing_to});
  }
  if (parts.routing.zero_band != Routing::zero) json.member("zero_band", parts.routing.zero_band);
  if (parts.offset != Offset::adds) json.member("offset", offset_names(parts.offset));
  if (parts.sums_in_float32) json.member("sums_in_float32", true);
  if (parts.absent != Absent::zero) json.member("absent", absent_names(parts.absent));
  json.member("rounds", std::array{parts.rounds.from, parts.rounds.to, parts.rounds.saved});
  write_schema(json.new_line().key("schema"), parts.schema);
  json.new_line().key("trees").list(parts.trees, [&](const Tree& tree) { write_tree(json, tree); });
  json.close('}');
  text += '\n';
  return text;
}

}  // namespace limpid::detail::formats

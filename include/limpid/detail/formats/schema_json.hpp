#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/io/json_writer.hpp>

// The JSON form of a Schema, inside a model file and in a schema file.

namespace limpid::detail::formats {

inline constexpr text::Spellings<Kind, 3> kind_names{{"continuous", "integer", "categorical"}};
inline constexpr text::Spellings<UnseenLabel, 2> unseen_names{{"error", "missing"}};

/// Changes only what the entry mentions, and not the name.
inline void update_feature(const json::Document& saved, Feature& feature) {
  if (const json::Document* const labels = saved.find("labels")) {
    feature.labels = labels->texts(Schema::number_label);
    feature.labels_unknown = false;
    if (!feature.labels.empty()) feature.kind = Kind::categorical;
  }
  if (const json::Document* const kind = saved.find("kind")) feature.kind = kind_names.parse("kind", kind->text());
  if (const json::Document* const unseen = saved.find("unseen")) {
    feature.unseen = unseen_names.parse("rule for unseen labels", unseen->text());
  }
  feature.labels_unknown = saved.number_or("labels_unknown", static_cast<double>(feature.labels_unknown)) != 0;
  feature.lower = saved.number_or("lower", feature.lower);
  feature.upper = saved.number_or("upper", feature.upper);
  feature.step = saved.number_or("step", feature.step);
}

[[nodiscard]] inline Schema read_schema(const json::Document& saved) {
  List<Feature> features;
  for (const json::Document& entry : saved["features"].items()) {
    update_feature(entry, features.emplace_back(Feature{entry.text_or("name", "")}));
  }
  List<Group> groups;
  if (const json::Document* const saved_groups = saved.find("groups")) {
    for (const json::Document& entry : saved_groups->items()) {
      const List<std::int32_t> members = entry["features"].integers();
      groups.push_back(
          {entry.text_or("name", ""), {members.begin(), members.end()}, entry.number_or("one_hot", 0) != 0});
    }
  }
  return Schema(std::move(features), std::move(groups));
}

/// JSON would change any other text, and a saved model must come back as it was.
[[nodiscard]] inline std::string_view saveable(const std::string& text) {
  if (!json::is_utf8(text)) fail("save_model", "the text ", json::in_quotes(text), " is not UTF-8");
  return text;
}

inline void write_schema(JsonWriter& json, const Schema& schema) {
  json.open('{').key("features").list(schema.features(), [&](const Feature& feature) {
    json.open('{').member("name", saveable(feature.name)).member("kind", kind_names(feature.kind));
    if (!feature.labels.empty()) {
      json.key("labels").list(feature.labels, [&](const std::string& label) { json.value(saveable(label)); });
    }
    if (feature.unseen != UnseenLabel::error) json.member("unseen", unseen_names(feature.unseen));
    if (feature.labels_unknown) json.member("labels_unknown", true);
    if (feature.lower != -infinity) json.member("lower", feature.lower);
    if (feature.upper != infinity) json.member("upper", feature.upper);
    if (feature.step != 0) json.member("step", feature.step);
    json.close('}');
  });
  json.key("groups").list(schema.groups(), [&](const Group& group) {
    json.open('{')
        .member("name", saveable(group.name))
        .member("features", group.features)
        .member("one_hot", group.one_hot)
        .close('}');
  });
  json.close('}');
}

}  // namespace limpid::detail::formats

#pragma once
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/formats/schema_json.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/name_index.hpp>
#include <limpid/local/constraint.hpp>

// A file that people type, to add what a model's file does not know. docs/explain.md has the format.

namespace limpid {
namespace detail::formats {

class SchemaFile {
 public:
  SchemaFile(const std::filesystem::path& path, const Schema& base)
      : root_(json::parse_json(files::read_file(path))), names_(base) {
    if (root_.type() != json::Document::Type::object)
      files::malformed("it should be a JSON object with \"features\" or \"groups\"");
    check_keys(root_, {"features", "groups"});
  }

  /// Calls `visit(feature, entry)`. The features are an object by name, or a list of objects with a "name".
  template <class Visit>
  void for_each_feature(const Visit& visit) const {
    for (const json::Document& entry : entries("features")) {
      check_keys(entry, {"name", "kind", "labels", "unseen", "lower", "upper", "step", "fixed", "direction", "cost",
                         "allowed", "may_fill_missing"});
      visit(feature_named(entry.text_or("name", entry.key())), entry);
    }
  }

  [[nodiscard]] Schema applied_to(const Schema& base) const {
    List<Feature> features = base.features();
    for_each_feature([&](Index feature, const json::Document& entry) { update_feature(entry, features[feature]); });
    List<Group> groups = root_.find("groups") != nullptr ? List<Group>() : base.groups();
    for (const json::Document& entry : entries("groups")) {
      const bool is_plain_list = entry.type() == json::Document::Type::list;
      if (!is_plain_list) check_keys(entry, {"name", "features", "one_hot"});
      Group& group =
          groups.emplace_back(Group{entry.text_or("name", entry.key()), {}, entry.number_or("one_hot", 0) != 0});
      for (const std::string& name : (is_plain_list ? entry : entry["features"]).texts(Schema::number_label)) {
        group.features.push_back(feature_named(name));
      }
    }
    return Schema(std::move(features), std::move(groups));
  }

 private:
  [[nodiscard]] std::span<const json::Document> entries(std::string_view key) const {
    return root_.find(key) != nullptr ? std::span<const json::Document>(root_[key].items())
                                      : std::span<const json::Document>();
  }

  [[nodiscard]] Index feature_named(const std::string& name) const {
    const Index feature = names_.find(name);
    if (feature < 0) files::malformed("the model has no single feature named ", json::in_quotes(name));
    return feature;
  }

  /// A misspelt or repeated key would otherwise drop a constraint without a word.
  static void check_keys(const json::Document& object, std::initializer_list<std::string_view> known) {
    List<std::string_view> seen;
    for (const json::Document& member : object.items()) {
      if (!text::is_one_of(member.key(), known)) {
        files::malformed("the key ", json::in_quotes(member.key()), " is not one of ", text::listed(known));
      }
      if (std::find(seen.begin(), seen.end(), member.key()) != seen.end()) {
        files::malformed("the key ", json::in_quotes(member.key()), " repeats");
      }
      seen.emplace_back(member.key());
    }
  }

  json::Document root_;
  text::NameIndex names_;
};

inline constexpr text::Spellings<Direction, 3> direction_names{{"any", "rising", "falling"}};

[[nodiscard]] inline Constraint read_constraint(const json::Document& entry, Index feature, const Schema& schema) {
  Constraint constraint{.feature = feature,
                        .fixed = entry.number_or("fixed", 0) != 0,
                        .direction = direction_names.parse("direction", entry.text_or("direction", "any")),
                        .cost = entry.number_or("cost", 1),
                        .may_fill_missing = entry.number_or("may_fill_missing", 0) != 0};
  const json::Document* const allowed = entry.find("allowed");
  if (allowed == nullptr) return constraint;
  if (schema[feature].labels.empty()) {
    constraint.allowed = allowed->numbers();
  } else {
    for (const std::string& label : allowed->texts(Schema::number_label)) {
      if (schema.find_label(feature, label) < 0) {
        files::malformed(json::in_quotes(label), " is not a label of ", json::in_quotes(schema.name(feature)));
      }
      constraint.allowed.push_back(schema.code(feature, label));
    }
  }
  constraint.fixed = constraint.fixed || constraint.allowed.empty();
  return constraint;
}

}  // namespace detail::formats

/// `base`, usually the model's schema, with the kinds, labels, bounds, steps and groups that a JSON file gives by name.
/// @throws FileError for an unknown feature or key.
LIMPID_DEFERRED
[[nodiscard]] Schema load_schema(const std::filesystem::path& path, const Schema& base) {
  return detail::files::reading("load_schema", path.string(),
                                [&] { return detail::formats::SchemaFile(path, base).applied_to(base); });
}

/// The constraints on counterfactuals in the same file. Its bounds and steps are in the schema from `load_schema`.
LIMPID_DEFERRED
[[nodiscard]] List<Constraint> load_constraints(const std::filesystem::path& path, const Schema& schema) {
  return detail::files::reading("load_constraints", path.string(), [&] {
    List<Constraint> constraints;
    detail::formats::SchemaFile(path, schema).for_each_feature([&](Index feature, const detail::json::Document& entry) {
      constraints.push_back(detail::formats::read_constraint(entry, feature, schema));
    });
    return constraints;
  });
}

}  // namespace limpid

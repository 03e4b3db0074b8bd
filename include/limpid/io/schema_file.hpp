#pragma once
#include <limpid/io/name_index.hpp>
#include <limpid/io/schema_json.hpp>
#include <limpid/local/counterfactual/options.hpp>

// A file that people type, to add what a model's file does not know. docs/explain.md has the format.

namespace limpid {
namespace detail {

class SchemaFile {
 public:
  SchemaFile(const std::filesystem::path& path, const Schema& base) : root_(parse_json(read_file(path))), names_(base) {
    if (root_.type() != Document::Type::object) malformed("it should be a JSON object with \"features\" or \"groups\"");
    check_keys(root_, {"features", "groups"});
  }

  /// Calls `visit(feature, entry)`. The features are an object by name, or a list of objects with a "name".
  template <class Visit>
  void for_each_feature(const Visit& visit) const {
    for (const Document& entry : entries("features")) {
      check_keys(entry, {"name", "kind", "labels", "unseen", "lower", "upper", "step", "fixed", "direction", "cost",
                         "allowed", "may_fill_missing"});
      visit(feature_named(entry.text_or("name", entry.key())), entry);
    }
  }

  [[nodiscard]] Schema applied_to(const Schema& base) const {
    List<Feature> features = base.features();
    for_each_feature([&](Index feature, const Document& entry) { update_feature(entry, features[feature]); });
    List<Group> groups = root_.find("groups") != nullptr ? List<Group>() : base.groups();
    for (const Document& entry : entries("groups")) {
      const bool is_plain_list = entry.type() == Document::Type::list;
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
  [[nodiscard]] std::span<const Document> entries(std::string_view key) const {
    return root_.find(key) != nullptr ? std::span<const Document>(root_[key].items()) : std::span<const Document>();
  }

  [[nodiscard]] Index feature_named(const std::string& name) const {
    const Index feature = names_.find(name);
    if (feature < 0) malformed("the model has no single feature named ", in_quotes(name));
    return feature;
  }

  /// A misspelt or repeated key would otherwise drop a constraint without a word.
  static void check_keys(const Document& object, std::initializer_list<std::string_view> known) {
    List<std::string_view> seen;
    for (const Document& member : object.items()) {
      if (!is_one_of(member.key(), known)) {
        malformed("the key ", in_quotes(member.key()), " is not one of ", listed(known));
      }
      if (std::find(seen.begin(), seen.end(), member.key()) != seen.end()) {
        malformed("the key ", in_quotes(member.key()), " repeats");
      }
      seen.emplace_back(member.key());
    }
  }

  Document root_;
  NameIndex names_;
};

inline constexpr Spellings<Direction, 3> direction_names{{"any", "rising", "falling"}};

[[nodiscard]] inline Constraint read_constraint(const Document& entry, Index feature, const Schema& schema) {
  Constraint constraint{.feature = feature,
                        .fixed = entry.number_or("fixed", 0) != 0,
                        .direction = direction_names.parse("direction", entry.text_or("direction", "any")),
                        .cost = entry.number_or("cost", 1),
                        .may_fill_missing = entry.number_or("may_fill_missing", 0) != 0};
  const Document* const allowed = entry.find("allowed");
  if (allowed == nullptr) return constraint;
  if (schema[feature].labels.empty()) {
    constraint.allowed = allowed->numbers();
  } else {
    for (const std::string& label : allowed->texts(Schema::number_label)) {
      if (schema.find_label(feature, label) < 0) {
        malformed(in_quotes(label), " is not a label of ", in_quotes(schema.name(feature)));
      }
      constraint.allowed.push_back(schema.code(feature, label));
    }
  }
  constraint.fixed = constraint.fixed || constraint.allowed.empty();
  return constraint;
}

}  // namespace detail

/// `base`, usually the model's schema, with the kinds, labels, bounds, steps and groups that a JSON file gives by name.
/// @throws FileError for an unknown feature or key.
template <class = void>
[[nodiscard]] Schema load_schema(const std::filesystem::path& path, const Schema& base) {
  return detail::reading("load_schema", path.string(), [&] { return detail::SchemaFile(path, base).applied_to(base); });
}

/// The constraints on counterfactuals in the same file. Its bounds and steps are in the schema from `load_schema`.
template <class = void>
[[nodiscard]] List<Constraint> load_constraints(const std::filesystem::path& path, const Schema& schema) {
  return detail::reading("load_constraints", path.string(), [&] {
    List<Constraint> constraints;
    detail::SchemaFile(path, schema).for_each_feature([&](Index feature, const detail::Document& entry) {
      constraints.push_back(detail::read_constraint(entry, feature, schema));
    });
    return constraints;
  });
}

}  // namespace limpid

#pragma once
#include <limpid/detail/formats/schema_json.hpp>
#include <limpid/detail/json/parse.hpp>
#include <limpid/detail/text/name_index.hpp>
#include <limpid/local/constraint.hpp>

namespace limpid::detail::formats {

/// Reads a schema file, whose format io/schema_file.hpp describes. Since people type it, names match loosely, and every
/// key is checked: a misspelt or repeated one would otherwise drop a constraint without a word.
LIMPID_DEFERRED
class TypedSchema {
 public:
  /// The file names features of `base`, which must outlive this object.
  LIMPID_COLD TypedSchema(std::string_view text, const Schema& base)
      : root_(json::parse_json(text)), base_(base), names_(base) {
    if (root_.type() != json::Document::Type::object) {
      files::malformed("it should be a JSON object with \"features\" or \"groups\"");
    }
    check_keys(root_, {"features", "groups"});
  }

  /// Returns the base schema with the file's changes.
  LIMPID_COLD [[nodiscard]] Schema schema() const {
    List<Feature> features = base_.features();
    for (const json::Document& entry : root_.items_or_none("features")) {
      update_feature(entry, features[feature_of(entry)]);
    }
    if (!root_.has("groups")) return Schema(std::move(features), base_.groups());
    List<Group> groups;
    for (const json::Document& entry : root_["groups"].items()) groups.push_back(read_group(entry));
    return Schema(std::move(features), std::move(groups));
  }

  LIMPID_COLD [[nodiscard]] List<Constraint> constraints() const {
    List<Constraint> all;
    for (const json::Document& entry : root_.items_or_none("features")) all.push_back(read_constraint(entry));
    return all;
  }

 private:
  LIMPID_COLD static void check_keys(const json::Document& object, std::initializer_list<std::string_view> known) {
    List<Index> uses(std::ssize(known));
    for (const json::Document& member : object.items()) {
      const Index position = text::position_of(member.key(), known);
      if (position < 0) {
        files::malformed("the key ", files::in_quotes(member.key()), " is not one of ", text::listed(known));
      }
      if (++uses[position] > 1) files::malformed("the key ", files::in_quotes(member.key()), " repeats");
    }
  }

  /// An entry has its name as a member if it stands in a list, and as its key if it stands in an object.
  [[nodiscard]] static std::string name_of(const json::Document& entry) {
    return std::string(entry.text_or("name", entry.key()));
  }

  [[nodiscard]] Index feature_named(const std::string& name) const {
    const Index feature = names_.find(name);
    if (feature < 0) files::malformed("the model has no single feature named ", files::in_quotes(name));
    return feature;
  }

  /// Checks an entry of "features", and returns the feature that it is about.
  [[nodiscard]] Index feature_of(const json::Document& entry) const {
    check_keys(entry, {"name", "kind", "labels", "unseen", "lower", "upper", "step", "ordered", "missing_value",
                       "monotone", "sensitive", "fixed", "direction", "cost", "allowed", "may_fill_missing"});
    return feature_named(name_of(entry));
  }

  [[nodiscard]] Group read_group(const json::Document& entry) const {
    const bool is_plain_list = entry.type() == json::Document::Type::list;
    if (!is_plain_list) check_keys(entry, {"name", "features", "one_hot", "dropped_level"});
    Group group{.name = name_of(entry)};
    if (const json::Document* const level = entry.find("dropped_level")) {
      const bool is_number = level->type() == json::Document::Type::number;
      group.dropped_level = is_number ? Schema::number_label(level->number()) : level->text();
    }
    group.one_hot = entry.flag_or("one_hot", entry.has("dropped_level"));
    const json::Document& members = is_plain_list ? entry : entry["features"];
    for (const std::string& name : members.labels()) group.features.push_back(feature_named(name));
    return group;
  }

  [[nodiscard]] Constraint read_constraint(const json::Document& entry) const {
    const Index feature = feature_of(entry);
    Constraint constraint{.feature = feature,
                          .fixed = entry.flag_or("fixed", false),
                          .direction = value_named(direction_names, "direction", entry.text_or("direction", "any")),
                          .cost = entry.number_or("cost", 1),
                          .may_fill_missing = entry.flag_or("may_fill_missing", false)};
    if (const json::Document* const allowed = entry.find("allowed")) {
      constraint.allowed = base_[feature].labels.empty() ? allowed->numbers() : codes_of(feature, allowed->labels());
      // To a constraint an empty list means any value, but whoever typed one meant none.
      if (constraint.allowed.empty()) constraint.fixed = true;
    }
    return constraint;
  }

  [[nodiscard]] List<double> codes_of(Index feature, const List<std::string>& labels) const {
    const text::HashedLabels<> hashes(base_[feature].labels);
    List<double> codes(labels.size());
    for (Index i = 0; i < labels.size(); ++i) {
      const Index code = base_[feature].hashed ? hashes.find(labels[i]).code : base_.find_label(feature, labels[i]);
      if (code < 0) {
        files::malformed(files::in_quotes(labels[i]), " is not a label of ", files::in_quotes(base_.name(feature)));
      }
      codes[i] = static_cast<double>(code);
    }
    return codes;
  }

  json::Document root_;
  const Schema& base_;
  text::NameIndex names_;
};

}  // namespace limpid::detail::formats

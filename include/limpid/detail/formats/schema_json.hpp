#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/text/hashed_labels.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/detail/unordered.hpp>

// Reads the JSON form of a schema. A feature has the same keys inside a model's file and in a schema file.
namespace limpid::detail::formats {

inline constexpr text::Spellings<Kind, 3> kind_names{{"continuous", "integer", "categorical"}};
inline constexpr text::Spellings<UnseenLabel, 3> unseen_names{{"error", "missing", "other"}};
inline constexpr text::Spellings<Direction, 3> direction_names{{"any", "rising", "falling"}};

/// Returns the position of `word`, in any letter case, among `names`, or complains of an unknown `what`.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Index position_named(std::span<const std::string_view> names, const char* what,
                                               std::string_view word) {
  const Index position = text::position_of(text::lower_case(text::trimmed(word)), names);
  if (position < 0) files::malformed("the ", what, " ", files::in_quotes(word), " is not one of ", text::listed(names));
  return position;
}

/// Returns the value that `word` spells.
template <class Enum, std::size_t Count>
[[nodiscard]] Enum value_named(const text::Spellings<Enum, Count>& spellings, const char* what, std::string_view word) {
  return static_cast<Enum>(position_named(spellings.names, what, word));
}

/// Changes what the entry mentions, apart from the name.
LIMPID_DEFERRED
LIMPID_COLD void update_feature(const json::Document& saved, Feature& feature) {
  if (const json::Document* const labels = saved.find("labels")) {
    if (feature.hashed) {
      text::name_hashes(feature.labels, labels->labels(), max_codes);
    } else {
      feature.labels = labels->labels();
    }
    feature.labels_unknown = false;
    if (!feature.labels.empty()) feature.kind = Kind::categorical;
  }
  if (const json::Document* const kind = saved.find("kind"))
    feature.kind = value_named(kind_names, "kind", kind->text());
  if (const json::Document* const unseen = saved.find("unseen")) {
    feature.unseen = value_named(unseen_names, "rule for unseen labels", unseen->text());
  }
  feature.labels_unknown = saved.flag_or("labels_unknown", feature.labels_unknown);
  feature.hashed = saved.flag_or("hashed", feature.hashed);
  feature.takes_missing = saved.flag_or("takes_missing", feature.takes_missing);
  feature.lower = saved.number_or("lower", feature.lower);
  feature.upper = saved.number_or("upper", feature.upper);
  feature.step = saved.number_or("step", feature.step);
  feature.ordered = saved.flag_or("ordered", feature.ordered);
  if (feature.ordered && !saved.has("kind")) feature.kind = Kind::categorical;
  if (feature.kind != Kind::categorical && !saved.has("ordered")) feature.ordered = false;
  if (const json::Document* const marker = saved.find("missing_value")) feature.missing_value = marker->number();
  if (const json::Document* const monotone = saved.find("monotone")) {
    feature.monotone = value_named(direction_names, "monotone direction", monotone->text());
  } else if (is_unordered(feature)) {
    feature.monotone = Direction::any;  // The model's file gave a direction to what it took for numbers.
  }
  feature.sensitive = saved.flag_or("sensitive", feature.sensitive);
}

/// Reads the schema inside a model's file, whose groups give their features by number.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Schema read_schema(const json::Document& saved) {
  const List<json::Document>& saved_features = saved["features"].items();
  List<Feature> features(saved_features.size());
  for (Index j = 0; j < features.size(); ++j) {
    features[j].name = saved_features[j].text_or("name", "");
    update_feature(saved_features[j], features[j]);
  }

  const List<json::Document>& saved_groups = saved.items_or_none("groups");
  List<Group> groups(saved_groups.size());
  for (Index g = 0; g < groups.size(); ++g) {
    for (const Index member : saved_groups[g]["features"].integers()) groups[g].features.push_back(member);
    groups[g].name = saved_groups[g].text_or("name", "");
    groups[g].one_hot = saved_groups[g].flag_or("one_hot", false);
    groups[g].dropped_level = saved_groups[g].text_or("dropped_level", "");
  }
  return Schema(std::move(features), std::move(groups));
}

}  // namespace limpid::detail::formats

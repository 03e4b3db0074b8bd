#pragma once
#include <limpid/core/feature_key.hpp>
#include <limpid/core/schema.hpp>

// Turns the caller's numbers and names into checked column numbers. `features` is the number of columns of the data.
namespace limpid::detail {

/// Returns the schema's group with this name, or null.
/// @throws InvalidArgument if several have it.
[[nodiscard]] inline const Group* find_group(const Schema& schema, std::string_view name) {
  const Group* found = nullptr;
  for (const Group& group : schema.groups()) {
    if (name.empty() || group.name != name) continue;
    if (found != nullptr) fail("Schema", "several groups are named '", name, "'; give their columns instead");
    found = &group;
  }
  return found;
}

LIMPID_DEFERRED
[[nodiscard]] Index find_column(const char* function, const FeatureKey& key, const Schema& schema, Index features) {
  if (!key.is_name()) return checked_index(function, "feature", key, features);
  const std::string name = key.name();
  if (const Index column = schema.find(name, features); column >= 0) return column;
  if (const Group* const group = find_group(schema, name)) {
    fail(function, "'", name, "' is a group; name one of its features, such as '", schema.name(group->features[0]),
         "'");
  }
  if (!schema.has_names()) {
    fail(function, "there is no feature named '", name,
         "', since the features have no names; give a schema, or the column's number");
  }
  fail(function, "there is no feature named '", name, "'; the names begin with '", schema.name(0), "'");
}

/// A group's name stands for all of its columns, unless a feature has the same name.
LIMPID_DEFERRED
[[nodiscard]] List<Index> find_columns(const char* function, const List<FeatureKey>& keys, const Schema& schema,
                                       Index features) {
  List<Index> columns;
  for (const FeatureKey& key : keys) {
    const Group* const group = key.is_name() ? find_group(schema, key.name()) : nullptr;
    if (group != nullptr && schema.find(key.name(), features) < 0) {
      for (const Index member : group->features) columns.push_back(member);
    } else {
      columns.push_back(find_column(function, key, schema, features));
    }
  }
  return columns;
}

LIMPID_DEFERRED
[[nodiscard]] FeaturePair find_pair(const char* function, const PairKey& key, const Schema& schema, Index features) {
  const FeaturePair pair{find_column(function, key.first, schema, features),
                         find_column(function, key.second, schema, features)};
  if (pair.first == pair.second) fail(function, "a pair needs two different features, not ", pair.first, " twice");
  return pair;
}

/// Returns the feature's description, with a name even where the schema has none.
LIMPID_DEFERRED
[[nodiscard]] Feature named_feature(const Schema& schema, Index feature) {
  Feature copy = schema[feature];
  copy.name = schema.name(feature);
  return copy;
}

}  // namespace limpid::detail

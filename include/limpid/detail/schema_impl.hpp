#pragma once
#include <algorithm>
#include <charconv>
#include <limpid/core/schema.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/text/hashed_labels.hpp>
#include <limpid/detail/unordered.hpp>

namespace limpid {
namespace detail {

/// Returns the positions of `texts` in the order of the texts.
/// @throws InvalidArgument, calling a text `what`, if one repeats.
LIMPID_DEFERRED
[[nodiscard]] List<Index> order_of_distinct(const List<std::string_view>& texts, const char* what) {
  List<Index> order = first_indices(texts.size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return texts[a] < texts[b]; });
  for (Index i = 1; i < order.size(); ++i) {
    if (texts[order[i]] == texts[order[i - 1]]) fail("Schema", "the ", what, " '", texts[order[i]], "' repeats");
  }
  return order;
}

/// Returns the entry of `order`, which is sorted by `text_of`, that has the text `wanted`, or -1.
template <class TextOf>
[[nodiscard]] Index find_in_order(const List<Index>& order, const TextOf& text_of, std::string_view wanted) {
  const auto at = std::partition_point(order.begin(), order.end(), [&](Index i) { return text_of(i) < wanted; });
  return at != order.end() && text_of(*at) == wanted ? *at : -1;
}

inline void check_feature(const Feature& feature, const std::string& name) {
  if (!(feature.lower <= feature.upper && feature.step >= 0 && feature.step < infinity)) {
    fail("Schema", "feature '", name, "' has bounds [", feature.lower, ", ", feature.upper, "] and step ",
         feature.step);
  }
  if (!feature.labels.empty() && feature.kind != Kind::categorical) {
    fail("Schema", "feature '", name, "' has labels, so its kind must be Kind::categorical");
  }
  if (feature.ordered && feature.kind != Kind::categorical) {
    fail("Schema", "feature '", name, "' is `ordered`, so its kind must be Kind::categorical; numbers have an order");
  }
  if (feature.monotone != Direction::any && is_unordered(feature)) {
    fail("Schema", "feature '", name, "' is `monotone`, but its categories have no order; make it `ordered`");
  }
  if (feature.labels.empty() && feature.unseen == UnseenLabel::as_other) {
    fail("Schema", "feature '", name, "' has no labels, so it cannot have `UnseenLabel::as_other`");
  }
  // A model knows no hash of a column that it never reads.
  if (feature.hashed && feature.labels.empty() &&
      (feature.kind != Kind::categorical || feature.unseen == UnseenLabel::error)) {
    fail("Schema", "feature '", name, "' has no labels, so to be `hashed` it must be categorical and take unseen ones");
  }
  if (!feature.missing_value) return;
  if (std::isnan(*feature.missing_value)) {
    fail("Schema", "the `missing_value` of feature '", name, "' is NaN, which is always missing; leave it out");
  }
  if (is_code(*feature.missing_value, feature.labels.size())) {
    fail("Schema", "the `missing_value` of feature '", name, "' is ", *feature.missing_value,
         ", which is the code of its label '", feature.labels[static_cast<Index>(*feature.missing_value)], "'");
  }
}

LIMPID_DEFERRED
void check_dropped_level(const Schema& schema, const Group& group) {
  if (group.dropped_level.empty()) return;
  if (!group.one_hot) fail("Schema", "group '", group.name, "' has a `dropped_level`, so it must be `one_hot`");
  for (const Index j : group.features) {
    if (schema.name(j) == group.dropped_level) {
      fail("Schema", "the `dropped_level` '", group.dropped_level, "' of group '", group.name,
           "' is one of its columns");
    }
  }
}

/// Returns each label's key with its code, in the order of the keys.
LIMPID_DEFERRED
[[nodiscard]] List<std::pair<std::string, Index>> sorted_keys(const List<std::string>& labels) {
  List<std::pair<std::string, Index>> keys;
  for (Index code = 0; code < labels.size(); ++code) keys.emplace_back(text::label_key(labels[code]), code);
  std::sort(keys.begin(), keys.end());
  return keys;
}

/// Returns the label that a number stands for. It refuses a double that could be any of several long integers.
LIMPID_DEFERRED
[[nodiscard]] std::string label_of_number(const NamedValue& value, const Feature& feature) {
  if (!value.label.empty()) return value.label;
  if (std::abs(value.number) < text::inexact_from) return number_text(value.number);
  const auto rounds_to_it = [&](const std::string& label) { return text::parse_number(label) == value.number; };
  if (std::count_if(feature.labels.begin(), feature.labels.end(), rounds_to_it) > 1) {
    fail("Schema", "as a double, ", value.number, " could be any of several labels of feature '", value.name,
         "'; give it as an integer or as text");
  }
  const auto found = std::find_if(feature.labels.begin(), feature.labels.end(), rounds_to_it);
  return found != feature.labels.end() ? *found : number_text(value.number);
}

LIMPID_DEFERRED
void check_groups(const Schema& schema) {
  List<int> memberships(schema.size(), 0);
  for (const Group& group : schema.groups()) {
    if (group.features.empty()) fail("Schema", "group '", group.name, "' is empty");
    for (const Index j : group.features) {
      if (j < 0 || j >= schema.size()) {
        fail("Schema", "group '", group.name, "' names feature ", j, " but there are ", schema.size(), " features");
      }
      if (++memberships[j] > 1) fail("Schema", "feature '", schema.name(j), "' is in more than one group");
    }
    check_dropped_level(schema, group);
  }
}

/// Returns what stands for a gap in a hashed feature.
LIMPID_DEFERRED
[[nodiscard]] double value_of_gap(const Schema& schema, Index feature, const text::HashedLabels<>& hashes) {
  const auto [word, code] = hashes.filler();
  if (schema[feature].takes_missing || word == nullptr) return missing;
  if (code < 0) {
    fail("Schema", "feature '", schema.name(feature), "' has no missing category but knows '", word,
         "'; give the word with which its gaps were filled for training");
  }
  return static_cast<double>(code);
}

}  // namespace detail

LIMPID_ENTRY
Schema::Schema(List<Feature> features, List<Group> groups) {
  const auto made = std::make_shared<Contents>();
  made->features = std::move(features);
  made->groups = std::move(groups);
  contents_ = made;

  List<Index> named_features;
  List<std::string_view> given_names;
  for (Index j = 0; j < size(); ++j) {
    const Feature& feature = made->features[j];
    detail::check_feature(feature, name(j));
    made->labels.push_back(detail::order_of_distinct({feature.labels.begin(), feature.labels.end()}, "label"));
    made->keys.push_back(detail::sorted_keys(feature.hashed ? List<std::string>() : feature.labels));
    made->hashes.push_back(feature.hashed ? std::make_shared<detail::text::HashedLabels<>>(feature.labels) : nullptr);
    if (feature.name.empty()) continue;
    named_features.push_back(j);
    given_names.emplace_back(feature.name);
  }
  made->names = detail::order_of_distinct(given_names, "feature name");
  for (Index& position : made->names) position = named_features[position];
  detail::check_groups(*this);
}

LIMPID_ENTRY
Schema Schema::named(const List<std::string>& names) {
  List<Feature> features(names.size());
  for (Index j = 0; j < names.size(); ++j) features[j].name = names[j];
  return Schema(std::move(features));
}

LIMPID_ENTRY
std::string Schema::name(Index feature) const {
  const std::string& given = (*this)[feature].name;
  return given.empty() ? detail::concat('f', feature) : given;
}

LIMPID_ENTRY
List<std::string> Schema::names(Index count) const {
  List<std::string> all;
  for (Index j = 0; j < count; ++j) all.push_back(name(j));
  return all;
}

LIMPID_ENTRY
Index Schema::find(std::string_view feature_name, Index count) const {
  const auto given_name = [&](Index j) { return std::string_view(features()[j].name); };
  Index found = detail::find_in_order(contents().names, given_name, feature_name);
  if (found < 0 && feature_name.starts_with('f')) {  // It may be the name made up for a nameless feature.
    std::from_chars(feature_name.data() + 1, feature_name.data() + feature_name.size(), found);
  }
  return found >= 0 && found < count && name(found) == feature_name ? found : -1;
}

LIMPID_ENTRY
Index Schema::index(std::string_view feature_name) const {
  const Index found = find(feature_name, size());
  if (found < 0) detail::fail("Schema", "there is no feature named '", feature_name, "'");
  return found;
}

LIMPID_ENTRY
Index Schema::find_label(Index feature, std::string_view label) const {
  if (feature < 0 || feature >= size()) return -1;
  const List<std::string>& labels = features()[feature].labels;
  const auto label_of = [&](Index position) { return std::string_view(labels[position]); };
  return detail::find_in_order(contents().labels[feature], label_of, label);
}

LIMPID_ENTRY
double Schema::code(Index feature, std::string_view label) const {
  if (const Index found = find_label(feature, label); found >= 0) return static_cast<double>(found);
  if ((*this)[feature].hashed) {
    const detail::text::HashedLabels<>& hashes = *contents().hashes[feature];
    if (const Index found = hashes.find(label).code; found >= 0) return static_cast<double>(found);
    if (label.empty() && (features()[feature].takes_missing || hashes.filler().word != nullptr)) {
      return detail::value_of_gap(*this, feature, hashes);
    }
  } else if (feature >= 0 && feature < size()) {
    const auto& keys = contents().keys[feature];
    const std::string key = detail::text::label_key(label);
    const auto first = std::partition_point(keys.begin(), keys.end(), [&](const auto& k) { return k.first < key; });
    const auto end = std::partition_point(first, keys.end(), [&](const auto& k) { return k.first == key; });
    if (end - first == 1) return static_cast<double>(first->second);
    if (end - first > 1) {
      detail::fail("Schema", "'", label, "' could be any of several labels of feature '", name(feature),
                   "'; spell it as in training");
    }
  }
  if ((*this)[feature].unseen == UnseenLabel::as_missing) return missing;
  if ((*this)[feature].unseen == UnseenLabel::as_other) return static_cast<double>(features()[feature].labels.size());
  detail::fail("Schema", "'", label, "' is not a label of feature '", name(feature), "'");
}

LIMPID_ENTRY
void Schema::require_known_labels(Index feature) const {
  if ((*this)[feature].labels_unknown) {
    detail::fail("Schema", "the model's file does not tell whether feature '", name(feature),
                 "' holds plain numbers or labels; give its labels in training order in a schema, or load the model "
                 "with `codes` if the table holds the very numbers that the model saw");
  }
}

LIMPID_ENTRY
Vector Schema::row(const List<NamedValue>& values) const {
  Vector row(size());
  List<int> times_given(size(), 0);
  for (const NamedValue& value : values) {
    const Index j = index(value.name);
    ++times_given[j];
    require_known_labels(j);
    if (value.is_label) {
      row[j] = code(j, value.label);
    } else if (features()[j].hashed && std::isnan(value.number)) {
      row[j] = detail::value_of_gap(*this, j, *contents().hashes[j]);
    } else {
      const bool is_plain = features()[j].labels.empty() || std::isnan(value.number);
      row[j] = is_plain ? value.number : code(j, detail::label_of_number(value, features()[j]));
    }
  }
  for (Index j = 0; j < size(); ++j) {
    if (times_given[j] != 1) {
      detail::fail("Schema", "feature '", name(j), "' is given ", times_given[j],
                   " times; give each once, as limpid::missing if it is unknown");
    }
  }
  return row;
}

}  // namespace limpid

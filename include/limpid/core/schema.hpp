#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/errors.hpp>
#include <limpid/core/types.hpp>
#include <string>
#include <string_view>

namespace limpid {

enum class Kind { continuous, integer, categorical };

enum class Direction { any, rising, falling };

/// What a label becomes that the model has not seen in training.
enum class UnseenLabel { error, as_missing };

struct Feature {
  std::string name{};
  Kind kind = Kind::continuous;
  List<std::string> labels{};  ///< Of a categorical feature: the data holds each label's position. May be empty.
  double lower = -infinity;
  double upper = infinity;
  double step = 0;  ///< Values are multiples of this; 0 for any value.
  UnseenLabel unseen = UnseenLabel::error;

  /// The model may have been trained on the positions of labels that look like numbers, and its file does not tell.
  /// Reading such a feature by name is refused until the caller's schema settles it.
  bool labels_unknown = false;

  bool operator==(const Feature&) const = default;
};

/// Columns that describe one thing.
struct Group {
  std::string name{};
  List<Index> features{};
  bool one_hot = false;  ///< Exactly one of the columns is 1 and the others are 0.

  bool operator==(const Group&) const = default;
};

struct FeaturePair {
  Index first = 0;
  Index second = 0;

  auto operator<=>(const FeaturePair&) const = default;
};

/// A feature's value, given by name as a number or as a category's label.
struct NamedValue {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  NamedValue(std::string_view feature, Number value) : name(feature), number(static_cast<double>(value)) {}
  NamedValue(std::string_view feature, std::string_view value) : name(feature), label(value), is_label(true) {}

  std::string name;
  double number = missing;
  std::string label;
  bool is_label = false;
};

/// Describes the features for every method. An empty schema stands for nameless continuous features.
class Schema {
 public:
  Schema() = default;

  /// @throws InvalidArgument if a name or label repeats, bounds are reversed, or a feature is in two groups.
  template <class = void>
  explicit Schema(List<Feature> features, List<Group> groups = {})
      : features_(std::move(features)), groups_(std::move(groups)) {
    for (Index j = 0; j < size(); ++j) {
      const Feature& feature = features_[j];
      if (!(feature.lower <= feature.upper && feature.step >= 0 && feature.step < infinity)) {
        detail::fail("Schema", "feature '", name(j), "' has bounds [", feature.lower, ", ", feature.upper,
                     "] and step ", feature.step);
      }
      if (!feature.labels.empty() && feature.kind != Kind::categorical) {
        detail::fail("Schema", "feature '", name(j), "' has labels, so its kind must be Kind::categorical");
      }
      if (!feature.name.empty()) names_.emplace_back(feature.name, j);
      Lookup& codes = codes_.emplace_back();
      for (const std::string& label : feature.labels) codes.emplace_back(label, codes.size());
      sort_distinct(codes, "label");
    }
    sort_distinct(names_, "feature name");
    check_groups();
  }

  /// Continuous features with these names.
  template <class = void>
  [[nodiscard]] static Schema named(const List<std::string>& names) {
    List<Feature> features;
    for (const std::string& name : names) features.push_back({.name = name});
    return Schema(std::move(features));
  }

  [[nodiscard]] Index size() const { return features_.size(); }
  [[nodiscard]] bool empty() const { return features_.empty(); }
  [[nodiscard]] bool has_names() const { return !names_.empty(); }
  [[nodiscard]] const List<Feature>& features() const { return features_; }
  [[nodiscard]] const List<Group>& groups() const { return groups_; }

  /// A plain continuous feature where the schema is empty.
  [[nodiscard]] const Feature& operator[](Index feature) const {
    static const Feature plain;
    return feature >= 0 && feature < size() ? features_[feature] : plain;
  }

  /// "f0", "f1", ... for a feature without a name.
  [[nodiscard]] std::string name(Index feature) const {
    return (*this)[feature].name.empty() ? detail::concat('f', feature) : (*this)[feature].name;
  }

  /// Of the first `count` features.
  [[nodiscard]] List<std::string> names(Index count) const {
    List<std::string> all;
    for (Index j = 0; j < count; ++j) all.push_back(name(j));
    return all;
  }

  /// @throws InvalidArgument if no feature has this name.
  [[nodiscard]] Index index(std::string_view feature_name) const {
    if (const Index found = find(names_, feature_name); found >= 0) return found;
    for (Index j = 0; j < size(); ++j) {
      if (name(j) == feature_name) return j;
    }
    detail::fail("Schema", "there is no feature named '", feature_name, "'");
  }

  /// The position of `label` among the feature's labels, or -1.
  [[nodiscard]] Index find_label(Index feature, std::string_view label) const {
    return feature >= 0 && feature < size() ? find(codes_[feature], label) : -1;
  }

  /// The number that stands for `label` in the data.
  /// @throws InvalidArgument if the label is unseen, unless the feature takes that as missing.
  [[nodiscard]] double code(Index feature, std::string_view label) const {
    if (const Index found = find_label(feature, label); found >= 0) return static_cast<double>(found);
    if ((*this)[feature].unseen == UnseenLabel::as_missing) return missing;
    detail::fail("Schema", "'", label, "' is not a label of feature '", name(feature), "'");
  }

  void require_known_labels(Index feature) const {
    if ((*this)[feature].labels_unknown) {
      detail::fail("Schema", "the model's file does not tell whether feature '", name(feature),
                   "' holds plain numbers or "
                   "labels; give its labels in training order in a schema, or an empty list for plain numbers");
    }
  }

  /// One row from named values, in any order: `schema.row({{"age", 31}, {"city", "Lyon"}, {"debt", missing}})`.
  /// For a feature with labels, a number is read as a label too.
  /// @throws InvalidArgument unless every feature is given exactly once.
  template <class = void>
  [[nodiscard]] Vector row(const List<NamedValue>& values) const {
    Vector row(size());
    List<int> given(size(), 0);
    for (const NamedValue& value : values) {
      const Index j = index(value.name);
      ++given[j];
      require_known_labels(j);
      if (value.is_label) {
        row[j] = code(j, value.label);
      } else {
        const bool is_plain = features_[j].labels.empty() || std::isnan(value.number);
        row[j] = is_plain ? value.number : code(j, number_label(value.number));
      }
    }
    for (Index j = 0; j < size(); ++j) {
      if (given[j] != 1) {
        detail::fail("Schema", "feature '", name(j), "' is given ", given[j],
                     " times; give each once, as limpid::missing if it is unknown");
      }
    }
    return row;
  }

  /// The label of a category that was a number in training: "3" for 3.0.
  [[nodiscard]] static std::string number_label(double number) {
    const bool is_whole = std::abs(number) < 1e18 && number == std::trunc(number);
    return is_whole ? detail::concat(static_cast<long long>(number)) : detail::concat(number);
  }

  bool operator==(const Schema& other) const { return features_ == other.features_ && groups_ == other.groups_; }

 private:
  using Lookup = List<std::pair<std::string, Index>>;  // Sorted by text.

  template <class = void>
  static void sort_distinct(Lookup& lookup, const char* what) {
    std::sort(lookup.begin(), lookup.end());
    for (Index i = 1; i < lookup.size(); ++i) {
      if (lookup[i].first == lookup[i - 1].first) {
        detail::fail("Schema", "the ", what, " '", lookup[i].first, "' repeats");
      }
    }
  }

  static Index find(const Lookup& lookup, std::string_view text) {
    const auto at =
        std::partition_point(lookup.begin(), lookup.end(), [&](const auto& item) { return item.first < text; });
    return at != lookup.end() && at->first == text ? at->second : -1;
  }

  template <class = void>
  void check_groups() const {
    List<int> memberships(size(), 0);
    for (const Group& group : groups_) {
      if (group.features.empty()) detail::fail("Schema", "group '", group.name, "' is empty");
      for (const Index j : group.features) {
        if (j < 0 || j >= size()) {
          detail::fail("Schema", "group '", group.name, "' names feature ", j, " but there are ", size(), " features");
        }
        if (++memberships[j] > 1) detail::fail("Schema", "feature '", name(j), "' is in more than one group");
      }
    }
  }

  List<Feature> features_;
  List<Group> groups_;
  Lookup names_;
  List<Lookup> codes_;
};

namespace detail {

/// The feature's description, with a name even where the schema has none.
[[nodiscard]] inline Feature described(const Schema& schema, Index feature) {
  Feature copy = schema[feature];
  copy.name = schema.name(feature);
  return copy;
}

inline void require_pair(const char* function, FeaturePair pair, Index features) {
  checked_index(function, "feature", pair.first, features);
  checked_index(function, "feature", pair.second, features);
  if (pair.first == pair.second) fail(function, "a pair needs two different features, not ", pair.first, " twice");
}

inline void require_schema_fits(const char* function, const Schema& schema, Index features) {
  if (!schema.empty() && schema.size() != features) {
    fail(function, "the schema describes ", schema.size(), " features but there are ", features);
  }
}

}  // namespace detail
}  // namespace limpid

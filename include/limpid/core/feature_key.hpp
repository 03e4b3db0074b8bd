#pragma once
#include <compare>
#include <limpid/core/types.hpp>
#include <limpid/detail/checks.hpp>
#include <string>
#include <string_view>

// Wherever a method, an option or a result asks for a feature, it takes its column number or its name.
namespace limpid {

/// A feature, given by its column number or by its name in the schema: `2` or `"age"`.
class FeatureKey {
 public:
  /// Stands for column 0.
  FeatureKey() = default;

  template <class Number>
    requires std::is_integral_v<Number> || (std::is_enum_v<Number> && std::is_convertible_v<Number, Index>)
  FeatureKey(Number column) : column_(static_cast<Index>(column)) {}

  FeatureKey(std::string name) : name_(std::move(name)), is_name_(true) {}
  FeatureKey(std::string_view name) : FeatureKey(std::string(name)) {}
  FeatureKey(const char* name) : FeatureKey(std::string(name)) {}

  /// Returns whether the feature was given by name, and so needs a schema to be found.
  [[nodiscard]] bool is_name() const { return is_name_; }

  /// Returns the name, which is empty if the feature was given by number.
  [[nodiscard]] std::string name() const { return name_; }

  /// Returns the column number.
  /// @throws InvalidArgument if the feature was given by name.
  operator Index() const {
    if (is_name_) detail::fail("FeatureKey", "'", name_, "' is a name; Schema::index gives its column number");
    return column_;
  }

 private:
  Index column_ = 0;
  std::string name_;
  bool is_name_ = false;
};

/// Two column numbers, as results hold them.
struct FeaturePair {
  Index first = 0;   ///< Pairs sort by this one.
  Index second = 0;  ///< It need not be the higher number.

  auto operator<=>(const FeaturePair&) const = default;
};

/// Two features as a caller gives them: `{2, 5}`, `{"age", "income"}` or a `FeaturePair`.
struct PairKey {
  /// Keeps the order in which the two are given.
  PairKey(FeatureKey one, FeatureKey other) : first(std::move(one)), second(std::move(other)) {}
  PairKey(FeaturePair columns) : first(columns.first), second(columns.second) {}

  FeatureKey first;   ///< In a `Surface`, its grid gives the rows.
  FeatureKey second;  ///< Its grid gives the columns.
};

/// A list of keys, from braces or from any container of numbers, names or pairs.
template <class Key>
class KeyList : public List<Key> {
 public:
  KeyList() = default;

  /// Copies the keys. A string does not count as a container of them, so one name needs braces too.
  KeyList(std::initializer_list<Key> keys) : List<Key>(keys) {}

  template <class Container>
    requires std::convertible_to<const typename Container::value_type&, Key> &&
             (!std::same_as<typename Container::value_type, char>)
  KeyList(const Container& keys) : List<Key>(keys.begin(), keys.end()) {}
};

/// Features by number or by name, in any mixture: `{0, "age"}`. The name of a group stands for all of its columns.
using FeatureList = KeyList<FeatureKey>;

/// Pairs of features: `{{0, 1}, {"age", "income"}}`.
using PairList = KeyList<PairKey>;

}  // namespace limpid

#pragma once
#include <cmath>
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace limpid::detail::text {
LIMPID_DEFERRED
class HashedLabels;
}  // namespace limpid::detail::text

namespace limpid {

/// Which values a feature can take.
enum class Kind {
  continuous,   ///< Any number within its bounds, and on its steps if it has some.
  integer,      ///< Methods that invent values keep to whole numbers.
  categorical,  ///< The values are codes from 0, in no order.
};

/// Which way a value goes, or may go.
enum class Direction {
  any,      ///< Either way. As an option it sets no limit, or leaves the way to be found out.
  rising,   ///< Toward larger numbers, or toward a category's later codes.
  falling,  ///< Toward smaller ones.
};

/// What a label becomes that the model has not seen in training.
enum class UnseenLabel {
  error,       ///< It is refused by name.
  as_missing,  ///< NaN, as if the cell were empty.
  as_other,    ///< The code after the last label. The model takes every code from there on as unseen.
};

/// What is known about one column of the data.
struct Feature {
  std::string name{};            ///< No two may be the same. Without one, column 2 is called "f2".
  Kind kind = Kind::continuous;  ///< A feature with `labels` must be categorical.
  List<std::string> labels{};    ///< The data of a categorical feature holds positions in this list. It may be empty.
  double lower = -infinity;      ///< LIME and counterfactuals invent no value below this.
  double upper = infinity;       ///< They invent none above this.
  double step = 0;               ///< Values are multiples of this; 0 allows any value.
  UnseenLabel unseen = UnseenLabel::error;  ///< What a text that is not among `labels` is read as.
  /// A loader sets this where a model's file does not tell whether the feature holds plain numbers or the codes of
  /// labels that look like numbers. Reading it by name is refused until the caller's schema settles that.
  bool labels_unknown = false;
  bool ordered = false;  ///< The codes of a categorical feature rise in a meaningful order, as grades do.
  /// A value such as -999 that stands for "missing" in this column, and is no point on its scale.
  std::optional<double> missing_value{};
  /// The model knows the labels only by CatBoost's hashes. Until its word is known, a label is a stand-in such as
  /// "(label #2083200611)". The word has its code all the same, and a table's schema has the words that the table
  /// holds.
  bool hashed = false;
  /// A step fills the gaps of a `hashed` feature, so an empty cell or NA is missing. Otherwise it is a label, or
  /// stands for the model's one word for a gap, such as "missing".
  bool takes_missing = false;
  /// The way in which the prediction is expected to go as the feature rises; of two classes, that of the second. The
  /// report checks it.
  Direction monotone = Direction::any;
  bool sensitive = false;  ///< It is a characteristic such as sex or age, which the report flags wherever it counts.

  bool operator==(const Feature&) const = default;
};

/// Columns that describe one thing.
struct Group {
  std::string name{};      ///< Results call a nameless group by its features' names, joined with " + ".
  List<Index> features{};  ///< The numbers of its columns.
  bool one_hot = false;    ///< Each column is a level: one is 1 and the others are 0, unless a level was dropped.
  /// The name of the level of a one-hot group that has no column, and is written as all zeros. If this is empty, the
  /// group has such a level only if the data has such a row.
  std::string dropped_level{};

  bool operator==(const Group&) const = default;
};

/// A feature's value for `Schema::row`, given by name as a number or as a category's label.
struct NamedValue {
  /// Keeps copies of the feature's name and of the value.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  NamedValue(std::string_view feature, Number value) : name(feature), number(static_cast<double>(value)) {
    // A label may be an integer that is too long for a double.
    if constexpr (std::is_integral_v<Number>) label = detail::concat(+value);
  }
  NamedValue(std::string_view feature, std::string_view value) : name(feature), label(value), is_label(true) {}

  std::string name;         ///< It must be spelled as in the schema.
  double number = missing;  ///< It is NaN if a text was given.
  std::string label;        ///< The text that was given, or all the digits of a whole number.
  bool is_label = false;    ///< A text was given, and not a number.
};

/// Describes the features for every method, in the order of the data's columns. An empty schema stands for any number
/// of nameless continuous features. A schema never changes, so copies are cheap and share their contents.
class Schema {
 public:
  Schema() = default;

  /// Checks the features and the groups, and sorts their names and labels for quick look-up.
  /// @throws InvalidArgument if a feature's name or label repeats, bounds are reversed, a step is negative, a feature
  /// has labels but is not categorical, a group is empty or has an unknown column, or a feature is in two groups. Also
  /// if `ordered`, `missing_value` or `dropped_level` does not fit the feature or the group that has it.
  LIMPID_ENTRY
  explicit Schema(List<Feature> features, List<Group> groups = {});

  /// Returns a schema of continuous features with these names.
  LIMPID_ENTRY
  [[nodiscard]] static Schema named(const List<std::string>& names);

  /// Returns how many features it describes.
  [[nodiscard]] Index size() const { return features().size(); }

  /// Returns whether it describes none, and so fits any data.
  [[nodiscard]] bool empty() const { return size() == 0; }

  /// Returns whether at least one feature has a name of its own.
  [[nodiscard]] bool has_names() const { return !contents().names.empty(); }

  /// Returns one for each column. A temporary schema returns a copy, since a reference would dangle.
  [[nodiscard]] const List<Feature>& features() const& { return contents().features; }
  [[nodiscard]] List<Feature> features() const&& { return contents().features; }

  /// Returns the groups in the same way. No column is in two of them.
  [[nodiscard]] const List<Group>& groups() const& { return contents().groups; }
  [[nodiscard]] List<Group> groups() const&& { return contents().groups; }

  /// Returns one feature, or a plain continuous one where the schema has none.
  [[nodiscard]] const Feature& operator[](Index feature) const& {
    return feature >= 0 && feature < size() ? features()[feature] : plain;
  }
  [[nodiscard]] Feature operator[](Index feature) const&& { return (*this)[feature]; }

  /// Returns the feature's name, or "f0", "f1" and so on where it has none.
  LIMPID_ENTRY
  [[nodiscard]] std::string name(Index feature) const;

  /// Returns the names of the first `count` features.
  LIMPID_ENTRY
  [[nodiscard]] List<std::string> names(Index count) const;

  /// Returns the column of the feature with this name.
  /// @throws InvalidArgument if there is none.
  LIMPID_ENTRY
  [[nodiscard]] Index index(std::string_view feature_name) const;

  /// Returns the column among the first `count` that has this name, or -1. A nameless column 2 answers to "f2".
  LIMPID_ENTRY
  [[nodiscard]] Index find(std::string_view feature_name, Index count) const;

  /// Returns the position of `label`, in this exact spelling, among the feature's labels, or -1.
  LIMPID_ENTRY
  [[nodiscard]] Index find_label(Index feature, std::string_view label) const;

  /// Returns the number that stands for `label` in the data. An exact spelling wins. Otherwise letter case, stray
  /// spaces, the form of accents and a date's time of midnight do not count, and "1.0" is "1".
  /// For a `hashed` feature, letter case and accents count.
  /// @throws InvalidArgument if it could be several labels, or is unseen and the feature takes no such label.
  LIMPID_ENTRY
  [[nodiscard]] double code(Index feature, std::string_view label) const;

  /// Checks that the feature's values can be read from text without a guess.
  /// @throws InvalidArgument if the feature's `labels_unknown` is set.
  LIMPID_ENTRY
  void require_known_labels(Index feature) const;

  /// Makes one row from named values, in any order: `schema.row({{"age", 31}, {"city", "Lyon"}, {"debt", missing}})`.
  /// For a feature with labels, a number is read as a label too. For a `hashed` one, `missing` is the model's word for
  /// a gap.
  /// @throws InvalidArgument unless every feature is given exactly once; also for an unknown name, for a gap whose word
  /// is in doubt, and as `code` and `require_known_labels` do.
  LIMPID_ENTRY
  [[nodiscard]] Vector row(const List<NamedValue>& values) const;

  /// Returns the label of a category that was a number in training: "3" for 3.0.
  [[nodiscard]] static std::string number_label(double number) { return detail::number_text(number); }

  /// Compares the features and the groups, in their order.
  bool operator==(const Schema& other) const { return features() == other.features() && groups() == other.groups(); }

 private:
  struct Contents {
    List<Feature> features;
    List<Group> groups;
    List<Index> names;                               // The features that have a name, in the order of their names.
    List<List<Index>> labels;                        // Each feature's codes, in the order of their labels.
    List<List<std::pair<std::string, Index>>> keys;  // Each feature's loosely spelled labels, sorted, with their codes.
    List<std::shared_ptr<const detail::text::HashedLabels<>>> hashes;  // Null but for hashed features.
  };

  // These are not local to their functions, whose first call would take a lock that a forked child could inherit.
  static inline const Contents nothing{};
  static inline const Feature plain{};

  [[nodiscard]] const Contents& contents() const { return contents_ ? *contents_ : nothing; }

  std::shared_ptr<const Contents> contents_;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/schema_impl.hpp>
#endif

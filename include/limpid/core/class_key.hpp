#pragma once
#include <limpid/core/types.hpp>
#include <string>
#include <string_view>

namespace limpid {

/// A class, given by its position from 0 or by its label: `1` or `"bad"`. A label that is a number is given as a text,
/// so of the classes 1, 2 and 3, `"3"` and `2` are the same. `OutputRules::find_class` looks it up.
class ClassKey {
 public:
  /// Takes a whole number or a plain enumerator as a position, and any text as a label.
  template <class Number>
    requires std::is_integral_v<Number> || (std::is_enum_v<Number> && std::is_convertible_v<Number, Index>)
  ClassKey(Number position) : position_(static_cast<Index>(position)) {}

  ClassKey(std::string label) : label_(std::move(label)), is_label_(true) {}
  ClassKey(std::string_view label) : ClassKey(std::string(label)) {}
  ClassKey(const char* label) : ClassKey(std::string(label)) {}

  /// Returns whether the class was given by label, and not by position.
  [[nodiscard]] bool is_label() const { return is_label_; }

  /// Returns the label, which is empty if the class was given by position.
  [[nodiscard]] std::string label() const { return label_; }

  /// Returns the position, which is 0 if the class was given by label.
  [[nodiscard]] Index position() const { return position_; }

  bool operator==(const ClassKey&) const = default;

 private:
  Index position_ = 0;
  std::string label_;
  bool is_label_ = false;
};

}  // namespace limpid

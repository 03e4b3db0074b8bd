#pragma once
#include <limpid/detail/onnx/session.hpp>
#include <limpid/detail/text/name_index.hpp>

// The converters make identifiers of names. They write "_" for each character that they do not allow, put "_" before a
// leading digit, and add 1, 2, ... to a name that is taken. They differ in what they allow beyond ASCII's letters and
// digits: skl2onnx keeps "+" and the letters of all scripts, and onnxmltools keeps nothing.
namespace limpid::detail::onnx {

[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Returns the characters of a name, after the "_" that a leading digit gets.
[[nodiscard]] inline List<std::string> characters_of(std::string_view name) {
  List<std::string> characters;
  if (!name.empty() && is_digit(name[0])) characters.emplace_back("_");
  for (const char c : name) {
    if (characters.empty() || !text::continues_a_character(c)) characters.emplace_back();
    characters.back() += c;
  }
  return characters;
}

/// Returns the name as the strictest converter writes it, which is the same for a name and for all its conversions.
[[nodiscard]] inline std::string identifier_of(std::string_view name) {
  std::string identifier;
  for (const std::string& character : characters_of(name)) {
    const char c = character[0];
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    identifier += is_letter || is_digit(c) ? c : '_';
  }
  return identifier;
}

/// Returns whether every character that the input has kept is the column's. Their identifiers must be equal.
[[nodiscard]] inline bool could_become(std::string_view column, std::string_view input) {
  const List<std::string> before = characters_of(column);
  const List<std::string> after = characters_of(input);
  const auto fits = [](const std::string& was, const std::string& is) { return is == was || is == "_"; };
  return std::equal(before.begin(), before.end(), after.begin(), after.end(), fits);
}

/// Finds the column of a table that an input was made from.
class ColumnFinder {
 public:
  ColumnFinder(const Schema& table, const List<Port>& inputs) : names_(table.names(table.size())), loosely_(names_) {
    for (Index j = 0; j < names_.size(); ++j) by_identifier_[identifier_of(names_[j])].push_back(j);
    for (Index i = 0; i < inputs.size(); ++i) inputs_.add(inputs[i].name, i);
  }

  /// Returns the column's position, or `text::absent`.
  /// @throws InvalidArgument if it could be several.
  [[nodiscard]] Index find(const std::string& input) const {
    List<Index> fitting;
    if (const auto alike = by_identifier_.find(identifier_of(input)); alike != by_identifier_.end()) {
      fitting = alike->second;
      std::erase_if(fitting, [&](Index j) { return !could_become(names_[j], input); });
    }
    if (fitting.size() == 1) return fitting[0];
    const Index found = loosely_.find(input);
    if (fitting.empty() && found != text::ambiguous) return found;
    // With a numbered namesake among the inputs, even the exact name may have gone to another column.
    const bool has_namesake = inputs_.find(input + '1') != text::absent;
    if (found >= 0 && names_[found] == input && !has_namesake) return found;
    fail(function, "the input ", files::in_quotes(input),
         " could be any of several columns of the schema; give each the very name of its input");
  }

 private:
  List<std::string> names_;
  text::NameIndex loosely_;
  std::unordered_map<std::string, List<Index>> by_identifier_;
  text::Positions inputs_;
};

}  // namespace limpid::detail::onnx

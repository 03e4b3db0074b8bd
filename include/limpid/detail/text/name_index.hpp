#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/text/accents.hpp>
#include <unordered_map>

// Finds a name as it is spelled, or as a tool or a typist may have changed it.
namespace limpid::detail::text {

/// A look-up returns one of these in place of a position.
inline constexpr Index absent = -1;
inline constexpr Index ambiguous = -2;

/// NumPy's `savetxt` writes this in front of the header, and so of the first column's name.
inline constexpr std::string_view numpy_header_mark = "# ";

/// Maps texts to positions.
class Positions {
 public:
  /// A text that is added twice becomes `ambiguous`.
  LIMPID_DEFERRED
  void add(const std::string& text, Index position) {
    const auto [entry, is_new] = positions_.try_emplace(text, position);
    if (!is_new) entry->second = ambiguous;
  }

  /// Returns the position, `absent` or `ambiguous`.
  LIMPID_DEFERRED
  [[nodiscard]] Index find(const std::string& text) const {
    const auto entry = positions_.find(text);
    return entry == positions_.end() ? absent : entry->second;
  }

 private:
  std::unordered_map<std::string, Index> positions_;
};

/// Returns a name without what tools and typists change: letter case, the form of accents, outer spaces, NumPy's mark,
/// and which of space, "_", "." or a line break parts its words.
LIMPID_DEFERRED
[[nodiscard]] std::string loose_name(std::string_view name) {
  name = trimmed(name);
  if (take_prefix(name, numpy_header_mark)) name = trimmed(name);
  std::string loose;
  for (const char c : folded(name)) {
    if (c == '\r') continue;
    const bool parts_words = is_space(c) || c == '_' || c == '.';
    if (!parts_words) {
      loose += c;
    } else if (!loose.ends_with(' ')) {
      loose += ' ';
    }
  }
  return loose;
}

/// Looks names up as they are spelled, and then by their `loose_name`.
class NameIndex {
 public:
  LIMPID_DEFERRED
  explicit NameIndex(const List<std::string>& names) {
    for (Index i = 0; i < names.size(); ++i) {
      exact_.add(names[i], i);
      loose_.add(loose_name(names[i]), i);
    }
  }

  LIMPID_DEFERRED
  explicit NameIndex(const Schema& schema) : NameIndex(schema.names(schema.size())) {}

  /// Returns the name's position, `absent` or `ambiguous`.
  LIMPID_DEFERRED
  [[nodiscard]] Index find(const std::string& name) const {
    const Index exact = exact_.find(name);
    return exact != absent ? exact : loose_.find(loose_name(name));
  }

 private:
  Positions exact_;
  Positions loose_;
};

}  // namespace limpid::detail::text

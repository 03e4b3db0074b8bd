#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/detail/text/strings.hpp>
#include <unordered_map>

namespace limpid::detail::text {

/// A name without what tools and typists change: case, outer spaces, NumPy's "# ", and "_" or "." for a space.
[[nodiscard]] inline std::string loose_name(std::string_view name) {
  name = trimmed(name);
  std::string loose = lower_case(name.starts_with("# ") ? trimmed(name.substr(2)) : name);
  std::replace_if(
      loose.begin(), loose.end(), [](char c) { return c == '_' || c == '.' || c == '\n' || c == '\t'; }, ' ');
  std::erase(loose, '\r');
  loose.erase(std::unique(loose.begin(), loose.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
              loose.end());
  return loose;
}

/// Looks names up as they are spelled, and then loosely.
class NameIndex {
 public:
  static constexpr Index absent = -1;
  static constexpr Index ambiguous = -2;

  explicit NameIndex(const List<std::string>& names) {
    for (Index i = 0; i < names.size(); ++i) {
      for (const auto& [entry, is_new] : {exact_.emplace(names[i], i), loose_.emplace(loose_name(names[i]), i)}) {
        if (!is_new) entry->second = ambiguous;
      }
    }
  }

  explicit NameIndex(const Schema& schema) : NameIndex(schema.names(schema.size())) {}

  [[nodiscard]] Index find(const std::string& name) const {
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = loose_.find(loose_name(name));
    return found == loose_.end() ? absent : found->second;
  }

 private:
  std::unordered_map<std::string, Index> exact_;
  std::unordered_map<std::string, Index> loose_;
};

}  // namespace limpid::detail::text

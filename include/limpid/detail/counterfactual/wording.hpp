#pragma once
#include <limpid/detail/concat.hpp>
#include <limpid/local/counterfactual.hpp>

// An answer's changes as people read them.
namespace limpid::detail::counterfactual {

[[nodiscard]] inline const char* verb_of(const Change& change) {
  if (!change.is_number) return "changes";
  return change.to > change.from ? "rises" : "falls";
}

/// Returns "debt falls from 900 to 400 and city changes from Graz to Lyon".
LIMPID_DEFERRED
[[nodiscard]] std::string changes_text(const List<Change>& changes) {
  std::string text;
  for (Index i = 0; i < changes.size(); ++i) {
    const Change& one = changes[i];
    const bool is_last = i + 1 == changes.size();
    if (i > 0) text += is_last ? " and " : ", ";
    text += concat(one.name, ' ', verb_of(one), " from ", one.from_text, " to ", one.to_text);
  }
  return text;
}

}  // namespace limpid::detail::counterfactual

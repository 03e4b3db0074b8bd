#pragma once
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/results/about.hpp>

namespace limpid::detail::svg {

/// Returns text that stays text in an element or an attribute of SVG or HTML. Every name, label and title passes
/// through here on its way into a document. Control characters and broken UTF-8 are replaced, since XML forbids them.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : results::printable(json::valid_utf8(text))) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += c;
    }
  }
  return out;
}

}  // namespace limpid::detail::svg

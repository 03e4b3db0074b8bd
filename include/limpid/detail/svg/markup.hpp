#pragma once
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/results/sheet.hpp>

namespace limpid::detail::svg {

/// Text for HTML or SVG, in an element or an attribute. Control characters and broken UTF-8, which XML forbids, go too.
[[nodiscard]] inline std::string escaped(std::string_view text) {
  std::string out;
  for (const char c :
       results::printable(json::is_utf8(text) ? std::string(text)
                                              : nlohmann::json::parse(json::json_string(text)).get<std::string>())) {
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

[[nodiscard]] inline std::string html_table(const results::Sheet& sheet) {
  if (sheet.rows.empty()) return "";
  const auto element = [&](const char* tag, Index column, const std::string& text) {
    const bool has_numbers = std::any_of(sheet.rows.begin(), sheet.rows.end(), [&](const List<results::Cell>& row) {
      return column < row.size() && row[column].number;
    });
    return concat('<', tag, has_numbers ? " class=\"number\">" : ">", escaped(text), "</", tag, '>');
  };
  std::string html = "<table><tr>";
  for (Index c = 0; c < sheet.header.size(); ++c) html += element("th", c, sheet.header[c]);
  for (const List<results::Cell>& row : sheet.rows) {
    html += "</tr>\n<tr>";
    for (Index c = 0; c < row.size(); ++c) html += element("td", c, row[c].text);
  }
  return html + "</tr></table>\n";
}

}  // namespace limpid::detail::svg

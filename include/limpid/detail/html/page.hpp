#pragma once
#include <limpid/core/about.hpp>
#include <limpid/detail/results/about.hpp>
#include <limpid/detail/svg/markup.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/report/sheet.hpp>

// How an HTML page is made. Each function here takes plain text or a table, escapes it, and returns markup, which the
// caller joins. An SVG document from `limpid::plot` is such markup as it is. A *part* is a titled section of the page,
// with a link at the top. validation_report_impl.hpp says which parts a `ValidationReport` has.
namespace limpid::detail::html {

/// The content security policy makes a browser refuse any script and any load, should one ever slip into the page.
inline constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #222; background: white; max-width: 720px; margin: 32px auto; padding: 0 16px; overflow-wrap: anywhere; }
h1 { line-height: 1.2; } h2 { margin-top: 40px; border-bottom: 2px solid #0072b2; } h3 { margin: 28px 0 0; } h4 { margin: 20px 0 0; }
nav a { color: #0072b2; margin-right: 16px; display: inline-block; }
svg { display: block; max-width: 100%; height: auto; margin: 16px 0; outline: 1px solid #e4e4e4; break-inside: avoid; }
table { border-collapse: collapse; margin: 12px 0; font-size: 14px; }
th, td { text-align: left; padding: 3px 20px 3px 0; border-bottom: 1px solid #e4e4e4; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.method { color: #666; font-size: 12px; margin: 2px 0; }
</style>)";

/// Returns an element that holds only text. `style` is one of the classes in `head`, or empty.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string element(const char* tag, std::string_view text, std::string_view style = "") {
  const std::string attribute = style.empty() ? "" : concat(" class=\"", style, '"');
  return concat('<', tag, attribute, '>', svg::escaped(text), "</", tag, '>');
}

LIMPID_DEFERRED
[[nodiscard]] std::string paragraph(std::string_view text) { return element("p", text) + '\n'; }

/// Returns a table with a row for each name and its value, or nothing if there are none.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string table(const List<Setting>& settings) {
  if (settings.empty()) return "";
  std::string markup = "<table>";
  for (const Setting& setting : settings) {
    const std::string value = results::shown_value(setting);
    markup += concat("<tr>", element("th", setting.name), element("td", value), "</tr>\n");
  }
  return markup + "</table>\n";
}

/// Returns a result's table, or nothing if it has no rows. A column with any number in it is aligned to the right.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string table(const Sheet& sheet) {
  if (sheet.rows.empty()) return "";
  const auto style_of = [&](Index column) {
    const auto has_number = [&](const List<Cell>& row) { return column < row.size() && row[column].number; };
    return std::any_of(sheet.rows.begin(), sheet.rows.end(), has_number) ? "number" : "";
  };
  std::string markup = "<table><tr>";
  for (Index c = 0; c < sheet.header.size(); ++c) markup += element("th", sheet.header[c], style_of(c));
  for (const List<Cell>& row : sheet.rows) {
    markup += "</tr>\n<tr>";
    for (Index c = 0; c < row.size(); ++c) markup += element("td", row[c].text, style_of(c));
  }
  return markup + "</tr></table>\n";
}

struct Part {
  const char* title;
  std::string markup;  ///< If it is empty, the part is left out.
};

/// Returns a whole page: the title, a link to each part, the `opening` markup, and the parts. A part's address depends
/// on its place in the list alone, so that a link to it holds whichever others are left out.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string page(std::string_view title, const std::string& opening,
                                           std::initializer_list<Part> parts) {
  std::string links;
  std::string sections;
  Index place = 0;
  for (const Part& part : parts) {
    const std::string id = concat("part-", place++);
    if (part.markup.empty()) continue;
    links += concat("<a href=\"#", id, "\">", svg::escaped(part.title), "</a>");
    sections += concat("<section id=\"", id, "\">", element("h2", part.title), '\n', part.markup, "</section>\n");
  }
  return concat(head, element("title", title), "</head>\n<body>", element("h1", title), "\n<nav>", links, "</nav>\n",
                opening, sections, "</body></html>\n");
}

}  // namespace limpid::detail::html

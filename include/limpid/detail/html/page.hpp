#pragma once
#include <limpid/detail/html/script.hpp>
#include <limpid/detail/html/style.hpp>
#include <limpid/detail/html/table.hpp>

// How the report's page is made. A *part* is a titled section of it, with a link at the top.
//
//   markup.hpp, table.hpp       The pieces, which escape all text.
//   style.hpp, script.hpp       How they look, and what a click does.
//   *_part.hpp                  Each returns the markup of one part, or nothing if the report has no results for it.
//   validation_report_impl.hpp  Puts the parts in order.
namespace limpid::detail::html {

struct Part {
  const char* title;
  const char* id;
  std::string markup;  ///< If it is empty, the part is left out.
};

/// Returns a whole page: a link to each part, the title, the `opening` markup, and the parts. Its content security
/// policy makes a browser refuse any load and any other script, should one ever slip into the page.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string page(std::string_view title, const std::string& opening,
                                           const List<Part>& parts) {
  std::string links = link("summary", "Summary");
  std::string sections;
  for (const Part& part : parts) {
    if (part.markup.empty()) continue;
    links += link(part.id, part.title);
    sections += around("section", element("h2", part.title) + '\n' + part.markup, "", part.id) + '\n';
  }
  return concat(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-)",
                script_hash, "'\">\n", around("style", style_sheet), element("title", title), "</head>\n<body>",
                around("nav", links), '\n', around("header", element("h1", title) + '\n' + opening, "", "summary"),
                '\n', sections, around("script", script), "</body></html>\n");
}

}  // namespace limpid::detail::html

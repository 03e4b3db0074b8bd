#pragma once
#include <limpid/detail/html/style.hpp>
#include <limpid/detail/html/table.hpp>

// How the report's page is made. A *part* is a titled section of it, with a link at the top.
namespace limpid::detail::html {

struct Part {
  const char* title;
  const char* id;
  std::string markup;  ///< If it is empty, the part is left out.
};

/// Returns a whole page: the title, a link to each part, the `opening` markup, and the parts.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string page(std::string_view title, const std::string& opening,
                                           std::initializer_list<Part> parts) {
  std::string links;
  std::string sections;
  for (const Part& part : parts) {
    if (part.markup.empty()) continue;
    links += link(part.id, part.title);
    sections += around("section", element("h2", part.title) + '\n' + part.markup, "", part.id) + '\n';
  }
  return concat(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)",
                around("style", style_sheet), element("title", title), "</head>\n<body>", around("nav", links),
                element("h1", title), '\n', opening, sections, "</body></html>\n");
}

}  // namespace limpid::detail::html

#pragma once
#include <limpid/core/about.hpp>
#include <limpid/detail/results/about.hpp>
#include <limpid/detail/svg/markup.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/report/sheet.hpp>

// The pieces that the report is made of. A parameter named `text` is plain text, which is escaped here. One named
// `markup` comes from these functions or from `limpid::plot`. A `style` is a class of style.hpp, and an `id` is ours,
// never the user's. page.hpp says how the pieces make a page.
namespace limpid::detail::html {

/// Returns an element around some markup.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string around(const char* tag, std::string_view markup, std::string_view style = "",
                                             std::string_view id = "") {
  const auto attribute = [](const char* name, std::string_view value) {
    return value.empty() ? "" : concat(' ', name, "=\"", value, '"');
  };
  return concat('<', tag, attribute("class", style), attribute("id", id), '>', markup, "</", tag, '>');
}

/// Returns an element that holds only text.
LIMPID_DEFERRED
[[nodiscard]] std::string element(const char* tag, std::string_view text, std::string_view style = "",
                                  std::string_view id = "") {
  return around(tag, svg::escaped(text), style, id);
}

LIMPID_DEFERRED
[[nodiscard]] std::string paragraph(std::string_view text) { return text.empty() ? "" : element("p", text) + '\n'; }

/// Returns the sentence that a part or a case opens with, in larger type.
LIMPID_DEFERRED
[[nodiscard]] std::string lead(std::string_view text) { return element("p", text, "lead") + '\n'; }

/// Returns small grey type, for how to read something or how it was made.
LIMPID_DEFERRED
[[nodiscard]] std::string note(std::string_view text) { return text.empty() ? "" : element("p", text, "note") + '\n'; }

/// Returns a heading within a part, which a finding can link to by its `id`.
LIMPID_DEFERRED
[[nodiscard]] std::string heading(std::string_view text, std::string_view id = "") {
  return element("h3", text, "", id) + '\n';
}

LIMPID_DEFERRED
[[nodiscard]] std::string link(std::string_view id, std::string_view text) {
  return concat("<a href=\"#", id, "\">", svg::escaped(text), "</a>");
}

/// Returns the `id` of the panel of the feature or the group that begins with this column.
LIMPID_DEFERRED
[[nodiscard]] std::string feature_id(Index column) { return concat("feature-", column); }

/// Returns a small label beside a name, such as "sensitive".
LIMPID_DEFERRED
[[nodiscard]] std::string badge(std::string_view text) { return ' ' + element("span", text, "badge"); }

/// Returns a row of large figures, each over its name.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string tiles(const List<Setting>& figures) {
  std::string markup;
  for (const Setting& figure : figures) {
    markup += around("div", element("b", results::shown_value(figure)) + element("span", figure.name));
  }
  return markup.empty() ? "" : around("div", markup, "tiles") + '\n';
}

/// How many pictures or tables stand side by side on a desktop. On a phone each has the whole width.
enum class Across { one, two, three, four };

/// Returns the options of a plot that has its own size in such a row. Its part states the method.
[[nodiscard]] inline PlotOptions sized(Across across, PlotOptions options = {}) {
  constexpr std::array<double, 4> widths{1160, 570, 372, 320};
  options.width = widths[static_cast<std::size_t>(across)];
  options.notes = false;
  return options;
}

/// Returns pictures, tables or other blocks side by side. Empty ones are left out.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string side_by_side(Across across, const List<std::string>& blocks) {
  constexpr std::array styles{"across one", "across two", "across three", "across four"};
  std::string markup;
  for (const std::string& block : blocks) markup += block.empty() ? "" : around("div", block) + '\n';
  return markup.empty() ? "" : around("div", markup, styles[static_cast<std::size_t>(across)]) + '\n';
}

}  // namespace limpid::detail::html

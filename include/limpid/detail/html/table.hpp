#pragma once
#include <limpid/detail/html/markup.hpp>

// Tables. markup.hpp says which parameters are escaped.
namespace limpid::detail::html {

/// One cell of a table.
struct Entry {
  Entry(const Cell& cell) : markup(svg::escaped(cell.text)), number(cell.number) {}

  /// Takes finished markup. A `value` aligns the column to the right, and is what the cell is sorted by.
  explicit Entry(std::string finished, std::optional<double> value) : markup(std::move(finished)), number(value) {}

  std::string markup;
  std::optional<double> number;
};

/// Returns a number over a bar that is `share` of the cell long, from -1 to 1. A negative one has the other colour.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Entry with_bar(const Cell& cell, double share) {
  if (!(std::abs(share) > 0)) return cell;
  const Index percent = std::lround(100 * std::min(1.0, std::abs(share)));
  return Entry(concat("<span class=\"bar", share < 0 ? " down" : "", "\" style=\"--share:", percent, "%\">",
                      svg::escaped(cell.text), "</span>"),
               cell.number);
}

struct Table {
  List<std::string> header{};  ///< Plain text.
  List<List<Entry>> rows{};
  bool is_sortable = false;  ///< The page's script then sorts it by the column whose head is clicked.
};

/// Returns a table, or nothing if it has no rows. A column with any number in it is aligned to the right. Where the
/// table is too wide, it scrolls sideways.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string table(const Table& content) {
  if (content.rows.empty()) return "";
  List<const char*> styles;
  std::string head;
  for (Index c = 0; c < content.header.size(); ++c) {
    const auto has_number = [&](const List<Entry>& row) { return c < row.size() && row[c].number; };
    styles.push_back(std::any_of(content.rows.begin(), content.rows.end(), has_number) ? "n" : "");
    head += element("th", content.header[c], styles[c]);
  }
  std::string body;
  for (const List<Entry>& row : content.rows) {
    body += "<tr>";
    for (Index c = 0; c < row.size(); ++c) {
      if (content.is_sortable && row[c].number && std::isfinite(*row[c].number)) {
        constexpr int digits_for_order = 6;
        body += concat(R"(<td class="n" data-value=")", text::rounded(*row[c].number, digits_for_order), "\">",
                       row[c].markup, "</td>");
      } else {
        body += around("td", row[c].markup, styles[c]);
      }
    }
    body += "</tr>\n";
  }
  const std::string markup = around("thead", around("tr", head)) + around("tbody", '\n' + body);
  return around("div", around("table", markup, content.is_sortable ? "sortable" : ""), "scrolls") + '\n';
}

/// Returns a result's table.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string table(const Sheet& sheet, bool is_sortable = false) {
  Table content{.header = sheet.header, .is_sortable = is_sortable};
  for (const List<Cell>& row : sheet.rows) content.rows.emplace_back(row.begin(), row.end());
  return table(content);
}

/// Returns a list of names, each beside its value, or nothing if there are none.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string facts(const List<Setting>& settings) {
  std::string markup;
  for (const Setting& setting : settings) {
    markup += around("div", element("dt", setting.name) + element("dd", results::shown_value(setting))) + '\n';
  }
  return markup.empty() ? "" : around("dl", markup) + '\n';
}

}  // namespace limpid::detail::html

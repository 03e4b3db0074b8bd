#pragma once
#include <cassert>
#include <limpid/detail/text/strings.hpp>

// The syntax of one record, as in RFC 4180 but with any separator. Quotes count only if they open a cell, so 5" is a
// plain cell.
namespace limpid::detail::csv {

/// The length of something whose opening quote never closes.
inline constexpr std::size_t unclosed = std::string_view::npos;

/// Returns the length, up to and with its closing quote, of the cell that `rest` starts with; 0 if it is not quoted; or
/// `unclosed`. Spaces may come before the opening quote.
[[nodiscard]] inline std::size_t quoted_length(std::string_view rest) {
  std::size_t at = 0;
  while (at < rest.size() && rest[at] == ' ') ++at;
  if (at == rest.size() || rest[at] != '"') return 0;
  for (;;) {
    const std::size_t quote = rest.find('"', at + 1);
    if (quote == std::string_view::npos) return unclosed;
    at = quote + 1;
    const bool is_doubled = at < rest.size() && rest[at] == '"';
    if (!is_doubled) return at;
  }
}

/// Returns the length of the record that `rest` starts with, without its `newline`, or `unclosed`.
[[nodiscard]] inline std::size_t record_length(std::string_view rest, char separator, char newline) {
  const std::size_t line = std::min(rest.find(newline), rest.size());
  if (!text::contains(rest.substr(0, line), '"')) return line;
  for (std::size_t at = 0;; ++at) {  // Each round passes one cell and its separator.
    const std::size_t quoted = quoted_length(rest.substr(at));
    if (quoted == unclosed) return unclosed;
    at += quoted;
    while (at < rest.size() && rest[at] != separator && rest[at] != newline) ++at;
    if (at == rest.size() || rest[at] == newline) return at;
  }
}

/// The cell "" points here, so that it can be told from a cell with nothing in it.
inline constexpr char quoted_empty_mark = '"';
inline constexpr std::string_view quoted_empty = std::string_view(&quoted_empty_mark, 1).substr(0, 0);

[[nodiscard]] inline bool is_quoted_empty(std::string_view cell) { return cell.data() == &quoted_empty_mark; }

/// Splits records into cells. A space as the separator stands for any run of spaces.
LIMPID_DEFERRED
class CellSplitter {
 public:
  explicit CellSplitter(char separator) : separator_(separator) {}

  /// Returns at least one cell, without their quotes. They are valid until the next call, and while `record` is.
  const List<std::string_view>& split(std::string_view record) {
    cells_.clear();
    unescaped_.clear();
    std::string_view rest = separator_ == ' ' ? text::trimmed(record) : record;
    for (;;) {
      const std::size_t end = add_first_cell(rest);
      if (end == rest.size()) return cells_;
      rest.remove_prefix(separator_ == ' ' ? rest.find_first_not_of(' ', end) : end + 1);
    }
  }

 private:
  /// Returns where the cell ends. It keeps its quotes if they never close, or if more text follows them.
  std::size_t add_first_cell(std::string_view rest) {
    std::size_t quoted = quoted_length(rest);
    if (quoted == unclosed) quoted = 0;
    const std::size_t end = std::min(rest.find(separator_, quoted), rest.size());
    std::string_view cell = rest.substr(0, end);
    if (quoted > 0 && text::trimmed(cell.substr(quoted)).empty()) {
      const std::size_t start = cell.find('"') + 1;
      cell = unescape(cell.substr(start, quoted - 1 - start), rest.size());
      if (cell.empty()) cell = quoted_empty;
    }
    cells_.push_back(cell);
    return end;
  }

  /// Returns the inside of a quoted cell with each doubled quote made single.
  std::string_view unescape(std::string_view inside, std::size_t rest_of_record) {
    if (!text::contains(inside, '"')) return inside;
    // The first such cell makes room for all that can follow, since earlier cells would not survive a reallocation.
    if (unescaped_.empty()) unescaped_.reserve(rest_of_record);
    const std::size_t start = unescaped_.size();
    assert(start + inside.size() <= unescaped_.capacity());
    for (std::size_t i = 0; i < inside.size(); ++i) {
      unescaped_ += inside[i];
      if (inside[i] == '"') ++i;
    }
    return std::string_view(unescaped_).substr(start);
  }

  char separator_;
  List<std::string_view> cells_;
  std::string unescaped_;
};

}  // namespace limpid::detail::csv

#pragma once
#include <deque>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/strings.hpp>
#include <limpid/io/file.hpp>

// The syntax of a table: records and cells, as in RFC 4180, with any separator and line ending.

namespace limpid::detail::csv {

/// Splits records into cells. A space as the separator stands for any run of spaces.
class CellSplitter {
 public:
  explicit CellSplitter(char separator) : separator_(separator) {}

  /// Without quotes. They are valid until the next call.
  const List<std::string_view>& split(std::string_view record) {
    cells_.clear();
    unescaped_.clear();
    if (separator_ == ' ') record = text::trimmed(record);
    for (;;) {
      std::size_t end = end_of_quotes(record);
      const bool is_quoted = end > 0 && end != std::string_view::npos;
      const std::string_view inside = is_quoted ? record.substr(0, end - 1).substr(record.find('"') + 1) : "";
      const std::size_t after_quotes = is_quoted ? end : 0;
      end = std::min(record.find(separator_, after_quotes), record.size());
      const bool is_whole = is_quoted && text::trimmed(record.substr(after_quotes, end - after_quotes)).empty();
      cells_.push_back(is_whole ? unescape(inside) : record.substr(0, end));
      if (end == record.size()) return cells_;
      record.remove_prefix(separator_ == ' ' ? record.find_first_not_of(' ', end) : end + 1);
    }
  }

  /// The length of the record that `text` starts with, up to `newline`; npos if a quote is still open at the end.
  [[nodiscard]] std::size_t record_length(std::string_view text, char newline) const {
    const std::size_t line = std::min(text.find(newline), text.size());
    if (text.substr(0, line).find('"') == std::string_view::npos) return line;
    for (std::size_t at = 0;; ++at) {
      const std::size_t quotes = end_of_quotes(text.substr(at));
      if (quotes == std::string_view::npos) return quotes;
      for (at += quotes; at < text.size() && text[at] != separator_ && text[at] != newline;) ++at;
      if (at == text.size() || text[at] == newline) return at;
    }
  }

 private:
  /// Just past the closing quote of the cell that `text` starts with; 0 if it is not quoted; npos if it never closes.
  static std::size_t end_of_quotes(std::string_view text) {
    std::size_t at = 0;
    while (at < text.size() && text[at] == ' ') ++at;
    if (at == text.size() || text[at] != '"') return 0;
    for (;; ++at) {
      at = text.find('"', at + 1);
      if (at == std::string_view::npos) return at;
      if (at + 1 == text.size() || text[at + 1] != '"') return at + 1;
    }
  }

  std::string_view unescape(std::string_view cell) {
    if (cell.find('"') == std::string_view::npos) return cell;
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) plain += cell[i];
    return plain;
  }

  char separator_;
  List<std::string_view> cells_;
  std::deque<std::string> unescaped_;
};

struct Record {
  std::string_view text;
  Index line;  ///< Counted from 1, as editors do.
};

/// Reads records through a window of the input, so that memory does not depend on the file's length.
class RecordReader {
 public:
  static constexpr std::size_t window = std::size_t{1} << 21U;
  static constexpr std::size_t max_record_bytes = std::size_t{1} << 26U;

  explicit RecordReader(std::istream& in) : in_(in) {
    refill();
    if (buffer_.starts_with(text::byte_order_mark)) used_ = text::byte_order_mark.size();
    if (buffer_.find('\0') != std::string::npos) {
      files::malformed("it is not UTF-8 text (UTF-16, a workbook or another binary file?); save it as CSV in UTF-8");
    }
    if (buffer_.find('\n') == std::string::npos && buffer_.find('\r') != std::string::npos) newline_ = '\r';
  }

  /// Up to `count` records that are not blank, without consuming them. Fewer if a quote does not close.
  [[nodiscard]] List<Record> peek(char separator, Index count) {
    while (has_more_ && buffer_.size() < max_record_bytes &&
           std::count(buffer_.begin(), buffer_.end(), newline_) < 20) {
      refill();
    }
    Position position{used_, line_};
    return scan(separator, count, position);
  }

  /// Consumes up to `count` records that are not blank: none only at the end. They are valid until the next call.
  [[nodiscard]] List<Record> take(char separator, Index count) {
    for (;;) {
      Position position{used_, line_};
      List<Record> records = scan(separator, count, position);
      used_ = position.offset;
      line_ = position.line;
      if (!records.empty() || (!has_more_ && used_ == buffer_.size())) return records;
      if (!has_more_) files::malformed("line ", line_, " opens a quote that never closes");
      if (buffer_.size() - used_ > max_record_bytes) {
        files::malformed("line ", line_, " is longer than the limit of 64 MiB; does a quote not close?");
      }
      refill();
    }
  }

  [[nodiscard]] std::size_t bytes_consumed() const { return dropped_ + used_; }

 private:
  struct Position {
    std::size_t offset;
    Index line;
  };

  void refill() {
    buffer_.erase(0, used_);
    dropped_ += std::exchange(used_, 0);
    has_more_ = files::read_more(in_, buffer_, std::max(window, buffer_.size()));
  }

  [[nodiscard]] List<Record> scan(char separator, Index count, Position& position) const {
    const CellSplitter splitter(separator);
    List<Record> records;
    while (records.size() < count && position.offset < buffer_.size()) {
      const std::string_view rest = std::string_view(buffer_).substr(position.offset);
      const std::size_t length = splitter.record_length(rest, newline_);
      if (length == std::string_view::npos || (length == rest.size() && has_more_)) break;
      std::string_view text = rest.substr(0, length);
      const Index line = position.line;
      position.line +=
          1 + (text.find(newline_) == std::string_view::npos ? 0 : std::count(text.begin(), text.end(), newline_));
      position.offset += std::min(length + 1, rest.size());
      while (text.ends_with('\r')) text.remove_suffix(1);
      if (!text::trimmed(text).empty() || text.find(separator == '\t' ? '\t' : '\0') != std::string_view::npos) {
        records.push_back({text, line});
      }
    }
    return records;
  }

  std::istream& in_;
  std::string buffer_;
  std::size_t used_ = 0;
  std::size_t dropped_ = 0;
  Index line_ = 1;
  char newline_ = '\n';
  bool has_more_ = true;
};

inline void require_utf8(const Record& record) {
  if (!json::is_utf8(record.text))
    files::malformed("line ", record.line, " is not UTF-8; save the file as CSV in UTF-8");
}

}  // namespace limpid::detail::csv

#pragma once
#include <functional>
#include <istream>
#include <limpid/detail/csv/splitter.hpp>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <utility>

// Cuts the input into records, with any line ending.
namespace limpid::detail::csv {

struct Record {
  std::string_view text{};  ///< It has no line ending.
  Index line = 0;           ///< Its first line, counted from 1 as editors do.
};

LIMPID_DEFERRED
void require_utf8(const Record& record) {
  if (!json::is_utf8(record.text)) {
    files::malformed("line ", record.line, " is not UTF-8; save the file as CSV in UTF-8");
  }
}

/// Reads records through a window on the input, so that memory does not depend on the file's length. Blank lines are
/// skipped. The records point into the window, and are valid until the next call.
LIMPID_DEFERRED
class RecordReader {
 public:
  explicit RecordReader(std::istream& in) : in_(in) {
    refill();
    if (window_.starts_with(text::byte_order_mark)) next_.offset = text::byte_order_mark.size();
    if (text::contains(window_, '\0')) {
      files::malformed("it is not UTF-8 text (UTF-16, a workbook or another binary file?); save it as CSV in UTF-8");
    }
    if (!text::contains(window_, '\n') && text::contains(window_, '\r')) newline_ = '\r';
  }

  /// Returns up to `count` records without consuming them. There are fewer if the window ends, or at a quote that does
  /// not close.
  [[nodiscard]] List<Record> peek(char separator, Index count) {
    while (has_more_ && window_.size() < max_record_bytes && !holds_lines(least_peeked_lines)) refill();
    Position position = next_;
    return scan(separator, count, position);
  }

  /// Consumes and returns up to `count` records. There are none only at the end of the input.
  [[nodiscard]] List<Record> take(char separator, Index count) {
    for (;;) {
      List<Record> records = scan(separator, count, next_);
      const std::size_t unread = window_.size() - next_.offset;
      if (!records.empty() || (!has_more_ && unread == 0)) return records;
      if (!has_more_) files::malformed("line ", next_.line, " opens a quote that never closes");
      if (unread > max_record_bytes) {
        files::malformed("line ", next_.line, " is longer than the limit of 64 MiB; does a quote not close?");
      }
      refill();
    }
  }

  /// Gives `visit` the coming records until it returns false, and consumes none. An input that can be rewound is read
  /// twice. Any other is held in memory, and then the visits end once `most_held` bytes have been passed.
  void preview(char separator, std::size_t most_held, const std::function<bool(const Record&)>& visit) {
    constexpr Index records_at_once = 64;  // Most previews end within the first few.
    const std::optional<std::streampos> place = has_more_ ? place_to_return_to() : std::nullopt;
    RecordReader ahead(*this);
    ahead.keeps_consumed_ = !place;
    for (bool goes_on = true; goes_on && ahead.next_.offset < most_held;) {
      const List<Record> records = ahead.take(separator, records_at_once);
      goes_on = !records.empty();
      for (Index i = 0; goes_on && i < records.size(); ++i) goes_on = visit(records[i]);
    }
    if (place) {
      in_.clear();
      if (!in_.seekg(*place)) files::malformed("cannot read it a second time");
    } else {
      window_ = std::move(ahead.window_);
      has_more_ = ahead.has_more_;
    }
  }

  [[nodiscard]] std::size_t bytes_consumed() const { return bytes_before_window_ + next_.offset; }

 private:
  /// The window grows by at least this much at a time. More gives the threads more rows to share, and costs memory.
  static constexpr std::size_t window_bytes = std::size_t{1} << 21U;
  /// Without a limit, one stray quote would pull the whole file into memory.
  static constexpr std::size_t max_record_bytes = std::size_t{1} << 26U;
  /// Even a very wide table shows this many lines to the search for its header.
  static constexpr Index least_peeked_lines = 20;

  struct Position {
    std::size_t offset = 0;  // In the window.
    Index line = 1;
  };

  /// Drops what has been consumed and reads on. A record that outgrows the window doubles it.
  void refill() {
    if (!keeps_consumed_) {
      window_.erase(0, next_.offset);
      bytes_before_window_ += std::exchange(next_.offset, 0);
    }
    has_more_ = files::read_more(in_, window_, std::max(window_bytes, window_.size()));
  }

  /// Returns the input's position if it can be set too. The buffers that decompress say no by throwing.
  [[nodiscard]] std::optional<std::streampos> place_to_return_to() const {
    try {
      const std::streampos place = in_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
      if (place == std::streampos(-1) || in_.rdbuf()->pubseekpos(place, std::ios::in) != place) return std::nullopt;
      return place;
    } catch (const std::exception&) {
      return std::nullopt;
    }
  }

  [[nodiscard]] bool holds_lines(Index lines) const {
    return std::count(window_.begin(), window_.end(), newline_) >= lines;
  }

  /// Returns up to `count` records that lie wholly in the window, and moves `position` past them.
  [[nodiscard]] List<Record> scan(char separator, Index count, Position& position) const {
    List<Record> records;
    while (records.size() < count && position.offset < window_.size()) {
      const std::string_view rest = std::string_view(window_).substr(position.offset);
      const std::size_t length = record_length(rest, separator, newline_);
      const bool may_go_on = length == rest.size() && has_more_;
      if (length == unclosed || may_go_on) break;

      Record record{.text = rest.substr(0, length), .line = position.line};
      position.line += lines_in(record.text);
      position.offset += std::min(length + 1, rest.size());
      while (record.text.ends_with('\r')) record.text.remove_suffix(1);
      if (!is_blank(record.text, separator)) records.push_back(record);
    }
    return records;
  }

  /// Searching is much faster than counting, and few records have a line break inside.
  [[nodiscard]] Index lines_in(std::string_view record) const {
    if (!text::contains(record, newline_)) return 1;
    return 1 + std::count(record.begin(), record.end(), newline_);
  }

  /// A line of tabs is not blank if tabs are the separator.
  [[nodiscard]] static bool is_blank(std::string_view record, char separator) {
    return text::trimmed(record).empty() && !(separator == '\t' && text::contains(record, '\t'));
  }

  std::istream& in_;
  std::string window_;
  std::size_t bytes_before_window_ = 0;
  Position next_;
  char newline_ = '\n';
  bool has_more_ = true;  // Whether the input goes on past the window.
  bool keeps_consumed_ = false;
};

}  // namespace limpid::detail::csv

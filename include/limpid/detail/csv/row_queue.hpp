#pragma once
#include <limpid/detail/csv/layout.hpp>
#include <limpid/detail/csv/records.hpp>
#include <span>

namespace limpid::detail::csv {

/// Hands out the records that are rows. A row whose text is empty has nothing but missing values.
///
/// A record of only separators is how pandas writes such a row, and also how spreadsheets write a blank one. It is
/// blank if the table has columns besides the features, or if several such records end the file. So they are held back
/// until another record or the end shows what they are.
LIMPID_DEFERRED
class RowQueue {
 public:
  /// The reader must outlive the queue, which takes the titles and the header off it.
  RowQueue(RecordReader<>& records, const Layout& layout) : records_(records), separator_(layout.separator) {
    for (Index left = layout.records_before_data; left > 0;) left -= records.take(separator_, left).size();
    Index named_columns = 0;
    for (const std::string& name : layout.header) named_columns += name.empty() ? 0 : 1;
    has_other_columns_ = named_columns > layout.columns.size();
  }

  /// Returns up to `count` rows, which are valid until the next call. There are none only at the end.
  [[nodiscard]] std::span<const Record> take(Index count) {
    while (next_ == rows_.size()) {
      if (!refill()) return {};
    }
    const Index taken = std::min(count, rows_.size() - next_);
    const std::span<const Record> rows(&rows_[next_], static_cast<std::size_t>(taken));
    next_ += taken;
    return rows;
  }

  [[nodiscard]] Index first_all_missing_line() const { return first_all_missing_line_; }

 private:
  /// This bounds the memory for the records of a window full of very short lines.
  static constexpr Index records_at_once = Index{1} << 16;

  /// Returns false at the end of the table. Otherwise the queue may still be empty.
  bool refill() {
    rows_.clear();
    next_ = 0;
    const List<Record> records = records_.take(separator_, records_at_once);
    if (records.empty()) {
      if (held_ == 1) release_held();
      return !rows_.empty();
    }
    for (const Record& record : records) {
      if (!is_only_separators(record)) {
        if (held_ > 0) release_held();
        rows_.push_back(record);
      } else if (!has_other_columns_) {
        if (held_ == 0) first_held_line_ = record.line;
        ++held_;
      }
    }
    return true;
  }

  /// pandas writes a missing value as "" if it is the only cell of its row.
  [[nodiscard]] bool is_only_separators(const Record& record) const {
    for (const char c : record.text) {
      if (c != separator_ && c != ' ' && c != '"') return false;
    }
    return true;
  }

  void release_held() {
    if (first_all_missing_line_ == 0) first_all_missing_line_ = first_held_line_;
    const Record all_missing{.line = first_held_line_};
    for (; held_ > 0; --held_) rows_.push_back(all_missing);
  }

  RecordReader<>& records_;
  char separator_;
  bool has_other_columns_ = false;
  List<Record> rows_;
  Index next_ = 0;  // The first of `rows_` that has not been handed out.
  Index held_ = 0;  // The records of only separators since the last other one.
  Index first_held_line_ = 0;
  Index first_all_missing_line_ = 0;
};

}  // namespace limpid::detail::csv

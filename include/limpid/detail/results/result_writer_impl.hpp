#pragma once
#include <limpid/detail/results/row_formatter.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/detail/results/spool.hpp>
#include <limpid/report/result_writer.hpp>

namespace limpid::detail::results {

/// Joins blocks into one document. The head goes out with the first block that has rows, since an empty list does not
/// know its columns. Rows go out at once, but for those of JSON's second and later lists, which are spooled.
LIMPID_DEFERRED
class Stream {
 public:
  using WriteKeys = std::function<void(JsonWriter&)>;

  Stream(ResultWriter::Sink sink, std::function<void()> flush, const ResultWriterOptions& options)
      : sink_(std::move(sink)), flush_(std::move(flush)), options_(options), formatter_(options.threads) {
    const bool is_json = options.format == ResultFormat::json;
    if (!sink_) fail(function, "the sink is empty");
    require_at_least(function, "threads", options.threads, 0);
    require_at_least(function, "top", options.top.value_or(1), 1);
    refuse_option(function, options.top && options.format != ResultFormat::text, "top",
                  "to JSON and CSV, which have every feature");
    refuse_option(function, options.line_per_row && !is_json, "line_per_row", "to text and CSV, only to JSON");
    refuse_option(function, options.more_keys && !is_json, "more_keys", "to text and CSV, only to JSON");
  }

  [[nodiscard]] RowOptions row_options(bool is_list, const DataView& data) const {
    refuse_option(function, options_.top && is_list, "top", "to a list, whose entries print as they do alone");
    refuse_option(function, !options_.entry_name.empty() && !is_list, "entry_name", "to a result that is not a list");
    RowOptions asked{.data = data};
    if (options_.top) asked.top = *options_.top;
    if (!options_.entry_name.empty()) asked.entry_name = options_.entry_name;
    return asked;
  }

  void number_from(Index number) { next_number_ = number; }

  void add(std::string_view type, const About& about, const RowLayout& layout, const WriteKeys& write_shared_keys) {
    require_open();
    Shape shape{.type = std::string(type), .head = head_of(type, about, layout, write_shared_keys)};
    if (options_.format == ResultFormat::json) {
      for (const RowLayout::JsonList& list : layout.json_lists) shape.list_keys.push_back(list.key);
    }
    if (rows_written_ == 0) {
      shape_ = std::move(shape);
      about_ = about;
    } else if (layout.rows > 0) {
      require_fits(shape, about);
    }
    model_rows_ += about.model_rows;
    for (const RowLayout::Count& count : layout.json_counts) add_count(count);
    if (layout.rows == 0) return;

    is_open_ = false;  // An exception from here on leaves a part of the block written.
    if (rows_written_ == 0) begin();
    write_rows(layout);
    rows_written_ += layout.rows;
    next_number_ += layout.rows;
    is_open_ = true;
  }

  void finish() {
    require_open();
    if (!shape_) fail(function, "nothing was added, so the document has no type; add a block, even an empty one");
    is_open_ = false;
    if (rows_written_ == 0) begin();
    if (options_.format == ResultFormat::json) end_json();
    if (flush_) flush_();
  }

 private:
  static constexpr const char* function = "ResultWriter";

  /// What the blocks of a document have in common.
  struct Shape {
    std::string type{};
    std::string head{};
    List<std::string> list_keys{};  ///< This is empty unless the format is JSON.
  };

  void require_open() const {
    if (!is_open_) fail(function, "the document is finished, or an earlier call failed while writing it");
  }

  [[nodiscard]] std::string head_of(std::string_view type, const About& about, const RowLayout& layout,
                                    const WriteKeys& write_shared_keys) const {
    std::string head;
    if (options_.format == ResultFormat::text) {
      append_text_head(head, about, layout);
    } else if (options_.format == ResultFormat::csv) {
      require_csv(layout);
      CsvWriter(head).values(layout.csv_header).end_line();
    } else {
      require_json(layout);
      JsonWriter json(head);
      open_document(json, type);
      if (write_shared_keys) write_shared_keys(json);
    }
    return head;
  }

  void require_fits(const Shape& shape, const About& about) const {
    if (shape.type != shape_->type) fail(function, "a block of type ", shape.type, " follows ", shape_->type);
    if (about.method != about_.method || about.scale != about_.scale || about.meaning != about_.meaning) {
      fail(function, "a block comes from '", caption(about), "' but the first from '", caption(about_), "'");
    }
    // A caption may have settings that vary, such as a block's number of rows.
    if (options_.format == ResultFormat::text) return;
    if (shape.head != shape_->head || shape.list_keys != shape_->list_keys) {
      fail(function, "a block differs from the first in what all rows of the document share, such as the features or ",
           "the base values");
    }
  }

  void add_count(const RowLayout::Count& count) {
    for (RowLayout::Count& total : counts_) {
      if (total.key != count.key) continue;
      total.value += count.value;
      return;
    }
    counts_.push_back(count);
  }

  /// Returns the text that begins a JSON list after an earlier key.
  [[nodiscard]] static std::string list_opening(const std::string& key) {
    std::string text = ",";
    JsonWriter(text).key(key).open('[');
    return text;
  }

  void begin() {
    if (options_.format != ResultFormat::json) {
      if (!shape_->head.empty()) sink_(shape_->head);
      return;
    }
    spools_ = List<Spool<>>(shape_->list_keys.size() - 1);
    std::string head;
    JsonWriter json(head);
    open_document(json, shape_->type);
    const std::string shared_keys = shape_->head.substr(head.size());
    if (options_.more_keys) options_.more_keys(json);
    sink_(head + shared_keys + list_opening(shape_->list_keys[0]));
  }

  void write_rows(const RowLayout& layout) {
    if (options_.format == ResultFormat::text) {
      const bool follows_text = rows_written_ > 0 || !shape_->head.empty();
      const auto format = [&](std::string& out, Index row) {
        if (layout.is_spaced && (follows_text || row > 0)) out += '\n';
        layout.write_text(out, row, next_number_ + row);
      };
      formatter_.run(layout.rows, format, sink_);
    } else if (options_.format == ResultFormat::csv) {
      const auto format = [&](std::string& out, Index row) {
        CsvWriter csv(out);
        layout.write_csv(csv, row, next_number_ + row);
      };
      formatter_.run(layout.rows, format, sink_);
    } else {
      write_json_rows(layout.json_lists[0], layout.rows, sink_);
      for (Index i = 0; i < spools_.size(); ++i) {
        write_json_rows(layout.json_lists[i + 1], layout.rows, [&](std::string_view text) { spools_[i].write(text); });
      }
    }
  }

  void write_json_rows(const RowLayout::JsonList& list, Index rows, const ResultWriter::Sink& take) {
    const auto format = [&](std::string& out, Index row) {
      if (rows_written_ + row > 0) out += ',';
      if (options_.line_per_row) out += '\n';
      JsonWriter json(out);
      list.write(json, row, next_number_ + row);
    };
    formatter_.run(rows, format, take);
  }

  /// Writes the spooled lists and the tail. The first list is still open.
  void end_json() {
    for (Index i = 0; i < spools_.size(); ++i) {
      sink_(']' + list_opening(shape_->list_keys[i + 1]));
      spools_[i].replay(sink_);
    }
    spools_.clear();
    about_.model_rows = model_rows_;
    std::string tail;
    JsonWriter json(tail);
    json.close(']');
    if (options_.line_per_row && !is_blank(about_)) json.new_line();
    write_json_tail(json, about_, counts_);
    json.close('}');
    if (options_.line_per_row) tail += '\n';
    sink_(tail);
  }

  ResultWriter::Sink sink_;
  std::function<void()> flush_;
  ResultWriterOptions options_;
  RowFormatter<> formatter_;
  bool is_open_ = true;

  std::optional<Shape> shape_;
  About about_;
  List<Spool<>> spools_;  // There is one for each JSON list after the first.

  Index rows_written_ = 0;
  Index next_number_ = 0;
  Index model_rows_ = 0;
  List<RowLayout::Count> counts_;
};

inline void require_written(const std::ostream& out) {
  if (!out) fail<FileError>("ResultWriter", "cannot write to the stream");
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
ResultWriter::ResultWriter(Sink sink, const ResultWriterOptions& options)
    : inside_(std::make_shared<detail::results::Stream<>>(std::move(sink), nullptr, options)) {}

LIMPID_ENTRY
ResultWriter::ResultWriter(std::ostream& out, const ResultWriterOptions& options) {
  const auto write = [&out](std::string_view piece) {
    detail::results::require_written(out.write(piece.data(), static_cast<std::streamsize>(piece.size())));
  };
  const auto flush = [&out] { detail::results::require_written(out.flush()); };
  inside_ = std::make_shared<detail::results::Stream<>>(write, flush, options);
}

LIMPID_ENTRY
void ResultWriter::number_from(Index number) { inside_->number_from(number); }

LIMPID_ENTRY
void ResultWriter::finish() { inside_->finish(); }

LIMPID_ENTRY
RowOptions ResultWriter::row_options(bool is_list, const DataView& data) const {
  return inside_->row_options(is_list, data);
}

LIMPID_ENTRY
void ResultWriter::add_block(std::string_view type, const About& about, const RowLayout& layout,
                             const std::function<void(JsonWriter&)>& write_shared_keys) {
  inside_->add(type, about, layout, write_shared_keys);
}

}  // namespace limpid

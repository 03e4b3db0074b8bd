#pragma once
#include <limpid/report/result_traits.hpp>

// How results become text, JSON and CSV.
//
// A result's `ResultTraits` give it one of two *forms*. A *whole* result has a `Presentation` and writes its own JSON
// keys. A result *by rows* has a `RowLayout`, so that a document can be joined from *blocks*, each a result for some of
// the rows. A list is a result by rows, whose rows are its *entries*. Such a document has a *head* (the caption, the
// CSV header, or the JSON keys that all rows share), the rows, and in JSON a *tail* with what is summed over the
// blocks. A *caption* is a result's `about` in one line.
//
// This file holds the thin templates that pick the form. All else is compiled once:
//
// | File | Job |
// | --- | --- |
// | forms_impl.hpp | Writes either form, in one piece |
// | result_writer_impl.hpp, row_formatter.hpp, spool.hpp | Join blocks into the same document, on several threads |
// | about.hpp | Makes captions, and names classes and units |
// | sheet.hpp, csv_writer_impl.hpp | Make cells, and set tables as text and as CSV |
// | global.hpp, shap.hpp, local.hpp | Make the tables and sentences that the plots use too |
// | global_impl.hpp, shap_impl.hpp, local_impl.hpp, proofs_impl.hpp | Define the `ResultTraits` of the library's
// results |
namespace limpid::detail::results {

template <class R>
concept HasPresentation = requires(const R& result) { ResultTraits<R>::present(result); };

template <class R>
concept HasJsonKeys = requires(JsonWriter& json, const R& result) { ResultTraits<R>::write_json(json, result); };

template <class R>
concept HasRows = requires(const R& result, const RowOptions& options) { ResultTraits<R>::by_row(result, options); };

template <class R>
concept HasListSheet = requires(const R& result) { ResultTraits<R>::list_sheet(result); };

template <class R>
inline constexpr bool is_list = false;

template <class R>
inline constexpr bool is_list<ResultList<R>> = true;

/// Returns whether `R` has complete traits. If it has not, compiling stops here, with one message.
template <class R>
constexpr bool check_savable() {
  constexpr bool has_a_form = HasRows<R> || (HasPresentation<R> && HasJsonKeys<R>);
  static_assert(SavableResult<R>, "limpid: to print or save a result of your own, specialise limpid::ResultTraits");
  static_assert(!SavableResult<R> || has_a_form,
                "limpid: the result's ResultTraits need the static functions present and write_json, or by_row");
  return SavableResult<R> && has_a_form;
}

/// Returns the one output that a result is about, if it has a member for that.
template <class R>
[[nodiscard]] std::optional<Index> stated_output(const R& result) {
  if constexpr (requires { requires std::integral<decltype(result.output)>; }) {
    return static_cast<Index>(result.output);
  } else {
    return std::nullopt;
  }
}

LIMPID_ENTRY
void append_presentation(std::string& text, const About& about, std::optional<Index> output, Presentation presentation);

LIMPID_ENTRY
void append_text_head(std::string& text, const About& about, const RowLayout& layout);

/// Appends the head and every row.
LIMPID_ENTRY
void append_text_rows(std::string& text, const About& about, const RowLayout& layout);

/// Writes the header and every row.
LIMPID_ENTRY
void write_csv_sheet(CsvWriter& csv, const Sheet& sheet);

/// Writes every row, without the header.
LIMPID_ENTRY
void write_csv_rows(CsvWriter& csv, const RowLayout& layout);

/// Returns the CSV header of a list, from its first entry's own columns.
LIMPID_ENTRY
[[nodiscard]] List<std::string> list_header(const std::string& entry_name, List<std::string> columns);

/// Returns the columns that a whole result has as an entry of a list.
LIMPID_ENTRY
[[nodiscard]] List<std::string> entry_columns(const Sheet& sheet);

/// @throws InvalidArgument unless an entry has the same columns as the list's first.
LIMPID_ENTRY
void require_same_columns(const List<std::string>& first, const List<std::string>& columns, Index number);

/// Writes the lines of a whole result as an entry of a list.
LIMPID_ENTRY
void write_csv_entry(CsvWriter& csv, const Presentation& entry);

/// Opens the JSON object of a saved result, with the keys that identify it.
LIMPID_ENTRY
void open_document(JsonWriter& json, std::string_view type);

/// Writes the keys that hold `about`.
LIMPID_ENTRY
void write_about(JsonWriter& json, const About& about, std::optional<Index> output);

/// Writes the keys that have an entry for each row.
LIMPID_ENTRY
void write_json_lists(JsonWriter& json, const RowLayout& layout);

LIMPID_ENTRY
void write_json_tail(JsonWriter& json, const About& about, const List<RowLayout::Count>& counts);

template <class R>
void append_text(std::string& text, const R& result) {
  if constexpr (HasPresentation<R>) {
    append_presentation(text, result.about, stated_output(result), ResultTraits<R>::present(result));
  } else {
    append_text_rows(text, result.about, ResultTraits<R>::by_row(result, {}));
  }
}

template <class R>
void write_csv(CsvWriter& csv, const R& result) {
  if constexpr (HasRows<R>) {
    const RowLayout layout = ResultTraits<R>::by_row(result, {});
    csv.values(layout.csv_header).end_line();
    write_csv_rows(csv, layout);
  } else {
    write_csv_sheet(csv, ResultTraits<R>::present(result).sheet);
  }
}

/// Writes every key of a result but those of `open_document`.
template <class R>
void write_members(JsonWriter& json, const R& result) {
  if constexpr (HasRows<R>) {
    const RowLayout layout = ResultTraits<R>::by_row(result, {});
    if constexpr (HasJsonKeys<R>) ResultTraits<R>::write_json(json, result);
    write_json_lists(json, layout);
    write_json_tail(json, result.about, layout.json_counts);
  } else {
    write_about(json, result.about, stated_output(result));
    ResultTraits<R>::write_json(json, result);
  }
}

/// Returns the columns that `entry` has in a list's CSV. With a writer, it also writes the entry's lines.
template <class R>
List<std::string> entry_as_csv(const R& entry, CsvWriter* csv) {
  if constexpr (HasRows<R>) {
    const RowLayout layout = ResultTraits<R>::by_row(entry, {});
    if (csv != nullptr) write_csv_rows(*csv, layout);
    return layout.csv_header;
  } else {
    Presentation presentation = ResultTraits<R>::present(entry);
    if constexpr (HasListSheet<R>) presentation.sheet = ResultTraits<R>::list_sheet(entry);
    if (csv != nullptr) write_csv_entry(*csv, presentation);
    return entry_columns(presentation.sheet);
  }
}

/// Returns the layout of a list. It refers to the entries.
template <class R>
[[nodiscard]] RowLayout entries_layout(const R* entries, Index count, const std::string& entry_name) {
  RowLayout layout{.rows = count, .is_spaced = true};
  if constexpr (check_savable<R>()) {
    layout.write_text = [=](std::string& text, Index row, Index number) {
      text += concat(entry_name, ' ', number, ": ");
      append_text(text, entries[row]);
    };

    const List<std::string> columns = count > 0 ? entry_as_csv(entries[0], nullptr) : List<std::string>();
    layout.csv_header = list_header(entry_name, columns);
    layout.write_csv = [=](CsvWriter& csv, Index row, Index number) {
      CsvWriter lines = csv.numbered(number);
      require_same_columns(columns, entry_as_csv(entries[row], &lines), number);
    };

    const auto write_entry = [=](JsonWriter& json, Index row, Index number) {
      write_members(json.open('{').member(entry_name, number), entries[row]);
      json.close('}');
    };
    layout.json_lists.push_back({"results", write_entry});
  }
  return layout;
}

}  // namespace limpid::detail::results

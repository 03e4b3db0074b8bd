#pragma once
#include <functional>
#include <limpid/core/data_view.hpp>
#include <limpid/core/result.hpp>
#include <limpid/io/json_writer.hpp>
#include <limpid/report/csv_writer.hpp>
#include <limpid/report/sheet.hpp>

namespace limpid {

/// The one way in which a `Result` says how it is printed and saved. With a specialisation, a type of your own works
/// with `<<`, `to_text`, `to_json`, `to_csv`, `ResultList` and `ResultWriter`, as the library's results do:
///
///     struct Drift {
///       limpid::List<double> shifts;
///       limpid::About about;
///       limpid::Players players;
///     };
///
///     template <>
///     struct limpid::ResultTraits<Drift> {
///       static constexpr std::string_view type = "drift";
///       static limpid::Presentation present(const Drift& drift) {
///         limpid::Sheet sheet{.header = {"feature", "shift"}};
///         for (limpid::Index j = 0; j < drift.players.size(); ++j) {
///           sheet.rows.push_back({drift.players[j].name, drift.shifts[j]});
///         }
///         return {.sheet = sheet};
///       }
///       static void write_json(limpid::JsonWriter& json, const Drift& drift) {
///         json.member("features", drift.players.names()).member("shifts", drift.shifts);
///       }
///     };
///
/// | Static member | Gives |
/// | --- | --- |
/// | `std::string_view type` | The "type" in JSON |
/// | `Presentation present(const R&)` | The text and the CSV |
/// | `void write_json(JsonWriter&, const R&)` | Its own keys, into an object that is open |
/// | `RowLayout by_row(const R&, const RowOptions&)` | Optional. The parts of a result that has a part for each row |
/// | `Sheet list_sheet(const R&)` | Optional. Its table in a list's CSV, if that of `present` has a varying header |
///
/// With `by_row`, `present` and `write_json` are optional too: the first then makes only what `<<` prints, and the
/// second writes only the keys that all rows share. The library writes `about` itself, so the keys "format", "version",
/// "type", "method", "scale", "settings", "model_rows", "seed" and "meaning" are taken. A result about one of several
/// outputs says which in a member or a setting named `output`; its text and JSON then name that output's class.
template <class R>
struct ResultTraits {};

/// A result with a specialisation of `ResultTraits`.
template <class R>
concept SavableResult = Result<R> && requires { std::string_view(ResultTraits<R>::type); };

/// What people see of a result. Its text has the title, the summary and the table; its CSV has the table alone.
struct Presentation {
  std::string title{};     ///< One line. If it is empty, the line is made from the result's `about`.
  std::string summary{};   ///< One line with the answer in words and how good it is, or nothing.
  Sheet sheet{};           ///< The table.
  Index rows_shown = 200;  ///< The text counts the table's further rows instead of listing them. CSV has them all.
};

/// What the caller asks of a `RowLayout`. A layout uses what applies to it.
struct RowOptions {
  Index top = 10;                    ///< How many features, or pairs of them, the text of a row lists.
  std::string entry_name = "entry";  ///< What a list calls the number of an entry.
  DataView data{};                   ///< The rows behind the result, so that text can show their values, or nothing.
};

/// A result taken apart into its rows, so that results for blocks of rows can be joined into one document.
///
/// Each function writes one row: `row` is its position in the result, and `number` what the document calls it. They may
/// refer to the result, which outlives them, and may be called from several threads at once. Asking for a format whose
/// function is empty is an error.
struct RowLayout {
  /// A key of the JSON object whose value is a list with one entry for each row.
  struct JsonList {
    std::string key{};  ///< It must differ from the result's other keys.
    std::function<void(JsonWriter& json, Index row, Index number)> write{};  ///< It writes exactly one value.
  };

  /// A key of the JSON object whose value is added up over the blocks.
  struct Count {
    std::string key{};  ///< It must differ from the result's other keys.
    Index value = 0;    ///< This block's part of the total.
  };

  Index rows = 0;  ///< How many rows the result has.

  std::string text_header{};  ///< Whole lines, which follow the one that is made from the result's `about`.
  bool is_spaced = false;     ///< In text, an empty line parts each row from what comes before it.
  std::function<void(std::string& text, Index row, Index number)> write_text{};  ///< It appends whole lines.

  List<std::string> csv_header{};  ///< The names of the columns that `write_csv` fills.
  std::function<void(CsvWriter& csv, Index row, Index number)> write_csv{};  ///< It writes whole lines.

  List<JsonList> json_lists{};  ///< In a `ResultWriter`, all but the first wait in temporary files.
  List<Count> json_counts{};    ///< They are written last, once all blocks are known.
};

}  // namespace limpid

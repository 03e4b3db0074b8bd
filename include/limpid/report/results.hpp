#pragma once
#include <limpid/detail/results/forms.hpp>
#include <limpid/report/method_results.hpp>
#include <limpid/report/proof_results.hpp>
#include <limpid/report/result_traits.hpp>
#include <ostream>

// Any result as text, JSON or CSV. method_results.hpp and proof_results.hpp say what the library's results hold in
// them, result_traits.hpp how a type of your own joins, and result_writer.hpp how to save more than fits in memory.
namespace limpid {

/// Returns what `<<` prints: a line with the method and its settings, one with the result's own quality, and a table.
/// If the model describes its outputs, the first line names the unit and the class that are explained.
template <Result R>
[[nodiscard]] std::string to_text(const R& result) {
  std::string text;
  if constexpr (detail::results::check_savable<R>()) detail::results::append_text(text, result);
  return text;
}

/// Returns one JSON object. Numbers are exact, and a missing one is null. Within a version, keys are only added.
///
/// | Key | Holds |
/// | --- | --- |
/// | `format`, `version`, `type` | "limpid-result", 1, and the kind of result, such as "shap" |
/// | `method`, `scale`, `settings`, `model_rows` | Those members of `about`, unless all of it is empty |
/// | `seed` | The seed, if anything was drawn |
/// | `meaning` | Whichever the model describes of `task`, `unit`, `classes[output]` and the one `class` explained |
/// | Others | The result's own |
template <Result R>
[[nodiscard]] std::string to_json(const R& result) {
  std::string text;
  if constexpr (detail::results::check_savable<R>()) {
    JsonWriter json(text);
    detail::results::open_document(json, ResultTraits<R>::type);
    detail::results::write_members(json, result);
    json.close('}');
  }
  return text;
}

/// Returns the whole table, with exact numbers. A text that a spreadsheet would run as a formula gets an apostrophe in
/// front. The header numbers the outputs, and never has their classes' labels.
/// @throws InvalidArgument for a list whose entries have different columns.
template <Result R>
[[nodiscard]] std::string to_csv(const R& result) {
  std::string text;
  if constexpr (detail::results::check_savable<R>()) {
    CsvWriter csv(text);
    detail::results::write_csv(csv, result);
  }
  return text;
}

/// A list prints its entries one after another, each under its number. In JSON it has its entries' `type`, and holds
/// them under `results`, each with its number as `entry`. In CSV, each line of an entry's table begins with that number
/// and ends with the entry's summary.
template <SavableResult R>
struct ResultTraits<ResultList<R>> {
  static constexpr std::string_view type = ResultTraits<R>::type;
  static RowLayout by_row(const ResultList<R>& list, const RowOptions& options) {
    return detail::results::entries_layout(list.data(), list.size(), options.entry_name);
  }
};

template <class R>
struct detail::Printer {
  static void print(std::ostream& out, const R& result) { out << to_text(result); }
};

}  // namespace limpid

// This lets `<<` find a result type outside the namespace limpid. It applies only to types that hold limpid's `About`
// and `Players`. A namespace with an operator<< of its own hides it, and needs this same line.
using limpid::operator<<;

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/forms_impl.hpp>
#endif

#pragma once
#include <limpid/report/global.hpp>
#include <limpid/report/local.hpp>
#include <limpid/report/shap.hpp>
#include <ostream>

namespace limpid {

/// What any of limpid's methods returns.
template <class T>
concept Result = std::is_class_v<T> && requires(const T& result) { detail::describe(result); };

/// The method and its settings, the result's own quality, and a table.
template <Result R>
std::ostream& operator<<(std::ostream& out, const R& result) {
  return out << detail::text_of(detail::describe(result));
}

/// One object, with "format": "limpid-result", "version": 1 and a "type". Numbers are exact; a missing one is null.
template <Result R>
[[nodiscard]] std::string to_json(const R& result) {
  std::string text;
  detail::JsonWriter json(text);
  detail::open_result(json, detail::describe(result).type);
  detail::write_members(json, result);
  json.close('}');
  return text;
}

/// The whole table, with exact numbers. A text that a spreadsheet would run as a formula gets an apostrophe in front.
template <Result R>
[[nodiscard]] std::string to_csv(const R& result) {
  std::string text;
  if constexpr (std::same_as<R, ShapValues>) {
    detail::append_shap_csv_header(text, result);
    for (Index row = 0; row < result.rows(); ++row) detail::append_shap_csv(text, result, row, row);
  } else if constexpr (std::same_as<R, ShapInteractions>) {
    text = detail::interaction_csv_header;
    for (Index row = 0; row < result.shap.rows(); ++row) detail::append_interaction_csv(text, result, row, row);
  } else {
    text = detail::csv(detail::describe(result).sheet);
  }
  return text;
}

/// One row of `shap` as a table, from the base value through the `top` largest contributions to the model's output.
/// With the `data` that was explained, it shows each feature's value too.
[[nodiscard]] inline std::string contribution_table(const ShapValues& shap, Index row, DataView data = {},
                                                    const Schema& schema = {}, Index top = 10, Index output = 0) {
  detail::require_explained(shap, data);
  return detail::aligned_text(
      detail::contribution_sheet(shap, row, output, top, data.rows() > 0 ? data.row(row) : data, schema));
}

}  // namespace limpid

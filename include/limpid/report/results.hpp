#pragma once
#include <limpid/detail/results/global.hpp>
#include <limpid/detail/results/local.hpp>
#include <limpid/detail/results/shap.hpp>
#include <ostream>

namespace limpid {

namespace detail {

template <class R>
struct Printer {
  static void print(std::ostream& out, const R& result) { out << text_of(results::describe(result)); }
};

}  // namespace detail

/// One object, with "format": "limpid-result", "version": 1 and a "type". Numbers are exact; a missing one is null.
template <Result R>
[[nodiscard]] std::string to_json(const R& result) {
  std::string text;
  JsonWriter json(text);
  detail::results::open_result(json, detail::results::describe(result).type);
  detail::results::write_members(json, result);
  json.close('}');
  return text;
}

/// The whole table, with exact numbers. A text that a spreadsheet would run as a formula gets an apostrophe in front.
template <Result R>
[[nodiscard]] std::string to_csv(const R& result) {
  std::string text;
  if constexpr (std::same_as<R, ShapValues>) {
    detail::results::append_shap_csv_header(text, result);
    for (Index row = 0; row < result.rows(); ++row) detail::results::append_shap_csv(text, result, row, row);
  } else if constexpr (std::same_as<R, ShapInteractions>) {
    text = detail::results::interaction_csv_header;
    for (Index row = 0; row < result.shap.rows(); ++row)
      detail::results::append_interaction_csv(text, result, row, row);
  } else {
    text = detail::results::csv(detail::results::describe(result).sheet);
  }
  return text;
}

/// One row of `shap` as a table, from the base value through the `top` largest contributions to the model's output.
/// With the `data` that was explained, it shows each feature's value too.
[[nodiscard]] inline std::string contribution_table(const ShapValues& shap, Index row, DataView data = {},
                                                    const Schema& schema = {}, Index top = 10, Index output = 0) {
  detail::results::require_explained(shap, data);
  return detail::results::aligned_text(
      detail::results::contribution_sheet(shap, row, output, top, data.rows() > 0 ? data.row(row) : data, schema));
}

}  // namespace limpid

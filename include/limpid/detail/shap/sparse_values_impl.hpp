#pragma once
#include <limpid/detail/sparse/narrow_subject.hpp>
#include <limpid/shap/shap_values.hpp>

// `shap_values` for sparse rows is the usual one on the columns that the trees read.
namespace limpid::detail::shap {

/// `explain(subject, options)` returns the values of the subject's narrow model.
template <class Explain>
[[nodiscard]] ShapValues on_read_columns(const ModelRef& model, ShapOptions options, const Explain& explain) {
  const sparse::NarrowSubject<> subject("shap_values", model, options.scale, options.schema);
  options.schema = {};
  options.masking.features = subject.columns(options.masking.features);
  ShapValues values = explain(subject, options);
  subject.widen(values, /*everyone_plays=*/options.masking.features.empty());
  return values;
}

LIMPID_ENTRY
ShapValues sparse_by_covers(const ModelRef& model, const SparseView& data, const ShapOptions& options) {
  return on_read_columns(model, options, [&](const sparse::NarrowSubject<>& subject, const ShapOptions& narrow) {
    return by_covers(subject.model(), subject.rows("data", data), narrow);
  });
}

LIMPID_ENTRY
ShapValues sparse_against_background(const ModelRef& model, const AnyRows& data, const AnyRows& background,
                                     const ShapOptions& options) {
  return on_read_columns(model, options, [&](const sparse::NarrowSubject<>& subject, const ShapOptions& narrow) {
    const auto rows_of = [&](const char* name, const AnyRows& rows) {
      return rows.sparse != nullptr ? subject.rows(name, *rows.sparse) : subject.rows(name, rows.dense);
    };
    const Matrix cases = rows_of("data", data);
    return against_background(subject.model(), cases, rows_of("background", background), narrow);
  });
}

}  // namespace limpid::detail::shap

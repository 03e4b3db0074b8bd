#pragma once
#include <limpid/detail/sparse/narrow_schema.hpp>
#include <limpid/models/narrow.hpp>

namespace limpid {
namespace detail::sparse {

LIMPID_DEFERRED
[[nodiscard]] TreeEnsemble named_narrow_trees(const TreeEnsemble& wide, const Schema& schema) {
  require_schema_fits("NarrowModel", schema, wide.features());
  const Narrowing<>& narrowing = *narrowing_of(wide);
  EnsembleParts parts = narrowing.narrow_parts(wide.parts());
  parts.schema = narrow_schema(narrowing, schema.empty() ? wide.schema() : schema);
  const TreeEnsemble trees(std::move(parts));
  return wide.link() == wide.parts().link ? trees : trees.margin();
}

}  // namespace detail::sparse

LIMPID_ENTRY
NarrowModel::NarrowModel(const TreeEnsemble& model, const Schema& schema)
    : inside_(detail::sparse::narrowing_of(model)), trees_(detail::sparse::named_narrow_trees(model, schema)) {}

LIMPID_ENTRY
List<Index> NarrowModel::columns() const { return inside_->columns(); }

LIMPID_ENTRY
Matrix NarrowModel::rows(const SparseView& data) const { return inside_->dense("NarrowModel::rows", "data", data); }

LIMPID_ENTRY
Matrix NarrowModel::rows(DataView data) const { return inside_->dense("NarrowModel::rows", "data", data); }

LIMPID_ENTRY
Matrix to_dense(const SparseView& data, double absent) {
  Matrix rows(data.rows(), data.cols());
  std::fill_n(rows.data(), rows.size(), absent);
  const bool is_by_rows = data.is_by_rows();
  const Index line_stride = is_by_rows ? data.cols() : 1;
  const Index entry_stride = is_by_rows ? 1 : data.cols();
  List<SparseEntry> entries;
  for (Index line = 0; line < (is_by_rows ? data.rows() : data.cols()); ++line) {
    data.copy_line(line, entries);
    for (const SparseEntry& entry : entries) {
      rows.data()[line * line_stride + entry.position * entry_stride] = entry.value;
    }
  }
  return rows;
}

}  // namespace limpid

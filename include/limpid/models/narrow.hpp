#pragma once
#include <limpid/models/ensemble.hpp>

namespace limpid {

/// A tree model on only the columns that it reads. It brings the sparse rows of a very wide model within reach of the
/// methods that take dense ones:
///
///     const limpid::NarrowModel narrow(model);
///     const limpid::Matrix rows = narrow.rows(X);
///     const auto curve = limpid::partial_dependence(narrow.trees(), rows, "f52117");
///
/// The features keep their names, so a nameless column 52117 is "f52117" wherever it comes to stand.
class NarrowModel {
 public:
  /// `schema` replaces the model's own. A group keeps those of its columns that are read.
  /// @throws InvalidArgument if the schema does not fit the model.
  LIMPID_ENTRY
  explicit NarrowModel(const TreeEnsemble& model, const Schema& schema = {});

  /// Returns the model for `rows`, which gives the same answers as the wide one.
  [[nodiscard]] TreeEnsemble trees() const { return trees_; }

  /// Returns the wide model's column behind each of these, in rising order. A model without splits keeps column 0.
  LIMPID_ENTRY
  [[nodiscard]] List<Index> columns() const;

  /// Returns those columns of the wide model's rows, with what the model means by an absent value filled in.
  /// @throws InvalidArgument if the data is empty or has the wrong number of columns.
  LIMPID_ENTRY
  [[nodiscard]] Matrix rows(const SparseView& data) const;

  LIMPID_ENTRY
  [[nodiscard]] Matrix rows(DataView data) const;

 private:
  std::shared_ptr<const detail::sparse::Narrowing<>> inside_;
  TreeEnsemble trees_;
};

/// Returns every column of `data`, with `absent` where it stores no value.
LIMPID_ENTRY
[[nodiscard]] Matrix to_dense(const SparseView& data, double absent);

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/sparse/narrow_impl.hpp>
#endif

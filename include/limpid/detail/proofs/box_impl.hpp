#pragma once
#include <limpid/detail/data_checks.hpp>
#include <limpid/proofs/box.hpp>

namespace limpid {

LIMPID_ENTRY
Box Box::around(const DataView& row, double share) {
  const char* const function = "Box::around";
  detail::require_single_row(function, row, row.cols());
  if (!(share >= 0 && share < infinity)) detail::fail(function, "the share is ", share, "; 0.02 stands for 2%");
  Box box;
  box.centre_.resize(row.cols());
  row.copy_to(box.centre_.data());
  box.share_ = share;
  box.columns_ = row.cols();
  return box;
}

LIMPID_ENTRY
Box Box::of(const DataView& data) {
  detail::require_columns("Box::of", "data", data, data.cols());
  List<Range> ranges(data.cols(), {.lower = infinity, .upper = -infinity});
  Box box;
  box.limits_.resize(data.cols());
  box.columns_ = data.cols();
  box.rows_ = data.rows();
  box.ones_.assign(data.cols(), 0);
  for (Index row = 0; row < data.rows(); ++row) {
    for (Index j = 0; j < data.cols(); ++j) {
      const double value = data(row, j);
      if (std::isnan(value)) box.limits_[j].may_be_missing = true;
      if (value == 1) ++box.ones_[j];
      if (value < ranges[j].lower) ranges[j].lower = value;
      if (value > ranges[j].upper) ranges[j].upper = value;
    }
  }
  for (Index j = 0; j < data.cols(); ++j) {
    Limit& limit = box.limits_[j];
    limit.feature = j;
    if (ranges[j].lower <= ranges[j].upper) {
      limit.lower = ranges[j].lower;
      limit.upper = ranges[j].upper;
    } else {
      limit.values = {missing};
    }
  }
  return box;
}

}  // namespace limpid

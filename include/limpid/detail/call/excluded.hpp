#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/core/data_view.hpp>
#include <limpid/core/description.hpp>

// Keeps the values that a model's description excludes away from the model.
namespace limpid::detail::call {

/// Refuses data that holds an excluded value. It costs a look at the columns that have any, and allocates nothing.
LIMPID_DEFERRED
void require_none_excluded(const char* function, const List<ExcludedValues>& excluded, const Schema& schema,
                           const DataView& data) {
  for (const ExcludedValues& entry : excluded) {
    const Index column = checked_index(function, "excluded feature", entry.feature, data.cols());
    for (Index row = 0; row < data.rows(); ++row) {
      if (!entry.holds(data(row, column))) continue;
      fail(function, "'", schema.name(column), "' is ", data(row, column), " in a row, and ", entry.reason);
    }
  }
}

/// Returns the widest range of a feature's values of which the model excludes none.
LIMPID_DEFERRED
[[nodiscard]] Range usable_range(const ModelDescription& model, Index feature) {
  List<Range> taken;
  for (const ExcludedValues& entry : model.excluded) {
    if (entry.feature == feature) taken.push_back(entry.values);
  }
  if (taken.empty()) return {};
  std::sort(taken.begin(), taken.end(), [](const Range& a, const Range& b) { return a.lower < b.lower; });
  // Of two endless ranges the upper one wins, as the positive side of a pole should.
  Range widest{0, 0};
  double start = -infinity;
  const auto consider = [&](double end) {
    if (end - start >= widest.upper - widest.lower) widest = {start, end};
  };
  for (const Range& range : taken) {
    consider(std::nextafter(range.lower, -infinity));
    start = std::max(start, std::nextafter(range.upper, infinity));
  }
  consider(infinity);
  return widest;
}

}  // namespace limpid::detail::call

#pragma once
#include <functional>
#include <limpid/core/feature_key.hpp>
#include <limpid/models/value_map.hpp>
#include <string>

namespace limpid {

/// One column that an `InputStep` makes: a value taken from its sources, and then sent through `maps` in turn.
///
///     {.sources = {"income"}, .maps = {limpid::ValueMap::impute(30'000), {limpid::MapKind::log}}}
///     {.sources = {"loan", "price"}, .function = [](limpid::Row x) { return x[0] / x[1]; }}
struct DerivedColumn {
  /// Columns of the step's input. Without `weights` or a `function` there is exactly one. A column without sources
  /// starts as 0.
  FeatureList sources{};
  List<ValueMap> maps{};  ///< They act on that one value, or on the result of `weights` or `function`.
  /// One for each source, to take their weighted sum, as a principal component does.
  List<double> weights{};
  /// Your own function of the sources' values, in their order. It is neither folded into trees nor saved.
  std::function<double(Row)> function{};
  std::string name{};  ///< What the next step may call it. By default a column with one source keeps that one's name.
};

/// Turns a table into another one. Only the columns that it lists go on.
struct InputStep {
  List<DerivedColumn> columns{};  ///< They are the new table's, in this order.
};

}  // namespace limpid

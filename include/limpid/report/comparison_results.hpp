#pragma once
#include <limpid/report/result_traits.hpp>
#include <limpid/validation/challenger.hpp>
#include <limpid/validation/periods.hpp>

// What the comparisons of periods and of models print and save, beside their `about`.
//
// JSON has the members under their own names. An `Interval` is an object with `value`, `lower` and `upper`, and a
// `Contrast` one with `first`, `second` and `difference`. An optional member that is empty is left out.
namespace limpid {

/// The table has a line for each feature, the most shifted first. In JSON, each of `features` also has its `name`.
template <>
struct ResultTraits<PeriodComparison> {
  static constexpr std::string_view type = "period_comparison";
  LIMPID_ENTRY
  static Presentation present(const PeriodComparison& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const PeriodComparison& result);
};

/// The table has a line for each feature, the largest gap first. In JSON, each of `features` also has its `name`.
template <>
struct ResultTraits<ModelComparison> {
  static constexpr std::string_view type = "model_comparison";
  LIMPID_ENTRY
  static Presentation present(const ModelComparison& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const ModelComparison& result);
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/comparisons_impl.hpp>
#endif

#pragma once
#include <limpid/report/result_traits.hpp>
#include <limpid/validation/performance.hpp>

// What a `Performance` prints and saves.
namespace limpid {

/// The table has a line for each figure: its `output`, which is empty for the model as a whole, the `figure`, its
/// `value`, the `lower` and `upper` ends of its interval, and what the `constant` model gets.
///
/// JSON has a key for each member, with the metrics of `quality` and `constant` as objects. An interval is an object of
/// `value`, `lower` and `upper`, a band's residuals are a pair, and `roc` has a list for each member of its points.
/// What an output lacks is left out.
template <>
struct ResultTraits<Performance> {
  static constexpr std::string_view type = "performance";
  LIMPID_ENTRY
  static Presentation present(const Performance& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Performance& result);
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/performance_impl.hpp>
#endif

#pragma once
#include <limpid/report/plot/options.hpp>
#include <limpid/report/result_traits.hpp>
#include <limpid/shap/faithfulness.hpp>

// What deletion and insertion curves print, save and draw.
namespace limpid {

/// The table has a line for each point: `players`, `deletion`, `insertion`, `random_insertion` if there is one, and the
/// `last` player to go. JSON has `output`, `features`, `order`, `counts`, `deletion`, `insertion`, `deletion_area`,
/// `insertion_area`, `random_insertion`, `random_area` and `random_area_error`. The last two may be null.
template <>
struct ResultTraits<Faithfulness> {
  static constexpr std::string_view type = "faithfulness";
  LIMPID_ENTRY
  static Presentation present(const Faithfulness& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Faithfulness& result);
};

namespace plot {

/// Draws both curves against the share of the players that has gone, each with a faint one for the random orders.
/// Options: `x_limits`, `y_limits`.
LIMPID_ENTRY
[[nodiscard]] std::string faithfulness(const Faithfulness& result, const PlotOptions& options = {});

}  // namespace plot
}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/faithfulness_impl.hpp>
#endif

#pragma once
#include <limpid/detail/games/table_masker.hpp>
#include <limpid/shap/table_masker.hpp>

namespace limpid::detail::games {

LIMPID_ENTRY
Game table_game(ModelRef model, const DataView& row, const DataView& background, const TableGameOptions& options) {
  const char* const function = "table_game";
  const BackgroundRows rows = choose_background(function, background, options.masking, options.seed);
  require_single_row(function, row, background.cols());
  require_other_background(function, row, background, BackgroundUse::baseline);
  const auto masker = std::make_shared<const TableMasker<>>(function, std::move(model), own_copy(rows), options.schema,
                                                            options.masking.features);
  return TableMasker<>::game(masker, row);
}

}  // namespace limpid::detail::games

#pragma once
#include <limpid/core/values.hpp>
#include <limpid/local/lime.hpp>
#include <limpid/report/plot/options.hpp>
#include <limpid/shap/image_masker.hpp>
#include <limpid/shap/text_masker.hpp>
#include <limpid/shap/values.hpp>

// A text or an image under the colours of its parts' contributions: orange where they raise the output, and blue where
// they lower it.
namespace limpid::plot {

/// Draws up to 60 lines of a text. `words` is the whole text. `shap` explains the `text_game` of that text and the same
/// `tokens`, which are `words_of` it by default.
/// Options: `output`.
/// @throws InvalidArgument if the tokens do not fit the text, or are not as many as the result's players.
LIMPID_ENTRY
[[nodiscard]] std::string text(const ShapValues& shap, std::string_view words, List<Token> tokens = {},
                               const PlotOptions& options = {});

/// Does the same for LIME's contributions, to the output that it explained.
LIMPID_ENTRY
[[nodiscard]] std::string text(const LimeResult& result, std::string_view words, List<Token> tokens = {},
                               const PlotOptions& options = {});

/// Draws an image twice: alone, and muted under its segments' colours. The document holds it as a PNG of at most 256
/// pixels a side. Three or four channels start with red, green and blue; any other number is drawn in grey.
/// `shap` explains the `image_game` of the same `values` and `segments`. `values` is the image itself, on any scale,
/// and `layout` is that game's options, for the order of the channels. Options: `output`.
/// @throws InvalidArgument if the values do not fit the segments, or those are not as many as the result's players.
LIMPID_ENTRY
[[nodiscard]] std::string image(const ShapValues& shap, const Values& values, const Segments& segments,
                                const ImageOptions& layout = {}, const PlotOptions& options = {});

/// Does the same for LIME's contributions, to the output that it explained.
LIMPID_ENTRY
[[nodiscard]] std::string image(const LimeResult& result, const Values& values, const Segments& segments,
                                const ImageOptions& layout = {}, const PlotOptions& options = {});

}  // namespace limpid::plot

#ifndef LIMPID_COMPILED
#include <limpid/detail/svg/saliency_impl.hpp>
#endif

#pragma once
#include <limpid/shap/game.hpp>
#include <string>
#include <string_view>
#include <vector>

// Explains a model of texts. Hand the result of `text_game`, at the end, to `kernel_shap`, `permutation_shap`,
// `exact_shap` or `lime`.
namespace limpid {

/// A stretch of a text.
struct Token {
  Index start = 0;   ///< The offset of its first byte.
  Index length = 0;  ///< In bytes.

  bool operator==(const Token&) const = default;
};

struct TextOptions {
  List<Token> tokens{};  ///< The players, in order, not empty and without overlap. They are `words_of` by default.
  std::string mask{};    ///< What stands in for an absent token, such as "[MASK]". By default it is left out.
};

/// Returns a text's words: the runs of ASCII letters, digits and apostrophes, and of any other UTF-8 characters.
LIMPID_ENTRY
[[nodiscard]] List<Token> words_of(std::string_view text);

namespace detail::games {

/// Returns the tokens if they fit the text, or the text's words if there are none.
LIMPID_ENTRY
[[nodiscard]] List<Token> checked_tokens(const char* function, std::string_view text, List<Token> tokens);

/// Returns the bytes of each token.
LIMPID_ENTRY
[[nodiscard]] List<std::string> token_texts(std::string_view text, const List<Token>& tokens);

/// Returns the text with the mask in place of each token whose entry in `coalition` is 0.
LIMPID_ENTRY
[[nodiscard]] std::string masked_text(std::string_view text, const TextOptions& options, const double* coalition);

}  // namespace detail::games

/// Returns the game whose players are a text's tokens. They are numbered from 0 and named by their own bytes, so
/// `shap(0, 2)` is the third token's value. A coalition is worth the model's answer to the text with the tokens
/// outside it masked; what lies between tokens always stays.
///
/// `model` takes a `std::string` and returns what a row function does, or takes a `std::vector<std::string>` and
/// returns what a batch function does (see `Model`). The game owns copies of the model and the text.
/// @throws InvalidArgument if the text has no words, or a token is empty, overlaps another or ends beyond the text.
template <class TextModel>
[[nodiscard]] Game text_game(TextModel model, std::string text, TextOptions options = {}) {
  options.tokens = detail::games::checked_tokens("text_game", text, std::move(options.tokens));
  const List<std::string> names = detail::games::token_texts(text, options.tokens);
  const auto mask = [text = std::move(text), options = std::move(options)](const double* coalition) {
    return detail::games::masked_text(text, options, coalition);
  };
  if constexpr (std::is_invocable_v<TextModel&, const std::string&>) {
    return Game(names, [own = std::move(model), mask](Row coalition) mutable { return own(mask(coalition.data())); });
  } else {
    return Game(names, [own = std::move(model), mask](const Matrix& coalitions) mutable {
      std::vector<std::string> texts;
      texts.reserve(static_cast<std::size_t>(coalitions.rows()));
      for (Index i = 0; i < coalitions.rows(); ++i) texts.push_back(mask(coalitions.data() + i * coalitions.cols()));
      return own(texts);
    });
  }
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/text_game_impl.hpp>
#endif

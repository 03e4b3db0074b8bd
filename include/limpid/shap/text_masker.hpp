#pragma once
#include <limpid/shap/game.hpp>
#include <string>
#include <string_view>
#include <vector>

// Explains a model of texts. Hand the result of `text_game`, at the end, to `partition_shap`, `kernel_shap`,
// `permutation_shap`, `exact_shap` or `lime`.
namespace limpid {

/// A stretch of a text.
struct Token {
  Index start = 0;   ///< The offset of its first byte.
  Index length = 0;  ///< In bytes.

  bool operator==(const Token&) const = default;
};

/// The options of `text_game`.
struct TextOptions {
  List<Token> tokens{};  ///< The players, in order, not empty and without overlap. They are `words_of` by default.
  std::string mask{};    ///< What stands in for an absent token, such as "[MASK]". By default it is left out.
  Index batch_rows = 0;  ///< The most texts that the model gets in one call; 0 allows up to 2,048.
};

/// Returns the words of a text in UTF-8, much as Unicode's word boundaries (UAX 29) have them. Spaces, punctuation and
/// symbols lie between the words, but "don't" and "1,250.50" are one each. So is an emoji, a Han ideograph, a hiragana,
/// a run of katakana, and a cluster of Thai, Lao, Khmer or Myanmar. Bytes that are not UTF-8 count as letters.
LIMPID_ENTRY
[[nodiscard]] List<Token> words_of(std::string_view text);

namespace detail::games {

/// Returns the tokens if they fit the text, or the text's words if there are none.
LIMPID_ENTRY
[[nodiscard]] List<Token> checked_tokens(const char* function, std::string_view text, List<Token> tokens);

/// Returns the text with the mask in place of each token whose entry in `coalition` is 0.
LIMPID_ENTRY
[[nodiscard]] std::string masked_text(std::string_view text, const TextOptions& options, const double* coalition);

/// Returns the game of these tokens, whose coalitions `worth` answers.
LIMPID_ENTRY
[[nodiscard]] Game game_of_tokens(std::string_view text, const TextOptions& options, const ModelRef& worth);

}  // namespace detail::games

/// Returns the game whose players are a text's tokens. They are numbered from 0 and named by their own bytes, so
/// `shap(0, 2)` is the third token's value. A coalition is worth the model's answer to the text with the tokens
/// outside it masked; what lies between tokens always stays. Its `hierarchy` has the paragraphs, sentences and clauses,
/// and within those, halves of halves.
///
/// `model` takes a `std::string` and returns what a row function does, or takes a `std::vector<std::string>` and
/// returns what a batch function does (see `Model`). The game owns copies of the model and the text.
/// @throws InvalidArgument if the text has no words, a token is empty, overlaps another or ends beyond the text, or
/// `batch_rows` is negative.
template <class TextModel>
[[nodiscard]] Game text_game(TextModel model, const std::string& text, TextOptions options = {}) {
  options.tokens = detail::games::checked_tokens("text_game", text, std::move(options.tokens));
  const auto mask = [text, options](const double* coalition) {
    return detail::games::masked_text(text, options, coalition);
  };
  if constexpr (std::is_invocable_v<TextModel&, const std::string&>) {
    auto worth = [own = std::move(model), mask](Row coalition) mutable { return own(mask(coalition.data())); };
    return detail::games::game_of_tokens(text, options, described(std::move(worth)));
  } else {
    auto worths = [own = std::move(model), mask](const Matrix& coalitions) mutable {
      std::vector<std::string> texts;
      texts.reserve(static_cast<std::size_t>(coalitions.rows()));
      for (Index i = 0; i < coalitions.rows(); ++i) texts.push_back(mask(coalitions.data() + i * coalitions.cols()));
      return own(texts);
    };
    return detail::games::game_of_tokens(text, options, described(std::move(worths)));
  }
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/games/text_game_impl.hpp>
#endif

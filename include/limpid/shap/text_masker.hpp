#pragma once
#include <limpid/shap/game.hpp>

namespace limpid {

/// A stretch of a text, in bytes.
struct Token {
  Index start = 0;
  Index length = 0;

  bool operator==(const Token&) const = default;
};

/// Runs of ASCII letters, digits and apostrophes, and of any other UTF-8 characters.
LIMPID_DEFERRED
[[nodiscard]] List<Token> words_of(std::string_view text) {
  List<Token> words;
  for (Index at = 0; at < std::ssize(text); ++at) {
    const auto c = static_cast<unsigned char>(text[static_cast<std::size_t>(at)]);
    if (c < 0x80 && c != '\'' && (c < '0' || c > '9') && ((c | 0x20U) < 'a' || (c | 0x20U) > 'z')) continue;
    if (words.empty() || words.back().start + words.back().length < at) words.push_back({at, 0});
    ++words.back().length;
  }
  return words;
}

struct TextOptions {
  List<Token> tokens{};  ///< In order and without overlap. `words_of` the text by default.
  std::string mask{};    ///< What stands in for an absent token, such as "[MASK]". Nothing by default.
};

namespace detail::games {

/// The text's words if there are no tokens.
LIMPID_DEFERRED
[[nodiscard]] List<Token> checked_tokens(const char* function, std::string_view text, List<Token> tokens) {
  if (tokens.empty()) tokens = words_of(text);
  if (tokens.empty()) fail(function, "the text has no words");
  for (Index t = 0, end = 0; t < tokens.size(); end = tokens[t].start + tokens[t].length, ++t) {
    if (tokens[t].start < end || tokens[t].length < 1 || tokens[t].length > std::ssize(text) - tokens[t].start) {
      fail(function, "token ", t, " is empty, overlaps the one before, or ends beyond the text");
    }
  }
  return tokens;
}

struct MaskedText {
  std::string text;
  TextOptions options;

  [[nodiscard]] std::string with(const double* in) const {
    std::string masked;
    std::size_t copied = 0;
    for (const Token& token : options.tokens) {
      if (*in++ != 0) continue;
      masked.append(text, copied, static_cast<std::size_t>(token.start) - copied) += options.mask;
      copied = static_cast<std::size_t>(token.start + token.length);
    }
    return masked.append(text, copied);
  }
};

}  // namespace detail::games

/// The game whose players are a text's tokens. `model` takes a `std::string` and returns what a row function does, or
/// takes a `std::vector<std::string>` and returns what a batch function does. The game keeps a copy of it.
template <class TextModel>
[[nodiscard]] Game text_game(TextModel model, std::string text, TextOptions options = {}) {
  options.tokens = detail::games::checked_tokens("text_game", text, std::move(options.tokens));
  List<std::string> names;
  for (const Token& token : options.tokens) {
    names.emplace_back(text.begin() + token.start, text.begin() + token.start + token.length);
  }
  detail::games::MaskedText masked{std::move(text), std::move(options)};
  if constexpr (std::is_invocable_v<TextModel&, const std::string&>) {
    return Game(names, [model, masked](Row in) mutable { return model(masked.with(in.data())); });
  } else {
    return Game(names, [model, masked](const Matrix& in) mutable {
      std::vector<std::string> texts;
      texts.reserve(static_cast<std::size_t>(in.rows()));
      for (Index i = 0; i < in.rows(); ++i) texts.push_back(masked.with(in.data() + i * in.cols()));
      return model(texts);
    });
  }
}

}  // namespace limpid

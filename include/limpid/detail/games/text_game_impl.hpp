#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/shap/text_masker.hpp>

namespace limpid {
namespace detail::games {

/// Returns whether the byte belongs to a word. Unlike `std::isalnum`, it does not depend on the locale.
[[nodiscard]] inline bool is_in_word(char byte) {
  constexpr unsigned char first_beyond_ascii = 0x80;
  const bool is_letter = (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
  const bool is_digit = byte >= '0' && byte <= '9';
  return is_letter || is_digit || byte == '\'' || static_cast<unsigned char>(byte) >= first_beyond_ascii;
}

/// Returns the bytes from `first` to `last` - 1.
[[nodiscard]] inline std::string_view stretch(std::string_view text, Index first, Index last) {
  return text.substr(static_cast<std::size_t>(first), static_cast<std::size_t>(last - first));
}

LIMPID_ENTRY
List<Token> checked_tokens(const char* function, std::string_view text, List<Token> tokens) {
  if (tokens.empty()) tokens = words_of(text);
  if (tokens.empty()) fail(function, "the text has no words");
  Index previous_end = 0;
  for (Index t = 0; t < tokens.size(); ++t) {
    const Token& token = tokens[t];
    if (token.start < previous_end || token.length < 1 || token.length > std::ssize(text) - token.start) {
      fail(function, "token ", t, " is empty, overlaps the one before, or ends beyond the text");
    }
    previous_end = token.start + token.length;
  }
  return tokens;
}

LIMPID_ENTRY
List<std::string> token_texts(std::string_view text, const List<Token>& tokens) {
  List<std::string> texts(tokens.size());
  for (Index t = 0; t < tokens.size(); ++t) {
    texts[t] = stretch(text, tokens[t].start, tokens[t].start + tokens[t].length);
  }
  return texts;
}

LIMPID_ENTRY
std::string masked_text(std::string_view text, const TextOptions& options, const double* coalition) {
  std::string masked;
  Index bytes_done = 0;
  for (Index t = 0; t < options.tokens.size(); ++t) {
    if (coalition[t] != 0) continue;
    const Token& absent = options.tokens[t];
    masked += stretch(text, bytes_done, absent.start);
    masked += options.mask;
    bytes_done = absent.start + absent.length;
  }
  masked += stretch(text, bytes_done, std::ssize(text));
  return masked;
}

}  // namespace detail::games

LIMPID_ENTRY
List<Token> words_of(std::string_view text) {
  List<Token> words;
  for (Index at = 0; at < std::ssize(text); ++at) {
    if (!detail::games::is_in_word(text[static_cast<std::size_t>(at)])) continue;
    const bool continues_word = !words.empty() && words.back().start + words.back().length == at;
    if (!continues_word) words.push_back({.start = at, .length = 0});
    ++words.back().length;
  }
  return words;
}

}  // namespace limpid

#pragma once
#include <limpid/detail/checks.hpp>
#include <limpid/detail/games/text_hierarchy.hpp>
#include <limpid/shap/text_masker.hpp>

namespace limpid {
namespace detail::games {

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
Game game_of_tokens(std::string_view text, const TextOptions& options, const ModelRef& worth) {
  require_at_least("text_game", "batch_rows", options.batch_rows, 0);
  List<std::string> names;
  for (const Token& token : options.tokens) names.emplace_back(stretch(text, token.start, token.start + token.length));
  Game game(names, described(worth, {.batch_rows = options.batch_rows}));
  List<std::pair<Index, Index>> merges;
  merge_run(pauses_before(text, options.tokens), 0, names.size(), merges);
  game.hierarchy = Hierarchy::from_merges(names.size(), merges);
  return game;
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
List<Token> words_of(std::string_view text) { return detail::games::words_among(detail::games::glyphs_of(text)); }

}  // namespace limpid

#pragma once
#include <cstdlib>
#include <limpid/detail/games/words.hpp>

// A text's hierarchy divides each run of tokens at its longest pause, and among equal pauses nearest its middle.
namespace limpid::detail::games {

/// What lies between two tokens, from the least to the most.
enum class Pause { none, word, clause, sentence, paragraph };

/// Returns the pause that a sign makes if a space follows it.
[[nodiscard]] inline Pause pause_of_sign(unsigned code) {
  // After those of ASCII come the signs of other scripts, in the order of Unicode.
  constexpr std::u32string_view sentence_ends =
      U".!?\u037E\u0589\u061F\u06D4\u0964\u0965\u0F0D\u104B\u1362\u17D4\u2026\u203C\u3002\uFF01\uFF0E\uFF1F\uFF61";
  constexpr std::u32string_view clause_ends =
      U",;:()-\u060C\u061B\u104A\u1363\u2013\u2014\u3001\uFF08\uFF09\uFF0C\uFF1A\uFF1B\uFF64";
  if (text::is_among(code, sentence_ends)) return Pause::sentence;
  return text::is_among(code, clause_ends) ? Pause::clause : Pause::none;
}

/// The spaces and signs since the last word.
class Gap {
 public:
  void add(const Glyph& glyph) {
    constexpr unsigned en_dash = 0x2013;  // Without spaces it joins, as in "1914–18".
    const Pause of_sign = pause_of_sign(glyph.code);
    signs_ = std::max(signs_, of_sign);
    const bool needs_space = of_sign == Pause::none || glyph.code < text::first_beyond_ascii || glyph.code == en_dash;
    is_open_ = is_open_ || !needs_space || glyph.kind == text::CharacterKind::space;
    if (glyph.code == '\n') ++line_ends_;
  }

  [[nodiscard]] Pause pause() const {
    if (line_ends_ > 1) return Pause::paragraph;
    return is_open_ ? std::max(signs_, line_ends_ > 0 ? Pause::clause : Pause::word) : Pause::none;
  }

  /// Returns whether a token that starts with this glyph closes what came before, as a full stop does.
  [[nodiscard]] bool is_continued_by(const Glyph& glyph) const {
    const bool is_opening = glyph.code == '(' || glyph.code == U'\uFF08';
    return !is_spoken(glyph) && !is_opening && (!is_open_ || pause_of_sign(glyph.code) != Pause::none);
  }

 private:
  Pause signs_ = Pause::none;
  bool is_open_ = false;  // A full stop in "3.5" or "example.org" makes no pause.
  Index line_ends_ = 0;
};

/// Returns the pause before each token. A caller's tokens may hold spaces and signs, or only a part of a character.
LIMPID_DEFERRED
[[nodiscard]] List<Pause> pauses_before(std::string_view whole, const List<Token>& tokens) {
  List<Pause> pauses(tokens.size(), Pause::none);
  Gap gap;
  Index next = 0;
  for (const Glyph& glyph : glyphs_of(whole)) {
    const Index start = glyph.bytes.start;
    while (next < tokens.size() && tokens[next].start + tokens[next].length <= start) ++next;
    if (next == tokens.size()) break;
    if (tokens[next].start <= start && glyph.kind != text::CharacterKind::space) {
      if (!gap.is_continued_by(glyph)) {
        if (!is_spoken(glyph)) gap.add(glyph);
        pauses[next++] = std::exchange(gap, {}).pause();
        continue;
      }
      ++next;
    }
    if (is_spoken(glyph)) {
      gap = {};
    } else {
      gap.add(glyph);
    }
  }
  return pauses;
}

/// Appends the merges that join the tokens from `first` to `end` - 1, and returns the node that holds them.
LIMPID_DEFERRED
Index merge_run(const List<Pause>& pauses, Index first, Index end, List<std::pair<Index, Index>>& merges) {
  if (end - first == 1) return first;
  const auto merit = [&](Index cut) { return std::pair(pauses[cut], -std::abs(2 * cut - first - end)); };
  Index best = first + 1;
  for (Index cut = best + 1; cut < end; ++cut) {
    if (merit(cut) > merit(best)) best = cut;
  }
  const Index left = merge_run(pauses, first, best, merges);
  const Index right = merge_run(pauses, best, end, merges);
  merges.emplace_back(left, right);
  return pauses.size() + merges.size() - 1;
}

}  // namespace limpid::detail::games

#pragma once
#include <limpid/detail/games/words.hpp>
#include <limpid/detail/svg/canvas.hpp>

namespace limpid::detail::svg {

enum class Direction { neither, rightward, leftward };

/// Returns the direction of the text's first letter.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Direction direction_of(std::string_view words) {
  using enum text::CharacterKind;
  for (const games::Glyph& glyph : games::glyphs_of(words)) {
    if (!games::is_spoken(glyph) || glyph.kind == digit || glyph.kind == emoji) continue;
    return text::runs_leftward(glyph.code) ? Direction::leftward : Direction::rightward;
  }
  return Direction::neither;
}

/// Sets pieces of a text one after another, in lines across the canvas. The canvas's `top` is the middle of the line.
/// Each piece is stretched to its estimated width, so that its ground fits it in any font.
LIMPID_DEFERRED
class Typesetter {
 public:
  static constexpr double line_height = 24;

  /// The lines run in the direction of the `whole` text's first letter.
  Typesetter(Canvas<>& canvas, std::string_view whole)
      : canvas_(canvas), is_leftward_(direction_of(whole) == Direction::leftward) {}

  /// Adds a piece on a ground of this colour, or on none. The text must outlive the line.
  LIMPID_COLD void put(std::string_view piece, std::string ground = "") {
    constexpr double room_for_signs = 20;  // A token leaves this free, so that no line starts with a full stop.
    constexpr double around_a_piece = 2;
    const std::string_view visible = text::trimmed(piece);
    if (!piece.empty() && (visible.empty() || visible.data() != piece.data())) put_space();
    if (visible.empty() && ground.empty()) return;
    const double width = std::min(width_of(visible) + around_a_piece, canvas_.inner_width());
    if (used_ > 0 && used_ + width > canvas_.inner_width() - (ground.empty() ? 0 : room_for_signs)) {
      end_line();
      canvas_.top += line_height;
    }
    line_.push_back({visible, std::move(ground), width, direction_of(visible)});
    used_ += width;
    if (!visible.empty() && visible.data() + visible.size() != piece.data() + piece.size()) put_space();
  }

  /// Draws the pieces that wait.
  LIMPID_COLD void end_line() {
    turn_opposite_runs();
    double from_start = 0;
    for (const Piece& piece : line_) {
      draw(piece, margin + (is_leftward_ ? canvas_.inner_width() - from_start - piece.width : from_start));
      from_start += piece.width;
    }
    line_.clear();
    used_ = 0;
  }

 private:
  struct Piece {
    std::string_view words;
    std::string ground;
    double width;
    Direction direction;
  };

  static constexpr double enlargement = 1.1;  // The type is larger than `text_width` assumes.

  /// Emoji that are joined show as one.
  [[nodiscard]] static double width_of(std::string_view words) {
    constexpr unsigned grinning_face = 0x1F600;
    double width = 0;
    for (const games::Glyph& glyph : games::glyphs_of(words)) {
      const std::string_view bytes(words.data() + glyph.bytes.start, static_cast<std::size_t>(glyph.bytes.length));
      width += glyph.kind == text::CharacterKind::emoji ? character_width(grinning_face) : text_width(bytes);
    }
    return width * enlargement;
  }

  void put_space() {
    constexpr double between_words = 3;
    if (line_.empty()) return;
    line_.push_back({"", "", between_words, Direction::neither});
    used_ += between_words;
  }

  /// Reverses each run of words against the line's direction, such as an English name in Arabic.
  LIMPID_COLD void turn_opposite_runs() {
    const Direction along = is_leftward_ ? Direction::leftward : Direction::rightward;
    const Direction against = is_leftward_ ? Direction::rightward : Direction::leftward;
    for (Index first = 0; first < line_.size(); ++first) {
      if (line_[first].direction != against) continue;
      Index last = first;
      for (Index i = first; i < line_.size() && line_[i].direction != along; ++i) {
        if (line_[i].direction == against) last = i;
      }
      for (Index i = first; i <= last; ++i) line_[i].direction = against;
      std::reverse(line_.begin() + first, line_.begin() + last + 1);
      first = last;
    }
  }

  LIMPID_COLD void draw(const Piece& piece, double left) {
    constexpr double half_ground_height = 10;
    constexpr double padding = 1;
    const double y = canvas_.top;
    if (!piece.ground.empty()) {
      canvas_.rect(left, y - half_ground_height, left + piece.width, y + half_ground_height, piece.ground,
                   R"( rx="3")");
    }
    if (piece.words.empty()) return;
    const bool is_leftward =
        piece.direction == Direction::neither ? is_leftward_ : piece.direction == Direction::leftward;
    const std::string fit = concat(R"( font-size="14" lengthAdjust="spacingAndGlyphs" textLength=")",
                                   px(piece.width - 2 * padding), '"', is_leftward ? R"( direction="rtl")" : "");
    canvas_.text(left + piece.width / 2, y, piece.words,
                 {.anchor = "middle", .most_width = canvas_.inner_width(), .attributes = fit.c_str()});
  }

  Canvas<>& canvas_;
  bool is_leftward_;
  List<Piece> line_;  // In the order of the text.
  double used_ = 0;   // The width of the current line so far.
};

}  // namespace limpid::detail::svg

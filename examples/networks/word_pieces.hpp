#pragma once
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace networks {

/// The tokeniser of the uncased BERT models. It drops case and accents, cuts a text at spaces and around punctuation,
/// and spells each word with the longest pieces that the vocabulary has.
class WordPieces {
 public:
  static constexpr std::string_view mask = "[MASK]";

  /// A piece's number is its position. One that continues a word starts with "##".
  explicit WordPieces(const std::vector<std::string>& vocabulary) {
    for (std::size_t k = 0; k < vocabulary.size(); ++k) numbers_.emplace(vocabulary[k], static_cast<int>(k));
    for (const char* const piece : {"[CLS]", "[SEP]", "[UNK]", "[MASK]"}) {
      if (!numbers_.contains(piece)) throw std::runtime_error(std::string("the vocabulary lacks ") + piece);
    }
  }

  /// Returns the numbers of a UTF-8 text's pieces, between the marks of its start and its end.
  [[nodiscard]] std::vector<int> operator()(std::string_view text) const {
    std::vector<int> numbers{numbers_.at("[CLS]")};
    for (std::size_t at = text.find(mask); at != std::string_view::npos; at = text.find(mask)) {
      spell_words(text.substr(0, at), numbers);
      numbers.push_back(numbers_.at("[MASK]"));
      text.remove_prefix(at + mask.size());
    }
    spell_words(text, numbers);
    numbers.push_back(numbers_.at("[SEP]"));
    return numbers;
  }

 private:
  using Character = utf8proc_int32_t;
  using Word = std::vector<Character>;

  /// Returns the characters, with each accent apart from its letter.
  static Word decomposed(std::string_view text) {
    const auto decompose = [&](Word& into) {
      return utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), into.data(),
                                std::ssize(into), UTF8PROC_DECOMPOSE);
    };
    Word characters;
    const utf8proc_ssize_t count = decompose(characters);
    if (count < 0) throw std::runtime_error("the text is not UTF-8");
    characters.resize(static_cast<std::size_t>(count));
    decompose(characters);
    return characters;
  }

  /// Unicode's general category has two letters, such as "Zs" for a space, "Mn" for an accent and "Pd" for a dash.
  static std::string_view category(Character c) { return utf8proc_category_string(c); }

  static bool is_space(Character c) { return c == '\t' || c == '\n' || c == '\r' || category(c).starts_with('Z'); }

  static bool is_dropped(Character c) {
    constexpr Character replacement = 0xFFFD;
    return c == replacement || category(c) == "Mn" || (category(c).starts_with('C') && category(c) != "Cn");
  }

  /// Punctuation, ASCII's symbols and Chinese characters are words by themselves.
  static bool stands_alone(Character c) {
    constexpr Character last_ascii = 0x7F;
    constexpr std::array<std::array<Character, 2>, 5> chinese{
        {{0x3400, 0x4DBF}, {0x4E00, 0x9FFF}, {0xF900, 0xFAFF}, {0x20000, 0x2CEAF}, {0x2F800, 0x2FA1F}}};
    if (c <= last_ascii) return std::ispunct(c) != 0;
    const auto holds_it = [&](const auto& block) { return block[0] <= c && c <= block[1]; };
    return category(c).starts_with('P') || std::ranges::any_of(chinese, holds_it);
  }

  void spell_words(std::string_view text, std::vector<int>& numbers) const {
    std::vector<Word> words(1);
    for (const Character c : decomposed(text)) {
      if (is_space(c)) {
        words.emplace_back();
      } else if (stands_alone(c)) {
        words.insert(words.end(), {Word{c}, Word{}});
      } else if (!is_dropped(c)) {
        words.back().push_back(utf8proc_tolower(c));
      }
    }
    for (const Word& word : words) {
      const std::vector<int> pieces = spelled(word);
      numbers.insert(numbers.end(), pieces.begin(), pieces.end());
    }
  }

  /// A word that cannot be spelled to its end is unknown as a whole.
  [[nodiscard]] std::vector<int> spelled(const Word& word) const {
    constexpr std::size_t longest_word = 100;
    if (word.size() > longest_word) return {numbers_.at("[UNK]")};
    std::vector<int> pieces;
    for (std::size_t start = 0, end = 0; start < word.size(); start = end) {
      std::string piece = start == 0 ? "" : "##";
      int longest = 0;
      for (std::size_t k = start; k < word.size(); ++k) {
        std::array<utf8proc_uint8_t, 4> bytes{};
        piece.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(word[k], bytes.data()));
        if (const auto found = numbers_.find(piece); found != numbers_.end()) {
          longest = found->second;
          end = k + 1;
        }
      }
      if (end == start) return {numbers_.at("[UNK]")};
      pieces.push_back(longest);
    }
    return pieces;
  }

  std::unordered_map<std::string, int> numbers_;
};

}  // namespace networks

#include <limpid/detail/text/character_kinds.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/faithfulness.hpp>
#include <limpid/shap/partition.hpp>
#include <limpid/shap/text_masker.hpp>

#include "support/brackets.hpp"

namespace texts {

/// Returns the words with a bar after each.
std::string divided(const std::string& text) {
  std::string words;
  for (const limpid::Token& token : limpid::words_of(text)) {
    words.append(text.begin() + token.start, text.begin() + token.start + token.length) += '|';
  }
  return words;
}

std::string tree_of(const std::string& text, const List<limpid::Token>& tokens = {}) {
  const auto length = [](const std::string& masked) { return masked.size(); };
  return in_brackets(limpid::text_game(length, text, {.tokens = tokens}));
}

TEST_CASE("Apostrophes join only inside words, and separators only inside numbers", "[shap]") {
  CHECK(divided("'Don't,' she said. “It’s the dogs’ rock'n'roll”") == "Don't|she|said|It’s|the|dogs|rock'n'roll|");
  CHECK(divided("$1,250.50, or 1'250 and 1\u202F250; 3. 4,a.b") == "1,250.50|or|1'250|and|1\u202F250|3|4|a|b|");
  CHECK(divided("«très\u00A0bien»—¿sí?…a\u2003b\u200Bc") == "très|bien|sí|a|b|c|");
  CHECK(divided("cafe\u0301 Stra\u00ADße col·legi mp3 well-made") == "cafe\u0301|Stra\u00ADße|col·legi|mp3|well|made|");
  CHECK(divided("यह अच्छा है। جيد، جدا؟ 좋은 영화") == "यह|अच्छा|है|جيد|جدا|좋은|영화|");
  CHECK(divided(" \u0301'' ,. ").empty());
}

TEST_CASE("Scripts without spaces and emoji are divided into glyphs", "[shap]") {
  CHECK(divided("这部电影，很好。𠮷") == "这|部|电|影|很|好|𠮷|");
  CHECK(divided("このコーヒー・カップはiPhone15用か\u3099") == "こ|の|コーヒー|カップ|は|iPhone15|用|か\u3099|");
  CHECK(divided("ไม่ดีเลยน้ำ") == "ไม่|ดี|เล|ย|น้ำ|");
  CHECK(divided("ខ្មែរ မြန်မာ") == "ខ្មែ|រ|မြ|န်|မာ|");
  CHECK(divided("ok👍🏽😀👩\u200D💻🇯🇵🇫🇷❤\uFE0F™ ™\uFE0F") == "ok|👍🏽|😀|👩\u200D💻|🇯🇵|🇫🇷|❤\uFE0F|™\uFE0F|");
}

TEST_CASE("Bytes that are not UTF-8 are letters, and never split a character", "[shap]") {
  CHECK(divided("caf\xE9 noir") == "caf\xE9|noir|");
  CHECK(divided("\xE4\xB8好\xF0\x9F") == "\xE4\xB8|好|\xF0\x9F|");
  const List<std::string> parts{"好", "😀", "é", "\xE4", "\xF0\x9F", "\xC3", "\xFF", " ", "'", "1", ".", "\u200D", "เ"};
  limpid::Random random(1, "texts");
  for (int trial = 0; trial < 200; ++trial) {
    std::string text = "a";
    List<Index> edges{0, 1};
    for (int i = 0; i < 12; ++i) edges.push_back(std::ssize(text += parts[random.below(parts.size())]));
    Index splits = 0;
    for (const limpid::Token& token : limpid::words_of(text)) {
      for (const Index edge : {token.start, token.start + token.length}) {
        splits += static_cast<Index>(!std::binary_search(edges.begin(), edges.end(), edge));
      }
    }
    CHECK(splits == 0);
    CHECK_NOTHROW(tree_of(text));
  }
}

TEST_CASE("The ranges of characters rise", "[shap]") {
  const auto ranges = limpid::detail::text::kind_ranges();
  const auto is_faulty = [](const auto& a, const auto& b) { return a.first > a.last || a.last >= b.first; };
  CHECK(std::adjacent_find(ranges.begin(), ranges.end(), is_faulty) == ranges.end());
}

TEST_CASE("A text's hierarchy has paragraphs, sentences, clauses and halves", "[shap]") {
  CHECK(tree_of("a") == "a");
  CHECK(tree_of("a b c d") == "((a b) (c d))");
  CHECK(tree_of("a, b c d! e") == "((a (b (c d))) e)");
  CHECK(tree_of("a\n\nb. c d") == "(a (b (c d)))");
  CHECK(tree_of("a b.c d") == "(a ((b c) d))");
  CHECK(tree_of("好，不太贵。买") == "((好 (不 (太 贵))) 买)");
}

TEST_CASE("A caller's tokens keep their signs and the pieces of their words", "[shap]") {
  const List<limpid::Token> pieces{{0, 2}, {2, 2}, {4, 1}, {6, 1}, {8, 1}, {9, 2}, {11, 1}};
  CHECK(tree_of("unfit . \"no\"", pieces) == "(((un fi) (t .)) (\" (no \")))");
  CHECK(tree_of("a, b c d", {{0, 1}, {1, 1}, {2, 2}, {4, 2}, {6, 2}}) == "((a ,) ( b ( c  d)))");
}

TEST_CASE("A model of texts gets no larger batch than it asks for", "[shap]") {
  std::size_t largest = 0;
  const auto lengths = [&](const std::vector<std::string>& batch) {
    largest = std::max(largest, batch.size());
    std::vector<double> answers;
    answers.reserve(batch.size());
    for (const std::string& text : batch) answers.push_back(static_cast<double>(text.size()));
    return answers;
  };
  const limpid::Game game = limpid::text_game(lengths, "a bb ccc dddd", {.batch_rows = 3});
  const limpid::ShapValues shap = limpid::exact_shap(game);
  CHECK(gap(shap.values, Matrix{{1, 2, 3, 4}}) < 1e-14);
  CHECK(std::exchange(largest, 0U) == 3);
  CHECK(gap(limpid::partition_shap(game).values, shap.values) < 1e-14);
  CHECK(std::exchange(largest, 0U) == 3);
  static_cast<void>(limpid::faithfulness(game, shap));
  CHECK(largest == 3);
  CHECK_THROWS_WITH(limpid::text_game(lengths, "a", {.batch_rows = -1}), says("text_game: batch_rows is -1"));
}

}  // namespace texts

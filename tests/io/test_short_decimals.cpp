#include <charconv>
#include <limpid/core/random.hpp>
#include <limpid/detail/csv/numbers.hpp>
#include <limpid/detail/libsvm/row.hpp>
#include <limpid/detail/text/short_decimals.hpp>

#include "support/files.hpp"

namespace {

/// Returns whether the quick reader takes the front of the text. If it does, it must agree with `std::from_chars`.
bool takes_short_decimal(std::string_view text) {
  const std::vector<char> exact(text.begin(), text.end());  // A sanitizer sees any read past its end.
  const char* const end = exact.data() + exact.size();
  double number = 0;
  const char* const stop = limpid::detail::text::read_short_decimal(exact.data(), end, number);
  if (stop == nullptr) return false;
  double expected = 0;
  const auto [expected_stop, error] = std::from_chars(exact.data(), end, expected);
  const bool has_same_bits = std::bit_cast<std::uint64_t>(number) == std::bit_cast<std::uint64_t>(expected);
  if (error != std::errc() || stop != expected_stop || !has_same_bits) FAIL("it misreads " << text);
  return true;
}

std::string random_characters(limpid::Random& random, std::string_view alphabet, Index count) {
  std::string text;
  for (Index i = 0; i < count; ++i) {
    text += alphabet[static_cast<std::size_t>(random.below(std::ssize(alphabet)))];
  }
  return text;
}

}  // namespace

TEST_CASE("Short decimals are read to the same bits as from_chars reads them", "[io]") {
  limpid::Random random(1, "decimals");
  for (Index whole = 1; whole <= 21; ++whole) {
    for (Index places = 0; places <= 21; ++places) {
      for (int repeat = 0; repeat < 40; ++repeat) {
        std::string text = repeat % 2 == 0 ? "" : "-";
        text += random_characters(random, "0123456789", whole);
        if (places > 0) text += '.' + random_characters(random, "0123456789", places);
        CAPTURE(text);
        REQUIRE(takes_short_decimal(text + ",1234567890123456") == (whole + places <= 15));
        takes_short_decimal(text);
      }
    }
  }
  CHECK(takes_short_decimal("-0"));
  CHECK(takes_short_decimal("-0.0,1234567890123456"));
}

TEST_CASE("A short decimal ends where from_chars ends it, whatever follows", "[io]") {
  for (const std::string_view front : {"", "-", "1", "1.", "1.5", "1.1234567", "1.12345678", "1.123456789"}) {
    for (int byte = 0; byte < 256; ++byte) {
      const std::string text = std::string(front) + static_cast<char>(byte);
      takes_short_decimal(text);
      takes_short_decimal(text + "12,1234567890123456");
    }
  }
  limpid::Random random(2, "decimals");
  Index taken = 0;
  for (Index i = 0; i < 20'000; ++i) {
    if (takes_short_decimal(random_characters(random, "00112345678999..-+eE, /:\xFF", i % 32))) ++taken;
  }
  CHECK(taken > 1000);
}

TEST_CASE("A record may mix short numbers with others and with gaps", "[io]") {
  List<double> numbers(8);
  REQUIRE(limpid::detail::csv::parse_plain_numbers("-1.25,,7,0.30000000000000004,2.5e3,.5,0.1,3", ',', numbers));
  CHECK(same(as_row(numbers), Matrix{{-1.25, missing, 7, 0.1 + 0.2, 2500, 0.5, 0.1, 3}}));
  CHECK_FALSE(limpid::detail::csv::parse_plain_numbers("1.5x,2.5,3.5,4.5,5.5,6.5,7.5,8.5", ',', numbers));
}

TEST_CASE("A libsvm line reads alike with single spaces and with tabs", "[io]") {
  const auto entries_of = [](std::string line, char gap) {
    std::replace(line.begin(), line.end(), ' ', gap);
    limpid::detail::libsvm::WrittenRow row;
    limpid::detail::libsvm::parse_row(line, row);
    List<double> flat;
    for (const limpid::SparseEntry& entry : row.entries) {
      flat.insert(flat.end(), {static_cast<double>(entry.position), entry.value});
    }
    return flat;
  };
  const char gap = GENERATE(' ', '\t');
  CHECK(entries_of("1 0:1 2:-0.25 3:+4  5:1e3 6:0.30000000000000004 7:2.5 # 8:1", gap) ==
        List<double>{0, 1, 2, -0.25, 3, 4, 5, 1000, 6, 0.1 + 0.2, 7, 2.5});
  for (const std::string fault : {"2:", "2", ":1", "-2:1", "2:1x", "2:1:3", "2:1e999", "4294967296:1"}) {
    CHECK_THROWS_WITH(entries_of("1 0:1 " + fault + " 9:1", gap), says(fault + "\" is not an entry"));
  }
}

TEST_CASE("A libsvm line ends at its first LF or CR, however long it is", "[io]") {
  for (const std::size_t length : {0U, 1U, 511U, 512U, 513U, 1024U, 1500U}) {
    for (const char* const ending : {"", "\n", "\r", "\r\n", "\nx\r", "\rx\n"}) {
      CHECK(limpid::detail::libsvm::length_to_line_end(std::string(length, 'x') + ending) == length);
    }
  }
}

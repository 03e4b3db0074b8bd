#include <charconv>
#include <limpid/detail/csv/numbers.hpp>
#include <limpid/detail/libsvm/row.hpp>

#include "support/files.hpp"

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

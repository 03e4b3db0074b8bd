#include <limpid/detail/json/utf8.hpp>
#include <limpid/io/names.hpp>

#include "support/numbers.hpp"

TEST_CASE("A typed name finds its feature, however it is spelled", "[io]") {
  const limpid::Schema schema({{.name = "net_income"}, {.name = "Âge"}, {}, {.name = "id"}, {.name = "ID"}});
  CHECK(limpid::match_feature(schema, " Net Income ") == 0);
  CHECK(limpid::match_feature(schema, "net.income") == 0);
  CHECK(limpid::match_feature(schema, "âGE") == 1);
  CHECK(limpid::match_feature(schema, "F2") == 2);
  CHECK(limpid::match_feature(schema, "ID") == 4);
  CHECK_THROWS_WITH(limpid::match_feature(schema, "Id"), says("no single feature named \"Id\""));
  CHECK_THROWS_WITH(limpid::match_feature(schema, "height"), says("begin with \"net_income\""));
  CHECK_THROWS_AS(limpid::match_feature(limpid::Schema(), "f0"), limpid::InvalidArgument);
}

TEST_CASE("Bytes that are not UTF-8 are replaced, and nothing else changes", "[io]") {
  using limpid::detail::json::valid_utf8;
  const std::string sound = std::string("\"é\"\\ \n\t\x01 € 😀") + '\0';
  CHECK(valid_utf8(sound) == sound);
  // The answers are those of Python's bytes.decode(errors="replace").
  CHECK(valid_utf8("Troms\xF8 \"x\"") == "Troms\uFFFD \"x\"");
  CHECK(valid_utf8("\xE2\x82\n\xE2\x82") == "\uFFFD\n\uFFFD");
  CHECK(valid_utf8("\xC0\x80") == "\uFFFD\uFFFD");
  CHECK(valid_utf8("\xED\xA0\x80") == "\uFFFD\uFFFD\uFFFD");
}

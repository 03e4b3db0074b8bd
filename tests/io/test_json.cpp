#include <limpid/detail/json/parse.hpp>
#include <limpid/detail/json/ubjson.hpp>

#include "support/files.hpp"

namespace {

using JsonDocument = limpid::detail::json::Document;

JsonDocument parse_ubjson(std::string_view bytes) { return limpid::detail::json::UbjsonReader<>::read(bytes); }

std::string to_ubjson(const nlohmann::json& value, bool with_counts, bool with_types) {
  const std::vector<std::uint8_t> bytes = nlohmann::json::to_ubjson(value, with_counts, with_types);
  return {bytes.begin(), bytes.end()};
}

/// It has whole numbers of every width, and lists that are empty, mixed and nested.
const char* const sample_json = R"({"whole":[-1,200,-300,70000,-5000000000],"real":[0.1,-2.5e300],"none":[],
  "mixed":[1,"two",3],"nested":[[1,2],[]],"flags":[true,true],"inner":{"no":false,"null":null,"text":"é"}})";

void check_sample(const JsonDocument& root) {
  CHECK(root["whole"].numbers() == List<double>{-1, 200, -300, 70000, -5000000000});
  CHECK(root["real"].numbers() == List<double>{0.1, -2.5e300});
  CHECK(root["none"].numbers().empty());
  CHECK(root["mixed"].labels() == List<std::string>{"1", "two", "3"});
  REQUIRE(root["nested"].items().size() == 2);
  CHECK(root["nested"].items()[0].integers() == List<std::int32_t>{1, 2});
  CHECK(root["nested"].items()[0].key().empty());
  CHECK(root["flags"].numbers() == List<double>{1, 1});
  CHECK_FALSE(root["inner"].flag_or("no", true));
  CHECK_FALSE(root["inner"].has("null"));
  CHECK(root["inner"]["text"].text() == "é");
}

}  // namespace

TEST_CASE("JSON and every form of UBJSON that nlohmann_json writes give the same document", "[io]") {
  check_sample(limpid::detail::json::parse_json(sample_json));
  const nlohmann::json sample = nlohmann::json::parse(sample_json);
  check_sample(parse_ubjson(to_ubjson(sample, false, false)));
  check_sample(parse_ubjson(to_ubjson(sample, true, false)));
  check_sample(parse_ubjson(to_ubjson(sample, true, true)));
}

TEST_CASE("UBJSON's rarer markers are read as nlohmann_json reads them", "[io]") {
  using namespace std::string_literals;
  const std::string bytes = "[Nd\xBF\xC0\0\0NHi\004"s + "12.5CxN]N";
  REQUIRE(nlohmann::json::from_ubjson(bytes) == nlohmann::json{-1.5, 12.5, "x"});
  CHECK(parse_ubjson(bytes).labels() == List<std::string>{"-1.5", "12.5", "x"});
}

TEST_CASE("A typed list of UBJSON reads as nlohmann_json reads it, whatever its type", "[io]") {
  constexpr Index count = 7;
  const auto [marker, item_bytes] =
      GENERATE(table<char, Index>({{'U', 1}, {'i', 1}, {'I', 2}, {'l', 4}, {'d', 4}, {'D', 8}}));
  CAPTURE(marker);
  std::string bytes{'[', '$', marker, '#', 'i', count};
  // The bytes all differ, and the items have both signs.
  for (Index i = 0; i < count * item_bytes; ++i) bytes += static_cast<char>(37 * i + 3);
  const List<double> expected = nlohmann::json::from_ubjson(bytes).get<std::vector<double>>();
  const JsonDocument list = parse_ubjson(bytes);
  CHECK(list.holds_only_numbers());
  CHECK(list.numbers(count) == expected);
  CHECK(list.labels().size() == count);
  CHECK_THROWS_WITH(list.numbers(count + 1), says("has 7 entries instead of 8"));
  CHECK_THROWS_WITH(list.integers(count - 1), says("has 7 entries instead of 6"));
  CHECK_THROWS_WITH(list.items(), says("has the wrong type"));
  if (marker == 'd' || marker == 'D') {
    CHECK_THROWS_WITH(list.integers(), says("where a 32-bit whole number belongs"));
  } else {
    const List<std::int32_t> whole = list.integers(count);
    CHECK(List<double>(whole.begin(), whole.end()) == expected);
  }
  CHECK_THROWS_WITH(parse_ubjson(bytes.substr(0, bytes.size() - 1)), says("cut off"));

  const std::string empty{'[', '$', marker, '#', 'i', 0};
  CHECK(parse_ubjson(empty).integers(0).empty());
  CHECK(parse_ubjson(empty).items().empty());
}

TEST_CASE("Damaged UBJSON is refused", "[io]") {
  const auto [with_counts, with_types] = GENERATE(table<bool, bool>({{false, false}, {true, false}, {true, true}}));
  const std::string whole = to_ubjson(nlohmann::json::parse(sample_json), with_counts, with_types);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CAPTURE(size);
    REQUIRE_THROWS_WITH(parse_ubjson(whole.substr(0, size)), says("cut off"));
  }
  CHECK_THROWS_WITH(parse_ubjson(whole + "Z"), says("more follows the end"));
  CHECK_THROWS_WITH(parse_ubjson("[?]"), says("at byte 2, a marker is unknown"));
  CHECK_THROWS_WITH(parse_ubjson("[$i]"), says("a type lacks its count"));
  CHECK_THROWS_WITH(parse_ubjson("Si\xFF"), says("a length is negative"));
  CHECK_THROWS_WITH(parse_ubjson("Hi\001x"), says("a number is misspelt"));
  CHECK_THROWS_WITH(parse_ubjson(std::string("[$\0#i\001Z", 7)), says("not valid UBJSON"));
}

TEST_CASE("JSON may hold NaN and Infinity, and its faults keep their line", "[io]") {
  const JsonDocument root = limpid::detail::json::parse_json(R"({"a":[NaN,-Infinity],"b":Infinity,"c":"[1] NaN"})");
  CHECK(same(as_row(root["a"].numbers()), Matrix{{missing, -limpid::infinity}}));
  CHECK(root["b"].number() == limpid::infinity);
  CHECK(root["c"].text() == "[1] NaN");
  CHECK_THROWS_WITH(limpid::detail::json::parse_json("{\"a\":[1,\n2,\n3],\n?}"), says("line 4"));
}

// The stand-ins for <charconv> are compared with the compiler's own literals, and with <charconv> where it is whole.
#include <bit>
#include <limpid/core/random.hpp>
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/charconv_by_c.hpp>

#include "support/catch.hpp"
#include "support/decimal_comma.hpp"

namespace {

namespace by_c = limpid::detail::by_c;

struct Reading {
  std::string text;
  double value;
  std::string rest{};
  std::errc error{};
};

constexpr double untouched = 7;

template <class Real, class... Format>
std::string written_by_c(Real value, Format... format) {
  std::array<char, 400> text{};
  return {text.data(), by_c::write(text.data(), text.data() + text.size(), value, format...).ptr};
}

}  // namespace

TEST_CASE("Numbers are read to the nearest double, with or without the standard's function", "[detail]") {
  const DecimalComma comma;
  const auto read = GENERATE(&by_c::read, &limpid::detail::read_number<double>);
  constexpr std::errc invalid = std::errc::invalid_argument;
  constexpr std::errc out_of_range = std::errc::result_out_of_range;
  const std::vector<Reading> readings{{"0.1,2", 0.1, ",2"},
                                      {"-0", -0.0},
                                      {".5", 0.5},
                                      {"5.", 5},
                                      {"5.E+2x", 500, "x"},
                                      {"1e", 1, "e"},
                                      {"1e-", 1, "e-"},
                                      {"0x10", 0, "x10"},
                                      {"1e22", 1e22},
                                      {"1e23", 1e23},
                                      {"3e-23", 3e-23},
                                      {"9007199254740993", 0x1p53},
                                      {"9007199254740993.00000000000000000001", 0x1p53 + 2},
                                      {"0.30000000000000004", 0.30000000000000004},
                                      {"1.7976931348623157e308", 1.7976931348623157e308},
                                      {"0." + std::string(400, '0') + "1e401", 1},
                                      {"0e99999999999999999999", 0},
                                      {"-INFINITY", -limpid::infinity},
                                      {"infinite", limpid::infinity, "inite"},
                                      {"1.8e308;", untouched, ";", out_of_range},
                                      {"1e-400", untouched, "", out_of_range},
                                      {"1e99999999999999999999", untouched, "", out_of_range},
                                      {"", untouched, "", invalid},
                                      {"-.", untouched, "-.", invalid},
                                      {"+1", untouched, "+1", invalid},
                                      {" 1", untouched, " 1", invalid}};
  for (const Reading& expected : readings) {
    CAPTURE(expected.text);
    double value = untouched;
    const char* const last = expected.text.data() + expected.text.size();
    const std::from_chars_result result = read(expected.text.data(), last, value);
    CHECK(std::bit_cast<std::uint64_t>(value) == std::bit_cast<std::uint64_t>(expected.value));
    CHECK(std::string(result.ptr, last) == expected.rest);
    CHECK(result.ec == expected.error);
  }
  for (const std::string_view text : {"NaN(", "-nan(ind)("}) {
    double value = untouched;
    CHECK(read(text.data(), text.data() + text.size(), value).ptr == &text.back());
    CHECK(std::isnan(value));
  }
}

TEST_CASE("The stand-in writes a number in its shortest form, or as asked", "[detail]") {
  const DecimalComma comma;
  CHECK(written_by_c(0.1) == "0.1");
  CHECK(written_by_c(0.1F) == "0.1");
  CHECK(written_by_c(-0.0) == "-0");
  CHECK(written_by_c(10000.0) == "10000");
  CHECK(written_by_c(100000.0) == "1e+05");
  CHECK(written_by_c(5e-324) == "5e-324");
  CHECK(written_by_c(-limpid::infinity) == "-inf");
  CHECK(written_by_c(1234.5678, std::chars_format::general, 6) == "1234.57");
  CHECK(written_by_c(0.126, std::chars_format::fixed, 2) == "0.13");
  std::array<char, 3> too_short{};
  CHECK(by_c::write(too_short.data(), too_short.data() + too_short.size(), 0.25).ec == std::errc::value_too_large);
}

TEST_CASE("The stand-ins agree with the standard's functions on numbers of every size", "[detail]") {
  limpid::Random random(1, "spellings");
  for (int round = 0; round < 2000; ++round) {
    const int reach = round % 2 == 0 ? 60 : 1070;
    const double number =
        std::ldexp(random.uniform() - 0.5, static_cast<int>(random.below(2 * reach - 50)) - reach + 20);
    const int digits = 1 + round % 17;
    CAPTURE(number, digits);
    std::array<char, 32> text{};
    const auto standard = [&](auto... what) {
      return std::string(text.data(),
                         limpid::detail::write_number(text.data(), text.data() + text.size(), what...).ptr);
    };
    const std::string rounded = standard(number, std::chars_format::general, digits);
    REQUIRE(written_by_c(number, std::chars_format::general, digits) == rounded);
    const std::string shortest = standard(number);
    REQUIRE(written_by_c(number) == shortest);

    double ours = untouched;
    double theirs = untouched;
    by_c::read(shortest.data(), shortest.data() + shortest.size(), ours);
    REQUIRE(ours == number);
    by_c::read(rounded.data(), rounded.data() + rounded.size(), ours);
    limpid::detail::read_number(rounded.data(), rounded.data() + rounded.size(), theirs);
    REQUIRE(ours == theirs);
  }
}

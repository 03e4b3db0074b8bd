#include "approval.hpp"

TEST_CASE("An approved output forgives the last digit of a fraction, and nothing else", "[approved]") {
  using approval::first_difference;
  CHECK(first_difference("x=1.25 y=-0.0\n", "x=1.26 y=0\n").empty());
  CHECK(first_difference("3.1e-05", "3.2e-05").empty());
  CHECK(first_difference("12", "12.1").empty());
  CHECK_THAT(first_difference("same\nx=1.25", "same\nx=1.27"), says("line 2"));
  for (const char* const changed : {"13 rows of 0.5", "12 rows of -0.5", "12 Rows of 0.5", "12 rows of 0.5.", "12 rows",
                                    "12 rows of 0.52", "12 rows of 0.5\nmore", ""}) {
    CHECK_FALSE(first_difference("12 rows of 0.5", changed).empty());
  }
}

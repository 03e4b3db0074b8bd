#pragma once
#include <charconv>
#include <cstdint>
#include <limpid/io/json_writer.hpp>
#include <optional>
#include <stdexcept>

#include "arguments.hpp"

namespace explain {

/// Consecutive rows of the data file.
struct RowRange {
  limpid::Index first = 0;
  limpid::Index count = 0;

  [[nodiscard]] limpid::Index end() const { return first + count; }
};

/// Returns the whole number that the text holds, with or without spaces around it.
template <class Number>
std::optional<Number> parse_whole_number(std::string_view text) {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  text = text.substr(0, text.find_last_not_of(spaces) + 1);
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

/// Reads "3" or "10-19".
inline RowRange parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const auto first = parse_whole_number<std::uint32_t>(text.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : parse_whole_number<std::uint32_t>(text.substr(dash + 1));
  if (!first || !last || *last < *first) {
    std::string quoted;
    limpid::JsonWriter(quoted).value(text);  // This escapes control characters.
    throw std::invalid_argument("--rows has " + quoted +
                                ", which is neither a row such as 3 nor a range such as 10-19");
  }
  return {.first = *first, .count = limpid::Index{*last} - *first + 1};
}

/// Reads "3,10-19", and keeps the order.
inline limpid::List<RowRange> parse_rows(std::string_view text) {
  limpid::List<RowRange> ranges;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(','));
    ranges.push_back(parse_range(part));
    text.remove_prefix(std::min(text.size(), part.size() + 1));
  }
  return ranges;
}

/// Returns the error for a chosen row that a data file of `rows` rows does not have.
inline std::invalid_argument row_beyond_data(const Arguments& arguments, limpid::Index row, limpid::Index rows) {
  return std::invalid_argument("--rows asks for row " + std::to_string(row) + " but " + arguments.data +
                               " has rows 0 to " + std::to_string(rows - 1));
}

}  // namespace explain

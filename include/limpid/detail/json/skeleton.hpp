#pragma once
#include <cmath>
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/text/strings.hpp>

// Lifts the lists of numbers out of JSON text, since `std::from_chars` reads them several times faster than a JSON
// parser's `strtod`. It also reads the bare NaN and Infinity that XGBoost and Python write and JSON forbids.
namespace limpid::detail::json {

struct LiftedList {
  Index position = 0;  ///< Among all lists of the document, in the order in which they open.
  List<double> numbers{};
};

struct Skeleton {
  /// The JSON with each lifted list left empty, and any other NaN or Infinity in quotes. Its lines keep their numbers,
  /// for the parser's messages.
  std::string text{};
  List<LiftedList> lists{};  ///< In the order of their positions.
};

/// Returns the length of the string, with its quotes, that `json` starts with. One that never closes takes the rest.
[[nodiscard]] inline std::size_t string_length(std::string_view json) {
  std::size_t end = 1;
  while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return std::min(end + 1, json.size());
}

/// Returns the length of the NaN or infinity that `json` starts with, or 0.
[[nodiscard]] inline std::size_t bare_word_length(std::string_view json) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (json[0] == word[0] && json.starts_with(word)) return word.size();
  }
  return 0;
}

/// `json` starts just inside a list. If only numbers come before its closing bracket, puts them in `numbers`, takes all
/// that off the front of `json`, and returns how many line breaks it had. Otherwise returns nothing.
LIMPID_DEFERRED
[[nodiscard]] std::optional<std::size_t> take_numbers(std::string_view& json, List<double>& numbers) {
  const char* at = json.data();
  const char* const end = at + json.size();
  std::size_t line_breaks = 0;
  const auto skip_space = [&] {
    for (; at != end && text::is_space(*at); ++at) line_breaks += *at == '\n' ? 1 : 0;
  };
  numbers.clear();
  for (char after = ','; after == ',';) {
    skip_space();
    double value = 0;
    const auto [next, error] = read_number(at, end, value);
    // The parser keeps every digit of a long whole number.
    const bool is_long = std::abs(value) >= text::least_inexact_integer;
    if (is_long && std::string_view(at, next).find_first_not_of("-0123456789") == std::string_view::npos) {
      return std::nullopt;
    }
    at = next;
    skip_space();
    if (error != std::errc() || at == end) return std::nullopt;
    numbers.push_back(value);
    after = *at++;
    if (after != ',' && after != ']') return std::nullopt;
  }
  json = {at, end};
  return line_breaks;
}

/// This checks no syntax. What it does not understand stays in the text, for the parser to refuse.
LIMPID_DEFERRED
[[nodiscard]] Skeleton skeleton_of(std::string_view json) {
  Skeleton skeleton;
  std::string& text = skeleton.text;
  List<double> numbers;  // One list grows, and each lifted one is a copy of just the right size.
  Index lists_opened = 0;
  while (!json.empty()) {
    const char first = json[0];
    if (first == '"') {
      const std::size_t length = string_length(json);
      text.append(json.substr(0, length));
      json.remove_prefix(length);
    } else if (const std::size_t length = bare_word_length(json); length > 0) {
      text.append(1, '"').append(json.substr(0, length)).append(1, '"');
      json.remove_prefix(length);
    } else {
      text += first;
      json.remove_prefix(1);
    }
    if (first != '[') continue;

    if (const std::optional<std::size_t> line_breaks = take_numbers(json, numbers)) {
      skeleton.lists.push_back({.position = lists_opened, .numbers = numbers});
      text.append(*line_breaks, '\n') += ']';
    }
    ++lists_opened;
  }
  return skeleton;
}

}  // namespace limpid::detail::json

#pragma once
#include <limpid/core/errors.hpp>
#include <limpid/detail/text/strings.hpp>

namespace limpid::detail::json {

struct LiftedList {
  Index position;  ///< Among all lists of the document, in the order in which they open.
  List<double> numbers;
};

/// JSON with its lists of numbers lifted out. They are nearly all of a model's file, and `std::from_chars` reads them
/// several times faster than a JSON parser's `strtod`. It also reads the bare NaN and Infinity that XGBoost and Python
/// write and JSON forbids; outside such lists those are put in quotes. Lines keep their numbers, for errors.
class JsonSkeleton {
 public:
  explicit JsonSkeleton(std::string_view json) {
    Index lists_seen = 0;
    while (!json.empty()) {
      const std::size_t length = token_length(json);
      const bool is_bare_word = json[0] != '"' && length > 1;
      const std::string_view quote = is_bare_word ? "\"" : "";
      text.append(quote).append(json.substr(0, length)).append(quote);
      json.remove_prefix(length);
      if (text.back() == '[' && length == 1) lift(json, lists_seen++);
    }
  }

  std::string text;
  List<LiftedList> lists;

 private:
  /// Of a string or a non-finite number; 1 for anything else.
  static std::size_t token_length(std::string_view json) {
    if (json[0] == '"') {
      std::size_t end = 1;
      while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
      return std::min(end + 1, json.size());
    }
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (json[0] == word[0] && json.starts_with(word)) return word.size();
    }
    return 1;
  }

  /// Takes the numbers up to the closing bracket, if there is nothing else before it.
  void lift(std::string_view& json, Index position) {
    const char* at = json.data();
    const char* const end = at + json.size();
    std::size_t lines = 0;
    const auto skip_space = [&] {
      for (; at != end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'); ++at) {
        lines += static_cast<std::size_t>(*at == '\n');
      }
    };
    numbers_.clear();
    do {
      skip_space();
      const auto [next, error] = std::from_chars(at, end, numbers_.emplace_back());
      at = next;
      skip_space();
      if (error != std::errc() || at == end || (*at != ',' && *at != ']')) return;
    } while (*at++ == ',');
    lists.push_back({position, numbers_});
    text.append(lines, '\n') += ']';
    json = {at, end};
  }

  List<double> numbers_;
};

}  // namespace limpid::detail::json

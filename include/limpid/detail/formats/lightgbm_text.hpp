#pragma once
#include <limpid/detail/charconv.hpp>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/text/strings.hpp>

// Cuts LightGBM's text into its parts, which all point into that text. The *header* and each tree are *sections* of
// `key=value` lines, whose values are lists with spaces between. The *tail*, after the line "end of trees", holds the
// training parameters and, on its very last line, the labels that pandas gave.
namespace limpid::detail::formats {

LIMPID_DEFERRED
class LightgbmSection {
 public:
  /// A line without "=" is a key with an empty value.
  void add(std::string_view line) { lines_.push_back(line); }

  /// Returns the key's value, or nothing.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const {
    for (std::string_view line : lines_) {
      if (line.starts_with(key) && text::take_until(line, '=') == key) return line;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool has(std::string_view key) const { return find(key).has_value(); }

  /// An absent key has no words.
  LIMPID_COLD [[nodiscard]] List<std::string_view> words(std::string_view key) const {
    List<std::string_view> all;
    for (std::string_view rest = find(key).value_or(""); !rest.empty();) {
      if (const std::string_view word = text::take_until(rest, ' '); !word.empty()) all.push_back(word);
    }
    return all;
  }

  /// An absent key has no numbers. Unless `count` is negative, there must be that many.
  template <class Number>
  [[nodiscard]] List<Number> numbers(std::string_view key, Index count = -1) const;

  [[nodiscard]] Index integer(std::string_view key) const { return numbers<std::int32_t>(key, 1)[0]; }

 private:
  LIMPID_COLD [[noreturn]] static void refuse_word(std::string_view key, std::string_view rest) {
    files::malformed(key, " holds ", files::in_quotes(text::take_until(rest, ' ')), " where a number belongs");
  }

  List<std::string_view> lines_;
};

template <class... Deferred>
template <class Number>
List<Number> LightgbmSection<Deferred...>::numbers(std::string_view key, Index count) const {
  const std::string_view line = find(key).value_or("");
  List<Number> values;
  values.reserve(std::clamp<Index>(count, 0, std::ssize(line)));  // A damaged count must not claim the memory.
  const char* const end = line.data() + line.size();
  for (const char* at = line.data(); at != end;) {
    if (*at == ' ') {
      ++at;
      continue;
    }
    Number value = 0;
    const auto [next, error] = read_number(at, end, value);
    if (error != std::errc() || (next != end && *next != ' ')) refuse_word(key, {at, end});
    values.push_back(value);
    at = next;
  }
  if (count >= 0 && values.size() != count)
    files::malformed(key, " has ", values.size(), " entries instead of ", count);
  return values;
}

LIMPID_DEFERRED
struct LightgbmText {
  explicit LightgbmText(std::string_view rest) {
    for (;;) {
      if (rest.empty()) files::malformed("it is cut off: there is no \"end of trees\" line");
      // Up to 2.1 no line ends the trees, and the tail begins with its own first heading.
      if (rest.starts_with("feature importances:") || rest.starts_with("feature_importances:")) break;
      if (rest.starts_with("pandas_categorical:")) break;
      const std::string_view line = text::trimmed(text::take_until(rest, '\n'));
      if (line == "end of trees") break;
      if (line.starts_with("Tree=")) trees.emplace_back();
      LightgbmSection<>& section = trees.empty() ? header : trees.back();
      if (!line.empty()) section.add(line);
    }
    tail = rest;
  }

  /// Returns what follows `start` on the first line of the tail that begins so, or nothing.
  LIMPID_COLD [[nodiscard]] std::optional<std::string_view> tail_line(std::string_view start) const {
    for (std::string_view rest = tail; !rest.empty();) {
      std::string_view line = text::trimmed(text::take_until(rest, '\n'));
      if (text::take_prefix(line, start)) return line;
    }
    return std::nullopt;
  }

  LightgbmSection<> header;
  List<LightgbmSection<>> trees;
  std::string_view tail;
};

}  // namespace limpid::detail::formats

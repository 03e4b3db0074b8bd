#pragma once
// Compares an output with the one that was approved. README.md says how to approve a change.
#include <cctype>
#include <limpid/report.hpp>
#include <sstream>

#include "support/files.hpp"

namespace approval {

/// A number as a text has it.
struct Written {
  double value = 0;
  double last_digit = 1;  ///< What 1 in its last place is worth.
  std::size_t length = 0;
};

inline std::optional<Written> number_at(std::string_view text) {
  const auto is_digit = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; };
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  if (!is_digit(sign)) return std::nullopt;
  std::size_t end = sign;
  while (is_digit(end)) ++end;
  int exponent = 0;
  if (is_digit(end + 1) && text[end] == '.') {
    for (++end; is_digit(end); ++end) --exponent;
  }
  if (is_digit(end + 2) && (text.substr(end, 2) == "e-" || text.substr(end, 2) == "e+")) {
    exponent += std::stoi(std::string(text.substr(end + 1, 4)));
    for (end += 2; is_digit(end);) ++end;
  }
  return Written{std::stod(std::string(text.substr(0, end))), std::pow(10.0, exponent), end};
}

inline bool agree(std::string_view one, std::string_view other) {
  constexpr double rounding_noise = 1e-9;
  constexpr double largest_count = 1e7;
  while (!one.empty() && !other.empty()) {
    const std::optional<Written> a = number_at(one);
    const std::optional<Written> b = number_at(other);
    if (a && b) {
      const double last_digit = std::min(a->last_digit, b->last_digit);
      const bool is_count = last_digit == 1 && std::abs(a->value) < largest_count;
      if (std::abs(a->value - b->value) > (is_count ? 0 : 1.001 * last_digit + rounding_noise)) return false;
    } else if (one.front() != other.front()) {
      return false;
    }
    one.remove_prefix(a && b ? a->length : 1);
    other.remove_prefix(a && b ? b->length : 1);
  }
  return one.empty() && other.empty();
}

/// Returns the first pair of lines that differ, or nothing.
inline std::string first_difference(const std::string& approved, const std::string& received) {
  std::istringstream old_lines(approved);
  std::istringstream new_lines(received);
  for (int number = 1; old_lines || new_lines; ++number) {
    std::string was = "(the end)";
    std::string now = was;
    std::getline(old_lines, was);
    std::getline(new_lines, now);
    if (!agree(was, now)) return limpid::detail::concat("line ", number, " was\n", was, "\nand is now\n", now);
  }
  return "";
}

/// Returns the sum of all the numbers within, each by a weight of its own so that their order counts.
inline double checksum(const nlohmann::ordered_json& value) {
  if (value.is_number()) return std::abs(value.get<double>()) + value.get<double>() / 2;
  if (!value.is_structured()) return 0;
  double sum = 0;
  double place = 0;
  for (const auto& item : value) sum += checksum(item) * (1 + 1 / ++place);
  return sum;
}

/// Returns JSON with rounded numbers, in which a checksum stands for the rest of a long list.
inline std::string abridged(const nlohmann::ordered_json& value) {
  constexpr int digits = 6;
  constexpr double least_shown = 1e-9;
  if (value.is_number_float()) {
    const double number = value.get<double>();
    return limpid::format_number(std::abs(number) < least_shown ? 0 : number, digits);
  }
  if (!value.is_structured()) return value.dump();
  const std::size_t most_items = value.is_object() ? value.size() : !value.empty() && value[0].is_structured() ? 3 : 8;
  std::string text;
  std::size_t count = 0;
  for (const auto& item : value.items()) {
    if (count++ == most_items) {
      text += limpid::detail::concat(", ... of ", value.size(), ", checksum ", abridged(checksum(value)));
      break;
    }
    text += (count > 1 ? ", " : "") + (value.is_object() ? item.key() + ": " : "") + abridged(item.value());
  }
  return value.is_object() ? '{' + text + '}' : '[' + text + ']';
}

}  // namespace approval

inline void check_approved(const std::string& name, const std::string& received) {
  const std::filesystem::path approved = source_file("tests/data/approved") / name;
  const std::string difference = approval::first_difference(exists(approved) ? read_text(approved) : "", received);
  const std::filesystem::path kept = std::filesystem::path(LIMPID_PROGRAM_DIR) / "received" / name;
  INFO(name << ": " << difference);
  CHECK(difference.empty());
  if (difference.empty()) {
    std::filesystem::remove(kept);
  } else {
    std::filesystem::create_directories(kept.parent_path());
    limpid::write_file(kept, received);
  }
}

/// Collects results under headings, to be approved as one file.
class Transcript {
 public:
  /// Adds what a result saves as JSON.
  template <limpid::Result R>
  void add_saved(const std::string& heading, const R& result) {
    text_ += "\n## " + heading + '\n';
    const auto saved = nlohmann::ordered_json::parse(limpid::to_json(result));
    for (const auto& member : saved.items()) {
      if (member.key() == "format" || member.key() == "version") continue;
      text_ += member.key() + ": " + approval::abridged(member.value()) + '\n';
    }
  }

  /// Adds that, the header of its CSV, and what it prints.
  template <limpid::Result R>
  void add(const std::string& heading, const R& result) {
    add_saved(heading, result);
    const std::string table = limpid::to_csv(result);
    text_ += "CSV: " + table.substr(0, table.find_first_of("\r\n")) + "\n\n" + limpid::to_text(result);
  }

  void check(const std::string& name) const { check_approved(name + ".txt", text_); }

 private:
  std::string text_;
};

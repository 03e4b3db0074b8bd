#pragma once
#include <cmath>
#include <limpid/core/types.hpp>
#include <limpid/detail/concat.hpp>
#include <string>
#include <string_view>

namespace limpid {

/// Appends JSON to a string, without a tree in memory. It sets the commas, but does not check that brackets match.
///
///     std::string text;
///     limpid::JsonWriter(text).open('{').member("name", "age").member("grid", std::array{18, 65}).close('}');
///
/// Numbers read back exactly, whatever the locale. NaN becomes null, and an infinity the string "inf" or "-inf". Bytes
/// that are not UTF-8 become the replacement character. Every member returns the writer, so that calls can be chained.
class JsonWriter {
 public:
  /// `out` must outlive the writer. What it holds already is kept.
  explicit JsonWriter(std::string& out) : out_(out) {}

  /// Writes a text, a truth value or a number, or a container of those, nested to any depth, as a list. `item` may also
  /// be a function without parameters that writes one value.
  template <class Value>
  JsonWriter& value(const Value& item) {
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      write_text(item);
    } else if constexpr (std::is_same_v<Value, bool>) {
      separate() += item ? "true" : "false";
    } else if constexpr (std::is_floating_point_v<Value>) {
      if (std::isfinite(item)) {
        detail::append(separate(), item);
      } else {
        write_non_finite(static_cast<double>(item));
      }
    } else if constexpr (std::is_integral_v<Value>) {
      detail::append(separate(), item);
    } else if constexpr (std::is_invocable_v<Value>) {
      item();
    } else if constexpr (std::is_same_v<Value, Row>) {
      write_row(item);
    } else {
      list(item, [&](const auto& entry) { value(entry); });
    }
    return *this;
  }

  /// Writes a key of the open object, and `item` as `value` does.
  template <class Value>
  JsonWriter& member(std::string_view name, const Value& item) {
    return key(name).value(item);
  }

  /// Writes a key of the open object. Its value must follow.
  LIMPID_ENTRY
  JsonWriter& key(std::string_view name);

  /// Writes a list by calling `write(item)` for each of the items.
  template <class Items, class Write>
  JsonWriter& list(const Items& items, const Write& write) {
    open('[');
    for (const auto& item : items) write(item);
    return close(']');
  }

  /// Writes a list by calling `write(0)` to `write(count - 1)`.
  template <class Write>
  JsonWriter& counted_list(Index count, const Write& write) {
    open('[');
    for (Index i = 0; i < count; ++i) write(i);
    return close(']');
  }

  /// Begins an object with '{', or a list with '['.
  JsonWriter& open(char bracket) {
    separate() += bracket;
    needs_comma_ = false;
    return *this;
  }

  /// Ends an object with '}', or a list with ']'.
  JsonWriter& close(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  /// Puts the next key or value on a new line. One must follow, since the comma is written now.
  JsonWriter& new_line() {
    separate() += '\n';
    needs_comma_ = false;
    return *this;
  }

 private:
  /// Writes the comma that is due before a key or value, and returns the string for appending it.
  std::string& separate() {
    if (std::exchange(needs_comma_, true)) out_ += ',';
    return out_;
  }

  LIMPID_ENTRY
  void write_text(std::string_view text);

  void write_row(Row numbers) {
    open('[');
    if (detail::are_finite_numbers(numbers)) {
      detail::append_numbers(out_, numbers);
    } else {
      for (const double number : numbers) value(number);
    }
    close(']');
  }

  LIMPID_COLD void write_non_finite(double number) {
    if (std::isnan(number)) {
      separate() += "null";
    } else {
      separate() += number > 0 ? "\"inf\"" : "\"-inf\"";
    }
  }

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/json/writer_impl.hpp>
#endif

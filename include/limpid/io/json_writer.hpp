#pragma once
#include <cmath>
#include <limpid/core/errors.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/detail/text/strings.hpp>

namespace limpid {

/// Appends JSON to a string, without a tree in memory. Numbers read back exactly. NaN becomes null, and an infinity
/// the string "inf" or "-inf".
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(out) {}

  template <class Value>
  JsonWriter& value(const Value& item) {
    if constexpr (std::is_convertible_v<Value, std::string_view>) {
      separate() += detail::json::json_string(item);
    } else if constexpr (std::is_same_v<Value, bool>) {
      separate() += item ? "true" : "false";
    } else if constexpr (std::is_floating_point_v<Value>) {
      if (std::isinf(item)) return value(item > 0 ? "inf" : "-inf");
      if (std::isnan(item)) {
        separate() += "null";
      } else {
        detail::append(separate(), item);
      }
    } else if constexpr (std::is_integral_v<Value>) {
      detail::append(separate(), item);
    } else if constexpr (std::is_invocable_v<Value>) {
      item();
    } else {
      list(item, [&](const auto& entry) { value(entry); });
    }
    return *this;
  }

  /// `item` is a number, a text, a container of those, or a function that writes the value.
  template <class Value>
  JsonWriter& member(std::string_view name, const Value& item) {
    return key(name).value(item);
  }

  JsonWriter& key(std::string_view name) {
    value(name).out_ += ':';
    needs_comma_ = false;
    return *this;
  }

  template <class Items, class Write>
  JsonWriter& list(const Items& items, const Write& write) {
    open('[');
    for (const auto& item : items) write(item);
    return close(']');
  }

  template <class Write>
  JsonWriter& counted_list(Index count, const Write& write) {
    open('[');
    for (Index i = 0; i < count; ++i) write(i);
    return close(']');
  }

  JsonWriter& open(char bracket) {
    separate() += bracket;
    needs_comma_ = false;
    return *this;
  }

  JsonWriter& close(char bracket) {
    out_ += bracket;
    needs_comma_ = true;
    return *this;
  }

  JsonWriter& new_line() {
    separate() += '\n';
    needs_comma_ = false;
    return *this;
  }

 private:
  std::string& separate() {
    if (std::exchange(needs_comma_, true)) out_ += ',';
    return out_;
  }

  std::string& out_;
  bool needs_comma_ = false;
};

}  // namespace limpid

#pragma once
#include <cstdint>
#include <limpid/core/schema.hpp>
#include <limpid/detail/files/complaints.hpp>
#include <limpid/detail/json/packed_list.hpp>
#include <limpid/detail/text/strings.hpp>

// This engine reads JSON and its binary twin UBJSON into a `Document`. Nearly all of a model's file is long lists of
// numbers, so a document keeps such a list as one array, and both readers are built around that.
//
//   document.hpp     is the tree of values, whose accessors check what they find
//   builder.hpp      builds the tree from a reader's events, within limits on depth and size
//   skeleton.hpp     takes the lists of numbers out of JSON text, and reads them itself
//   parse.hpp        has nlohmann_json parse the rest of the text
//   ubjson.hpp       reads UBJSON
//   packed_list.hpp  leaves a typed list of UBJSON in the file's bytes until it is asked for
//   utf8.hpp         checks and repairs UTF-8, for the whole library
//
// writer_impl.hpp stands apart from these. It defines the functions of io/json_writer.hpp.
//
// A list of numbers that has been taken out of the text is *lifted*, and the text that remains is the *skeleton*.
namespace limpid::detail::json {

/// Says that a list may have any length.
inline constexpr Index any_count = -1;

/// A JSON value. An accessor that finds another type or length than it expects throws a complaint with the key in it.
class Document {
 public:
  /// True and false are the numbers 1 and 0.
  enum class Type { null, number, text, list, object };

  [[nodiscard]] Type type() const { return type_; }

  /// Returns whether this is a list of one or more numbers and nothing else.
  [[nodiscard]] bool holds_only_numbers() const { return !numbers_.empty() || !packed_.empty(); }

  /// Returns the key under which its object holds this value, or "" for an item of a list.
  [[nodiscard]] const std::string& key() const { return key_; }

  /// Returns the member, or null if it is absent or null, or if this is no object.
  LIMPID_DEFERRED
  [[nodiscard]] const Document* find(std::string_view key) const;

  LIMPID_DEFERRED
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }

  /// Returns a member that must be there.
  LIMPID_DEFERRED
  [[nodiscard]] const Document& operator[](std::string_view key) const;

  LIMPID_DEFERRED
  [[nodiscard]] const std::string& text() const {
    if (type_ != Type::text) refuse(" should be a string");
    return text_;
  }

  /// A string that holds a number will do, since XGBoost writes its parameters so, and limpid its infinities.
  LIMPID_DEFERRED
  [[nodiscard]] double number() const;

  LIMPID_DEFERRED
  [[nodiscard]] std::int32_t integer() const { return to_integer(number()); }

  /// Returns the members of an object, or the items of a list that is not all numbers.
  LIMPID_DEFERRED
  [[nodiscard]] const List<Document>& items() const;

  /// Returns a list of numbers, which must have `count` of them.
  LIMPID_DEFERRED
  [[nodiscard]] List<double> numbers(Index count = any_count) const;

  LIMPID_DEFERRED
  [[nodiscard]] List<std::int32_t> integers(Index count = any_count) const;

  /// Returns a list of names or labels, among which a number is spelled as `Schema::number_label` spells it.
  LIMPID_DEFERRED
  [[nodiscard]] List<std::string> labels() const;

  // The following read a member that may be left out.

  LIMPID_DEFERRED
  [[nodiscard]] double number_or(std::string_view key, double otherwise) const {
    const Document* const member = find(key);
    return member != nullptr ? member->number() : otherwise;
  }

  LIMPID_DEFERRED
  [[nodiscard]] std::int32_t integer_or(std::string_view key, std::int32_t otherwise) const {
    const Document* const member = find(key);
    return member != nullptr ? member->integer() : otherwise;
  }

  LIMPID_DEFERRED
  [[nodiscard]] bool flag_or(std::string_view key, bool otherwise) const {
    return number_or(key, otherwise ? 1 : 0) != 0;
  }

  /// The result lives as long as this document, or as `otherwise`.
  LIMPID_DEFERRED
  [[nodiscard]] std::string_view text_or(std::string_view key, std::string_view otherwise) const {
    const Document* const member = find(key);
    return member != nullptr ? std::string_view(member->text()) : otherwise;
  }

  LIMPID_DEFERRED
  [[nodiscard]] const List<Document>& items_or_none(std::string_view key) const {
    static const List<Document> none;
    const Document* const member = find(key);
    return member != nullptr ? member->items() : none;
  }

 private:
  LIMPID_DEFERRED
  friend class DocumentBuilder;

  /// Throws a complaint whose subject is this value.
  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... predicate) const {
    refuse_joined({TextPart(predicate)...});
  }

  LIMPID_DEFERRED
  LIMPID_COLD [[noreturn]] void refuse_joined(std::initializer_list<TextPart> predicate) const {
    files::malformed(key_.empty() ? "an entry" : files::in_quotes(key_), joined(predicate));
  }

  LIMPID_DEFERRED
  [[nodiscard]] std::int32_t to_integer(double value) const {
    const bool is_in_range = value >= INT32_MIN && value <= INT32_MAX;
    if (!is_in_range || static_cast<std::int32_t>(value) != value) {
      refuse(" holds ", value, " where a 32-bit whole number belongs");
    }
    return static_cast<std::int32_t>(value);
  }

  LIMPID_DEFERRED
  void require_count(Index found, Index count) const {
    if (count >= 0 && found != count) refuse(" has ", found, " entries instead of ", count);
  }

  Type type_ = Type::null;
  double number_ = 0;
  std::string key_;
  std::string text_;
  // A list has its items in one of these three, and an object has its members in the last.
  PackedList packed_;
  List<double> numbers_;
  List<Document> items_;
};

// The accessors that every reader calls many times are defined out here, so that compilers do not inline them.

LIMPID_DEFERRED
const Document* Document::find(std::string_view key) const {
  if (type_ != Type::object) return nullptr;
  for (const Document& member : items_) {
    if (member.key_ == key) return member.type_ == Type::null ? nullptr : &member;
  }
  return nullptr;
}

LIMPID_DEFERRED
const Document& Document::operator[](std::string_view key) const {
  const Document* const member = find(key);
  if (member == nullptr) refuse(" has no \"", key, "\"");
  return *member;
}

LIMPID_DEFERRED
double Document::number() const {
  if (type_ == Type::number) return number_;
  const std::optional<double> spelled = text::parse_number(text_);
  if (!spelled) refuse(" should be a number");
  return *spelled;
}

LIMPID_DEFERRED
const List<Document>& Document::items() const {
  const bool has_items = type_ == Type::object || (type_ == Type::list && !holds_only_numbers());
  if (!has_items) refuse(" has the wrong type");
  return items_;
}

LIMPID_DEFERRED
List<double> Document::numbers(Index count) const {
  if (type_ != Type::list) refuse(" should be a list of numbers");
  List<double> values = packed_.empty() ? numbers_ : packed_.unpacked<double>();
  for (const Document& item : items_) {
    if (item.type_ != Type::number && item.type_ != Type::text) refuse(" should be a list of numbers");
    const double value = item.number();
    values.push_back(value);
  }
  require_count(values.size(), count);
  return values;
}

LIMPID_DEFERRED
List<std::int32_t> Document::integers(Index count) const {
  if (packed_.holds_integers()) {
    List<std::int32_t> whole = packed_.unpacked<std::int32_t>();
    require_count(whole.size(), count);
    return whole;
  }
  const List<double> values = numbers(count);
  List<std::int32_t> whole(values.size());
  for (Index i = 0; i < values.size(); ++i) whole[i] = to_integer(values[i]);
  return whole;
}

LIMPID_DEFERRED
List<std::string> Document::labels() const {
  if (type_ != Type::list) refuse(" should be a list");
  const List<double> values = holds_only_numbers() ? numbers() : List<double>();
  List<std::string> texts(std::max(values.size(), items_.size()));
  for (Index i = 0; i < values.size(); ++i) texts[i] = Schema::number_label(values[i]);
  for (Index i = 0; i < items_.size(); ++i) {
    const Document& item = items_[i];
    texts[i] = item.type_ == Type::number ? Schema::number_label(item.number_) : item.text();
  }
  return texts;
}

}  // namespace limpid::detail::json

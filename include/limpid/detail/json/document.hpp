#pragma once
#include <cmath>
#include <limpid/detail/files/reading.hpp>
#include <limpid/detail/json/skeleton.hpp>
#include <limpid/detail/json/utf8.hpp>
#include <limpid/io/file.hpp>
#include <nlohmann/json.hpp>

// A JSON or UBJSON document as model files need it: nlohmann_json parses, and a list of numbers is kept as one array
// of doubles. Every accessor checks what it finds and names the key in its complaint.

namespace limpid::detail::json {

class Document {
 public:
  enum class Type { null, number, text, list, object };

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] const std::string& key() const { return key_; }

  /// Null if the member is absent or null.
  [[nodiscard]] const Document* find(std::string_view key) const {
    if (type_ != Type::object) return nullptr;
    const auto found =
        std::find_if(items_.begin(), items_.end(), [&](const Document& item) { return item.key_ == key; });
    return found == items_.end() || found->type_ == Type::null ? nullptr : &*found;
  }

  [[nodiscard]] const Document& operator[](std::string_view key) const {
    const Document* const found = find(key);
    if (found == nullptr) files::malformed(name(), " has no ", in_quotes(key));
    return *found;
  }

  [[nodiscard]] const std::string& text() const {
    if (type_ != Type::text) files::malformed(name(), " should be a string");
    return text_;
  }

  /// Also from true, false, and a string that holds a number, as XGBoost's parameters and "Infinity" do.
  [[nodiscard]] double number() const {
    if (type_ == Type::number) return number_;
    if (const auto parsed = type_ == Type::text ? text::parse_number(text_) : std::nullopt) return *parsed;
    files::malformed(name(), " should be a number");
  }

  [[nodiscard]] std::int32_t integer() const { return to_integer(number()); }
  [[nodiscard]] double number_or(std::string_view key, double otherwise) const {
    return find(key) != nullptr ? find(key)->number() : otherwise;
  }
  [[nodiscard]] std::int32_t integer_or(std::string_view key, std::int32_t otherwise) const {
    return find(key) != nullptr ? find(key)->integer() : otherwise;
  }
  [[nodiscard]] std::string text_or(std::string_view key, const std::string& otherwise) const {
    return find(key) != nullptr ? find(key)->text() : otherwise;
  }

  /// The members of an object, or the items of a list that is not all numbers.
  [[nodiscard]] const List<Document>& items() const {
    if ((type_ != Type::list && type_ != Type::object) || !numbers_.empty())
      files::malformed(name(), " has the wrong type");
    return items_;
  }

  /// With `count`, the list must have that length.
  [[nodiscard]] List<double> numbers(Index count = -1) const {
    if (type_ != Type::list) files::malformed(name(), " should be a list of numbers");
    List<double> values = numbers_;
    for (const Document& item : items_) {
      if (item.type_ != Type::number && item.type_ != Type::text)
        files::malformed(name(), " should be a list of numbers");
      values.push_back(item.number());
    }
    if (count >= 0 && values.size() != count)
      files::malformed(name(), " has ", values.size(), " entries instead of ", count);
    return values;
  }

  [[nodiscard]] List<std::int32_t> integers(Index count = -1) const {
    const List<double> values = numbers(count);
    List<std::int32_t> whole(values.size());
    for (Index i = 0; i < values.size(); ++i) whole[i] = to_integer(values[i]);
    return whole;
  }

  /// A list's strings, with numbers spelled out by `spell`.
  template <class Spell>
  [[nodiscard]] List<std::string> texts(const Spell& spell) const {
    if (type_ != Type::list) files::malformed(name(), " should be a list");
    List<std::string> values;
    for (const double number : numbers_) values.push_back(spell(number));
    for (const Document& item : items_) {
      values.push_back(item.type_ == Type::number ? spell(item.number_) : item.text());
    }
    return values;
  }

 private:
  friend class DocumentBuilder;

  [[nodiscard]] std::string name() const { return key_.empty() ? "an entry" : in_quotes(key_); }

  [[nodiscard]] std::int32_t to_integer(double value) const {
    if (!(value >= -0x1p31 && value < 0x1p31) || static_cast<std::int32_t>(value) != value) {
      files::malformed(name(), " holds ", value, " where a 32-bit whole number belongs");
    }
    return static_cast<std::int32_t>(value);
  }

  Type type_ = Type::null;
  double number_ = 0;
  std::string key_;
  std::string text_;
  List<double> numbers_;
  List<Document> items_;
};

/// nlohmann_json's SAX interface.
class DocumentBuilder {
 public:
  static constexpr Index max_nesting = 256;

  DocumentBuilder(std::size_t bytes, List<LiftedList> lifted) : unclaimed_bytes_(bytes), lifted_(std::move(lifted)) {}

  [[nodiscard]] Document take() { return std::move(root_); }

  bool null() { return add(Document::Type::null).type_ == Document::Type::null; }
  bool boolean(bool value) { return number(value ? 1 : 0); }
  bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string& /*spelling*/) { return number(value); }
  static bool binary(nlohmann::json::binary_t& /*bytes*/) { files::malformed("it holds a binary value"); }
  bool start_object(std::size_t count) { return open(Document::Type::object, count); }

  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool start_array(std::size_t count) {
    open(Document::Type::list, count);
    if (next_lifted_ < lifted_.size() && lifted_[next_lifted_].position == lists_) {
      *numbers_ = std::move(lifted_[next_lifted_++].numbers);
    }
    ++lists_;
    return true;
  }

  bool string(std::string& value) {
    add(Document::Type::text).text_ = value;
    return true;
  }

  bool key(std::string& value) {
    key_ = value;
    return true;
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    const std::string_view cause = message.substr(message.find("] ") + 2);
    if (cause.find("end of input") != std::string_view::npos ||
        cause.find("missing closing quote") != std::string_view::npos) {
      files::malformed("it is cut off: the JSON ends unfinished");
    }
    files::malformed("it is not valid JSON: ", cause.substr(0, std::min<std::size_t>(200, cause.find("; last read"))));
  }

 private:
  bool number(double value) {
    if (numbers_ != nullptr) {
      numbers_->push_back(value);
    } else {
      add(Document::Type::number).number_ = value;
    }
    return true;
  }

  Document& add(Document::Type type) {
    if (numbers_ != nullptr) {  // The list turns out to be mixed.
      for (const double value : List<double>(std::move(*std::exchange(numbers_, nullptr)))) {
        add(Document::Type::number).number_ = value;
      }
    }
    Document& added = open_.empty() ? root_ : open_.back()->items_.emplace_back();
    added.type_ = type;
    added.key_ = std::exchange(key_, {});
    return added;
  }

  bool open(Document::Type type, std::size_t count) {
    if (open_.size() == max_nesting) files::malformed("it nests deeper than the limit of ", max_nesting, " levels");
    const bool is_counted = count != static_cast<std::size_t>(-1);
    if (is_counted && count > unclaimed_bytes_) {
      files::malformed("it is cut off or damaged: it announces ", count, " entries, which its size cannot hold");
    }
    open_.push_back(&add(type));
    numbers_ = type == Document::Type::list ? &open_.back()->numbers_ : nullptr;
    if (is_counted) unclaimed_bytes_ -= count;
    if (is_counted && numbers_ != nullptr) numbers_->reserve(static_cast<Index>(count));
    return true;
  }

  bool close() {
    open_.pop_back();
    numbers_ = nullptr;
    return true;
  }

  Document root_;
  List<Document*> open_;
  List<double>* numbers_ = nullptr;  // Of the innermost list, while it has only numbers.
  std::string key_;
  std::size_t unclaimed_bytes_;  // UBJSON announces counts, and each entry of a real file takes a byte.
  List<LiftedList> lifted_;
  Index next_lifted_ = 0;
  Index lists_ = 0;
};

LIMPID_DEFERRED
[[nodiscard]] Document parse_json(std::string_view text) {
  JsonSkeleton skeleton(text);
  DocumentBuilder builder(0, std::move(skeleton.lists));
  nlohmann::json::sax_parse(skeleton.text.data(), skeleton.text.data() + skeleton.text.size(), &builder);
  return builder.take();
}

LIMPID_DEFERRED
[[nodiscard]] Document parse_ubjson(std::string_view bytes) {
  DocumentBuilder builder(bytes.size(), {});
  nlohmann::json::sax_parse(bytes.data(), bytes.data() + bytes.size(), &builder,
                            nlohmann::json::input_format_t::ubjson);
  return builder.take();
}

}  // namespace limpid::detail::json

#pragma once
#include <limpid/detail/json/builder.hpp>

// Reads Universal Binary JSON, which XGBoost writes by default. Each value starts with one letter, its *marker*:
//
//   Z  T  F        null, true and false
//   i  U  I  l  L  whole numbers of 8 bits, of 8 without a sign, and of 16, 32 and 64; all are big-endian
//   d  D           floats of 32 and 64 bits
//   C  S  H        one character; a string, as a whole number and that many bytes; a number spelled in such a string
//   [  {           a list and an object, whose keys are strings without the S
//   N              padding, which is skipped
//
// A list or an object ends with its closing bracket, unless it starts with # and a count. Before the # may come $ and a
// marker, which its items then leave out.
namespace limpid::detail::json {

/// Tells UBJSON from text by what follows the opening brace: the length of the first key, or a count.
[[nodiscard]] inline bool is_ubjson_object(std::string_view bytes) {
  return bytes.size() > 1 && bytes[0] == '{' && text::contains("LlIiU$#", bytes[1]);
}

LIMPID_DEFERRED
class UbjsonReader {
 public:
  /// Throws a complaint unless the bytes are one value. They must outlive the document, whose lists point into them.
  [[nodiscard]] static Document read(std::string_view bytes) {
    UbjsonReader reader(bytes);
    reader.read_value(reader.take_marker());
    reader.skip_padding();
    if (!reader.rest_.empty()) reader.refuse("more follows the end of the document");
    return reader.builder_.finish();
  }

 private:
  explicit UbjsonReader(std::string_view bytes) : size_(bytes.size()), rest_(bytes), unclaimed_(bytes.size()) {}

  /// The builder's limit on depth bounds the recursion.
  void read_value(char marker) {
    switch (marker) {
      case 'Z': return builder_.add_null();
      case 'C': return builder_.add_text(take_bytes(1));
      case 'S': return builder_.add_text(take_string());
      case 'L': return builder_.add_integer(take_integer(marker));
      case '[':
      case '{': return read_container(marker == '{');
      default: return builder_.add_number(take_number(marker));
    }
  }

  void read_container(bool is_object) {
    const bool is_typed = take_if('$');
    const char shared_marker = is_typed ? take_bytes(1)[0] : '\0';
    const bool is_counted = take_if('#');
    if (is_typed && !is_counted) refuse("a type lacks its count");
    const std::size_t count = is_counted ? take_count() : 0;

    if (const std::uint64_t item_bytes = PackedList::item_bytes(shared_marker); item_bytes > 0 && !is_object) {
      builder_.add_packed_list(PackedList(shared_marker, take_bytes(count * item_bytes)));
      return;
    }

    if (is_object) {
      builder_.open_object();
    } else {
      List<double> numbers;
      if (is_typed) numbers.reserve(static_cast<Index>(count));
      builder_.open_list(std::move(numbers));
    }
    const char closing_bracket = is_object ? '}' : ']';
    for (std::size_t i = 0; is_counted ? i < count : !take_if(closing_bracket); ++i) {
      if (is_object) builder_.set_key(take_string());
      read_value(is_typed ? shared_marker : take_marker());
    }
    builder_.close();
  }

  /// Items such as null take no bytes, so a few bytes could announce any amount of work and memory. In a real file each
  /// item takes at least one, so all counts together must not exceed the size.
  std::size_t take_count() {
    const std::uint64_t count = take_length();
    if (count > unclaimed_) {
      files::malformed("it is cut off or damaged: it announces ", count, " entries, which its size cannot hold");
    }
    unclaimed_ -= static_cast<std::size_t>(count);
    return static_cast<std::size_t>(count);
  }

  double take_number(char marker) {
    switch (marker) {
      case 'T': return 1;
      case 'F': return 0;
      case 'd': return take_big_endian<float>();
      case 'D': return take_big_endian<double>();
      case 'H': return take_spelled_number();
      default: return static_cast<double>(take_integer(marker));
    }
  }

  double take_spelled_number() {
    const std::optional<double> number = text::parse_number(take_string());
    if (!number) refuse("a number is misspelt");
    return *number;
  }

  std::int64_t take_integer(char marker) {
    switch (marker) {
      case 'U': return take_big_endian<std::uint8_t>();
      case 'i': return take_big_endian<std::int8_t>();
      case 'I': return take_big_endian<std::int16_t>();
      case 'l': return take_big_endian<std::int32_t>();
      case 'L': return take_big_endian<std::int64_t>();
      default: refuse("a marker is unknown or out of place");
    }
  }

  template <class Number>
  Number take_big_endian() {
    return from_big_endian<Number>(take_bytes(sizeof(Number)));
  }

  std::uint64_t take_length() {
    const std::int64_t length = take_integer(take_marker());
    if (length < 0) refuse("a length is negative");
    return static_cast<std::uint64_t>(length);
  }

  std::string_view take_string() { return take_bytes(take_length()); }

  char take_marker() {
    skip_padding();
    return take_bytes(1)[0];
  }

  /// Takes the next marker if it is this one.
  bool take_if(char marker) {
    skip_padding();
    if (rest_.empty()) refuse_unfinished();
    return text::take_prefix(rest_, {&marker, 1});
  }

  void skip_padding() {
    while (rest_.starts_with('N')) rest_.remove_prefix(1);
  }

  std::string_view take_bytes(std::uint64_t count) {
    if (count > rest_.size()) refuse_unfinished();
    const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(count));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  LIMPID_COLD [[noreturn]] void refuse(const char* cause) const {
    files::malformed("it is not valid UBJSON: at byte ", size_ - rest_.size(), ", ", cause);
  }

  std::size_t size_;
  std::string_view rest_;
  std::size_t unclaimed_;  // How many more items counts may announce.
  DocumentBuilder<> builder_;
};

}  // namespace limpid::detail::json

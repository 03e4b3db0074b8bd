#pragma once
#include <limpid/detail/json/builder.hpp>
#include <limpid/detail/json/skeleton.hpp>
#include <nlohmann/json.hpp>

// Reads JSON text: nlohmann_json parses the skeleton, and the lifted lists are put back as it comes to them.
namespace limpid::detail::json {

/// Passes the events of nlohmann_json's SAX interface, which fixes these names, to a builder. Each returns true to go
/// on, since faults are thrown.
LIMPID_DEFERRED
class SkeletonEvents {
 public:
  /// The lists are moved into the document.
  SkeletonEvents(DocumentBuilder<>& builder, List<LiftedList>& lifted) : builder_(builder), lifted_(lifted) {}

  bool boolean(bool value) { return number(value ? 1 : 0); }
  bool number_integer(std::int64_t value) { return integer(value); }
  bool number_unsigned(std::uint64_t value) { return integer(value); }
  bool number_float(double value, const std::string& /*spelling*/) { return number(value); }
  bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }  // Text has no such value.

  bool null() {
    builder_.add_null();
    return true;
  }

  bool string(std::string& value) {
    builder_.add_text(value);
    return true;
  }

  bool key(std::string& value) {
    builder_.set_key(value);
    return true;
  }

  bool start_object(std::size_t /*count*/) {
    builder_.open_object();
    return true;
  }

  bool start_array(std::size_t /*count*/) {
    const bool was_lifted = next_lifted_ < lifted_.size() && lifted_[next_lifted_].position == lists_opened_;
    builder_.open_list(was_lifted ? std::move(lifted_[next_lifted_++].numbers) : List<double>());
    ++lists_opened_;
    return true;
  }

  bool end_object() { return close(); }
  bool end_array() { return close(); }

  /// The parser's message is "[json.exception.id] cause; last read: token", and the token may be the whole file.
  LIMPID_COLD bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                               const nlohmann::json::exception& error) {
    constexpr std::size_t longest_cause = 200;
    constexpr std::string_view end_of_id = "] ";
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(end_of_id) + end_of_id.size());
    if (text::contains(cause, "end of input") || text::contains(cause, "missing closing quote")) refuse_unfinished();
    files::malformed("it is not valid JSON: ", cause.substr(0, std::min(longest_cause, cause.find("; last read"))));
  }

 private:
  bool number(double value) {
    builder_.add_number(value);
    return true;
  }

  template <class Integer>
  bool integer(Integer value) {
    builder_.add_integer(value);
    return true;
  }

  bool close() {
    builder_.close();
    return true;
  }

  DocumentBuilder<>& builder_;
  List<LiftedList>& lifted_;
  Index next_lifted_ = 0;
  Index lists_opened_ = 0;
};

/// Throws a complaint unless the text is one JSON value, in which NaN and Infinity may stand as numbers.
LIMPID_DEFERRED
[[nodiscard]] Document parse_json(std::string_view text) {
  Skeleton skeleton = skeleton_of(text);
  DocumentBuilder<> builder;
  SkeletonEvents<> events(builder, skeleton.lists);
  nlohmann::json::sax_parse(skeleton.text, &events);
  return builder.finish();
}

}  // namespace limpid::detail::json

#pragma once
#include <cassert>
#include <limpid/detail/json/document.hpp>
#include <utility>

namespace limpid::detail::json {

/// Both readers say this when the input ends too early.
LIMPID_DEFERRED
[[noreturn]] void refuse_unfinished() { files::malformed("it is cut off: the JSON ends unfinished"); }

/// Builds a document from values that come in the order of the file. Each goes into the innermost open list or object,
/// where it gets the key that was given last.
LIMPID_DEFERRED
class DocumentBuilder {
 public:
  void set_key(std::string_view key) { key_ = key; }

  void add_null() { add(Document::Type::null); }
  void add_text(std::string_view text) { add(Document::Type::text).text_ = text; }

  void add_number(double value) {
    if (numbers_ != nullptr) {
      numbers_->push_back(value);
    } else {
      add(Document::Type::number).number_ = value;
    }
  }

  /// A double would change a long whole number, which may be a label. It becomes a text, which passes for a number too.
  template <std::integral Integer>
  void add_integer(Integer value) {
    const auto number = static_cast<double>(value);
    if (std::abs(number) < text::least_inexact_integer) {
      add_number(number);
    } else {
      add_text(std::to_string(value));
    }
  }

  void open_object() { open(Document::Type::object); }

  /// The list starts with these numbers, and keeps any room that they have reserved.
  void open_list(List<double> numbers) {
    numbers_ = &open(Document::Type::list).numbers_;
    *numbers_ = std::move(numbers);
  }

  /// Adds a whole list, which needs no `close`.
  void add_packed_list(const PackedList& list) {
    open(Document::Type::list).packed_ = list;
    close();
  }

  void close() {
    assert(depth_ > 0);
    --depth_;
    numbers_ = nullptr;
  }

  [[nodiscard]] Document finish() {
    assert(depth_ == 0);
    return std::move(root_);
  }

 private:
  /// Readers of a document recurse, and so does its destructor. This keeps them well within any stack.
  static constexpr std::size_t max_depth = 256;

  Document& open(Document::Type type) {
    if (depth_ == max_depth) files::malformed("it nests deeper than the limit of ", max_depth, " levels");
    Document& opened = add(type);
    open_[depth_++] = &opened;
    return opened;
  }

  Document& add(Document::Type type);

  /// Turns the numbers of a list into items, since it turns out to hold other values too.
  void spread_numbers() {
    const List<double> numbers = std::move(*numbers_);
    numbers_ = nullptr;
    for (const double value : numbers) add(Document::Type::number).number_ = value;
  }

  Document root_;
  // These are the open lists and objects, outermost first. Only the last gains items, so none of them moves.
  std::array<Document*, max_depth> open_{};
  std::size_t depth_ = 0;
  List<double>* numbers_ = nullptr;  // Those of the innermost list, while it has nothing else; otherwise null.
  std::string key_;
};

template <class... Deferred>
Document& DocumentBuilder<Deferred...>::add(Document::Type type) {
  if (numbers_ != nullptr) spread_numbers();
  Document& added = depth_ == 0 ? root_ : open_[depth_ - 1]->items_.emplace_back();
  added.type_ = type;
  added.key_.swap(key_);  // This leaves no key for the next value.
  return added;
}

}  // namespace limpid::detail::json

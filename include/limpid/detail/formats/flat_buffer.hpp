#pragma once
#include <array>
#include <bit>
#include <cstring>
#include <limpid/detail/files/complaints.hpp>

// Reads FlatBuffers, with every access checked against the buffer's end.
//
// A buffer starts with the offset of its root *table*. A table starts with the distance back to its *vtable*, which
// gives the place of the field in each *slot*, or 0 for one that has its default. A field that is a table, a list or a
// text holds the distance forward to it, and a list or a text starts with its length. All is little-endian.
namespace limpid::detail::formats {

/// Returns the number that starts at byte `at`, which need not be aligned.
template <class Number>
[[nodiscard]] Number little_endian(std::string_view bytes, Index at) {
  if (at < 0 || at > std::ssize(bytes) - Index{sizeof(Number)}) {
    files::malformed("it is damaged: an offset points outside its part of the file");
  }
  std::array<char, sizeof(Number)> raw{};
  std::memcpy(raw.data(), bytes.data() + at, sizeof(Number));
  if constexpr (std::endian::native == std::endian::big) std::reverse(raw.begin(), raw.end());
  return std::bit_cast<Number>(raw);
}

/// The bytes of one FlatBuffer, which must outlive it, as it must outlive its tables.
struct FlatBuffer {
  /// Fields may share a list, so a small buffer could hold vast content. Its lists may add up to this multiple of it.
  static constexpr Index most_sharing = 32;

  explicit FlatBuffer(std::string_view content) : bytes(content), allowance(most_sharing * std::ssize(content)) {}

  std::string_view bytes;
  Index allowance;  ///< How many more bytes of lists may be read.
};

LIMPID_DEFERRED
class FlatTable {
 public:
  /// Returns the root.
  explicit FlatTable(FlatBuffer& buffer) : buffer_(&buffer), start_(follow(0)) {}

  template <class Number>
  [[nodiscard]] Number number(Index slot, Number otherwise = 0) const {
    const Index at = field(slot);
    return at == absent ? otherwise : read<Number>(at);
  }

  /// Returns a table that must be there. `name` is for the complaint.
  [[nodiscard]] FlatTable table(Index slot, const char* name) const {
    const Index at = field(slot);
    if (at == absent) files::malformed("it is damaged: it lacks ", name);
    return {*buffer_, follow(at)};
  }

  // A list that is absent is empty.

  /// Returns the bytes of a text, or of a list whose items have this size.
  [[nodiscard]] std::string_view bytes(Index slot, Index item_size = 1) const {
    const Index at = field(slot);
    return at == absent ? std::string_view() : list_at(follow(at), item_size);
  }

  /// Returns a list of numbers, or the numbers of a list of structs that have `per_item` each.
  template <class Number>
  [[nodiscard]] List<Number> numbers(Index slot, Index per_item = 1) const {
    constexpr Index size = sizeof(Number);
    const std::string_view content = bytes(slot, size * per_item);
    List<Number> values(std::ssize(content) / size);
    for (Index i = 0; i < values.size(); ++i) values[i] = little_endian<Number>(content, i * size);
    return values;
  }

  [[nodiscard]] List<FlatTable> tables(Index slot) const {
    List<FlatTable> items;
    for (const Index start : targets(slot)) items.push_back({*buffer_, start});
    return items;
  }

  [[nodiscard]] List<std::string_view> texts(Index slot) const {
    List<std::string_view> items;
    for (const Index start : targets(slot)) items.push_back(list_at(start, 1));
    return items;
  }

 private:
  using Distance = std::uint32_t;
  using Place = std::uint16_t;
  static constexpr Index absent = -1;

  FlatTable(FlatBuffer& buffer, Index start) : buffer_(&buffer), start_(start) {}

  template <class Number>
  [[nodiscard]] Number read(Index at) const {
    return little_endian<Number>(buffer_->bytes, at);
  }

  [[nodiscard]] Index follow(Index at) const { return at + read<Distance>(at); }

  /// Returns where a field starts. A vtable has its own size and the table's before the places.
  [[nodiscard]] Index field(Index slot) const {
    const Index vtable = start_ - read<std::int32_t>(start_);
    const Index entry = (2 + slot) * Index{sizeof(Place)};
    const Index place = entry < read<Place>(vtable) ? read<Place>(vtable + entry) : 0;
    return place == 0 ? absent : start_ + place;
  }

  [[nodiscard]] std::string_view list_at(Index start, Index item_size) const {
    const Index size = read<Distance>(start) * item_size;
    const Index first = start + Index{sizeof(Distance)};
    if (size > std::ssize(buffer_->bytes) - first) files::malformed("it is damaged: a list runs past its part's end");
    buffer_->allowance -= size;
    if (buffer_->allowance < 0) {
      files::malformed("it is damaged: its lists add up to over ", FlatBuffer::most_sharing, " times its size");
    }
    return {buffer_->bytes.data() + first, static_cast<std::size_t>(size)};
  }

  /// Returns where the items of a list of tables or texts start.
  [[nodiscard]] List<Index> targets(Index slot) const {
    const std::string_view content = bytes(slot, sizeof(Distance));
    List<Index> starts;
    for (Index at = 0; at < std::ssize(content); at += Index{sizeof(Distance)}) {
      starts.push_back(follow(content.data() - buffer_->bytes.data() + at));
    }
    return starts;
  }

  FlatBuffer* buffer_;
  Index start_;
};

}  // namespace limpid::detail::formats

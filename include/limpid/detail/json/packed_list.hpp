#pragma once
#include <bit>
#include <cassert>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <string_view>
#include <utility>

namespace limpid::detail::json {

/// Returns the number that the first of the bytes spell, the most significant first. Compilers make one load of this.
template <class Number>
[[nodiscard]] Number from_big_endian(std::string_view bytes) {
  constexpr std::size_t size = sizeof(Number);
  assert(bytes.size() >= size);
  using Bits = std::conditional_t<size == sizeof(std::uint64_t), std::uint64_t, std::uint32_t>;
  const auto join = [bytes]<std::size_t... Place>(std::index_sequence<Place...>) {
    return ((Bits{static_cast<unsigned char>(bytes[Place])} << (8 * (size - 1 - Place))) | ...);
  };
  const Bits bits = join(std::make_index_sequence<size>());
  if constexpr (std::is_floating_point_v<Number>) {
    return std::bit_cast<Number>(bits);
  } else {
    return static_cast<Number>(bits);
  }
}

/// A typed list of UBJSON, left where it lies in the file. Any bytes are valid items, so it needs no check, and a list
/// that nobody asks for costs nothing.
class PackedList {
 public:
  /// Returns the bytes of one item, or 0 if lists with this marker are not packed. Those of 64-bit whole numbers are
  /// not, since a double cannot hold each of them.
  [[nodiscard]] static constexpr std::size_t item_bytes(char marker) {
    switch (marker) {
      case 'U':
      case 'i': return sizeof(std::int8_t);
      case 'I': return sizeof(std::int16_t);
      case 'l': return sizeof(std::int32_t);
      case 'd': return sizeof(float);
      case 'D': return sizeof(double);
      default: return 0;
    }
  }

  PackedList() = default;

  /// The bytes must outlive the list.
  PackedList(char marker, std::string_view bytes) : bytes_(bytes), marker_(marker) {
    assert(item_bytes(marker) > 0 && bytes.size() % item_bytes(marker) == 0);
  }

  [[nodiscard]] bool empty() const { return bytes_.empty(); }

  /// Returns whether the items' type is one of whole numbers, all of which fit 32 bits with a sign.
  [[nodiscard]] bool holds_integers() const { return !empty() && marker_ != 'd' && marker_ != 'D'; }

  /// Returns the items as doubles, or as 32-bit whole numbers if it `holds_integers`.
  template <class Number>
  [[nodiscard]] List<Number> unpacked() const {
    assert(std::is_floating_point_v<Number> || holds_integers());
    switch (marker_) {
      case 'U': return converted<std::uint8_t, Number>();
      case 'i': return converted<std::int8_t, Number>();
      case 'I': return converted<std::int16_t, Number>();
      case 'l': return converted<std::int32_t, Number>();
      case 'd': return converted<float, Number>();
      default: return converted<double, Number>();
    }
  }

 private:
  template <class Item, class Number>
  [[nodiscard]] List<Number> converted() const {
    List<Number> numbers(static_cast<Index>(bytes_.size() / sizeof(Item)));
    const char* item = bytes_.data();
    for (Number& number : numbers) {
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): an item of one byte is a number, and keeps its sign.
      number = static_cast<Number>(from_big_endian<Item>({item, sizeof(Item)}));
      item += sizeof(Item);
    }
    return numbers;
  }

  std::string_view bytes_;
  char marker_ = 'D';
};

}  // namespace limpid::detail::json

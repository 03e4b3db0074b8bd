#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <limpid/core/types.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <string>
#include <string_view>

// Writes a picture as a PNG file of at most 256 colours, to lie inside a plot. That takes one byte a pixel, and needs
// no compression.
namespace limpid::detail::svg {

using Pixel = std::array<unsigned char, 3>;

struct Palette {
  std::string colours;  ///< Three bytes for each entry.
  std::string entries;  ///< A byte for each pixel.
};

/// Chooses the colours by cutting boxes of pixels in two: each time across the channel where they spread the most.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Palette palette_of(const List<Pixel>& pixels) {
  constexpr Index most_colours = 256;
  struct Box {
    List<Index> members;
    std::array<double, 3> mean{};
    std::size_t widest_channel = 0;
    double spread = 0;  // The sum of squared distances from the mean, in that channel.
  };
  const auto measured = [&](Box box) {
    for (std::size_t channel = 0; channel < box.mean.size(); ++channel) {
      double& mean = box.mean[channel];
      for (const Index p : box.members) mean += pixels[p][channel];
      mean /= static_cast<double>(box.members.size());
      double spread = 0;
      for (const Index p : box.members) spread += (pixels[p][channel] - mean) * (pixels[p][channel] - mean);
      if (spread > box.spread) box.widest_channel = channel;
      box.spread = std::max(box.spread, spread);
    }
    return box;
  };
  List<Box> boxes;
  boxes.push_back(measured({.members = first_indices(pixels.size())}));
  while (boxes.size() < most_colours) {
    Box& box =
        *std::max_element(boxes.begin(), boxes.end(), [](const Box& a, const Box& b) { return a.spread < b.spread; });
    if (box.spread == 0) break;
    List<Index> low;
    List<Index> high;
    for (const Index p : box.members)
      (pixels[p][box.widest_channel] < box.mean[box.widest_channel] ? low : high).push_back(p);
    box = measured({.members = std::move(low)});
    boxes.push_back(measured({.members = std::move(high)}));
  }
  Palette palette{.colours = "", .entries = std::string(static_cast<std::size_t>(pixels.size()), '\0')};
  for (Index entry = 0; entry < boxes.size(); ++entry) {
    for (const double level : boxes[entry].mean) palette.colours += static_cast<char>(std::lround(level));
    for (const Index p : boxes[entry].members) palette.entries[static_cast<std::size_t>(p)] = static_cast<char>(entry);
  }
  return palette;
}

[[nodiscard]] inline std::string big_endian(std::uint32_t number) {
  return {static_cast<char>(number >> 24U), static_cast<char>(number >> 16U), static_cast<char>(number >> 8U),
          static_cast<char>(number)};
}

[[nodiscard]] inline std::uint32_t crc32_of(std::string_view bytes) {
  constexpr std::uint32_t polynomial = 0xEDB88320;
  std::uint32_t rest = ~std::uint32_t{0};
  for (const char byte : bytes) {
    rest ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) rest = rest >> 1U ^ (rest & 1U) * polynomial;
  }
  return ~rest;
}

/// Returns a zlib stream (RFC 1950) that stores the bytes as they are. There must be some.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string zlib_stored(std::string_view bytes) {
  constexpr std::size_t most_in_a_block = 0xFFFF;
  constexpr std::uint32_t adler_modulus = 65521;
  std::string stream = "\x78\x01";
  for (std::size_t at = 0; at < bytes.size(); at += most_in_a_block) {
    const std::string_view block = bytes.substr(at, most_in_a_block);
    stream += static_cast<char>(at + block.size() == bytes.size());
    for (const std::size_t size : {block.size(), ~block.size()})
      stream += {static_cast<char>(size), static_cast<char>(size >> 8U)};
    stream += block;
  }
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  for (const char byte : bytes) {
    sum = (sum + static_cast<unsigned char>(byte)) % adler_modulus;
    sum_of_sums = (sum_of_sums + sum) % adler_modulus;
  }
  return stream + big_endian(sum_of_sums << 16U | sum);
}

/// Returns the file's bytes. The pixels come row after row.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string png_of(const List<Pixel>& pixels, Index width) {
  const Palette palette = palette_of(pixels);
  const auto row_size = static_cast<std::size_t>(width);
  std::string rows;
  for (std::size_t at = 0; at < palette.entries.size(); at += row_size) {
    rows += '\0';  // The row has no filter.
    rows.append(palette.entries, at, row_size);
  }
  std::string file = "\x89PNG\r\n\x1A\n";
  const auto add_chunk = [&](const char* name, const std::string& data) {
    const std::string checked = name + data;
    file += big_endian(static_cast<std::uint32_t>(data.size())) + checked + big_endian(crc32_of(checked));
  };
  const std::string eight_bit_palette{8, 3, 0, 0, 0};
  add_chunk("IHDR", big_endian(static_cast<std::uint32_t>(width)) +
                        big_endian(static_cast<std::uint32_t>(pixels.size() / width)) + eight_bit_palette);
  add_chunk("PLTE", palette.colours);
  add_chunk("IDAT", zlib_stored(rows));
  add_chunk("IEND", "");
  return file;
}

}  // namespace limpid::detail::svg

#pragma once
#include <cmath>
#include <cstdint>
#include <limpid/detail/arithmetic.hpp>
#include <numbers>
#include <string_view>

namespace limpid {

/// SplitMix64 (Steele, Lea and Flood, 2014), started from a key. The standard distributions and `std::shuffle` differ
/// between standard libraries; these draws depend on the key alone, not on the build or on what was drawn elsewhere.
class Random {
 public:
  /// `purpose` keeps the streams of different jobs apart. `item` is a row's global number, a tree's or a repeat's.
  Random(std::uint64_t seed, std::string_view purpose, Index item = 0) : state_(seed) {
    for (const char letter : purpose) absorb(static_cast<unsigned char>(letter));
    absorb(static_cast<std::uint64_t>(item));
  }

  /// Returns an independent stream for one part of this stream's job.
  [[nodiscard]] Random fork(Index part) const {
    Random stream = *this;
    stream.absorb(static_cast<std::uint64_t>(part));
    return stream;
  }

  /// Returns 64 random bits.
  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15U); }

  /// Returns a uniform draw from the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

  /// Returns a uniform draw from 0 to `count` - 1, without bias below 2^32 (Lemire, 2019). `count` must be positive.
  Index below(Index count) {
    const auto range = static_cast<std::uint64_t>(count);
    constexpr std::uint64_t span = std::uint64_t{1} << 32U;
    if (range >= span) return static_cast<Index>(bits() % range);
    for (;;) {
      const std::uint64_t product = (bits() >> 32U) * range;
      if (product % span >= range || product % span >= span % range) return static_cast<Index>(product >> 32U);
    }
  }

  /// Returns a normal draw with mean 0 and standard deviation 1.
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Moves a uniform sample of `count` items, in random order, to the front; all if there are no more.
  template <class T>
  void sample_to_front(List<T>& items, Index count) {
    for (Index i = 0; i < count && i < items.size(); ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  }

  /// Returns `count` of the numbers below `total`, without repeats and in rising order; all if there are no more.
  List<Index> choose(Index total, Index count) {
    List<Index> chosen;
    for (Index i = 0; i < total && chosen.size() < count; ++i) {
      if (below(total - i) < count - chosen.size()) chosen.push_back(i);
    }
    return chosen;
  }

  /// Puts the items in random order.
  template <class T>
  void shuffle(List<T>& items) {
    sample_to_front(items, items.size());
  }

  /// Returns the numbers below `count`, in random order.
  List<Index> permutation(Index count) {
    List<Index> order = detail::first_indices(count);
    shuffle(order);
    return order;
  }

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
  }

  void absorb(std::uint64_t word) { state_ = mix(bits() ^ word); }

  std::uint64_t state_;
};

}  // namespace limpid

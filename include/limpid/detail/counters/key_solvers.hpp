#pragma once
#include <bit>
#include <limpid/detail/config.hpp>
#include <limpid/detail/counters/counts.hpp>

// Solves a key for one or two of its hashes. All arithmetic wraps at 64 bits. A hash fills only 32 of those, which is
// what makes a solution rare, and so telling.
namespace limpid::detail::counters {

/// Returns the number whose product with `odd` is 1.
[[nodiscard]] constexpr Key inverse_of(Key odd) {
  Key inverse = odd;
  while (inverse * odd != 1) inverse *= 2 - inverse * odd;  // Newton's step doubles the number of right bits.
  return inverse;
}

[[nodiscard]] constexpr bool is_hash(Key element) { return widened(static_cast<Hash>(element)) == element; }

/// Solves `key = part + weight * hash` for the hash and one of many parts, without trying them all. Divided by the
/// weight, the key and the right part differ by a hash, so they agree in their top bits or nearly so.
LIMPID_DEFERRED
class SingleSolver {
 public:
  SingleSolver(List<Key> parts, Key weight)
      : inverse_(inverse_of(weight)),
        parts_(std::move(parts)),
        shift_(std::countl_zero(static_cast<std::uint64_t>(parts_.size() + 1))),
        first_(Index{1} << (std::numeric_limits<Key>::digits - shift_), none),
        next_(parts_.size()) {
    for (std::int32_t i = 0; i < parts_.size(); ++i) {
      parts_[i] *= inverse_;
      next_[i] = std::exchange(first_[bucket_of(parts_[i])], i);
    }
  }

  /// Calls `found(position of the part, hash)` for each solution, and returns how many parts it looked at.
  template <class Found>
  Index solve(Key key, const Found& found) const {
    constexpr Key largest_hash = Key{1} << 31U;
    const Key divided = key * inverse_;
    const Index last = bucket_of(divided + largest_hash);
    Index steps = 0;
    for (Index bucket = bucket_of(divided - largest_hash);; bucket = (bucket + 1) & (first_.size() - 1)) {
      for (Index i = first_[bucket]; i != none; i = next_[i], ++steps) {
        if (is_hash(divided - parts_[i])) found(i, static_cast<Hash>(divided - parts_[i]));
      }
      if (bucket == last) return steps;
    }
  }

 private:
  static constexpr std::int32_t none = -1;

  [[nodiscard]] Index bucket_of(Key part) const { return static_cast<Index>(part >> shift_); }

  Key inverse_;
  List<Key> parts_;  // They are divided by the weight.
  int shift_;
  List<std::int32_t> first_;  // Each bucket's parts are a chain, which starts here and goes on in `next_`.
  List<std::int32_t> next_;
};

/// Solves `sum = first_weight * x + second_weight * y` for two hashes. Any sum has about one solution.
///
/// Divided by the second weight it reads `t = ratio * x + y`. The points (x, ratio * x) form a lattice, and a solution
/// is a point close to (0, t). In a basis of short vectors, only a few points are near enough to be tried.
LIMPID_DEFERRED
class PairSolver {
 public:
  /// The weights are two different ones of `weight_of`.
  PairSolver(Key first_weight, Key second_weight)
      : inverse_(inverse_of(second_weight)), ratio_(first_weight * inverse_) {
    // Euclid's algorithm on 2^64 and the ratio shortens the second coordinates as it lengthens the first.
    const Key quotient = no_key / ratio_;
    u_ = {.x = 1, .product = ratio_};
    v_ = {.x = 0 - quotient, .product = 0 - quotient * ratio_};
    while (v_.product > std::numeric_limits<std::uint32_t>::max()) {
      const Key times = u_.product / v_.product;
      u_ = std::exchange(v_, Point{.x = u_.x - times * v_.x, .product = u_.product - times * v_.product});
    }
    area_ = signed_value(u_.x) * static_cast<double>(v_.product) - signed_value(v_.x) * static_cast<double>(u_.product);
  }

  /// Calls `found(x, y)` for each solution, and returns how many points it looked at.
  template <class Found>
  Index solve(Key sum, const Found& found) const {
    const Key t = sum * inverse_;
    const auto [first_u, last_u] = range(-signed_value(v_.x) * signed_value(t) / area_, v_);
    const auto [first_v, last_v] = range(signed_value(u_.x) * signed_value(t) / area_, u_);
    for (std::int64_t i = first_u; i <= last_u; ++i) {
      for (std::int64_t j = first_v; j <= last_v; ++j) {
        const Key x = static_cast<Key>(i) * u_.x + static_cast<Key>(j) * v_.x;
        if (is_hash(x) && is_hash(t - ratio_ * x)) found(static_cast<Hash>(x), static_cast<Hash>(t - ratio_ * x));
      }
    }
    return (last_u - first_u + 1) * (last_v - first_v + 1);
  }

 private:
  struct Point {
    Key x = 0;
    Key product = 0;
  };

  [[nodiscard]] static double signed_value(Key number) {
    return static_cast<double>(static_cast<std::int64_t>(number));
  }

  /// Returns the multiples of one vector of the basis that can be part of a solution. By Cramer's rule, how far they
  /// lie from `centre` depends on the `other` vector.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> range(double centre, const Point& other) const {
    constexpr double largest_hash = 0x1p31;
    constexpr double slack = 0.01;  // This is far above the rounding of `centre`.
    const double length = std::abs(signed_value(other.x)) + static_cast<double>(other.product);
    const double reach = largest_hash * length / std::abs(area_) + slack;
    return {static_cast<std::int64_t>(std::ceil(centre - reach)),
            static_cast<std::int64_t>(std::floor(centre + reach))};
  }

  Key inverse_;
  Key ratio_;
  Point u_;
  Point v_;
  double area_ = 0;  // The signed area that the basis spans, which is 2^64 in size.
};

}  // namespace limpid::detail::counters

#pragma once
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numbers>

namespace limpid::detail::math {

/// Returns the density of the standard normal distribution.
[[nodiscard]] inline double normal_density(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); }

/// Returns the chance that a standard normal value exceeds `x`.
[[nodiscard]] inline double normal_above(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

/// Returns the standard normal quantiles at the middles of `count` equal shares, in rising order. Newton's method finds
/// them from the centre outward, each from Taylor's series at the one before, so that one step is mostly enough.
[[nodiscard]] inline List<double> normal_scores(Index count) {
  constexpr double last_step = 1e-7;  // The error that is left is about the square of the last step.
  List<double> scores(count, 0.0);
  double x = 0;
  for (Index i = (count + 1) / 2; i < count; ++i) {
    const double share_above = ratio(2 * (count - i) - 1, 2 * count);
    double step = infinity;
    double per_share = 0;
    while (std::abs(step) > last_step) {
      per_share = 1 / normal_density(x);
      step = (normal_above(x) - share_above) * per_share;
      x += step;
    }
    scores[i] = x;
    scores[count - 1 - i] = -x;
    const double gap = per_share / static_cast<double>(count);
    x += gap + gap * gap * (x / 2 + gap * (1 + 2 * x * x) / 6);
  }
  return scores;
}

/// Points that fill a cube far more evenly than random ones: a randomly shifted rank-1 lattice, folded by the tent map
/// (Hickernell, 2002). It needs no tables.
///
/// Each coordinate is cut into `count` equal strata, and visits every one once. From one point to the next it advances
/// by its generator, a whole number that is coprime to the count, and wraps round. The generators are chosen so that
/// each pair of coordinates covers its plane evenly.
LIMPID_DEFERRED
class Lattice {
 public:
  Lattice(Index count, Index dimensions, Random& random) : count_(count) {
    assert(count >= 1 && count <= std::numeric_limits<std::int32_t>::max());
    List<Index> generators = good_generators(dimensions, random);
    generators.resize(dimensions, no_generator);
    random.shuffle(generators);
    for (const Index generator : generators) strata_.push_back(strata_of(generator, random));
  }

  /// Returns the stratum, from 0 to `count` - 1, in which a point's coordinate lies.
  [[nodiscard]] Index stratum(Index point, Index dimension) const { return strata_[dimension][point]; }

 private:
  /// There are only so many good generators. A coordinate without one visits its strata in a random order.
  static constexpr Index no_generator = 0;

  /// Chooses up to `wanted` generators, each as the best partner of the earlier ones in a random sample.
  [[nodiscard]] List<Index> good_generators(Index wanted, Random& random) const {
    constexpr Index coprimes_per_generator = 8;  // Taking a larger share of them would leave only bad partners.
    constexpr Index most_generators = 128;       // The search costs the square of their number.
    constexpr int tries = 64;                    // More would find slightly better ones, at a proportional cost.

    List<Index> coprimes;
    const List<double> unevenness = unevenness_of_all();
    for (Index a = 1; a < count_; ++a) {
      if (unevenness[a] < infinity) coprimes.push_back(a);
    }

    // The generators g and a cover their plane as 1 and a / g do, where the division is modulo the count.
    const Index total = std::min({wanted, coprimes.size() / coprimes_per_generator, most_generators});
    List<Index> generators;
    List<Index> inverses;
    while (generators.size() < total) {
      std::pair<double, Index> best{infinity, 1};
      for (int trial = 0; trial < tries; ++trial) {
        const Index a = coprimes[random.below(coprimes.size())];
        double with_earlier = 0;
        for (Index i = 0; i < inverses.size() && with_earlier <= best.first; ++i) {
          with_earlier += unevenness[a * inverses[i] % count_];
        }
        best = std::min(best, {with_earlier, a});
      }
      generators.push_back(best.second);
      inverses.push_back(inverse_of(best.second));
    }
    return generators;
  }

  /// Returns one coordinate's stratum for each point, from a random start.
  [[nodiscard]] List<std::int32_t> strata_of(Index generator, Random& random) const {
    const Index count = count_;
    const Index step = generator == no_generator ? 1 : generator;
    List<std::int32_t> strata(count);
    Index at = random.below(count);
    for (std::int32_t& stratum : strata) {
      // The tent map rises through the even strata, and comes back through the odd ones.
      stratum = static_cast<std::int32_t>(std::min(2 * at, 2 * (count - at) - 1));
      at += step;
      at -= count * static_cast<Index>(at >= count);
    }
    if (generator == no_generator) random.shuffle(strata);
    return strata;
  }

  /// Returns the `plane_unevenness` of each number below the count, or infinity where the two share a factor.
  [[nodiscard]] List<double> unevenness_of_all() const {
    List<double> unevenness(count_, 0.0);
    for (Index factor = 2, rest = count_; rest > 1; ++factor) {
      if (rest % factor != 0) continue;
      for (Index a = 0; a < count_; a += factor) unevenness[a] = infinity;
      while (rest % factor == 0) rest /= factor;
    }
    for (Index a = 1; 2 * a <= count_; ++a) {
      if (unevenness[a] == infinity) continue;
      unevenness[a] = plane_unevenness(a);
      // The mirror image has the same dual vectors, after one more.
      if (2 * a < count_) unevenness[count_ - a] = unevenness[a] + square(ratio(1, count_ - a));
    }
    return unevenness;
  }

  /// Returns how unevenly the generators 1 and `a` cover their plane, where `a` is coprime to the count. The measure is
  /// a sum over the lattice's shortest dual vectors (rest, times), which Euclid's algorithm lists.
  [[nodiscard]] double plane_unevenness(Index a) const {
    double total = 0;
    auto rest_before = static_cast<std::uint32_t>(count_);  // Dividing is faster in 32 bits.
    auto rest = static_cast<std::uint32_t>(a);
    double times_before = 0;
    double times = 1;
    while (rest != 0) {
      total += 1 / square(rest * times);
      const std::uint32_t quotient = rest_before / rest;
      times_before = std::exchange(times, times_before + quotient * times);
      rest_before = std::exchange(rest, rest_before - quotient * rest);
    }
    return total;
  }

  /// Returns the b for which a * b is 1 modulo the count, by the extended form of Euclid's algorithm.
  [[nodiscard]] Index inverse_of(Index a) const {
    Index rest_before = count_;
    Index rest = a;
    Index times_before = 0;
    Index times = 1;  // Throughout, `times * a` is `rest` modulo the count.
    while (rest != 0) {
      const Index quotient = rest_before / rest;
      times_before = std::exchange(times, times_before - quotient * times);
      rest_before = std::exchange(rest, rest_before - quotient * rest);
    }
    assert(rest_before == 1);
    return (times_before + count_) % count_;
  }

  Index count_;
  List<List<std::int32_t>> strata_;  // There is one list for each coordinate.
};

}  // namespace limpid::detail::math

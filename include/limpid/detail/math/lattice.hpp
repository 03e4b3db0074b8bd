#pragma once
#include <array>
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numbers>

namespace limpid::detail::math {

/// Returns the density of the standard normal distribution.
[[nodiscard]] inline double normal_density(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); }

/// Returns the chance that a standard normal value exceeds `x`.
[[nodiscard]] inline double normal_above(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

/// Returns the standard normal quantiles at the middles of `count` equal shares, in rising order. From the centre
/// outward, Newton's method finds one, and Taylor's series there gives the next ones as far as it is exact.
[[nodiscard]] inline List<double> normal_scores(Index count) {
  constexpr double last_step = 1e-7;   // The error that is left is about the square of the last step.
  constexpr double most_reach = 0.01;  // The series' error is less than the sixth power of its reach.
  List<double> scores(count, 0.0);
  double guess = 0;
  for (Index i = (count + 1) / 2; i < count;) {
    const double share_above = ratio(2 * (count - i) - 1, 2 * count);
    double x = guess;
    for (double step = infinity; std::abs(step) > last_step; x += step) {
      step = (normal_above(x) - share_above) / normal_density(x);
    }
    const double gap = 1 / (normal_density(x) * static_cast<double>(count));
    const double x2 = x * x;
    const double third = (1 + 2 * x2) / 6;
    const double fourth = x * (7 + 6 * x2) / 24;
    const double fifth = (7 + x2 * (46 + 24 * x2)) / 120;
    guess = x;
    for (double g = 0; i < count && g * (1 + x) <= most_reach; ++i) {
      scores[i] = guess;
      scores[count - 1 - i] = -guess;
      g += gap;
      guess = x + g * (1 + g * (x / 2 + g * (third + g * (fourth + g * fifth))));
    }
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
    assert(count >= 1 && count <= Index{1} << 30);  // Twice the count must fit in 32 bits.
    List<Index> generators = good_generators(dimensions, random);
    generators.resize(dimensions, no_generator);
    random.shuffle(generators);
    for (const Index generator : generators) {
      Coordinate& coordinate = coordinates_.emplace_back();
      coordinate.generator = generator;
      coordinate.start = random.below(count);
      if (generator != no_generator) continue;
      walk(coordinate.start, 1, coordinate.shuffled);
      random.shuffle(coordinate.shuffled);
    }
  }

  /// Sets `strata` to the stratum, from 0 to `count` - 1, in which one coordinate of each point lies.
  void write_strata(Index dimension, List<std::int32_t>& strata) const {
    const Coordinate& coordinate = coordinates_[dimension];
    if (coordinate.generator == no_generator) {
      strata = coordinate.shuffled;
    } else {
      walk(coordinate.start, coordinate.generator, strata);
    }
  }

 private:
  /// There are only so many good generators. A coordinate without one visits its strata in a random order.
  static constexpr Index no_generator = 0;

  struct Coordinate {
    Index generator = no_generator;
    Index start = 0;
    List<std::int32_t> shuffled;  // These are its strata if it has no generator.
  };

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

  /// Sets `strata` to those of a coordinate that advances by `step`. Several points advance side by side, so that none
  /// waits for the one before it.
  void walk(Index start, Index step, List<std::int32_t>& strata) const {
    constexpr Index lanes = 16;
    const auto count = static_cast<std::int32_t>(count_);
    const auto stride = static_cast<std::int32_t>(lanes * step % count_);
    std::array<std::int32_t, lanes> places{};
    for (std::int32_t& at : places) at = static_cast<std::int32_t>(std::exchange(start, start + step) % count_);
    strata.resize(round_up(count_, lanes));
    for (Index first = 0; first < count_; first += lanes) {
      std::int32_t* out = strata.data() + first;
      for (std::int32_t& at : places) {
        // The tent map rises through the even strata, and comes back through the odd ones.
        *out++ = std::min(2 * at, 2 * (count - 1 - at) + 1);
        at += at < count - stride ? stride : stride - count;
      }
    }
    strata.resize(count_);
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
  List<Coordinate> coordinates_;
};

}  // namespace limpid::detail::math

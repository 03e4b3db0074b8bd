#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid::detail::math {

[[nodiscard]] inline double normal_density(double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); }
[[nodiscard]] inline double normal_above(double x) { return std::erfc(x / std::numbers::sqrt2) / 2; }

/// The standard normal quantiles at the middles of `count` equal shares, by Newton's method from the centre outward.
[[nodiscard]] inline List<double> normal_scores(Index count) {
  List<double> scores(count, 0.0);
  double x = 0;
  for (Index i = (count + 1) / 2; i < count; ++i) {
    const double above = ratio(2 * (count - i) - 1, 2 * count);
    for (double step = 1; std::abs(step) > 1e-7; x += step) step = (normal_above(x) - above) / normal_density(x);
    scores[i] = x;
    scores[count - 1 - i] = -x;
  }
  return scores;
}

/// Points that fill a cube far more evenly than random ones: a randomly shifted rank-1 lattice, folded by the tent map
/// (Hickernell, 2002). Each coordinate visits every one of `count` strata once. It needs no tables.
LIMPID_DEFERRED
class Lattice {
 public:
  Lattice(Index count, Index dimensions, Random& random) : count_(count) {
    List<Index> coprime;
    List<double> unevenness(count, infinity);
    for (Index a = 1; a < count; ++a) {
      if (unevenness[a] = plane_unevenness(a); unevenness[a] < infinity) coprime.push_back(a);
    }
    // There are only so many good generators. Further coordinates get independent shuffles.
    List<Index> generators;
    List<Index> inverses;
    while (generators.size() < std::min({dimensions, coprime.size() / 8, Index{128}})) {
      std::pair<double, Index> best{infinity, 1};
      for (int trial = 0; trial < 64; ++trial) {
        const Index a = coprime[random.below(coprime.size())];
        double total = 0;
        for (const Index inverse : inverses) total += unevenness[a * inverse % count];
        best = std::min(best, {total, a});
      }
      inverses.push_back(inverse_of(generators.emplace_back(best.second)));
    }
    generators.resize(dimensions, 0);
    random.shuffle(generators);
    for (const Index generator : generators) {
      List<std::int32_t>& strata = strata_.emplace_back(count);
      for (Index i = 0, at = random.below(count); i < count; ++i) {
        strata[i] = static_cast<std::int32_t>(std::min(2 * at, 2 * (count - at) - 1));
        at += std::max<Index>(generator, 1);
        at -= count * static_cast<Index>(at >= count);
      }
      if (generator == 0) random.shuffle(strata);
    }
  }

  [[nodiscard]] Index stratum(Index point, Index dimension) const { return strata_[dimension][point]; }

 private:
  /// Of the plane lattice (1, a): the sum over its shortest dual vectors, which Euclid's algorithm lists. Infinite
  /// unless `a` and the count are coprime.
  [[nodiscard]] double plane_unevenness(Index a) const {
    double total = 0;
    auto before = static_cast<std::uint32_t>(count_);
    double times_before = 0;
    double times = 1;
    for (auto rest = static_cast<std::uint32_t>(a); rest != 0;) {
      total += 1 / square(rest * times);
      const std::uint32_t quotient = before / rest;
      times_before = std::exchange(times, times_before + quotient * times);
      before = std::exchange(rest, before - quotient * rest);
    }
    return before == 1 ? total : infinity;
  }

  [[nodiscard]] Index inverse_of(Index a) const {
    Index inverse = 0;
    for (Index next = 1, rest = count_; a != 0;) {
      inverse = std::exchange(next, inverse - rest / a * next);
      rest = std::exchange(a, rest % a);
    }
    return (inverse + count_) % count_;
  }

  Index count_;
  List<List<std::int32_t>> strata_;
};

}  // namespace limpid::detail::math

#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/lime/neighbourhood.hpp>
#include <limpid/detail/math/lattice.hpp>
#include <optional>

namespace limpid::detail::lime {

/// Deals each coordinate of the samples every one of `count` equally likely strata once.
///
/// Up to `most_direct_even_terms` even coordinates come from a lattice. Otherwise they are all one random order, each
/// started at another place. Those are as unrelated as separate shuffles, and a table of thousands of normal columns
/// then takes the memory of two, which stay in the cache.
LIMPID_DEFERRED
class Strata {
 public:
  Strata(Index count, Index coordinates, bool is_even, Random& random) : count_(count) {
    assert(coordinates <= count);
    if (is_even) scores_ = math::normal_scores(count);
    if (is_even && coordinates <= most_direct_even_terms) {
      lattice_.emplace(count, coordinates, random);
      return;
    }
    if (coordinates == 0) return;
    starts_ = random.permutation(count);
    const List<Index> order = random.permutation(count);
    order_.resize(2 * count);
    for (Index n = 0; n < count; ++n) order_[n] = order_[count + n] = static_cast<std::int32_t>(order[n]);
  }

  /// Returns each sample's stratum in a coordinate that was not dealt before. The next call overwrites it.
  [[nodiscard]] const std::int32_t* next() {
    const Index coordinate = dealt_++;
    if (!lattice_) return order_.data() + starts_[coordinate];
    lattice_->write_strata(coordinate, order_);
    return order_.data();
  }

  /// Deals an even coordinate as normal values of mean 0. Every call must ask for the same `sd`.
  [[nodiscard]] DenseValues next_normal(double sd) {
    const auto scaled = [&](const std::int32_t* strata, Index size) {
      List<double> values(size);
      for (Index n = 0; n < size; ++n) values[n] = sd * scores_[strata[n]];
      return dense(std::move(values));
    };
    if (lattice_) return scaled(next(), count_);
    if (normals_.empty()) normals_ = scaled(order_.data(), order_.size());
    return {.pool = normals_.pool, .first = starts_[dealt_++]};
  }

 private:
  Index count_;
  Index dealt_ = 0;
  List<double> scores_;  // The middle of each stratum of the standard normal distribution.
  std::optional<math::Lattice<>> lattice_;
  // Without a lattice this holds the random order twice, so that no start needs to wrap round.
  List<std::int32_t> order_;
  List<Index> starts_;  // Where each coordinate starts in it.
  DenseValues normals_;
};

}  // namespace limpid::detail::lime

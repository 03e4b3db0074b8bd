#pragma once
#include <bit>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/math/cholesky.hpp>

namespace limpid::detail::kernel_shap {

/// The term coefficient * s_a * s_b * s_c of a game's odd part.
struct Triple {
  std::array<Index, 3> players;
  double coefficient = 0;

  [[nodiscard]] double sign(const std::int8_t* signs) const {
    return signs[players[0]] * signs[players[1]] * signs[players[2]];
  }
};

/// Finds a game's strongest triples by matching pursuit: each round adds those that correlate most with what is still
/// unexplained, and refits. Trees put most of their interactions into a few.
LIMPID_DEFERRED
class TripleSearch {
 public:
  /// Looks at the first `y.size()` pairs, and at the players with the largest `linear` coefficients.
  TripleSearch(const CoalitionPairs<>& pairs, const List<double>& y, const List<double>& linear)
      : pairs_(pairs),
        y_(y),
        pool_(largest_by_size(linear, most_players)),
        pool_signs_(y.size(), pool_.size()),
        residuals_(y),
        words_(ceil_div(y.size(), 64)) {
    for (Index n = 0; n < y.size(); ++n) {
      for (Index j = 0; j < pool_.size(); ++j) pool_signs_.row(n)[j] = pairs.signs(n)[pool_[j]];
    }
    for (const Index player : pool_) add_term([&](const std::int8_t* signs) { return signs[player]; });
    const Index wanted = std::min<Index>(400, (y.size() - pairs.players()) / 5);
    refit();
    for (Index round = 1; round <= rounds; ++round) {
      const Index before = triples.size();
      add_strongest(wanted * round / rounds - before);
      if (triples.size() > before) refit();
    }
  }

  List<Triple> triples;
  double residual_variance = 0;

 private:
  static constexpr Index most_players = 40;
  static constexpr Index rounds = 6;

  /// A term is kept as one bit per pair, so that its product with another is a count of bits.
  template <class Sign>
  void add_term(const Sign& sign) {
    List<std::uint64_t>& bits = terms_.emplace_back(words_, 0);
    double moment = 0;
    for (Index n = 0; n < y_.size(); ++n) {
      const double s = sign(pairs_.signs(n));
      bits[n / 64] |= static_cast<std::uint64_t>(s < 0) << (n % 64);
      moment += s * y_[n];
    }
    moments_.push_back(moment);
    List<double>& products = gram_.emplace_back();
    for (const List<std::uint64_t>& other : terms_) {
      Index differences = 0;
      for (Index w = 0; w < words_; ++w) differences += std::popcount(bits[w] ^ other[w]);
      products.push_back(static_cast<double>(y_.size() - 2 * differences));
    }
  }

  void refit() {
    const Index size = terms_.size();
    math::PaddedTable system(size, size + 1);
    for (Index i = 0; i < size; ++i) {
      for (Index j = i; j < size; ++j) system.row(i)[j] = gram_[j][i];
      system.row(i)[size] = moments_[i];
    }
    factorise(system);
    const List<double> coefficients = solve_column(system, size);
    residuals_ = y_;
    for (Index t = 0; t < size; ++t) {
      const std::array<double, 2> term{coefficients[t], -coefficients[t]};
      for (Index n = 0; n < y_.size(); ++n) residuals_[n] -= term[terms_[t][n >> 6] >> (n & 63) & 1U];
      if (t >= pool_.size()) triples[t - pool_.size()].coefficient = coefficients[t];
    }
    residual_variance = std::inner_product(residuals_.begin(), residuals_.end(), residuals_.begin(), 0.0) /
                        static_cast<double>(y_.size());
  }

  void add_strongest(Index count) {
    if (count <= 0) return;
    math::PaddedTable scaled(y_.size(), pool_.size());
    List<Triple> candidates;
    List<double> correlations;
    for (Index c = 2; c < pool_.size(); ++c) {
      for (Index n = 0; n < y_.size(); ++n) {
        using Pair = simd::Pack<double, 2>;
        const double* const signs = pool_signs_.row(n);
        double* const out = scaled.row(n);
        const Pair factor = Pair::all(signs[c] * residuals_[n]);
        for (Index a = 0; a < c; a += 2) (Pair::load(signs + a) * factor).store(out + a);
      }
      math::CrossProducts products(c, c, math::Cells::upper_triangle);
      products.add(pool_signs_, scaled, y_.size());
      for (Index b = 1; b < c; ++b) {
        for (Index a = 0; a < b; ++a) {
          candidates.push_back({{pool_[a], pool_[b], pool_[c]}});
          correlations.push_back(products(a, b));
        }
      }
    }
    for (const Index best : largest_by_size(correlations, count)) {
      if (math::square(correlations[best]) <= 1e-9 * residual_variance) return;  // Only those already taken remain.
      add_term([&](const std::int8_t* s) { return candidates[best].sign(s); });
      triples.push_back(candidates[best]);
    }
  }

  const CoalitionPairs<>& pairs_;
  const List<double>& y_;
  List<Index> pool_;
  math::PaddedTable pool_signs_;
  List<double> residuals_;
  Index words_;
  List<List<std::uint64_t>> terms_;  // The pool's players, and then the triples.
  List<double> moments_;
  List<List<double>> gram_;  // Its lower triangle.
};

}  // namespace limpid::detail::kernel_shap

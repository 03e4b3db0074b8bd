#pragma once
#include <array>
#include <cassert>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/kernel_shap/pairs.hpp>
#include <limpid/detail/kernel_shap/term_bits.hpp>
#include <limpid/detail/math/cholesky.hpp>

namespace limpid::detail::kernel_shap {

/// The part coefficient * s_a * s_b * s_c of a game's odd part.
struct Triple {
  std::array<Index, 3> players;
  double coefficient = 0;
};

/// Finds a game's strongest triples by matching pursuit: each round adds those that correlate most with what is still
/// unexplained, and then fits all the terms again by plain least squares. Trees put most of their interactions into few
/// triples. Only the *pool* is searched, which is the players with the largest linear coefficients.
LIMPID_DEFERRED
class TripleSearch {
 public:
  /// Searches the first `targets.size()` pairs for triples that explain `targets`.
  TripleSearch(const CoalitionPairs<>& pairs, List<double> targets, const List<double>& linear)
      : targets_(std::move(targets)),
        pool_(largest_by_size(linear, most_players)),
        pool_signs_(targets_.size(), pool_.size()) {
    assert(targets_.size() <= pairs.size());
    for (Index j = 0; j < pool_.size(); ++j) {
      TermBits bits(ceil_div(targets_.size(), word_bits));
      for (Index n = 0; n < targets_.size(); ++n) {
        const Sign sign = pairs.signs(n)[pool_[j]];
        pool_signs_.row(n)[j] = sign;
        bits[n / word_bits] |= static_cast<std::uint64_t>(sign < 0) << (n % word_bits);
      }
      add_term(std::move(bits));
    }
    refit();
    // The first pairs are the single players, and only those after them count toward triples.
    const Index wanted = std::min(most_triples, (targets_.size() - pairs.players()) / pairs_per_triple);
    for (Index round = 1; round <= rounds; ++round) {
      const Index before = triples_.size();
      add_strongest(wanted * round / rounds - before);
      if (triples_.size() > before) refit();
    }
  }

  [[nodiscard]] const List<Triple>& triples() const { return triples_; }

  /// Returns the mean square of what the pool's players and the triples leave unexplained.
  [[nodiscard]] double residual_variance() const { return residual_variance_; }

 private:
  static constexpr Index most_players = 40;     // Each round tries every triple of the pool: 9,880 for these.
  static constexpr Index most_triples = 400;    // A refit costs the cube of the terms.
  static constexpr Index pairs_per_triple = 5;  // With fewer pairs behind each, the triples would fit chance.
  static constexpr Index rounds = 6;            // More rounds choose better, and each costs a search and a refit.

  /// Three places in the pool, the latest first, with the sum over the pairs of their signs times the residual.
  struct Candidate {
    std::array<Index, 3> places;
    double product;

    /// Puts the stronger first, and breaks ties in a way that every standard library follows.
    bool operator<(const Candidate& other) const {
      if (std::abs(product) != std::abs(other.product)) return std::abs(product) > std::abs(other.product);
      return places < other.places;
    }
  };

  void add_term(TermBits bits) {
    moments_.push_back(signed_sum(bits, targets_));
    terms_.push_back(std::move(bits));
    double* const products = gram_.emplace_back(terms_.size()).data();
    simd::dispatch(simd::widest_simd(), WriteTermProducts{.terms = terms_, .pairs = targets_.size(), .out = products});
  }

  void add_triple(const Candidate& candidate) {
    const auto [c, b, a] = candidate.places;
    TermBits bits = terms_[a];
    for (Index w = 0; w < bits.size(); ++w) bits[w] ^= terms_[b][w] ^ terms_[c][w];
    add_term(std::move(bits));
    triples_.push_back({.players = {pool_[a], pool_[b], pool_[c]}});
  }

  /// Solves the normal equations of all the terms so far, and updates the triples' coefficients and the residuals.
  void refit() {
    const Index terms = terms_.size();
    assert(terms == pool_.size() + triples_.size());
    math::PaddedTable system(terms, terms + 1);
    for (Index i = 0; i < terms; ++i) {
      for (Index j = i; j < terms; ++j) system.row(i)[j] = gram_[j][i];
      system.row(i)[terms] = moments_[i];
    }
    math::factorise(system);
    const List<double> coefficients = math::solve_column(system, terms);
    for (Index t = 0; t < triples_.size(); ++t) triples_[t].coefficient = coefficients[pool_.size() + t];

    residuals_ = targets_;
    for (Index t = 0; t < terms; ++t) add_signed(residuals_, -coefficients[t], terms_[t]);
    residual_variance_ = sum_of_squares(residuals_) / static_cast<double>(residuals_.size());
  }

  /// Adds the `count` triples whose signs have the largest products with the residuals.
  void add_strongest(Index count) {
    if (count <= 0) return;
    List<Candidate> candidates = all_candidates();
    count = std::min(count, candidates.size());
    std::partial_sort(candidates.begin(), candidates.begin() + count, candidates.end());
    // The residuals are orthogonal to the terms that are already fitted, so a product this small marks one of those.
    constexpr double rounding_share = 1e-9;
    for (Index i = 0; i < count; ++i) {
      if (math::square(candidates[i].product) <= rounding_share * residual_variance_) return;
      add_triple(candidates[i]);
    }
  }

  [[nodiscard]] List<Candidate> all_candidates() const {
    const Index size = pool_.size();
    math::PaddedTable scaled(round_up(targets_.size(), word_bits), size);
    for (Index n = 0; n < targets_.size(); ++n) {
      const auto residual = TwoEntries::all(residuals_[n]);
      for (Index a = 0; a < size; a += 2)
        (residual * TwoEntries::load(pool_signs_.row(n) + a)).store(scaled.row(n) + a);
    }
    math::PaddedTable products(AddTripleProducts::row_of(size, 0), size);
    simd::dispatch(simd::widest_simd(), AddTripleProducts{.terms = terms_, .scaled = scaled, .out = products});

    List<Candidate> candidates(size * (size - 1) * (size - 2) / 6);
    Candidate* next = candidates.data();
    for (Index c = 2; c < size; ++c) {
      for (Index b = 1; b < c; ++b) {
        const double* const row = products.row(AddTripleProducts::row_of(c, b));
        for (Index a = 0; a < b; ++a) *next++ = {.places = {c, b, a}, .product = row[a]};
      }
    }
    return candidates;
  }

  List<double> targets_;
  List<Index> pool_;
  math::PaddedTable pool_signs_;  // One row for each pair, and one column for each player of the pool.

  List<TermBits> terms_;     // The pool's players, and then the triples.
  List<double> moments_;     // Each term's product with the targets.
  List<List<double>> gram_;  // Each term's products with the terms up to itself.
  List<Triple> triples_;
  List<double> residuals_;
  double residual_variance_ = 0;
};

}  // namespace limpid::detail::kernel_shap

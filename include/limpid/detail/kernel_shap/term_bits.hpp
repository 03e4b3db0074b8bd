#pragma once
#include <array>
#include <bit>
#include <cassert>
#include <limpid/detail/kernel_shap/lists.hpp>
#include <limpid/detail/math/cross_products.hpp>

// Terms as bits, and the sums over the pairs that triples.hpp needs of them.
namespace limpid::detail::kernel_shap {

/// A term's sign in each pair, as a bit that is set for -1. The product of two terms is then their exclusive or.
using TermBits = List<std::uint64_t>;

inline constexpr Index word_bits = 64;

/// Calls `visit(n, signs)` with the term's signs in the pairs n and n + 1, for each whole two among `pairs`. The bits
/// are random, so they index a table where a branch would be mispredicted half the time.
template <class Visit>
void for_each_two_signs(const TermBits& bits, Index pairs, const Visit& visit) {
  static constexpr std::array<std::array<double, 2>, 4> by_bits{{{1, 1}, {-1, 1}, {1, -1}, {-1, -1}}};
  for (Index w = 0; w < bits.size(); ++w) {
    std::uint64_t word = bits[w];
    const Index end = std::min(pairs - 1, (w + 1) * word_bits);
    for (Index n = w * word_bits; n < end; n += 2, word >>= 2U) visit(n, TwoEntries::load(&by_bits[word & 3U]));
  }
}

[[nodiscard]] inline double sign_in(const TermBits& bits, Index pair) {
  return (bits[pair / word_bits] >> (pair % word_bits) & 1U) != 0 ? -1 : 1;
}

/// Returns the sum over the pairs of the term's sign times the pair's value.
[[nodiscard]] inline double signed_sum(const TermBits& bits, const List<double>& values) {
  TwoEntries sums = TwoEntries::zero();
  for_each_two_signs(bits, values.size(),
                     [&](Index n, const TwoEntries& signs) { sums = sums + signs * TwoEntries::load(&values[n]); });
  if (values.size() % 2 == 0) return sums.sum();
  return sums.sum() + sign_in(bits, values.size() - 1) * values.back();
}

/// Adds a multiple of the term's sign to each pair's value.
inline void add_signed(List<double>& values, double multiple, const TermBits& bits) {
  double* const first = values.data();
  for_each_two_signs(bits, values.size(),
                     [=](Index n, const TwoEntries& signs) { (TwoEntries::all(multiple) * signs).add_to(first + n); });
  if (values.size() % 2 == 1) values.back() += multiple * sign_in(bits, values.size() - 1);
}

/// Writes the last term's product with each of the terms. It is a kernel for the sake of the instruction that counts
/// bits, which the baseline lacks.
struct WriteTermProducts {
  const List<TermBits>& terms;
  Index pairs;
  double* out;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    const TermBits& last = terms.back();
    for (Index t = 0; t < terms.size(); ++t) {
      Index differences = 0;
      for (Index w = 0; w < last.size(); ++w) differences += std::popcount(last[w] ^ terms[t][w]);
      out[t] = static_cast<double>(pairs - 2 * differences);
    }
  }
};

/// The kernel that adds, for all a < b < c among the columns of `scaled`, the sum over the pairs of column a times the
/// terms b and c. That goes to column a of `row_of(c, b)`, whose later columns are left with no meaning.
///
/// Four pairs at a time have only 16 ways to be signed. Their sums are made once, and each b and c looks one up, which
/// is one addition in place of four multiplications.
struct AddTripleProducts {
  static constexpr std::size_t group_bits = 4;
  static constexpr std::size_t groups = word_bits / group_bits;
  static constexpr std::size_t ways = std::size_t{1} << group_bits;

  const List<TermBits>& terms;
  const math::PaddedTable& scaled;  ///< It has a row for each pair, and rows of zeros up to a whole word.
  math::PaddedTable& out;

  [[nodiscard]] static Index row_of(Index c, Index b) { return c * (c - 1) / 2 + b; }

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    assert(scaled.rows() % word_bits == 0);
    std::array<std::array<P, ways>, groups> sums;
    for (Index a = 0; a + 2 < scaled.cols(); a += P::size) {
      for (Index w = 0; w < scaled.rows() / word_bits; ++w) {
        for (std::size_t group = 0; group < groups; ++group) {
          write_signed_sums(scaled.row(w * word_bits + static_cast<Index>(group * group_bits)) + a, sums[group]);
        }
        for (Index c = a + 2; c < scaled.cols(); ++c) {
          for (Index b = a + 1; b < c; ++b) look_up(sums, terms[b][w] ^ terms[c][w]).add_to(out.row(row_of(c, b)) + a);
        }
      }
    }
  }

  /// Writes the sum of the group's rows, which start at `first`, under each way to sign them.
  template <class P>
  LIMPID_INLINE void write_signed_sums(const double* first, std::array<P, ways>& sums) const {
    sums[0] = P::zero();
    for (std::size_t known = 1; known < ways; known *= 2, first += scaled.stride()) {
      const P row = P::load(first);
      for (std::size_t way = 0; way < known; ++way) {
        sums[known + way] = sums[way] - row;
        sums[way] = sums[way] + row;
      }
    }
  }

  template <class P>
  LIMPID_INLINE static P look_up(const std::array<std::array<P, ways>, groups>& sums, std::uint64_t word) {
    P total = P::zero();
    LIMPID_UNROLL
    for (std::size_t group = 0; group < groups; ++group)
      total = total + sums[group][word >> (group * group_bits) & (ways - 1)];
    return total;
  }
};

}  // namespace limpid::detail::kernel_shap

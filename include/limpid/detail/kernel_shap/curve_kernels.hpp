#pragma once
#include <array>
#include <cmath>
#include <limpid/detail/kernel_shap/sinh_series.hpp>
#include <limpid/detail/math/cross_products.hpp>
#include <limpid/detail/math/quadrature.hpp>

// The loops of curve.hpp. A *curve table* has a column for each coalition, and the rows that are named below.
namespace limpid::detail::kernel_shap {

/// The first rows hold the terms a, sin(a), sin(2a) and so on, for an angle a. The angle and seven sines follow the
/// usual links to about a thousandth.
inline constexpr Index curve_terms = 8;
inline constexpr Index angle_row = 0;
inline constexpr Index odd_part_row = curve_terms;
inline constexpr Index weight_row = curve_terms + 1;
inline constexpr Index curve_rows = curve_terms + 2;

/// This many points are exact for 32 players. With more, they still resolve the three turns that the last sine makes.
inline constexpr Index curve_quadrature_points = 16;

/// The kernel that fills in a curve table's sines, from its angles.
struct WriteSines {
  math::PaddedTable& table;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    const Index stride = table.stride();
    double* const end = table.row(angle_row) + table.cols();
    for (double* column = table.row(angle_row); column < end; column += P::size) {
      const P angle = P::load(column);
      const P minus_square = P::zero() - angle * angle;
      const P chord = angle * sinh_over_x(minus_square * P::all(0.25));  // This is 2 sin(a / 2).
      const P twice_cosine = P::all(2) - chord * chord;
      P before = P::zero();
      P sine = angle * sinh_over_x(minus_square);
      LIMPID_UNROLL
      for (Index k = 1; k < curve_terms; ++k) {
        sine.store(column + k * stride);
        const P next = twice_cosine * sine - before;
        before = sine;
        sine = next;
      }
    }
  }
};

/// The kernel that writes the normal equations of a curve table: each term's weighted products with itself, with the
/// later terms, and with the odd parts.
struct WriteNormalEquations {
  const math::PaddedTable& table;
  math::PaddedTable& system;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    write_rows<simd::Doubles<Bytes>>(std::make_index_sequence<curve_terms>{});
  }

  template <class P, std::size_t... Term>
  LIMPID_INLINE void write_rows(std::index_sequence<Term...> /*terms*/) const {
    (write_row<P, Term>(), ...);
  }

  /// The term is a constant, so that all its sums stay in registers.
  template <class P, std::size_t Term>
  LIMPID_INLINE void write_row() const {
    constexpr std::size_t products = odd_part_row + 1 - Term;
    std::array<P, products> sums;
    LIMPID_UNROLL
    for (std::size_t j = 0; j < products; ++j) sums[j] = P::zero();
    for (Index n = 0; n < table.cols(); n += P::size) {
      const double* const own = table.row(Term) + n;
      const P weighted = P::load(table.row(weight_row) + n) * P::load(own);
      LIMPID_UNROLL
      for (std::size_t j = 0; j < products; ++j) {
        sums[j] = multiply_add(weighted, P::load(own + static_cast<Index>(j) * table.stride()), sums[j]);
      }
    }
    LIMPID_UNROLL
    for (std::size_t j = 0; j < products; ++j) system.row(Term)[Term + j] = sums[j].sum();
  }
};

/// The kernel that sums multiples of a curve table's terms. `out` has room for a padded row.
struct SumTerms {
  const math::PaddedTable& table;
  const double* multiples;
  double* out;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    for (Index n = 0; n < table.cols(); n += P::size) {
      P sum = P::zero();
      LIMPID_UNROLL
      for (Index k = 0; k < curve_terms; ++k) sum = multiply_add(P::all(multiples[k]), P::load(table.row(k) + n), sum);
      sum.store(out + n);
    }
  }
};

/// The cosine and the sine of one angle.
struct Turn {
  double cosine = 1;
  double sine = 0;

  /// Returns those of the sum of the two angles.
  [[nodiscard]] Turn plus(const Turn& other) const {
    return {.cosine = cosine * other.cosine - sine * other.sine, .sine = sine * other.cosine + cosine * other.sine};
  }
};

/// The kernel that adds the Shapley values of multiple * sin(u.s), where `turns` has each u_j.
///
/// That sine is the imaginary part of the product of cos(u_j) + i s_j sin(u_j). So a player's value is 2 sin(u_j) times
/// the integral, over x in [0, 1], of the real part of the others' product with x for every sign. The product is taken
/// once over all players, and each divides its own factor out.
struct AddValuesOfSine {
  const List<Turn>& turns;
  double multiple;
  const math::Quadrature& rule;  ///< It has `curve_quadrature_points`.
  List<double>& values;

  template <std::size_t Bytes>
  LIMPID_INLINE void run() const {
    using P = simd::Doubles<Bytes>;
    static_assert(curve_quadrature_points % P::size == 0);
    for (Index q = 0; q < curve_quadrature_points; q += P::size) {
      const P x = P::load(&rule.points[q]);
      P real = P::load(&rule.weights[q]);
      P imaginary = P::zero();
      for (const Turn& turn : turns) {
        const P own_real = P::all(turn.cosine);
        const P own_imaginary = x * P::all(turn.sine);
        const P next_real = real * own_real - imaginary * own_imaginary;
        imaginary = imaginary * own_real + real * own_imaginary;
        real = next_real;
      }
      for (Index j = 0; j < turns.size(); ++j) {
        const P own_real = P::all(turns[j].cosine);
        const P own_imaginary = x * P::all(turns[j].sine);
        const P own_norm = own_real * own_real + own_imaginary * own_imaginary;
        const P integrand = (real * own_real + imaginary * own_imaginary) / own_norm;
        values[j] += 2 * multiple * turns[j].sine * integrand.sum();
      }
    }
  }
};

}  // namespace limpid::detail::kernel_shap

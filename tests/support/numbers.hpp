#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/simd/dispatch.hpp>

#include "catch.hpp"

using limpid::Index;
using limpid::List;
using limpid::Matrix;
using limpid::missing;
using limpid::Row;
using limpid::Vector;

/// The largest absolute difference; infinite if the shapes differ or a value is NaN.
inline double gap(const Matrix& a, const Matrix& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols() || a.hasNaN() || b.hasNaN()) return limpid::infinity;
  return a.size() == 0 ? 0 : (a - b).cwiseAbs().maxCoeff();
}

/// As a matrix of one row.
inline Matrix as_row(const std::vector<double>& values) { return Matrix::Map(values.data(), 1, std::ssize(values)); }

inline double gap(const std::vector<double>& a, const std::vector<double>& b) { return gap(as_row(a), as_row(b)); }

/// Equal, with NaN equal to NaN.
inline bool same(const Matrix& a, const Matrix& b) {
  return a.rows() == b.rows() && a.cols() == b.cols() &&
         (a.array() == b.array() || (a.array().isNaN() && b.array().isNaN())).all();
}

inline Matrix normal_rows(Index rows, Index cols, std::uint64_t seed = 1) {
  limpid::Random random(seed, "test rows");
  Matrix data(rows, cols);
  for (Index i = 0; i < data.size(); ++i) data.data()[i] = random.normal();
  return data;
}

inline List<limpid::detail::simd::Simd> supported_simd() {
  using limpid::detail::simd::Simd;
  List<Simd> supported;
  for (const Simd simd : {Simd::baseline, Simd::avx2, Simd::avx512}) {
    if (is_supported(simd)) supported.push_back(simd);
  }
  return supported;
}

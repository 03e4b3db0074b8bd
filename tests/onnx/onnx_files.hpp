#pragma once
#include <limpid/onnx.hpp>

#include "../support/catch.hpp"
#include "../support/files.hpp"

// The files that tests/data/make_onnx.py writes.

inline std::filesystem::path onnx_file(const std::string& name) {
  return source_file("tests/data/onnx/" + name + ".onnx");
}

inline limpid::Table onnx_matrix() { return limpid::read_csv(source_file("tests/data/onnx/matrix.csv")); }
inline std::filesystem::path onnx_loans_file() { return source_file("tests/data/onnx/loans.csv"); }
inline limpid::Table onnx_loans() { return limpid::read_csv(onnx_loans_file(), {.categorical = {"région"}}); }

/// Returns the original estimator's answers for the first rows of its table.
inline Matrix original_answers(const std::string& name) {
  return to_matrix(read_json(source_file("tests/data/onnx/answers.json")).at(name));
}

/// Returns the largest difference from the expected answers, for as many rows as they have.
inline double onnx_gap(const limpid::OnnxModel& model, const Matrix& rows, const Matrix& expected) {
  const Matrix answers = model.predict(rows.topRows(expected.rows()).eval());
  REQUIRE(answers.cols() == expected.cols());
  REQUIRE(model.outputs() == expected.cols());
  return (answers - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

/// A few float32 roundings of numbers near 1.
inline constexpr double float_gap = 3e-6;

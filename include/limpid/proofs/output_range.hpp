#pragma once
#include <limpid/proofs/options.hpp>

namespace limpid {

/// The same as `ProofOptions`, for a call that is given its box.
struct OutputRangeOptions {
  std::optional<Index> output{};        ///< The output that it is about, if the model has several.
  Index effort = default_proof_effort;  ///< The most work to do, as in `ProofOptions`.
  Schema schema{};                      ///< It replaces the model's own.
  Execution execution{};                ///< A proof runs on one thread, and can be cancelled.
};

/// The least and the greatest prediction in a box.
struct OutputRange {
  Range reached{};        ///< The least and the greatest that were found.
  Range bounds{};         ///< It is proved that no row of the box has a prediction outside these.
  bool is_exact = false;  ///< The two are the same. Otherwise the effort ran out.
  Matrix witness{};       ///< The row that has the least prediction, and the row that has the greatest.
  Index output = 0;       ///< The model's output that the proof is about.
  About about{};          ///< The method, its settings and its cost.
  Players players{};      ///< Each one-hot group, and each feature outside one.

  /// Returns the range in words: "Within the box, the prediction goes from 0.12 to 0.31."
  LIMPID_ENTRY
  [[nodiscard]] std::string sentence() const;

  /// Returns a feature's value in each of the two rows of the witness.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] List<double> witness_values(const FeatureKey& key) const;
};

namespace detail::proofs {
LIMPID_ENTRY
OutputRange output_range(const ModelRef& model, const Box& box, const OutputRangeOptions& options);
}  // namespace detail::proofs

/// Returns the least and the greatest prediction of any row in a box. This shows that no applicant within 2% of one
/// would be refused:
///
///     const auto range = limpid::output_range(model, limpid::Box::around(X.row(3), 0.02));
///     const bool is_robust = range.bounds.upper <= 0.5;
///
/// A small box takes about a millisecond. For all the rows of a large model, the effort may run out.
/// @throws InvalidArgument if nothing can be proved about the model, or the box is empty or does not fit it.
template <Model M>
[[nodiscard]] OutputRange output_range(M&& model, const Box& box = {}, const OutputRangeOptions& options = {}) {
  return detail::proofs::output_range(ModelRef(model), box, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/proofs/output_range_impl.hpp>
#endif

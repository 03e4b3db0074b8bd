#pragma once
#include <limpid/proofs/options.hpp>

namespace limpid {

/// The verdict on a claim about every row of a `Box`.
enum class ProofStatus {
  holds,    ///< It is proved for every row of the box.
  fails,    ///< The witness shows that it is false.
  unknown,  ///< The effort ran out first.
};

/// Whether a prediction only ever goes one way as a feature rises.
struct Monotonicity {
  ProofStatus status = ProofStatus::unknown;  ///< Only `holds` is a guarantee.
  Index feature = 0;                          ///< The column that rises.
  Direction direction = Direction::rising;    ///< The way that was asked for.
  Index output = 0;                           ///< The model's output that the proof is about.
  /// If it fails, two rows of the box that differ only in the feature, the lower value first. Otherwise it is empty.
  Matrix witness{};
  List<double> predictions{};  ///< The output for each row of the witness.
  About about{};               ///< The method, its settings and its cost.
  Players players{};           ///< Each one-hot group, and each feature outside one.

  /// Returns the verdict in words: "Within the box, the prediction never rises as income rises."
  LIMPID_ENTRY
  [[nodiscard]] std::string sentence() const;

  /// Returns a feature's value in each of the two rows of the witness.
  /// @throws InvalidArgument if there is no such feature, or no witness.
  LIMPID_ENTRY
  [[nodiscard]] List<double> witness_values(const FeatureKey& key) const;
};

namespace detail::proofs {
LIMPID_ENTRY
Monotonicity verify_monotone(const ModelRef& model, const FeatureKey& feature, Direction direction,
                             const ProofOptions& options);
}  // namespace detail::proofs

/// Proves that the prediction never falls (`Direction::rising`) or never rises (`Direction::falling`) as one feature
/// rises, whatever the others are, or else finds two rows that show it does.
///
///     const auto proof = limpid::verify_monotone(model, "income", limpid::Direction::falling);
///     if (proof.status == limpid::ProofStatus::fails) std::cout << proof.witness;
///
/// The feature is a number or an ordered category. Its own missing value has no place in that order, but the other
/// features may be missing. A model that was trained with a monotone constraint takes milliseconds.
/// @throws InvalidArgument if nothing can be proved about the model, the feature has no order, the direction is `any`,
/// or the box is empty or does not fit the model.
template <Model M>
[[nodiscard]] Monotonicity verify_monotone(M&& model, const FeatureKey& feature, Direction direction,
                                           const ProofOptions& options = {}) {
  return detail::proofs::verify_monotone(ModelRef(model), feature, direction, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/proofs/monotone_impl.hpp>
#endif

#pragma once
#include <limpid/proofs/options.hpp>

namespace limpid {

/// The most that some features can move a prediction while all the others stay as they are.
struct LargestEffect {
  double effect = 0;       ///< The largest difference that was found, in the unit of the output. It is never negative.
  double upper_bound = 0;  ///< It is proved that no two rows of the box differ by more.
  bool is_exact = false;   ///< The two are the same, but for the rounding of the trees' sums.
  Matrix witness{};        ///< Two rows that differ only in those features, the lower prediction first.
  List<double> predictions{};  ///< The output for each of them. They differ by `effect`.
  List<Index> features{};      ///< The columns that may differ, which include the whole of any one-hot group.
  Index output = 0;            ///< The model's output that the proof is about.
  About about{};               ///< The method, its settings and its cost.
  Players players{};           ///< Each one-hot group, and each feature outside one.

  /// Returns the effect in words: "A change of sex alone can move the prediction by 0.21, from 0.39 to 0.6, and by no
  /// more."
  LIMPID_ENTRY
  [[nodiscard]] std::string sentence() const;

  /// Returns a feature's value in each of the two rows of the witness.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] List<double> witness_values(const FeatureKey& key) const;
};

namespace detail::proofs {
LIMPID_ENTRY
LargestEffect largest_effect(const ModelRef& model, const FeatureList& features, const ProofOptions& options);
}  // namespace detail::proofs

/// Returns the most that these features together can move the prediction of any row, with the two rows that show it.
///
///     const auto worst = limpid::largest_effect(model, {"sex", "age"}, {.box = limpid::Box::of(X)});
///
/// The features take every value that the box allows, a missing one included. An `upper_bound` of 0 proves that the
/// model ignores them; it says nothing of other features that stand in for them. Behind a link such as the sigmoid, the
/// last digits may stay open, and `model.margin()` is far quicker.
/// @throws InvalidArgument if nothing can be proved about the model, no feature is given, or the box is empty or does
/// not fit the model.
template <Model M>
[[nodiscard]] LargestEffect largest_effect(M&& model, const FeatureList& features, const ProofOptions& options = {}) {
  return detail::proofs::largest_effect(ModelRef(model), features, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/proofs/largest_effect_impl.hpp>
#endif

#pragma once
#include <limpid/proofs/options.hpp>

namespace limpid {

/// The decision is as for a counterfactual: with one output, or with `output`, the class is 1 above `cutoff` and
/// otherwise 0. Of several outputs that are rival classes, it is the largest one.
struct SufficientReasonOptions {
  std::optional<double> cutoff{};  ///< The default is the model's own; a regression has none.
  std::optional<Range> range{};    ///< In place of a cutoff: the class is 1 within it, and otherwise 0.
  std::optional<Index> output{};   ///< The output that `cutoff` or `range` is about, if the model has several.
  Box box{};                       ///< What the features that are not in the reason may be, beside the case's values.
  Index effort = default_proof_effort;  ///< As in `ProofOptions`.
  Schema schema{};                      ///< It replaces the model's own.
  Execution execution{};                ///< A proof runs on one thread, and can be cancelled.
};

/// One feature or one-hot group of a sufficient reason.
struct Premise {
  Index feature = 0;   ///< Its column. Of a one-hot group, it is the one that the case has set, or else the first.
  std::string text{};  ///< Such as "age is 31" or "city is Lyon".
  /// A row that has another class, although it shares all the other premises. It is empty if the effort ran out before
  /// one was found or ruled out.
  Vector witness{};
};

/// Features whose values alone guarantee a case's class.
struct SufficientReason {
  List<Premise> premises{};   ///< The weightiest first. There are none if the whole box has the class.
  bool is_minimal = false;    ///< Every premise has its witness, so none can be left out. A shorter reason may exist.
  Index predicted_class = 0;  ///< The case's class, as `SufficientReasonOptions` defines it.
  std::string class_label{};  ///< Its label, if the model has labels.
  List<double> prediction{};  ///< The model's outputs for the case.
  About about{};              ///< The method, its settings and its cost.
  Players players{};          ///< Each one-hot group, and each feature outside one.

  /// Returns the reason in words: "The class is bad whenever debt is 900 and records is yes."
  LIMPID_ENTRY
  [[nodiscard]] std::string sentence() const;

  /// Returns the premise about a feature or a one-hot group, or nothing if the class does not need it.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] std::optional<Premise> premise(const FeatureKey& feature) const;
};

namespace detail::proofs {
LIMPID_ENTRY
SufficientReason sufficient_reason(const ModelRef& model, const DataView& row, const SufficientReasonOptions& options);
}  // namespace detail::proofs

/// Returns features of a case such that every row of the box which shares their values has the case's class. Unlike an
/// anchor it has no exceptions, and so it is longer. It holds even if the effort runs out.
///
///     std::cout << limpid::sufficient_reason(model, X.row(3), {.box = limpid::Box::of(X)}).sentence();
///
/// @throws InvalidArgument if nothing can be proved about the model, nothing settles the decision, or the row or the
/// box does not fit the model.
template <Model M>
[[nodiscard]] SufficientReason sufficient_reason(M&& model, DataView row, const SufficientReasonOptions& options = {}) {
  return detail::proofs::sufficient_reason(ModelRef(model), row, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/proofs/sufficient_reason_impl.hpp>
#endif

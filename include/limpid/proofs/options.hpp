#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/proofs/box.hpp>

// Proofs hold for every row of a `Box`, and not only for those of some table. They need a model whose trees read its
// own columns and have constant leaves: a `TreeEnsemble`, or a `Pipeline` whose steps fold into one. They are about
// limpid's own `predict`, from which the training library may differ by the model's `rounding`.
namespace limpid {

/// The work that a proof may do by default, in visits to the trees' nodes. It is 1 to 3 s.
inline constexpr Index default_proof_effort = 500'000'000;

/// The options of `verify_monotone` and `largest_effect`.
struct ProofOptions {
  std::optional<Index> output{};  ///< The output that it is about, if the model has several.
  Box box{};                      ///< The rows that it is about.
  /// The most work to do. It is not a time, so the result is the same on every machine. Most proofs need far less.
  Index effort = default_proof_effort;
  Schema schema{};        ///< It replaces the model's own.
  Execution execution{};  ///< A proof runs on one thread, and can be cancelled.
};

}  // namespace limpid

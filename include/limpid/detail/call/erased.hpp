#pragma once
#include <atomic>
#include <functional>
#include <limpid/core/description.hpp>
#include <limpid/detail/call/predict.hpp>
#include <memory>

// This engine carries rows to a model of any type and its answers back.
//
//   signature.hpp    reads the parameter that a callable declares
//   arguments.hpp    converts rows to that parameter
//   predict.hpp      makes the call, and converts the answer
//   erased.hpp       puts all that behind one type, beside the model's description
//   agreement.hpp    compares a model with what its description claims
//   excluded.hpp     refuses the values that its description excludes
//   model_calls.hpp  is what the methods use: it batches, checks and counts the calls
namespace limpid::detail::call {

/// What a `ModelRef` holds.
struct ErasedModel {
  /// Writes one row of outputs for each row. It calls the model's own code, even where the description has trees.
  std::function<void(const Matrix& rows, Matrix& out)> predict;
  ModelDescription description{};
  std::shared_ptr<const void> owner{};  ///< This keeps the model alive, and is null if the caller does.
  /// For a margin, the model that it was taken from, whose trees must be compared too. `owner` keeps that alive.
  const ErasedModel* origin = nullptr;
  /// The description's trees are known to give the model's answers: they are the model, or have been compared with it.
  mutable std::atomic<bool> trees_agree = false;
};

/// Whether a type is the very trees that it describes, so that the two need no comparing.
template <class M>
inline constexpr bool is_its_own_trees = false;

/// Says whether a model's trees need no comparing, for a type of which only some objects can vouch for that.
template <class M>
struct Proof {
  static bool holds(const M& /*model*/) { return is_its_own_trees<M>; }
};

/// Returns whether the model's trees, and those of the model that it is the margin of, are known to be right.
[[nodiscard]] inline bool are_trees_proven(const ErasedModel& model) {
  const bool has_trees = model.description.trees.get() != nullptr || model.description.encoded;
  return (model.trees_agree || !has_trees) && (model.origin == nullptr || are_trees_proven(*model.origin));
}

template <class T>
inline constexpr bool is_reference_wrapper = false;

template <class T>
inline constexpr bool is_reference_wrapper<std::reference_wrapper<T>> = true;

/// Fills in what follows from the description, and checks it.
LIMPID_ENTRY
[[nodiscard]] std::shared_ptr<const ErasedModel> complete(std::function<void(const Matrix&, Matrix&)> predict,
                                                          ModelDescription description, bool trees_agree);

/// Returns the same model with `facts` laid over its description, kept alive by `owner`. An `origin`
/// replaces its own.
LIMPID_ENTRY
[[nodiscard]] std::shared_ptr<const ErasedModel> redescribe(const ErasedModel& model, const ModelDescription& facts,
                                                            std::shared_ptr<const void> owner,
                                                            const ErasedModel* origin = nullptr);

/// The result refers to `model`.
template <class M>
[[nodiscard]] std::shared_ptr<const ErasedModel> erase(M& model) {
  using Type = std::remove_cv_t<M>;
  static_assert(
      requires { typename ModelTraits<Type>::Unspecialised; } || DescribesItself<Type> || PredictsThroughTraits<Type>,
      "limpid: a specialisation of ModelTraits<M> needs `static ModelDescription describe(const M&)` or "
      "`static Matrix predict(const M&, const Matrix&)`");
  ModelDescription description;
  if constexpr (DescribesItself<Type>) description = ModelTraits<Type>::describe(model);
  return complete([&model](const Matrix& rows, Matrix& out) { predict_batch(model, rows, out); },
                  std::move(description), Proof<Type>::holds(model));
}

/// Moves or copies a model to the heap, for something that outlives the call.
template <class M>
[[nodiscard]] std::shared_ptr<std::decay_t<M>> keep(M&& model) {
  using Kept = std::decay_t<M>;
  constexpr bool may_be_sliced = std::is_lvalue_reference_v<M> && std::is_polymorphic_v<Kept> && !std::is_final_v<Kept>;
  constexpr bool can_keep = std::is_constructible_v<Kept, M> && !may_be_sliced;
  static_assert(can_keep,
                "limpid: this keeps its own copy of the model, which cannot be copied, or only as its base class; "
                "pass std::move(model), or std::ref(model) if the model will outlive the result");
  if constexpr (can_keep) {
    return std::make_shared<Kept>(std::forward<M>(model));
  } else {
    return nullptr;
  }
}

}  // namespace limpid::detail::call

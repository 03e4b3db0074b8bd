#pragma once
#include <functional>
#include <limpid/core/data_view.hpp>
#include <limpid/core/description.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/detail/call/erased.hpp>
#include <limpid/detail/call/predict.hpp>
#include <limpid/detail/config.hpp>
#include <memory>

namespace limpid {

/// What the methods explain: a function, a lambda, an object with a `predict` member (which wins over `operator()`), or
/// a type whose `ModelTraits` predict for it. The declared parameter decides how it is called.
///
/// | The parameter is | It receives | It returns |
/// | --- | --- | --- |
/// | a span, `std::vector`, `std::array`, pointer or Eigen vector | one row | a number, or a vector of outputs |
/// | `auto` | one row, as a `Row` | the same |
/// | an Eigen matrix, `Ref` or `Map`, or a `DataView` | a batch | a vector or a matrix, with a row for each row |
///
/// Its answers must be finite, also for rows with missing values. A method uses the model where it is, without a copy.
template <class M>
concept Model = !EigenDense<std::remove_cvref_t<M>> && detail::call::Callable<std::remove_cvref_t<M>>;

/// Marks a generic callable as a batch function, so that it receives a `const Matrix&`. The result is a `Model`.
template <class F>
[[nodiscard]] auto batch(F&& function) {
  return detail::call::Batch<std::decay_t<F>>{std::forward<F>(function)};
}

/// Any model and its description behind one type, at the cost of an indirect call per batch. It is a `Model` itself,
/// and cheap to copy. One that `described` returns owns its model; any other refers to a model that must outlive it.
class ModelRef {
 public:
  /// Refers to `model`, without a copy.
  /// @throws InvalidArgument if the model's description contradicts itself.
  template <Model M>
    requires(!std::same_as<std::remove_cv_t<M>, ModelRef>)
  explicit ModelRef(M& model) {
    if constexpr (detail::call::is_reference_wrapper<std::remove_cv_t<M>>) {
      *this = ModelRef(model.get());
    } else {
      inside_ = detail::call::erase(model);
    }
  }

  template <Model M>
    requires(!std::same_as<M, ModelRef>)
  explicit ModelRef(const M&& /*temporary*/) {
    static_assert(!Model<M>, "limpid: a ModelRef cannot refer to a temporary; limpid::described(model) owns one");
  }

  /// Returns all that is known about the model, with what its trees say filled in.
  [[nodiscard]] const ModelDescription& description() const& { return inside_->description; }
  [[nodiscard]] ModelDescription description() const&& { return inside_->description; }

  /// Returns one row of outputs for each row of `data`.
  /// @throws InvalidArgument if the data does not fit the model, and ModelError if an answer has the wrong shape or is
  /// not finite.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(DataView data, const Execution& execution = {}) const;

 private:
  friend struct detail::Access;

  template <Model M>
  friend ModelRef described(M&& model, const ModelDescription& facts);

  explicit ModelRef(std::shared_ptr<const detail::call::ErasedModel> erased) : inside_(std::move(erased)) {}

  std::shared_ptr<const detail::call::ErasedModel> inside_;
};

/// Attaches facts to any model once, so that no call needs them as options:
///
///     const auto model = limpid::described(f, {.schema = names, .classes = {"bad", "good"}});
///
/// They replace what the model says about itself, and what they leave out stays. The result owns a copy of the model,
/// or the model itself if it was a temporary. Pass `std::ref(model)` to refer to one that will outlive the result.
/// @throws InvalidArgument if the facts contradict each other, or the `features` or `outputs` that the model states.
template <Model M>
[[nodiscard]] ModelRef described(M&& model, const ModelDescription& facts) {
  const auto kept = detail::call::keep(std::forward<M>(model));
  return ModelRef(detail::call::redescribe(*ModelRef(*kept).inside_, facts, kept));
}

/// Returns the model behind one type, owning it in the same way, with no further facts.
template <Model M>
[[nodiscard]] ModelRef described(M&& model) {
  return described(std::forward<M>(model), ModelDescription{});
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/call/model_impl.hpp>
#endif

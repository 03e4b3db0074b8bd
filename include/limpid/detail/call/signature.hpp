#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/description.hpp>
#include <type_traits>

// Reads what a callable declares. Probing with std::invocable cannot do this job: Eigen's vectors and matrices convert
// into each other, so a function of one row would silently accept a whole batch.

namespace limpid::detail::call {

// Declared only: the return type carries the first parameter of a function or member function.
template <class R, class First, class... Rest>
std::type_identity<First> first_parameter(R (*)(First, Rest...));
template <class R, class C, class First, class... Rest>
std::type_identity<First> first_parameter(R (C::*)(First, Rest...));
template <class R, class C, class First, class... Rest>
std::type_identity<First> first_parameter(R (C::*)(First, Rest...) const);
template <class R, class C, class First, class... Rest>
std::type_identity<First> first_parameter(R (C::*)(First, Rest...) &);
template <class R, class C, class First, class... Rest>
std::type_identity<First> first_parameter(R (C::*)(First, Rest...) const&);

// An overloaded or templated member has no address, but its name is ambiguous in a class that inherits it twice.
struct MemberNames {
  void predict();
  void operator()();
};
template <class T>
struct BesideMemberNames : T, MemberNames {};

template <class T>
concept Inheritable = std::is_class_v<T> && !std::is_final_v<T>;

template <class T>
concept HasPredict =
    requires { &T::predict; } || (Inheritable<T> && !requires { &BesideMemberNames<T>::predict; }) ||
    requires(T& model, Row row) { model.predict(row); } || requires(T& model, Matrix& rows) { model.predict(rows); };

template <class T>
concept HasCallOperator = requires {
  &T::operator();
} || (Inheritable<T> && !requires { &BesideMemberNames<T>::operator(); }) || std::is_invocable_v<T&, Row>;

template <class T>
concept Function = std::is_function_v<std::remove_pointer_t<T>>;

template <class T>
concept PredictsThroughTraits = requires(const T& model, const Matrix& rows) { ModelTraits<T>::predict(model, rows); };

template <class T>
concept DescribesItself = requires(const T& model) {
  { ModelTraits<T>::describe(model) } -> std::convertible_to<ModelDescription>;
};

template <class T>
concept Callable = Function<T> || PredictsThroughTraits<T> || HasPredict<T> || HasCallOperator<T>;

/// Names the declared type of the model's input, or void where it is generic or overloaded.
template <class T>
auto declared_parameter() {
  if constexpr (Function<T>) {
    return decltype(first_parameter(std::declval<std::decay_t<T>>())){};
  } else if constexpr (requires { first_parameter(&T::predict); }) {
    return decltype(first_parameter(&T::predict)){};
  } else if constexpr (!HasPredict<T> && requires { first_parameter(&T::operator()); }) {
    return decltype(first_parameter(&T::operator())){};
  } else {
    return std::type_identity<void>{};
  }
}

template <class T>
using DeclaredParameter = typename decltype(declared_parameter<T>())::type;

template <class T>
concept BatchParameter = std::same_as<T, DataView> || (EigenDense<T> && !T::IsVectorAtCompileTime);

template <class T>
concept RowParameter = FloatArray<T> || (EigenDense<T> && T::IsVectorAtCompileTime != 0) ||
                       (std::is_pointer_v<T> && FloatOrDouble<std::remove_cv_t<std::remove_pointer_t<T>>>);

}  // namespace limpid::detail::call

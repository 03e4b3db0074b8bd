#pragma once
#include <algorithm>
#include <cmath>
#include <limpid/detail/call/arguments.hpp>
#include <limpid/detail/call/signature.hpp>

// Calls a model of any type, and brings its answers into one form. This is the only code that is compiled once for
// each type of model.
namespace limpid::detail::call {

/// What `limpid::batch` returns: a callable whose declared parameter is a whole matrix.
template <class F>
struct Batch {
  decltype(auto) operator()(const Matrix& rows) const { return function(rows); }

  mutable F function;
};

template <class T>
concept Number = std::is_arithmetic_v<T>;

template <class T>
concept NumberList = !EigenDense<T> && requires(const T& list) {
  requires Number<typename T::value_type>;
  std::size(list);
  list[0];
};

template <class Answer>
constexpr void check_answer_type() {
  if constexpr (EigenDense<Answer>) {
    static_assert(std::same_as<Answer, typename Answer::PlainObject>,
                  "limpid: the model returns an unevaluated Eigen expression, which may point into dead temporaries; "
                  "add .eval() or declare a return type such as -> Eigen::VectorXd");
  } else {
    static_assert(Number<Answer> || NumberList<Answer>,
                  "limpid: a model must return a number, a std::vector or std::array of numbers, or an Eigen object");
  }
}

/// A model that takes an rvalue gets a copy, since the input is used again.
template <class M, class Input>
decltype(auto) invoke(M& model, Input&& input) {
  const auto with = [&model](auto&& argument) -> decltype(auto) {
    if constexpr (HasPredict<std::remove_cv_t<M>>) {
      return model.predict(std::forward<decltype(argument)>(argument));
    } else {
      return model(std::forward<decltype(argument)>(argument));
    }
  };
  if constexpr (std::is_rvalue_reference_v<DeclaredParameter<std::remove_cv_t<M>>>) {
    return with(std::remove_cvref_t<Input>(input));
  } else {
    return with(input);
  }
}

/// Writes a row function's answer as row `row` of `out`. The first answer sets the number of outputs.
template <class Answer>
void store_answer(const Answer& answer, Index row, Index rows, Matrix& out) {
  check_answer_type<Answer>();
  if constexpr (Number<Answer>) {
    if (row == 0) out.resize(rows, 1);
    out.data()[row] = static_cast<double>(answer);
  } else if constexpr (NumberList<Answer> || EigenDense<Answer>) {
    const auto outputs = static_cast<Index>(answer.size());
    if (row == 0) out.resize(rows, outputs);
    if (outputs != out.cols()) {
      fail<ModelError>("Model", "the model returned ", out.cols(), " outputs for one row and ", outputs,
                       " for another");
    }
    for (Index k = 0; k < outputs; ++k) {
      if constexpr (EigenDense<Answer>) {
        out(row, k) = static_cast<double>(answer(k));
      } else {
        out(row, k) = static_cast<double>(answer[static_cast<decltype(answer.size())>(k)]);
      }
    }
  }
}

template <class Declared, class M>
void predict_rows(M& model, const Matrix& rows, Matrix& out) {
  Argument<Declared> argument;
  for (Index row = 0; row < rows.rows(); ++row) {
    store_answer(call::invoke(model, argument.row(rows.data() + row * rows.cols(), rows.cols())), row, rows.rows(),
                 out);
  }
}

template <class Answer>
void store_batch_answer(Answer&& answer, Matrix& out) {
  using Type = std::remove_cvref_t<Answer>;
  static_assert(!Number<Type>,
                "limpid: a function of a matrix gets a batch and must return one answer per row, not a single "
                "number; to get one row at a time, take a span, a std::vector or an Eigen vector");
  check_answer_type<Type>();
  if constexpr (std::same_as<Type, Matrix>) {
    out = std::forward<Answer>(answer);
  } else if constexpr (EigenDense<Type>) {
    out = answer.matrix().template cast<double>();
    if (Type::IsVectorAtCompileTime) out.resize(answer.size(), 1);  // The same size, so the values stay.
  } else if constexpr (NumberList<Type>) {
    out.resize(std::ssize(answer), 1);
    std::copy(answer.begin(), answer.end(), out.data());
  }
}

/// Hands `rows` to the model in the form that it declares, and writes one row of `out` for each.
template <class M>
void predict_batch(M& model, const Matrix& rows, Matrix& out) {
  using Type = std::remove_cv_t<M>;
  using Declared = std::remove_cvref_t<DeclaredParameter<Type>>;
  if constexpr (PredictsThroughTraits<Type>) {
    store_batch_answer(ModelTraits<Type>::predict(model, rows), out);
  } else if constexpr (std::is_void_v<Declared> && HasPredict<Type>) {
    static_assert(!HasPredict<Type>,
                  "limpid: the model's predict is overloaded or a template, so rows and batches cannot be told "
                  "apart; pass a lambda that calls the one you mean");
  } else if constexpr (std::is_void_v<Declared>) {
    constexpr bool takes_row = std::is_invocable_v<M&, Row&>;
    static_assert(takes_row,
                  "limpid: a generic or overloaded callable is given one row as std::span<const double>; wrap a "
                  "function of a whole matrix in limpid::batch(f)");
    if constexpr (takes_row) predict_rows<Row>(model, rows, out);
  } else if constexpr (std::same_as<DeclaredParameter<Type>, const Matrix&>) {
    store_batch_answer(call::invoke(model, rows), out);
  } else if constexpr (BatchParameter<Declared>) {
    Argument<Declared> argument;
    store_batch_answer(call::invoke(model, argument.batch(rows)), out);
  } else {
    static_assert(RowParameter<Declared>,
                  "limpid: a model's parameter must be one row (a span, std::vector, std::array, pointer or Eigen "
                  "vector of float or double) or a batch (an Eigen matrix, Ref or Map, or a DataView)");
    if constexpr (RowParameter<Declared>) predict_rows<Declared>(model, rows, out);
  }
}

/// Every answer passes through here. It must have `rows` rows, at least one output, and only finite values.
inline void check_answers(const char* function, const Matrix& answers, Index rows) {
  if (answers.rows() != rows || answers.cols() == 0) {
    fail<ModelError>(function, "the model answered ", rows, " rows with ", answers.rows(), " x ", answers.cols(),
                     " values; it must give one row of outputs per row");
  }
  const double* const end = answers.data() + answers.size();
  const double* const bad = std::find_if(answers.data(), end, [](double value) { return !std::isfinite(value); });
  if (bad != end) {
    fail<ModelError>(function, "the model returned ", *bad, "; it must give a finite answer for every row",
                     std::isnan(*bad) ? ", also for one with missing values" : "");
  }
}

}  // namespace limpid::detail::call

#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/models/link.hpp>
#include <memory>

namespace limpid {

/// All that a `LinearModel` is made of. Its margin is `intercepts + coefficients * x`, and its prediction is the link
/// of the margin.
struct LinearParts {
  Matrix coefficients{};      ///< One row for each output, and one column for each feature.
  List<double> intercepts{};  ///< One for each output. They are 0 by default.
  Link link{};                ///< The sigmoid makes it a logistic regression, and exp a Poisson or gamma regression.
  Schema schema{};            ///< It is empty, or describes every feature.
  OutputMeaning meaning{};    ///< What the predictions mean, after the link.
  std::string source{};       ///< The library that trained the model. It is only reported.
};

/// A linear or generalised linear model: a ridge, logistic or Poisson regression, or one of their kin. It is a `Model`,
/// and the SHAP values of its margin have a closed form.
///
///     const limpid::LinearModel model({.coefficients = limpid::Matrix{{0.8, -1.5}},
///                                      .intercepts = {0.2},
///                                      .link = {limpid::LinkKind::sigmoid},
///                                      .meaning = {.classes = {"repaid", "defaulted"}}});
///
/// It *reads* the columns that have a coefficient other than 0. It never changes: copies are cheap, and are safe to use
/// from any number of threads.
class LinearModel {
 public:
  /// With the sigmoid or softmax as its link, the unit is by default a probability.
  /// @throws InvalidArgument if there are no coefficients, a number is not finite, or the parts do not fit each other.
  LIMPID_ENTRY
  explicit LinearModel(LinearParts parts);

  /// Returns a row of `outputs()` predictions for each row of `data`, which has one column for each feature. The bits
  /// are the same however the rows are batched, and on any number of threads.
  /// @throws InvalidArgument if the data is empty or has the wrong number of columns, or, naming the column, if a value
  /// that the model reads is missing or infinite; and Cancelled on request.
  LIMPID_ENTRY
  [[nodiscard]] Matrix predict(DataView data, const Execution& execution = {}) const;

  /// Returns the same model without its link, so that `predict` and every method work on the margin.
  [[nodiscard]] LinearModel margin() const {
    LinearModel raw = *this;
    raw.link_ = Link{};
    return raw;
  }

  /// Returns how many columns the model takes.
  [[nodiscard]] Index features() const { return parts().coefficients.cols(); }

  /// Returns how many numbers the model predicts for a row.
  [[nodiscard]] Index outputs() const { return parts().coefficients.rows(); }

  /// Returns what the outputs of `predict` mean. After `margin()`, the unit and the cutoff are those of the margin.
  LIMPID_ENTRY
  [[nodiscard]] OutputMeaning meaning() const;

  /// Returns the features' names and kinds. The schema is empty if the parts gave none.
  [[nodiscard]] Schema schema() const { return parts().schema; }

  /// Returns the link that `predict` applies, which is the identity after `margin()`.
  [[nodiscard]] Link link() const { return link_; }

  /// Returns what the model was built from, with the defaults filled in. The parts keep their link after `margin()`. A
  /// temporary model returns a copy.
  [[nodiscard]] const LinearParts& parts() const& { return inside_->parts; }
  [[nodiscard]] LinearParts parts() const&& { return inside_->parts; }

 private:
  friend struct detail::Access;

  struct Inside {
    LinearParts parts;
    List<Index> read_columns;
  };

  std::shared_ptr<const Inside> inside_;
  Link link_;
};

namespace detail::linear {
LIMPID_ENTRY
[[nodiscard]] ModelDescription description_of(const LinearModel& model);
}  // namespace detail::linear

/// A linear model tells the methods its schema, its meaning, its sizes, the features that it reads, its margin and its
/// link, and the terms of whichever of its scales is a sum.
template <std::same_as<LinearModel> Linear>
struct ModelTraits<Linear> {
  static ModelDescription describe(const Linear& model) { return detail::linear::description_of(model); }
  static Matrix predict(const Linear& model, const Matrix& rows) { return model.predict(rows); }
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/linear/linear_model_impl.hpp>
#endif

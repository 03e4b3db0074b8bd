#pragma once
#include <limpid/core/model.hpp>
#include <limpid/models/link.hpp>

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

}  // namespace limpid

#pragma once
#include <limpid/core/schema.hpp>
#include <limpid/models/link.hpp>
#include <limpid/models/routing.hpp>

namespace limpid {

/// Boosting rounds `first` to `last` - 1 of the `saved` ones in a model's file. All 0 where that has no meaning.
struct RoundsUsed {
  Index first = 0;
  Index last = 0;
  Index saved = 0;

  bool operator==(const RoundsUsed&) const = default;
};

/// All that a `TreeEnsemble` is made of. Its margin is `base + (the sum of the trees) / divisor`.
struct EnsembleParts {
  Index features = 0;
  List<Tree> trees{};
  List<double> base{0.0};  ///< One per output.
  double divisor = 1;      ///< The number of trees for a forest, which averages them.
  Link link{};
  Routing routing{};
  Schema schema{};
  std::string source{};  ///< The library that trained the model. It is only reported.
  RoundsUsed rounds{};

  /// Returns the margin of an output to which the trees together add `sum`.
  [[nodiscard]] double margin(double sum, Index output) const { return base[output] + sum / divisor; }

  bool operator==(const EnsembleParts&) const = default;
};

}  // namespace limpid

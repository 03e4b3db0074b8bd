#pragma once
#include <limpid/core/output_meaning.hpp>
#include <limpid/core/schema.hpp>
#include <limpid/models/link.hpp>
#include <limpid/models/routing.hpp>
#include <limpid/models/tree.hpp>
#include <string>

namespace limpid {

/// Which of the boosting rounds in a model's file are in use. All three are 0 where that has no meaning.
struct RoundsUsed {
  Index from = 0;   ///< The first round in use, counted from 0.
  Index to = 0;     ///< One past the last round in use.
  Index saved = 0;  ///< How many rounds the file holds.

  bool operator==(const RoundsUsed&) const = default;
};

/// What an *offset* does: a term of the margin that comes with each row. `with_offset` says more.
enum class Offset {
  adds,           ///< The model has none, and one would be added to its margin.
  replaces_base,  ///< The model has none, and one would take the place of its base.
  last_column,    ///< The last feature is one, and is added to the margin of every output.
};

/// What a value stands for that a sparse table does not store.
enum class Absent {
  zero,        ///< As for LightGBM, CatBoost and scikit-learn.
  as_missing,  ///< As for XGBoost.
  unknown,     ///< It could be either, so sparse rows are refused.
};

/// All that a `TreeEnsemble` is made of. Its margin is `base + (the sum of the trees) / divisor`, and its prediction is
/// the link of the margin. This model of two features answers -1 where the first is at most 0.5, and otherwise 1:
///
///     const limpid::Tree stump{.nodes = {{.feature = 0, .threshold = 0.5, .left = 1, .right = 2}, {}, {}},
///                              .values = {0, -1, 1}};
///     const limpid::TreeEnsemble model({.features = 2, .trees = {stump}});
struct EnsembleParts {
  Index features = 0;       ///< How many columns the model takes, from 1 to 2^22.
  List<Tree> trees{};       ///< They are added up in this order. There may be none.
  List<double> base{0.0};   ///< The margin before any tree, for each output. Its size, from 1 to 2^16, is their number.
  double divisor = 1;       ///< At least 1. It is the number of trees for a forest, which averages them.
  Link link{};              ///< What turns the margins into predictions.
  Routing routing{};        ///< Which values count as missing, and how a value becomes a category code.
  Schema schema{};          ///< It is empty, or describes every feature.
  std::string source{};     ///< The library that trained the model.
  RoundsUsed rounds{};      ///< These too are only reported: `trees` holds just the rounds in use.
  OutputMeaning meaning{};  ///< What the predictions mean, after the link.
  Offset offset = Offset::adds;  ///< Whether the last column is an offset, or else what one would do.
  /// Whether the library that deploys the model adds its trees in float32. That only sets its description's `rounding`.
  bool sums_in_float32 = false;
  Absent absent = Absent::zero;  ///< What sparse rows mean by a value that they leave out. An absent offset is 0.

  /// Returns the margin of an output to which the trees together add `sum`.
  [[nodiscard]] double margin(double sum, Index output) const { return base[output] + sum / divisor; }

  bool operator==(const EnsembleParts&) const = default;
};

}  // namespace limpid

#pragma once
#include <cstdint>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/sparse_view.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/values.hpp>

// SHAP values for any model, by a method that is chosen for it. Start here:
//
//     const limpid::ShapValues shap = limpid::shap_values(model, X, background);
//
// A *player* is a feature or a group of the schema, and a *coalition* is a set of players whose values are known.
namespace limpid {

/// `coalitions` and `precision` are limits on the cost and the error, which an exact method may stay far below.
struct ShapOptions {
  /// The most coalitions for a row. 0 allows 2,048, or for more than 256 players the chosen estimator's own default.
  /// With 0 and no `precision`, Kernel SHAP judges when to stop, as `KernelShapOptions::coalitions` describes.
  Index coalitions = 0;
  /// Above 0, an estimator stops a row early once no standard error is above this. It is in the unit of the values.
  double precision = 0;
  /// What the values add up to. `Scale::margin` is the raw score of a model that describes trees or a margin, such as a
  /// classifier's log-odds, and lets TreeSHAP or the closed form explain it. `Scale::logit` is the log-odds of a
  /// coalition's mean probability.
  Scale scale = Scale::prediction;
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides whatever is drawn: an estimator's coalitions, and `masking.sample`.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

namespace detail::shap {
LIMPID_ENTRY
[[nodiscard]] ShapValues against_background(const ModelRef& model, const DataView& data, const DataView& background,
                                            const ShapOptions& options);
LIMPID_ENTRY
[[nodiscard]] ShapValues by_covers(const ModelRef& model, const DataView& data, const ShapOptions& options);

/// A table of either kind.
struct AnyRows {
  const SparseView* sparse = nullptr;
  DataView dense{};
};

LIMPID_ENTRY
[[nodiscard]] ShapValues sparse_against_background(const ModelRef& model, const AnyRows& data,
                                                   const AnyRows& background, const ShapOptions& options);
LIMPID_ENTRY
[[nodiscard]] ShapValues sparse_by_covers(const ModelRef& model, const SparseView& data, const ShapOptions& options);
}  // namespace detail::shap

/// Returns the Shapley values of each row of `data`, by the best method for this model. An absent feature takes its
/// values from `background`, which has the same columns and may be a single baseline row. The values add up from the
/// background's mean prediction to the row's prediction.
///
/// Every method answers that same question. The first that applies is taken, and named in `about.method`:
///
/// | Method | Where it applies |
/// | --- | --- |
/// | "Linear SHAP" | The output is a sum of one term for each column, as the margin of a `LinearModel` is |
/// | "TreeSHAP" | The output is a sum of trees with constant leaves, with no link after it, and all features play |
/// | "Exact SHAP" | The budget covers every coalition: by default up to 11 players, with a `precision` up to 9 |
/// | "Kernel SHAP" | There are up to 1,024 players |
/// | "Permutation SHAP" | There are more |
///
/// Behind an encoding, TreeSHAP applies only if each of the trees' columns is made from a single one of the model's.
/// Players that the model says it never reads are not counted, and get 0. The choice does not depend on the rows, so
/// all blocks or shards of a table get the same. The two estimators also fill `standard_errors`.
/// @throws InvalidArgument if a table is empty or does not fit the model, an option does not fit them, the model has no
/// margin, or an estimator has too few coalitions; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] ShapValues shap_values(M&& model, DataView data, DataView background, const ShapOptions& options = {}) {
  return detail::shap::against_background(ModelRef(model), data, background, options);
}

/// Returns path-dependent TreeSHAP values, for a model that describes trees with `Tree::covers`: an absent feature
/// follows both branches of a split, weighted as the training rows were. By default they add up to the prediction.
///
/// With `Scale::margin` they are the training library's own values. A link, such as a classifier's sigmoid, otherwise
/// only stretches them in proportion, from the link of the mean margin. They are then not the prediction's Shapley
/// values, and do not start from its mean, as `about.settings` says: for points of risk, give a `TreeShap` a
/// background. It also says how the credit is shared where trees split on combinations of columns, as CatBoost's do.
/// @throws InvalidArgument if the model has no such trees, its link sorts or steps, or the data does not fit it; and
/// for `coalitions`, `precision`, `masking` and `Scale::logit`, which need a background.
template <Model M>
[[nodiscard]] ShapValues shap_values(M&& model, DataView data, const ShapOptions& options = {}) {
  return detail::shap::by_covers(ModelRef(model), data, options);
}

/// These four do the same where the rows, the background or both are sparse. The model must describe `trees`. The
/// result's players are the columns that those read, and looking up any other gives 0.
template <Model M>
[[nodiscard]] ShapValues shap_values(M&& model, const SparseView& data, const ShapOptions& options = {}) {
  return detail::shap::sparse_by_covers(ModelRef(model), data, options);
}

template <Model M>
[[nodiscard]] ShapValues shap_values(M&& model, const SparseView& data, const SparseView& background,
                                     const ShapOptions& options = {}) {
  return detail::shap::sparse_against_background(ModelRef(model), {.sparse = &data}, {.sparse = &background}, options);
}

template <Model M>
[[nodiscard]] ShapValues shap_values(M&& model, const SparseView& data, DataView background,
                                     const ShapOptions& options = {}) {
  return detail::shap::sparse_against_background(ModelRef(model), {.sparse = &data}, {.dense = std::move(background)},
                                                 options);
}

template <Model M>
[[nodiscard]] ShapValues shap_values(M&& model, DataView data, const SparseView& background,
                                     const ShapOptions& options = {}) {
  return detail::shap::sparse_against_background(ModelRef(model), {.dense = std::move(data)}, {.sparse = &background},
                                                 options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/shap/shap_values_impl.hpp>
#include <limpid/detail/shap/sparse_values_impl.hpp>
#endif

#pragma once
#include <limpid/core/values.hpp>
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/loss_kind.hpp>

// Which features make the model wrong: SHAP values of each row's loss.
namespace limpid {

/// The options of `loss_shap`.
struct LossShapOptions {
  Loss loss = Loss::automatic;  ///< What each row's values add up to.
  Values weights{};  ///< One for each background row, not negative and in any unit. They are equal by default.
  /// How many background rows are used, drawn once by their weights. By default all of them, but
  /// `Explainer::default_sample` where the values come from predictions.
  Index sample = 0;
  /// The most coalitions for a row, as for an `Explainer`. If it is given, the values come from predictions whatever
  /// the model, and with enough of them they are exact.
  Index coalitions = 0;
  std::uint64_t seed = 0;  ///< Decides whatever is drawn.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
  Execution execution{};   ///< Threads, progress and cancellation.
};

namespace detail::shap {
LIMPID_ENTRY
[[nodiscard]] ShapValues of_loss(const ModelRef& model, const DataView& data, const Labels& labels,
                                 const DataView& background, const LossShapOptions& options);
}  // namespace detail::shap

/// Returns each feature's contribution to each row's loss. A positive value made the model more wrong about the row.
///
///     const limpid::ShapValues loss = limpid::loss_shap(model, X, y, background);
///     loss(3, "age");                    // What age adds to the loss of row 3.
///     limpid::mean_contributions(loss);  // Below 0 for the features that help.
///
/// A row starts from the mean loss that the background's predictions would have under its own label, which is
/// `start(row)`, and its values add up exactly to its loss. The result has one output, on `Scale::loss`.
///
/// Trees and linear models cost a few explanations of their margin, and the values are then approximate, as on the
/// prediction scale of `TreeShap`. Any other model is asked for predictions, as an `Explainer` asks it. So is one whose
/// probabilities do not come from a link, such as a random forest.
/// @throws InvalidArgument if the tables, the labels, the loss or an option do not fit the model, or nothing says which
/// loss suits it; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] ShapValues loss_shap(M&& model, DataView data, const Labels& labels, DataView background,
                                   const LossShapOptions& options = {}) {
  return detail::shap::of_loss(ModelRef(model), data, labels, background, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/shap/loss_impl.hpp>
#endif

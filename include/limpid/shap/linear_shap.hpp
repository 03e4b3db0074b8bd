#pragma once
#include <cstdint>
#include <limpid/core/model.hpp>
#include <limpid/shap/explain_options.hpp>
#include <limpid/shap/masking.hpp>
#include <limpid/shap/values.hpp>
#include <memory>

// SHAP values in closed form. `shap_values` picks them by itself; keep a `LinearShap` to explain rows as they arrive.
namespace limpid {

/// What a `LinearShap` is made with. Each call then takes `ExplainOptions`.
struct LinearShapOptions {
  /// What the values add up to. `Scale::margin` is the raw score, such as a logistic regression's log-odds.
  /// `Scale::prediction` starts from the background's mean prediction. Behind a link that bends, its values add up
  /// exactly but are approximate, as those of `TreeShap` are. Other scales are refused. The default differs from that
  /// of `shap_values`, which is the prediction.
  Scale scale = Scale::margin;
  Masking masking{};       ///< The background's weights or sample, and the features that play.
  std::uint64_t seed = 0;  ///< Decides `masking.sample`.
  Schema schema{};         ///< The model's own by default. Each of its groups is a single player.
};

namespace detail::shap {
LIMPID_DEFERRED
class CentredTerms;
LIMPID_DEFERRED
class LinkedTerms;
}  // namespace detail::shap

/// Exact SHAP values of a model that is a sum of one term for each column: a `LinearModel`, a `Pipeline` around one, or
/// any model with `AdditiveTerms` in its description or in that of its margin. A column's value is its term, less the
/// mean of that term over the background.
///
///     const limpid::LinearShap explainer(model, background);
///     const limpid::ShapValues shap = explainer.explain(X);
///     shap(3, "age");  // What age adds to the log-odds of row 3.
///
/// It goes through the background once, and keeps only the means. It owns all that it needs, and copies are cheap. It
/// is as safe to use from several threads as its model is, and takes no lock.
class LinearShap {
 public:
  /// Takes the mean of each term over `background`. Neither argument has to outlive the explainer.
  /// @throws InvalidArgument if the model is no such sum on that scale, or the background or an option does not fit it;
  /// and ModelError if its terms do not add up to its answers on a few rows of the background.
  template <Model M>
  LinearShap(M&& model, DataView background, const LinearShapOptions& options = {}) {
    prepare(ModelRef(model), background, options);
  }

  /// Returns the number of values for each row and output: the features that play, with each group counted once.
  [[nodiscard]] Index players() const { return empty_.features(); }

  /// Returns the number of the model's outputs.
  [[nodiscard]] Index outputs() const { return empty_.outputs(); }

  /// Returns the background's mean output, on the scale of the values.
  /// @throws InvalidArgument if the model has no such output.
  [[nodiscard]] double base_value(Index output = 0) const { return empty_.base_value(output); }

  /// Returns the values of every row of `data`. Neither the number of rows nor that of threads changes their bits.
  /// @throws InvalidArgument if the data is empty, has the wrong number of columns, or holds a value that the model
  /// refuses; ModelError if a term is not finite; and Cancelled.
  LIMPID_ENTRY
  [[nodiscard]] ShapValues explain(DataView data, const ExplainOptions& options = {}) const;

  /// Writes one row's `outputs() * players()` values to `out`, output after output. This is the call for services. For
  /// a `LinearModel` it allocates nothing, unless more threads than ever before are inside at once.
  /// @throws InvalidArgument unless `row` is one row and `out` has that size, and otherwise as `explain` does.
  LIMPID_ENTRY
  void explain_row(DataView row, std::span<double> out) const;

  /// Does the same for a temporary vector or array, without the allocation by which a `DataView` would keep it.
  template <class Temporary>
    requires FloatArray<Temporary> || EigenDense<Temporary>
  void explain_row(const Temporary&& row, std::span<double> out) const {
    explain_row(DataView(row), out);
  }

 private:
  LIMPID_ENTRY
  void prepare(const ModelRef& model, const DataView& background, const LinearShapOptions& options);

  std::shared_ptr<const detail::shap::CentredTerms<>> inside_;  // Either this is set,
  std::shared_ptr<const detail::shap::LinkedTerms<>> linked_;   // or this, for the prediction behind a link.
  Index features_ = 0;
  ShapValues empty_;  // This is a result without rows, which every call starts from.
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/shap/linear_shap_impl.hpp>
#endif

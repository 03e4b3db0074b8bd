#pragma once
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/tree_shap.hpp>

#include "job.hpp"

namespace explain {

/// Refuses the options that have no effect on the SHAP method that --method names, or else that suits the model.
void refuse_idle_shap_options(const Arguments& arguments, const limpid::ModelRef& model);

/// A background for SHAP, which may point into the job.
struct WeightedRows {
  DataView rows{};
  limpid::Values weights{};  ///< This is empty if all rows count alike.
};

/// The SHAP method that --method, --scale, --background and --sample choose, ready for any number of blocks.
class ShapMethod {
 public:
  /// The job and the arguments must outlive it.
  ShapMethod(Job& job, const Arguments& arguments);

  [[nodiscard]] limpid::ShapValues values(const Rows& rows) const;

  /// Only the methods tree and exact have these.
  [[nodiscard]] limpid::ShapInteractions interactions(const Rows& rows) const;

  /// Refuses --seed if the library has chosen a closed form. A command that draws nothing else calls it.
  void refuse_idle_seed() const;

  /// Says on standard error what was chosen for a model without trees, and whether the values are exact, if the output
  /// is CSV and so has no heading.
  void note_choice() const;

 private:
  const Job& job_;
  const Arguments& arguments_;
  std::optional<limpid::TreeShap> trees_;    // The tree method has this,
  std::optional<limpid::Explainer> chosen_;  // the library's own choice for any other model has this,
  std::optional<limpid::ModelRef> model_;    // and the other methods have the model on the chosen scale
  WeightedRows background_;                  // and a background.
  mutable limpid::About about_;              // This is from the latest values of `trees_` or `chosen_`.
};

}  // namespace explain

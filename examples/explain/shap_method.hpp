#pragma once
#include <limpid/shap/tree_shap.hpp>

#include "job.hpp"

namespace explain {

/// Refuses the options that have no effect on the SHAP method that --method names.
void refuse_idle_shap_options(const Arguments& arguments);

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

 private:
  const Job& job_;
  const Arguments& arguments_;
  std::optional<limpid::TreeShap> explainer_;  // The tree method has this,
  limpid::TreeEnsemble model_;                 // and the others have the model on the chosen scale
  WeightedRows background_;                    // and a background.
};

}  // namespace explain

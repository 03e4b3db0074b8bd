#include "shap_method.hpp"
#include <limpid/detail/concat.hpp>

#include <limpid/shap/exact.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/permutation.hpp>
#include <limpid/shap/tree_shap.hpp>

namespace explain {
namespace {

/// Without --background the data stands in, which costs the square of its rows.
limpid::Matrix shap_background(const Job& job, const Arguments& arguments) {
  limpid::Matrix rows = job.background();
  if (arguments.sample > 0) {
    return limpid::DataView(rows).gather(
        limpid::Random(arguments.seed, "background sample").choose(rows.rows(), arguments.sample));
  }
  if (arguments.background.empty() && rows.rows() > 2000) {
    throw std::invalid_argument(
        limpid::detail::concat("--method ", arguments.method, " would use all ", rows.rows(),
                               " rows of the data as its background; give --background FILE or --sample N"));
  }
  return rows;
}

ShapMethod tree_method(const Job& job, const Arguments& arguments, bool with_pairs) {
  const limpid::TreeShapOptions options{
      .scale = arguments.scale == "prediction" ? limpid::Scale::prediction : limpid::Scale::margin,
      .schema = job.schema()};
  const bool has_background = !arguments.background.empty() || arguments.sample > 0;
  const auto explainer = has_background ? limpid::TreeShap(job.model(), shap_background(job, arguments), options)
                                        : limpid::TreeShap(job.model(), options);
  return [explainer, with_pairs](const Rows& rows) {
    return with_pairs ? explainer.interactions(rows.data, {.execution = rows.execution})
                      : limpid::ShapInteractions{explainer.explain(rows.data, {rows.execution})};
  };
}

}  // namespace

ShapMethod choose_shap_method(const Job& job, const Arguments& arguments, bool with_pairs) {
  const Arguments& a = arguments;
  if (a.method.empty() || a.method == "tree") return tree_method(job, a, with_pairs);
  if (with_pairs && a.method != "exact") throw std::invalid_argument("--interactions needs --method tree or exact");
  const limpid::TreeEnsemble model = a.scale == "prediction" ? job.model() : job.model().margin();
  return [&job, &a, model, with_pairs,
          background = shap_background(job, a)](const Rows& rows) -> limpid::ShapInteractions {
    if (a.method == "kernel") {
      return {limpid::kernel_shap(
          model, rows.data, background,
          {.coalitions = a.coalitions, .seed = a.seed, .schema = job.schema(), .execution = rows.execution})};
    }
    if (a.method == "permutation") {
      return {limpid::permutation_shap(
          model, rows.data, background,
          {.coalitions = a.coalitions, .seed = a.seed, .schema = job.schema(), .execution = rows.execution})};
    }
    const limpid::ExactShapOptions options{.schema = job.schema(), .execution = rows.execution};
    return with_pairs ? limpid::exact_interactions(model, rows.data, background, options)
                      : limpid::ShapInteractions{limpid::exact_shap(model, rows.data, background, options)};
  };
}

}  // namespace explain

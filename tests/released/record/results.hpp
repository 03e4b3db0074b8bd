#pragma once
#include <limpid/io.hpp>
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>
#include <map>

/// Returns the JSON of one result of every type, by name. It must compile with the release too, which recorded them.
/// A name that starts with "exact" has one right answer. The others come from estimators and searches, which may
/// improve.
inline std::map<std::string, std::string> results_of_every_type(const std::string& root) {
  using namespace limpid;
  const TreeEnsemble model = load_model(root + "/examples/data/credit/model.txt");
  const Matrix all = read_csv(root + "/examples/data/credit/accepted.csv", model).data;
  const Matrix background = all.topRows(40);
  const Matrix rows = all.middleRows(40, 2);
  const Matrix few = background.topRows(6);
  const Values labels(model.predict(background));
  const ShapValues against = TreeShap(model, background).explain(rows);
  const auto slopes = [&](std::uint64_t seed) { return lime(model, rows.row(0), background, {.seed = seed}).slopes; };
  return {
      {"exact tree_shap", to_json(TreeShap(model).explain(rows))},
      {"exact tree_shap against a background", to_json(against)},
      {"exact tree interactions", to_json(TreeShap(model).interactions(rows))},
      {"exact exact_shap", to_json(exact_shap(model, rows, few))},
      {"exact partial_dependence", to_json(partial_dependence(model, few, 0, {.grid = {.values = {3e4, 5e4, 7e4}}}))},
      {"exact pair_dependence", to_json(pair_dependence(model, few, {0, 1}))},
      {"exact ale", to_json(ale(model, background, 2, {.bins = 4}))},
      {"exact pair_ale", to_json(pair_ale(model, background, {0, 2}, {.bins = 3}))},
      {"exact interaction_strength", to_json(interaction_strength(model, background))},
      {"exact reasons", to_json(reasons(against, 0, rows))},
      {"kernel_shap", to_json(kernel_shap(model, rows, few, {.coalitions = 40}))},
      {"permutation_shap", to_json(permutation_shap(model, rows, few, {.coalitions = 60}))},
      {"permutation_importance", to_json(permutation_importance(model, background, labels, metrics::mse))},
      {"lime", to_json(lime(model, rows.row(0), background))},
      {"stability", to_json(stability(slopes, 3, 2))},
      {"agreement", to_json(agreement(contributions(against, 0), contributions(against, 1)))},
      {"counterfactual", to_json(counterfactual(model, rows.row(0), background, {.cutoff = 0.5}))},
      {"anchor", to_json(anchor(model, rows.row(0), background, {.cutoff = 0.5}))},
  };
}

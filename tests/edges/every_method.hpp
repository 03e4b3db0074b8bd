#pragma once
#include <limpid/limpid.hpp>
#include <limpid/report.hpp>

#include "support/numbers.hpp"

/// What a method says about a data set, or about its first row against all of it.
struct Finding {
  List<double> roles{};   ///< Per feature: 0 if the method gives it no part in the prediction.
  std::string written{};  ///< As JSON and CSV.
};

struct Method {
  std::string name;
  std::function<Finding(const Matrix& data, const limpid::Execution& execution)> run;
};

template <class Result>
Finding finding(const Result& result, List<double> roles) {
  return {std::move(roles), limpid::to_json(result) + limpid::to_csv(result)};
}

inline List<double> sizes(const Matrix& values) {
  const Matrix sums = values.cwiseAbs().colwise().sum();
  return {sums.data(), sums.data() + sums.size()};
}

inline Finding finding(const limpid::ShapValues& shap) { return finding(shap, sizes(shap.values)); }

/// Runs a method of one feature on each. `curve` points to the member that holds its result.
template <class Run, class Member>
Finding curve_by_curve(const Matrix& data, const Run& run, Member curve) {
  Finding all;
  for (Index j = 0; j < data.cols(); ++j) {
    const auto result = run(j);
    all.roles.push_back((result.*curve).size() == 0 ? 0 : (result.*curve).maxCoeff() - (result.*curve).minCoeff());
    all.written += finding(result, {}).written;
  }
  return all;
}

/// Too few coalitions to enumerate five features.
inline Index too_few(const Matrix& data) { return 5 * data.cols(); }

/// Runs a method of two features on each with the next. A feature's part is the most that it changes its surface.
template <class Run>
Finding pair_by_pair(const Matrix& data, const Run& run) {
  Finding all;
  for (Index j = 0; j < data.cols(); ++j) {
    const limpid::Surface surface = run(limpid::FeaturePair{j, (j + 3) % data.cols()});
    const Matrix& values = surface.values[0];
    all.roles.push_back(values.size() == 0 ? 0 : (values.rowwise() - values.row(0)).cwiseAbs().maxCoeff());
    all.written += finding(surface, {}).written;
  }
  return all;
}

/// The model has one output, whose two classes meet at 0.5. It must outlive the result.
template <class Model>
std::vector<Method> every_method(const Model& model) {
  using namespace limpid;
  using Data = const Matrix&;
  using How = const Execution&;
  const auto first = [](Data data) { return Matrix(data.topRows(std::min<Index>(1, data.rows()))); };
  return {
      {"importance",
       [&](Data data, How execution) {
         const Vector labels = (data.col(0).array() > 0).cast<double>();
         const Importance result = permutation_importance(model, data, labels, metrics::mse, {.execution = execution});
         return finding(result, result.mean);
       }},
      {"partial dependence",
       [&](Data data, How execution) {
         const auto run = [&](Index j) { return partial_dependence(model, data, j, {.execution = execution}); };
         return curve_by_curve(data, run, &PartialDependence::average);
       }},
      {"ALE",
       [&](Data data, How execution) {
         const auto run = [&](Index j) { return ale(model, data, j, {.execution = execution}); };
         return curve_by_curve(data, run, &AleCurve::effects);
       }},
      {"pair dependence",
       [&](Data data, How execution) {
         const Grid grid{.points = 4};
         return pair_by_pair(data, [&](FeaturePair pair) {
           return pair_dependence(model, data, pair, {.first_grid = grid, .second_grid = grid, .execution = execution});
         });
       }},
      {"pair ALE",
       [&](Data data, How execution) {
         return pair_by_pair(
             data, [&](FeaturePair pair) { return pair_ale(model, data, pair, {.bins = 3, .execution = execution}); });
       }},
      {"interaction strength",
       [&](Data data, How execution) {
         const InteractionStrength result = interaction_strength(model, data, {.sample = 40, .execution = execution});
         return finding(result, sizes(result.of_features.transpose()));
       }},
      {"exact SHAP",
       [&](Data data, How execution) { return finding(exact_shap(model, data, data, {.execution = execution})); }},
      {"Kernel SHAP",
       [&](Data data, How execution) {
         return finding(kernel_shap(model, data, data, {.coalitions = too_few(data), .execution = execution}));
       }},
      {"permutation SHAP",
       [&](Data data, How execution) {
         return finding(permutation_shap(model, data, data, {.coalitions = too_few(data), .execution = execution}));
       }},
      {"LIME",
       [&, first](Data data, How execution) {
         const LimeResult result = lime(model, first(data), data, {.execution = execution});
         return finding(result, result.slopes);
       }},
      {"counterfactual",
       [&, first](Data data, How execution) {
         const Counterfactual result = counterfactual(model, first(data), data, {.execution = execution});
         List<double> roles(data.cols(), 0.0);
         for (const Change& change : result.changes) roles[change.feature] = change.distance;
         return finding(result, roles);
       }},
      {"anchor", [&, first](Data data, How execution) {
         const Anchor result = anchor(model, first(data), data, {.execution = execution});
         List<double> roles(data.cols(), 0.0);
         for (const Condition& condition : result.conditions) roles[condition.feature] = 1;
         return finding(result, roles);
       }}};
}

/// With the methods that only trees have.
inline std::vector<Method> every_tree_method(const limpid::TreeEnsemble& model) {
  std::vector<Method> methods = every_method(model);
  methods.push_back({"TreeSHAP against a background", [&](const Matrix& data, const limpid::Execution& execution) {
                       return finding(limpid::TreeShap(model, data).explain(data, {.execution = execution}));
                     }});
  return methods;
}

#pragma once
#include <limpid/detail/games/explain_rows.hpp>
#include <limpid/detail/kernel_shap/sampler.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/permutation_shap/sampler.hpp>
#include <limpid/detail/shap/centred_terms.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/shap/shap_values.hpp>
#include <limpid/shap/tree_shap.hpp>

// This folder holds what stands above the single SHAP methods. It estimates nothing itself.
//
//   shap_values_impl.hpp   chooses a method, and runs it
//   explainer_impl.hpp     chooses the scale and the effort too, once for many requests
//   linear_shap_impl.hpp   keeps the closed form of centred_terms.hpp for later rows
//   linked_terms.hpp       carries that closed form through a link
//   loss_impl.hpp          explains each row's loss, which row_losses.hpp defines
//   sources.hpp            says which models an explainer need not ask for predictions
//   sparse_values_impl.hpp makes the same choice for sparse rows, on the columns that the trees read
//   summaries_impl.hpp     ranks, averages and sums a result's values
//   interactions_impl.hpp  numbers a result's pairs
//
// The choice never changes the question. TreeSHAP gives Shapley values of a sum of leaves, so it is taken only where
// that sum is what the caller asked about. Behind a link it could only approximate, which adds up but stays away from
// the prediction's Shapley values however long it runs, and so the methods of detail/games take over.
namespace limpid::detail::shap {

inline constexpr const char* function_name = "shap_values";

/// A model, and the scale on which to explain it, which is never `Scale::margin`.
struct Subject {
  ModelRef model;
  Scale scale;
};

/// Turns a request for the margin into a model that predicts the margin, so that every method can explain it.
LIMPID_DEFERRED
[[nodiscard]] Subject subject_of(const ModelRef& model, const DataView& data, const ShapOptions& options) {
  // Opening the line checks the data and the schema, and that the model agrees with the trees that it describes.
  const call::ModelCalls<> calls(function_name, model, data, options.schema);
  refuse_option(function_name, options.scale == Scale::loss, "scale = Scale::loss", "without labels; call loss_shap");
  if (options.scale != Scale::margin) return {.model = model, .scale = options.scale};
  return {.model = trees::margin_model(function_name, model), .scale = Scale::prediction};
}

/// Returns whether TreeSHAP gives exactly the values that enumerating the masker's games would.
LIMPID_DEFERRED
[[nodiscard]] bool suits_tree_shap(const Subject& subject, const games::TableMasker<>& masker) {
  const TreeEnsemble* const ensemble = trees::trees_for(trees::FastPath::own_terms, subject.model.description());
  // A link that only shifts the margin and multiplies it by a constant multiplies the Shapley values by the same.
  const bool is_sum_of_leaves = ensemble != nullptr && outputs::is_affine(ensemble->link()) &&
                                (ensemble->link().is_identity() || ensemble->parts().offset != Offset::last_column);
  return is_sum_of_leaves && subject.scale == Scale::prediction && masker.everyone_plays();
}

LIMPID_DEFERRED
[[nodiscard]] ShapValues by_tree_shap(const ModelRef& model, const DataView& data,
                                      const games::BackgroundRows& background, const ShapOptions& options) {
  const bool is_sampled = background.seed.has_value();
  const DataView rows = is_sampled ? games::own_copy(background).table : background.table;
  const Values weights = is_sampled ? Values(background.shares) : options.masking.weights;
  const TreeShap explainer(model, rows, {.scale = Scale::prediction, .weights = weights, .schema = options.schema});
  ShapValues values = explainer.explain(data, {.execution = options.execution, .is_only_call = true});
  values.about.seed = background.seed;
  return values;
}

/// Returns the best method that only asks for predictions, for games in which at most `players` players matter.
LIMPID_DEFERRED
[[nodiscard]] games::Estimator best_estimator(Index players, const games::SamplingRequest& request) {
  // Kernel SHAP has the least error per coalition for as long as its correction runs. Beyond that, its regression costs
  // the square of the players for each coalition, and permutations cost nothing, but they need a larger budget.
  games::SamplingMethod method = permutation_shap::sampling_method(players);
  if (players <= kernel_shap::most_corrected_players || games::budget_of(request, method) < method.least_budget) {
    method = kernel_shap::sampling_method(players, kernel_shap::best_fit(players), request.coalitions);
  }
  if (games::is_enumerated(players, games::budget_of(request, method), request.precision)) {
    return games::exact_estimator(request.function, request.scale, games::Pairs::none);
  }
  return games::sampling_estimator(players, request, method);
}

LIMPID_ENTRY
ShapValues against_background(const ModelRef& model, const DataView& data, const DataView& background,
                              const ShapOptions& options) {
  require_at_least(function_name, "coalitions", options.coalitions, 0);
  require_at_least(function_name, "precision", options.precision, 0);
  const Subject subject = subject_of(model, data, options);
  require_columns(function_name, "background", background, data.cols());
  require_other_background(function_name, data, background, BackgroundUse::baseline);
  if (subject.scale == Scale::prediction && subject.model.description().additive) {
    const auto used = games::choose_background(function_name, background, options.masking, options.seed);
    const CentredTerms<> terms(function_name, subject.model, used, options.schema, options.masking.features);
    return terms.explain(data, options.execution);
  }
  const auto masker = games::make_masker(function_name, subject.model, background, options);
  if (suits_tree_shap(subject, *masker)) return by_tree_shap(subject.model, data, masker->background(), options);

  games::SamplingRequest request = games::sampling_request(function_name, options);
  request.scale = subject.scale;
  return games::explain_rows(masker, data, best_estimator(masker->read_players(), request), options.execution).shap;
}

LIMPID_ENTRY
ShapValues by_covers(const ModelRef& model, const DataView& data, const ShapOptions& options) {
  const ModelDescription& facts = model.description();
  const bool takes_margin = options.scale == Scale::margin && facts.margin && trees::any_trees_of(facts) == nullptr;
  const ModelDescription& explained = takes_margin ? facts.margin->description() : facts;
  if (const char* const obstacle = trees::obstacle_to(trees::FastPath::covers, explained)) {
    fail(function_name, obstacle, ", so it needs rows to compare with: call shap_values(model, data, background)");
  }
  const std::string_view where = "without a background; call shap_values(model, data, background, options)";
  refuse_option(function_name, options.coalitions != 0, "coalitions", where);
  refuse_option(function_name, options.precision != 0, "precision", where);
  refuse_option(function_name, !options.masking.weights.empty(), "masking.weights", where);
  refuse_option(function_name, options.masking.sample != 0, "masking.sample", where);
  refuse_option(function_name, !options.masking.features.empty(), "masking.features", where);
  refuse_option(function_name, options.scale == Scale::logit, "scale = Scale::logit",
                "without a background; use Scale::margin, or give one");

  const Subject subject = subject_of(model, data, options);
  const TreeShap explainer(described(subject.model, {.features = data.cols()}),
                           {.scale = Scale::prediction, .schema = options.schema});
  return explainer.explain(data, {.execution = options.execution, .is_only_call = true});
}

}  // namespace limpid::detail::shap

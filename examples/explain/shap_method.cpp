#include "shap_method.hpp"

#include <iostream>
#include <limpid/core/random.hpp>
#include <limpid/shap/exact.hpp>
#include <limpid/shap/kernel.hpp>
#include <limpid/shap/partition.hpp>
#include <limpid/shap/permutation.hpp>

#include "weights.hpp"

namespace explain {
namespace {

constexpr const char* nothing_is_drawn = "to an exact method without --sample, since nothing is drawn";

bool is_tree_method(const Arguments& arguments) { return arguments.method.empty() || arguments.method == "tree"; }

/// Without --method, a model that TreeSHAP cannot explain gets whichever method `limpid::Explainer` finds best.
bool is_left_to_library(const Arguments& arguments, const limpid::ModelRef& model) {
  const limpid::TreeEnsemble* const trees = trees_within(model);
  return arguments.method.empty() && (trees == nullptr || trees->has_linear_leaves());
}

limpid::Explainer chosen_explainer(Job& job, const Arguments& arguments) {
  const limpid::Table& background = job.background();
  limpid::ExplainerOptions options{.weights = background.weights,
                                   .sample = arguments.sample,
                                   .coalitions = arguments.coalitions,
                                   .seed = arguments.seed_or_default(),
                                   .schema = job.schema()};
  if (!arguments.scale.empty()) options.scale = limpid::Scale::prediction;
  return {on_scale(job.model(), arguments.scale), background.data, options};
}

WeightedRows shap_background(Job& job, const Arguments& arguments) {
  const limpid::Table& table = job.background();
  const DataView rows = table.data;
  const bool has_weights = table.weights.size() > 0;
  if (arguments.sample > 0 && arguments.sample < rows.rows()) {
    limpid::Random random(arguments.seed_or_default(), "background sample");
    return {.rows = rows.gather(has_weights ? random_rows_by_weight(table.weights, arguments.sample, random)
                                            : random.choose(rows.rows(), arguments.sample))};
  }
  // Without --background the data stands in, which costs the square of its rows.
  constexpr Index most_rows_unasked = 2000;
  if (arguments.background.empty() && arguments.sample == 0 && rows.rows() > most_rows_unasked) {
    const std::string cause = is_tree_method(arguments) ? "--offset" : "--method " + arguments.method;
    throw std::invalid_argument(cause + " would use all " + std::to_string(rows.rows()) +
                                " rows of the data as its background; give --background FILE or --sample N");
  }
  return {.rows = rows, .weights = table.weights};
}

limpid::TreeShap tree_explainer(Job& job, const Arguments& arguments) {
  limpid::TreeShapOptions options{
      .scale = arguments.scale == "prediction" ? limpid::Scale::prediction : limpid::Scale::margin,
      .schema = job.schema()};
  // The trees' covers say nothing of an offset, so with one the data stands in as the background.
  const bool uses_covers = arguments.background.empty() && arguments.sample == 0 && arguments.offset.empty();
  if (uses_covers) return limpid::TreeShap(job.model(), options);
  const WeightedRows background = shap_background(job, arguments);
  options.weights = background.weights;
  return limpid::TreeShap(job.model(), background.rows, options);
}

}  // namespace

void refuse_idle_shap_options(const Arguments& arguments, const limpid::ModelRef& model) {
  refuse_option(arguments.method == "tree" && trees_within(model) == nullptr, "--method tree",
                "to a model that is not a sum of trees; leave --method out");
  if (is_left_to_library(arguments, model)) {
    if (arguments.interactions)
      throw UsageError("--interactions needs --method exact, since TreeSHAP cannot explain this model");
    return;
  }
  const bool draws = arguments.method == "kernel" || arguments.method == "permutation";
  const bool is_estimate = draws || arguments.method == "partition";
  refuse_option(arguments.coalitions > 0 && !is_estimate, "--coalitions",
                "to an exact method; it needs --method kernel, permutation or partition");
  refuse_option(arguments.seed && !is_estimate && arguments.sample == 0, "--seed", nothing_is_drawn);
  refuse_option(arguments.seed && !draws && arguments.sample == 0, "--seed",
                "to --method partition without --sample, since nothing is drawn");
  if (arguments.interactions && is_estimate) throw UsageError("--interactions needs --method tree or exact");
}

ShapMethod::ShapMethod(Job& job, const Arguments& arguments) : job_(job), arguments_(arguments) {
  if (is_left_to_library(arguments, job.model())) {
    chosen_ = chosen_explainer(job, arguments);
  } else if (is_tree_method(arguments)) {
    trees_ = tree_explainer(job, arguments);
  } else {
    const bool is_margin_by_default = arguments.scale.empty() && limpid::has_margin(job.model().description());
    model_ = on_scale(job.model(), is_margin_by_default ? "margin" : arguments.scale);
    background_ = shap_background(job, arguments);
  }
}

void ShapMethod::refuse_idle_seed() const {
  refuse_option(arguments_.seed && chosen_ && !chosen_->draws(), "--seed", nothing_is_drawn);
}

void ShapMethod::note_choice() const {
  if (job_.format() != limpid::ResultFormat::csv) return;
  for (const limpid::Setting& setting : about_.settings) {
    if (setting.name == "values") std::cerr << "explain: note: the values are " << setting.text << '\n';
  }
  if (!chosen_) return;
  std::cerr << "explain: note: the contributions are by " << about_.method << ", and add up to the "
            << (about_.scale == limpid::Scale::margin ? "margin" : "prediction") << '\n';
}

limpid::ShapValues ShapMethod::values(const Rows& rows) const {
  // Blocks are long, and a short one is the last or one of a few cases.
  const limpid::ExplainOptions call{.execution = rows.execution, .is_only_call = true};
  if (trees_ || chosen_) {
    limpid::ShapValues values = trees_ ? trees_->explain(rows.data, call) : chosen_->explain(rows.data, call);
    about_ = values.about;
    return values;
  }
  const std::uint64_t seed = arguments_.seed_or_default();
  const auto completed = [&](auto options) {
    options.masking.weights = background_.weights;
    options.schema = job_.schema();
    options.execution = rows.execution;
    return options;
  };
  if (arguments_.method == "kernel") {
    const limpid::KernelShapOptions options{.coalitions = arguments_.coalitions, .seed = seed};
    return limpid::kernel_shap(*model_, rows.data, background_.rows, completed(options));
  }
  if (arguments_.method == "permutation") {
    const limpid::PermutationShapOptions options{.coalitions = arguments_.coalitions, .seed = seed};
    return limpid::permutation_shap(*model_, rows.data, background_.rows, completed(options));
  }
  if (arguments_.method == "partition") {
    const limpid::PartitionShapOptions options{.coalitions = arguments_.coalitions};
    return limpid::partition_shap(*model_, rows.data, background_.rows, completed(options));
  }
  return limpid::exact_shap(*model_, rows.data, background_.rows, completed(limpid::ExactShapOptions{}));
}

limpid::ShapInteractions ShapMethod::interactions(const Rows& rows) const {
  if (trees_) return trees_->interactions(rows.data, {.execution = rows.execution});
  return limpid::exact_interactions(
      *model_, rows.data, background_.rows,
      {.masking = {.weights = background_.weights}, .schema = job_.schema(), .execution = rows.execution});
}

}  // namespace explain

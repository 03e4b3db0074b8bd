#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/shap/sources.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/members.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/linear_shap.hpp>

namespace limpid {
namespace detail::shap {

/// Where an explainer's values come from.
enum class Source { trees, terms, members, predictions };

/// Returns whether TreeSHAP can give values that add up to the model's predictions.
[[nodiscard]] inline bool tree_shap_explains(const ModelDescription& model) {
  return trees::trees_for(trees::FastPath::terms, model) != nullptr && (is_plain_sum(model) || has_carried_link(model));
}

/// `model` predicts what is to be explained, but for any logarithm of odds that `scale` asks for. Values that
/// are carried through a link are approximate, so a caller who gives coalitions gets an estimate instead.
[[nodiscard]] inline Source source_for(const ModelDescription& model, Scale scale, Index coalitions) {
  if (scale == Scale::logit || (coalitions > 0 && has_carried_link(model))) return Source::predictions;
  if (tree_shap_explains(model)) return Source::trees;
  return model.additive || has_linked_terms(model) ? Source::terms : Source::predictions;
}

/// Returns the models that `model` is the mean of if TreeSHAP can explain the prediction of each, and otherwise none.
LIMPID_DEFERRED
[[nodiscard]] List<ModelRef> members_with_trees(const ModelDescription& model) {
  List<ModelRef> members = trees::members_of(model);
  const auto suits = [](const ModelRef& member) { return tree_shap_explains(member.description()); };
  if (!std::all_of(members.begin(), members.end(), suits)) members.clear();
  return members;
}

/// The values of a mean are the mean of its members' values.
LIMPID_DEFERRED
struct MeanOfTrees {
  List<TreeShap> members;
  OutputMeaning meaning;  ///< This is that of the mean, which may say more than its members do.

  [[nodiscard]] ShapValues explain(const DataView& data, const ExplainOptions& options) const {
    const auto of_member = [&](Index m) {
      return members[m].explain(
          data, {.execution = nth_stage(options.execution, m, members.size()), .is_only_call = options.is_only_call});
    };
    ShapValues mean = of_member(0);
    for (Index m = 1; m < members.size(); ++m) {
      const ShapValues own = of_member(m);
      mean.values += own.values;
      for (Index k = 0; k < mean.outputs(); ++k) mean.base_values[k] += own.base_values[k];
    }
    const auto count = static_cast<double>(members.size());
    mean.values /= count;
    for (double& base : mean.base_values) base /= count;
    mean.about.meaning = meaning;
    std::erase_if(mean.about.settings, [](const Setting& setting) { return setting.name == "strata"; });
    mean.about.settings.emplace_back("models averaged", members.size());
    return mean;
  }
};

}  // namespace detail::shap

LIMPID_ENTRY
void Explainer::prepare(const ModelRef& model, const DataView& background, const ExplainerOptions& options) {
  using detail::shap::Source;
  const char* const function = "Explainer";
  const ModelDescription& facts = model.description();
  if (facts.features > 0) detail::require_columns(function, "background", background, facts.features);
  const Scale scale = options.scale.value_or(has_margin(facts) ? Scale::margin : Scale::prediction);
  detail::refuse_option(function, scale == Scale::loss, "scale = Scale::loss", "without labels; call loss_shap");
  const ModelRef subject = scale == Scale::margin ? detail::trees::margin_model(function, model) : model;
  const bool may_use_members = scale == Scale::prediction && options.coalitions == 0;
  const List<ModelRef> members = may_use_members ? detail::shap::members_with_trees(facts) : List<ModelRef>();
  const Source source =
      members.empty() ? detail::shap::source_for(subject.description(), scale, options.coalitions) : Source::members;
  asks_for_predictions_ = source == Source::predictions;
  detail::require_at_least(function, "coalitions", options.coalitions, 0);
  detail::refuse_option(function, options.coalitions > 0 && !asks_for_predictions_, "coalitions",
                        "to a model whose values are exact");

  const bool is_costly = asks_for_predictions_ || source == Source::members;
  const Index sample = options.sample == 0 && is_costly ? default_sample : options.sample;
  const detail::games::BackgroundRows used = detail::games::own_copy(detail::games::choose_background(
      function, background, {.weights = options.weights, .sample = sample}, options.seed));
  draws_ = sample > 0 || asks_for_predictions_;
  const auto keep = [&](const auto& exact) {
    explain_ = [exact, seed = used.seed](const DataView& data, const ExplainOptions& call) {
      ShapValues values = exact.explain(data, call);
      values.about.seed = seed;
      return values;
    };
  };
  if (source == Source::trees) {
    return keep(TreeShap(model, used.table, {.scale = scale, .weights = used.shares, .schema = options.schema}));
  }
  if (source == Source::members) {
    detail::trees::require_members_agree(function, detail::Access::inside(model), members, used.table);
    const TreeShapOptions each{.scale = scale, .weights = used.shares, .schema = options.schema};
    detail::shap::MeanOfTrees<> mean{.members = {}, .meaning = facts.meaning()};
    for (const ModelRef& member : members) mean.members.emplace_back(member, used.table, each);
    return keep(mean);
  }
  if (source == Source::terms) {
    LinearShapOptions closed{.scale = scale, .schema = options.schema};
    closed.masking.weights = used.shares;
    return keep(LinearShap(model, used.table, closed));
  }

  ShapOptions settled{
      .coalitions = detail::shap::coalitions_for(options.coalitions, default_coalitions, background.cols()),
      .scale = scale,
      .seed = options.seed,
      .schema = options.schema};
  explain_ = [model, used, settled](const DataView& data, const ExplainOptions& call) {
    ShapOptions own = settled;
    own.masking.weights = used.shares;
    own.execution = call.execution;
    ShapValues values = shap_values(model, data, used.table, own);
    if (used.seed) values.about.seed = used.seed;
    return values;
  };
}

}  // namespace limpid

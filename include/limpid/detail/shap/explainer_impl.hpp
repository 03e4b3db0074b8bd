#pragma once
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/shap/explainer.hpp>
#include <limpid/shap/linear_shap.hpp>

namespace limpid {
namespace detail::shap {

/// Where an explainer's values come from.
enum class Source { trees, terms, predictions };

/// `model` predicts what is to be explained, but for any logarithm of odds that `scale` asks for.
[[nodiscard]] inline Source source_for(const ModelDescription& model, Scale scale) {
  if (scale == Scale::logit) return Source::predictions;
  if (trees::trees_for(trees::FastPath::terms, model) != nullptr) return Source::trees;
  return model.additive ? Source::terms : Source::predictions;
}

}  // namespace detail::shap

LIMPID_ENTRY
void Explainer::prepare(const ModelRef& model, const DataView& background, const ExplainerOptions& options) {
  using detail::shap::Source;
  const char* const function = "Explainer";
  const ModelDescription& facts = model.description();
  if (facts.features > 0) detail::require_columns(function, "background", background, facts.features);
  const Scale scale = options.scale.value_or(has_margin(facts) ? Scale::margin : Scale::prediction);
  const ModelRef subject = scale == Scale::margin ? detail::trees::margin_model(function, model) : model;
  const Source source = detail::shap::source_for(subject.description(), scale);
  asks_for_predictions_ = source == Source::predictions;
  detail::require_at_least(function, "coalitions", options.coalitions, 0);
  detail::refuse_option(function, options.coalitions > 0 && !asks_for_predictions_, "coalitions",
                        "to a model whose values are exact");

  const Index sample = options.sample == 0 && asks_for_predictions_ ? default_sample : options.sample;
  const detail::games::BackgroundRows used = detail::games::own_copy(detail::games::choose_background(
      function, background, {.weights = options.weights, .sample = sample}, options.seed));
  const auto keep = [&](const auto& exact) {
    explain_ = [exact, seed = used.seed](const DataView& data, const Execution& execution) {
      ShapValues values = exact.explain(data, {.execution = execution});
      values.about.seed = seed;
      return values;
    };
  };
  if (source == Source::trees) {
    return keep(TreeShap(model, used.table, {.scale = scale, .weights = used.shares, .schema = options.schema}));
  }
  if (source == Source::terms) {
    LinearShapOptions closed{.scale = scale, .schema = options.schema};
    closed.masking.weights = used.shares;
    return keep(LinearShap(model, used.table, closed));
  }

  constexpr Index coalitions_per_column = 8;  // A fit of one value for each column is then well determined.
  ShapOptions settled{.coalitions = options.coalitions, .scale = scale, .seed = options.seed, .schema = options.schema};
  if (settled.coalitions == 0) {
    settled.coalitions = std::max(default_coalitions, coalitions_per_column * background.cols());
  }
  explain_ = [model, used, settled](const DataView& data, const Execution& execution) {
    ShapOptions own = settled;
    own.masking.weights = used.shares;
    own.execution = execution;
    ShapValues values = shap_values(model, data, used.table, own);
    if (used.seed) values.about.seed = used.seed;
    return values;
  };
}

}  // namespace limpid

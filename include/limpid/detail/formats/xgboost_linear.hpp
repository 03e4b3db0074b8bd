#pragma once
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/json/document.hpp>
#include <limpid/detail/trees/normalise.hpp>
#include <limpid/detail/trees/rounding.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/pipeline.hpp>

// Reads XGBoost's linear booster, gblinear. `outline` is what the rest of the file says, as an ensemble without trees.
namespace limpid::detail::formats {

/// The file lists each feature's weights for all outputs, feature after feature, and then the outputs' biases.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] LinearParts read_linear_weights(const json::Document& model, const EnsembleParts& outline) {
  const Index features = outline.features;
  const Index outputs = outline.base.size();
  if (features < 1 || features > trees::max_features) {
    files::malformed("it has ", features, " features, and needs 1 to ", trees::max_features);
  }
  const List<double> weights = model["weights"].numbers((features + 1) * outputs);
  LinearParts parts;
  parts.coefficients.resize(outputs, features);
  // From 3.1 the file has a base score for each output, but this booster adds the first to all (checked up to 3.4).
  parts.intercepts.assign(outputs, outline.base[0]);
  for (Index k = 0; k < outputs; ++k) {
    for (Index j = 0; j < features; ++j) parts.coefficients(k, j) = trees::to_float32(weights[j * outputs + k]);
    parts.intercepts[k] += trees::to_float32(weights[features * outputs + k]);
  }
  parts.link = outline.link;
  parts.meaning = outline.meaning;
  parts.source = outline.source;
  return parts;
}

/// XGBoost adds the terms in float32. Their sizes depend on the row, so this takes each partial sum to be no larger
/// than 1, the intercept and the margin together. Terms that are far larger, and cancel, can exceed it.
LIMPID_DEFERRED
[[nodiscard]] trees::Rounding linear_rounding(const LinearParts& parts) {
  const double relative = static_cast<double>(parts.coefficients.cols() + 2) * trees::float32_roundoff;
  double largest = 0;
  for (const double intercept : parts.intercepts) largest = std::max(largest, std::abs(intercept));
  return trees::rounding_after(parts.link, parts.intercepts.size(), {relative * (1 + largest), relative});
}

/// XGBoost rounds each value to float32, and skips one that is missing or is the `marker`, which is to count it as 0.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] ModelRef read_linear_booster(const json::Document& model, const EnsembleParts& outline,
                                                       double marker) {
  const LinearModel linear(read_linear_weights(model, outline));
  List<ValueMap> maps;
  maps.emplace_back().kind = MapKind::to_float32;
  maps.push_back(ValueMap::impute(0));
  ModelDescription facts;
  if (!std::isnan(marker)) {
    maps.push_back({MapKind::replace, {trees::to_float32(marker), 0}});
    facts.missing_value = marker;
  }
  const trees::Rounding rounding = linear_rounding(linear.parts());
  facts.rounding = rounding.absolute;
  facts.relative_rounding = rounding.relative;

  PipelineSteps steps;
  steps.schema = outline.schema.empty() ? Schema(List<Feature>(outline.features)) : outline.schema;
  steps.source = outline.source;
  List<DerivedColumn>& columns = steps.inputs.emplace_back().columns;
  for (Index j = 0; j < outline.features; ++j) columns.push_back({.sources = {j}, .maps = maps});
  return described(Pipeline(linear, std::move(steps)), facts);
}

}  // namespace limpid::detail::formats

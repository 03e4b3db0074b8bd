#pragma once
#include <limpid/detail/shap/linked_terms.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/shap/linear_shap.hpp>

namespace limpid {

LIMPID_ENTRY
void LinearShap::prepare(const ModelRef& model, const DataView& background, const LinearShapOptions& options) {
  const char* const function = "LinearShap";
  if (options.scale != Scale::margin && options.scale != Scale::prediction)
    detail::fail(function, "the scale must be Scale::margin or Scale::prediction");
  const ModelDescription& facts = model.description();
  const bool takes_margin = options.scale == Scale::margin && has_margin(facts);
  const ModelRef subject = takes_margin ? detail::trees::margin_model(function, model) : model;
  const bool is_linked = !subject.description().additive && detail::shap::has_linked_terms(facts);
  if (!subject.description().additive && !is_linked) {
    if (facts.margin && facts.margin->description().additive) {
      detail::fail(function,
                   "only the model's margin is a sum of terms, and no link without jumps follows it; use "
                   "Scale::margin, or shap_values");
    }
    detail::fail(function, "the model does not describe itself as a sum of one term for each column; use shap_values");
  }
  if (facts.features > 0) detail::require_columns(function, "background", background, facts.features);
  const auto used = detail::games::choose_background(function, background, options.masking, options.seed);
  features_ = background.cols();
  if (is_linked) {
    detail::refuse_option(function, !options.masking.features.empty(), "masking.features",
                          "to the prediction behind a link; use Scale::margin, or shap_values");
    linked_ = std::make_shared<const detail::shap::LinkedTerms<>>(function, model, used, options.schema);
    empty_ = linked_->empty();
    return;
  }
  inside_ = std::make_shared<const detail::shap::CentredTerms<>>(function, subject, used, options.schema,
                                                                 options.masking.features);
  empty_ = inside_->empty();
}

LIMPID_ENTRY
ShapValues LinearShap::explain(DataView data, const ExplainOptions& options) const {
  return linked_ ? linked_->explain(data, options.execution) : inside_->explain(data, options.execution);
}

LIMPID_ENTRY
void LinearShap::explain_row(DataView row, std::span<double> out) const {
  const char* const function = "LinearShap::explain_row";
  detail::require_single_row(function, row, features_);
  if (std::ssize(out) != outputs() * players()) {
    detail::fail(function, "it needs room for ", outputs() * players(), " values, not ", out.size());
  }
  if (linked_) return linked_->explain_row(row, out.data());
  inside_->explain_row(row, out.data());
}

}  // namespace limpid

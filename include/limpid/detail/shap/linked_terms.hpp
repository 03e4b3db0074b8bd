#pragma once
#include <limpid/detail/shap/centred_terms.hpp>
#include <limpid/detail/tree_shap/carrier.hpp>
#include <limpid/models/margin.hpp>

// The values of a sum of terms behind a link, such as a logistic regression's probability. The closed form gives those
// of the margin against each stratum of the background, and tree_shap/carrier.hpp takes them through the link.
namespace limpid::detail::shap {

/// Returns whether the model is a link without jumps, after a margin that is a sum of terms.
[[nodiscard]] inline bool has_linked_terms(const ModelDescription& model) {
  return model.margin && model.margin->description().additive && model.link && tree_shap::is_continuous(*model.link);
}

/// Compares a model with the link of its `margins`, which are those of all the `rows`.
LIMPID_DEFERRED
void require_link_agrees(const char* function, const ModelRef& model, const Link& link, const DataView& rows,
                         const Matrix& margins) {
  const call::ComparedRows compared = call::compared_rows(rows);
  Matrix answers(compared.numbers.size(), margins.cols());
  for (Index i = 0; i < answers.rows(); ++i) answers.row(i) = margins.row(compared.numbers[i]);
  outputs::require_steps_fit(function, link.steps, answers.cols());
  link.apply_to_rows(answers.data(), answers.rows(), answers.cols());
  const Matrix sizes = answers.cwiseAbs();
  call::require_claim_holds(function, Access::inside(model), compared,
                            {.member = "link", .parts = "margin and link", .answers = answers, .sizes = sizes});
}

LIMPID_DEFERRED
class LinkedTerms {
 public:
  /// The model must have linked terms, and all of its features play. Neither it nor the background is kept.
  LinkedTerms(const char* function, const ModelRef& model, const games::BackgroundRows& background,
              const Schema& schema)
      : function_(function), link_(*model.description().link) {
    const ModelRef margin = trees::margin_model(function, model);
    const games::BackgroundRows used = games::own_copy(background);
    const Matrix margins = call::ModelCalls<>(function, margin, used.table, schema).predict_all(used.table, {});
    require_link_agrees(function, model, link_, used.table, margins);
    const auto strata =
        std::make_shared<const List<tree_shap::Stratum>>(tree_shap::Stratifier<>(margins, used.shares).strata(link_));
    for (const tree_shap::Stratum& stratum : *strata) {
      const games::BackgroundRows own{.table = used.table, .rows = stratum.rows, .shares = stratum.weights};
      by_stratum_.push_back(std::make_unique<const CentredTerms<>>(function, margin, own, schema, FeatureList()));
    }
    empty_.players = by_stratum_[0]->empty().players;
    empty_.base_values = tree_shap::mean_predictions(*strata);
    empty_.about = call::extended(call::about_model(model.description()), "Linear SHAP",
                                  {{"background rows", used.rows.size()}}, used.seed, /*model_rows=*/0);
    empty_.about.outputs = empty_.outputs();
    tree_shap::record_strata(empty_.about, strata->size());
    carrier_.emplace(strata, tree_shap::prediction_shape(link_, empty_.outputs(), empty_.features()));
  }

  [[nodiscard]] Index features() const { return by_stratum_[0]->features(); }

  /// Returns a result without rows.
  [[nodiscard]] const ShapValues& empty() const { return empty_; }

  [[nodiscard]] ShapValues explain(const DataView& data, const Execution& execution) const {
    require_columns(function_, "data", data, features());
    ShapValues shap = empty_;
    shap.values.resize(data.rows(), shap.outputs() * shap.features());
    carrier_->carry(
        data.rows(), shap.values.data(), execution,
        [&](Index s, double* values, const Execution& part) { by_stratum_[s]->write_batch(data, values, part); },
        [&](Index /*row*/) { return tree_shap::Prediction{link_}; });
    return shap;
  }

  void explain_row(const DataView& row, double* values) const {
    const auto explain = [&](Index s, double* of_margin) { by_stratum_[s]->explain_row(row, of_margin); };
    carrier_->carry_row(values, explain, tree_shap::Prediction{link_});
  }

 private:
  const char* function_;
  Link link_;
  List<std::unique_ptr<const CentredTerms<>>> by_stratum_;
  std::optional<tree_shap::Carrier<>> carrier_;
  ShapValues empty_;
};

}  // namespace limpid::detail::shap

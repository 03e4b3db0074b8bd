#pragma once
#include <limpid/detail/shap/row_losses.hpp>
#include <limpid/detail/shap/sources.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/shap/loss.hpp>

// The three ways to a loss's values: from two explanations of the prediction, from strata, and by predicting.
namespace limpid::detail::shap {

LIMPID_DEFERRED
class LossExplanation {
 public:
  static constexpr const char* function = "loss_shap";

  /// The arguments must outlive it.
  LossExplanation(const ModelRef& model, const DataView& data, const Labels& labels, const DataView& background,
                  const LossShapOptions& options)
      : model_(model),
        data_(data),
        options_(options),
        calls_(function, model, data, options.schema),
        used_(chosen(background, options.sample)),
        typical_(predictions_for(used_.table)),
        losses_(function, model.description(), typical_, data.rows(), labels, options.loss) {}

  /// `background` is the constructor's.
  [[nodiscard]] ShapValues run(const DataView& background) {
    const ModelDescription& facts = model_.description();
    const Link* const link = trees::link_of(facts);
    const bool is_squared = losses_.kind == Loss::squared_error;
    const bool may_be_quick = options_.coalitions == 0 && facts.scale == Scale::prediction;
    if (may_be_quick && is_squared && is_plain_sum(facts)) return finished(by_two_ends());
    // A forest's probability is no smooth function of a margin, and its logarithm is too steep near 0 to be carried.
    if (may_be_quick && has_carried_link(facts) && (is_squared || outputs::gives_probabilities(*link))) {
      return finished(by_strata(*link));
    }
    if (options_.sample == 0) {
      used_ = chosen(background, Explainer::default_sample);
      typical_ = predictions_for(used_.table);
    }
    return finished(by_predicting());
  }

 private:
  [[nodiscard]] games::BackgroundRows chosen(const DataView& background, Index sample) const {
    require_columns(function, "background", background, data_.cols());
    return games::own_copy(
        games::choose_background(function, background, {.weights = options_.weights, .sample = sample}, options_.seed));
  }

  [[nodiscard]] Matrix predictions_for(const DataView& rows) const {
    return calls_.predict_all(rows, without_progress(options_.execution));
  }

  /// Returns the exact values of a sum of trees or of terms, against weighted rows.
  [[nodiscard]] ShapValues values_of(const ModelRef& sum, const DataView& rows, const List<double>& weights,
                                     const Execution& execution) const {
    const Explainer explainer(sum, rows, {.scale = Scale::prediction, .weights = weights, .schema = options_.schema});
    return explainer.explain(data_, {.execution = execution, .is_only_call = true});
  }

  /// Between a background row's prediction b and the case's p, the squared error has the mean slope p + b - 2 label.
  /// That is linear in b, so two sets of weights stand for all rows: one leans to the lowest b and one to the highest.
  /// For a sum of terms the result is exact.
  [[nodiscard]] ShapValues by_two_ends() const {
    const std::array ends{typical_.minCoeff(), typical_.maxCoeff()};
    const Index count = ends[0] < ends[1] ? 2 : 1;
    ShapValues shap;
    Matrix sums;
    for (Index e = 0; e < count; ++e) {
      const double end = ends[static_cast<std::size_t>(e)];
      List<double> weights = used_.shares;
      for (Index i = 0; count == 2 && i < weights.size(); ++i) {
        weights[i] *= 1 - std::abs(typical_(i, 0) - end) / (ends[1] - ends[0]);
      }
      const double share = std::accumulate(weights.begin(), weights.end(), 0.0);
      shap = values_of(model_, used_.table, weights, nth_stage(options_.execution, e, count));
      if (e == 0) sums = Matrix::Zero(shap.rows(), shap.features());
      for (Index row = 0; row < shap.rows(); ++row) {
        const double prediction = shap.base_value() + shap.values.row(row).sum();
        sums.row(row) += share * (prediction + end - 2 * losses_.labels[row]) * shap.values.row(row);
      }
    }
    shap.values = std::move(sums);
    if (!model_.description().additive) tree_shap::record_strata(shap.about, count);
    return shap;
  }

  [[nodiscard]] ShapValues by_strata(const Link& link) const {
    const ModelRef margin = trees::margin_model(function, model_);
    const Matrix margins = call::ModelCalls<>(function, margin, used_.table, options_.schema).predict_all(used_.table);
    require_link_agrees(function, model_, link, used_.table, margins);
    const auto strata =
        std::make_shared<const List<tree_shap::Stratum>>(tree_shap::Stratifier<>(margins, used_.shares).strata(link));
    List<MeanLoss<>> means;
    for (const tree_shap::Stratum& stratum : *strata) {
      means.emplace_back(losses_, typical_, stratum.rows, stratum.weights);
    }
    const Index players = Players::grouped(calls_.schema(), data_.cols()).size();
    const tree_shap::Carrier<> carrier(
        strata, {.outputs = margins.cols(), .results = 1, .players = players, .is_mixing = true});
    ShapValues shap;
    const auto explain = [&](Index s, double* values, const Execution& execution) {
      shap = values_of(margin, used_.table.gather((*strata)[s].rows), (*strata)[s].weights, execution);
      std::copy_n(shap.values.data(), shap.values.size(), values);
    };
    const auto outcome_of = [&](Index row) { return LossOutcome<>{link, losses_, means, losses_.labels[row]}; };
    Matrix values(data_.rows(), players);
    carrier.carry(data_.rows(), values.data(), options_.execution, explain, outcome_of);
    shap.values = std::move(values);
    tree_shap::record_strata(shap.about, strata->size());
    return shap;
  }

  /// Each row's label makes a model of its own, whose answer is the loss.
  [[nodiscard]] ShapValues by_predicting() const {
    ModelDescription facts = call::inherited_facts(model_.description());
    facts.reads = model_.description().reads;
    ShapOptions each{.coalitions = coalitions_for(options_.coalitions, Explainer::default_coalitions, data_.cols()),
                     .seed = options_.seed,
                     .schema = options_.schema};
    each.masking.weights = used_.shares;
    ShapValues all;
    for (Index row = 0; row < data_.rows(); ++row) {
      const auto loss = [&](const Matrix& rows) {
        Matrix predictions;
        calls_.predict(rows, predictions);
        Matrix answers(rows.rows(), 1);
        for (Index i = 0; i < rows.rows(); ++i) answers(i, 0) = losses_.of(&predictions(i, 0), losses_.labels[row]);
        return answers;
      };
      each.execution = nth_stage(options_.execution, row, data_.rows());
      each.execution.first_row = options_.execution.first_row + row;
      const ShapValues own = shap_values(described(loss, facts), data_.gather(List<Index>{row}), used_.table, each);
      if (row == 0) {
        all = own;
        all.values.resize(data_.rows(), own.features());
        if (own.standard_errors.size() > 0) all.standard_errors.resize(data_.rows(), own.features());
      } else {
        all.about.model_rows += own.about.model_rows;
      }
      all.values.row(row) = own.values;
      if (own.standard_errors.size() > 0) all.standard_errors.row(row) = own.standard_errors;
    }
    return all;
  }

  /// Gives the values their starts, and says what they are.
  [[nodiscard]] ShapValues finished(ShapValues shap) const {
    const MeanLoss<> mean(losses_, typical_, used_.rows, used_.shares);
    shap.row_base_values.resize(data_.rows(), 1);
    for (Index row = 0; row < data_.rows(); ++row) shap.row_base_values(row, 0) = mean.under(losses_.labels[row]);
    shap.base_values = {shap.row_base_values.mean()};
    About& about = shap.about;
    about.scale = Scale::loss;
    about.meaning = {};
    about.outputs = 1;
    if (used_.seed) about.seed = used_.seed;
    for (Setting& setting : about.settings) {
      if (setting.name == "background rows") setting = {setting.name, used_.rows.size()};
    }
    about.settings.insert(about.settings.begin(), Setting("loss", losses_.name()));
    return shap;
  }

  const ModelRef& model_;
  const DataView& data_;
  const LossShapOptions& options_;
  call::ModelCalls<> calls_;
  games::BackgroundRows used_;
  Matrix typical_;  // The predictions for the rows that are used.
  RowLosses<> losses_;
};

LIMPID_ENTRY
ShapValues of_loss(const ModelRef& model, const DataView& data, const Labels& labels, const DataView& background,
                   const LossShapOptions& options) {
  const char* const function = LossExplanation<>::function;
  require_at_least(function, "coalitions", options.coalitions, 0);
  require_other_background(function, data, background, BackgroundUse::baseline);
  return LossExplanation<>(model, data, labels, background, options).run(background);
}

}  // namespace limpid::detail::shap

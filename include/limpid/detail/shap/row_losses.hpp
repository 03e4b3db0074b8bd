#pragma once
#include <limpid/core/description.hpp>
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/scoring/class_labels.hpp>
#include <limpid/detail/scoring/formulas.hpp>
#include <limpid/detail/tree_shap/strata.hpp>
#include <limpid/shap/loss_kind.hpp>

// Settles which loss a model has and what the labels mean to it, and works out its mean over background rows.
namespace limpid::detail::shap {

/// A loss, with each row's label: the position of its class, or its amount.
LIMPID_DEFERRED
struct RowLosses {
  /// `typical` are the model's predictions for the background.
  RowLosses(const char* function, const ModelDescription& model, const Matrix& typical, Index rows, const Labels& given,
            Loss asked)
      : kind(asked), outputs(typical.cols()) {
    const OutputRules rules(model.meaning(), typical, function);
    const OutputMeaning meaning = rules.meaning();
    if (kind == Loss::automatic && !rules.classifies() && meaning.task != Task::regression) {
      fail(function, "the model is not known to be a classifier or a regression; describe its `task`, or give `loss`");
    }
    if (kind == Loss::automatic) kind = rules.classifies() ? Loss::log_loss : Loss::squared_error;
    const scoring::CountedRows<> counted(function, rows, given, {}, {});
    if (kind == Loss::squared_error) {
      if (outputs > 1) fail(function, "the squared error needs a model with one output, not ", outputs);
      if (!rules.classifies() && counted.has_words()) fail(function, "the squared error needs labels that are numbers");
    } else if (meaning.unit != OutputUnit::probability || (outputs > 1 && !rules.are_rivals())) {
      fail(function, "the log loss needs the probability of one class, or of each of several rivals; pass a model ",
           "that predicts those, and describe its `unit`");
    }
    // A model that only looks like a classifier may have amounts as its labels.
    const bool has_classes =
        kind == Loss::log_loss || counted.has_words() || OutputRules(model.meaning(), outputs).classifies();
    labels = has_classes ? class_positions(function, counted, meaning.classes) : counted.labels;
  }

  [[nodiscard]] const char* name() const { return kind == Loss::log_loss ? "log loss" : "squared error"; }

  /// Returns the loss of one row's predictions.
  [[nodiscard]] double of(const double* predictions, double label) const {
    if (kind == Loss::squared_error) return (*predictions - label) * (*predictions - label);
    return scoring::surprise(label, predictions, outputs);
  }

  Loss kind;
  Index outputs;
  List<double> labels;

 private:
  [[nodiscard]] List<double> class_positions(const char* function, const scoring::CountedRows<>& rows,
                                             const List<std::string>& classes) const {
    if (!classes.empty()) return scoring::by_row(rows, scoring::match_named(function, rows, classes).positions);
    const Index count = std::max<Index>(2, outputs);
    return scoring::by_row(rows, scoring::match_nameless(function, rows, count, /*counts_from_zero=*/false).positions);
  }
};

/// The mean loss of some background rows under any label, at a cost that does not depend on their number.
LIMPID_DEFERRED
class MeanLoss {
 public:
  /// `rows` are those of `predictions` that count, and their `weights` sum to 1.
  MeanLoss(const RowLosses<>& losses, const Matrix& predictions, const List<Index>& rows, const List<double>& weights) {
    const auto mean_under = [&](double label) {
      double mean = 0;
      for (Index i = 0; i < rows.size(); ++i) mean += weights[i] * losses.of(&predictions(rows[i], 0), label);
      return mean;
    };
    if (losses.kind == Loss::log_loss) {
      const Index classes = std::max<Index>(2, losses.outputs);
      for (Index label = 0; label < classes; ++label) by_class_.push_back(mean_under(static_cast<double>(label)));
      return;
    }
    for (Index i = 0; i < rows.size(); ++i) centre_ += weights[i] * predictions(rows[i], 0);
    variance_ = mean_under(centre_);
  }

  [[nodiscard]] double under(double label) const {
    return by_class_.empty() ? variance_ + (centre_ - label) * (centre_ - label) : by_class_[static_cast<Index>(label)];
  }

 private:
  List<double> by_class_;  // The log loss has this,
  double centre_ = 0;      // and the squared error the mean and the variance of the predictions.
  double variance_ = 0;
};

/// The outcome, in the sense of tree_shap/carrier.hpp, that is one row's loss.
LIMPID_DEFERRED
struct LossOutcome {
  const Link& link;
  const RowLosses<>& losses;
  const List<MeanLoss<>>& by_stratum;
  double label;

  void apply(double* margins, Index count, Index outputs) const {
    link.apply_to_rows(margins, count, outputs);
    for (Index row = 0; row < count; ++row) margins[row * outputs] = losses.of(margins + row * outputs, label);
  }

  [[nodiscard]] double mean(const List<tree_shap::Stratum>& /*strata*/, Index s, Index /*result*/) const {
    return by_stratum[s].under(label);
  }
};

}  // namespace limpid::detail::shap

#pragma once
#include <algorithm>
#include <cassert>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numeric>

// The built-in metrics, one function each. global/metrics.hpp defines what they measure.
//
// Permutation importance scores the same labels against many sets of predictions. So metrics_impl.hpp checks the labels
// and weights once and picks the formula, and a formula checks only what depends on the predictions.
namespace limpid::detail::scoring {

/// What a formula scores. There is at least one row, each has a label, predictions and a weight, and the weights sum
/// to 1. For a metric of classes, the labels are whole numbers from 0.
struct ScoredRows {
  const List<double>& labels;
  const Matrix& predictions;
  const List<double>& weights;

  [[nodiscard]] Index outputs() const { return predictions.cols(); }
  [[nodiscard]] double largest_label() const { return *std::max_element(labels.begin(), labels.end()); }
  [[nodiscard]] Row all_predictions() const { return {predictions.data(), predictions.data() + predictions.size()}; }

  /// Returns the weighted mean of `loss(label, outputs)`, where `outputs` points at that row's predictions.
  template <class Loss>
  [[nodiscard]] double mean_of(const Loss& loss) const {
    assert(predictions.rows() == labels.size() && weights.size() == labels.size());
    double total = 0;
    for (Index row = 0; row < labels.size(); ++row) {
      total += weights[row] * loss(labels[row], predictions.data() + row * outputs());
    }
    return total;
  }
};

/// A single output serves two classes, and otherwise every class needs its own.
LIMPID_DEFERRED
void require_output_per_class(const char* metric, const ScoredRows& rows) {
  const Index classes = std::max<Index>(2, rows.outputs());
  if (const double label = rows.largest_label(); label >= static_cast<double>(classes)) {
    fail(metric, "there is a label ", label, " but the model has ", rows.outputs(),
         " outputs; classes count from 0, in the model's order");
  }
}

LIMPID_DEFERRED
void require_probabilities(const char* metric, const ScoredRows& rows) {
  constexpr double rounding = 1e-9;  // A sum or mean of probabilities may leave [0, 1] by a little.
  for (const double prediction : rows.all_predictions()) {
    if (!(prediction >= -rounding && prediction <= 1 + rounding)) {
      fail(metric, "the prediction ", prediction, " is not a probability; for raw scores use auc");
    }
  }
}

LIMPID_DEFERRED
void require_one_output(const char* metric, const ScoredRows& rows) {
  if (rows.outputs() != 1) {
    fail(metric, "the model has ", rows.outputs(), " outputs; choose one with the option `output`");
  }
}

/// Returns whether the model answers with the class itself, which only a third class tells apart from a probability.
LIMPID_DEFERRED
[[nodiscard]] bool predicts_class_numbers(const ScoredRows& rows) {
  if (rows.outputs() != 1 || rows.largest_label() <= 1) return false;
  const Row predictions = rows.all_predictions();
  return std::all_of(predictions.begin(), predictions.end(), [](double x) { return x == std::trunc(x); });
}

LIMPID_DEFERRED
[[nodiscard]] double accuracy(const ScoredRows& rows) {
  const auto share_right = [&](const auto& class_of) {
    return rows.mean_of([&](double label, const double* p) { return static_cast<double>(class_of(p) == label); });
  };
  if (predicts_class_numbers(rows)) return share_right([](const double* p) { return *p; });
  require_output_per_class("accuracy", rows);
  if (const Index outputs = rows.outputs(); outputs > 1) {
    return share_right([&](const double* p) { return static_cast<double>(std::max_element(p, p + outputs) - p); });
  }
  require_probabilities("accuracy", rows);
  return share_right([](const double* p) { return static_cast<double>(*p > 0.5); });
}

/// Returns the chance that, by this output, a row of the class `positive` outscores one outside it, with ties as a
/// half. It is NaN if either kind of row is absent.
LIMPID_DEFERRED
[[nodiscard]] double auc_of_class(const ScoredRows& rows, Index output, double positive) {
  struct Ranked {
    double score;
    double signed_weight;  // The sign tells the class, so that the sort moves only two numbers for each row.
  };
  List<Ranked> ranked(rows.labels.size());
  for (Index i = 0; i < ranked.size(); ++i) {
    ranked[i] = {.score = rows.predictions.data()[i * rows.outputs() + output],
                 .signed_weight = rows.labels[i] == positive ? rows.weights[i] : -rows.weights[i]};
  }
  math::sort_by(ranked, [](const Ranked& row) { return row.score; });

  // Each run of equal scores beats all the negative rows before it, and half of its own.
  double positives = 0;
  double negatives = 0;
  double wins = 0;
  for (Index first = 0, last = 0; first < ranked.size(); first = last) {
    double tied_positives = 0;
    double tied_negatives = 0;
    do {
      tied_positives += std::max(ranked[last].signed_weight, 0.0);
      tied_negatives += std::max(-ranked[last].signed_weight, 0.0);
      ++last;
    } while (last < ranked.size() && ranked[last].score == ranked[first].score);
    wins += tied_positives * (negatives + tied_negatives / 2);
    positives += tied_positives;
    negatives += tied_negatives;
  }
  return wins / (positives * negatives);
}

LIMPID_DEFERRED
[[nodiscard]] double auc(const ScoredRows& rows) {
  require_output_per_class("auc", rows);
  if (rows.outputs() == 1) return auc_of_class(rows, /*output=*/0, /*positive=*/1);
  List<double> per_class;
  for (Index k = 0; k < rows.outputs(); ++k) per_class.push_back(auc_of_class(rows, k, static_cast<double>(k)));
  return math::mean(math::finite_values(per_class));
}

LIMPID_DEFERRED
[[nodiscard]] double log_loss(const ScoredRows& rows) {
  require_output_per_class("log_loss", rows);
  require_probabilities("log_loss", rows);
  const auto probability_of = [outputs = rows.outputs()](double label, const double* p) {
    if (outputs > 1) return p[static_cast<Index>(label)];
    return label == 1 ? *p : 1 - *p;
  };
  return rows.mean_of([&](double label, const double* p) {
    return -std::log(std::max(probability_of(label, p), std::numeric_limits<double>::epsilon()));
  });
}

LIMPID_DEFERRED
[[nodiscard]] double brier(const ScoredRows& rows) {
  require_output_per_class("brier", rows);
  require_probabilities("brier", rows);
  return rows.mean_of([outputs = rows.outputs()](double label, const double* p) {
    if (outputs <= 2) return math::square(p[outputs - 1] - label);
    double total = 0;
    for (Index k = 0; k < outputs; ++k) {
      const bool is_true_class = static_cast<double>(k) == label;
      total += math::square(p[k] - static_cast<double>(is_true_class));
    }
    return total;
  });
}

LIMPID_DEFERRED
[[nodiscard]] double mse(const ScoredRows& rows) {
  require_one_output("mse", rows);
  return rows.mean_of([](double label, const double* p) { return math::square(*p - label); });
}

LIMPID_DEFERRED
[[nodiscard]] double mae(const ScoredRows& rows) {
  require_one_output("mae", rows);
  return rows.mean_of([](double label, const double* p) { return std::abs(*p - label); });
}

LIMPID_DEFERRED
[[nodiscard]] double r2(const ScoredRows& rows) {
  require_one_output("r2", rows);
  const double centre = std::inner_product(rows.labels.begin(), rows.labels.end(), rows.weights.begin(), 0.0);
  const double variance = rows.mean_of([&](double label, const double* /*p*/) { return math::square(label - centre); });
  return 1 - mse(rows) / variance;
}

}  // namespace limpid::detail::scoring

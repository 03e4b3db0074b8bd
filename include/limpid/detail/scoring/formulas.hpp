#pragma once
#include <algorithm>
#include <cassert>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <numeric>

// The metrics of classes and of amounts, one function each. scorer.hpp has matched their labels to the outputs, so a
// formula checks only what depends on the predictions.
namespace limpid::detail::scoring {

/// What a formula scores. There is at least one row, each has a label, predictions and a weight, and the weights sum
/// to 1. For a metric of classes, each label is the position of a class that the outputs cover.
struct ScoredRows {
  const List<double>& labels;
  const Matrix& predictions;
  const List<double>& weights;

  [[nodiscard]] Index outputs() const { return predictions.cols(); }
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

LIMPID_DEFERRED
void require_probabilities(const char* metric, const ScoredRows& rows) {
  constexpr double rounding = 1e-6;  // A sum of probabilities in float32 may leave [0, 1] by a little.
  for (const double prediction : rows.all_predictions()) {
    if (!(prediction >= -rounding && prediction <= 1 + rounding)) {
      fail(metric, "the prediction ", prediction, " is not a probability; describe the model's unit, or use auc");
    }
  }
}

/// With a `cutoff`, the last output decides between two classes. Without one, a single output is the class itself, and
/// of several the largest wins.
LIMPID_DEFERRED
[[nodiscard]] double accuracy(const ScoredRows& rows, std::optional<double> cutoff) {
  const auto share_right = [&](const auto& class_of) {
    return rows.mean_of([&](double label, const double* p) { return static_cast<double>(class_of(p) == label); });
  };
  const Index outputs = rows.outputs();
  if (cutoff) {
    return share_right([&, above = *cutoff](const double* p) { return static_cast<double>(p[outputs - 1] > above); });
  }
  if (outputs == 1) return share_right([](const double* p) { return *p; });
  return share_right([&](const double* p) { return static_cast<double>(std::max_element(p, p + outputs) - p); });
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
  if (rows.outputs() == 1) return auc_of_class(rows, /*output=*/0, /*positive=*/1);
  List<double> per_class;
  for (Index k = 0; k < rows.outputs(); ++k) per_class.push_back(auc_of_class(rows, k, static_cast<double>(k)));
  return math::mean(math::finite_values(per_class));
}

/// Returns one row's log loss, given the position of its class. A single probability is that of class 1.
[[nodiscard]] inline double surprise(double label, const double* p, Index outputs) {
  const double of_single = label == 1 ? *p : 1 - *p;
  const double probability = outputs > 1 ? p[static_cast<Index>(label)] : of_single;
  return -std::log(std::max(probability, std::numeric_limits<double>::epsilon()));
}

LIMPID_DEFERRED
[[nodiscard]] double log_loss(const ScoredRows& rows) {
  require_probabilities("log_loss", rows);
  return rows.mean_of(
      [outputs = rows.outputs()](double label, const double* p) { return surprise(label, p, outputs); });
}

LIMPID_DEFERRED
[[nodiscard]] double brier(const ScoredRows& rows) {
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
  return rows.mean_of([](double label, const double* p) { return math::square(*p - label); });
}

LIMPID_DEFERRED
[[nodiscard]] double mae(const ScoredRows& rows) {
  return rows.mean_of([](double label, const double* p) { return std::abs(*p - label); });
}

LIMPID_DEFERRED
[[nodiscard]] double r2(const ScoredRows& rows) {
  const double centre = std::inner_product(rows.labels.begin(), rows.labels.end(), rows.weights.begin(), 0.0);
  const double variance = rows.mean_of([&](double label, const double* /*p*/) { return math::square(label - centre); });
  return 1 - mse(rows) / variance;
}

}  // namespace limpid::detail::scoring

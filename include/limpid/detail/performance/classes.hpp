#pragma once
#include <limpid/detail/performance/ranked_rows.hpp>

// The figures of one class against the rest. ranked_rows.hpp says how the engine works.
namespace limpid::detail::performance {

/// The weights of some rows that have the class, and of some that lack it.
struct Sides {
  double positives = 0;
  double others = 0;

  Sides& add(RankedRows rows) {
    for (const RankedRow& row : rows) {
      positives += row.outcome * row.weight;
      others += (1 - row.outcome) * row.weight;
    }
    return *this;
  }
};

/// Returns the point of the ROC curve at each distinct score, from the highest down, after the point (0, 0).
LIMPID_DEFERRED
[[nodiscard]] List<OutputPerformance::RocPoint> whole_roc(RankedRows rows, const Sides& all) {
  List<OutputPerformance::RocPoint> points;
  points.reserve(std::ssize(rows) + 1);
  for (Sides below; !rows.empty(); below.add(take_ties(rows))) {
    points.push_back({.threshold = rows.front().score,
                      .false_positive_rate = 1 - below.others / all.others,
                      .true_positive_rate = 1 - below.positives / all.positives});
  }
  points.emplace_back();
  std::reverse(points.begin(), points.end());
  return points;
}

/// Adds the average precisions, as sums over the steps of recall, which is scikit-learn's definition.
LIMPID_DEFERRED
void add_average_precisions(OutputPerformance::Separation& figures, const List<OutputPerformance::RocPoint>& roc,
                            const Sides& all) {
  const auto term = [](double step, double right, double wrong) {
    return step > 0 ? step * right / (right + wrong) : 0;
  };
  figures.average_precision = 0;
  figures.average_precision_of_others = 0;
  for (Index i = 1; i < roc.size(); ++i) {
    const OutputPerformance::RocPoint& before = roc[i - 1];
    const OutputPerformance::RocPoint& after = roc[i];
    figures.average_precision += term(after.true_positive_rate - before.true_positive_rate,
                                      after.true_positive_rate * all.positives, after.false_positive_rate * all.others);
    figures.average_precision_of_others +=
        term(after.false_positive_rate - before.false_positive_rate, (1 - before.false_positive_rate) * all.others,
             (1 - before.true_positive_rate) * all.positives);
  }
}

/// The rows must have both sides.
LIMPID_DEFERRED
[[nodiscard]] OutputPerformance::Separation separation_of(RankedRows rows, const Interval& auc) {
  constexpr double least_step = 0.01;  // The two rates together rise by 2, so this keeps at most 200 points.
  const Sides all = Sides().add(rows);
  const List<OutputPerformance::RocPoint> roc = whole_roc(rows, all);
  const auto gap = [&](Index i) { return std::abs(roc[i].true_positive_rate - roc[i].false_positive_rate); };
  const auto advance = [&](Index i) { return roc[i].true_positive_rate + roc[i].false_positive_rate; };
  Index widest = 1;
  for (Index i = 2; i < roc.size(); ++i) widest = gap(i) > gap(widest) ? i : widest;

  OutputPerformance::Separation figures{
      .auc = auc, .gini = 2 * auc.value - 1, .ks = gap(widest), .ks_threshold = roc[widest].threshold};
  add_average_precisions(figures, roc, all);
  for (Index i = 0, kept = 0; i < roc.size(); ++i) {
    if (i == 0 || i == widest || i + 1 == roc.size() || advance(i) - advance(kept) >= least_step) {
      figures.roc.push_back(roc[i]);
      kept = i;
    }
  }

  figures.positives = empty_histogram(rows.front().score, rows.back().score, std::ssize(rows));
  figures.others = figures.positives;
  Index positive_bin = 0;
  Index other_bin = 0;
  for (const RankedRow& row : rows) {
    add_rising(figures.positives, positive_bin, row.score, row.outcome * row.weight / all.positives);
    add_rising(figures.others, other_bin, row.score, (1 - row.outcome) * row.weight / all.others);
  }
  return figures;
}

/// `own` has its bands, and rows of both sides.
LIMPID_DEFERRED
[[nodiscard]] OutputPerformance::Lift lift_of(const OutputPerformance& own, bool seeks_others) {
  const auto sought = [&](double positive_share) { return seeks_others ? 1 - positive_share : positive_share; };
  OutputPerformance::Lift lift{.seeks_others = seeks_others};
  double taken = 0;
  double found = 0;
  for (Index i = 0; i < own.bands.size(); ++i) {
    const Band& band = own.bands[seeks_others ? i : own.bands.size() - 1 - i];
    lift.lifts.push_back(sought(band.observed.value) / sought(own.observed));
    taken += band.share;
    found += band.share * lift.lifts.back();
    lift.taken.push_back(std::min(taken, 1.0));
    lift.found.push_back(std::min(found, 1.0));
  }
  return lift;
}

LIMPID_DEFERRED
[[nodiscard]] OutputPerformance::Decisions decisions_of(const evaluation::Evaluation<>& table,
                                                        const evaluation::OutputRows& own) {
  // The four cells are indexed by 2 * outcome + decision.
  std::array<double, 4> weights{};
  std::array<double, 4> squares{};
  for (Index row = 0; row < table.rows(); ++row) {
    const std::size_t cell = (own.outcomes[row] == 1 ? 2U : 0U) + (own.decisions[row] != 0 ? 1U : 0U);
    weights[cell] += table.weight(row);
    squares[cell] += math::square(table.weight(row));
  }
  const auto share = [&](std::size_t right, std::size_t wrong) {
    const double both = weights[right] + weights[wrong];
    return evaluation::wilson(weights[right] / both, both * both / (squares[right] + squares[wrong]));
  };
  return {.true_positives = weights[3],
          .false_positives = weights[1],
          .false_negatives = weights[2],
          .true_negatives = weights[0],
          .precision = share(3, 1),
          .recall = share(3, 2),
          .specificity = share(0, 1),
          .precision_of_others = share(0, 2)};
}

}  // namespace limpid::detail::performance

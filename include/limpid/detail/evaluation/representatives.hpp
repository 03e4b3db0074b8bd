#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/math/statistics.hpp>

// Rows that stand for a whole table. evaluation.hpp says how the engine works.
namespace limpid::detail::evaluation {

/// Returns up to `count` rows that stand for the table without weights, since a row occurs in proportion to its own.
LIMPID_DEFERRED
[[nodiscard]] List<Index> rows_by_weight(const Evaluation<>& table, Index count, std::uint64_t seed) {
  if (table.weights.empty()) return Random(seed, "report").choose(table.rows(), count);
  const List<double> all_shares = weight_shares(table.function, table.weights, table.rows());
  const List<double> shares = games::sampled_shares(table.function, all_shares, count, seed);
  List<Index> rows;
  for (Index row = 0; row < shares.size(); ++row) {
    for (Index i = std::llround(shares[row] * static_cast<double>(count)); i > 0; --i) rows.push_back(row);
  }
  rows.resize(std::min(rows.size(), count));
  return rows;
}

/// Returns a row of *traits* for each of these rows: its predictions and the ranks of its values, each less their mean
/// and over their SD. A missing value counts as the lowest.
LIMPID_DEFERRED
[[nodiscard]] Matrix traits_of(const Evaluation<>& table, const List<Index>& rows) {
  const Matrix values = table.data.gather(rows);
  const Matrix predictions = DataView(table.predictions).gather(rows);
  Matrix traits(rows.size(), predictions.cols() + values.cols());
  const auto set = [&](Index trait, const List<double>& numbers, double weight) {
    const double mean = math::mean(numbers);
    const double deviation = math::deviation_from(mean, numbers);
    for (Index i = 0; i < rows.size(); ++i)
      traits(i, trait) = deviation > 0 ? weight * (numbers[i] - mean) / deviation : 0;
  };
  // The predictions count far more than all the values together, since their mean is the base value.
  constexpr double lead_of_predictions = 3;
  const double weight = lead_of_predictions * std::sqrt(math::ratio(values.cols(), predictions.cols()));
  for (Index k = 0; k < predictions.cols(); ++k) set(k, DataView(predictions).column(k), weight);
  for (Index j = 0; j < values.cols(); ++j) {
    List<double> column = DataView(values).column(j);
    for (double& value : column) value = std::isnan(value) ? -infinity : value;
    set(predictions.cols() + j, math::ranks(column), 1);
  }
  return traits;
}

/// Returns a background of `count` rows, or the whole table if it has no more. The mean prediction of 8 rows that are
/// drawn at random is off by a third of an SD, and the contributions must add up to that error too.
///
/// So candidates are sorted by their prediction and cut into `count` strata, and one is taken from each. Then each
/// stratum in turn exchanges its row for the one that brings the sum of the chosen rows' traits nearest to 0.
LIMPID_DEFERRED
[[nodiscard]] games::BackgroundRows representative_rows(const Evaluation<>& table, Index count, std::uint64_t seed) {
  if (count >= table.rows())
    return games::choose_background(table.function, table.data, {.weights = table.weights}, seed);
  constexpr Index most_candidates = 2048;
  constexpr Index most_traits = Index{1} << 22;  // They take 32 MiB.
  constexpr int rounds = 3;
  const Index affordable = std::min(most_candidates, most_traits / (table.data.cols() + table.outputs()));
  List<Index> candidates = rows_by_weight(table, std::max(count, affordable), seed);
  math::sort_by(candidates, [&](Index row) { return table.predictions(row, table.output); });
  const Matrix traits = traits_of(table, candidates);
  const auto start = [&](Index stratum) { return stratum * candidates.size() / count; };

  Random random(seed, "representative rows");
  List<Index> chosen;
  Matrix sum = Matrix::Zero(1, traits.cols());
  for (Index stratum = 0; stratum < count; ++stratum) {
    chosen.push_back(start(stratum) + random.below(start(stratum + 1) - start(stratum)));
    sum += traits.row(chosen.back());
  }
  for (Index turn = 0; turn < rounds * count; ++turn) {
    const Index stratum = turn % count;
    Index& own = chosen[stratum];
    sum -= traits.row(own);
    double least = (sum + traits.row(own)).squaredNorm();
    for (Index other = start(stratum); other < start(stratum + 1); ++other) {
      const double imbalance = (sum + traits.row(other)).squaredNorm();
      if (imbalance >= least) continue;
      least = imbalance;
      own = other;
    }
    sum += traits.row(own);
  }
  for (Index& own : chosen) own = candidates[own];
  return games::choose_background(table.function, table.data.gather(chosen), {}, seed);
}

}  // namespace limpid::detail::evaluation

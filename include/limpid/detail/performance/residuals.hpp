#pragma once
#include <limpid/detail/performance/ranked_rows.hpp>

// The figures of an amount. ranked_rows.hpp says how the engine works.
namespace limpid::detail::performance {

[[nodiscard]] inline double residual_of(const RankedRow& row) { return row.outcome - row.expected; }

/// Adds the residuals of all rows, and their range in each band. `own` has the bands whose rows are `bands`.
LIMPID_DEFERRED
void add_residuals(OutputPerformance& own, const List<RankedRows>& bands) {
  using Residuals = OutputPerformance::Residuals;
  constexpr double band_tail = 0.1;
  constexpr double histogram_tail = 0.005;  // One outlier would otherwise squeeze all other rows into a bin.
  struct Residual {
    double value;
    double weight;
    Index band;
  };
  List<Residual> residuals;
  List<RisingQuantiles<>> of_bands;
  double total = 0;
  double squares = 0;
  double sizes = 0;
  double scatter = 0;
  for (Index band = 0; band < bands.size(); ++band) {
    of_bands.emplace_back(List<double>{band_tail, 1 - band_tail}, weight_of(bands[band]));
    for (const RankedRow& row : bands[band]) {
      residuals.push_back({.value = residual_of(row), .weight = row.weight, .band = band});
      total += row.weight;
      squares += row.weight * math::square(residual_of(row));
      sizes += row.weight * std::abs(residual_of(row));
      scatter += row.weight * math::square(row.outcome - own.observed);
    }
  }
  math::sort_by(residuals, [](const Residual& residual) { return residual.value; });

  RisingQuantiles<> overall({Residuals::quantile_shares.begin(), Residuals::quantile_shares.end()}, total);
  RisingQuantiles<> ends({histogram_tail, 1 - histogram_tail}, total);
  for (const Residual& residual : residuals) {
    overall.add(residual.value, residual.weight);
    ends.add(residual.value, residual.weight);
    of_bands[residual.band].add(residual.value, residual.weight);
  }
  for (Index band = 0; band < bands.size(); ++band) own.bands[band].residuals = {of_bands[band][0], of_bands[band][1]};

  Residuals figures{
      .rmse = std::sqrt(squares / total), .mae = sizes / total, .r2 = scatter > 0 ? 1 - squares / scatter : missing};
  for (Index level = 0; level < std::ssize(Residuals::quantile_shares); ++level)
    figures.quantiles.push_back(overall[level]);
  figures.histogram = empty_histogram(ends[0], ends[1], residuals.size());
  Index bin = 0;
  for (const Residual& residual : residuals)
    add_rising(figures.histogram, bin, residual.value, residual.weight / total);
  own.residuals = std::move(figures);
}

}  // namespace limpid::detail::performance

#pragma once
#include <limpid/detail/performance/ranked_rows.hpp>

// The figures of survival times. An outcome is the time of an event, or minus that of censoring. ranked_rows.hpp says
// how the engine works.
namespace limpid::detail::performance {

/// Returns the rows in order of time. At equal times events come before censoring.
LIMPID_DEFERRED
[[nodiscard]] List<RankedRow> by_time(RankedRows rows) {
  List<RankedRow> lives;
  for (const bool is_event : {true, false}) {
    for (const RankedRow& row : rows) {
      if ((row.outcome > 0) == is_event) lives.push_back(row);
    }
  }
  math::sort_by(lives, [](const RankedRow& row) { return std::abs(row.outcome); });
  return lives;
}

/// Returns the median time of the events among rows that are in order of time.
LIMPID_DEFERRED
[[nodiscard]] double median_event_time(List<RankedRow> lives) {
  std::erase_if(lives, [](const RankedRow& row) { return row.outcome <= 0; });
  RisingQuantiles<> median({0.5}, weight_of(lives));
  for (const RankedRow& row : lives) median.add(row.outcome, row.weight);
  return median[0];
}

/// Returns Kaplan and Meier's share with an event by `horizon`, among rows that are in order of time. Its interval is
/// Wilson's, for Greenwood's standard error.
LIMPID_DEFERRED
[[nodiscard]] Interval share_with_event(const List<RankedRow>& lives, double horizon) {
  double surviving = 1;
  double relative_variance = 0;
  Mean at_risk;
  for (Index i = lives.size() - 1; i >= 0; --i) {
    const double outliving = at_risk.weight();
    at_risk.add(0, lives[i].weight);
    if (lives[i].outcome <= 0 || lives[i].outcome > horizon) continue;
    // Tied events may be taken one by one, since their factors and terms then add up to those of the whole.
    surviving *= outliving / at_risk.weight();
    if (outliving > 0) relative_variance += lives[i].weight / outliving / at_risk.effective_rows();
  }
  const bool has_error = surviving > 0 && surviving < 1;
  const double rows = has_error ? (1 - surviving) / surviving / relative_variance : at_risk.effective_rows();
  return evaluation::wilson(1 - surviving, rows);
}

/// Puts that share in the place of the mean label. `own` has the bands whose rows are `bands`.
LIMPID_DEFERRED
void add_survival(OutputPerformance& own, RankedRows rows, const List<RankedRows>& bands) {
  const List<RankedRow> lives = by_time(rows);
  own.horizon = median_event_time(lives);
  own.observed = share_with_event(lives, own.horizon).value;
  for (Index band = 0; band < bands.size(); ++band) {
    own.bands[band].observed = share_with_event(by_time(bands[band]), own.horizon);
  }
}

}  // namespace limpid::detail::performance

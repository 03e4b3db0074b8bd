#pragma once
#include <limpid/detail/evaluation/intervals.hpp>
#include <limpid/detail/results/performance.hpp>
#include <limpid/report/finding.hpp>

// What deserves a look in a `Performance`. The evidence is in html/quality_part.hpp.
namespace limpid::detail::findings {

/// Returns the effective number of rows behind a share, by solving Wilson's interval for it at its farther end.
[[nodiscard]] inline double rows_behind(const Interval& share) {
  const double end = share.value < 0.5 ? share.upper : share.lower;
  return math::square(evaluation::usual_z / (end - share.value)) * end * (1 - end);
}

/// The result must outlive it.
LIMPID_DEFERRED
class PerformanceChecks {
 public:
  explicit PerformanceChecks(const Performance& result) : result_(result), words_(result) {}

  LIMPID_COLD [[nodiscard]] List<Finding> all() const {
    List<Finding> found;
    const auto add = [&](FindingKind kind, std::string text, const char* evidence) {
      if (!text.empty()) found.push_back({.kind = kind, .text = std::move(text), .evidence = evidence});
    };
    add(FindingKind::no_skill, lack_of_skill(), "quality-metrics");
    add(FindingKind::no_skill, idle_cutoff(), "quality-decisions");
    add(FindingKind::miscalibration, miscalibration(), is_one_of_many() ? "quality-outputs" : "quality-calibration");
    add(FindingKind::weak_segment, weak_output(), "quality-outputs");
    return found;
  }

 private:
  using Words = results::PerformanceWords<>;
  using Band = OutputPerformance::Band;

  // Each check of a model without its fault passes its test of significance by this chance at most.
  static constexpr double risk = 0.001;

  // `Performance::skill` below the first is of no use. Below the second, the rows must show that it is above 0.
  static constexpr double useless_skill = 0.02;
  static constexpr double doubtful_skill = 0.2;

  // Predicted and actual shares differ enough if the gap is this part of the rarer side's share of all rows, and for
  // amounts of the labels' SD. A band's gap affects only a tenth of the rows, and so must be wider.
  static constexpr double least_bias = 0.1;
  static constexpr double least_band_bias = 0.25;
  static constexpr double least_band_odds_ratio = 1.25;  // A band of shares must also be off by this factor.

  // Several bands together must misplace this part of the rarer side, and be off by this factor.
  static constexpr double least_tail_bias = 0.05;
  static constexpr double least_tail_odds_ratio = 2;

  /// Neighbouring bands of shares. `predicted` and `observed` are shares of all rows.
  struct Tail {
    double share = 0;
    double predicted = 0;
    double observed = 0;
    double spread = 0;  // The sum of each band's squared share over its effective number of rows.

    void add(const Band& band) {
      share += band.share;
      predicted += band.share * band.predicted;
      observed += band.share * band.observed.value;
      spread += math::square(band.share) / rows_behind(band.observed);
    }

    /// It is a likelihood-ratio test, since a normal one fails for the few events that are expected here.
    [[nodiscard]] bool is_off(double z) const {
      const double ratio = observed * (share - predicted) / (predicted * (share - observed));
      if (!(std::max(ratio, 1 / ratio) >= least_tail_odds_ratio)) return false;
      const auto term = [](double actual, double expected) {
        return actual > 0 ? actual * std::log(actual / expected) : 0;
      };
      return 2 * share / spread * (term(observed, predicted) + term(share - observed, share - predicted)) > z * z;
    }
  };

  static constexpr double least_recall = 0.05;  // A cutoff that surely finds less of the rarer side decides nothing.

  static constexpr double least_auc_gap = 0.05;  // A weak class lies this far below the median of the others.

  [[nodiscard]] bool is_one_of_many() const { return result_.outputs.size() > 1; }

  /// One huge amount makes the interval of R² wide, however clearly the model tells high amounts from low ones.
  [[nodiscard]] bool has_skill_despite_outliers() const {
    if (!words_.has_amounts() || result_.outputs.empty() || !(result_.skill.value >= doubtful_skill / 2)) return false;
    const List<Band>& bands = result_.shown().bands;
    if (bands.size() < 2) return false;
    const Interval rise = evaluation::difference(bands.back().observed, bands.front().observed);
    return evaluation::widened(rise, evaluation::widened_z(1, risk)).lower > 0;
  }

  LIMPID_COLD [[nodiscard]] std::string lack_of_skill() const {
    const Interval& skill = result_.skill;
    const bool is_unproven = skill.lower <= 0 && skill.value < doubtful_skill && !has_skill_despite_outliers();
    if (!is_unproven && !(skill.value < useless_skill)) return "";
    const char* const verdict = skill.upper < 0   ? "The model does worse than"
                                : skill.lower > 0 ? "The model does hardly better than"
                                                  : "These rows do not show that the model does better than";
    const bool is_r2 = words_.has_amounts();
    return concat(verdict, " a constant: its ", results::metric_title(is_r2 ? metrics::r2.name : result_.metric),
                  " is ", Words::with_ends(is_r2 ? skill : result_.score, "95% interval "), ", against ",
                  Words::number(is_r2 ? 0 : result_.constant[result_.metric]), '.');
  }

  LIMPID_COLD [[nodiscard]] std::string idle_cutoff() const {
    if (!result_.cutoff || result_.outputs.empty()) return "";
    const OutputPerformance& own = result_.shown();
    if (!own.decisions || !own.separation) return "";
    const bool gives_none = own.decisions->true_positives + own.decisions->false_positives == 0;
    const bool gives_all = own.decisions->true_negatives + own.decisions->false_negatives == 0;
    if (!gives_none && !gives_all) {
      const Interval& found = own.lift && own.lift->seeks_others ? own.decisions->specificity : own.decisions->recall;
      if (!(found.upper < least_recall)) return "";
      return concat("At the cutoff ", text::rounded(*result_.cutoff), ", the model finds only ",
                    Words::percent(found.value), " of ", words_.sought(own), '.');
    }
    return concat("At the cutoff ", text::rounded(*result_.cutoff), ", the model gives ", words_.name(own), " to ",
                  gives_all ? "every row" : "no row", ", although ", Words::percent(own.observed),
                  " of the rows have it.");
  }

  /// Returns what a gap between predictions and outcomes is measured against.
  [[nodiscard]] static double scale_of(const OutputPerformance& own) {
    if (!own.residuals) return std::min(own.observed, 1 - own.observed);
    return own.residuals->rmse / std::sqrt(1 - own.residuals->r2);
  }

  [[nodiscard]] static bool is_off(const OutputPerformance& own, const Band& band, double z) {
    const double gap = std::abs(band.observed.value - band.predicted);
    if (!(gap >= least_band_bias * scale_of(own))) return false;
    if (!evaluation::widened(band.observed, z).excludes(band.predicted)) return false;
    // A few skewed amounts can show too little spread of their own, so the residuals of all rows must agree.
    if (own.residuals) return gap > z * own.residuals->rmse / std::sqrt(static_cast<double>(band.rows));
    const double actual_odds = band.observed.value * (1 - band.predicted);
    const double predicted_odds = band.predicted * (1 - band.observed.value);
    return std::max(actual_odds, predicted_odds) >= least_band_odds_ratio * std::min(actual_odds, predicted_odds);
  }

  /// Returns a clause on how the output is off, or "", and the size of that in its scale.
  LIMPID_COLD [[nodiscard]] std::pair<std::string, double> miscalibration_of(const OutputPerformance& own) const {
    const double z = evaluation::widened_z(result_.outputs.size() * (own.bands.size() + 1), risk);
    const results::FigureStyle style = words_.outcome_style();
    const auto clause = [&](const std::string& where, double predicted, double observed) {
      const std::string subject = words_.has_classes() || is_one_of_many() ? " for " + words_.name(own) : "";
      return concat(where, ", the model predicts ", style(predicted), subject, ", but the actual ",
                    words_.has_classes() ? "share" : "mean", " is ", style(observed), '.');
    };
    const double bias = std::abs(own.mean_residual.value) / scale_of(own);
    if (bias >= least_bias && evaluation::widened(own.mean_residual, z).excludes(0) && is_sure_for_shares(own, z)) {
      return {clause("On average", own.predicted, own.observed), bias};
    }
    std::pair<std::string, double> worst{"", 0};
    for (const Band& band : own.bands) {
      const double size = band.share * std::abs(band.observed.value - band.predicted) / scale_of(own);
      if (!is_off(own, band, z) || size <= worst.second) continue;
      const bool is_lowest = &band == &own.bands.front();
      const std::string where =
          is_lowest || &band == &own.bands.back()
              ? at_end(band.share, is_lowest)
              : concat("Where its output is from ", Words::number(band.lowest), " to ", Words::number(band.highest));
      worst = {clause(where, band.predicted, band.observed.value), size};
    }
    return worst.first.empty() && !own.residuals ? worst_tail(own, z, clause) : worst;
  }

  /// Returns the same for the bands at either end taken together. A model that is too sure of itself is off by a large
  /// factor in many bands, each of which has too few rows of the rarer side to show it.
  template <class Clause>
  [[nodiscard]] static std::pair<std::string, double> worst_tail(const OutputPerformance& own, double z,
                                                                 const Clause& clause) {
    std::pair<std::string, double> worst{"", 0};
    for (const bool is_lowest : {true, false}) {
      Tail tail;
      for (Index i = 0; i + 1 < own.bands.size(); ++i) {
        tail.add(own.bands[is_lowest ? i : own.bands.size() - 1 - i]);
        const double size = std::abs(tail.observed - tail.predicted) / scale_of(own);
        if (!(size >= least_tail_bias) || size <= worst.second || !tail.is_off(z)) continue;
        worst = {clause(at_end(tail.share, is_lowest), tail.predicted / tail.share, tail.observed / tail.share), size};
      }
    }
    return worst;
  }

  [[nodiscard]] static std::string at_end(double share, bool is_lowest) {
    return concat("In the ", Words::whole_percent(share), " of the rows with the ", is_lowest ? "lowest" : "highest",
                  " predictions");
  }

  /// A class that happens to have few rows shows too little spread, so its gap must also be beyond what the
  /// predictions themselves allow.
  [[nodiscard]] static bool is_sure_for_shares(const OutputPerformance& own, double z) {
    if (own.residuals) return true;
    double variance = 0;
    for (const Band& band : own.bands) {
      variance += math::square(band.share) * band.predicted * (1 - band.predicted) / static_cast<double>(band.rows);
    }
    return math::square(own.mean_residual.value) > z * z * variance;
  }

  LIMPID_COLD [[nodiscard]] std::string miscalibration() const {
    std::pair<std::string, double> worst{"", 0};
    Index count = 0;
    for (const OutputPerformance& own : result_.outputs) {
      const std::pair<std::string, double> found = miscalibration_of(own);
      if (found.first.empty()) continue;
      ++count;
      if (found.second > worst.second) worst = found;
    }
    if (count < 2) return worst.first;
    return concat(worst.first, " Predictions are off for ", count, " of the ", result_.outputs.size(), ' ',
                  words_.output_noun(), words_.has_many_classes() ? "es." : "s.");
  }

  LIMPID_COLD [[nodiscard]] std::string weak_output() const {
    struct Entry {
      Interval auc;
      const OutputPerformance* own;
    };
    List<Entry> rising;
    for (const OutputPerformance& own : result_.outputs) {
      if (own.separation) rising.push_back({own.separation->auc, &own});
    }
    if (rising.size() < 2) return "";
    math::sort_by(rising, [](const Entry& entry) { return entry.auc.value; });
    const double z = evaluation::widened_z(rising.size(), risk);
    const Interval usual = rising[rising.size() / 2].auc;  // For any entry before it, this is a median of the others.
    std::erase_if(rising, [&](const Entry& entry) {
      const Interval gap = evaluation::widened(evaluation::difference(usual, entry.auc), z);
      return !(gap.value >= least_auc_gap && gap.lower > 0);
    });
    if (rising.empty()) return "";
    return concat("The model is weak on ", words_.name(*rising[0].own), ": its AUC is ",
                  Words::with_ends(rising[0].auc, "95% interval "), ", against ", Words::number(usual.value),
                  " for a typical ", words_.output_noun(), '.',
                  rising.size() > 1 ? concat(" It is weak on ", rising.size() - 1, " more.") : "");
  }

  const Performance& result_;
  Words words_;
};

/// Asks about a model that makes next to no error. Boosted trees do that on the rows that they were trained on.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_perfect_fit(const Performance& result) {
  constexpr double perfect_skill = 0.9995;
  if (!(result.skill.value >= perfect_skill)) return {};
  for (const auto& [name, value] : result.quality.metrics) {
    if (name == metrics::accuracy.name && value < perfect_skill)
      return {};  // A perfect ranking can still decide wrongly.
  }
  return {{.kind = FindingKind::leak,
           .text = "The model makes next to no error on these rows. Was it trained on them, or does the outcome follow "
                   "from the features?",
           .evidence = "quality-metrics"}};
}

LIMPID_DEFERRED
[[nodiscard]] List<Finding> of_performance(const Performance& result) { return PerformanceChecks<>(result).all(); }

}  // namespace limpid::detail::findings

#pragma once
#include <limpid/detail/results/segments.hpp>
#include <limpid/report/finding.hpp>

// What deserves a look among segments.
//
// A group's quality is held against the mean of the other groups' own, never against that of all rows. The whole
// table's AUC also counts the pairs of rows from different groups, and so can exceed that of every group.
namespace limpid::detail::findings {

/// Returns the `id` of a comparison's place on the page.
LIMPID_DEFERRED
[[nodiscard]] std::string segments_id(Index position) { return concat("segments-", position); }

/// Judges one comparison, which must outlive it. Each sentence is "" if there is nothing to say.
LIMPID_DEFERRED
class SegmentJudge {
 public:
  /// It allows for all that is tried in `all` the comparisons of a report.
  LIMPID_COLD SegmentJudge(const SegmentComparison& result, const List<SegmentComparison>& all) : result_(result) {
    constexpr double risk_for_each_question = 0.005;  // The questions are the metric, the bias and the decisions.
    Index contrasts = 0;
    for (const SegmentComparison& comparison : all) contrasts += comparison.segments.size() - 1;
    z_ = evaluation::widened_z(contrasts, risk_for_each_question);
  }

  /// Names the group whose chief metric is the worst, unless the size of its amounts accounts for that.
  LIMPID_COLD [[nodiscard]] std::string weak_metric() const {
    const Worst worst = worst_of([&](Index g) { return is_excused(g) ? 0 : shortfall(g); });
    if (worst.count == 0) return "";
    return concat("The model does worse ", where(worst.group), ": ", metric_contrast(worst.group), '.',
                  remark_on_makeup(worst.group), further(worst));
  }

  /// Names a group whose errors are larger only as its amounts are. That is no finding.
  LIMPID_COLD [[nodiscard]] std::string larger_amounts() const {
    const Worst worst = worst_of([&](Index g) { return is_excused(g) ? shortfall(g) : 0; });
    if (worst.count == 0) return "";
    return concat("Errors are larger ", where(worst.group),
                  ", but so are the amounts, which accounts for most of that.");
  }

  /// Names the group whose mean the model misses most, and by more than it misses the others'.
  LIMPID_COLD [[nodiscard]] std::string biased_mean() const {
    const Worst worst = worst_of([&](Index g) { return bias_size(g); });
    if (worst.count == 0) return "";
    const Segment& segment = result_.segments[worst.group];
    const results::FigureStyle style = results::style_of(result_, &Segment::outcome);
    return concat("The model predicts too ", segment.bias.value > 0 ? "much " : "little ", where(worst.group), ": ",
                  style(segment.outcome.value + segment.bias.value), " on average, against an actual ",
                  style(segment.outcome.value), '.', further(worst));
  }

  /// Names the group whose decision rate is the furthest from the reference's.
  LIMPID_COLD [[nodiscard]] std::string decision_gap() const {
    const Worst worst = worst_of([&](Index g) { return decision_gap_size(g); });
    if (worst.count == 0) return "";
    const Segment& segment = result_.segments[worst.group];
    const Segment& reference = result_.segments[result_.reference];
    const results::FigureStyle rate = results::style_of(result_, &Segment::decision_rate);
    const std::string actual =
        std::isnan(segment.true_positive_rate.value) && std::isnan(segment.false_positive_rate.value)
            ? ""
            : concat("; the actual rates are ", rate(segment.outcome.value), " and ", rate(reference.outcome.value));
    return concat("Of the rows ", where(worst.group), ", ", rate(segment.decision_rate.value), " are ",
                  results::decision_phrase(result_), ", against ", rate(reference.decision_rate.value), " for ",
                  results::in_quotes(reference.name), actual, '.', further(worst));
  }

 private:
  static constexpr double least_score_drop = 0.05;      // This is a tenth of the way from a perfect AUC to chance.
  static constexpr double least_loss_ratio = 1.5;       // Typical errors are then 22% larger.
  static constexpr double least_relative_bias = 0.2;    // It is a share of the rate of the rarer class.
  static constexpr double least_bias_per_error = 0.3;   // The bias then makes about a tenth of the group's MSE.
  static constexpr double least_rate_gap = 0.02;        // Ratios of tiny rates would otherwise count.
  static constexpr double highest_notable_ratio = 0.8;  // It is that of the lower rate to the higher.

  struct Worst {
    Index group = 0;
    Index count = 0;  // How many groups have a size above 0.
  };

  template <class Size>
  [[nodiscard]] Worst worst_of(const Size& size_of) const {
    Worst worst;
    double largest = 0;
    for (Index g = 0; g < result_.segments.size(); ++g) {
      const double size = size_of(g);
      if (size > 0) ++worst.count;
      if (size > largest) worst.group = g;
      largest = std::max(largest, size);
    }
    return worst;
  }

  [[nodiscard]] std::string where(Index g) const {
    return concat("where ", result_.by, " is ", results::in_quotes(result_.segments[g].name));
  }

  [[nodiscard]] static std::string further(const Worst& worst) {
    if (worst.count < 2) return "";
    return worst.count == 2 ? " One more group stands out." : concat(' ', worst.count - 1, " more groups stand out.");
  }

  /// Returns the mean of a figure over the other groups that have it, by their shares.
  template <class Figure>
  [[nodiscard]] Interval of_others(Index g, const Figure& figure_of) const {
    double weight = 0;
    double sum = 0;
    double below = 0;
    double above = 0;
    for (const Segment& other : result_.segments) {
      const Interval figure = std::invoke(figure_of, other);
      if (&other == &result_.segments[g] || std::isnan(figure.lower)) continue;
      weight += other.share.value;
      sum += other.share.value * figure.value;
      below = std::hypot(below, other.share.value * (figure.value - figure.lower));
      above = std::hypot(above, other.share.value * (figure.upper - figure.value));
    }
    return {sum / weight, (sum - below) / weight, (sum + above) / weight};
  }

  [[nodiscard]] double others_expected(Index g) const {
    const auto expected = [](const Segment& other) {
      return Interval{other.expected_metric, other.expected_metric, other.expected_metric};
    };
    return of_others(g, expected).value;
  }

  [[nodiscard]] bool is_clear(const Interval& difference) const {
    return evaluation::widened(difference, z_).excludes(0);
  }

  [[nodiscard]] bool has_score() const {
    const auto is_chief_score = [&](const BuiltinMetric& metric) {
      return metric.name == result_.metric && metric.is_score;
    };
    return std::any_of(metrics::all.begin(), metrics::all.end(), is_chief_score);
  }

  /// Errors in amounts can be so skewed that the intervals of a small group promise too much.
  [[nodiscard]] bool has_too_few_amounts(Index g) const {
    constexpr Index fewest_rows = 50;
    return result_.metric == metrics::mse.name && result_.segments[g].rows < fewest_rows;
  }

  /// Returns by how much the group's metric is worse, or 0 unless that is both clear and large.
  [[nodiscard]] double shortfall(Index g) const {
    if (has_too_few_amounts(g)) return 0;
    const Interval& own = result_.segments[g].metric;
    const Interval others = of_others(g, &Segment::metric);
    if (has_score()) {
      const Interval drop = evaluation::difference(others, own);
      return drop.value >= least_score_drop && is_clear(drop) ? drop.value : 0;
    }
    // The intervals of a loss are even on the scale of its logarithm.
    const auto logs = [](const Interval& loss) {
      return Interval{std::log(loss.value), std::log(loss.lower), std::log(loss.upper)};
    };
    const Interval rise = evaluation::difference(logs(own), logs(others));
    return rise.value >= std::log(least_loss_ratio) && is_clear(rise) ? rise.value : 0;
  }

  /// Returns how much of a `shortfall` the group's predictions alone lead one to expect, or NaN.
  [[nodiscard]] double expected_shortfall(Index g) const {
    const double own = result_.segments[g].expected_metric;
    return has_score() ? others_expected(g) - own : std::log(own / others_expected(g));
  }

  /// Errors are seldom quite in proportion to the amounts, so more may be left over where those are far larger.
  [[nodiscard]] bool is_excused(Index g) const {
    constexpr double share_left_over = 0.25;
    const double rise = shortfall(g);
    return !has_score() && rise - expected_shortfall(g) < std::max(std::log(least_loss_ratio), share_left_over * rise);
  }

  [[nodiscard]] std::string metric_contrast(Index g) const {
    const results::FigureStyle style = results::style_of(result_, &Segment::metric);
    const bool is_mse = result_.metric == metrics::mse.name;  // Its root is in the unit of the amounts.
    const auto shown = [&](double value) { return style(is_mse ? std::sqrt(value) : value); };
    return concat(is_mse ? "the typical error (RMSE)" : "the " + results::metric_phrase(result_.metric), " is ",
                  shown(result_.segments[g].metric.value), ", against ", shown(of_others(g, &Segment::metric).value),
                  " in the other group", result_.segments.size() > 2 ? "s" : "");
  }

  [[nodiscard]] const char* remark_on_makeup(Index g) const {
    if (!(expected_shortfall(g) > shortfall(g) / 2)) return "";
    return has_score() ? " Most of that is to be expected, as the predictions there are more alike."
                       : " The amounts are larger there, which accounts for only a part of that.";
  }

  [[nodiscard]] double bias_size(Index g) const {
    if (has_too_few_amounts(g)) return 0;
    const Segment& own = result_.segments[g];
    const double rate = own.outcome.value;
    const double least = result_.metric == metrics::mse.name
                             ? least_bias_per_error * std::sqrt(own.metric.value)
                             : std::max(least_rate_gap, least_relative_bias * std::min(rate, 1 - rate));
    // A bias that all groups share is a finding about calibration, and not about this group.
    const Interval excess = evaluation::difference(own.bias, of_others(g, &Segment::bias));
    const bool stands_out = excess.value * own.bias.value > 0 && is_clear(own.bias) && is_clear(excess);
    const double size = std::min(std::abs(own.bias.value), std::abs(excess.value));
    return stands_out && size >= least ? size : 0;
  }

  /// Either decision may be the favourable one, so the rates of both are compared.
  [[nodiscard]] double decision_gap_size(Index g) const {
    const Interval& gap = result_.segments[g].decision_gap;
    if (!(std::abs(gap.value) >= least_rate_gap) || !is_clear(gap)) return 0;
    const auto [lower, higher] =
        std::minmax(result_.segments[g].decision_rate.value, result_.segments[result_.reference].decision_rate.value);
    const double ratio = std::min(lower / higher, (1 - higher) / (1 - lower));
    return ratio <= highest_notable_ratio ? std::abs(gap.value) : 0;
  }

  const SegmentComparison& result_;
  double z_ = 0;
};

/// Returns, for each comparison, at most a weak metric, a biased mean and a gap in decisions.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_segments(const List<SegmentComparison>& comparisons) {
  List<Finding> found;
  for (Index i = 0; i < comparisons.size(); ++i) {
    const auto add = [&](FindingKind kind, std::string text) {
      if (text.empty()) return;
      found.push_back(
          {.kind = kind, .text = std::move(text), .features = comparisons[i].features, .evidence = segments_id(i)});
    };
    const SegmentJudge<> judge(comparisons[i], comparisons);
    add(FindingKind::weak_segment, judge.weak_metric());
    add(FindingKind::weak_segment, judge.biased_mean());
    add(FindingKind::decision_gap, judge.decision_gap());
  }
  return found;
}

}  // namespace limpid::detail::findings

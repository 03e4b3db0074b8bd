#pragma once
#include <limpid/detail/challenger/regions.hpp>
#include <limpid/detail/evaluation/representatives.hpp>

// The gaps between two models' SHAP values. challenger_impl.hpp is the guide.
namespace limpid::detail::challenger {

/// Explains both models for the same rows against the same background. The pairing must outlive it.
LIMPID_DEFERRED
class Gaps {
 public:
  Gaps(const Pairing<>& pairing, const ChallengerOptions& options) : pairing_(pairing), options_(options) {
    // Each model has its own idea of a background's size, so the smaller one is drawn here and given to both.
    prepare({});
    const Index size = std::min(ours_->background_rows(), theirs_->background_rows());
    prepare(evaluation::representative_rows(pairing.first, size, options.seed));
  }

  /// Fills in the features, and the gaps of the regions and the cases, as far as the budget goes. `case_rows` are the
  /// cases' positions in the evaluation. Returns how many rows the models predicted.
  Index explain(ModelComparison& result, const List<Index>& case_rows, const List<FoundRegion>& regions,
                const Execution& execution) {
    constexpr Index most_rows_of_region = 200;  // A mean gap is then right to 7% of the gaps' SD.
    constexpr Index fewest_rows = 10;           // With fewer, a mean would rest on a row or two.
    const Index affordable = std::min(ours_->most_rows(), theirs_->most_rows());
    if (affordable < fewest_rows) return 0;
    // The cases get at most a quarter of the rows, and the regions half of the rest.
    const Index cases = std::min(case_rows.size(), affordable / 4);
    const Index of_region =
        std::min(most_rows_of_region, (affordable - cases) / 2 / std::max<Index>(1, regions.size()));
    Random random(options_.seed, "explained rows");
    rows_ = List<Index>(case_rows.begin(), case_rows.begin() + cases);
    List<Index> starts{rows_.size()};
    for (const FoundRegion& found : regions) {
      for (const Index i : random.choose(found.rows.size(), of_region)) rows_.push_back(found.rows[i]);
      starts.push_back(rows_.size());
    }
    const Index overall = std::min(options_.explained_rows, affordable - rows_.size());
    for (const Index row : random.choose(pairing_.first.rows(), overall)) rows_.push_back(row);

    const Matrix table = pairing_.first.data.gather(rows_);
    our_values_ = ours_->explain(table, nth_stage(execution, 0, 2));
    their_values_ = theirs_->explain(table, nth_stage(execution, 1, 2));
    for (Index i = 0; i < cases; ++i) result.cases[i].gaps = mean_gaps(i, i + 1);
    for (Index r = 0; r < regions.size(); ++r) result.regions[r].gaps = mean_gaps(starts[r], starts[r + 1]);
    result.features = features_of(starts.back(), rows_.size());
    result.explained_rows = rows_.size() - starts.back();
    return evaluation::rows_predicted(*ours_, our_values_) + evaluation::rows_predicted(*theirs_, their_values_);
  }

 private:
  /// The models share the budget evenly, unless one needs none of it.
  void prepare(const games::BackgroundRows& background) {
    const bool is_shared = !ours_ || (ours_->cost_per_row() > 0 && theirs_->cost_per_row() > 0);
    evaluation::Allowance allowance{.scale = Scale::prediction,
                                    .budget = options_.budget / (is_shared ? 2 : 1),
                                    .seed = options_.seed,
                                    .background = background.table,
                                    .weights = background.shares};
    // One row is enough to learn what a model costs.
    if (!ours_) allowance.background = pairing_.first.data.row(0);
    ours_.emplace(pairing_.first, allowance);
    theirs_.emplace(pairing_.second, allowance);
  }

  /// Returns the features' figures over the explained rows from `from` to before `to`.
  [[nodiscard]] List<FeatureGap> features_of(Index from, Index to) const {
    List<Index> outputs;
    for (Index i = from; i < to; ++i) outputs.push_back(pairing_.output_of(rows_[i]));
    List<FeatureGap> features;
    for (Index position = 0; position < our_values_.features(); ++position) {
      evaluation::PairedMeans sizes;
      evaluation::Mean gaps;
      evaluation::Mean absolute_gaps;
      for (Index i = from; i < to; ++i) {
        const Counterpart& other = pairing_.counterparts[outputs[i - from]];
        const double weight = pairing_.first.weight(rows_[i]);
        const double ours = our_values_.of_player(i, position, outputs[i - from]);
        const double theirs = other.slope * their_values_.of_player(i, position, other.output);
        sizes.add(std::abs(ours), std::abs(theirs), weight);
        gaps.add(theirs - ours, weight);
        absolute_gaps.add(std::abs(theirs - ours), weight);
      }
      features.push_back({sizes.contrast(), gaps.interval(), absolute_gaps.interval()});
    }
    return features;
  }

  [[nodiscard]] List<double> mean_gaps(Index from, Index to) const {
    List<double> means;
    if (from == to) return means;
    for (const FeatureGap& feature : features_of(from, to)) means.push_back(feature.mean_gap.value);
    return means;
  }

  const Pairing<>& pairing_;
  const ChallengerOptions& options_;
  std::optional<evaluation::Contributions<>> ours_;
  std::optional<evaluation::Contributions<>> theirs_;
  List<Index> rows_;  // The explained rows: the cases, then each region's, then those for the overall means.
  ShapValues our_values_;
  ShapValues their_values_;
};

}  // namespace limpid::detail::challenger

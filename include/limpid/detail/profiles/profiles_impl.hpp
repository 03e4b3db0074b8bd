#pragma once
#include <limpid/detail/profiles/alone.hpp>
#include <limpid/detail/profiles/giveaway.hpp>
#include <limpid/detail/profiles/misfits.hpp>

// The entry points of `feature_profiles`. subject.hpp says how the engine works.
namespace limpid::detail::profiles {

inline void check_options(const char* function, const ProfileOptions& options) {
  for (const auto& [name, limit] : {std::pair{"bins", options.bins}, std::pair{"levels", options.levels}}) {
    if (limit < 1 || limit > evaluation::most_bins_of_a_kind) {
      fail(function, name, " is ", limit, " but must be from 1 to ", evaluation::most_bins_of_a_kind);
    }
  }
}

[[nodiscard]] inline BinKind kind_of(Holds holds) {
  switch (holds) {
    case Holds::range: return BinKind::range;
    case Holds::value: return BinKind::value;
    case Holds::apart: return BinKind::apart;
    case Holds::gaps: return BinKind::gaps;
    case Holds::other:
    case Holds::unseen: break;
  }
  return BinKind::other;
}

/// Makes the profiles of one table. The evaluation must outlive it.
LIMPID_DEFERRED
class Profiler {
 public:
  Profiler(const evaluation::Evaluation<>& evaluation, const ProfileOptions& options)
      : evaluation_(evaluation),
        limits_{.bins = options.bins, .levels = options.levels},
        players_(columns::players_of_variables(evaluation.schema, evaluation.data.cols())),
        variables_(players_.begin(), players_.end()),
        outcomes_(evaluation),
        alone_(outcomes_),
        suspects_(variables_.size()) {
    if (outcomes_.are_comparable) misfits_.emplace(outcomes_, variables_.size());
  }

  [[nodiscard]] ResultList<FeatureProfile> run(const Execution& execution) {
    ResultList<FeatureProfile> profiles;
    profiles.players = players_;
    profiles.about = evaluation_.about("Feature profile", {{"bins", limits_.bins}, {"levels", limits_.levels}});
    if (evaluation_.outputs() > 1) profiles.about.settings.emplace_back("output", evaluation_.output);
    profiles.resize(variables_.size());
    parallel_for(variables_.size(), execution, [&](Index i, Index /*worker*/) {
      profiles[i] = profile_of(i);
      profiles[i].about = profiles.about;
    });
    if (misfits_) rank_misfits(profiles, without_progress(execution));
    return profiles;
  }

 private:
  /// A variable that has a misfit. It keeps its bins, but not its values.
  struct Suspect {
    Column<> column{};
    Stretch stretch{};
  };

  [[nodiscard]] Column<> column_of(const Group& variable) const {
    const DataView& data = evaluation_.data;
    Column<> column{.binning = {data, outcomes_.weights, evaluation_.schema, variable,
                                evaluation_.model.description().missing_value, limits_}};
    column.values = column.binning.values_in(data);
    column.bins = column.binning.of_values(column.values);
    return column;
  }

  [[nodiscard]] FeatureProfile profile_of(Index position) {
    Column<> column = column_of(variables_[position]);
    const evaluation::Binning<>& binning = column.binning;
    List<Tally<>> tallies(binning.size(), Tally<>(outcomes_));
    for (Index row = 0; row < column.bins.size(); ++row) tallies[column.bins[row]].add(row);

    FeatureProfile profile{.holds = word_for(binning),
                           .missing_share = tallies[binning.gaps_bin()].weight() / outcomes_.total_weight,
                           .is_comparable = outcomes_.are_comparable,
                           .output = evaluation_.output,
                           .players = Players({variables_[position]}, evaluation_.schema)};
    describe(column, tallies, profile);
    alone_.score(column, profile);
    if (outcomes_.are_classes()) profile.giveaway = find_giveaway(column, outcomes_, tallies, variables_.size());
    if (const Stretch stretch = misfits_ ? misfits_->clearest(column) : Stretch{}; stretch.clarity > 0) {
      column.values = List<double>();
      suspects_[position] = {.column = std::move(column), .stretch = stretch};
    }
    return profile;
  }

  /// Fills in the quantiles, the histogram and the bins.
  void describe(const Column<>& column, const List<Tally<>>& tallies, FeatureProfile& profile) const {
    const evaluation::Binning<>& binning = column.binning;
    const bool has_ranges = !binning.contents().has_only_levels();
    const auto ranges =
        has_ranges ? sampled_spread(column, outcomes_, /*takes_values=*/false) : evaluation::WeightedSpread<>({}, {});
    profile.histogram = histogram_of(column, outcomes_, ranges);
    if (has_ranges && binning.contents().specials.empty()) {
      profile.quantiles = quantiles_of(column, ranges);
    } else if (!binning.contents().is_categorical()) {
      profile.quantiles = quantiles_of(column, sampled_spread(column, outcomes_, /*takes_values=*/true));
    }
    for (Index i = 0; i < binning.size(); ++i) {
      const evaluation::Bin& bin = binning[i];
      if (tallies[i].rows() == 0) continue;
      const double middle = bin.holds == Holds::range ? ranges.median_within(bin.lower, bin.upper) : bin.lower;
      profile.bins.push_back({tallies[i].result(bin.label), kind_of(bin.holds), bin.lower, bin.upper, middle});
    }
  }

  void rank_misfits(ResultList<FeatureProfile>& profiles, const Execution& execution) {
    const auto is_less_clear = [](const Suspect& a, const Suspect& b) { return a.stretch.clarity < b.stretch.clarity; };
    for (Index rank = 0; rank < most_misfits && !suspects_.empty(); ++rank) {
      parallel_for(rank > 0 ? suspects_.size() : 0, execution, [&](Index i, Index /*worker*/) {
        if (suspects_[i].stretch.clarity > 0) suspects_[i].stretch = misfits_->clearest(suspects_[i].column);
      });
      const auto clearest = std::max_element(suspects_.begin(), suspects_.end(), is_less_clear);
      if (clearest->stretch.clarity == 0) return;
      profiles[clearest - suspects_.begin()].misfit = Misfit{misfits_->take(clearest->column, clearest->stretch), rank};
      *clearest = {};
    }
  }

  const evaluation::Evaluation<>& evaluation_;
  evaluation::BinLimits limits_;
  Players players_;
  List<Group> variables_;
  Outcomes<> outcomes_;
  AloneScorer<> alone_;
  std::optional<MisfitSearch<>> misfits_;
  List<Suspect> suspects_;  // There is one for each variable, so that each task writes its own.
};

LIMPID_ENTRY
ResultList<FeatureProfile> profile(const evaluation::Evaluation<>& evaluation, const ProfileOptions& options) {
  check_options(evaluation.function, options);
  return Profiler<>(evaluation, options).run(options.execution);
}

LIMPID_ENTRY
ResultList<FeatureProfile> feature_profiles(const ModelRef& model, const DataView& data, const Labels* labels,
                                            const ProfileOptions& options) {
  const char* const function = "feature_profiles";
  constexpr double predicting_share = 0.5;
  check_options(function, options);
  if (labels != nullptr && labels->size() == 0) fail(function, "there are 0 labels for ", data.rows(), " rows");
  refuse_option(function, labels == nullptr && !options.queries.empty(), "queries", "without labels; leave it out");
  const evaluation::Evaluation<> evaluation(function, model, data, labels != nullptr ? *labels : Labels(),
                                            {.output = options.output,
                                             .weights = options.weights,
                                             .queries = options.queries,
                                             .schema = options.schema,
                                             .execution = stage(options.execution, 0, predicting_share)});
  return Profiler<>(evaluation, options).run(stage(options.execution, predicting_share, 1));
}

}  // namespace limpid::detail::profiles

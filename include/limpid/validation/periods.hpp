#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/validation/contrast.hpp>
#include <optional>

// What has changed between two periods: the inputs, the predictions, the quality, and what drives the predictions.
//
//     const limpid::PeriodComparison drift = limpid::compare_periods(model, X, later, {.labels = y});
//     const double index = drift["income"].values.psi;
namespace limpid {

/// The options of `compare_periods`.
struct PeriodOptions {
  Labels labels{};         ///< Those of the earlier rows. Quality is compared if both periods have some.
  Labels later_labels{};   ///< Those of the later rows.
  Values weights{};        ///< An earlier row counts in proportion to its weight.
  Values later_weights{};  ///< The same for the later rows.
  Values queries{};        ///< For a ranker with labels, the number of each earlier row's query.
  Values later_queries{};  ///< The same for the later rows.
  /// The output that is followed. By default it is the only one, the second of two classes, or of more classes the one
  /// whose mean has moved most.
  std::optional<Index> output{};
  std::optional<double> cutoff{};  ///< The output above which a row gets its class. By default it is the model's own.
  Index bins = 10;                 ///< A number is cut into at most this many bins of equal earlier shares.
  Index explained_rows = 2000;     ///< The most rows of each period that get SHAP values; 0 leaves those out.
  Index budget = 2'000'000;        ///< The most rows that the model is asked about, besides the two tables.
  std::uint64_t seed = 0;          ///< Decides the background, and which rows are explained.
  Schema schema{};                 ///< The model's own by default.
  Execution execution{};           ///< Threads, progress and cancellation.
};

/// The share of each period's rows that lie in one bin.
struct BinShares {
  std::string name{};  ///< The values that it holds, in words.
  double earlier = 0;  ///< Over all bins these add up to 1.
  double later = 0;    ///< So do these.
};

/// How the rows have moved between bins that were cut on the earlier period.
struct DistributionShift {
  /// The population stability index: the sum over the bins of (later - earlier) * ln(later / earlier). A bin that is
  /// empty in one period counts as half a row there. By custom, 0.1 is a moderate shift and 0.25 a large one.
  double psi = 0;
  /// The chance of shares at least this far apart if nothing had changed, by Pearson's test for two samples.
  double p_value = 1;
  List<BinShares> bins{};  ///< The shares behind both figures.
};

/// What has changed about one feature or group.
struct FeatureDrift {
  DistributionShift values{};          ///< For a group that is not one-hot, that of the column which has moved most.
  Contrast missing_share{};            ///< The share of each period's rows in which it has no value.
  List<std::string> new_categories{};  ///< Those that only the later period has, the commonest first.
  double new_share = 0;                ///< The share of the later rows that have one of them.
  Contrast contribution{};             ///< Its mean SHAP value. This and the next are NaN if no rows were explained.
  Contrast importance{};               ///< Its mean absolute SHAP value.
};

/// In each `Contrast`, `first` is the earlier period and `second` the later.
struct PeriodComparison {
  List<FeatureDrift> features{};  ///< One for each of `players`.
  Index earlier_rows = 0;         ///< How many rows of the earlier table were compared.
  Index later_rows = 0;           ///< The same for the later one.

  Index output = 0;  ///< The one that the predictions, the decisions, the outcome and the contributions are about.
  DistributionShift predictions{};  ///< How the values of that output have moved.
  DistributionShift classes{};      ///< Where the largest of three or more outputs decides, the classes that rows get.
  Contrast mean_prediction{};       ///< Its change is what the features' contributions divide up.
  double prediction_deviation = 0;  ///< The SD of the earlier predictions, which tells what a large change is.
  std::optional<double> cutoff{};   ///< It is empty if there is no decision, or the largest output decides.
  std::optional<Contrast> decision_rate{};  ///< The share of rows that get the output's class, or are above the cutoff.
  std::optional<Contrast> outcome{};        ///< The share of rows that have that class, or the mean of an amount.
  List<MetricContrast> quality{};           ///< The metrics that both periods give, with the chief one first.

  Index earlier_explained = 0;  ///< How many earlier rows got SHAP values, against a sample of the earlier period.
  Index later_explained = 0;    ///< How many later rows did, against the same sample.
  /// The change in the mean prediction minus the changes in all contributions. It is the error of explaining only a
  /// sample, and 0 if all rows were explained.
  double sampling_error = missing;

  About about{};      ///< The method, its settings and its cost.
  Players players{};  ///< Each group of the schema, and each feature outside one.

  /// Returns the entry of a feature or a group.
  /// @throws InvalidArgument if there is none.
  [[nodiscard]] const FeatureDrift& operator[](const FeatureKey& key) const& { return features[players.position(key)]; }
  [[nodiscard]] FeatureDrift operator[](const FeatureKey& key) const&& { return (*this)[key]; }
};

namespace detail {
namespace evaluation {
LIMPID_DEFERRED
class Evaluation;
}  // namespace evaluation

namespace periods {
/// Takes two evaluations of one model. Of the options it reads those from `bins` to `seed`, and `execution`.
LIMPID_ENTRY
PeriodComparison compare(const evaluation::Evaluation<>& earlier, const evaluation::Evaluation<>& later,
                         const PeriodOptions& options);

LIMPID_ENTRY
PeriodComparison compare_tables(const ModelRef& model, const DataView& earlier, const DataView& later,
                                const PeriodOptions& options);
}  // namespace periods
}  // namespace detail

/// Predicts both tables once, and compares them. The contributions are SHAP values on the scale of the prediction, so
/// their changes add up to that of the mean prediction. Trees and linear models need no budget for them.
/// @throws InvalidArgument if a table does not fit the model, an option is out of range, or as `quality` does.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] PeriodComparison compare_periods(M&& model, const DataView& earlier, const DataView& later,
                                               const PeriodOptions& options = {}) {
  return detail::periods::compare_tables(ModelRef(model), earlier, later, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/periods/periods_impl.hpp>
#endif

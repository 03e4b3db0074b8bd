#pragma once
#include <array>
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/validation/interval.hpp>
#include <optional>

// What each feature holds, how outcomes and predictions vary with it, and how much it tells about the outcome alone.
//
//     const auto profiles = limpid::feature_profiles(model, X, y);
//     const double auc = profiles["income"].alone;
namespace limpid {

/// The options of `feature_profiles`.
struct ProfileOptions {
  Index bins = 10;    ///< The most ranges that a feature's numbers are cut into, at their quantiles.
  Index levels = 60;  ///< The most categories that have a bin of their own. The rarer ones share the bin "other".
  /// The output that is shown. By default it is the only one, the second of two classes, or else the first.
  std::optional<Index> output{};
  Values weights{};       ///< A row counts in proportion to its weight. Only the ratios matter.
  Values queries{};       ///< For a ranker with labels, the number of each row's query.
  Schema schema{};        ///< By default it is the model's.
  Execution execution{};  ///< Threads, progress and cancellation.
};

/// What a bin of a profile holds.
enum class BinKind {
  range,  ///< The numbers above `lower` and up to `upper`. The outer ranges are open.
  value,  ///< A category, one of a few numbers, or a number that very many rows hold.
  apart,  ///< A number far from all others, such as -999, which no schema or model calls missing.
  other,  ///< The categories beyond `levels`.
  gaps,   ///< NaN, and the values that are declared to stand for "missing".
};

/// Some rows of the table, with what happened to them and what the model expected.
struct ProfileRows {
  std::string label{};          ///< The values that they hold, such as "18 to 25", "rent" or "missing".
  Index rows = 0;               ///< Their count, whatever their weights.
  double share = 0;             ///< Their part of the weight of all rows.
  double prediction = missing;  ///< The mean. With labels, log-odds and logarithms are turned into the labels' unit.
  Interval outcome{};           ///< The share that has the output's class, or the mean label. Survival times have none.
};

/// The rows in which a feature has one value, or one of a range. No row is in two bins.
struct ProfileBin : ProfileRows {
  BinKind kind = BinKind::range;  ///< It says what the three numbers below mean.
  double lower = missing;         ///< For a single value, both ends are that value. A category is its code.
  double upper = missing;         ///< It is included, which a range's `lower` is not.
  double middle = missing;        ///< The median of a range, or else the single value.
};

/// Values of a feature whose outcomes clearly differ from their predictions.
struct Misfit : ProfileRows {
  Index rank = 0;  ///< The clearest of all the features' misfits has 0.
};

/// Values of a feature whose rows nearly all have one rare class.
struct Giveaway {
  std::string label{};        ///< The values, such as "missing" or "closed or written off".
  std::string class_label{};  ///< The class, as the labels write it.
  Index rows = 0;             ///< How many rows hold the values.
  double purity = 0;          ///< The share of those rows that have the class.
  double coverage = 0;        ///< The share of the class that lies among them.
  bool is_of_gaps = false;    ///< The values are only gaps, or codes such as -999, or else all but those.
  double base_rate = 0;       ///< The share of all rows that have the class.
};

/// Bars of equal width over the ranges of a feature. Far tails are left outside, so that they cannot squeeze the rest.
struct ProfileHistogram {
  double start = 0;       ///< Bar `i` begins at `start + i * width`, and ends before the next.
  double width = 0;       ///< That of each bar, in the feature's own units.
  List<double> shares{};  ///< Each bar's part of the weight of all rows. There is no bar if no bin is a range.
  double below = 0;       ///< The part that lies before the first bar.
  double above = 0;       ///< The part that lies after the last.
};

/// What one feature holds, and how outcomes and predictions vary with it.
struct FeatureProfile {
  /// The shares of the weight at which `quantiles` are taken.
  static constexpr std::array<double, 7> quantile_shares{0, 0.05, 0.25, 0.5, 0.75, 0.95, 1};

  /// "number", "whole number", "flag", "constant", "empty", or a count such as "12 categories".
  std::string holds{};
  double missing_share = 0;  ///< The share of the bin of gaps.
  /// For each of `quantile_shares`, the least value up to which that share lies, without gaps and values apart. The
  /// inner ones come from a sample of 20,000 rows. Categories have none.
  List<double> quantiles{};
  ProfileHistogram histogram{};  ///< It shows the shape of a spread, which bins of equal shares hide.
  List<ProfileBin> bins{};       ///< Those that have rows: ranges and values in rising order, and then the other kinds.
  /// The bins' predictions are in the unit of their outcomes. That needs labels, and a model that gives more than
  /// ranks.
  bool is_comparable = false;

  /// How well the feature alone predicts the outcomes of rows that it was not fitted to. For classes it is an AUC from
  /// 0.5 to 1, and otherwise an R² from 0 to 1. It is NaN without labels, for survival times, and if all labels agree.
  double alone = missing;
  std::string alone_metric{};  ///< "AUC", "R²", or nothing.
  Index alone_rows = 0;        ///< The rows behind `alone`: all that were used, or those of a class of median size.

  std::optional<Giveaway> giveaway{};  ///< It may mean that the outcome has leaked into the feature.
  /// At most three features have one, and none whose misfit is only that of another feature over again.
  std::optional<Misfit> misfit{};

  Index output = 0;   ///< The model's output that the predictions and outcomes are about.
  About about{};      ///< The method, its settings and its cost.
  Players players{};  ///< It has the one feature or one-hot group.
};

namespace detail::evaluation {
LIMPID_DEFERRED
class Evaluation;
}  // namespace detail::evaluation

namespace detail::profiles {
/// It takes `output`, `weights`, `queries` and `schema` from the evaluation, and predicts nothing.
LIMPID_ENTRY
ResultList<FeatureProfile> profile(const evaluation::Evaluation<>& evaluation, const ProfileOptions& options);

LIMPID_ENTRY
ResultList<FeatureProfile> feature_profiles(const ModelRef& model, const DataView& data, const Labels* labels,
                                            const ProfileOptions& options);
}  // namespace detail::profiles

/// Predicts each row once, and returns a profile for each one-hot group and for each column outside one.
///
/// @param labels The true class or value of each row, as `Labels` describes.
/// @throws InvalidArgument if `bins` or `levels` is not from 1 to 30,000, and as `quality` does.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] ResultList<FeatureProfile> feature_profiles(M&& model, const DataView& data, const Labels& labels,
                                                          const ProfileOptions& options) {
  return detail::profiles::feature_profiles(ModelRef(model), data, &labels, options);
}

/// These two do the same with the default options. They deduce the labels' type, since GCC would otherwise take
/// `{.weights = w}` for labels as readily as for options.
template <Model M, std::convertible_to<Labels> Given>
[[nodiscard]] ResultList<FeatureProfile> feature_profiles(M&& model, const DataView& data, const Given& labels) {
  return feature_profiles(model, data, labels, ProfileOptions{});
}
template <Model M, class Label>
[[nodiscard]] ResultList<FeatureProfile> feature_profiles(M&& model, const DataView& data,
                                                          std::initializer_list<Label> labels) {
  return feature_profiles(model, data, List<Label>(labels), ProfileOptions{});
}

/// Does the same without labels, so the profiles have no outcomes.
template <Model M>
[[nodiscard]] ResultList<FeatureProfile> feature_profiles(M&& model, const DataView& data,
                                                          const ProfileOptions& options = {}) {
  return detail::profiles::feature_profiles(ModelRef(model), data, nullptr, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/profiles/profiles_impl.hpp>
#endif

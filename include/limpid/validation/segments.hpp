#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/global/quality.hpp>
#include <limpid/validation/interval.hpp>
#include <optional>

// How a model treats groups of rows: how well it does in each, what it decides, and which features explain the gaps.
//
//     const auto by_sex = limpid::compare_segments(model, X, y, "sex");
//     const auto by_branch = limpid::compare_segments(model, X, y, {"branch", branch_of_each_row});
//     const limpid::Interval ratio = by_sex["female"].decision_ratio;
namespace limpid {

/// What divides the rows: a feature, or a column that the model never sees.
class Grouping {
 public:
  /// Takes a feature's column number, or the name of a feature or of a one-hot group: `2` or `"sex"`.
  template <class Key>
    requires std::convertible_to<const Key&, FeatureKey>
  Grouping(const Key& feature) : feature_(FeatureKey(feature)) {}

  /// Takes a word or a number for each row of the table: `{"branch", words}`. An empty word or NaN is a missing value.
  Grouping(std::string name, Labels values) : name_(std::move(name)), values_(std::move(values)) {}

  /// Returns the feature, or nothing for a column of its own.
  [[nodiscard]] std::optional<FeatureKey> feature() const { return feature_; }

  /// Returns the name of a column of its own, which is empty for a feature.
  [[nodiscard]] std::string name() const { return name_; }

  /// Returns the values of a column of its own, which are none for a feature.
  [[nodiscard]] const Labels& values() const& { return values_; }
  [[nodiscard]] Labels values() const&& { return values_; }

 private:
  std::optional<FeatureKey> feature_;
  std::string name_;
  Labels values_;
};

/// The options of `compare_segments`.
struct SegmentOptions {
  /// The name of the group that the others are compared with. By default it is the largest, leaving aside
  /// the missing values and "other".
  std::optional<std::string> reference{};
  Index max_groups = 12;  ///< Beyond this many, the smallest groups are pooled as "other".
  /// Groups with fewer rows are pooled too, so that no group is a few people. If together they still have fewer, their
  /// rows count only in `overall`.
  Index min_rows = 20;
  Index bins = 4;  ///< A column of many different numbers is cut into this many groups.
  /// The output whose mean and decisions are compared. By default it is the model's usual one, or else the first.
  std::optional<Index> output{};
  /// The output above which a row gets its class, in the output's unit. By default it is the model's own.
  std::optional<double> cutoff{};
  Values weights{};  ///< Sampling weights: a row counts in proportion to its own.
  Values queries{};  ///< For a ranker, the number of each row's query.
  /// The most rows that the model is asked about to explain the gaps, besides the table's own. With 0, none is
  /// explained.
  Index budget = 2'000'000;
  std::uint64_t seed = 0;  ///< Decides the background, and which rows are explained.
  Schema schema{};         ///< By default it is the model's own.
  Execution execution{};   ///< Threads, progress and cancellation.
};

/// One group of rows. A figure is NaN where the task, the labels or the group's rows do not give it.
struct Segment {
  std::string name{};  ///< Its value or its range in words, or "missing" or "other".
  Index rows = 0;      ///< Their count, whatever their weights.
  Index pooled = 0;    ///< For the group "other", how many groups it holds. It is 0 for any other.
  Interval share{};    ///< Of the table's weight.

  Interval metric{};                               ///< The value of `SegmentComparison::metric`.
  List<std::pair<std::string, double>> metrics{};  ///< Every metric that these rows give, as in `Quality`.
  /// What the group's predictions alone lead one to expect of `metric`. It is the AUC if the probabilities were true,
  /// which is lower where they are more alike. For amounts that are never negative, it is the MSE if errors were in
  /// proportion to the predictions.
  double expected_metric = missing;

  Interval prediction{};  ///< The mean of the model's output.
  Interval outcome{};     ///< The share of rows that have the output's class, or the mean of the amounts.
  /// The mean of the predicted probability or amount minus the outcome. It is positive if the model predicts too much.
  Interval bias{};

  Interval decision_rate{};        ///< The share of rows that are given the output's class, or lie above the cutoff.
  Interval true_positive_rate{};   ///< The same, among the rows that have the class.
  Interval false_positive_rate{};  ///< The same, among the others.

  // The rest compare the group with the reference, which itself has none of them.
  Interval prediction_gap{};  ///< Its `prediction` minus the reference's.
  Interval decision_gap{};    ///< Its `decision_rate` minus the reference's.
  Interval decision_ratio{};  ///< Its `decision_rate` over the reference's.

  /// For each player, the group's mean SHAP value minus the reference's, on the scale of the prediction. It is empty if
  /// the budget does not pay for it.
  List<Interval> contributions{};
  /// What `contributions` lack of `prediction_gap`. It is 0 but for rounding, unless the rows that were explained have
  /// nearly one prediction and the others do not.
  double unexplained = missing;
  Index explained_rows = 0;  ///< How many of the group's rows SHAP values were computed for.
};

/// How a model treats each group of one `Grouping`. A group is looked up by its name.
struct SegmentComparison {
  std::string by{};        ///< The name of the feature or the column.
  List<Index> features{};  ///< The table's columns that it stands for, if it is a feature or a one-hot group.
  /// They come in the order of their values or codes. Missing values and "other" come last.
  List<Segment> segments{};
  Index reference = 0;  ///< The position of the group that the others are compared with.
  Segment overall{};    ///< All rows together. It has no gaps.
  /// The name of the metric that best sums the task up. It is empty without labels, or if the groups divide queries.
  std::string metric{};
  Index output = 0;                ///< The model's output that the predictions, outcomes and decisions are about.
  std::optional<double> cutoff{};  ///< It is empty if there is no decision, or the largest output decides.
  List<std::string> omissions{};   ///< A sentence for each thing that was left out, with the reason.
  About about{};                   ///< The method, its settings and its cost.
  Players players{};               ///< Those of `Segment::contributions`.

  /// Returns the group with this name.
  /// @throws InvalidArgument if there is none.
  LIMPID_ENTRY
  [[nodiscard]] const Segment& operator[](std::string_view name) const&;
  [[nodiscard]] Segment operator[](std::string_view name) const&& { return (*this)[name]; }
};

namespace detail::evaluation {
LIMPID_DEFERRED
class Evaluation;
}  // namespace detail::evaluation

namespace detail::segments {
/// It does not read the options that went into the evaluation: `output`, `cutoff`, `weights`, `queries` and `schema`.
LIMPID_ENTRY
SegmentComparison compare(const evaluation::Evaluation<>& evaluation, const Grouping& by,
                          const SegmentOptions& options);

LIMPID_ENTRY
SegmentComparison compare(const ModelRef& model, const DataView& data, const Labels& labels, const Grouping& by,
                          const SegmentOptions& options);
}  // namespace detail::segments

/// Divides the rows into groups, scores each, and compares it with a reference group. All intervals are at 95%.
///
/// Missing values are a group of their own. A gap describes the model on these rows: it shows no cause, and does not
/// settle whether the model is fair or lawful.
///
/// @param labels The true class or value of each row, as for `quality`.
/// @throws InvalidArgument if `quality` would, `by` is no feature or has not one value for each row, `reference` is
/// no group, or an option is out of range or does not apply.
/// @throws ModelError if the model's answers have the wrong shape or are not finite.
template <Model M>
[[nodiscard]] SegmentComparison compare_segments(M&& model, const DataView& data, const Labels& labels,
                                                 const Grouping& by, const SegmentOptions& options = {}) {
  return detail::segments::compare(ModelRef(model), data, labels, by, options);
}

/// Does the same without labels, so it compares only predictions and decisions.
template <Model M>
[[nodiscard]] SegmentComparison compare_segments(M&& model, const DataView& data, const Grouping& by,
                                                 const SegmentOptions& options = {}) {
  return detail::segments::compare(ModelRef(model), data, {}, by, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/segments/segments_impl.hpp>
#endif

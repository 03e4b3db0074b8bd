#pragma once
#include <limpid/core/execution.hpp>
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/local/background.hpp>
#include <limpid/local/condition.hpp>

// Anchors (Ribeiro, Singh and Guestrin, 2018): which conditions keep the decision, whatever the other features do?
// The entry point is `anchor`, at the end.
namespace limpid {

/// How `anchor` looks for its rule.
enum class AnchorSearch {
  automatic,  ///< Grows a rule from one-sided cuts, loosens it, and goes on until fresh samples certify it.
  greedy,     ///< Takes up to four conditions of the form "in the same quartile as the case".
};

/// The decision to keep is the case's class. With one output, or with `output`, that is 1 above `cutoff` and otherwise
/// 0. Of several outputs that are rival classes, it is the largest one. Any other model with several outputs needs
/// `output`.
struct AnchorOptions {
  /// In the units of the output. The default is the model's own, as `OutputRules` derives it; a regression, a ranker
  /// and a survival model have none. It does not apply together with `range`, or where the class is the largest output.
  std::optional<double> cutoff{};
  /// In place of a class, the band that the output must stay within. The case's own output must lie in it.
  std::optional<Range> range{};

  double precision = 0.95;  ///< The share of samples that must keep the class under the rule; at most 0.999.

  /// The least chance that a rule which is marked as found has that precision, over all the tests of one call.
  double confidence = 0.95;

  std::optional<Index> output{};  ///< The output that `cutoff` or `range` is about, if the model has several.
  Index budget = 200'000;         ///< The most rows that the model is asked about; at least 200.
  AnchorSearch search = AnchorSearch::automatic;  ///< It also sets the default of `candidates`.

  /// The features that a rule may use. By default they are the 100 that move the model most, or 10 for `greedy`.
  FeatureList candidates{};

  std::uint64_t seed = 0;  ///< It decides the samples.
  Schema schema{};         ///< It replaces the model's own.
  Execution execution{};   ///< Threads, progress and cancellation.
};

/// How far the rule of an `Anchor` can be relied on.
enum class AnchorStatus {
  found,        ///< The rule's `lower_bound` reaches the precision that was asked for.
  trivial,      ///< The same, and the rule is empty: the model gives nearly everything this class.
  falls_short,  ///< This is the best rule that the search reached, and its precision is not certified.
};

/// A rule that the case obeys, with how well it keeps the case's class and how many rows it covers.
struct Anchor {
  AnchorStatus status = AnchorStatus::falls_short;  ///< There is a rule whatever this says, so look at it first.
  /// All of them must hold. There is at most one for each of `players`, except that the dropped level of a one-hot
  /// group takes one for each of its columns, all with the same text.
  List<Condition> conditions{};
  Index predicted_class = 0;  ///< The case's class, as `AnchorOptions` defines it. It is 1 for a range.

  /// The share of that class among background rows that were forced to obey the rule, by redrawing each value that
  /// broke it from the background's values that obey it. It comes from fresh samples, which the search has not seen.
  double precision = 0;
  double lower_bound = 0;  ///< A bound on that share at the stated confidence, wherever the sampling stopped.
  Index samples = 0;       ///< The number of fresh samples behind both.

  double coverage = 0;                  ///< The share of the background's rows that obey the rule as they are.
  Index covered_rows = 0;               ///< Their number, which is an estimate if `coverage_samples` is not 0.
  double observed_precision = missing;  ///< The share of the class among up to 400 of them; NaN if none was asked.
  Index output = 0;                     ///< The output of `cutoff` or `range`, or else the case's largest.
  About about{};                        ///< The method, its settings and its cost.
  Players players{};                    ///< Each one-hot group, and each feature outside one.
  std::string class_label{};  ///< The label of the case's class, such as "bad" or "not spam", if the model has labels.
  std::optional<Range> range{};  ///< The band that the rule keeps the output within, if one was asked for.

  /// 0 if `coverage` counts every row. Of a background of over 20,000 rows, it is the number that were drawn for it.
  Index coverage_samples = 0;

  /// Returns the rule in words: "worst area <= 700 and city is Lyon", or "always" if it is empty.
  [[nodiscard]] std::string rule() const {
    if (conditions.empty()) return "always";
    std::string text = conditions[0].text;
    for (Index i = 1; i < conditions.size(); ++i) {
      if (conditions[i].text != conditions[i - 1].text) text.append(" and ").append(conditions[i].text);
    }
    return text;
  }

  /// Returns the condition on a feature, or the first on a one-hot group, or nothing if the rule leaves it free.
  /// @throws InvalidArgument if there is no such feature.
  LIMPID_ENTRY
  [[nodiscard]] std::optional<Condition> condition(const FeatureKey& feature) const;
};

namespace detail::anchor {
LIMPID_ENTRY
Anchor explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                   const AnchorOptions& options);
}  // namespace detail::anchor

/// Returns a rule that `row` obeys and under which the model keeps its decision. Look at its `status` first.
///
///     const limpid::Anchor kept = limpid::anchor(model, X.row(3), X, {.cutoff = 0.3});
///     if (kept.status == limpid::AnchorStatus::found) std::cout << kept.rule();
///
/// `background` is a `Background` or any table of typical rows, from which the samples come. The search predicts some
/// thousands of rows, and never more than `options.budget`.
/// @throws InvalidArgument if the row, the background and the model do not match, nothing settles the decision, or an
/// option is invalid or does not apply; ModelError if an answer has the wrong shape or is not finite.
template <Model M>
[[nodiscard]] Anchor anchor(M&& model, DataView row, const BackgroundView& background,
                            const AnchorOptions& options = {}) {
  return detail::anchor::explain_row(ModelRef(model), row, background, options);
}

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/anchor/anchor_impl.hpp>
#endif

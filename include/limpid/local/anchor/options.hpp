#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/schema.hpp>

namespace limpid {

enum class AnchorSearch {
  automatic,  ///< Grows a rule from one-sided cuts, loosens it, and goes on until fresh samples certify it.
  greedy,     ///< Up to four conditions "in the case's quartile", on the ten features that matter most.
};

/// The class is the side of `cutoff` that the case is on, or for several outputs the largest one.
struct AnchorOptions {
  double cutoff = 0.5;
  double precision = 0.95;
  double confidence = 0.95;  ///< That a rule marked as found has that precision, over all rules and looks together.
  std::optional<Index> output{};  ///< The one that `cutoff` is about, if the model has several.
  Index budget = 200'000;         ///< The most rows that the model is asked about.
  AnchorSearch search = AnchorSearch::automatic;
  List<Index> candidates{};  ///< The features that a rule may use.
  std::uint64_t seed = 0;
  Schema schema{};
  Execution execution{};
};

enum class ConditionKind {
  interval,  ///< lower < x <= upper, which a missing value breaks.
  equals,    ///< x == upper: a category, or the column of a one-hot group that is set.
  is_missing,
};

struct Condition {
  Index feature = 0;
  ConditionKind kind = ConditionKind::interval;
  double lower = -infinity;
  double upper = infinity;
  std::string text{};

  [[nodiscard]] bool holds(double x) const {
    if (kind == ConditionKind::is_missing) return std::isnan(x);
    if (kind == ConditionKind::equals) return x == upper;
    // Without a branch on the value, which no CPU could predict.
    return (static_cast<int>(lower == -infinity || x > lower) & static_cast<int>(x <= upper)) != 0;
  }
};

enum class AnchorStatus {
  found,
  trivial,      ///< The rule is empty: the model gives nearly everything this class.
  falls_short,  ///< The best rule that the search reached. Its precision is not certified.
};

struct Anchor {
  AnchorStatus status = AnchorStatus::falls_short;
  List<Condition> conditions{};
  Index predicted_class = 0;

  /// The share of the case's class among background rows that were forced to obey the rule, by redrawing each value
  /// that broke it from those that do not. It comes from fresh samples, which the search has not seen.
  double precision = 0;
  double lower_bound = 0;  ///< Clopper and Pearson's, at the stated confidence.
  Index samples = 0;

  double coverage = 0;  ///< The share of the background that obeys the rule as it is.
  Index covered_rows = 0;
  double observed_precision = missing;  ///< Among those rows; NaN if there are none.
  About about{};
  Players players{};

  /// "worst area <= 700 and city is Lyon".
  [[nodiscard]] std::string rule() const {
    std::string text = conditions.empty() ? "always" : "";
    for (const Condition& condition : conditions) text += (text.empty() ? "" : " and ") + condition.text;
    return text;
  }
};

}  // namespace limpid

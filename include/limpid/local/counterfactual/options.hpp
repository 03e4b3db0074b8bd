#pragma once
#include <limpid/core/about.hpp>
#include <limpid/core/execution.hpp>
#include <limpid/core/result.hpp>
#include <limpid/core/values.hpp>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/local/constraint.hpp>

namespace limpid {

enum class CounterfactualSearch {
  automatic,  ///< Scans each feature, combines the best moves as a knapsack, and tightens. Reads a tree model's splits.
  wachter,    ///< Minimises lambda (f - target)^2 + distance, for a rising lambda (Wachter and others, 2017).
  greedy,     ///< Moves the most helpful of 8 features a quarter of the way to the target class's median, 25 times.
  nearest_unlike,  ///< Takes the nearest background row of the target, and undoes each difference that is not needed.
};

/// The target is by default another class: the other side of `cutoff`, or for several outputs another largest one.
struct CounterfactualOptions {
  double cutoff = 0.5;
  double margin = 0;  ///< How far past the cutoff, or ahead of the other classes, the answer must be.
  std::optional<Index> target_class{};
  std::optional<Range> range{};   ///< In place of a class: the output must lie within it.
  std::optional<Index> output{};  ///< The one that `cutoff` or `range` is about, if the model has several.

  List<Index> fixed{};
  List<Constraint> constraints{};
  List<Index> derived{};  ///< The features that `derive` writes. They cost nothing, and do not count as changes.
  std::function<void(std::span<double> row)> derive{};  ///< Recomputes them in every candidate.
  Index max_changes = 0;                                ///< 0 for no limit.
  Index budget = 100'000;                               ///< The most rows that the model is asked about.

  CounterfactualSearch search = CounterfactualSearch::automatic;
  double change_cost = 1;  ///< What `automatic` adds to the distance for each changed feature.

  /// Above 0, `automatic` also pays this much per unit of distance from the nearest background row of the target.
  double near_data = 0;
  List<Index> candidates{};  ///< The features that `greedy` may move. By default the 8 that move the model most.
  Values labels{};           ///< The background's classes, for the medians of `greedy`. The model's own by default.

  std::uint64_t seed = 0;
  Schema schema{};
  Execution execution{};
};

enum class CounterfactualStatus {
  found,
  already_met,  ///< The case itself meets the target.
  not_found,    ///< The search or its budget ended. That does not prove that there is no answer.
};

struct Change {
  Index feature = 0;  ///< Of a one-hot group, the column that is now set.
  std::string name{};
  double from = 0;
  double to = 0;
  std::string from_text{};
  std::string to_text{};
  bool is_number = true;  ///< False for a category, and for a value that was missing.
  bool is_derived = false;
  double distance = 0;  ///< In median absolute deviations; 1 for a category.
};

/// Unless it was found, the point is the case itself.
struct Counterfactual {
  CounterfactualStatus status = CounterfactualStatus::not_found;
  Vector point{};
  List<Change> changes{};  ///< Largest first.
  List<double> before{};   ///< The model's outputs for the case,
  List<double> after{};    ///< and for the point, from a prediction of its own after all rounding.
  Index output = 0;        ///< The one that the target is about: of several classes, the new one.
  bool is_valid = false;   ///< The point meets the target and every constraint.
  Index sparsity = 0;      ///< The number of changed features.

  /// The sum of the absolute changes, each over its feature's median absolute deviation. A category counts 1.
  double distance = 0;
  double plausibility = 0;  ///< The same distance to the nearest background row. Less is more typical.
  List<double> trace{};     ///< Of `greedy`: the output after each round.
  About about{};
  Players players{};

  /// "The prediction goes from 0.888 to 0.4981 if worst area rises from 830.5 to 948.2."
  LIMPID_DEFERRED
  [[nodiscard]] std::string sentence() const {
    if (status == CounterfactualStatus::already_met) return "The case already meets the target.";
    if (status == CounterfactualStatus::not_found) {
      return detail::concat("No change that meets the target was found in ", about.model_rows,
                            " predictions; one may still exist.");
    }
    const int digits = detail::text::digits_to_tell(before[output], after[output]);
    std::string text = detail::concat(before.size() > 1 ? detail::concat("Output ", output) : "The prediction",
                                      " goes from ", detail::text::rounded(before[output], digits), " to ",
                                      detail::text::rounded(after[output], digits), " if ");
    for (Index i = 0; i < changes.size(); ++i) {
      const Change& change = changes[i];
      const char* const verb = !change.is_number ? " changes" : change.to > change.from ? " rises" : " falls";
      text += detail::concat(i == 0                   ? ""
                             : i + 1 < changes.size() ? ", "
                                                      : " and ",
                             change.name, verb, " from ", change.from_text, " to ", change.to_text);
    }
    return text + '.';
  }
};

}  // namespace limpid

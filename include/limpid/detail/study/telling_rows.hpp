#pragma once
#include <limpid/detail/evaluation/evaluation.hpp>
#include <limpid/report/case_study.hpp>

// What the model says of each row and what really happened, and the rows that tell most about that.
namespace limpid::detail::study {

/// A row of the evaluation that becomes a case.
struct Choice {
  Index row = 0;
  std::string reason{};  ///< As `CaseStudy::chosen_as`.
};

/// The evaluation's predictions beside its labels. The evaluation must outlive it.
LIMPID_DEFERRED
class Outcomes {
 public:
  explicit Outcomes(const evaluation::Evaluation<>& evaluation) : evaluation_(evaluation) {
    if (!evaluation.has_labels()) return;
    if (evaluation.is_decided_by_largest()) {
      if (evaluation.family() == scoring::Family::classes) true_classes_ = evaluation.as_scored().first;
      return;
    }
    evaluation::OutputRows shown = evaluation.of_output(evaluation.output);
    if (evaluation.family() == scoring::Family::classes) true_classes_ = std::move(shown.outcomes);
    if (evaluation.family() != scoring::Family::amounts) return;
    errors_ = std::move(shown.expected);
    for (Index row = 0; row < errors_.size(); ++row) errors_[row] -= shown.outcomes[row];
  }

  [[nodiscard]] bool has_decision() const { return evaluation_.cutoff || evaluation_.is_decided_by_largest(); }

  /// Returns the output that a row's story is about.
  [[nodiscard]] Index output_of(Index row) const {
    return evaluation_.is_decided_by_largest() ? evaluation_.largest_output(row) : evaluation_.output;
  }

  [[nodiscard]] std::optional<bool> is_right(Index row) const {
    if (true_classes_.empty() || !has_decision()) return std::nullopt;
    if (evaluation_.cutoff) return (score(row) > *evaluation_.cutoff) == (true_classes_[row] == 1);
    return static_cast<double>(evaluation_.largest_output(row)) == true_classes_[row];
  }

  [[nodiscard]] std::optional<double> error(Index row) const {
    return errors_.empty() ? std::nullopt : std::optional(errors_[row]);
  }

  /// Returns up to four rows. One that is telling in two ways is listed once, with both reasons. Among many classes,
  /// the surest row is that of `class_of_interest`, if there is one.
  [[nodiscard]] List<Choice> telling_rows(std::optional<Index> class_of_interest) const {
    List<Choice> choices;
    if (evaluation_.is_decided_by_largest()) {
      add_highest(choices, "the closest call", [&](Index row) { return -lead(row); });
      add(choices, median_row([&](Index row) { return lead(row); }), "of median confidence");
      if (class_of_interest) {
        add_highest(choices, "the highest for the class of interest",
                    [&](Index row) { return evaluation_.predictions(row, *class_of_interest); });
      } else {
        add_highest(choices, "the surest decision", [&](Index row) { return lead(row); });
      }
    } else {
      if (const std::optional<double> cutoff = evaluation_.cutoff) {
        add_highest(choices, "the nearest to the cutoff", [&](Index row) { return -std::abs(score(row) - *cutoff); });
      } else {
        add(choices, median_row([&](Index row) { return score(row); }), "the median prediction");
      }
      add_highest(choices, "the highest prediction", [&](Index row) { return score(row); });
      add_highest(choices, "the lowest prediction", [&](Index row) { return -score(row); });
    }
    if (!errors_.empty()) {
      add_highest(choices, "the largest error",
                  [&](Index row) { return errors_[row] == 0 ? -infinity : std::abs(errors_[row]); });
    } else if (!true_classes_.empty()) {
      add_highest(choices, "the most confident mistake",
                  [&](Index row) { return is_right(row) == false ? confidence(row) : -infinity; });
    }
    return choices;
  }

 private:
  [[nodiscard]] double score(Index row) const { return evaluation_.predictions(row, evaluation_.output); }

  /// Returns how far a row's largest output is ahead of the next.
  [[nodiscard]] double lead(Index row) const {
    double first = -infinity;
    double second = -infinity;
    for (Index k = 0; k < evaluation_.outputs(); ++k) {
      const double value = evaluation_.predictions(row, k);
      second = std::max(second, std::min(first, value));
      first = std::max(first, value);
    }
    return first - second;
  }

  /// Returns how far a row lies inside its class. Probabilities are compared by their odds, since otherwise no row
  /// below a low cutoff could count as far from it.
  [[nodiscard]] double confidence(Index row) const {
    if (!evaluation_.cutoff) return lead(row);
    const double cutoff = *evaluation_.cutoff;
    if (!has_probabilities_ || cutoff <= 0 || cutoff >= 1) return std::abs(score(row) - cutoff);
    const double chance = std::clamp(score(row), 0.0, 1.0);
    const double own = chance * (1 - cutoff);
    const double at_cutoff = cutoff * (1 - chance);
    return 1 - std::min(own, at_cutoff) / std::max(own, at_cutoff);
  }

  static void add(List<Choice>& choices, Index row, const char* reason) {
    for (Choice& choice : choices) {
      if (choice.row != row) continue;
      choice.reason += concat(", and ", reason);
      return;
    }
    choices.push_back({.row = row, .reason = reason});
  }

  /// Adds the first of the rows with the highest key. A key of minus infinity rules a row out.
  template <class Key>
  void add_highest(List<Choice>& choices, const char* reason, const Key& key_of) const {
    Index best = -1;
    double highest = -infinity;
    for (Index row = 0; row < evaluation_.rows(); ++row) {
      if (const double key = key_of(row); key > highest) {
        highest = key;
        best = row;
      }
    }
    if (best >= 0) add(choices, best, reason);
  }

  /// Returns the first row, in the order of the keys, by which half of the weight is reached.
  template <class Key>
  [[nodiscard]] Index median_row(const Key& key_of) const {
    List<std::pair<double, Index>> keyed(evaluation_.rows());
    double wanted = 0;
    for (Index row = 0; row < keyed.size(); ++row) {
      keyed[row] = {key_of(row), row};
      wanted += evaluation_.weight(row) / 2;
    }
    // Halving the range that holds the median takes linear time in all.
    auto first = keyed.begin();
    auto last = keyed.end();
    while (last - first > 1) {
      const auto middle = first + (last - first) / 2;
      std::nth_element(first, middle, last);
      double below = 0;
      for (auto entry = first; entry != middle; ++entry) below += evaluation_.weight(entry->second);
      if (below >= wanted) {
        last = middle;
      } else {
        wanted -= below;
        first = middle;
      }
    }
    return first->second;
  }

  const evaluation::Evaluation<>& evaluation_;
  bool has_probabilities_ = evaluation_.rules.meaning().unit == OutputUnit::probability;
  List<double> true_classes_;  // At a cutoff, 1 for the shown output's class and otherwise 0; else each class's output.
  List<double> errors_;
};

}  // namespace limpid::detail::study

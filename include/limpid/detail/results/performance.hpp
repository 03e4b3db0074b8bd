#pragma once
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/results/figures.hpp>
#include <limpid/validation/performance.hpp>

// A `Performance` in words, for its text, its plots, its part of the report and its findings.
namespace limpid::detail::results {

/// The words for one result, which must outlive them.
LIMPID_DEFERRED
class PerformanceWords {
 public:
  explicit PerformanceWords(const Performance& result) : result_(result) {}

  [[nodiscard]] bool has_amounts() const { return result_.metric == metrics::mse.name; }
  [[nodiscard]] bool has_times() const { return result_.metric == metrics::concordance.name; }
  [[nodiscard]] bool has_ranks() const { return result_.metric.starts_with(metrics::ndcg.name); }
  [[nodiscard]] bool has_classes() const { return !has_amounts() && !has_times() && !has_ranks(); }
  [[nodiscard]] bool has_many_classes() const {
    return result_.about.meaning.task == Task::multiclass && outputs() > 2;
  }

  /// Returns a number to three digits, or to as many more as tell it from a perfect 1.
  LIMPID_COLD [[nodiscard]] static std::string number(double value) { return text::rounded(value, digits_for(value)); }

  LIMPID_COLD [[nodiscard]] static std::string percent(double share) {
    return text::rounded(std::round(share * 1e8) / 1e6, digits_for(share)) + '%';
  }

  /// Returns a band's share, so that a tenth of any number of rows reads as 10%.
  LIMPID_COLD [[nodiscard]] static std::string whole_percent(double share) {
    constexpr double least_whole = 0.05;
    return percent(share < least_whole ? share : std::round(100 * share) / 100);
  }

  /// Returns "0.81 (0.79 to 0.83)", with `lead` before the ends.
  LIMPID_COLD [[nodiscard]] static std::string with_ends(const Interval& figure, const char* lead = "") {
    if (std::isnan(figure.lower)) return number(figure.value);
    return concat(number(figure.value), " (", lead, number(figure.lower), " to ", number(figure.upper), ')');
  }

  /// Returns how an output's `observed` and `predicted` are shown.
  [[nodiscard]] FigureStyle outcome_style() const { return {.is_percent = has_classes() || has_times()}; }

  /// Returns "class", "label" or "output".
  [[nodiscard]] const char* output_noun() const {
    return has_many_classes() ? "class" : has_classes() ? "label" : "output";
  }

  /// Returns what an output is about, as a table has it.
  LIMPID_COLD [[nodiscard]] std::string short_name(const OutputPerformance& own) const {
    return !own.name.empty() ? own.name : outputs() > 1 ? concat(own.output) : "1";
  }

  /// Returns the same for a sentence: "class bad", or "label 2".
  LIMPID_COLD [[nodiscard]] std::string name(const OutputPerformance& own) const {
    return called(result_.classes.empty() && outputs() > 1 ? output_noun() : "class", short_name(own));
  }

  /// Returns the name of the rows that lack an output's class.
  LIMPID_COLD [[nodiscard]] std::string others(const OutputPerformance& own) const {
    if (result_.classes.size() != 2) return result_.about.meaning.task == Task::anomaly ? "class -1" : "the rest";
    return called("class", result_.classes[outputs() == 2 ? 1 - own.output : 0]);
  }

  /// Returns the name of the rows that an output's lift seeks.
  LIMPID_COLD [[nodiscard]] std::string sought(const OutputPerformance& own) const {
    if (!own.lift || !own.lift->seeks_others) return name(own);
    return result_.classes.size() == 2 ? others(own) : "rows without " + name(own);
  }

  /// Returns a word in quotation marks, and a number after its noun.
  LIMPID_COLD [[nodiscard]] static std::string called(const char* noun, const std::string& label) {
    return meaning::label_number(label) ? concat(noun, ' ', label) : in_quotes(label);
  }

  /// Returns what a band's `observed` is.
  LIMPID_COLD [[nodiscard]] std::string outcome(const OutputPerformance& own) const {
    if (has_times()) return concat("share with an event by time ", number(own.horizon));
    if (has_classes()) return "actual share of " + name(own);
    return has_ranks() ? "mean relevance" : "mean actual value";
  }

  [[nodiscard]] static std::optional<double> find(const Quality& quality, const BuiltinMetric& metric) {
    for (const auto& [name, value] : quality.metrics) {
      if (name == metric.name) return value;
    }
    return std::nullopt;
  }

  /// Returns whether `quality` is about all of three classes or more, and not about one against the rest.
  [[nodiscard]] bool scores_all_classes() const { return has_many_classes() && !result_.cutoff; }

  /// Returns how well the model predicts, against the constant model.
  LIMPID_COLD [[nodiscard]] std::string sentence() const {
    const bool is_one_of_many = outputs() > 1 && result_.classes.size() != 2 && !scores_all_classes();
    const bool names_it_anyway = result_.metric == metrics::auc.name;
    const std::string words =
        is_one_of_many && !names_it_anyway ? concat("For ", name(result_.shown()), ", the model") : "The model";
    if (has_amounts()) return words + of_amounts();
    if (has_times()) {
      return concat(words, " tells which of two rows has its event first in ", percent(result_.score.value),
                    " of the pairs, against 50% for a constant model: its concordance is ", chief(), '.');
    }
    if (has_ranks()) {
      return concat(words, "'s order of each query's rows has an NDCG of ", chief(), ", against ",
                    number(result_.constant[result_.metric]), " for a random order and 1 for the best.");
    }
    if (result_.metric == metrics::auc.name) return words + of_pairs() + of_accuracy(" It");
    if (result_.outputs.empty()) return of_accuracy(words);
    return concat("Every row is on the same side of ", name(result_.shown()),
                  ", so these rows cannot show how well the model tells it from others.");
  }

 private:
  [[nodiscard]] Index outputs() const { return result_.about.outputs; }
  [[nodiscard]] std::string chief() const { return with_ends(result_.score, "95% interval "); }

  [[nodiscard]] static int digits_for(double value) {
    constexpr int most_digits = 6;
    int digits = plain_digits;
    while (digits < most_digits && value < 1 && text::rounded(value, digits) == "1") ++digits;
    return digits;
  }

  LIMPID_COLD [[nodiscard]] std::string of_amounts() const {
    const std::string error = concat(" misses by ", number(result_.quality[metrics::mae.name]), " on average");
    if (std::isnan(result_.skill.value)) return error + ". Every row has the same label.";
    const std::string share = result_.skill.value > 0
                                  ? concat("It explains ", percent(result_.skill.value), " of the variance")
                                  : "Its squared errors are no smaller than that constant's";
    return concat(error, ", against ", number(result_.constant[metrics::mae.name]), " for always predicting the mean. ",
                  share, ": its R² is ", with_ends(result_.skill, "95% interval "), '.');
  }

  LIMPID_COLD [[nodiscard]] std::string of_pairs() const {
    const OutputPerformance& own = result_.shown();
    const std::string pair = scores_all_classes() ? "a row of a class above a row of another"
                                                  : concat("a row of ", name(own), " above one of ", others(own));
    return concat(" ranks ", pair, " in ", percent(result_.score.value), " of the pairs, against 50% for a constant ",
                  "model: its ", scores_all_classes() ? "mean " : "", "AUC is ", chief(), '.');
  }

  LIMPID_COLD [[nodiscard]] std::string of_accuracy(const std::string& subject) const {
    const std::optional<double> accuracy = find(result_.quality, metrics::accuracy);
    if (!accuracy) return "";
    return concat(subject, " gets ", percent(*accuracy), " of the rows right",
                  result_.cutoff ? concat(" at the cutoff ", text::rounded(*result_.cutoff)) : "", ", against ",
                  percent(result_.constant[metrics::accuracy.name]), " for always giving the commonest answer.");
  }

  const Performance& result_;
};

}  // namespace limpid::detail::results

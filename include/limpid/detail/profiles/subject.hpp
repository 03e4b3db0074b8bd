#pragma once
#include <limpid/detail/evaluation/binning.hpp>
#include <limpid/detail/evaluation/intervals.hpp>
#include <limpid/validation/profiles.hpp>

// How a profile is made. Each variable is copied out of the table once and cut into bins, and all else reads that copy.
//
//   subject.hpp        The outcomes, which all variables share, and one variable's values and bins.
//   distribution.hpp   What the variable holds: the word, the quantiles and the histogram.
//   alone.hpp          How well it predicts the outcome by itself.
//   giveaway.hpp       Its values that give a rare class away.
//   misfits.hpp        Its values whose outcomes differ from their predictions.
//   profiles_impl.hpp  The entry points.
namespace limpid::detail::profiles {

using evaluation::BinNumbers;
using evaluation::Holds;

/// One variable of the table.
LIMPID_DEFERRED
struct Column {
  evaluation::Binning<> binning{};
  List<double> values{};  ///< There is one for each row.
  BinNumbers bins{};      ///< The same.

  [[nodiscard]] Holds holds_at(Index row) const { return binning[bins[row]].holds; }
};

/// What happened to the rows, and what the model expected. A list has an entry for each row, or is empty.
LIMPID_DEFERRED
struct Outcomes {
  explicit Outcomes(const evaluation::Evaluation<>& evaluation) : weights(evaluation.weights) {
    // Weights of any size can then be squared.
    const double largest = weights.empty() ? 1 : *std::max_element(weights.begin(), weights.end());
    for (double& own : weights) own /= largest;
    total_weight = weights.empty() ? static_cast<double>(evaluation.rows()) : math::sum(weights);

    evaluation::OutputRows shown = evaluation.of_output(evaluation.output);
    are_comparable = !shown.expected.empty();
    predictions = std::move(are_comparable ? shown.expected : shown.scores);
    if (!evaluation.has_labels() || evaluation.family() == scoring::Family::times) return;
    actual = std::move(shown.outcomes);
    if (evaluation.family() == scoring::Family::classes) number_classes(evaluation);
  }

  List<double> weights;
  double total_weight = 0;
  List<double> predictions;
  List<double> actual;  ///< For classes, it is 1 where the row has that of the shown output, and otherwise 0.
  bool are_comparable = false;
  List<Index> classes;  ///< Positions in the next two lists, which have an entry for each class that occurs.
  List<std::string> class_labels;
  List<double> class_weights;

  [[nodiscard]] double weight(Index row) const { return weights.empty() ? 1 : weights[row]; }
  [[nodiscard]] bool are_classes() const { return !classes.empty(); }

 private:
  void number_classes(const evaluation::Evaluation<>& evaluation) {
    const List<double>& labels = evaluation.labels_for(evaluation.output).numbers();
    const List<double> distinct = scoring::distinct_values(labels);
    class_labels.resize(distinct.size());
    class_weights.assign(distinct.size(), 0.0);
    classes.resize(labels.size());
    for (Index row = 0; row < labels.size(); ++row) {
      const Index own = classes[row] = math::count_below(distinct, labels[row]);
      if (class_weights[own] == 0) class_labels[own] = evaluation.label_text(row, evaluation.output);
      class_weights[own] += weight(row);
    }
  }
};

/// Adds rows up into a `ProfileRows`. The outcomes must outlive it.
LIMPID_DEFERRED
class Tally {
 public:
  explicit Tally(const Outcomes<>& outcomes) : outcomes_(&outcomes) {}

  void add(Index row) {
    const double weight = outcomes_->weight(row);
    actual_.add(outcomes_->actual.empty() ? 0 : outcomes_->actual[row], weight);
    predicted_ += weight * outcomes_->predictions[row];
  }

  [[nodiscard]] Index rows() const { return actual_.rows(); }
  [[nodiscard]] double weight() const { return actual_.weight(); }
  [[nodiscard]] double effective_rows() const { return actual_.effective_rows(); }

  [[nodiscard]] ProfileRows result(const std::string& label) const {
    ProfileRows part{.label = label,
                     .rows = rows(),
                     .share = weight() / outcomes_->total_weight,
                     .prediction = predicted_ / weight()};
    if (!outcomes_->actual.empty()) part.outcome = outcomes_->are_classes() ? actual_.share() : actual_.interval();
    return part;
  }

 private:
  const Outcomes<>* outcomes_;
  evaluation::Mean actual_;
  double predicted_ = 0;
};

}  // namespace limpid::detail::profiles

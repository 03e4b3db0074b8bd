#pragma once
#include <limpid/detail/challenger/meanings.hpp>
#include <limpid/detail/evaluation/contrasts.hpp>

// The two models' answers for each row, in the first model's terms. challenger_impl.hpp is the guide.
namespace limpid::detail::challenger {

/// How one of the first model's outputs follows from the challenger's.
struct Counterpart {
  Index output = 0;
  double slope = 1;
  double offset = 0;

  [[nodiscard]] double operator()(double prediction) const { return slope * prediction + offset; }
};

/// Returns a counterpart for each of the first model's outputs.
LIMPID_DEFERRED
[[nodiscard]] List<Counterpart> counterparts_of(const evaluation::Evaluation<>& first,
                                                const evaluation::Evaluation<>& second) {
  List<Counterpart> all;
  for (Index k = 0; k < first.outputs(); ++k) {
    const Index own_class = first.outputs() == 1 ? shown_class(first) : k;
    Counterpart& other = all.emplace_back();
    other.output = position_among(second.model.description().classes, first, own_class);
    if (second.outputs() == 1) {
      const bool is_reversed = has_two_classes(first.rules) && other.output == 0;
      other = {.slope = is_reversed ? -1.0 : 1.0,
               .offset = is_reversed ? for_other_class(0, first.rules.meaning().unit) : 0};
    }
    if (!gives_scores(first.rules) || first.predicts_labels()) continue;
    const List<double> ours = DataView(first.predictions).column(k);
    const List<double> theirs = DataView(second.predictions).column(other.output);
    const double deviation = evaluation::deviation_over(first, theirs);
    if (deviation > 0) other.slope *= evaluation::deviation_over(first, ours) / deviation;
    other.offset =
        evaluation::mean_over(first, ours).value() - other.slope * evaluation::mean_over(first, theirs).value();
  }
  return all;
}

/// Refuses classes that were matched by position, if the predictions clearly say that their order differs.
LIMPID_DEFERRED
void require_same_order(const evaluation::Evaluation<>& first, const evaluation::Evaluation<>& second) {
  constexpr Index rows_read = 2000;
  constexpr double clear_correlation = 0.5;
  const List<Index> rows = math::spread_rows(first.rows(), rows_read);
  const DataView ours = DataView(first.predictions).gather(rows);
  const DataView theirs = DataView(second.predictions).gather(rows);
  const auto correlation = [&](Index a, Index b) { return math::correlation(ours.column(a), theirs.column(b)); };
  bool is_reordered =
      has_two_classes(first.rules) && correlation(ours.cols() - 1, theirs.cols() - 1) < -clear_correlation;
  for (Index k = 0; k < ours.cols() && ours.cols() > 2 && first.rules.are_rivals(); ++k) {
    const double own = correlation(k, k);
    for (Index other = 0; other < theirs.cols() && own < clear_correlation; ++other) {
      is_reordered = is_reordered || correlation(k, other) > clear_correlation;
    }
  }
  if (is_reordered) {
    fail(complainer, "no labels tell the order of its classes, and its predictions say that it is not the first ",
         "model's; describe both with their `classes`, each in its own order");
  }
}

/// Each list has an entry for each row. The evaluations must outlive it.
LIMPID_DEFERRED
struct Pairing {
  Pairing(const evaluation::Evaluation<>& model, const evaluation::Evaluation<>& challenger)
      : first(model), second(challenger), counterparts(counterparts_of(model, challenger)) {
    const bool has_many_classes = first.is_decided_by_largest() && !has_two_classes(first.rules);
    if (!has_many_classes || first.asked_output) output = first.output;
    ours.resize(first.rows());
    theirs.resize(first.rows());
    for (Index row = 0; row < first.rows(); ++row) {
      const Index k = output_of(row);
      ours[row] = first.predictions(row, k);
      theirs[row] = counterparts[k](second.predictions(row, counterparts[k].output));
    }
    if (has_many_classes || first.predicts_labels()) {
      decide_among_many();
    } else {
      decide_yes_or_no();
    }
  }

  const evaluation::Evaluation<>& first;
  const evaluation::Evaluation<>& second;
  List<Counterpart> counterparts;
  std::optional<Index> output;  ///< As in `ModelComparison`.
  List<double> ours;
  List<double> theirs;
  /// A decision is one of the first model's many classes, or else 1 for yes. They are empty unless both models decide.
  List<Index> our_decisions;
  List<Index> their_decisions;
  List<double> right_decisions;  ///< This is empty unless the labels are classes.
  bool is_yes_or_no = false;

  [[nodiscard]] Index output_of(Index row) const { return output ? *output : first.largest_output(row); }

  /// Returns the challenger's cutoff in the first model's terms.
  [[nodiscard]] std::optional<double> their_cutoff() const {
    if (!second.cutoff) return std::nullopt;
    const Counterpart& shown = counterparts[first.output];
    const bool is_on_other = shown.output != second.output;
    return shown(is_on_other ? for_other_class(*second.cutoff, first.rules.meaning().unit) : *second.cutoff);
  }

 private:
  [[nodiscard]] bool has_classes() const { return first.has_labels() && first.family() == scoring::Family::classes; }

  void decide_among_many() {
    List<Index> our_class(first.outputs());
    for (Index k = 0; k < first.outputs(); ++k) our_class[counterparts[k].output] = k;
    for (Index row = 0; row < first.rows(); ++row) {
      our_decisions.push_back(first.predicts_labels() ? std::llround(ours[row]) : first.largest_output(row));
      their_decisions.push_back(first.predicts_labels() ? std::llround(theirs[row])
                                                        : our_class[second.largest_output(row)]);
    }
    for (Index row = 0; row < first.rows() && has_classes(); ++row) right_decisions.push_back(first.truth(row));
  }

  void decide_yes_or_no() {
    is_yes_or_no = true;
    const Counterpart& shown = counterparts[first.output];
    evaluation::OutputRows own = first.of_output(first.output);
    const List<char> others = second.of_output(shown.output).decisions;
    // A cutoff on scores is not handed on, so of many classes the challenger would be answering another question.
    if (own.decisions.empty() || others.empty() || (second.is_decided_by_largest() && second.outputs() > 2)) return;
    our_decisions = {own.decisions.begin(), own.decisions.end()};
    for (const char decision : others) their_decisions.push_back((decision != 0) != (shown.slope < 0) ? 1 : 0);
    if (has_classes()) right_decisions = std::move(own.outcomes);
  }
};

}  // namespace limpid::detail::challenger

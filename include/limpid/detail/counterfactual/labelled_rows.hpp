#pragma once
#include <limpid/detail/cases/case_decision.hpp>
#include <limpid/detail/scoring/class_labels.hpp>

// Reads the caller's labels of the background, which the greedy walk may take in place of the model's predictions.
namespace limpid::detail::counterfactual {

/// Returns the decision's class for each label. Where a cutoff parts one of many outputs from the rest, labels that say
/// no and yes stand for its two sides.
LIMPID_DEFERRED
[[nodiscard]] List<double> decided_classes(const char* function, const cases::CaseDecision<>& decided,
                                           const Values& labels) {
  const scoring::CountedRows<> rows(function, labels.size(), labels, {}, {});
  const OutputRules& rules = decided.rules();
  const bool is_one_against_rest = !decided.model_class(0);
  if (is_one_against_rest && (!rules.are_rivals() || rows.distinct_labels == List<double>{0, 1})) {
    return scoring::by_row(rows, scoring::match_yes_or_no(function, rows));
  }
  const List<std::string> classes = rules.meaning().classes;
  const Index count = std::max<Index>(2, rules.outputs());
  List<Index> positions = classes.empty()
                              ? scoring::match_nameless(function, rows, count, /*counts_from_zero=*/false).positions
                              : scoring::match_named(function, rows, classes).positions;
  if (!decided.decision().is_by_largest()) {
    for (Index& position : positions) position = decided.model_class(1) == position ? 1 : 0;
  }
  return scoring::by_row(rows, positions);
}

/// Returns those of the background's representatives whose label is the `wanted` class of the decision.
LIMPID_DEFERRED
[[nodiscard]] List<Index> rows_labelled(const cases::ExplainedCase<>& subject, const cases::CaseDecision<>& decided,
                                        const Values& labels, Index wanted) {
  const List<double> classes = decided_classes(subject.function(), decided, labels);
  List<Index> rows = subject.background.representatives();
  std::erase_if(rows, [&](Index row) { return classes[row] != static_cast<double>(wanted); });
  return rows;
}

}  // namespace limpid::detail::counterfactual

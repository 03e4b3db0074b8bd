#pragma once
#include <limpid/detail/challenger/columns.hpp>
#include <limpid/detail/meaning/spellings.hpp>

// Gives a challenger the first model's task, unit and names of classes, or refuses it. challenger_impl.hpp is the
// guide.
namespace limpid::detail::challenger {

/// Returns whether only the order of the model's outputs has a meaning.
[[nodiscard]] inline bool gives_scores(const OutputRules& rules) {
  const OutputUnit unit = rules.meaning().unit;
  return unit == OutputUnit::score || (rules.classifies() && unit == OutputUnit::unknown);
}

[[nodiscard]] inline bool has_two_classes(const OutputRules& rules) {
  return rules.classifies() && rules.meaning().task != Task::multilabel && rules.outputs() <= 2;
}

/// Returns the position of the class that the shown output is about.
LIMPID_DEFERRED
[[nodiscard]] Index shown_class(const evaluation::Evaluation<>& evaluation) {
  return has_two_classes(evaluation.rules) && evaluation.outputs() == 1 ? 1 : evaluation.output;
}

/// Returns where the challenger has the first model's class `k`. Its `classes` must be in the first model's spelling.
LIMPID_DEFERRED
[[nodiscard]] Index position_among(const List<std::string>& classes, const evaluation::Evaluation<>& first, Index k) {
  const List<std::string>& ours = first.model.description().classes;
  if (ours.empty() || classes.empty()) return k;
  return std::find(classes.begin(), classes.end(), ours[k]) - classes.begin();
}

/// Turns the prediction for one of two classes into that for the other.
[[nodiscard]] inline double for_other_class(double prediction, OutputUnit unit) {
  return (unit == OutputUnit::probability ? 1 : 0) - prediction;
}

inline void require_same_task(Task ours, Task theirs) {
  const auto kind = [](Task task) {
    return task == Task::binary || task == Task::multiclass ? Task::classification : task;
  };
  if (ours == Task::unknown || theirs == Task::unknown || kind(ours) == kind(theirs)) return;
  fail(complainer, "its task is ", meaning::task_names(theirs), " but the first model's is ", meaning::task_names(ours),
       "; only models of the same task can be compared");
}

/// Returns the challenger in the first model's unit, where a step or its own margin leads there, and otherwise as it
/// is.
LIMPID_DEFERRED
[[nodiscard]] ModelRef in_same_unit(const evaluation::Evaluation<>& first, const ModelRef& challenger,
                                    std::string& account) {
  const OutputUnit ours = first.rules.meaning().unit;
  const ModelDescription& facts = challenger.description();
  // The raw scores of rival classes are no log-odds of their own, and a sigmoid would not give their probabilities.
  const bool has_own_odds =
      first.rules.meaning().task == Task::multilabel || (has_two_classes(first.rules) && facts.outputs <= 1);
  const bool takes_sigmoid = facts.unit == OutputUnit::log_odds && ours == OutputUnit::probability && has_own_odds;
  const bool takes_exp = facts.unit == OutputUnit::log_target && ours == OutputUnit::target;
  if (takes_sigmoid || takes_exp) {
    OutputMeaning meaning{.unit = ours};
    if (facts.cutoff) meaning.cutoff = takes_exp ? std::exp(*facts.cutoff) : math::sigmoid(*facts.cutoff);
    add_sentence(account, takes_exp ? "The challenger's logarithms are turned into amounts."
                                    : "The challenger's log-odds are turned into probabilities.");
    const OutputStep step{.maps = {{ValueMap{takes_exp ? MapKind::exp : MapKind::sigmoid}}}};
    return described(Pipeline(challenger, {.outputs = {step}, .meaning = meaning}));
  }
  if ((ours == OutputUnit::log_odds || ours == OutputUnit::log_target) && facts.unit != ours && has_margin(facts)) {
    ModelRef raw = margin_of(challenger);
    if (raw.description().unit != ours) return challenger;
    add_sentence(account, "The challenger is taken before its link, as the first model is.");
    return raw;
  }
  return challenger;
}

/// The challenger's classes in its own order, under the first model's labels.
struct Relabelled {
  List<std::string> classes{};
  bool is_by_position = false;  ///< No label vouches for the match, so the predictions must.
};

LIMPID_DEFERRED
[[nodiscard]] Relabelled relabelled(const List<std::string>& ours, const List<std::string>& theirs,
                                    std::string& account) {
  if (ours.empty() || theirs.empty()) return {.classes = ours, .is_by_position = true};
  Relabelled matched;
  for (const std::string& label : theirs) {
    const auto is_same = [&](const std::string& own) {
      return own == label || text::label_key(own) == text::label_key(label);
    };
    const bool is_exact = std::find(ours.begin(), ours.end(), label) != ours.end();
    const std::optional<Index> loose = meaning::only_label(ours, is_same);
    if (is_exact || loose) matched.classes.push_back(is_exact ? label : ours[*loose]);
  }
  if (theirs.size() == ours.size() &&
      std::is_permutation(ours.begin(), ours.end(), matched.classes.begin(), matched.classes.end())) {
    if (matched.classes != ours) add_sentence(account, "Classes are matched by label, since their order differs.");
    return matched;
  }
  if (theirs.size() != ours.size() || !(meaning::are_positions(ours) || meaning::are_positions(theirs))) {
    fail(complainer, "its classes are ", meaning::listed(theirs), " but the first model's are ", meaning::listed(ours),
         "; if they mean the same, describe it with the first model's labels as its `classes`");
  }
  add_sentence(account, concat("The challenger's classes ", meaning::listed(theirs), " are taken for ",
                               meaning::listed(ours), "."));
  return {.classes = ours, .is_by_position = true};
}

/// Returns the first evaluation's labels in a form that means the same to a challenger with these classes.
LIMPID_DEFERRED
[[nodiscard]] Labels labels_beside(const evaluation::Evaluation<>& first, const List<std::string>& classes) {
  if (!first.has_labels()) return {};
  const bool has_questions = first.outputs() > 1 && !first.rules.are_rivals();
  if (has_questions && first.has_labels_for(0) && first.has_labels_for(1)) {
    Matrix columns(first.rows(), first.outputs());
    for (Index k = 0; k < first.outputs(); ++k) {
      const Index column = position_among(classes, first, k);
      const Values& own = first.labels_for(k).numbers();
      for (Index row = 0; row < first.rows(); ++row) columns(row, column) = own[row];
    }
    return columns;
  }
  const Labels& labels = first.labels_for(first.output);
  const List<std::string>& ours = first.model.description().classes;
  if (has_questions || classes == ours) return labels;

  // A number may be a position among the first model's classes, so the labels become words.
  if (first.family() != scoring::Family::classes) {
    fail(complainer, "its classes are in another order, and the labels are no classes; leave the labels out");
  }
  const scoring::CountedRows<> counted(first.function, first.rows(), labels, {}, {});
  return {scoring::by_row(counted, scoring::match_named(first.function, counted, ours).positions), ours};
}

/// Returns the first evaluation's question, in the terms of a challenger with these classes.
LIMPID_DEFERRED
[[nodiscard]] evaluation::Question question_beside(const evaluation::Evaluation<>& first,
                                                   const List<std::string>& classes) {
  evaluation::Question question{
      .weights = first.weights, .queries = first.queries, .schema = ColumnMatcher<>::table_schema(first)};
  if (!gives_scores(first.rules)) question.cutoff = first.cutoff_option;
  const Index position = position_among(classes, first, shown_class(first));
  if (!has_two_classes(first.rules)) {
    if (first.asked_output || (first.outputs() > 1 && !first.rules.are_rivals())) question.output = position;
  } else if (question.cutoff && position == 0) {
    // With one output or with two, a cutoff is about the second class.
    question.cutoff = for_other_class(*question.cutoff, first.rules.meaning().unit);
  }
  return question;
}

/// Refuses a challenger whose predictions have turned out to mean something else.
LIMPID_DEFERRED
void require_same_meaning(const evaluation::Evaluation<>& first, const evaluation::Evaluation<>& second) {
  const OutputMeaning ours = first.rules.meaning();
  const OutputMeaning theirs = second.rules.meaning();
  require_same_task(ours.task, theirs.task);
  if (first.predicts_labels() != second.predicts_labels()) {
    fail(complainer, "only one of the models answers with a class, and not with a score; let both do the same");
  }
  const auto plain = [](const OutputRules& rules) {
    if (gives_scores(rules)) return OutputUnit::score;
    return rules.meaning().unit == OutputUnit::unknown ? OutputUnit::target : rules.meaning().unit;
  };
  if (plain(first.rules) != plain(second.rules)) {
    fail(complainer, "its unit is ", meaning::unit_names(theirs.unit), " but the first model's is ",
         meaning::unit_names(ours.unit), "; describe each with its `unit`, or give both the same one with a Pipeline");
  }
  const bool are_two_chances =
      has_two_classes(first.rules) && has_two_classes(second.rules) && ours.unit == OutputUnit::probability;
  if (first.outputs() != second.outputs() && !are_two_chances) {
    fail(complainer, "it has ", second.outputs(), " outputs but the first model has ", first.outputs(),
         "; only the probabilities of two classes may come as one output or as two");
  }
}

}  // namespace limpid::detail::challenger

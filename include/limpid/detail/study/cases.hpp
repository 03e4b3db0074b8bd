#pragma once
#include <limpid/detail/evaluation/contributions.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/study/local_methods.hpp>
#include <limpid/detail/study/telling_rows.hpp>

// How the report's cases are made and told.
//
//   telling_rows.hpp   Chooses the rows, and holds them against their labels.
//   local_methods.hpp  Adds LIME, a counterfactual and an anchor, within the budget.
//   output_words.hpp   Names an output's classes, and writes its values.
//   story.hpp          The opening sentences of a case, and its reasons.
//   remarks.hpp        Sentences on LIME, the counterfactual and the anchor, and on how they go together.
//
// Only this file and the first two call the model. The others need nothing but a `CaseStudy`, which a user may have
// filled in.
namespace limpid::detail::study {

/// The most cases that are chosen if the caller names no rows.
inline constexpr Index default_cases = 4;

/// More would make the page too long to read, and too large.
inline constexpr Index most_cases = 50;

struct CaseRequest {
  List<Index> rows{};     ///< Their numbers in the caller's table. Without any, telling ones are chosen.
  DataView background{};  ///< By default it is the evaluation's own rows, with their weights.
  Values weights{};       ///< Those of `background`.
  List<Constraint> constraints{};
  std::optional<ClassKey> adverse_class{};
  std::uint64_t seed = 0;
};

/// Returns the evaluation's rows that the caller names, each once.
LIMPID_DEFERRED
[[nodiscard]] List<Choice> named_rows(const evaluation::Evaluation<>& evaluation, const List<Index>& numbers) {
  if (numbers.size() > most_cases) {
    fail(evaluation.function, numbers.size(), " rows are named as cases, but there can be at most ", most_cases);
  }
  List<Choice> choices;
  for (const Index number : numbers) {
    const auto found = std::lower_bound(evaluation.numbers.begin(), evaluation.numbers.end(), number);
    if (found == evaluation.numbers.end() || *found != number) {
      fail(evaluation.function, "row ", number, " is named as a case, but ",
           evaluation.weights.empty() ? "" : "it has no weight or ", "the data has no such row; choose one from ",
           evaluation.numbers.front(), " to ", evaluation.numbers.back());
    }
    const Index row = found - evaluation.numbers.begin();
    const auto is_same = [&](const Choice& choice) { return choice.row == row; };
    if (std::none_of(choices.begin(), choices.end(), is_same)) choices.push_back({.row = row});
  }
  return choices;
}

LIMPID_DEFERRED
[[nodiscard]] double mean_output(const evaluation::Evaluation<>& evaluation, Index output) {
  double sum = 0;
  double total = 0;
  for (Index row = 0; row < evaluation.rows(); ++row) {
    sum += evaluation.weight(row) * evaluation.predictions(row, output);
    total += evaluation.weight(row);
  }
  return sum / total;
}

/// Returns a row's label. One that stands for a class by its position becomes the model's name for that class.
LIMPID_DEFERRED
[[nodiscard]] std::string label_of(const evaluation::Evaluation<>& evaluation, Index row, Index output) {
  if (evaluation.family() == scoring::Family::amounts) {
    return text::rounded(evaluation.labels_for(output).numbers()[row], text::value_digits);
  }
  std::string label = evaluation.label_text(row, output);
  const OutputMeaning stated = evaluation.rules.meaning();
  if (evaluation.family() != scoring::Family::classes || stated.task == Task::multilabel) return label;
  const Index position = meaning::find_label(stated.classes, label).value_or(-1);
  return position >= 0 && position < stated.classes.size() ? stated.classes[position] : label;
}

/// Returns a case with all that the evaluation knows about its row.
LIMPID_DEFERRED
[[nodiscard]] CaseStudy opened_case(const evaluation::Evaluation<>& evaluation, const Outcomes<>& outcomes,
                                    const Choice& choice) {
  const Index row = choice.row;
  const Index output = outcomes.output_of(row);
  const double* const predictions = evaluation.predictions.data() + row * evaluation.outputs();
  CaseStudy study{.title = concat("Row ", evaluation.numbers[row], choice.reason.empty() ? "" : ": ", choice.reason),
                  .row = Vector(evaluation.data.cols()),
                  .output = output,
                  .number = evaluation.numbers[row],
                  .chosen_as = choice.reason,
                  .predictions = List<double>(predictions, predictions + evaluation.outputs()),
                  .meaning = evaluation.rules.meaning(),
                  .cutoff = evaluation.cutoff,
                  .typical = mean_output(evaluation, output),
                  .is_right = outcomes.is_right(row),
                  .error = outcomes.error(row)};
  evaluation.data.copy_row(row, study.row.data());
  if (evaluation.has_labels_for(output)) study.label = label_of(evaluation, row, output);
  return study;
}

/// Returns the way in which the model's outputs go as the sums of these SHAP values rise.
LIMPID_DEFERRED
[[nodiscard]] Direction link_direction(const ModelDescription& model, const ShapValues& shap) {
  if (shap.about.scale != Scale::margin || model.scale == Scale::margin) return Direction::rising;
  if (const Link* const link = trees::link_of(model)) return outputs::direction_of(*link);
  const List<std::string>& own = shap.about.meaning.classes;
  const bool are_swapped = own.size() == 2 && model.classes == List<std::string>{own[1], own[0]};
  return are_swapped ? Direction::falling : Direction::rising;
}

/// Explains in one call as many of the cases as the contributions' budget pays for.
LIMPID_DEFERRED
void add_contributions(const evaluation::Evaluation<>& evaluation, const evaluation::Contributions<>& contributions,
                       const Execution& execution, List<CaseStudy>& studies) {
  Matrix rows(std::min(studies.size(), contributions.most_rows()), evaluation.data.cols());
  for (Index i = rows.rows(); i < studies.size(); ++i) {
    studies[i].omissions.emplace_back("The budget of predictions did not pay for the reasons.");
  }
  if (rows.rows() == 0) return;
  for (Index i = 0; i < rows.rows(); ++i) std::copy_n(studies[i].row.data(), rows.cols(), &rows(i, 0));
  const ShapValues all = contributions.explain(rows, execution);
  for (Index i = 0; i < rows.rows(); ++i) {
    ShapValues& own = studies[i].shap;
    own = {.values = all.values.row(i), .base_values = all.base_values, .players = all.players, .about = all.about};
    if (all.standard_errors.size() > 0) own.standard_errors = all.standard_errors.row(i);
    if (all.row_base_values.size() > 0) own.row_base_values = all.row_base_values.row(i);
    own.about.model_rows /= rows.rows();
    studies[i].link_direction = link_direction(evaluation.model.description(), own);
  }
}

/// Returns the position of the class that is bad for a case, if the caller names one.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Index> adverse_position(const evaluation::Evaluation<>& evaluation,
                                                    const std::optional<ClassKey>& key) {
  refuse_option(evaluation.function, key && !evaluation.rules.classifies(), "adverse_class",
                "to a model without classes");
  return key ? std::optional(evaluation.rules.find_class(*key)) : std::nullopt;
}

/// Returns the rows that the local methods compare a case with.
LIMPID_DEFERRED
[[nodiscard]] DataView background_of_cases(const evaluation::Evaluation<>& evaluation, const CaseRequest& request) {
  const char* const function = evaluation.function;
  if (request.background.rows() == 0) return typical_rows(function, evaluation.data, evaluation.weights, request.seed);
  require_columns(function, "background", request.background, evaluation.data.cols());
  return typical_rows(function, request.background, request.weights, request.seed);
}

/// The cases of a report. Choosing them checks the request and predicts nothing, so it can come before all slow work.
/// The evaluation and the request's background must outlive it.
LIMPID_DEFERRED
class ChosenCases {
 public:
  /// @throws InvalidArgument if a row, the background, a constraint or the adverse class does not fit the evaluation.
  ChosenCases(const evaluation::Evaluation<>& evaluation, const CaseRequest& request)
      : evaluation_(evaluation),
        methods_(evaluation, background_of_cases(evaluation, request), request.constraints, request.seed) {
    const Outcomes<> outcomes(evaluation);
    refuse_option(evaluation.function, !request.constraints.empty() && !outcomes.has_decision(), "constraints",
                  "where there is no decision to turn; give a `cutoff`");
    const std::optional<Index> adverse = adverse_position(evaluation, request.adverse_class);
    for (const Choice& choice : request.rows.empty()
                                    ? outcomes.telling_rows(adverse ? adverse : evaluation.asked_output)
                                    : named_rows(evaluation, request.rows)) {
      opened_.push_back(opened_case(evaluation, outcomes, choice));
      opened_.back().adverse_class = adverse;
      methods_.check_constraints(opened_.back());
    }
  }

  /// Returns the cases with their explanations. Each takes one of the rows that `contributions` may explain.
  /// @param budget The most rows that LIME, the counterfactuals and the anchors of all cases may predict.
  [[nodiscard]] List<CaseStudy> explained(const evaluation::Contributions<>& contributions, Index budget,
                                          const Execution& whole) const {
    List<CaseStudy> studies = opened_;
    Execution execution{.threads = whole.threads, .cancel = whole.cancel};
    add_contributions(evaluation_, contributions, execution, studies);

    Index left = budget;  // What a case does not use goes to the later ones.
    for (Index i = 0; i < studies.size(); ++i) {
      check_cancel(execution);
      execution.first_row = whole.first_row + *studies[i].number;
      left -= methods_.add_to(studies[i], left / (studies.size() - i), execution);
      if (whole.progress) whole.progress(math::ratio(i + 1, studies.size()));
    }
    return studies;
  }

 private:
  const evaluation::Evaluation<>& evaluation_;
  LocalMethods<> methods_;
  List<CaseStudy> opened_;
};

}  // namespace limpid::detail::study

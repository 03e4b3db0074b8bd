#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/meaning/labels.hpp>

namespace limpid {
namespace detail::meaning {

/// A mean of probabilities that was summed in float32 may pass 0 or 1 by this much.
inline constexpr double probability_slack = 1e-6;

/// The probabilities of rival classes may miss a sum of 1 by this much, as they do in half precision.
inline constexpr double sum_slack = 2e-3;

[[nodiscard]] inline bool lie_in_unit_interval(const Matrix& predictions) {
  return std::all_of(predictions.data(), predictions.data() + predictions.size(),
                     [](double p) { return p >= -probability_slack && p <= 1 + probability_slack; });
}

[[nodiscard]] inline bool rows_add_up_to_one(const Matrix& predictions) {
  for (Index i = 0; i < predictions.rows(); ++i) {
    double sum = 0;
    for (Index k = 0; k < predictions.cols(); ++k) sum += predictions(i, k);
    if (std::abs(sum - 1) > sum_slack) return false;
  }
  return true;
}

[[nodiscard]] inline Task task_of_rivals(Index outputs) { return outputs > 2 ? Task::multiclass : Task::binary; }

[[nodiscard]] inline bool is_unit_of_chance(OutputUnit unit) {
  return unit == OutputUnit::probability || unit == OutputUnit::log_odds;
}

/// Returns the task that the rest of a meaning implies. Several probabilities may be rivals or not, so their unit alone
/// settles nothing.
[[nodiscard]] inline Task implied_task(const OutputMeaning& stated, Index outputs) {
  if (stated.task == Task::classification) return task_of_rivals(outputs);
  if (stated.task != Task::unknown) return stated.task;
  if (!stated.classes.empty()) return task_of_rivals(outputs);
  if (stated.unit == OutputUnit::target || stated.unit == OutputUnit::log_target) return Task::regression;
  return outputs == 1 && is_unit_of_chance(stated.unit) ? Task::binary : Task::unknown;
}

/// Returns why a model has no default cutoff.
[[nodiscard]] inline const char* why_no_cutoff(const OutputMeaning& meaning) {
  if (meaning.task == Task::regression) return "a regression has no cutoff of its own";
  if (meaning.task == Task::ranking) return "a ranker has no cutoff of its own";
  if (meaning.task == Task::survival) return "a survival model has no cutoff of its own";
  if (meaning.task == Task::anomaly) return "the model does not state the score from which a case is an anomaly";
  if (meaning.unit == OutputUnit::score) return "the model's outputs are scores, and it does not state their cutoff";
  return "the model's outputs are not known to be probabilities or log-odds, so it has no default cutoff";
}

}  // namespace detail::meaning

LIMPID_ENTRY
OutputRules::OutputRules(OutputMeaning stated, Index outputs, const char* function)
    : meaning_(std::move(stated)), outputs_(outputs), function_(function) {
  detail::require_at_least(function_, "the number of outputs", outputs_, 1);
  meaning_.task = detail::meaning::implied_task(meaning_, outputs_);
  if (meaning_.unit == OutputUnit::probability) valid_cutoffs_ = {0, 1};
}

LIMPID_ENTRY
OutputRules::OutputRules(OutputMeaning stated, const Matrix& predictions, const char* function)
    : OutputRules(std::move(stated), predictions.cols(), function) {
  if (!needs_predictions() || predictions.rows() == 0 || !detail::meaning::lie_in_unit_interval(predictions)) return;
  meaning_.unit = OutputUnit::probability;
  if (classifies()) {
    valid_cutoffs_ = {0, 1};
  } else if (outputs_ == 1 || detail::meaning::rows_add_up_to_one(predictions)) {
    meaning_.task = detail::meaning::task_of_rivals(outputs_);
  }
}

LIMPID_ENTRY
bool OutputRules::needs_predictions() const {
  if (meaning_.unit == OutputUnit::unknown) return classifies() || meaning_.task == Task::unknown;
  return meaning_.unit == OutputUnit::probability && meaning_.task == Task::unknown;
}

LIMPID_ENTRY
std::optional<double> OutputRules::default_cutoff() const {
  if (meaning_.cutoff) return meaning_.cutoff;
  if (!classifies() && meaning_.task != Task::unknown) return std::nullopt;
  if (meaning_.unit == OutputUnit::probability) return 0.5;
  if (meaning_.unit == OutputUnit::log_odds) return 0.0;
  return std::nullopt;
}

LIMPID_ENTRY
double OutputRules::cutoff(std::optional<double> asked) const {
  const std::optional<double> chosen = asked ? asked : default_cutoff();
  if (!chosen) detail::fail(function_, detail::meaning::why_no_cutoff(meaning_), "; give one as `cutoff`");
  if (!std::isfinite(*chosen)) detail::fail(function_, "the cutoff is ", *chosen);
  if (*chosen < valid_cutoffs_.lower || *chosen > valid_cutoffs_.upper) {
    detail::fail(function_, "the cutoff is ", *chosen, ", but the model's output is a probability, from 0 to 1");
  }
  return *chosen;
}

LIMPID_ENTRY
std::optional<Index> OutputRules::default_output(Row prediction) const {
  if (outputs_ == 1) return 0;
  if (!are_rivals()) return std::nullopt;
  if (prediction.empty()) return outputs_ == 2 ? std::optional<Index>(1) : std::nullopt;
  if (std::ssize(prediction) != outputs_) {
    detail::fail(function_, "the prediction has ", prediction.size(), " outputs but the model has ", outputs_);
  }
  return std::max_element(prediction.begin(), prediction.end()) - prediction.begin();
}

LIMPID_ENTRY
Index OutputRules::output(std::optional<Index> asked, Row prediction) const {
  if (asked) return detail::checked_index(function_, "output", *asked, outputs_);
  if (const std::optional<Index> usual = default_output(prediction)) return *usual;
  const char* const way_out = "; say with `output` which one is meant";
  if (are_rivals()) detail::fail(function_, "the model has ", outputs_, " classes", way_out);
  if (meaning_.task == Task::multilabel) {
    detail::fail(function_, "each of the model's ", outputs_, " outputs is a label of its own, and no rival", way_out);
  }
  if (meaning_.task != Task::unknown) detail::fail(function_, "the model has ", outputs_, " outputs", way_out);
  detail::fail(function_, "the model's ", outputs_, " outputs are not known to be rival classes", way_out,
               ", or describe the model with Task::multiclass");
}

LIMPID_ENTRY
Index OutputRules::find_class(const ClassKey& key) const {
  const List<std::string>& labels = meaning_.classes;
  const Index classes = labels.empty() ? std::max<Index>(2, outputs_) : labels.size();
  if (!key.is_label()) return detail::checked_index(function_, "class", key.position(), classes);
  if (labels.empty()) {
    // Even "1" is open: it is the second of the classes 0, 1 and 2, but the first of 1, 2 and 3.
    detail::fail(function_, "the model has no labels for its classes, so '", key.label(), "' could be any of them; ",
                 "give `classes`, or the class's position as a number");
  }
  const std::optional<Index> found = detail::meaning::find_label(labels, key.label());
  if (found && *found >= 0 && *found < classes) return *found;
  detail::fail(function_, "there is no class '", key.label(), "': the classes are ", detail::meaning::listed(labels));
}

LIMPID_ENTRY
Adverse OutputRules::adverse(const std::optional<ClassKey>& adverse_class, std::optional<Index> output,
                             Direction direction) const {
  if (output) detail::checked_index(function_, "output", *output, outputs_);
  const List<std::string>& labels = meaning_.classes;
  const bool has_two_sides = outputs_ == 1 ? labels.size() != 1 : are_rivals() && outputs_ == 2;
  const auto against = [&](Index of_class) -> Adverse {
    if (outputs_ == 1) return {0, of_class == 1 || !has_two_sides ? Direction::rising : Direction::falling};
    if (!output || *output == of_class) return {of_class, Direction::rising};
    if (has_two_sides) return {*output, Direction::falling};
    detail::fail(function_, "the adverse class has output ", of_class, ", but `output` is ", *output);
  };

  if (adverse_class) {
    detail::refuse_option(function_, !classifies() && meaning_.task != Task::unknown && labels.empty(), "adverse_class",
                          "to a model without classes; say with `adverse` which way of the output is bad");
    const Adverse named = against(find_class(*adverse_class));
    if (direction != Direction::any && direction != named.direction) {
      detail::fail(function_, "`adverse` contradicts `adverse_class`; give one of them");
    }
    return named;
  }
  if (direction != Direction::any && (output || outputs_ == 1)) return {output.value_or(0), direction};
  if (outputs_ > 1 ? output.has_value() : labels.size() < 2) return {.output = output.value_or(0), .is_assumed = true};
  const std::optional<Index> event = detail::meaning::event_class(labels);
  if (event && has_two_sides && direction == Direction::any) {
    Adverse by_custom = against(*event);
    by_custom.is_assumed = true;
    return by_custom;
  }
  if (labels.empty() || direction != Direction::any) {
    detail::fail(function_, "the model has several outputs; say with `output` which one is adverse");
  }
  detail::fail(function_, "the labels ", detail::meaning::listed(labels),
               " do not tell which class is adverse; name it as `adverse_class`");
}

}  // namespace limpid

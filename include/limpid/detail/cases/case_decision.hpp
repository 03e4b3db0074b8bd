#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/cases/decision.hpp>
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/meaning/labels.hpp>

// Settles the decision that a counterfactual turns or an anchor keeps, and ties its classes to the model's own.
namespace limpid::detail::cases {

/// What the caller says about the decision.
struct DecisionRequest {
  std::optional<double> cutoff{};
  std::optional<Range> range{};
  std::optional<Index> output{};
  std::optional<ClassKey> wanted_class{};
  Index budget = 0;  ///< That of the whole call.
};

/// Refuses what is wrong with a request whatever the model is.
inline void check_request(const char* function, const DecisionRequest& request) {
  if (request.cutoff && !std::isfinite(*request.cutoff)) fail(function, "the cutoff is ", *request.cutoff);
  if (!request.range) return;
  if (!(request.range->lower <= request.range->upper)) fail(function, "a range needs lower <= upper");
  refuse_option(function, request.cutoff.has_value(), "cutoff", "beside a `range`; give one of the two");
  refuse_option(function, request.wanted_class.has_value(), "target_class", "beside a `range`; give one of the two");
}

/// Returns whether the request leaves anything to the model's meaning that its outputs could settle.
[[nodiscard]] inline bool leans_on_meaning(const DecisionRequest& request, const OutputRules& stated) {
  if (request.range) return false;
  if (stated.outputs() > 1 && !request.output) {
    if (stated.are_rivals()) return false;
    if (!stated.classifies()) return true;
  }
  if (!request.cutoff) return !stated.default_cutoff();
  return stated.classifies() && (*request.cutoff < 0 || *request.cutoff > 1);
}

/// Returns the rules for the model's outputs, of which `own` are the case's. The background is predicted only if the
/// model and the caller leave something open, and takes a quarter of the budget at most.
LIMPID_DEFERRED
[[nodiscard]] OutputRules rules_for(const ExplainedCase<>& subject, const List<double>& own,
                                    const DecisionRequest& request) {
  const OutputMeaning meaning = subject.model.description().meaning();
  OutputRules stated(meaning, own.size(), subject.function());
  if (!stated.needs_predictions() || !leans_on_meaning(request, stated)) return stated;

  const Index count = std::min(most_representatives, request.budget / 4);
  const List<Index> rows = subject.background.representatives(count);
  const auto write = [&](Index i, double* row) { subject.background.rows().copy_row(rows[i], row); };
  const Matrix typical = subject.model.predict_each(rows.size(), write, {});
  Matrix all(rows.size() + 1, own.size());
  std::copy(own.begin(), own.end(), std::copy_n(typical.data(), typical.size(), all.data()));
  return {meaning, all, subject.function()};
}

/// The decision about one case. Its classes 0 and 1 are the two sides of a cutoff, which need not be the model's
/// classes 0 and 1: a cutoff on one of several outputs parts that output's class from all the others.
LIMPID_DEFERRED
class CaseDecision {
 public:
  /// `own` holds the case's outputs.
  /// @throws InvalidArgument if neither the request nor the model settles the decision.
  CaseDecision(const ExplainedCase<>& subject, const List<double>& own, const DecisionRequest& request)
      : CaseDecision(subject.function(), rules_for(subject, own, request), request) {}

  /// Does the same where the rules are known.
  CaseDecision(const char* function, OutputRules rules, const DecisionRequest& request)
      : function_(function), rules_(std::move(rules)), labels_(rules_.meaning().classes), decision_(settle(request)) {
    if (request.wanted_class) wanted_class_ = find(*request.wanted_class);
  }

  [[nodiscard]] const Decision& decision() const { return decision_; }
  [[nodiscard]] const OutputRules& rules() const { return rules_; }
  [[nodiscard]] std::optional<Index> wanted_class() const { return wanted_class_; }

  /// Returns the model's class that a class of the decision is, or nothing for "all the others" and for a range.
  [[nodiscard]] std::optional<Index> model_class(Index of_class) const {
    if (decision_.range) return std::nullopt;
    if (decision_.is_by_largest() || (decision_.outputs == 1 && labels_.size() != 1)) return of_class;
    if (of_class == 1) return decision_.output;
    if (rules_.are_rivals() && decision_.outputs == 2) return 1 - decision_.output;
    return std::nullopt;
  }

  /// Returns a class's label, such as "bad" or "not spam". It is empty for a range, and if the model has no labels.
  [[nodiscard]] std::string label(Index of_class) const {
    if (labels_.empty() || decision_.range) return "";
    const std::optional<Index> position = model_class(of_class);
    return position ? labels_[*position] : concat("not ", labels_[decision_.output]);
  }

  /// Returns a class's label, or else words for its place among a classifier's classes, or else "".
  [[nodiscard]] std::string in_words(Index of_class) const {
    const std::optional<Index> position = model_class(of_class);
    return labels_.empty() && rules_.classifies() && position ? meaning::class_at(*position) : label(of_class);
  }

  /// Appends the cutoff or the range, for a result's `about`.
  void add_settings(List<Setting>& settings) const {
    if (decision_.cutoff) settings.emplace_back("cutoff", *decision_.cutoff);
    if (decision_.range) settings.emplace_back("range", concat(decision_.range->lower, " to ", decision_.range->upper));
  }

 private:
  [[nodiscard]] Decision settle(const DecisionRequest& request) const {
    const Index outputs = rules_.outputs();
    if (request.range) {
      if (outputs > 1 && !request.output) {
        fail(function_, "the model has ", outputs, " outputs; say with `output` which one the range is about");
      }
      const Range valid = rules_.valid_cutoffs();
      if (request.range->lower > valid.upper || request.range->upper < valid.lower) {
        fail(function_, "the range is ", request.range->lower, " to ", request.range->upper,
             ", but the model's output is a probability, from 0 to 1");
      }
      return {.outputs = outputs, .output = rules_.output(request.output), .range = request.range};
    }
    const bool parts_two_at_own_cutoff = outputs == 2 && rules_.meaning().cutoff;
    if (rules_.are_rivals() && !request.output && !parts_two_at_own_cutoff) {
      const bool is_same_as_largest = outputs == 2 && request.cutoff == 0.5;
      refuse_option(function_, request.cutoff && !is_same_as_largest, "cutoff",
                    "where the class is the largest of several outputs; say with `output` which one it is about");
      return {.outputs = outputs};
    }
    const Index output = rules_.output(request.output ? request.output : output_of_wanted_label(request));
    return {.outputs = outputs, .output = output, .cutoff = rules_.cutoff(request.cutoff)};
  }

  /// To ask for one label of a multilabel model is to name its output.
  [[nodiscard]] std::optional<Index> output_of_wanted_label(const DecisionRequest& request) const {
    const bool has_label_for_each = rules_.meaning().task == Task::multilabel && labels_.size() == rules_.outputs();
    if (!has_label_for_each || !request.wanted_class || position_in(*request.wanted_class)) return std::nullopt;
    return rules_.find_class(*request.wanted_class);
  }

  [[nodiscard]] std::optional<Index> position_in(const ClassKey& key) const {
    if (!key.is_label()) return key.position();
    return labels_.empty() ? std::nullopt : meaning::typed_position(labels_, key.label());
  }

  /// A position counts the decision's own classes, and a label is one of the model's.
  [[nodiscard]] Index find(const ClassKey& key) const {
    if (const std::optional<Index> position = position_in(key)) {
      return checked_index(function_, "target_class", *position, decision_.classes());
    }
    const Index named = rules_.find_class(key);
    for (Index k = 0; k < decision_.classes(); ++k) {
      if (model_class(k) == named) return k;
    }
    fail(function_, "the target_class is '", key.label(), "', but `output` is about '", labels_[decision_.output], "'");
  }

  const char* function_;
  OutputRules rules_;
  List<std::string> labels_;
  Decision decision_;
  std::optional<Index> wanted_class_;
};

}  // namespace limpid::detail::cases

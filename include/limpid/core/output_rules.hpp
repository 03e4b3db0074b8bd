#pragma once
#include <limpid/core/class_key.hpp>
#include <limpid/core/output_meaning.hpp>
#include <limpid/core/schema.hpp>

// What follows from the meaning of a model's outputs. Every method takes its defaults from here.
//
// Classes are counted from 0 in the order of `OutputMeaning::classes`. A single output is about class 1.
namespace limpid {

/// The output that counts against a case, and the way in which it does.
struct Adverse {
  Index output = 0;                         ///< Its position among the model's outputs.
  Direction direction = Direction::rising;  ///< It is `rising` or `falling`, and never `any`.
  bool is_assumed = false;                  ///< The caller gave neither a class nor a direction, so custom chose them.
};

/// Answers what a method must know about a model's outputs, and refuses where nothing settles the answer.
///
///     const limpid::OutputRules rules(model.meaning(), model.predict(X));
///     if (rules.classifies() && !rules.are_rivals()) std::cout << rules.cutoff();
class OutputRules {
 public:
  /// Goes by what the model states alone. Errors name `function`, which must outlive the rules.
  LIMPID_ENTRY
  OutputRules(OutputMeaning stated, Index outputs, const char* function = "OutputRules");

  /// Also reads the model's `predictions` for typical rows, a row each, for what it does not state. They count as
  /// probabilities if all lie in [0, 1] and, unless the model is known to classify, those of a row add up to 1 where
  /// there are several.
  LIMPID_ENTRY
  OutputRules(OutputMeaning stated, const Matrix& predictions, const char* function = "OutputRules");

  /// Returns whether predictions could settle anything that the stated meaning leaves open.
  LIMPID_ENTRY
  [[nodiscard]] bool needs_predictions() const;

  /// Returns the stated meaning with what follows filled in. Its task is never `Task::classification`.
  [[nodiscard]] OutputMeaning meaning() const { return meaning_; }

  /// Returns how many numbers the model predicts for a row.
  [[nodiscard]] Index outputs() const { return outputs_; }

  /// Returns whether the model is binary, multiclass or multilabel.
  [[nodiscard]] bool classifies() const {
    return meaning_.task == Task::binary || meaning_.task == Task::multiclass || meaning_.task == Task::multilabel;
  }

  /// Returns whether there is an output for each class, and the largest gives a case its class.
  [[nodiscard]] bool are_rivals() const { return outputs_ > 1 && classifies() && meaning_.task != Task::multilabel; }

  /// Returns the stated cutoff, or else a classifier's 0.5 in probability and 0 in log-odds. Other models have none.
  LIMPID_ENTRY
  [[nodiscard]] std::optional<double> default_cutoff() const;

  /// Returns 0 to 1 for a probability, and otherwise all numbers. A model that says nothing may take any cutoff.
  [[nodiscard]] Range valid_cutoffs() const { return valid_cutoffs_; }

  /// Returns `asked`, or else the default.
  /// @throws InvalidArgument if there is neither, or the cutoff is not valid.
  LIMPID_ENTRY
  [[nodiscard]] double cutoff(std::optional<double> asked = {}) const;

  /// Returns the output to explain if the caller names none: the only one; of rivals, the largest in a case's
  /// `prediction`; and without a case, the second of two rivals. Otherwise there is none.
  LIMPID_ENTRY
  [[nodiscard]] std::optional<Index> default_output(Row prediction = {}) const;

  /// Returns `asked`, or else the default.
  /// @throws InvalidArgument if there is neither, or the output is out of range.
  LIMPID_ENTRY
  [[nodiscard]] Index output(std::optional<Index> asked = {}, Row prediction = {}) const;

  /// Returns the position of a class. A text is matched as it is spelled, then in any case, then as a number ("2.0" is
  /// "2"). Where the labels are all words, a text such as "2" is a position.
  /// @throws InvalidArgument if there is no such class, or a text is given for a model without labels.
  LIMPID_ENTRY
  [[nodiscard]] Index find_class(const ClassKey& key) const;

  /// Returns what counts against a case. The caller settles that with the adverse class, or else with the output and
  /// the direction, of which either will do where the other is plain. Without them, class 1 of 0 and 1 is adverse,
  /// true of false and true, and the rise of a single output without labels; the answer then `is_assumed`.
  /// @throws InvalidArgument if nothing settles it, or the arguments contradict each other.
  LIMPID_ENTRY
  [[nodiscard]] Adverse adverse(const std::optional<ClassKey>& adverse_class = {}, std::optional<Index> output = {},
                                Direction direction = Direction::any) const;

 private:
  OutputMeaning meaning_;
  Index outputs_;
  const char* function_;
  Range valid_cutoffs_{};
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/meaning/rules_impl.hpp>
#endif

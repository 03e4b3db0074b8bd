#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/meaning/spellings.hpp>
#include <limpid/detail/onnx/probes.hpp>

// Concludes what a model's outputs mean, from the file, the probes and the caller's word.
namespace limpid::detail::onnx {

/// How the runtime's numbers become the model's outputs.
enum class Reduction {
  none,
  second_of_pairs,  ///< Each question has two classes, of which the second is kept.
  first,            ///< skl2onnx files the margin of a support vector classifier's second class under its first.
  difference,       ///< The second of two free scores less the first, which of logits is the log-odds.
};

[[nodiscard]] inline Matrix reduced(Matrix answers, Reduction reduction) {
  if (reduction == Reduction::none) return answers;
  if (reduction == Reduction::first) return answers.col(0);
  if (reduction == Reduction::difference) return answers.col(1) - answers.col(0);
  return answers.reshaped<Eigen::RowMajor>(answers.size() / 2, 2)
      .col(1)
      .reshaped<Eigen::RowMajor>(answers.rows(), answers.cols() / 2);
}

struct Conclusion {
  OutputMeaning meaning{};
  Reduction reduction = Reduction::none;
};

/// Returns the unit `probability` if the answers lie from 0 to 1, and with it a task if they could be rival classes'.
[[nodiscard]] inline OutputMeaning looks_of(const Matrix& answers) {
  return OutputRules(OutputMeaning{}, answers, function).meaning();
}

/// Returns what a classifier's own outputs show.
[[nodiscard]] inline Conclusion classifiers_conclusion(const Probes& probes, const Outputs& outputs) {
  const Index width = probes.answers.cols();
  const OutputMeaning looks = looks_of(probes.answers);
  // A few answers from 0 to 1 prove nothing unless they add up to 1, but one outside is no probability.
  const OutputUnit unit = looks.unit == OutputUnit::probability ? OutputUnit::unknown : OutputUnit::score;
  if (probes.parts > 1) {
    const bool are_pairs =
        width == 2 * probes.parts &&
        looks_of(Matrix::Map(probes.answers.data(), probes.answers.size() / 2, 2)).task == Task::binary;
    if (!are_pairs) return {};
    return {{.task = Task::multilabel, .unit = OutputUnit::probability}, Reduction::second_of_pairs};
  }
  Conclusion found{{.classes = probes.classes, .unit = unit}};
  if (probes.has_several_labels) {
    found.meaning.task = Task::multilabel;
  } else if (width > 1 && looks.task != Task::unknown) {
    found.meaning.task = looks.task;
    found.meaning.unit = OutputUnit::probability;
  } else if (outputs.label || !probes.classes.empty()) {
    found.meaning.task = width > 2 ? Task::multiclass : Task::binary;
  }
  return found;
}

/// Adds what the caller has stated.
/// @throws InvalidArgument if that contradicts what the file shows.
inline void add_stated(OutputMeaning& found, const OutputMeaning& stated, const Probes& probes, Index width) {
  const Task by_count = width > 2 ? Task::multiclass : Task::binary;
  Task task = stated.task;
  const bool is_implied = task == Task::unknown && found.task == Task::unknown && !stated.classes.empty();
  if (task == Task::classification || is_implied) task = by_count;
  if (task != Task::unknown && found.task != Task::unknown && task != found.task) {
    fail(function, "the `task` is ", meaning::task_names(stated.task), ", but the file holds a ",
         meaning::task_names(found.task), " classifier");
  }
  if ((task == Task::binary && width > 2) || (task == Task::multiclass && width == 1)) {
    fail(function, "the `task` is ", meaning::task_names(task), ", but the output has ", width, " numbers for a row");
  }
  if (task != Task::unknown) found.task = task;

  if (!stated.classes.empty()) {
    if (stated.classes != found.classes && !meaning::are_positions(found.classes)) {
      fail(function, "the `classes` are ", meaning::listed(stated.classes), ", but the file has ",
           meaning::listed(found.classes));
    }
    found.classes = stated.classes;
  }

  if (stated.unit == OutputUnit::unknown) return;
  const bool says_probability = stated.unit == OutputUnit::probability;
  if (says_probability && looks_of(probes.answers).unit != OutputUnit::probability) {
    fail(function, "the `unit` is probability, but the output runs from ", probes.answers.minCoeff(), " to ",
         probes.answers.maxCoeff());
  }
  if (!says_probability && found.unit == OutputUnit::probability) {
    fail(function, "the `unit` is ", meaning::unit_names(stated.unit), ", but the file gives probabilities");
  }
  found.unit = stated.unit;
}

/// Returns, for each probe, whether the model gave it the second of two classes, or nothing if that cannot be told.
[[nodiscard]] inline std::optional<List<char>> given_second_class(const Probes& probes,
                                                                  const List<std::string>& stated) {
  if (probes.labels.empty()) return std::nullopt;
  const auto comes_first = [](const std::string& a, const std::string& b) {
    const std::optional<double> x = meaning::label_number(a);
    const std::optional<double> y = meaning::label_number(b);
    return x && y ? *x < *y : a < b;
  };
  // scikit-learn sorts the classes, so a file need not name them if the probes have met both.
  const auto [lowest, highest] = std::minmax_element(probes.labels.begin(), probes.labels.end(), comes_first);
  List<std::string> classes = probes.classes;
  if (classes.empty()) classes = *lowest != *highest ? List<std::string>{*lowest, *highest} : stated;
  if (classes.size() != 2 || (*lowest != classes[0] && *lowest != classes[1])) return std::nullopt;
  List<char> flags;
  for (const std::string& label : probes.labels) flags.push_back(static_cast<char>(label == classes[1]));
  return flags;
}

/// Returns whether the second class goes with the higher margins, wherever the model's threshold may lie.
[[nodiscard]] inline bool rises_with_second_class(const Vector& margins, const List<char>& is_second) {
  std::array<std::optional<double>, 2> example;
  for (Index i = 0; i < margins.size(); ++i) example.at(is_second[i] != 0 ? 1 : 0) = margins[i];
  return example[1].value_or(0) >= example[0].value_or(0);
}

/// Makes one output about the second class of a binary model, and finds the cutoff of a margin.
inline void reduce_to_second_class(Conclusion& found, const Probes& probes) {
  OutputMeaning& meaning = found.meaning;
  const Matrix& answers = probes.answers;
  const std::optional<List<char>> is_second = given_second_class(probes, meaning.classes);
  if (answers.cols() == 2) {
    if (meaning.unit == OutputUnit::unknown) {
      meaning.unit = looks_of(answers).task == Task::binary ? OutputUnit::probability : OutputUnit::score;
    }
    const bool is_mirrored = answers.col(0) == -answers.col(1);
    const bool keeps_second = meaning.unit == OutputUnit::probability || is_mirrored;
    found.reduction = keeps_second ? Reduction::second_of_pairs : Reduction::difference;
    if (is_mirrored && !probes.labels.empty()) {
      if (!is_second) {
        fail(function, "the file does not tell which class its margin favours; give its own `classes`, or a `sample` ",
             "with rows of both");
      }
      if (!rises_with_second_class(answers.col(1), *is_second)) found.reduction = Reduction::first;
    }
  }
  if (meaning.unit != OutputUnit::score || (answers.cols() == 1 && probes.labels.empty())) return;
  const Matrix margins = reduced(answers, found.reduction);
  for (Index i = 0; is_second && i < margins.rows(); ++i) {
    if (margins(i, 0) != 0 && (margins(i, 0) > 0) != ((*is_second)[i] != 0)) return;  // It has a threshold of its own.
  }
  meaning.cutoff = 0;
}

/// Makes the runner and the probes give probabilities in place of logits, and returns the caller's word with that.
/// @throws InvalidArgument where the output cannot be the logits of rival classes.
[[nodiscard]] inline OutputMeaning switch_to_softmax(Runner& runner, Probes& probes, OutputMeaning stated) {
  if (stated.task == Task::unknown) stated.task = Task::classification;
  const bool has_rivals =
      stated.task == Task::classification || stated.task == Task::binary || stated.task == Task::multiclass;
  refuse_option(function, !has_rivals, "softmax", "to a `task` without rival classes");
  refuse_option(function, stated.unit != OutputUnit::unknown && stated.unit != OutputUnit::probability, "softmax",
                "to a `unit` other than probability");
  refuse_option(function, runner.width == 1, "softmax", "to an output of one number");
  refuse_option(function, looks_of(probes.answers).task != Task::unknown, "softmax",
                "to a file that gives probabilities already");
  refuse_option(function, runner.outputs.is_classifiers, "softmax", "to a converted classifier's own outputs");
  runner.applies_softmax = true;
  probes.answers = softmax_of(std::move(probes.answers));
  stated.unit = OutputUnit::probability;
  return stated;
}

/// Returns what the outputs mean, and how they are made.
[[nodiscard]] inline Conclusion conclude(const Runner& runner, const Probes& probes, const OutputMeaning& stated) {
  Conclusion found = runner.outputs.is_classifiers ? classifiers_conclusion(probes, runner.outputs) : Conclusion{};
  add_stated(found.meaning, stated, probes, runner.width);
  if (found.meaning.task == Task::binary) reduce_to_second_class(found, probes);

  // This name also serves skl2onnx for a transformer's several columns, and onnxmltools for a ranker's score.
  const bool is_regressors =
      runner.session->producer() == "skl2onnx" && runner.outputs.explained[0].name == "variable" && runner.width == 1;
  if (is_regressors && found.meaning == OutputMeaning{}) found.meaning.task = Task::regression;
  if (found.meaning.task == Task::regression && found.meaning.unit == OutputUnit::unknown && is_regressors) {
    found.meaning.unit = OutputUnit::target;
  }
  return found;
}

}  // namespace limpid::detail::onnx

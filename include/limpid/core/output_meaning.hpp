#pragma once
#include <limpid/core/types.hpp>
#include <optional>
#include <string>

namespace limpid {

/// What a model was trained to do.
enum class Task {
  unknown,              ///< The model does not say.
  regression,           ///< It predicts amounts.
  classification,       ///< Binary or multiclass, whichever the number of classes says.
  binary,               ///< Each case has one of two classes.
  multiclass,           ///< Each case has exactly one class.
  multilabel,           ///< Each output is a question of its own, and a case can have any number of the labels.
  ranking,              ///< It orders the rows within each query.
  survival,             ///< It predicts the time to an event, or its risk, from times that may be censored.
  anomaly,              ///< It scores how usual or unusual a case is, as an isolation forest does.
  automatic = unknown,  ///< As an option, leaves the task to be found out.
};

/// What a model's numbers measure.
enum class OutputUnit {
  unknown,      ///< The model does not say.
  target,       ///< The units of what it predicts, such as euros or days.
  log_target,   ///< The natural logarithm of that.
  probability,  ///< From 0 to 1.
  log_odds,     ///< log(p / (1 - p)).
  score,        ///< Only the order of the values has a meaning.
};

/// What a model's outputs mean. A model states it in its `ModelDescription`, and every result repeats it.
struct OutputMeaning {
  Task task = Task::unknown;  ///< It decides the metrics, and whether a case gets a class.
  /// The labels of the classes, in the order of the outputs. Of two classes, a single output is about the second.
  List<std::string> classes{};
  OutputUnit unit = OutputUnit::unknown;  ///< All outputs have the same.
  /// The output above which a case gets its class, where that does not follow from the task and the unit.
  std::optional<double> cutoff{};

  /// Returns the class that `output` is about, for a model with `outputs` outputs, or "" if that is not known.
  [[nodiscard]] std::string class_of(Index output, Index outputs) const {
    const Index position = outputs == 1 && classes.size() == 2 ? 1 : output;
    return position >= 0 && position < classes.size() ? classes[position] : "";
  }

  bool operator==(const OutputMeaning&) const = default;
};

}  // namespace limpid

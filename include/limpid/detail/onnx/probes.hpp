#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/onnx/runner.hpp>

// Tries a model on a few rows. The converters misstate the shapes of outputs, call margins "probabilities" and keep the
// classes inside the graph, so only a run tells.
namespace limpid::detail::onnx {

/// This many probes are made up, and at most as many are taken from a sample.
inline constexpr Index probes_of_a_kind = 16;

/// The probes that the model answered, each in a run of its own.
struct Probes {
  Matrix rows{};
  Matrix answers{};
  List<std::string> labels{};  ///< The class that it gives each, if it has such an output with one label for a row.
  bool has_several_labels = false;
  List<std::string> classes{};  ///< The classes that the file names, in the order of the answers.
  Index parts = 1;              ///< How many tensors a sequence of them has.
};

/// Returns a value for a made-up row. The first rows are all 0 and all 1, which nearly every model takes. The others
/// come in pairs of growing size, of which one is positive, so that a margin shows both its signs.
[[nodiscard]] inline double made_up(const Feature& feature, Index row, Random& random) {
  constexpr double growth = 5;  // The last pair reaches about 15,000.
  if (!feature.labels.empty()) return static_cast<double>(random.below(feature.labels.size()));
  auto value = static_cast<double>(row);
  if (const Index pair = row / 2; pair > 0) {
    value = random.uniform() * std::pow(growth, static_cast<double>(pair - 1));
    if (row % 2 == 1 && random.below(2) == 0) value = -value;
  }
  value = std::clamp(value, feature.lower, feature.upper);
  return feature.kind == Kind::continuous ? value : std::round(value);
}

/// Returns the rows to try: some from the sample, which has the table's columns, and some made up. No text is missing.
[[nodiscard]] inline Matrix rows_to_try(const Layout& layout, const DataView& sample, bool has_table) {
  const Index real = std::min(probes_of_a_kind, sample.rows());
  Matrix rows(real + probes_of_a_kind, layout.features);
  Random random(0, "ONNX probes");
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index j = 0; j < layout.features; ++j) {
      const Index source = has_table ? layout.sources[j] : j;
      const bool is_given = i < real && source != text::absent;
      const double given = is_given ? sample(i * sample.rows() / real, source) : missing;
      rows(i, j) = std::isnan(given) ? made_up(layout.schema[j], std::max<Index>(i - real, 0), random) : given;
    }
  }
  return rows;
}

/// Returns the classes that the file names, or none.
[[nodiscard]] inline List<std::string> classes_of(const Runner& runner, const DataView& row) {
  const List<Port>& explained = runner.outputs.explained;
  if (explained[0].form == Form::maps) return labels_in(item_of(item_of(runner.run(row, explained)[0], 0), map_keys));
  if (runner.outputs.classes) return labels_in(runner.run(row, {*runner.outputs.classes})[0]);
  if (explained.size() == 1) return {};
  List<std::string> classes;
  for (const Port& port : explained) {
    if (text::contains(port.name, '_')) return {};  // The converter may have replaced a character of the label.
    classes.push_back(port.name.substr(1));
  }
  return classes;
}

/// Adds what a classifier's further outputs say about the probes.
inline void ask_about_classes(const Runner& runner, Probes& probes) {
  const DataView rows = probes.rows;
  probes.classes = classes_of(runner, rows.row(0));
  if (runner.outputs.explained[0].form == Form::tensors) {
    probes.parts = static_cast<Index>(runner.run(rows.row(0), runner.outputs.explained)[0].GetCount());
  }
  if (!runner.outputs.label) return;
  for (Index i = 0; i < rows.rows(); ++i) {
    const List<std::string> labels = labels_in(runner.run(rows.row(i), {*runner.outputs.label})[0]);
    probes.has_several_labels = labels.size() > runner.batch_for(rows.row(i));
    if (labels.empty() || probes.has_several_labels) return probes.labels.clear();
    probes.labels.push_back(labels[0]);
  }
}

/// Tries each row, and sets the runner's width. A model may well refuse some, such as for a number that is no category.
/// @throws ModelError if it answers none.
[[nodiscard]] inline Probes try_rows(Runner& runner, const Matrix& rows) {
  List<Index> answered;
  List<double> answers;
  std::string refusal;
  for (Index i = 0; i < rows.rows(); ++i) {
    try {
      const Matrix answer = runner.run_once(rows.row(i));
      if (!answer.allFinite()) continue;
      runner.width = answer.cols();
      answered.push_back(i);
      answers.insert(answers.end(), answer.data(), answer.data() + answer.size());
    } catch (const Error& error) {
      if (refusal.empty()) refusal = reason_of(error);
    }
  }
  if (answered.empty()) {
    fail<ModelError>(function, "the model answers none of the rows that it was tried on (",
                     refusal.empty() ? "its answers are not finite" : refusal,
                     "); give rows that it takes as `sample`");
  }
  Probes probes;
  probes.rows = DataView(rows).gather(answered);
  probes.answers = Matrix::Map(answers.data(), answered.size(), runner.width);
  if (runner.outputs.is_classifiers) ask_about_classes(runner, probes);
  return probes;
}

/// Returns the answers, or nothing if the model refuses the rows.
[[nodiscard]] inline std::optional<Matrix> answers_if_any(const Runner& runner, const Matrix& rows,
                                                          const char* spelling) try {
  return runner.run_all(rows, spelling);
} catch (const ModelError&) {
  return std::nullopt;
}

/// Returns the precision of the model's arithmetic, as its inputs and outputs show it.
[[nodiscard]] inline double epsilon_of(const Runner& runner) {
  double epsilon = epsilon_of(runner.outputs.explained[0].element);
  for (const Input& input : runner.feed.layout().inputs) epsilon = std::max(epsilon, epsilon_of(input.element));
  return epsilon;
}

[[nodiscard]] inline Index most_rows_per_run(const Layout& layout) {
  constexpr Index most_rows = 4096;              // More would only enlarge the runtime's buffers.
  constexpr Index most_values = Index{1} << 20;  // Very wide rows go in runs of a few megabytes.
  return layout.fixed_batch > 0 ? layout.fixed_batch : std::clamp<Index>(most_values / layout.features, 1, most_rows);
}

/// Lets the runner send many rows at once, if the probes then get the answers that they got alone. They do not where a
/// graph was traced for one row, or quantises by the range of its batch.
inline void settle_rows_per_run(Runner& runner, const Probes& probes) {
  runner.rows_per_run = most_rows_per_run(runner.feed.layout());
  if (runner.rows_per_run == 1) return;
  // A batch may be summed in another order, so only the first half of the digits must agree.
  const double tolerance = std::sqrt(epsilon_of(runner));
  const std::optional<Matrix> together = answers_if_any(runner, probes.rows, "");
  const auto alone = probes.answers.array();
  if (!together || !((together->array() - alone).abs() <= tolerance * (1 + alone.abs())).all()) runner.rows_per_run = 1;
}

/// Returns the only spelling of a missing value that the model tells from a text that it has never seen, or null.
[[nodiscard]] inline const char* known_spelling(const Runner& runner, Matrix rows, Index column) {
  rows.col(column).setConstant(missing);
  const std::optional<Matrix> unseen = answers_if_any(runner, rows, "(a label that no model has seen)");
  List<const char*> known;
  for (const char* const spelling : missing_spellings) {
    if (runner.feed.layout().schema.find_label(column, spelling) >= 0) continue;
    const std::optional<Matrix> answers = answers_if_any(runner, rows, spelling);
    if (answers && answers->allFinite() && answers != unseen) known.push_back(spelling);
  }
  return known.size() == 1 ? known[0] : nullptr;
}

inline void settle_missing_texts(Runner& runner, const Probes& probes, const std::optional<std::string>& given) {
  const List<Index> columns = text_columns_of(runner.feed.layout());
  refuse_option(function, given && columns.empty(), "missing_text", "to a model without an input of text");
  // Each column costs five runs of all columns, which would take minutes for thousands of them.
  constexpr Index most_tried = 256;
  for (const Index j : columns) {
    const char* spelling = given ? given->c_str() : nullptr;
    if (!given && columns.size() <= most_tried) spelling = known_spelling(runner, probes.rows, j);
    if (spelling != nullptr) {
      runner.feed.set_missing_text(j, spelling);
    } else {
      runner.unsettled_texts.push_back(j);
    }
  }
}

}  // namespace limpid::detail::onnx

#pragma once
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/scoring/counted_rows.hpp>

// Matches the user's labels to a model's classes. Each function returns one entry for each distinct label.
namespace limpid::detail::scoring {

/// The model's classes, and for each distinct label the position of its class among them.
struct MatchedClasses {
  List<std::string> classes;
  List<Index> positions;
};

LIMPID_DEFERRED
[[nodiscard]] List<std::string> label_texts(const CountedRows<>& rows) {
  List<std::string> texts;
  for (const double label : rows.distinct_labels) texts.push_back(rows.text_of(label));
  return texts;
}

LIMPID_DEFERRED
void require_whole_labels(const char* function, const CountedRows<>& rows) {
  for (Index i = 0; i < rows.labels.size(); ++i) {
    if (rows.labels[i] != std::trunc(rows.labels[i])) {
      fail(function, "the label ", rows.labels[i], " of row ", rows.numbers[i], " is not a class; for amounts use mse");
    }
  }
}

/// Matches the labels to the classes that a model names.
LIMPID_DEFERRED
[[nodiscard]] MatchedClasses match_named(const char* function, const CountedRows<>& rows,
                                         const List<std::string>& classes) {
  MatchedClasses matched;
  matched.classes = classes;
  for (const std::string& label : label_texts(rows)) {
    const std::optional<Index> position = meaning::find_label(classes, label);
    if (!position || *position < 0 || *position >= classes.size()) {
      fail(function, "the label '", label, "' is none of the model's classes ", meaning::listed(classes),
           meaning::are_positions(classes) ? "; if those stand for other labels, describe it with its `classes`" : "");
    }
    matched.positions.push_back(*position);
  }
  return matched;
}

/// Returns the numbers that the distinct labels are or spell, or nothing if one of them spells none.
LIMPID_DEFERRED
[[nodiscard]] List<double> label_numbers(const CountedRows<>& rows) {
  if (!rows.has_words()) return rows.distinct_labels;
  List<double> numbers;
  for (const std::string& word : label_texts(rows)) {
    const std::optional<double> number = meaning::label_number(word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// Takes the labels in sorted order, as the training libraries do. There is one for each class.
LIMPID_DEFERRED
[[nodiscard]] MatchedClasses match_sorted(const char* function, const CountedRows<>& rows) {
  const List<std::string> texts = label_texts(rows);
  MatchedClasses matched{.classes = texts, .positions = first_indices(texts.size())};
  if (!rows.has_words()) return matched;

  std::sort(matched.classes.begin(), matched.classes.end());
  const List<double> numbers = label_numbers(rows);
  const List<double> ordered = math::sorted(numbers);
  for (Index i = 0; i < texts.size(); ++i) {
    matched.positions[i] =
        std::lower_bound(matched.classes.begin(), matched.classes.end(), texts[i]) - matched.classes.begin();
    if (!numbers.empty() && math::count_below(ordered, numbers[i]) != matched.positions[i]) {
      fail(function, "the labels ", meaning::listed(texts), " sort differently as words and as numbers, and the model ",
           "names no classes; give them as numbers, or describe the model with its `classes`");
    }
  }
  return matched;
}

/// Matches the labels to `count` classes that have no names. Where some class has no row, labels that are positions
/// fit only if they start at 0, since 1 and 2 may as well be the first two of 1, 2 and 3. `counts_from_zero` says that
/// they are positions in any case.
LIMPID_DEFERRED
[[nodiscard]] MatchedClasses match_nameless(const char* function, const CountedRows<>& rows, Index count,
                                            bool counts_from_zero) {
  if (rows.distinct_labels.size() == count) return match_sorted(function, rows);
  const List<double> numbers = label_numbers(rows);
  const bool are_codes = std::all_of(numbers.begin(), numbers.end(), [&](double x) { return is_code(x, count); });
  const bool has_zero = std::find(numbers.begin(), numbers.end(), 0.0) != numbers.end();
  if (numbers.empty() || !are_codes || !(has_zero || counts_from_zero)) {
    const char* const way_out = rows.distinct_labels.size() > count
                                    ? "; these are not its labels"
                                    : " and names none, so it is not known which these are; describe it with its "
                                      "`classes`, or give rows of every class";
    fail(function, "the labels are ", meaning::listed(label_texts(rows)), ", but the model has ", count, " classes",
         way_out);
  }
  MatchedClasses matched;
  for (Index k = 0; k < count; ++k) matched.classes.push_back(concat(k));
  for (const double number : numbers) matched.positions.push_back(static_cast<Index>(number));
  return matched;
}

/// Reads the labels of one output of a multilabel model, which say yes or no.
LIMPID_DEFERRED
[[nodiscard]] List<Index> match_yes_or_no(const char* function, const CountedRows<>& rows) {
  List<Index> positions;
  for (const std::string& label : label_texts(rows)) {
    const double answer = meaning::truth_of(label).value_or(meaning::label_number(label).value_or(missing));
    const bool is_yes = answer == 1;
    const bool is_no = answer == 0 || answer == -1;
    if (!(is_yes || is_no) || rows.distinct_labels.size() > 2) {
      fail(function, "each output of the model is a question of its own, so the labels must be 1 for yes and 0 for ",
           "no, but they are ", meaning::listed(label_texts(rows)));
    }
    positions.push_back(is_yes ? 1 : 0);
  }
  return positions;
}

/// Returns, for each row, the entry of `positions` that belongs to its label.
LIMPID_DEFERRED
[[nodiscard]] List<double> by_row(const CountedRows<>& rows, const List<Index>& positions) {
  List<double> classes = rows.labels;
  for (double& label : classes) label = static_cast<double>(positions[math::count_below(rows.distinct_labels, label)]);
  return classes;
}

}  // namespace limpid::detail::scoring

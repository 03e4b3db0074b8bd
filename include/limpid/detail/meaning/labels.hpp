#pragma once
#include <cmath>
#include <limpid/detail/concat.hpp>
#include <limpid/detail/text/strings.hpp>

// This folder derives all that follows from an `OutputMeaning`. No method has a rule of its own for any of it.
//
//   labels.hpp      finds a class by its label, and knows the labels that settle which class is adverse
//   rules_impl.hpp  defines the public `OutputRules`
namespace limpid::detail::meaning {

/// Returns the number that a label spells, if it is a finite one.
[[nodiscard]] inline std::optional<double> label_number(std::string_view label) {
  std::string_view digits = text::trimmed(label);
  text::take_prefix(digits, "+");
  const std::optional<double> number = text::parse_number(digits);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// Returns 1 for true and yes, 0 for false and no, and nothing for any other text.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> truth_of(std::string_view label) {
  const std::string word = text::lower_case(text::trimmed(label));
  if (word == "true" || word == "yes") return 1;
  if (word == "false" || word == "no") return 0;
  return std::nullopt;
}

/// Returns whether the classes are 0, 1, 2, ..., for which the caller may have labels of their own.
LIMPID_DEFERRED
[[nodiscard]] bool are_positions(const List<std::string>& classes) {
  for (Index k = 0; k < classes.size(); ++k) {
    if (label_number(classes[k]) != static_cast<double>(k)) return false;
  }
  return true;
}

inline constexpr std::string_view lower_class_start = "at most ";

/// Returns the classes of a model that was trained on whether an amount is above a border.
LIMPID_DEFERRED
[[nodiscard]] List<std::string> classes_around(std::string_view border) {
  return {concat(lower_class_start, border), concat("above ", border)};
}

/// Returns the border between two such classes. A number then stands for the class on its side.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> border_between(const List<std::string>& classes) {
  std::string_view border = classes.size() == 2 ? std::string_view(classes[0]) : std::string_view();
  if (!text::take_prefix(border, lower_class_start) || classes != classes_around(border)) return std::nullopt;
  return label_number(border);
}

/// Returns the position of the one label that `fits`, or nothing if there are none or several.
template <class Fits>
[[nodiscard]] std::optional<Index> only_label(const List<std::string>& labels, const Fits& fits) {
  const auto first = std::find_if(labels.begin(), labels.end(), fits);
  if (first == labels.end() || std::any_of(first + 1, labels.end(), fits)) return std::nullopt;
  return first - labels.begin();
}

/// Returns the position that a text such as "2" stands for. Where any label is a number, such a text means a label.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Index> typed_position(const List<std::string>& labels, const std::string& typed) {
  const auto is_number = [](const std::string& label) { return label_number(label).has_value(); };
  if (std::any_of(labels.begin(), labels.end(), is_number)) return std::nullopt;
  return text::parse_number<Index>(text::trimmed(typed));
}

/// Returns the position of the class that a person means by `typed`, which is not checked against the number of
/// classes.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Index> find_label(const List<std::string>& labels, const std::string& typed) {
  if (const auto found = only_label(labels, [&](const std::string& label) { return label == typed; })) return found;

  const std::string plain = text::lower_case(text::trimmed(typed));
  const auto looks_same = [&](const std::string& label) { return text::lower_case(text::trimmed(label)) == plain; };
  if (const auto found = only_label(labels, looks_same)) return found;

  const std::optional<double> number = label_number(typed);
  if (const std::optional<double> border = border_between(labels); border && number) {
    // CatBoost, whose models have such classes, compares in float.
    const auto rounded = [](double x) {
      constexpr double largest = std::numeric_limits<float>::max();
      return static_cast<float>(std::clamp(x, -largest, largest));
    };
    return rounded(*number) > rounded(*border) ? 1 : 0;
  }
  if (const std::optional<Index> position = typed_position(labels, typed)) return position;
  // XGBoost turns the classes false and true into 0 and 1.
  if ((plain == "false" || plain == "true") && labels.size() == 2 && are_positions(labels))
    return plain == "true" ? 1 : 0;
  if (!number) return std::nullopt;
  return only_label(labels, [&](const std::string& label) { return label_number(label) == number; });
}

/// Returns the position of 1 among the labels 0 and 1, or of true among false and true. Such labels say that an event
/// happened, and by the usual practice of risk models that event is the adverse one.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Index> event_class(const List<std::string>& labels) {
  if (labels.size() != 2) return std::nullopt;
  if (const std::optional<double> border = border_between(labels); border && *border >= 0 && *border < 1) return 1;
  const auto position_of = [&](double number, std::string_view word) {
    return only_label(labels, [&](const std::string& label) {
      return label_number(label) == number || text::lower_case(label) == word;
    });
  };
  return position_of(0, "false") ? position_of(1, "true") : std::nullopt;
}

/// Returns words for a class without a label, which nobody can take for a label as they could "class 1".
LIMPID_DEFERRED
[[nodiscard]] std::string class_at(Index position) {
  if (position < 2) return position == 0 ? "the first class" : "the second class";
  return concat("the class at position ", position, ", counted from 0");
}

/// Returns "'a', 'b' and 'c'" for a message, and cuts a long list short.
LIMPID_DEFERRED
[[nodiscard]] std::string listed(const List<std::string>& labels) {
  constexpr Index most_listed = 12;
  std::string text;
  for (Index k = 0; k < std::min(labels.size(), most_listed); ++k) {
    if (k > 0) text += k + 1 == labels.size() ? " and " : ", ";
    text += concat("'", labels[k], "'");
  }
  if (labels.size() > most_listed) text += concat(" and ", labels.size() - most_listed, " more");
  return text;
}

}  // namespace limpid::detail::meaning

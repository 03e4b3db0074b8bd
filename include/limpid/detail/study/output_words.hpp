#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/results/wording.hpp>

// How a story names an output's classes, and writes its values.
namespace limpid::detail::study {

using results::digits_apart;
using results::joined;
using results::percent;
using results::plain_digits;

/// Returns “bad” for a label that is a word, and "class 3" for one that is a number.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string class_name(const std::string& label) {
  return meaning::label_number(label) ? "class " + label : results::in_quotes(label);
}

/// The words for one of a model's outputs. A *side* is true for the output's own class, and false for the rest.
LIMPID_DEFERRED
class OutputWords {
 public:
  OutputWords(const char* function, const OutputMeaning& stated, Index outputs, Index output)
      : rules_(stated, outputs, function),
        meaning_(rules_.meaning()),
        output_(checked_index(function, "output", output, outputs)) {}

  [[nodiscard]] bool classifies() const { return rules_.classifies(); }
  [[nodiscard]] bool are_rivals() const { return rules_.are_rivals(); }
  [[nodiscard]] bool is_multilabel() const { return meaning_.task == Task::multilabel; }

  /// Returns the position of a side's class, or nothing if that side has no single class.
  [[nodiscard]] std::optional<Index> class_on(bool side) const {
    const bool has_two = rules_.outputs() <= 2 && meaning_.classes.size() != 1 && !is_multilabel();
    const Index own = has_two && rules_.outputs() == 1 ? 1 : output_;
    if (side) return own;
    return has_two ? std::optional(1 - own) : std::nullopt;
  }

  /// Returns the name of the class at a position.
  [[nodiscard]] LIMPID_COLD std::string name(Index position) const {
    if (position < meaning_.classes.size()) return class_name(meaning_.classes[position]);
    if (is_multilabel()) return concat("label #", position);
    return rules_.outputs() > 2 ? concat("the class of output ", position) : meaning::class_at(position);
  }

  /// Returns the name of the output's own class.
  [[nodiscard]] std::string name() const { return name(class_on(true).value_or(0)); }

  /// Returns "for “bad”", or "against class 3" if that side has no name.
  [[nodiscard]] LIMPID_COLD std::string in_favour_of(bool side) const {
    const std::optional<Index> position = class_on(side);
    return position ? "for " + name(*position) : "against " + name();
  }

  /// Returns "toward “bad”", or "away from class 3" if that side has no name.
  [[nodiscard]] LIMPID_COLD std::string toward(bool side) const {
    const std::optional<Index> position = class_on(side);
    return position ? "toward " + name(*position) : "away from " + name();
  }

  /// Returns a value of the output, with enough digits to tell it from `other`.
  [[nodiscard]] LIMPID_COLD std::string value(double number, double other = missing) const {
    if (meaning_.unit == OutputUnit::probability) return percent(number, other);
    return text::rounded(number, digits_apart(number, {other}, classifies() ? plain_digits : text::usual_digits));
  }

  /// Returns "a probability of 72.3%", "log-odds of 1.2 (a probability of 76.9%)" or "a score of 4".
  [[nodiscard]] LIMPID_COLD std::string measured(double number, double other = missing) const {
    if (meaning_.unit != OutputUnit::log_odds) return concat("a ", noun(), " of ", value(number, other));
    const std::string chance = concat(" (a probability of ", percent(math::sigmoid(number)), ')');
    return concat("log-odds of ", value(number, other), are_rivals() ? "" : chance);
  }

  /// Returns what the output is called.
  [[nodiscard]] const char* noun() const {
    if (meaning_.unit == OutputUnit::probability) return "probability";
    if (meaning_.unit == OutputUnit::log_odds) return "log-odds";
    return is_amount() ? "prediction" : "score";
  }

  /// Returns whether the model predicts its output, rather than giving it as a sign of something else.
  [[nodiscard]] bool is_amount() const {
    return !classifies() && meaning_.unit != OutputUnit::score && meaning_.unit != OutputUnit::log_odds;
  }

  [[nodiscard]] bool is_logarithm() const { return meaning_.unit == OutputUnit::log_target; }

 private:
  OutputRules rules_;
  OutputMeaning meaning_;
  Index output_;
};

}  // namespace limpid::detail::study

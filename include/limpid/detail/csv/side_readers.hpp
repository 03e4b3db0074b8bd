#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/csv/cell_reader.hpp>
#include <limpid/detail/csv/settings.hpp>
#include <limpid/detail/meaning/labels.hpp>

// Reads the cells of the side columns.
namespace limpid::detail::csv {

using meaning::truth_of;

/// Turns the cells of the label column into numbers. Where the classes are words, those are positions among them.
LIMPID_DEFERRED
class OutcomeReader {
 public:
  OutcomeReader(const List<std::string>& classes, const Decimals& decimals)
      : classes_(classes),
        decimals_(decimals),
        index_(classes, decimals),
        are_amounts_(meaning::border_between(classes).has_value()) {
    for (const std::string& name : classes) {
      if (const std::optional<double> number = text::parse_number(name); number && std::isfinite(*number)) {
        class_numbers_.push_back(*number);
      }
    }
    if (classes.size() == 2) {
      const std::optional<double> first = truth_of(classes[0]);
      const std::optional<double> second = truth_of(classes[1]);
      if (first && second && *first != *second) true_position_ = second;
    }
  }

  [[nodiscard]] bool has_words() const { return !are_amounts_ && class_numbers_.size() < classes_.size(); }

  /// Returns what the results are positions in, or nothing if they are the table's own numbers.
  [[nodiscard]] List<std::string> words() const { return has_words() ? classes_ : List<std::string>(); }

  [[nodiscard]] double read(std::string_view cell) const { return has_words() ? position_of(cell) : number_of(cell); }

 private:
  [[nodiscard]] double number_of(std::string_view cell) const {
    if (const std::optional<double> truth = truth_of(cell)) {
      const double no = std::count(class_numbers_.begin(), class_numbers_.end(), -1.0) > 0 ? -1 : 0;
      const auto is_answer = [&](double number) { return number == no || number == 1; };
      if (!std::all_of(class_numbers_.begin(), class_numbers_.end(), is_answer)) refuse(cell);
      return *truth == 1 ? 1 : no;
    }
    const double number = parse_cell(cell, decimals_).value_or(missing);
    if (!std::isfinite(number)) refuse(cell);
    return number;
  }

  [[nodiscard]] double position_of(std::string_view cell) const {
    if (const Index position = index_.find(cell); position >= 0) return static_cast<double>(position);
    const std::optional<double> truth = truth_of(cell);
    const double number = truth ? *truth : parse_cell(cell, decimals_).value_or(missing);
    if (true_position_ && (number == 0 || number == 1)) return number == 1 ? *true_position_ : 1 - *true_position_;
    // Among the classes "1", "2" and "3+", the number 0 is no position but a class that the model lacks.
    if (truth || !class_numbers_.empty() || !is_code(number, classes_.size())) refuse(cell);
    return number;
  }

  LIMPID_COLD [[noreturn]] void refuse(std::string_view cell) const {
    const std::string shown = files::in_quotes(cell);
    if (is_missing_cell(cell)) files::malformed("the label ", shown, " is missing; every row needs one");
    if (classes_.empty()) {
      files::malformed("the label ", shown, " is not a finite number",
                       is_word(cell) ? "; if it is a class, list all of them in the option `classes`" : "");
    }
    files::malformed(
        "the label ", shown, " is not one of the classes ", files::some_of(classes_),
        meaning::are_positions(classes_) ? "; write those numbers, or give their words in the option `classes`" : "");
  }

  List<std::string> classes_;
  Decimals decimals_;
  LabelIndex<> index_;
  bool are_amounts_;            // The classes are the two sides of a border, and the cells the amounts themselves.
  List<double> class_numbers_;  // The classes that are numbers.
  std::optional<double> true_position_;  // It is set if the two classes are words for true and false.
};

/// Returns whether a number may stand in the column of labels, weights or offsets.
[[nodiscard]] inline bool fits_side(std::size_t side, double number) {
  return std::isfinite(number) && (side != weight_side || number >= 0);
}

/// Reads a weight or an offset.
LIMPID_DEFERRED
[[nodiscard]] double read_amount(std::size_t side, std::string_view cell, const Decimals& decimals) {
  const double number = parse_cell(cell, decimals).value_or(missing);
  if (!fits_side(side, number)) {
    files::malformed("the ", side_words[side], " ", files::in_quotes(cell), " is not a finite number",
                     side == weight_side ? " of 0 or more" : "");
  }
  return number;
}

/// Numbers the queries in the order in which they first appear. They are compared as text, so that words and long
/// integers do as well as small numbers.
LIMPID_DEFERRED
class QueryNumbers {
 public:
  [[nodiscard]] double number_of(std::string_view cell) {
    const std::string_view bare = text::trimmed(cell);
    std::string key = text::whole_number_key(bare).value_or(std::string(bare));
    return numbers_.try_emplace(std::move(key), static_cast<double>(numbers_.size())).first->second;
  }

 private:
  std::unordered_map<std::string, double> numbers_;
};

}  // namespace limpid::detail::csv

#pragma once
#include <algorithm>
#include <limpid/core/types.hpp>
#include <limpid/detail/checks.hpp>
#include <string>
#include <string_view>

namespace limpid {

/// One number per row, such as labels or weights, copied from an Eigen vector or a container of any arithmetic type.
class Values : public List<double> {
 public:
  Values() = default;

  /// Copies the numbers as doubles.
  Values(std::initializer_list<double> values) : List(values) {}

  template <class Container>
    requires(!EigenDense<Container>) && std::is_arithmetic_v<typename Container::value_type>
  Values(const Container& values) {
    reserve(std::ssize(values));
    for (const auto value : values) push_back(static_cast<double>(value));
  }

  /// Takes a row or a column of Eigen's, which may be an expression.
  /// @throws InvalidArgument if it has more than one row and more than one column.
  template <EigenDense Dense>
  Values(const Dense& dense) {
    if (dense.rows() > 1 && dense.cols() > 1) {
      detail::fail("Values", "expected one number per row but got a ", dense.rows(), " x ", dense.cols(), " matrix");
    }
    const auto& values = dense.eval();
    for (Index i = 0; i < values.size(); ++i) push_back(static_cast<double>(values.data()[i]));
  }
};

/// The true answer for each row, as the user writes it: amounts, classes such as 1, 2, 3 or -1, 1, or words.
///
/// Classes are matched to the model's by value or by spelling. Where the model's classes are words, a number is a
/// position among them. Where it names none, its outputs follow the sorted labels, provided that all of them occur.
///
/// Where each output is a question of its own, as in a multilabel model, they may be a matrix with a column for each.
class Labels {
 public:
  Labels() = default;

  /// Takes numbers or words in braces: `{1, 0, 1}` or `{"bad", "good"}`.
  Labels(std::initializer_list<double> numbers) : numbers_(numbers) {}
  Labels(std::initializer_list<std::string_view> words) { number_words(words); }

  /// Takes an Eigen vector, or a matrix with a column for each of the model's outputs.
  template <EigenDense Dense>
  Labels(const Dense& dense) : columns_(dense.rows() > 1 ? std::max<Index>(1, dense.cols()) : 1) {
    const auto& values = dense.eval();
    numbers_.reserve(values.size());
    for (Index column = 0; column < values.cols(); ++column) {
      for (Index row = 0; row < values.rows(); ++row) numbers_.push_back(static_cast<double>(values(row, column)));
    }
  }

  /// Takes whatever else `Values` takes.
  template <class Numbers>
    requires(!EigenDense<Numbers>) && std::convertible_to<const Numbers&, Values>
  Labels(const Numbers& numbers) : numbers_(numbers) {}  // NOLINT(modernize-pass-by-value): most must be converted.

  /// Takes a container of strings.
  template <class Container>
    requires std::convertible_to<const typename Container::value_type&, std::string_view>
  Labels(const Container& words) {
    number_words(words);
  }

  /// Takes words as their positions in a list, as a `Table` holds them. With no `words`, they are plain numbers.
  Labels(Values positions, List<std::string> words) : numbers_(std::move(positions)), words_(std::move(words)) {}

  /// Returns the number of rows.
  [[nodiscard]] Index size() const { return numbers_.size() / columns_; }

  /// Returns how many labels each row has.
  [[nodiscard]] Index columns() const { return columns_; }

  /// Returns the labels that go with one output: its own column, or else the only one.
  /// @throws InvalidArgument if there are several columns, and none for this output.
  [[nodiscard]] Labels of_output(Index output) const {
    if (columns_ == 1) return *this;
    const auto first = numbers_.begin() + detail::checked_index("Labels", "output", output, columns_) * size();
    return List<double>(first, first + size());
  }

  /// Returns each row's number, or the position of its word in `words()`.
  /// @throws InvalidArgument if there are several columns.
  [[nodiscard]] const Values& numbers() const& {
    if (columns_ > 1) {
      detail::fail("Labels", "expected one label per row but got a ", size(), " x ", columns_,
                   " matrix; choose a column with `of_output`");
    }
    return numbers_;
  }
  [[nodiscard]] Values numbers() const&& { return numbers(); }

  /// Returns the distinct words, or nothing if the labels are numbers.
  [[nodiscard]] const List<std::string>& words() const& { return words_; }
  [[nodiscard]] List<std::string> words() const&& { return words_; }

 private:
  template <class Container>
  void number_words(const Container& words) {
    for (const std::string_view word : words) {
      const auto place = std::lower_bound(words_.begin(), words_.end(), word);
      if (place == words_.end() || *place != word) words_.emplace(place, word);
    }
    for (const std::string_view word : words) {
      numbers_.push_back(static_cast<double>(std::lower_bound(words_.begin(), words_.end(), word) - words_.begin()));
    }
  }

  Values numbers_;  // One column follows another.
  List<std::string> words_;
  Index columns_ = 1;
};

}  // namespace limpid

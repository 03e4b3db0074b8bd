#pragma once
#include <limpid/core/values.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/math/statistics.hpp>

// The rows that count. Those of weight 0 are dropped before anything looks at their values or their labels.
namespace limpid::detail::scoring {

/// Returns the numbers of the rows of positive weight.
[[nodiscard]] inline List<Index> rows_that_count(const List<double>& weights) {
  List<Index> rows;
  for (Index row = 0; row < weights.size(); ++row) {
    if (weights[row] > 0) rows.push_back(row);
  }
  return rows;
}

/// Returns those rows of a table. It is copied only if some are left out.
LIMPID_DEFERRED
[[nodiscard]] DataView only_rows(const DataView& data, const List<Index>& rows) {
  return rows.size() == data.rows() ? data : DataView(data.gather(rows));
}

/// Returns those rows' values, out of `total`, and requires them to be finite.
LIMPID_DEFERRED
[[nodiscard]] List<double> only_values(const char* function, const char* name, const List<double>& values,
                                       const List<Index>& rows, Index total) {
  if (values.size() != total) fail(function, "there are ", values.size(), " ", name, " for ", total, " rows");
  List<double> kept;
  kept.reserve(rows.size());
  for (const Index row : rows) {
    if (!std::isfinite(values[row])) fail(function, "the ", name, " hold ", values[row], " at row ", row);
    kept.push_back(values[row]);
  }
  return kept;
}

/// Returns the distinct values in rising order, without a sort where they are as few as classes usually are.
LIMPID_DEFERRED
[[nodiscard]] List<double> distinct_values(const List<double>& values) {
  constexpr Index few = 64;
  const List<double> found = math::few_distinct(values, few);
  return found.empty() ? math::distinct(math::sorted(values)) : found;
}

/// What is known about each row of positive weight, beside its features.
LIMPID_DEFERRED
struct CountedRows {
  CountedRows(const char* function, Index total, const Labels& all_labels, const Values& all_weights,
              const Values& all_queries)
      : weights(weight_shares(function, all_weights, total)),
        numbers(rows_that_count(weights)),
        labels(only_values(function, "labels", all_labels.numbers(), numbers, total)),
        words(all_labels.words()),
        distinct_labels(distinct_values(labels)) {
    std::erase(weights, 0.0);
    if (!all_queries.empty()) queries = only_values(function, "queries", all_queries, numbers, total);
    for (const double label : distinct_labels) {
      if (has_words() && !is_code(label, words.size())) {
        fail(function, "the label ", label, " is no position among the ", words.size(), " words");
      }
    }
  }

  [[nodiscard]] bool has_words() const { return !words.empty(); }
  [[nodiscard]] bool labels_vary() const { return distinct_labels.size() > 1; }

  /// Returns a label as the user wrote it.
  [[nodiscard]] std::string text_of(double label) const {
    return has_words() ? words[static_cast<Index>(label)] : Schema::number_label(label);
  }

  List<double> weights;  ///< They sum to 1.
  List<Index> numbers;   ///< The rows' numbers in the caller's table.
  List<double> labels;   ///< Numbers, or positions in `words`.
  List<std::string> words;
  List<double> distinct_labels;  ///< In rising order.
  List<double> queries;          ///< This is empty if there are none.
};

}  // namespace limpid::detail::scoring

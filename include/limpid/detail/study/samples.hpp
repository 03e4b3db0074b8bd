#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/evaluation/evaluation.hpp>

// Which rows the report's slower methods use.
namespace limpid::detail::study {

/// Some rows of an evaluation, with what the methods need to know about them.
struct Sample {
  DataView data{};
  Labels labels{};
  Values weights{};
  Values queries{};
};

LIMPID_DEFERRED
[[nodiscard]] Values picked(const Values& values, const List<Index>& rows) {
  Values some;
  for (Index i = 0; i < rows.size() && !values.empty(); ++i) some.push_back(values[rows[i]]);
  return some;
}

/// Returns up to `count` rows, drawn alike, with their weights.
LIMPID_DEFERRED
[[nodiscard]] Sample plain_sample(const evaluation::Evaluation<>& table, Index count, std::uint64_t seed) {
  const List<Index> rows = Random(seed, "report").choose(table.rows(), count);
  return {.data = scoring::only_rows(table.data, rows), .weights = picked(table.weights, rows)};
}

/// Returns the rows of each distinct value.
LIMPID_DEFERRED
[[nodiscard]] List<List<Index>> rows_by_value(const List<double>& values) {
  const List<double> distinct = scoring::distinct_values(values);
  List<List<Index>> members(distinct.size());
  for (Index row = 0; row < values.size(); ++row) members[math::count_below(distinct, values[row])].push_back(row);
  return members;
}

/// Returns at most `count` rows that a metric can be taken of, or none. A ranker's queries stay whole. A rare class
/// gets more than its share of the rows, and weights that make up for it.
LIMPID_DEFERRED
[[nodiscard]] Sample labelled_sample(const evaluation::Evaluation<>& table, Index count, std::uint64_t seed) {
  constexpr Index parts_for_rare_classes = 4;  // A quarter of the sample is dealt out to all classes alike.
  Random random(seed, "report");
  const Labels& labels = table.labels_for(table.output);
  List<Index> rows;
  Values factors;
  if (count < table.rows() && !table.queries.empty()) {
    const List<List<Index>> queries = rows_by_value(table.queries);
    for (const Index q : random.permutation(queries.size())) {
      if (rows.size() + queries[q].size() <= count) rows.insert(rows.end(), queries[q].begin(), queries[q].end());
    }
  } else if (count < table.rows() && table.family() == scoring::Family::classes) {
    const List<List<Index>> classes = rows_by_value(labels.numbers());
    const Index least = std::max<Index>(1, count / parts_for_rare_classes / classes.size());
    const Index rest = count - least * classes.size();
    for (Index k = 0; k < classes.size() && rest >= 0; ++k) {
      const List<Index> drawn = random.choose(classes[k].size(), least + rest * classes[k].size() / table.rows());
      for (const Index i : drawn) rows.push_back(classes[k][i]);
      factors.resize(rows.size(), math::ratio(classes[k].size(), drawn.size()));
    }
  } else {
    rows = random.choose(table.rows(), count);
  }
  for (Index i = 0; i < factors.size(); ++i) factors[i] *= table.weight(rows[i]);
  return {.data = table.data.gather(rows),
          .labels = {picked(labels.numbers(), rows), labels.words()},
          .weights = factors.empty() ? picked(table.weights, rows) : factors,
          .queries = picked(table.queries, rows)};
}

}  // namespace limpid::detail::study

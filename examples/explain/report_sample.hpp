#pragma once
#include <limpid/core/random.hpp>
#include <limpid/io/csv.hpp>

#include "weights.hpp"

// Which rows the report's slower methods use.
namespace explain {

/// Returns up to `count` evenly spaced rows, in which a row occurs in proportion to its weight if there are weights.
inline limpid::DataView evenly_spaced(const limpid::Table& table, limpid::Index count) {
  limpid::DataView rows = table.data;
  count = std::min(rows.rows(), count);
  if (table.weights.size() > 0) return rows.gather(rows_in_proportion(table.weights, count));
  if (count == rows.rows()) return rows;
  limpid::List<limpid::Index> chosen(count);
  for (limpid::Index i = 0; i < count; ++i) chosen[i] = i * rows.rows() / count;
  return rows.gather(chosen);
}

/// Draws whole queries until they have `count` rows, since a ranker is scored within each. They are numbered from 0.
inline limpid::List<limpid::Index> rows_of_some_queries(const limpid::Vector& queries, limpid::Index count,
                                                        limpid::Random& random) {
  using limpid::Index;
  limpid::List<limpid::List<Index>> members(static_cast<Index>(queries.maxCoeff()) + 1);
  for (Index row = 0; row < queries.size(); ++row) members[static_cast<Index>(queries[row])].push_back(row);
  limpid::List<Index> rows;
  for (const Index query : random.permutation(members.size())) {
    if (rows.size() < count) rows.insert(rows.end(), members[query].begin(), members[query].end());
  }
  return rows;
}

/// Returns about `count` rows drawn at random, or nothing if the table has no more than that.
inline std::optional<limpid::Table> random_part(const limpid::Table& table, limpid::Index count, std::uint64_t seed) {
  if (table.data.rows() <= count) return std::nullopt;
  limpid::Random random(seed, "report");
  const limpid::List<limpid::Index> rows = table.queries.size() > 0 ? rows_of_some_queries(table.queries, count, random)
                                                                    : random.choose(table.data.rows(), count);
  const auto gathered = [&](const limpid::Vector& column) {
    limpid::Vector values(column.size() > 0 ? rows.size() : 0);
    for (limpid::Index i = 0; i < values.size(); ++i) values[i] = column[rows[i]];
    return values;
  };
  limpid::Table part;
  part.data = limpid::DataView(table.data).gather(rows);
  part.labels = gathered(table.labels);
  part.classes = table.classes;
  part.weights = gathered(table.weights);
  part.queries = gathered(table.queries);
  return part;
}

}  // namespace explain

#pragma once
#include <cstdint>
#include <limpid/core/players.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/correlation/associations.hpp>

// The relatives of a conditional shuffle, and their bins. shuffles.hpp says how the engine works.
namespace limpid::detail::importance {

/// Numbers of rows. With 32 bits a row, twice as many shuffles fit in memory.
using RowNumbers = List<std::int32_t>;

inline constexpr Index no_relative = -1;

/// Returns as many rows as it is given, each about as often as its weight says, in their order. It lays the weights end
/// to end and steps evenly along them, from an `offset` between 0 and 1 of a step.
LIMPID_DEFERRED
[[nodiscard]] RowNumbers resampled(const RowNumbers& rows, const List<double>& weights, double offset) {
  double total = 0;
  for (const std::int32_t row : rows) total += weights[row];
  RowNumbers picked(rows.size());
  Index at = 0;
  double passed = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    const double position = (static_cast<double>(i) + offset) / static_cast<double>(rows.size()) * total;
    while (at + 1 < rows.size() && passed + weights[rows[at]] <= position) passed += weights[rows[at++]];
    picked[i] = rows[at];
  }
  return picked;
}

/// The table, and what is known about its rows and columns.
struct DescribedTable {
  DataView data;
  List<double> weights;  ///< They are positive, or empty if all are equal.
  Schema schema;
  std::optional<double> missing_value;
};

/// Returns each player's relative, or `no_relative` if it is correlated with no other column.
LIMPID_DEFERRED
[[nodiscard]] List<Index> find_relatives(const DescribedTable& table, const Players& players,
                                         const Execution& execution) {
  // A row keeps its own value once in as many shuffles as its bin has rows, so smaller bins would hide any importance.
  constexpr Index fewest_rows_per_category = 10;
  const auto off_scale = correlation::find_off_scale(table.data, table.schema, table.missing_value, execution);
  const correlation::Associations<> associations(correlation::with_gaps(table.data, off_scale), table.weights,
                                                 table.schema, Correlation::pearson, execution);
  const auto is_allowed = [&](Index column, Index other) {
    return players.holding(column) != players.holding(other) &&
           associations.unordered_levels(other) * fewest_rows_per_category <= table.data.rows();
  };
  const List<correlation::Partner> partners = associations.partners(is_allowed, execution);
  List<Index> relatives;
  for (const Group& player : players) {
    correlation::Partner strongest;
    for (const Index member : player.features) strongest.offer(partners[member]);
    relatives.push_back(strongest.column);
  }
  return relatives;
}

/// Returns the values at which the quantile bins of some rows end.
LIMPID_DEFERRED
[[nodiscard]] List<double> bin_edges(const List<double>& column, RowNumbers rows, const List<double>& weights,
                                     Index bins) {
  if (!weights.empty()) {
    math::sort_by(rows, [&](std::int32_t row) { return column[row]; });
    rows = resampled(rows, weights, /*offset=*/0.5);
  }
  List<double> values;
  for (const std::int32_t row : rows) values.push_back(column[row]);
  List<double> edges = math::quantile_edges(math::sorted(values), std::min(bins, values.size()));
  if (edges.size() > 2) {
    // A bin ends at each edge, and the first edge is the minimum. It keeps that bin only if its rows can fill one.
    const Index rows_at_minimum = std::count(values.begin(), values.end(), edges[0]);
    if (rows_at_minimum * bins < values.size()) edges.erase(edges.begin());
  }
  if (!edges.empty()) edges.pop_back();  // The last bin also takes light rows that lie beyond the resampled ones.
  return edges;
}

/// Returns the rows of each level of a one-hot group, and last those that have no valid one.
LIMPID_DEFERRED
[[nodiscard]] List<RowNumbers> rows_by_level(const DescribedTable& table, const Group& group) {
  const columns::OneHot coding = columns::one_hot_levels(group, table.schema, table.data);
  List<RowNumbers> rows(group.features.size() + 2);
  for (std::int32_t row = 0; row < table.data.rows(); ++row) {
    const Index level = coding.level_in(table.data, row);
    rows[level < 0 ? rows.size() - 1 : level].push_back(row);
  }
  return rows;
}

/// Returns the rows of each bin of a column. Its spread is cut into `bins` by quantiles, and each level, special value
/// and NaN has a bin of its own. Some may be empty.
LIMPID_DEFERRED
[[nodiscard]] List<RowNumbers> rows_by_bin(const DescribedTable& table, Index relative, Index bins) {
  if (const Group* group = columns::one_hot_group_of(table.schema, relative)) return rows_by_level(table, *group);
  const List<double> column = table.data.column(relative);
  const columns::Contents contents = columns::contents_of(column, table.schema[relative], table.missing_value);

  RowNumbers spread;
  RowNumbers gaps;
  List<math::Keyed> states;
  for (std::int32_t row = 0; row < column.size(); ++row) {
    if (std::isnan(column[row])) {
      gaps.push_back(row);
    } else if (contents.has_only_levels() || contents.special(column[row]) != nullptr || std::isinf(column[row])) {
      states.push_back({.value = column[row], .position = row});
    } else {
      spread.push_back(row);
    }
  }

  const List<double> edges = bin_edges(column, spread, table.weights, bins);
  List<RowNumbers> rows(edges.size() + 1);
  for (const std::int32_t row : spread) rows[math::count_below(edges, column[row])].push_back(row);
  math::sort_keyed(states);
  for (Index i = 0; i < states.size(); ++i) {
    if (i == 0 || states[i].value != states[i - 1].value) rows.emplace_back();
    rows.back().push_back(static_cast<std::int32_t>(states[i].position));
  }
  rows.push_back(std::move(gaps));
  return rows;
}

}  // namespace limpid::detail::importance

#pragma once
#include <limpid/detail/evaluation/binning.hpp>
#include <limpid/validation/segments.hpp>

// Divides an evaluation's rows into the groups that are compared. segments_impl.hpp says how the engine works.
namespace limpid::detail::segments {

using evaluation::Binning;
using evaluation::Evaluation;
using evaluation::Holds;

struct RowGroup {
  std::string name{};
  Holds holds = Holds::value;
  List<Index> rows{};  ///< Positions among the evaluation's rows.
  double weight = 0;
  Index pooled = 0;  ///< For the pool, how many groups it holds.

  [[nodiscard]] bool is_ordinary() const { return holds != Holds::other && holds != Holds::gaps; }
};

struct Division {
  Group by{};               ///< A column that is no feature has only a name.
  List<RowGroup> groups{};  ///< There is at least one.
  Index reference = 0;
  Index rows_left_out = 0;  ///< These are too few to be shown even together.
};

/// Returns the feature, or the one-hot group that the key names or is a column of.
LIMPID_DEFERRED
[[nodiscard]] Group variable_of(const Evaluation<>& evaluation, const FeatureKey& key) {
  const Index width = evaluation.data.cols();
  const Index column = key.is_name() ? evaluation.schema.find(key.name(), width)
                                     : checked_index(evaluation.function, "feature", key, width);
  const Players variables = columns::players_of_variables(evaluation.schema, width);
  if (column >= 0) return variables[variables.holding(column)];
  for (const Group& variable : variables) {
    if (variable.name == key.name()) return variable;
  }
  fail(evaluation.function, "'", key.name(), "' is neither a feature nor a one-hot group; give any other column with ",
       "its values, as {name, values}");
}

/// Requires a column that is no feature to have one value for each row of the caller's table.
LIMPID_DEFERRED
void require_values_fit(const char* function, const Grouping& by, Index rows) {
  const Labels& column = by.values();
  if (by.feature() || (column.columns() == 1 && column.size() == rows)) return;
  fail(function, "'", by.name(), "' has ", column.size() * column.columns(), " values for ", rows,
       " rows; give one for each row");
}

/// Returns the values of a column that is no feature for the rows that count, with NaN for an empty word.
LIMPID_DEFERRED
[[nodiscard]] List<double> own_values(const Evaluation<>& evaluation, const Grouping& by) {
  require_values_fit(evaluation.function, by, evaluation.table_rows);
  const Labels& column = by.values();
  const List<std::string>& words = column.words();
  List<double> values;
  values.reserve(evaluation.rows());
  for (const Index number : evaluation.numbers) {
    const double value = column.numbers()[number];
    const bool is_word = !words.empty() && !std::isnan(value);
    if (is_word && !is_code(value, words.size())) {
      fail(evaluation.function, "'", by.name(), "' holds ", value, ", which is no position among its ", words.size(),
           " words");
    }
    values.push_back(is_word && words[static_cast<Index>(value)].empty() ? missing : value);
  }
  return values;
}

/// Returns the bins of the grouping, and each row's.
LIMPID_DEFERRED
[[nodiscard]] std::pair<Binning<>, evaluation::BinNumbers> binned(const Evaluation<>& evaluation, const Grouping& by,
                                                                  const Group& variable, Index quantiles) {
  // Levels are pooled later, since that depends on their rows as well as on their weight.
  const evaluation::BinLimits limits{.bins = quantiles, .levels = evaluation::most_bins_of_a_kind};
  if (by.feature()) {
    const Binning<> binning(evaluation.data, evaluation.weights, evaluation.schema, variable,
                            evaluation.model.description().missing_value, limits);
    evaluation::BinNumbers bins(evaluation.rows());
    binning.write_bins(evaluation.data, bins.data());
    return {binning, std::move(bins)};
  }
  const List<double> values = own_values(evaluation, by);
  const List<std::string>& words = by.values().words();
  const Feature feature{
      .name = by.name(), .kind = words.empty() ? Kind::continuous : Kind::categorical, .labels = words};
  const Binning<> binning(values, evaluation.weights, feature, limits);
  return {binning, binning.of_values(values)};
}

/// Returns the positions of the groups, from the heaviest down.
LIMPID_DEFERRED
[[nodiscard]] List<Index> heaviest_first(const List<RowGroup>& groups) {
  List<double> weights;
  for (const RowGroup& group : groups) weights.push_back(group.weight);
  return largest(weights, weights.size());
}

/// Returns for each group whether it stays apart. Those of the gaps and of the reference have the first claim.
LIMPID_DEFERRED
[[nodiscard]] List<char> staying_apart(const List<RowGroup>& groups, const SegmentOptions& options) {
  const Index places = groups.size() > options.max_groups ? options.max_groups - 1 : options.max_groups;
  const List<Index> order = heaviest_first(groups);
  List<char> stays(groups.size(), 0);
  Index taken = 0;
  for (const bool takes_claimants : {true, false}) {
    for (const Index g : order) {
      const RowGroup& group = groups[g];
      const bool has_claim = group.holds == Holds::gaps || group.name == options.reference;
      const bool may_stay = group.holds != Holds::other && group.rows.size() >= options.min_rows;
      if (has_claim != takes_claimants || !may_stay || taken == places) continue;
      stays[g] = 1;
      ++taken;
    }
  }
  return stays;
}

/// Returns the position of the group with this name.
template <class Named>
[[nodiscard]] Index position_of(const char* function, const List<Named>& groups, std::string_view name) {
  std::string names;
  for (Index g = 0; g < groups.size(); ++g) {
    if (groups[g].name == name) return g;
    names += concat(g > 0 ? ", '" : "'", groups[g].name, "'");
  }
  fail(function, "there is no group '", name, "'; the groups are ", names);
}

LIMPID_DEFERRED
[[nodiscard]] Index reference_among(const char* function, const List<RowGroup>& groups, const SegmentOptions& options) {
  if (options.reference) return position_of(function, groups, *options.reference);
  const List<Index> order = heaviest_first(groups);
  const auto found = std::find_if(order.begin(), order.end(), [&](Index g) { return groups[g].is_ordinary(); });
  return found != order.end() ? *found : order[0];
}

LIMPID_DEFERRED
[[nodiscard]] Division divide(const Evaluation<>& evaluation, const Grouping& by, const SegmentOptions& options) {
  const std::optional<FeatureKey> key = by.feature();
  Division division{.by = key ? variable_of(evaluation, *key) : Group{.name = by.name()}};
  const auto [binning, bins] = binned(evaluation, by, division.by, options.bins);
  List<RowGroup> all(binning.size());
  for (Index bin = 0; bin < all.size(); ++bin) all[bin] = {.name = binning[bin].label, .holds = binning[bin].holds};
  for (Index row = 0; row < evaluation.rows(); ++row) {
    all[bins[row]].rows.push_back(row);
    all[bins[row]].weight += evaluation.weight(row);
  }
  std::erase_if(all, [](const RowGroup& group) { return group.rows.empty(); });

  RowGroup pool{.name = "other", .holds = Holds::other};
  const List<char> stays = staying_apart(all, options);
  for (Index g = 0; g < all.size(); ++g) {
    if (stays[g] != 0) {
      if (all[g].name == pool.name) pool.name = "(" + pool.name + ")";
      division.groups.push_back(std::move(all[g]));
      continue;
    }
    pool.rows.insert(pool.rows.end(), all[g].rows.begin(), all[g].rows.end());
    pool.weight += all[g].weight;
    pool.pooled += all[g].holds == Holds::other ? binning.levels() - evaluation::most_bins_of_a_kind : 1;
  }
  if (pool.rows.size() >= options.min_rows || division.groups.empty()) {
    division.groups.push_back(std::move(pool));
  } else {
    division.rows_left_out = pool.rows.size();
  }
  division.reference = reference_among(evaluation.function, division.groups, options);
  return division;
}

/// Returns whether the rows of each query are all in one group, or all left out.
LIMPID_DEFERRED
[[nodiscard]] bool keeps_queries_whole(const Evaluation<>& evaluation, const Division& division) {
  if (evaluation.queries.empty()) return true;
  List<Index> group_of_row(evaluation.rows(), -1);
  for (Index g = 0; g < division.groups.size(); ++g) {
    for (const Index row : division.groups[g].rows) group_of_row[row] = g;
  }
  const auto is_divided = [&](const math::Keyed& a, const math::Keyed& b) {
    return a.value == b.value && group_of_row[a.position] != group_of_row[b.position];
  };
  const List<math::Keyed> order = math::in_order(evaluation.queries);
  return std::adjacent_find(order.begin(), order.end(), is_divided) == order.end();
}

}  // namespace limpid::detail::segments

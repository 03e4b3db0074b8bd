#pragma once
#include <algorithm>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/keys.hpp>
#include <limpid/local/reasons.hpp>

// Reasons are SHAP values, added up and ranked. A *characteristic* is what can become a reason: all the players under
// one of the caller's codes, or a player that has none. Its *adversity* is its summed contribution, signed so that
// more is worse for the case.
namespace limpid {
namespace detail::reasons {

inline constexpr Index no_code = -1;

/// Contributions that cancel leave a rounding error. A sum counts as adverse only above this share of the total size
/// of the row's contributions, which is some thousands of times a double's precision.
inline constexpr double rounding_allowance = 1e-12;

struct Characteristic {
  Index code = no_code;    ///< Its position among the caller's codes.
  List<Index> features{};  ///< The columns of all its players.
  double contribution = 0;
  Index worst_player = 0;  ///< The position of its most adverse player, which decides the wording.
};

/// Returns the columns that a key stands for. A player answers to its name even if the schema does not know it, as for
/// summed groups and the tokens of a game.
LIMPID_DEFERRED
[[nodiscard]] List<Index> columns_of(const FeatureKey& key, const Players& players, Index columns) {
  const Schema schema = players.schema();
  if (key.is_name() && schema.find(key.name(), columns) < 0) {
    for (const Group& player : players) {
      if (player.name == key.name()) return players[players.position(key)].features;
    }
  }
  return find_columns("reasons", {key}, schema, columns);
}

/// Returns, for each player, the position of its code or `no_code`.
LIMPID_DEFERRED
[[nodiscard]] List<Index> codes_of_players(const Players& players, const List<ReasonCode>& codes, Index columns) {
  List<Index> code_of_column(columns, no_code);
  for (Index code = 0; code < codes.size(); ++code) {
    for (const FeatureKey& key : codes[code].features) {
      for (const Index column : columns_of(key, players, columns)) {
        Index& owner = code_of_column[checked_index("reasons", "feature", column, columns)];
        if (owner != no_code) fail("reasons", "feature ", column, " belongs to two codes");
        owner = code;
      }
    }
  }
  List<Index> code_of_player(players.size(), no_code);
  for (Index p = 0; p < players.size(); ++p) {
    for (const Index column : players[p].features) {
      const Index code = code_of_column[checked_index("reasons", "the result's feature", column, columns)];
      if (code == no_code) continue;
      if (code_of_player[p] != no_code && code_of_player[p] != code) {
        fail("reasons", "'", players[p].name, "' was explained as one, but its columns belong to two codes");
      }
      code_of_player[p] = code;
    }
  }
  return code_of_player;
}

/// Adds up the players' `values` by code, in the order of each characteristic's first player. `sign` turns a
/// contribution into an adversity.
LIMPID_DEFERRED
[[nodiscard]] List<Characteristic> sum_by_code(const Players& players, const List<double>& values, double sign,
                                               const List<ReasonCode>& codes, Index columns) {
  const List<Index> code_of_player = codes_of_players(players, codes, columns);
  List<Characteristic> sums;
  List<Index> position_of_code(codes.size(), -1);
  for (Index p = 0; p < players.size(); ++p) {
    const Index code = code_of_player[p];
    Index position = code == no_code ? -1 : position_of_code[code];
    if (position < 0) {
      position = sums.size();
      sums.push_back({.code = code, .worst_player = p});
      if (code != no_code) position_of_code[code] = position;
    }
    Characteristic& sum = sums[position];
    sum.contribution += values[p];
    for (const Index column : players[p].features) sum.features.push_back(column);
    if (sign * values[p] > sign * values[sum.worst_player]) sum.worst_player = p;
  }
  return sums;
}

/// Puts a characteristic into the caller's words. `row` is the one row of data that was explained.
LIMPID_DEFERRED
[[nodiscard]] Reason worded(const Characteristic& sum, const Players& players, const List<ReasonCode>& codes,
                            const DataView& row) {
  const Group& worst = players[sum.worst_player];
  const ReasonCode words = sum.code == no_code ? ReasonCode{.code = worst.name} : codes[sum.code];
  const auto has_no_value = [&](Index column) { return std::isnan(row(0, column)); };
  Reason reason{.code = words.code,
                .features = sum.features,
                .contribution = sum.contribution,
                .is_missing = std::all_of(worst.features.begin(), worst.features.end(), has_no_value)};
  if (reason.is_missing) {
    reason.text = words.missing_text.empty() ? concat(worst.name, " is missing") : words.missing_text;
  } else {
    reason.text = words.text.empty() ? worst.name : words.text;
  }
  return reason;
}

}  // namespace detail::reasons

LIMPID_ENTRY
Reasons reasons(const ShapValues& shap, Index row, const DataView& data, const ReasonOptions& options) {
  if (data.rows() != shap.rows()) {
    detail::fail("reasons", "the data has ", data.rows(), " rows but the SHAP values have ", shap.rows());
  }
  if (options.adverse == Direction::any) {
    detail::fail("reasons", "adverse must be Direction::rising or Direction::falling");
  }
  detail::require_at_least("reasons", "top", options.top, 1);
  detail::require_at_least("reasons", "near_tie", options.near_tie, 0);
  const bool is_higher_worse = options.adverse == Direction::rising;
  const double sign = is_higher_worse ? 1 : -1;

  List<double> values(shap.players.size());
  double noise = 0;
  for (Index p = 0; p < values.size(); ++p) {
    values[p] = shap.of_player(row, p, options.output);
    noise += detail::reasons::rounding_allowance * std::abs(values[p]);
  }
  const auto sums = detail::reasons::sum_by_code(shap.players, values, sign, options.codes, data.cols());
  List<double> adversities;
  for (const auto& sum : sums) adversities.push_back(sign * sum.contribution);
  List<Index> order = largest(adversities, sums.size());
  std::erase_if(order, [&](Index i) { return !(adversities[i] > noise); });

  Reasons result{.output = options.output, .about = shap.about, .players = shap.players};
  result.about.settings.emplace_back("adverse", is_higher_worse ? "higher" : "lower");
  for (Index rank = 0; rank < std::min(options.top, order.size()); ++rank) {
    Reason reason = detail::reasons::worded(sums[order[rank]], shap.players, options.codes, data.row(row));
    const bool has_next = rank + 1 < order.size();
    reason.nearly_ties = has_next && adversities[order[rank + 1]] >= (1 - options.near_tie) * adversities[order[rank]];
    result.reasons.push_back(std::move(reason));
  }
  return result;
}

LIMPID_ENTRY
std::optional<Reason> Reasons::reason(const FeatureKey& feature) const {
  const Index column = players[players.position(feature)].features[0];
  for (const Reason& listed : reasons) {
    if (std::find(listed.features.begin(), listed.features.end(), column) != listed.features.end()) return listed;
  }
  return std::nullopt;
}

}  // namespace limpid

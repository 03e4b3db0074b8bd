#pragma once
#include <algorithm>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/keys.hpp>
#include <limpid/detail/meaning/labels.hpp>
#include <limpid/detail/text/numbers.hpp>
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

/// A sampled sum counts as adverse only beyond this many standard errors. Among many rows with many features that the
/// model ignores, the usual 1.96 would soon be passed by chance; a normal error passes this once in 30,000 times.
inline constexpr double deciding_errors = 4;

/// Two reasons nearly tie if their difference is within this many of its standard errors.
inline constexpr double tying_errors = 1.96;

struct Characteristic {
  Index code = no_code;    ///< Its position among the caller's codes.
  List<Index> features{};  ///< The columns of all its players.
  double contribution = 0;
  double error = 0;        ///< The sum of its players' standard errors, which bounds its own.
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

[[nodiscard]] inline double sign_of(const Adverse& adverse) { return adverse.direction == Direction::rising ? 1 : -1; }

/// Adds up the players' contributions by code, in the order of each characteristic's first player. The sign of
/// `adverse` turns a contribution into an adversity.
LIMPID_DEFERRED
[[nodiscard]] List<Characteristic> sum_by_code(const ShapValues& shap, Index row, const Adverse& adverse,
                                               const List<ReasonCode>& codes, Index columns) {
  const Players& players = shap.players;
  const auto adversity = [&](Index p) { return sign_of(adverse) * shap.of_player(row, p, adverse.output); };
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
    sum.contribution += shap.of_player(row, p, adverse.output);
    sum.error += shap.error_of_player(row, p, adverse.output);
    for (const Index column : players[p].features) sum.features.push_back(column);
    if (adversity(p) > adversity(sum.worst_player)) sum.worst_player = p;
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
  if (worst.features.size() == 1) {
    reason.value_text = text::value_text(players.schema()[worst.features[0]], row(0, worst.features[0]));
  }
  if (reason.is_missing) {
    reason.text = words.missing_text.empty() ? concat(worst.name, " is missing") : words.missing_text;
  } else {
    reason.text = words.text.empty() ? worst.name : words.text;
  }
  return reason;
}

/// Returns the label of the class that gains as the output moves the adverse way, or "" if there is no one such class.
LIMPID_DEFERRED
[[nodiscard]] std::string adverse_label(const OutputRules& rules, const Adverse& adverse) {
  const OutputMeaning meaning = rules.meaning();
  std::string of_output = meaning.class_of(adverse.output, rules.outputs());
  if (adverse.direction == Direction::rising) return of_output;
  const bool has_one_other = meaning.classes.size() == 2 && (rules.outputs() == 1 || rules.are_rivals());
  return has_one_other ? meaning.classes[meaning.classes[0] == of_output ? 1 : 0] : "";
}

/// Returns what the reasons lead toward, in words, where that `is_assumed`.
LIMPID_DEFERRED
[[nodiscard]] std::string assumed_outcome(const OutputRules& rules, const Adverse& adverse) {
  if (const std::string label = adverse_label(rules, adverse); !label.empty()) return concat("class ", label);
  if (rules.outputs() > 1) return concat("a higher output ", adverse.output);
  return rules.meaning().task == Task::binary ? meaning::class_at(1) : "a higher output";
}

}  // namespace detail::reasons

LIMPID_ENTRY
Reasons reasons(const ShapValues& shap, Index row, const DataView& data, const ReasonOptions& options) {
  if (data.rows() != shap.rows()) {
    detail::fail("reasons", "the data has ", data.rows(), " rows but the SHAP values have ", shap.rows());
  }
  detail::require_at_least("reasons", "top", options.top, 1);
  detail::require_at_least("reasons", "near_tie", options.near_tie, 0);
  namespace engine = detail::reasons;
  const OutputRules rules(shap.about.meaning, shap.outputs(), "reasons");
  const Adverse adverse = rules.adverse(options.adverse_class, options.output, options.adverse);

  double rounding = 0;
  for (Index p = 0; p < shap.features(); ++p) {
    rounding += engine::rounding_allowance * std::abs(shap.of_player(row, p, adverse.output));
  }
  const auto sums = engine::sum_by_code(shap, row, adverse, options.codes, data.cols());
  List<double> adversities;
  for (const auto& sum : sums) adversities.push_back(engine::sign_of(adverse) * sum.contribution);
  List<Index> order = largest(adversities, sums.size());
  std::erase_if(order, [&](Index i) { return !(adversities[i] > rounding); });

  Reasons result{.output = adverse.output, .about = shap.about, .players = shap.players};
  result.about.settings.emplace_back("adverse", adverse.direction == Direction::rising ? "higher" : "lower");
  result.adverse_class = engine::adverse_label(rules, adverse);
  if (adverse.is_assumed) {
    result.assumed_adverse = engine::assumed_outcome(rules, adverse);
    result.about.settings.emplace_back("assumed to be adverse", result.assumed_adverse);
  }
  const auto nearly_tie = [&](Index one, Index next) {
    const double by_error = engine::tying_errors * std::hypot(sums[one].error, sums[next].error);
    return adversities[next] >= std::min((1 - options.near_tie) * adversities[one], adversities[one] - by_error);
  };
  for (Index rank = 0; rank < order.size() && result.reasons.size() < options.top; ++rank) {
    const Index i = order[rank];
    if (!(adversities[i] > engine::deciding_errors * sums[i].error)) {
      if (rank < options.top) ++result.undecided;
      continue;
    }
    Reason reason = engine::worded(sums[i], shap.players, options.codes, data.row(row));
    reason.nearly_ties = rank + 1 < order.size() && nearly_tie(i, order[rank + 1]);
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

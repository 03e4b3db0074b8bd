#pragma once
#include <limpid/detail/lime/surrogate.hpp>
#include <limpid/detail/lime/table_sampler.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/local/lime.hpp>

// Turns the coefficients of a table's terms into the entries of a result.
namespace limpid::detail::lime {

/// The reference of whatever is compared with the background's rows as they are.
inline constexpr const char* whole_background = "the background";

/// Returns what a regressor's contribution is measured against, such as "median 4.2, or 0 in 90%".
LIMPID_DEFERRED
[[nodiscard]] std::string reference_text(const Regressor& regressor) {
  if (regressor.treatment != Treatment::spread) return whole_background;
  constexpr int share_digits = 3;
  std::string words = concat("median ", text::rounded(regressor.contents.spread().median));
  for (const Choices& exit : regressor.exits) {
    const double value = exit.values[0];
    words += concat(", or ", regressor.contents.is_missing(value) ? "missing" : text::rounded(value), " in ",
                    text::rounded(100 * exit.share(), share_digits), '%');
  }
  return words;
}

LIMPID_DEFERRED
[[nodiscard]] LimeEntry entry_of(const Regressor& regressor, const Draws& draws, const Neighbourhood& samples,
                                 const Surrogate& surrogate) {
  LimeEntry entry;
  entry.feature = regressor.column;
  entry.state = regressor.state;
  entry.reference = reference_text(regressor);
  for (Index t = draws.first_term; t < draws.first_term + draws.terms; ++t) {
    const Term& term = samples.terms[t];
    const double effect = -surrogate.coefficients[t] * term.reference;
    entry.contribution += effect;
    if (!term.is_slope) entry.jump += effect;
  }
  // A state's slope is the mean effect over its exits.
  entry.slope =
      regressor.is_state() ? entry.contribution / regressor.leaving_share() : surrogate.coefficients[draws.first_term];
  entry.slope_per_unit = regressor.is_state() ? missing : entry.slope / regressor.sd;
  return entry;
}

/// Returns a group's entry from those of its columns. A group that is not one-hot has no single unit, so it counts as
/// the state of holding the case's values rather than the references.
LIMPID_DEFERRED
[[nodiscard]] LimeEntry entry_of_player(const Group& player, const List<LimeEntry>& by_column) {
  if (player.features.size() == 1) return by_column[player.features[0]];
  if (player.one_hot) {
    for (const Index j : player.features) {
      if (!by_column[j].state.empty()) return by_column[j];
    }
    return {};
  }
  LimeEntry entry;
  for (const Index j : player.features) entry.contribution += by_column[j].contribution;
  entry.slope = entry.contribution;
  entry.slope_per_unit = missing;
  entry.state = player.name;
  entry.reference = "those of its columns";
  return entry;
}

LIMPID_DEFERRED
void append_entry(const LimeEntry& entry, LimeResult& result) {
  result.slopes.push_back(entry.slope);
  result.slopes_per_unit.push_back(entry.slope_per_unit);
  result.states.push_back(entry.state);
  result.contributions.push_back(entry.contribution);
  result.jumps.push_back(entry.jump);
  result.references.push_back(entry.reference);
}

/// Fills in the lists of a result that has its players, from an entry for each column.
LIMPID_DEFERRED
void append_entries(const List<LimeEntry>& by_column, LimeResult& result) {
  const Schema schema = result.players.schema();
  for (const Group& player : result.players) {
    append_entry(entry_of_player(player, by_column), result);
    const bool is_plain_column = player.features.size() == 1 && player.name == schema.name(player.features[0]);
    if (is_plain_column) continue;
    for (const Index j : player.features) {
      LimeEntry& member = result.members.emplace_back(by_column[j]);
      member.feature = j;
      member.name = schema.name(j);
    }
  }
}

}  // namespace limpid::detail::lime

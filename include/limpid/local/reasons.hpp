#pragma once
#include <limpid/core/data_view.hpp>
#include <limpid/core/result.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/shap/summaries.hpp>

namespace limpid {

/// The caller's words for one characteristic.
struct ReasonCode {
  std::string code{};
  std::string text{};
  List<Index> features{};      ///< The columns that describe it. Their contributions are added before ranking.
  std::string missing_text{};  ///< In place of `text` when the value is missing. By default, it says which one is.
};

struct ReasonOptions {
  Index top = 4;
  Direction adverse = Direction::rising;  ///< Which way of the output is bad for the case: `rising` for a risk.
  List<ReasonCode> codes{};               ///< A feature without one goes by its name.
  double near_tie = 0.05;                 ///< Contributions within this share of each other nearly tie.
  Index output = 0;
};

struct Reason {
  std::string code{};
  std::string text{};
  List<Index> features{};
  double contribution = 0;
  bool is_missing = false;   ///< Its most adverse part has no value.
  bool nearly_ties = false;  ///< With the next one, listed or not. Exact ties go to the earlier feature.
};

struct Reasons {
  List<Reason> reasons{};  ///< Most adverse first. Fewer than were asked for if fewer are adverse.
  About about{};
  Players players{};
};

namespace detail::reasons {

/// For each of the result's features, the position of its code, or -1.
LIMPID_DEFERRED
[[nodiscard]] List<Index> codes_of_players(const ShapValues& shap, const List<ReasonCode>& codes, Index columns) {
  List<Index> code_of(columns, -1);
  for (Index c = 0; c < codes.size(); ++c) {
    for (const Index feature : codes[c].features) {
      if (std::exchange(code_of[checked_index("reasons", "feature", feature, columns)], c) >= 0) {
        fail("reasons", "feature ", feature, " belongs to two codes");
      }
    }
  }
  List<Index> of_players;
  for (const Group& player : shap.players) {
    Index& code = of_players.emplace_back(-1);
    for (const Index feature : player.features) {
      const Index own = code_of[checked_index("reasons", "the result's feature", feature, columns)];
      if (own >= 0 && code >= 0 && own != code) {
        fail("reasons", "'", player.name, "' was explained as one, but its columns belong to two codes");
      }
      code = std::max(code, own);
    }
  }
  return of_players;
}

}  // namespace detail::reasons

/// The main adverse reasons for row `row` of `shap`, which explains the same row of `data`. This ranks contributions;
/// whether that meets a law's demands is for the caller to establish.
LIMPID_DEFERRED
[[nodiscard]] Reasons reasons(const ShapValues& shap, Index row, DataView data, const ReasonOptions& options = {}) {
  if (data.rows() != shap.rows()) {
    detail::fail("reasons", "the data has ", data.rows(), " rows but the SHAP values have ", shap.rows());
  }
  if (options.adverse == Direction::any) {
    detail::fail("reasons", "adverse must be Direction::rising or Direction::falling");
  }
  detail::require_at_least("reasons", "top", options.top, 1);
  const double sign = options.adverse == Direction::rising ? 1 : -1;
  const List<Index> code_of = detail::reasons::codes_of_players(shap, options.codes, data.cols());
  const List<double> values = contributions(shap, row, options.output);

  List<Reason> all;
  List<Index> worst_parts;
  List<Index> place_of_code(options.codes.size(), -1);
  double noise = 0;
  for (Index p = 0; p < values.size(); ++p) {
    Index place = code_of[p] >= 0 ? place_of_code[code_of[p]] : -1;
    if (place < 0) {
      place = all.size();
      all.emplace_back();
      worst_parts.push_back(p);
    }
    if (code_of[p] >= 0) place_of_code[code_of[p]] = place;
    if (sign * values[p] > sign * values[worst_parts[place]]) worst_parts[place] = p;
    all[place].contribution += values[p];
    all[place].features.insert(all[place].features.end(), shap.players[p].features.begin(),
                               shap.players[p].features.end());
    noise += 1e-12 * std::abs(values[p]);
  }
  List<double> adverse;
  for (const Reason& reason : all) adverse.push_back(sign * reason.contribution);
  List<Index> order = largest(adverse, all.size());
  std::erase_if(order, [&](Index i) { return !(adverse[i] > noise); });

  Reasons result{.about = shap.about};
  for (Index rank = 0; rank < std::min(options.top, order.size()); ++rank) {
    Reason& reason = result.reasons.emplace_back(all[order[rank]]);
    const Index p = worst_parts[order[rank]];
    const Group& part = shap.players[p];
    const ReasonCode code = code_of[p] >= 0 ? options.codes[code_of[p]] : ReasonCode{part.name};
    reason.is_missing =
        std::all_of(part.features.begin(), part.features.end(), [&](Index j) { return std::isnan(data(row, j)); });
    reason.code = code.code;
    reason.text = !reason.is_missing          ? (code.text.empty() ? part.name : code.text)
                  : code.missing_text.empty() ? part.name + " is missing"
                                              : code.missing_text;
    reason.nearly_ties =
        rank + 1 < order.size() && adverse[order[rank + 1]] >= (1 - options.near_tie) * adverse[order[rank]];
  }
  result.about.settings.emplace_back("adverse", sign > 0 ? "higher" : "lower");
  return result;
}

}  // namespace limpid

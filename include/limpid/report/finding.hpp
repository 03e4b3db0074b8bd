#pragma once
#include <limpid/core/types.hpp>
#include <string>

namespace limpid {

/// What deserves a validator's look, from the gravest down.
enum class FindingKind {
  leak,              ///< One feature gives the outcome away, an identifier counts, or the fit is perfect.
  no_skill,          ///< The model does no better than a constant, or its cutoff puts every row on one side.
  broken_direction,  ///< The prediction goes against a feature's `monotone`.
  miscalibration,    ///< Predictions and outcomes differ on average.
  weak_segment,      ///< The model does clearly worse for a group, a class, or some values of a feature.
  drift,             ///< Inputs, predictions, contributions or quality differ in the later period.
  decision_gap,      ///< Groups get the decision at clearly different rates.
  sensitive,         ///< A feature that is marked `sensitive` moves the predictions.
  challenger,        ///< The other model does clearly better, or often decides otherwise.
  twins,             ///< Features say nearly the same, and so share their importance.
  unused,            ///< The model makes no use of some features.
};

/// One point on the first screen of a report.
struct Finding {
  FindingKind kind = FindingKind::unused;  ///< It decides how high in the list the finding stands.
  std::string text{};                      ///< One or two plain sentences, with the figures behind them.
  List<Index> features{};                  ///< The columns that it is about, if any.
  std::string evidence{};                  ///< The `id` of the element of the page that shows it.
};

}  // namespace limpid

#pragma once
#include <cmath>
#include <limpid/core/output_meaning.hpp>
#include <limpid/models/link.hpp>

namespace limpid::detail::trees {

/// Returns what the margin before `link` measures, given what the prediction after it does.
[[nodiscard]] inline OutputUnit margin_unit(const Link& link, OutputUnit prediction) {
  const bool mixes_units = link.kind == LinkKind::expectiles || link.kind == LinkKind::mean_and_variance;
  if (mixes_units) return OutputUnit::unknown;
  if (link == Link{LinkKind::sigmoid}) return OutputUnit::log_odds;
  if (link == Link{LinkKind::exp} && prediction != OutputUnit::score) return OutputUnit::log_target;
  if (link == Link{LinkKind::sorted}) return prediction;
  return OutputUnit::score;
}

/// Returns the margin above which the link passes `prediction`, or nothing if there is no single such margin.
[[nodiscard]] inline std::optional<double> margin_at(const Link& link, double prediction) {
  double scaled = missing;
  switch (link.kind) {
    case LinkKind::identity: scaled = prediction; break;
    case LinkKind::sigmoid: scaled = std::log(prediction / (1 - prediction)); break;
    case LinkKind::exp: scaled = std::log(prediction); break;
    case LinkKind::negative_exp: scaled = std::log(-prediction); break;
    case LinkKind::softplus: scaled = prediction + std::log(-std::expm1(-prediction)); break;
    case LinkKind::signed_square: scaled = std::copysign(std::sqrt(std::abs(prediction)), prediction); break;
    case LinkKind::step: scaled = prediction >= 0 && prediction < 1 ? 0 : missing; break;
    case LinkKind::softmax:
    case LinkKind::sorted:
    case LinkKind::expectiles:
    case LinkKind::mean_and_variance: break;
  }
  const bool rises = link.kind == LinkKind::negative_exp ? link.scale < 0 : link.scale > 0;
  return rises && std::isfinite(scaled) ? std::optional(scaled / link.scale) : std::nullopt;
}

/// Returns what the margins before `link` mean, given what the predictions after it do.
[[nodiscard]] inline OutputMeaning margin_meaning(const Link& link, OutputMeaning meaning) {
  if (link.is_identity()) return meaning;
  // Log-odds part at 0 by themselves, but a scaled sigmoid's margin is a bare score, which must state its cutoff.
  const bool asks_yes_or_no = meaning.task == Task::binary || meaning.task == Task::multilabel;
  if (!meaning.cutoff && asks_yes_or_no && meaning.unit == OutputUnit::probability) meaning.cutoff = 0.5;
  if (meaning.cutoff) meaning.cutoff = margin_at(link, *meaning.cutoff);
  meaning.unit = margin_unit(link, meaning.unit);
  if (meaning.unit == OutputUnit::log_odds && meaning.cutoff == 0) meaning.cutoff.reset();
  return meaning;
}

}  // namespace limpid::detail::trees

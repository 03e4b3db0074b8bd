#pragma once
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

}  // namespace limpid::detail::trees

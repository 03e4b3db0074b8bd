#pragma once
#include <cmath>
#include <limpid/core/output_meaning.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/models/link.hpp>

namespace limpid::detail::trees {

/// Returns whether the link is just this function, as its own or as its one step.
[[nodiscard]] inline bool is_just(const Link& link, LinkKind kind, MapKind as_map) {
  if (link.steps.empty()) return link.kind == kind && link.scale == 1;
  if (link.kind != LinkKind::identity || link.scale != 1 || link.steps.size() != 1) return false;
  const OutputStep& step = link.steps[0];
  return step.balance == Balance::none && step.maps.size() == 1 && step.maps[0].size() == 1 &&
         step.maps[0][0].kind == as_map;
}

/// Returns what the margin before `link` measures, given what the prediction after it does.
[[nodiscard]] inline OutputUnit margin_unit(const Link& link, OutputUnit prediction) {
  const bool mixes_units = link.kind == LinkKind::expectiles || link.kind == LinkKind::mean_and_variance;
  if (mixes_units) return OutputUnit::unknown;
  if (is_just(link, LinkKind::sigmoid, MapKind::sigmoid)) return OutputUnit::log_odds;
  if (is_just(link, LinkKind::exp, MapKind::exp) && prediction != OutputUnit::score) return OutputUnit::log_target;
  if (link.kind == LinkKind::sorted && link.scale == 1 && link.steps.empty()) return prediction;
  return OutputUnit::score;
}

/// Returns the last margin before a link that goes one way passes `prediction`, or nothing if it never does. Where it
/// is flat at `prediction`, the flat part lies on the side of the lower predictions, as a case at a cutoff does.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> margin_by_bisection(const Link& link, double prediction) {
  const auto at = [&](double margin) {
    link.apply(&margin, 1);
    return margin;
  };
  const double largest = std::numeric_limits<double>::max();
  const bool starts_above = at(-largest) > prediction;
  const auto is_before = [&](double margin) { return (at(margin) > prediction) == starts_above; };
  if (is_before(largest)) return std::nullopt;
  const double last = math::last_where(-largest, largest, is_before);
  const bool is_edge_of_domain = std::isnan(at(last)) || std::isnan(at(std::nextafter(last, infinity)));
  return is_edge_of_domain ? std::nullopt : std::optional(last);
}

/// Returns the margin at which a link that goes one way passes `prediction`, or nothing if the outputs share no such
/// margin.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> margin_at(const Link& link, double prediction) {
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
    case LinkKind::mean_and_variance: return std::nullopt;
  }
  if (link.steps.empty()) {
    return link.scale != 0 && std::isfinite(scaled) ? std::optional(scaled / link.scale) : std::nullopt;
  }
  if (is_just(link, LinkKind::sigmoid, MapKind::sigmoid)) return margin_at({LinkKind::sigmoid}, prediction);
  for (const OutputStep& step : link.steps) {
    if (step.maps.size() > 1 || step.balance != Balance::none) return std::nullopt;
  }
  return margin_by_bisection(link, prediction);
}

/// Returns whether the margin is about the first of two classes, since the prediction for the second falls as it rises.
LIMPID_DEFERRED
[[nodiscard]] bool swaps_classes(const Link& link, const OutputMeaning& meaning) {
  const bool has_two =
      meaning.task == Task::binary || (meaning.classes.size() == 2 && meaning.task != Task::multilabel);
  return has_two && outputs::direction_of(link) == Direction::falling;
}

/// Returns the margin that stands for the predictions' cutoff, if they have one and a case gets its class above it.
LIMPID_DEFERRED
[[nodiscard]] std::optional<double> margin_cutoff(const Link& link, const OutputMeaning& meaning) {
  const bool keeps_sides = outputs::direction_of(link) == Direction::rising || swaps_classes(link, meaning);
  return meaning.cutoff && keeps_sides ? margin_at(link, *meaning.cutoff) : std::nullopt;
}

/// Returns what the margins before `link` mean, given what the predictions after it do.
LIMPID_DEFERRED
[[nodiscard]] OutputMeaning margin_meaning(const Link& link, OutputMeaning meaning) {
  if (link.is_identity()) return meaning;
  // Log-odds part at 0 by themselves, but a scaled sigmoid's margin is a bare score, which must state its cutoff.
  const bool asks_yes_or_no = meaning.task == Task::binary || meaning.task == Task::multilabel;
  if (!meaning.cutoff && asks_yes_or_no && meaning.unit == OutputUnit::probability) meaning.cutoff = 0.5;
  meaning.cutoff = margin_cutoff(link, meaning);
  if (swaps_classes(link, meaning)) {
    if (meaning.classes.empty()) meaning.classes = {"0", "1"};
    std::swap(meaning.classes[0], meaning.classes[1]);
  } else if (outputs::direction_of(link) != Direction::rising) {
    // A higher margin then speaks neither for a class, nor for a rank or a risk.
    meaning = {.task = meaning.task == Task::regression ? Task::regression : Task::unknown, .unit = meaning.unit};
  }
  meaning.unit = margin_unit(link, meaning.unit);
  if (meaning.unit == OutputUnit::log_odds && meaning.cutoff == 0) meaning.cutoff.reset();
  return meaning;
}

}  // namespace limpid::detail::trees

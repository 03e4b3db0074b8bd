#pragma once
#include <limpid/detail/boxes/link_shape.hpp>
#include <limpid/detail/counterfactual/target.hpp>

namespace limpid::detail::counterfactual {

/// Returns the values of the one output that meet a cutoff or a range, if any do.
LIMPID_DEFERRED
[[nodiscard]] std::optional<Range> outputs_that_meet(const Target& target) {
  List<double> outputs(target.decision().outputs, 0.0);
  const auto verdict_at = [&](double value) {
    outputs[target.decision().output] = value;
    return target.judge(outputs.data());
  };
  const auto is_past_near_edge = [&](double value) {
    const Verdict verdict = verdict_at(value);
    return verdict.meets_target || verdict.overshoots();
  };
  const auto is_before_far_edge = [&](double value) { return !verdict_at(value).overshoots(); };
  constexpr double largest = std::numeric_limits<double>::max();
  const bool must_fall = is_past_near_edge(-largest);
  return must_fall ? boxes::interval_where({-largest, largest}, is_before_far_edge, is_past_near_edge)
                   : boxes::interval_where({-largest, largest}, is_past_near_edge, is_before_far_edge);
}

/// Returns what the sums of every row that meets the target must meet, or nothing if the link does not tell.
LIMPID_DEFERRED
[[nodiscard]] std::optional<boxes::Alternatives> sums_that_meet(const Target& target, const boxes::LinkShape<>& link) {
  const cases::Decision& decision = target.decision();
  if (!decision.is_by_largest()) {
    const std::optional<Range> outputs = outputs_that_meet(target);
    return outputs ? link.within(decision.output, *outputs) : boxes::Alternatives{};
  }
  // A wanted class must beat all the others. If any class will do, it is enough that one beats the case's own.
  const std::optional<Index> wanted = target.wanted_class();
  boxes::Alternatives alternatives(wanted ? 1 : 0);
  for (Index k = 0; k < decision.classes(); ++k) {
    if (k == wanted.value_or(target.own_class())) continue;
    const std::optional<boxes::Inequality> lead =
        wanted ? link.ahead_of(*wanted, k, target.margin()) : link.ahead_of(k, target.own_class(), target.margin());
    if (!lead) return std::nullopt;
    if (!wanted) alternatives.emplace_back();
    alternatives.back().push_back(*lead);
  }
  return alternatives;
}

}  // namespace limpid::detail::counterfactual

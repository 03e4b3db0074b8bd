#pragma once
#include <limpid/detail/findings/challenger.hpp>
#include <limpid/detail/findings/features.hpp>
#include <limpid/detail/findings/performance.hpp>
#include <limpid/detail/findings/periods.hpp>
#include <limpid/detail/findings/segments.hpp>
#include <limpid/detail/findings/usage.hpp>

// All findings of a report. drivers.hpp says what this folder does.
namespace limpid {

LIMPID_ENTRY
List<Finding> ValidationReport::findings() const {
  namespace findings = detail::findings;
  List<Finding> all;
  const auto add = [&](const List<Finding>& some) { all.insert(all.end(), some.begin(), some.end()); };
  if (performance) add(findings::of_performance(*performance));
  add(findings::of_segments(segments));
  add(findings::of_profiles(profiles));
  const auto is_leak = [](const Finding& finding) { return finding.kind == FindingKind::leak; };
  if (performance && std::none_of(all.begin(), all.end(), is_leak)) add(findings::of_perfect_fit(*performance));
  add(findings::of_directions(directions));
  if (periods) add(findings::of_periods(*periods));
  if (challenger) add(findings::of_challenger(*challenger));
  if (correlations) add(findings::of_twins(*correlations, correlation_threshold, schema));
  const List<findings::FeatureFacts> ranked = findings::ranked_features(*this);
  add(findings::of_identifiers(ranked));
  add(findings::of_sensitive(ranked));
  add(findings::of_unused(ranked));
  detail::math::sort_by(all, [](const Finding& finding) { return static_cast<double>(finding.kind); });
  return all;
}

}  // namespace limpid

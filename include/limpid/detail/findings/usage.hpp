#pragma once
#include <limpid/detail/findings/drivers.hpp>
#include <limpid/detail/html/markup.hpp>

// Findings about which features the model uses. drivers.hpp says what this folder does.
namespace limpid::detail::findings {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_unused(const List<FeatureFacts>& ranked) {
  Finding finding{.kind = FindingKind::unused, .evidence = "features"};
  List<std::string> names;
  for (const FeatureFacts& facts : ranked) {
    if (!facts.is_unused) continue;
    names.push_back(facts.variable.name);
    finding.features.push_back(facts.column());
  }
  if (names.empty()) return {};
  if (names.size() == 1) {
    finding.text = concat("The model makes no use of ", names[0], '.');
    finding.evidence = html::feature_id(finding.features[0]);
  } else {
    finding.text = concat("The model makes no use of ", names.size(), " of its ", ranked.size(),
                          " features: ", results::some_of(names), '.');
  }
  return {finding};
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_sensitive(const List<FeatureFacts>& ranked) {
  List<Finding> found;
  for (Index rank = 0; rank < ranked.size(); ++rank) {
    const FeatureFacts& facts = ranked[rank];
    if (!facts.is_sensitive || facts.is_unused || !(facts.contribution > 0)) continue;
    found.push_back(
        {.kind = FindingKind::sensitive,
         .text = concat(facts.variable.name, " is marked sensitive, and the model uses it: it ranks ", rank + 1, " of ",
                        ranked.size(), ", with ", results::percent(facts.share), " of all contributions."),
         .features = {facts.column()},
         .evidence = html::feature_id(facts.column())});
  }
  return found;
}

}  // namespace limpid::detail::findings

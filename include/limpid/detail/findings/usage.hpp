#pragma once
#include <limpid/detail/findings/drivers.hpp>
#include <limpid/detail/html/markup.hpp>

// Findings about which features the model uses. drivers.hpp says what this folder does.
namespace limpid::detail::findings {

/// Returns the sentence that the model does not use `what`. Rows that were tried cannot rule out a use in others.
[[nodiscard]] inline std::string unused_sentence(std::string_view what, bool is_idle) {
  return concat(is_idle ? "No prediction that was tried changed with " : "The model makes no use of ", what, '.');
}

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_unused(const List<FeatureFacts>& ranked) {
  List<Finding> found;
  for (const bool is_idle : {false, true}) {
    Finding finding{.kind = FindingKind::unused};
    List<std::string> names;
    for (const FeatureFacts& facts : ranked) {
      if (!facts.is_unused || facts.is_idle != is_idle) continue;
      names.push_back(facts.variable.name);
      finding.features.push_back(facts.column());
    }
    if (names.empty()) continue;
    const bool is_one = names.size() == 1;
    finding.text = unused_sentence(
        is_one ? names[0] : concat(names.size(), " of the ", ranked.size(), " features: ", results::some_of(names)),
        is_idle);
    finding.evidence = is_one ? html::feature_id(finding.features[0]) : "features";
    found.push_back(std::move(finding));
  }
  return found;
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

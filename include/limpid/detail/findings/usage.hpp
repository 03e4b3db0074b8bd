#pragma once
#include <cctype>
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
    const std::string several = names.size() == ranked.size() ? concat("any of the ", names.size(), " features")
                                                              : concat(names.size(), " of the ", ranked.size(),
                                                                       " features: ", results::some_of(names));
    finding.text = unused_sentence(is_one ? names[0] : several, is_idle);
    finding.evidence = is_one ? html::feature_id(finding.features[0]) : "features";
    found.push_back(std::move(finding));
  }
  return found;
}

/// Returns whether a name is one that keys and row numbers are given, by people or by pandas and R.
[[nodiscard]] inline bool is_name_of_identifier(std::string_view name) {
  const bool ends_in_id = name.ends_with("_id") || name.ends_with(".id") || name.ends_with(" id") ||
                          name.ends_with("Id") || name.ends_with("_ID") || name.ends_with(" ID");
  const bool ends_in_capitals =
      name.size() > 2 && name.ends_with("ID") && std::islower(static_cast<unsigned char>(name[name.size() - 3])) != 0;
  return ends_in_id || ends_in_capitals || name == "id" || name == "ID" || name == "rownames" || name == "Unnamed: 0" ||
         name == "Unnamed:_0";
}

/// Names the features that seem to be identifiers, and whose size as numbers moves the predictions.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] List<Finding> of_identifiers(const List<FeatureFacts>& ranked) {
  constexpr double least_share = 0.01;
  Finding finding{.kind = FindingKind::leak};
  List<std::string> names;
  double share = 0;
  for (const FeatureFacts& facts : ranked) {
    if (facts.profile == nullptr || facts.profile->holds != "whole number" || !facts.group.empty()) continue;
    if (!(facts.share >= least_share) || !is_name_of_identifier(facts.variable.name)) continue;
    names.push_back(facts.variable.name);
    finding.features.push_back(facts.column());
    share += facts.share;
  }
  if (names.empty()) return {};
  finding.text = concat(results::some_of(names),
                        names.size() == 1 ? " is named like an identifier, but the model reads it as an amount"
                                          : " are named like identifiers, but the model reads them as amounts",
                        ", with ", results::percent(share), " of all contributions. Will new rows be numbered alike?");
  finding.evidence = html::feature_id(finding.features[0]);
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

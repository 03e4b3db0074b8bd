#pragma once
#include <limpid/detail/results/profiles.hpp>

namespace limpid::detail::html {

/// Returns one sentence of plain text on what a feature holds: "Whole numbers from 18 to 68, with half of them from 28
/// to 45; 2.1% of the rows are missing."
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string profile_summary(const FeatureProfile& profile) {
  constexpr std::array<Index, 2> quartiles{2, 4};  // Positions among the quantiles.
  const ProfileBin* commonest = nullptr;
  bool has_ranges = false;
  for (const ProfileBin& bin : profile.bins) {
    has_ranges = has_ranges || bin.kind == BinKind::range;
    if (bin.kind == BinKind::value && (commonest == nullptr || bin.share > commonest->share)) commonest = &bin;
  }
  const List<double>& quantiles = profile.quantiles;
  const auto from_to = [&](Index first, Index last) {
    const int digits = text::digits_to_tell(quantiles[first], quantiles[last]);
    return concat("from ", text::rounded(quantiles[first], digits), " to ", text::rounded(quantiles[last], digits));
  };

  if (profile.holds == "empty") return "It is missing in every row.";
  std::string sentence = profile.holds;
  if (profile.holds == "constant") {
    sentence = concat("Its only value is ", profile.bins[0].label);
    commonest = nullptr;
  } else if (profile.holds == "flag") {
    sentence = "A flag";
  } else if (!quantiles.empty()) {
    sentence = concat(profile.holds == "number" ? "Numbers " : "Whole numbers ", from_to(0, quantiles.size() - 1));
    if (has_ranges && commonest == nullptr) sentence += ", with the middle half " + from_to(quartiles[0], quartiles[1]);
  }
  if (commonest != nullptr) {
    sentence += concat("; the commonest value is ", commonest->label, " (", study::percent(commonest->share), ')');
  }
  for (const ProfileBin& bin : profile.bins) {
    if (bin.kind != BinKind::apart) continue;
    sentence += concat("; ", bin.label, " lies apart from the rest (", study::percent(bin.share), ')');
  }
  if (profile.missing_share == 0) return sentence + "; it is never missing.";
  return concat(sentence, "; it is missing in ", study::percent(profile.missing_share), " of the rows.");
}

}  // namespace limpid::detail::html

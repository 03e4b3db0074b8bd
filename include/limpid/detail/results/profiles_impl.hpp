#pragma once
#include <limpid/detail/html/profile_summary.hpp>
#include <limpid/detail/results/sheet.hpp>
#include <limpid/report/profile_results.hpp>

// A feature's profile, as a table and as JSON.
namespace limpid::detail::results {

inline constexpr text::Spellings<BinKind, 5> bin_kind_names{{"range", "value", "apart", "other", "gaps"}};

/// Opens an object, and writes the members that bins and misfits share.
LIMPID_DEFERRED
JsonWriter& open_profile_rows(JsonWriter& json, const ProfileRows& part) {
  json.open('{').member("label", part.label).member("rows", part.rows).member("share", part.share);
  write_interval(json.member("prediction", part.prediction).key("outcome"), part.outcome);
  return json;
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
Presentation ResultTraits<FeatureProfile>::present(const FeatureProfile& result) {
  using namespace detail::results;
  Sheet sheet{.header = {"feature", "bin", "rows", "share", "prediction", "outcome", "lower", "upper"}};
  for (const ProfileBin& bin : result.bins) {
    sheet.rows.push_back({name_of(result), bin.label, bin.rows, Cell(bin.share, detail::study::percent(bin.share)),
                          bin.prediction, bin.outcome.value, bin.outcome.lower, bin.outcome.upper});
  }
  std::string summary = detail::html::profile_summary(result);
  if (!std::isnan(result.alone)) summary += detail::concat(" Alone it has ", alone_text(result), '.');
  return {.title = caption(result.about, result.output), .summary = printable(summary), .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<FeatureProfile>::write_json(JsonWriter& json, const FeatureProfile& result) {
  using namespace detail::results;
  json.member("feature", name_of(result));
  json.member("columns", result.players.empty() ? List<Index>() : result.players[0].features);
  json.member("output", result.output).member("holds", result.holds).member("missing_share", result.missing_share);
  json.member("quantiles", result.quantiles);
  const ProfileHistogram& histogram = result.histogram;
  json.key("histogram").open('{').member("start", histogram.start).member("width", histogram.width);
  json.member("shares", histogram.shares).member("below", histogram.below).member("above", histogram.above).close('}');
  json.key("bins").list(result.bins, [&](const ProfileBin& bin) {
    open_profile_rows(json, bin).member("kind", bin_kind_names(bin.kind));
    json.member("lower", bin.lower).member("upper", bin.upper).member("middle", bin.middle).close('}');
  });
  json.member("is_comparable", result.is_comparable).member("alone", result.alone);
  json.member("alone_metric", result.alone_metric).member("alone_rows", result.alone_rows);
  if (const std::optional<Giveaway>& found = result.giveaway) {
    json.key("giveaway").open('{').member("label", found->label).member("class_label", found->class_label);
    json.member("rows", found->rows).member("purity", found->purity).member("coverage", found->coverage);
    json.member("base_rate", found->base_rate).member("is_of_gaps", found->is_of_gaps).close('}');
  }
  if (result.misfit)
    open_profile_rows(json.key("misfit"), *result.misfit).member("rank", result.misfit->rank).close('}');
}

}  // namespace limpid

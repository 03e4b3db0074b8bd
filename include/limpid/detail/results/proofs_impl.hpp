#pragma once
#include <limpid/detail/results/sheet.hpp>
#include <limpid/report/proof_results.hpp>

// The results of proofs, as tables and JSON.
namespace limpid::detail::results {

inline constexpr text::Spellings<ProofStatus, 3> proof_status_names{{"holds", "fails", "unknown"}};

/// Returns a value of a witness. A number is not rounded, since that could take it across a split.
[[nodiscard]] inline Cell witness_cell(const Feature& feature, double value) {
  const bool is_number = feature.labels.empty() && std::isfinite(value);
  return is_number ? Cell(value, concat(value)) : value_cell(feature, value);
}

/// Returns the two rows side by side, under these headings. The table of an empty witness has no lines.
LIMPID_DEFERRED
[[nodiscard]] Sheet witness_sheet(const Matrix& witness, const Players& players, std::string first,
                                  std::string second) {
  Sheet sheet{.header = {"feature", std::move(first), std::move(second)}, .csv_header = {"feature", "first", "second"}};
  if (witness.rows() == 0) return sheet;
  const Schema schema = players.schema();
  for (const bool lists_shared_values : {false, true}) {
    for (Index j = 0; j < witness.cols(); ++j) {
      if (is_same_value(witness(0, j), witness(1, j)) != lists_shared_values) continue;
      sheet.rows.push_back(
          {schema.name(j), witness_cell(schema[j], witness(0, j)), witness_cell(schema[j], witness(1, j))});
    }
  }
  return sheet;
}

/// Writes the key "features". Every column of a proof's model belongs to one of its players.
LIMPID_DEFERRED
void write_column_names(JsonWriter& json, const Players& players) {
  Index columns = 0;
  for (const Group& player : players) columns += player.features.size();
  const Schema schema = players.schema();
  json.key("features").counted_list(columns, [&](Index j) { json.value(schema.name(j)); });
}

LIMPID_DEFERRED
void write_witness(JsonWriter& json, const Matrix& witness, const Players& players) {
  write_column_names(json, players);
  json.key("witness").counted_list(witness.rows(), [&](Index row) { json.value(row_of(witness, row)); });
}

LIMPID_DEFERRED
void write_range(JsonWriter& json, std::string_view key, const Range& range) {
  json.key(key).open('{').member("lower", range.lower).member("upper", range.upper).close('}');
}

/// Returns the sentence of a result whose numbers may be only bounds, and says why they are.
[[nodiscard]] inline std::string with_openness(const std::string& sentence, bool is_exact) {
  return is_exact ? sentence : sentence + " More effort may narrow that.";
}

}  // namespace limpid::detail::results

namespace limpid {

LIMPID_ENTRY
Presentation ResultTraits<Monotonicity>::present(const Monotonicity& result) {
  using namespace detail::results;
  constexpr detail::text::Spellings<ProofStatus, 3> verdicts{{"It holds.", "It FAILS.", "It is UNKNOWN."}};
  return {.title = caption(result.about, result.output),
          .summary = detail::concat(verdicts(result.status), ' ', result.sentence()),
          .sheet = witness_sheet(result.witness, result.players, "from", "to")};
}

LIMPID_ENTRY
void ResultTraits<Monotonicity>::write_json(JsonWriter& json, const Monotonicity& result) {
  using namespace detail::results;
  json.member("status", proof_status_names(result.status));
  json.member("feature", result.players.schema().name(result.feature)).member("column", result.feature);
  json.member("direction", result.direction == Direction::falling ? "falling" : "rising");
  json.member("output", result.output);
  write_witness(json, result.witness, result.players);
  json.member("predictions", result.predictions);
  json.member("sentence", result.sentence());
}

LIMPID_ENTRY
Presentation ResultTraits<OutputRange>::present(const OutputRange& result) {
  using namespace detail::results;
  return {.title = caption(result.about, result.output),
          .summary = with_openness(result.sentence(), result.is_exact),
          .sheet = witness_sheet(result.witness, result.players, "at the least", "at the greatest")};
}

LIMPID_ENTRY
void ResultTraits<OutputRange>::write_json(JsonWriter& json, const OutputRange& result) {
  using namespace detail::results;
  write_range(json, "reached", result.reached);
  write_range(json, "bounds", result.bounds);
  json.member("is_exact", result.is_exact).member("output", result.output);
  write_witness(json, result.witness, result.players);
  json.member("sentence", result.sentence());
}

LIMPID_ENTRY
Presentation ResultTraits<LargestEffect>::present(const LargestEffect& result) {
  using namespace detail::results;
  return {.title = caption(result.about, result.output),
          .summary = with_openness(result.sentence(), result.is_exact),
          .sheet = witness_sheet(result.witness, result.players, "from", "to")};
}

LIMPID_ENTRY
void ResultTraits<LargestEffect>::write_json(JsonWriter& json, const LargestEffect& result) {
  json.member("effect", result.effect).member("upper_bound", result.upper_bound).member("is_exact", result.is_exact);
  json.member("moved", result.features).member("output", result.output);
  detail::results::write_witness(json, result.witness, result.players);
  json.member("predictions", result.predictions);
  json.member("sentence", result.sentence());
}

LIMPID_ENTRY
Presentation ResultTraits<SufficientReason>::present(const SufficientReason& result) {
  Sheet sheet{.header = {"premise", "needed"}};
  for (const Premise& premise : result.premises) {
    sheet.rows.push_back({premise.text, premise.witness.size() > 0 ? "yes" : "unknown"});
  }
  const char* const doubt = result.is_minimal ? "" : " More effort may show that some premises are not needed.";
  return {
      .title = detail::results::caption(result.about), .summary = result.sentence() + doubt, .sheet = std::move(sheet)};
}

LIMPID_ENTRY
void ResultTraits<SufficientReason>::write_json(JsonWriter& json, const SufficientReason& result) {
  json.key("premises").list(result.premises, [&](const Premise& premise) {
    json.open('{').member("feature", premise.feature);
    json.member("name", result.players[result.players.holding(premise.feature)].name).member("text", premise.text);
    json.member("witness", Row(premise.witness.data(), static_cast<std::size_t>(premise.witness.size()))).close('}');
  });
  json.member("is_minimal", result.is_minimal).member("class", result.predicted_class);
  if (!result.class_label.empty()) json.member("class_label", result.class_label);
  json.member("prediction", result.prediction);
  detail::results::write_column_names(json, result.players);
  json.member("sentence", result.sentence());
}

}  // namespace limpid

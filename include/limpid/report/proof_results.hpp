#pragma once
#include <limpid/proofs/largest_effect.hpp>
#include <limpid/proofs/monotone.hpp>
#include <limpid/proofs/output_range.hpp>
#include <limpid/proofs/sufficient_reason.hpp>
#include <limpid/report/result_traits.hpp>

// What the result of each proof prints and saves, beside its `about`.
//
// The table of a witness has a line for each column, with those that differ first and every number in full. In CSV its
// header is `feature`, `first` and `second`. In JSON, `witness[2][feature]` has categories as codes and null for a
// missing value, and `features` has the names of its columns.
namespace limpid {

/// The table is the witness. JSON has `status`, the `feature`'s name and its `column`, `direction`, `output`,
/// `features`, `sentence`, and `witness` and `predictions[2]`, which are empty unless the status is "fails".
template <>
struct ResultTraits<Monotonicity> {
  static constexpr std::string_view type = "monotonicity";
  LIMPID_ENTRY
  static Presentation present(const Monotonicity& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const Monotonicity& result);
};

/// The table is the witness. JSON has `reached` and `bounds`, each with `lower` and `upper`, and `is_exact`, `output`,
/// `features`, `witness` and `sentence`.
template <>
struct ResultTraits<OutputRange> {
  static constexpr std::string_view type = "output_range";
  LIMPID_ENTRY
  static Presentation present(const OutputRange& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const OutputRange& result);
};

/// The table is the witness. JSON has `effect`, `upper_bound`, `is_exact`, the columns that may differ as `moved`,
/// `output`, `features`, `witness`, `predictions[2]` and `sentence`.
template <>
struct ResultTraits<LargestEffect> {
  static constexpr std::string_view type = "largest_effect";
  LIMPID_ENTRY
  static Presentation present(const LargestEffect& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const LargestEffect& result);
};

/// The table lists the premises. JSON has `premises`, each with `feature`, `name`, `text` and a `witness[feature]` that
/// may be empty, and `is_minimal`, `class`, its `class_label` if the model names it, `prediction[output]`, `features`
/// and `sentence`.
template <>
struct ResultTraits<SufficientReason> {
  static constexpr std::string_view type = "sufficient_reason";
  LIMPID_ENTRY
  static Presentation present(const SufficientReason& result);
  LIMPID_ENTRY
  static void write_json(JsonWriter& json, const SufficientReason& result);
};

}  // namespace limpid

#ifndef LIMPID_COMPILED
#include <limpid/detail/results/proofs_impl.hpp>
#endif

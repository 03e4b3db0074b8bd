#pragma once
#include <limpid/detail/keys.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/proofs/box.hpp>
#include <utility>

// A box in words. A result holds them, so that nobody takes a saved proof for more than it is.
namespace limpid::detail::proofs {

/// Returns "age from 18 to 65 or missing", "age at least 18" or "home rent or owner".
LIMPID_DEFERRED
[[nodiscard]] std::string limit_text(const Limit& limit, const Schema& schema, Index j) {
  List<std::string> values = limit.labels;
  for (const double value : limit.values) values.push_back(text::value_text(schema[j], value));
  std::string words = schema.name(j);
  for (Index i = 0; i < values.size(); ++i) words += concat(i > 0 ? " or " : " ", values[i]);
  if (limit.lower && limit.upper) {
    words += concat(" from ", *limit.lower, " to ", *limit.upper);
  } else if (limit.lower || limit.upper) {
    words += limit.lower ? concat(" at least ", *limit.lower) : concat(" at most ", *limit.upper);
  } else if (values.empty()) {
    return words + (limit.may_be_missing ? " free" : " not missing");
  }
  return limit.may_be_missing ? words + " or missing" : words;
}

/// Returns "all rows", "within 2% of a row" or "a table's ranges, with age at least 18". The box must fit the schema.
LIMPID_DEFERRED
[[nodiscard]] std::string box_text(const Box& box, const Schema& schema, Index features) {
  const bool is_around_row = !box.centre().empty();
  const bool is_of_table = !is_around_row && box.columns() > 0;
  std::string words = is_of_table ? "a table's ranges" : "all rows";
  if (is_around_row) words = concat("within ", text::rounded(100 * box.share()), "% of a row");

  // A table's own limits come first, one for each column. Of two limits for a feature, the later holds.
  const List<Limit> limits = box.limits();
  List<const Limit*> added(features, nullptr);
  for (Index i = is_of_table ? box.columns() : 0; i < limits.size(); ++i) {
    added[find_column("Box", limits[i].feature, schema, features)] = &limits[i];
  }
  const char* joint = box.columns() > 0 ? ", with " : " with ";
  for (Index j = 0; j < features; ++j) {
    if (added[j] != nullptr) words += std::exchange(joint, ", ") + limit_text(*added[j], schema, j);
  }

  bool has_bounds = false;
  bool has_steps = false;
  for (const Feature& feature : schema.features()) {
    if (feature.kind == Kind::categorical) continue;
    has_bounds = has_bounds || feature.lower > -infinity || feature.upper < infinity;
    has_steps = has_steps || feature.step > 0 || feature.kind == Kind::integer;
  }
  if (has_bounds) words += ", within the schema's bounds";
  if (has_steps) words += ", on the schema's whole numbers or steps";
  return words;
}

}  // namespace limpid::detail::proofs

#pragma once
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/formats/schema_json.hpp>
#include <limpid/detail/maps/check.hpp>
#include <limpid/models/input_step.hpp>
#include <limpid/models/output_step.hpp>

// Reads the JSON form of steps, which docs/pipeline-files.md specifies. The model that takes them checks their sense.
namespace limpid::detail::formats {

/// Real pipelines have a handful of steps, and of maps in a row. These limits bound the work for one value.
inline constexpr Index max_steps = 64;
inline constexpr Index max_maps = 64;

inline constexpr text::Spellings<Balance, 3> balance_names{{"none", "normalise", "softmax"}};

inline void require_within_limit(Index count, Index limit, const char* what) {
  if (count > limit) files::malformed("it has more ", what, " than the limit of ", limit);
}

LIMPID_DEFERRED
[[nodiscard]] List<double> numbers_or_none(const json::Document& saved, std::string_view key) {
  const json::Document* const list = saved.find(key);
  return list != nullptr ? list->numbers() : List<double>();
}

LIMPID_DEFERRED
[[nodiscard]] List<ValueMap> read_maps(const List<json::Document>& saved) {
  require_within_limit(saved.size(), max_maps, "maps in a row");
  std::array<std::string_view, maps::kinds.size()> names;
  for (std::size_t kind = 0; kind < names.size(); ++kind) names[kind] = maps::kinds[kind].name;
  List<ValueMap> read(saved.size());
  for (Index m = 0; m < saved.size(); ++m) {
    read[m].kind = static_cast<MapKind>(position_named(names, "kind of map", saved[m]["kind"].text()));
    read[m].numbers = numbers_or_none(saved[m], "numbers");
    read[m].from = numbers_or_none(saved[m], "from");
    read[m].to = numbers_or_none(saved[m], "to");
  }
  return read;
}

LIMPID_DEFERRED
[[nodiscard]] List<OutputStep> read_output_steps(const List<json::Document>& saved) {
  require_within_limit(saved.size(), max_steps, "output steps");
  List<OutputStep> steps(saved.size());
  for (Index s = 0; s < saved.size(); ++s) {
    at_place("output step", s, [&] {
      for (const json::Document& list : saved[s].items_or_none("maps")) {
        steps[s].maps.push_back(read_maps(list.items()));
      }
      steps[s].balance = value_named(balance_names, "balance", saved[s].text_or("balance", "none"));
    });
  }
  return steps;
}

LIMPID_DEFERRED
[[nodiscard]] DerivedColumn read_derived_column(const json::Document& saved) {
  DerivedColumn column;
  if (const json::Document* const sources = saved.find("sources")) {
    for (const Index source : sources->integers()) column.sources.emplace_back(source);
  }
  column.maps = read_maps(saved.items_or_none("maps"));
  column.weights = numbers_or_none(saved, "weights");
  column.name = saved.text_or("name", "");
  return column;
}

LIMPID_DEFERRED
[[nodiscard]] List<InputStep> read_input_steps(const List<json::Document>& saved) {
  require_within_limit(saved.size(), max_steps, "input steps");
  List<InputStep> steps(saved.size());
  for (Index s = 0; s < saved.size(); ++s) {
    at_place("input step", s, [&] {
      const List<json::Document>& columns = saved[s]["columns"].items();
      for (Index j = 0; j < columns.size(); ++j) {
        steps[s].columns.push_back(at_place("column", j, [&] { return read_derived_column(columns[j]); }));
      }
    });
  }
  return steps;
}

}  // namespace limpid::detail::formats

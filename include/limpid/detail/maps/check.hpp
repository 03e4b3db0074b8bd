#pragma once
#include <algorithm>
#include <array>
#include <limpid/detail/checks.hpp>
#include <limpid/models/value_map.hpp>
#include <string>
#include <string_view>

namespace limpid::detail::maps {

/// What a kind of map is called, in messages and in files, and how many `numbers` it takes.
struct KindFacts {
  std::string_view name;
  Index fewest_numbers = 0;
  Index most_numbers = 0;
};

/// These stand in the order of `MapKind`.
inline constexpr std::array<KindFacts, 23> kinds{{{"affine", 4, 4},
                                                  {"clip", 2, 2},
                                                  {"replace", 2, 2},
                                                  {"lookup", 1, 1},
                                                  {"bins"},
                                                  {"interpolate", 0, 1},
                                                  {"quantile", 0, 1},
                                                  {"log"},
                                                  {"log1p"},
                                                  {"log2"},
                                                  {"log10"},
                                                  {"exp"},
                                                  {"expm1"},
                                                  {"power", 1, 1},
                                                  {"sigmoid"},
                                                  {"logit"},
                                                  {"normal_quantile"},
                                                  {"normal_share"},
                                                  {"box_cox", 1, 1},
                                                  {"inverse_box_cox", 1, 1},
                                                  {"yeo_johnson", 1, 1},
                                                  {"inverse_yeo_johnson", 1, 1},
                                                  {"to_float32"}}};
static_assert(kinds.size() == static_cast<std::size_t>(MapKind::to_float32) + 1);

[[nodiscard]] inline std::string_view name_of(MapKind kind) { return kinds[static_cast<std::size_t>(kind)].name; }

[[nodiscard]] inline bool are_finite(const List<double>& values) {
  return std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
}

LIMPID_DEFERRED
[[nodiscard]] std::string fault_of_numbers(const ValueMap& map) {
  const KindFacts& facts = kinds[static_cast<std::size_t>(map.kind)];
  const List<double>& n = map.numbers;
  if (n.size() < facts.fewest_numbers || n.size() > facts.most_numbers) {
    return concat("has ", n.size(), " numbers but takes ", facts.fewest_numbers < facts.most_numbers ? "at most " : "",
                  facts.most_numbers);
  }
  if (map.kind == MapKind::replace || map.kind == MapKind::lookup) return "";
  if (map.kind == MapKind::clip) return n[0] <= n[1] ? "" : concat("runs from ", n[0], " to ", n[1]);
  if (!are_finite(n)) return "has a number that is not finite";
  if (map.kind == MapKind::affine && n[1] == 0) return "divides by 0";
  if (facts.fewest_numbers == 0 && !n.empty() && n[0] < 0) return concat("has the negative reach ", n[0]);
  return "";
}

LIMPID_DEFERRED
[[nodiscard]] std::string fault_of_keys(List<double> keys) {
  if (std::erase_if(keys, [](double key) { return std::isnan(key); }) > 1) return "has the key nan twice";
  std::sort(keys.begin(), keys.end());
  const auto repeated = std::adjacent_find(keys.begin(), keys.end());
  return repeated == keys.end() ? "" : concat("has the key ", *repeated, " twice");
}

LIMPID_DEFERRED
[[nodiscard]] std::string fault_of_lists(const ValueMap& map) {
  const bool is_line = map.kind == MapKind::interpolate || map.kind == MapKind::quantile;
  if (!is_line && map.kind != MapKind::lookup) {
    if (!map.to.empty()) return "takes no `to`";
    if (map.kind != MapKind::bins) return map.from.empty() ? "" : "takes no `from`";
  } else if (map.from.size() != map.to.size()) {
    return concat("has ", map.from.size(), " values in `from` but ", map.to.size(), " in `to`");
  }
  if (map.kind == MapKind::lookup) return fault_of_keys(map.from);
  if (is_line && map.from.empty()) return "has no points";
  if (is_line && !(are_finite(map.from) && are_finite(map.to))) return "has a point that is not finite";
  for (Index i = 0; i < map.from.size(); ++i) {
    const double before = i > 0 ? map.from[i - 1] : -infinity;
    if (!(before <= map.from[i])) return concat("needs a rising `from`, but has ", map.from[i], " after ", before);
  }
  return "";
}

/// Returns what is wrong with the map, as a clause such as "the map `clip` runs from 2 to 1", or "" if nothing is.
LIMPID_DEFERRED
[[nodiscard]] std::string fault_of(const ValueMap& map) {
  if (static_cast<std::size_t>(map.kind) >= kinds.size()) return "a map is of no known kind";
  std::string fault = fault_of_numbers(map);
  if (fault.empty()) fault = fault_of_lists(map);
  return fault.empty() ? fault : concat("the map `", name_of(map.kind), "` ", fault);
}

/// @throws InvalidArgument, after the words `place`, for the first map that has a fault.
LIMPID_DEFERRED
void check_maps(const char* function, std::string_view place, std::span<const ValueMap> maps) {
  for (const ValueMap& map : maps) {
    if (const std::string fault = fault_of(map); !fault.empty()) fail(function, place, ": ", fault);
  }
}

}  // namespace limpid::detail::maps

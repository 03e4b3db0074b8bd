#pragma once
#include <limpid/models/pipeline.hpp>

#include "random_trees.hpp"

/// Two numeric sources, and two categorical ones that take unseen labels.
inline limpid::Schema loan_columns() {
  using limpid::Kind;
  using limpid::UnseenLabel;
  return limpid::Schema({{.name = "income"},
                         {.name = "age"},
                         {.name = "home",
                          .kind = Kind::categorical,
                          .labels = {"own", "rent", "parents"},
                          .unseen = UnseenLabel::as_other},
                         {.name = "job",
                          .kind = Kind::categorical,
                          .labels = {"fixed", "free", "part", "none"},
                          .unseen = UnseenLabel::as_other}});
}

/// Rows of `loan_columns`, with positive numbers and known labels.
inline Matrix loan_rows(Index rows, std::uint64_t seed) {
  limpid::Random random(seed, "loan rows");
  Matrix data(rows, 4);
  for (Index r = 0; r < rows; ++r) {
    data.row(r) << std::exp(random.normal()), 3 * random.uniform(), static_cast<double>(random.below(3)),
        static_cast<double>(random.below(4));
  }
  return data;
}

/// A map that rises or falls, and is defined everywhere.
inline limpid::ValueMap random_monotone_map(limpid::Random& random) {
  using limpid::MapKind;
  const double a = random.normal();
  const double b = 0.3 + random.uniform();
  switch (random.below(9)) {
    case 0: return limpid::ValueMap::standardise(a, b);
    case 1: return limpid::ValueMap::linear(-b, a);
    case 2: return {MapKind::clip, {a - b, a + b}};
    case 3: return {MapKind::bins, {}, {a - b, a, a + 1}};
    case 4: return {MapKind::quantile, {}, {a - 2, a, a, a + b}, {-2, -0.3, 0.1, 1.7}};
    case 5: return {MapKind::interpolate, {}, {a - 2, a, a + b}, {1.9, 0.3, -2.2}};
    case 6: return {MapKind::yeo_johnson, {2 * b - 1}};
    case 7: return {MapKind::to_float32};
    default: return limpid::ValueMap::impute(a);
  }
}

/// A map that may turn, jump, or end.
inline limpid::ValueMap random_awkward_map(limpid::Random& random) {
  using limpid::MapKind;
  switch (random.below(9)) {
    case 0: return {MapKind::replace, {0, missing}};
    case 1: return {MapKind::replace, {-1, missing}};
    case 2: return {MapKind::replace, {-1, 0.7}};
    case 3: return limpid::ValueMap::equals(1);
    case 4: return {MapKind::power, {static_cast<double>(random.below(4)) - 1}};
    case 5: return {MapKind::log};
    case 6: return {MapKind::box_cox, {random.normal()}};
    case 7: return {MapKind::interpolate, {}, {-1, 0, 1}, {-2, 2, 0}};
    default: return {MapKind::sigmoid};
  }
}

/// Two steps from `loan_columns` to six columns, of which the third and the sixth hold codes.
inline List<limpid::InputStep> random_steps(std::uint64_t seed, double awkward_chance) {
  using limpid::MapKind;
  using limpid::ValueMap;
  limpid::Random random(seed, "random steps");
  const auto numeric = [&](Index most) {
    List<ValueMap> maps(random.below(most + 1));
    for (ValueMap& map : maps)
      map = random.uniform() < awkward_chance ? random_awkward_map(random) : random_monotone_map(random);
    return maps;
  };
  const auto lookup = [&](bool gives_codes) {
    ValueMap map{MapKind::lookup, {gives_codes ? -1 : random.normal()}, {2, 0, missing, 1}};
    for (Index i = 0; i < map.from.size(); ++i)
      map.to.push_back(gives_codes ? static_cast<double>(random.below(4)) : random.normal());
    return map;
  };
  limpid::InputStep first;
  const auto add = [](limpid::InputStep& step, Index source, const List<ValueMap>& maps) {
    step.columns.push_back({.sources = {source}, .maps = maps});
  };
  add(first, 0, numeric(2));
  add(first, 1, numeric(2));
  add(first, 2, random.below(2) == 0 ? List<ValueMap>{} : List<ValueMap>{ValueMap::impute(1)});
  add(first, 3, {lookup(false)});
  add(first, 3, {lookup(true)});
  limpid::InputStep second;
  add(second, 0, numeric(1));
  add(second, 1, numeric(1));
  add(second, 2, {});
  add(second, 3, numeric(1));
  if (random.below(2) == 0) {
    add(second, 2, {ValueMap::equals(static_cast<double>(random.below(3)))});
  } else {
    add(second, random.below(2), {ValueMap::is_missing()});
  }
  add(second, 4, {});
  return {first, second};
}

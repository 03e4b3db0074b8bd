#pragma once
#include <limpid/proofs/box.hpp>
#include <set>

#include "support/random_pipelines.hpp"
#include "support/small_ensembles.hpp"

// A small model with a schema and a box, and every row of that box which the trees can tell from the others. What the
// box holds is worked out here from its manual, and shares no code with the proofs.
namespace small_boxes {

using limpid::infinity;
using State = List<double>;  // It has a value for each column of one variable.

inline bool are_same(double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); }

inline double some_number(Dice& dice) { return static_cast<double>(dice.below(21) - 10) / (dice.one_in(2) ? 4 : 5); }

inline limpid::Schema some_schema(const SmallEnsemble& small, Dice& dice) {
  List<limpid::Feature> features = small.parts.schema.features();
  const List<limpid::Group> groups = small.parts.schema.groups();
  features.resize(features.size() - (groups.empty() ? 0 : groups.front().features.size()));
  for (limpid::Feature& feature : features) {
    if (feature.kind == limpid::Kind::categorical) {
      feature.ordered = dice.one_in(2);
      if (dice.one_in(2)) feature.labels = {"a", "b", "c"};
      if (!feature.labels.empty() && dice.one_in(2)) feature.unseen = limpid::UnseenLabel::as_other;
      continue;
    }
    if (dice.one_in(8)) feature.kind = limpid::Kind::integer;
    if (feature.kind == limpid::Kind::continuous && dice.one_in(6)) feature.step = dice.pick<double>({0.1, 0.25, 2});
    if (dice.one_in(6)) feature.lower = -std::abs(some_number(dice));
    if (dice.one_in(6)) feature.upper = std::abs(some_number(dice));
    if (dice.one_in(6)) feature.missing_value = dice.pick<double>({-999, -1.5, 1});
  }
  for (Index j = features.size(); j < small.parts.features; ++j) features.push_back(small.parts.schema[j]);
  return limpid::Schema(features, groups);
}

/// Returns the model behind a step that maps each number, or else as it is.
inline limpid::Pipeline some_pipeline(SmallEnsemble small, bool has_step, Dice& dice) {
  const limpid::Schema schema = some_schema(small, dice);
  limpid::InputStep step;
  limpid::Random random(static_cast<std::uint64_t>(dice.below(1 << 30)), "maps");
  for (Index j = 0; j < small.parts.features; ++j) {
    limpid::DerivedColumn& column = step.columns.emplace_back(limpid::DerivedColumn{.sources = {j}});
    if (small.is_categorical(j) || (!schema.groups().empty() && j >= schema.groups().front().features.front()))
      continue;
    column.maps = {dice.one_in(4) ? random_awkward_map(random) : random_monotone_map(random)};
  }
  if (has_step) return {small.model(), {.schema = schema, .inputs = {step}}};
  small.parts.schema = schema;
  return limpid::Pipeline(small.model());
}

/// One seeded question, and the predictions for all of its rows.
class SmallBox {
 public:
  explicit SmallBox(std::uint64_t seed)
      : dice(seed, "small box"),
        model(some_pipeline(small_ensemble(seed), seed % 4 == 0, dice)),
        schema(model.schema()),
        description_(limpid::ModelRef(model).description()) {
    if (!model.trees()) return;
    for (Index j = 0; j < schema.size(); ++j) {
      const bool joins_group = is_level(j) && j != schema.groups().front().features.front();
      if (!joins_group) variables.emplace_back();
      variables.back().push_back(j);
    }
    choose_box();
    for (const List<Index>& columns : variables) {
      states.push_back(is_level(columns.front()) ? levels_of(columns) : values_of(columns.front()));
    }
  }

  Dice dice;
  limpid::Pipeline model;
  limpid::Schema schema;
  limpid::Box box;
  List<List<Index>> variables;  ///< The columns of each. There are none if the pipeline does not fold.
  List<List<State>> states;     ///< Those that each variable has in the box. Numbers are in rising order.

  [[nodiscard]] bool is_empty() const { return std::ranges::any_of(states, &List<State>::empty); }

  [[nodiscard]] bool is_level(Index j) const {
    return !schema.groups().empty() && j >= schema.groups().front().features.front();
  }

  [[nodiscard]] bool is_gap(Index j, double x) const {
    return std::isnan(x) || x == schema[j].missing_value || (x != 0 && x == description_.missing_value);
  }

  [[nodiscard]] State state_in(const Vector& row, Index variable) const {
    State state;
    for (const Index j : variables[variable]) state.push_back(row[j]);
    return state;
  }

  [[nodiscard]] bool agree(const Vector& a, const Vector& b, Index variable) const {
    return std::ranges::equal(state_in(a, variable), state_in(b, variable), are_same);
  }

  [[nodiscard]] bool holds(const Vector& row, Index variable) const {
    const Index j = variables[variable].front();
    if (!is_level(j)) return holds(j, row[j]);
    const auto is_it = [&](const State& state) { return std::ranges::equal(state, state_in(row, variable), are_same); };
    return std::ranges::any_of(states[variable], is_it);
  }

  [[nodiscard]] bool holds(const Vector& row) const {
    for (Index v = 0; v < variables.size(); ++v) {
      if (!holds(row, v)) return false;
    }
    return true;
  }

  /// Returns every combination of these states. The variables in `inner` change fastest.
  [[nodiscard]] Matrix rows_of(const List<List<State>>& choices, List<Index> inner = {}) const {
    Index count = 1;
    for (Index v = 0; v < variables.size(); ++v) {
      count *= choices[v].size();
      if (std::ranges::count(inner, v) == 0) inner.push_back(v);
    }
    Matrix rows(count, schema.size());
    for (Index r = 0; r < count; ++r) {
      Index rest = r;
      for (const Index v : inner) {
        const State& state = choices[v][rest % choices[v].size()];
        rest /= choices[v].size();
        for (Index i = 0; i < state.size(); ++i) rows(r, variables[v][i]) = state[i];
      }
    }
    return rows;
  }

  /// Returns a row that the model has an answer for. It need not be in the box.
  [[nodiscard]] Vector some_row() {
    Vector row = Vector::Zero(schema.size());
    for (const List<Index>& columns : variables) {
      const Index j = dice.pick(columns);
      if (is_level(j)) {
        row[j] = 1;
        continue;
      }
      do {
        const bool is_category = schema[j].kind == limpid::Kind::categorical;
        row[j] = dice.one_in(8) ? missing : is_category ? static_cast<double>(dice.below(3)) : some_number(dice);
      } while (is_excluded(j, row[j]));
    }
    return row;
  }

 private:
  void choose_box() {
    limits_.resize(schema.size());
    if (dice.one_in(4)) return;
    if (dice.one_in(3)) {
      centre_ = some_row();
      share_ = dice.pick<double>({0, 0.25, 1, 3});
      box = limpid::Box::around(centre_.transpose(), share_);
    }
    for (Index j = 0; j < schema.size(); ++j) {
      if (!dice.one_in(is_level(j) ? 6 : 3)) continue;
      limits_[j] = some_limit(j);
      box = box.with(*limits_[j]);
    }
  }

  limpid::Limit some_limit(Index j) {
    limpid::Limit limit{.feature = j, .may_be_missing = dice.one_in(3)};
    if (dice.one_in(2)) limit.feature = schema.name(j);
    if (is_level(j)) {
      if (dice.one_in(3)) limit.lower = 1;
      if (!limit.lower && !dice.one_in(4)) limit.upper = 0;
    } else if (schema[j].kind == limpid::Kind::categorical) {
      if (dice.one_in(3)) limit.upper = static_cast<double>(dice.below(4));
      if (dice.one_in(2)) limit.values = {0, static_cast<double>(dice.below(3))};
      if (!schema[j].labels.empty() && dice.one_in(2)) limit.labels = {dice.pick(schema[j].labels)};
    } else if (dice.one_in(5)) {
      limit.values = {some_number(dice), some_number(dice), dice.one_in(4) ? missing : 0};
    } else {
      const double start = some_number(dice);
      if (!dice.one_in(3)) limit.lower = start;
      if (!dice.one_in(3)) limit.upper = start + std::abs(some_number(dice));
    }
    return limit;
  }

  [[nodiscard]] bool is_excluded(Index j, double x) const {
    return std::ranges::any_of(description_.excluded,
                               [&](const auto& one) { return one.feature == j && one.holds(x); });
  }

  [[nodiscard]] limpid::Limit limit_of(Index j) const {
    if (limits_[j]) return *limits_[j];
    if (centre_.size() == 0 || is_level(j)) return {.may_be_missing = true};
    const double own = centre_[j];
    if (is_gap(j, own) || schema[j].kind == limpid::Kind::categorical) return {.values = {own}};
    return {.lower = own - share_ * std::abs(own), .upper = own + share_ * std::abs(own)};
  }

  [[nodiscard]] bool holds(Index j, double x) const {
    if (is_excluded(j, x)) return false;
    if (centre_.size() > 0 && !limits_[j] && !is_level(j) && are_same(x, centre_[j])) return true;
    const limpid::Feature& feature = schema[j];
    limpid::Limit limit = limit_of(j);
    for (const std::string& label : limit.labels) limit.values.push_back(label.front() - 'a');
    const bool is_listed = std::ranges::any_of(limit.values, [&](double value) { return are_same(value, x); });
    if (is_gap(j, x)) {
      const bool is_between =
          limit.values.empty() && limit.lower && limit.upper && x >= limit.lower && x <= limit.upper;
      return limit.may_be_missing || is_listed || is_between;
    }
    if (x < limit.lower.value_or(x) || x > limit.upper.value_or(x)) return false;
    if (x < feature.lower || x > feature.upper) return false;
    if (!limit.values.empty()) return is_listed;
    if (feature.kind == limpid::Kind::categorical) {
      const double last = feature.labels.empty() ? 1e9 : feature.unseen == limpid::UnseenLabel::as_other ? 3 : 2;
      return x >= 0 && x <= last && x == std::floor(x);
    }
    const double step = feature.kind == limpid::Kind::integer ? 1 : feature.step;
    return step == 0 || (std::isfinite(x) && x == on_step(std::round(x / step), step));
  }

  [[nodiscard]] static double on_step(double count, double step) { return step == 0.1 ? count / 10 : count * step; }

  /// Returns the doubles at and around every place where a split, the schema or the box can change its answer.
  [[nodiscard]] std::set<double> landmarks_of(Index j) const {
    const limpid::Limit limit = limit_of(j);
    const limpid::Routing& routing = description_.trees.get()->parts().routing;
    List<double> places = limit.values;
    places.insert(places.end(), {-infinity, infinity, -1, 0, 1, 2, 3, 4, routing.zero_band, -routing.zero_band});
    places.insert(places.end(), {schema[j].lower, schema[j].upper, schema[j].missing_value.value_or(0)});
    places.insert(places.end(), {limit.lower.value_or(0), limit.upper.value_or(0)});
    if (centre_.size() > 0) places.push_back(centre_[j]);
    for (const auto& one : description_.excluded) places.insert(places.end(), {one.values.lower, one.values.upper});
    for (const limpid::Tree& tree : description_.trees.get()->trees()) {
      for (const limpid::Node& node : tree.nodes) {
        if (node.feature == j) places.push_back(node.threshold);
      }
    }
    std::set<double> all;
    const double step = schema[j].step > 0 ? schema[j].step : 1;
    for (const double x : places) {
      if (std::isnan(x)) continue;
      all.insert({std::nextafter(x, -infinity), x, std::nextafter(x, infinity)});
      for (const double by : {-1, 0, 1}) all.insert(on_step(std::round(x / step) + by, step));
    }
    return all;
  }

  /// Returns the side that a value takes at each split of its column.
  [[nodiscard]] List<char> sides_of(Index j, double x) const {
    const limpid::TreeEnsemble& trees = *description_.trees.get();
    List<char> sides;
    for (const limpid::Tree& tree : trees.trees()) {
      for (const limpid::Node& node : tree.nodes) {
        if (node.feature == j) sides.push_back(static_cast<char>(trees.parts().routing.goes_left(tree, node, x)));
      }
    }
    return sides;
  }

  [[nodiscard]] List<State> values_of(Index j) const {
    List<State> found;
    for (const double x : landmarks_of(j)) {
      if (!holds(j, x)) continue;
      const bool is_new = found.empty() || is_gap(j, x) || is_gap(j, found.back().front()) ||
                          sides_of(j, x) != sides_of(j, found.back().front());
      if (is_new) found.push_back({x});
    }
    if (holds(j, missing)) found.push_back({missing});
    return found;
  }

  [[nodiscard]] List<State> levels_of(const List<Index>& columns) const {
    const bool has_limit = std::ranges::any_of(columns, [&](Index j) { return limits_[j].has_value(); });
    if (centre_.size() > 0 && !has_limit) return {state_in(centre_, variables.size() - 1)};
    const bool has_gaps =
        std::ranges::any_of(columns, [&](Index j) { return limits_[j] && limits_[j]->may_be_missing; });
    List<State> found;
    for (Index level = -1; level < columns.size(); ++level) {
      for (const double unset : {0.0, missing}) {
        if (unset == 0 ? level < 0 && schema.groups().front().dropped_level.empty() : !has_gaps) continue;
        State state;
        for (Index i = 0; i < columns.size() && holds(columns[i], i == level ? 1 : unset); ++i) {
          state.push_back(i == level ? 1 : unset);
        }
        if (state.size() == columns.size()) found.push_back(state);
      }
    }
    return found;
  }

  limpid::ModelDescription description_;
  List<std::optional<limpid::Limit>> limits_;
  Vector centre_;
  double share_ = 0;
};

}  // namespace small_boxes

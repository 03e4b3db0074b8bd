#pragma once
#include <limpid/local/counterfactual.hpp>
#include <map>

#include "small_ensembles.hpp"

// Questions to small ensembles, and their answers by enumeration. What may change and what that costs is worked out
// here from the manual alone, and whether a row meets the target from `predict` alone.

/// What the background holds in a column, or in a one-hot group.
enum class SmallColumn {
  continuous,
  whole_numbers,
  few_values,
  mostly_zero,
  with_code,  ///< Some rows hold -999, which nothing declares.
  categories,
  grades,
  one_hot,
};

/// One way for a variable to be.
struct SmallState {
  List<double> values;  ///< One for each of its columns.
  double cost = 0;
  Index changes = 0;
};

/// A feature or a one-hot group, with its constraint.
struct SmallVariable {
  static constexpr double code = -999;

  SmallColumn kind = SmallColumn::continuous;
  List<Index> columns;
  List<double> own{};         ///< The case's values.
  List<double> typical{};     ///< The background's values that are on the scale, in rising order.
  List<double> levels{};      ///< Every category. Of a group, each column's position, and the next for a dropped level.
  limpid::Constraint rule{};  ///< In a group, its bounds are about its own column only.
  double marker = missing;

  [[nodiscard]] bool has_codes() const { return kind == SmallColumn::categories || kind == SmallColumn::grades; }
  [[nodiscard]] bool is_missing(double x) const { return std::isnan(x) || x == marker; }
  [[nodiscard]] bool is_on_scale(double x) const { return std::isfinite(x) && !is_missing(x) && x != code; }

  [[nodiscard]] double step() const { return rule.step.value_or(kind == SmallColumn::whole_numbers ? 1 : 0); }
  [[nodiscard]] bool takes_any_number() const {
    const bool keeps_to_list = kind == SmallColumn::few_values && !rule.step;
    return kind != SmallColumn::one_hot && !has_codes() && !keeps_to_list && rule.allowed.empty();
  }

  static double median_of(List<double> values) {
    std::sort(values.begin(), values.end());
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  }

  [[nodiscard]] double spread() const {
    if (kind == SmallColumn::grades) return 1;
    const Eigen::Map<const Eigen::ArrayXd> values(typical.data(), typical.size());
    if (kind == SmallColumn::mostly_zero) return std::sqrt((values - values.mean()).square().mean());
    const Eigen::ArrayXd deviations = (values - median_of(typical)).abs();
    return median_of({deviations.begin(), deviations.end()});
  }

  [[nodiscard]] double distance_to(double x) const {
    if (kind == SmallColumn::one_hot || kind == SmallColumn::categories) return 1;
    return is_on_scale(own[0]) ? std::abs(x - own[0]) / spread() : 1 + std::abs(x - median_of(typical)) / spread();
  }

  [[nodiscard]] bool breaks_bounds(const List<double>& values) const {
    const double x = values[Index{rule.feature} - columns[0]];
    return !is_missing(x) && (x < rule.lower.value_or(x) || x > rule.upper.value_or(x));
  }

  [[nodiscard]] bool may_become(double x) const {
    const auto is_among = [&](const List<double>& values) { return std::ranges::count(values, x) > 0; };
    if (rule.direction == limpid::Direction::rising && !is_missing(own[0]) && x < own[0]) return false;
    if (rule.direction == limpid::Direction::falling && !is_missing(own[0]) && x > own[0]) return false;
    if (!rule.allowed.empty()) return is_among(rule.allowed);
    if (!takes_any_number()) return is_among(has_codes() ? levels : typical);
    if (!is_on_scale(x) || (!rule.lower && x < typical.front()) || (!rule.upper && x > typical.back())) return false;
    return step() == 0 || x == multiple(std::round(x / step()));
  }

  /// The reciprocal of every step is whole, or else the step is.
  [[nodiscard]] double multiple(double count) const {
    return step() < 1 ? count / std::round(1 / step()) : count * step();
  }

  [[nodiscard]] List<double> values_of_level(double level) const {
    List<double> values(columns.size(), 0.0);
    if (level < static_cast<double>(columns.size())) values[static_cast<Index>(level)] = 1;
    return values;
  }

  /// Returns what these values cost, or nothing if they are not permitted.
  [[nodiscard]] std::optional<SmallState> state_of(const List<double>& values, double change_cost) const {
    if (breaks_bounds(values)) return std::nullopt;
    const auto is_same = [](double a, double b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (std::ranges::equal(values, own, is_same)) return SmallState{values};
    if (rule.fixed || (is_missing(own[0]) && !rule.may_fill_missing)) return std::nullopt;
    const auto is_it = [&](double level) { return values_of_level(level) == values; };
    if (kind == SmallColumn::one_hot ? std::ranges::none_of(levels, is_it) : !may_become(values[0])) {
      return std::nullopt;
    }
    return SmallState{values, rule.cost * distance_to(values[0]) + change_cost, 1};
  }

  /// Returns the permitted states, but for those that cost more than another between the same two `edges`.
  [[nodiscard]] List<SmallState> states(const List<double>& edges, double change_cost) const {
    std::map<Index, SmallState> cheapest;
    const auto offer = [&](const List<double>& values, Index place) {
      const std::optional<SmallState> state = state_of(values, change_cost);
      if (!state) return;
      SmallState& kept = cheapest.try_emplace(state->changes == 0 ? -1 : place, *state).first->second;
      if (state->cost < kept.cost) kept = *state;
    };
    offer(own, 0);
    List<double> numbers = rule.allowed;
    for (const double level : levels) {
      offer(kind == SmallColumn::one_hot ? values_of_level(level) : List<double>{level}, static_cast<Index>(level));
    }
    if (kind != SmallColumn::one_hot) {
      if (kind == SmallColumn::few_values) numbers.insert(numbers.end(), typical.begin(), typical.end());
      numbers.insert(numbers.end(), edges.begin(), edges.end());
      numbers.insert(numbers.end(), {typical.front(), typical.back(), median_of(typical), rule.lower.value_or(0),
                                     rule.upper.value_or(0)});
      for (int count = -80; count <= 80 && step() > 0; ++count) numbers.push_back(multiple(count));
    }
    for (const double x : numbers) {
      const List<double>& marks = has_codes() ? levels : edges;
      offer({x}, std::ranges::lower_bound(marks, x) - marks.begin());
    }
    List<SmallState> found;
    for (const auto& entry : cheapest) found.push_back(entry.second);
    return found;
  }
};

/// A case, a background and options for a small ensemble.
struct SmallQuestion {
  SmallEnsemble small;
  limpid::ModelRef model;
  Matrix row{};
  Matrix background{};
  limpid::CounterfactualOptions options{};
  List<SmallVariable> variables{};

  [[nodiscard]] Matrix predict(const Matrix& rows) const { return model.predict(rows); }

  /// Returns whether the outputs `after` meet the target of a case that has the outputs `before`.
  [[nodiscard]] bool meets_target(const Vector& before, const Vector& after, bool clears_rounding = true) const {
    const limpid::ModelDescription& facts = model.description();
    const auto rounding = [&](double x) {
      return clears_rounding ? facts.rounding + facts.relative_rounding * std::abs(x) : 0;
    };
    const Index output = options.output.value_or(0);
    if (options.range) {
      const auto [lower, upper] = *options.range;
      const bool is_probability = small.parts.meaning.unit == limpid::OutputUnit::probability;
      const bool has_floor = lower > (is_probability ? 0 : -limpid::infinity);
      const bool has_ceiling = upper < (is_probability ? 1 : limpid::infinity);
      return after[output] - lower >= options.margin + (has_floor ? rounding(lower) : 0) &&
             upper - after[output] >= options.margin + (has_ceiling ? rounding(upper) : 0);
    }
    if (options.cutoff) {
      const bool must_rise =
          options.target_class ? options.target_class->position() == 1 : !(before[output] > *options.cutoff);
      const double lead = must_rise ? after[output] - *options.cutoff : *options.cutoff - after[output];
      return lead - options.margin > rounding(after[output]);
    }
    const Index own = std::ranges::max_element(before) - before.begin();
    const Index largest = std::ranges::max_element(after) - after.begin();
    if (options.target_class ? largest != options.target_class->position() : largest == own) return false;
    Vector others = after;
    others[largest] = -limpid::infinity;
    const double rival = others.maxCoeff();
    return after[largest] - rival - options.margin > rounding(after[largest]) + rounding(rival);
  }

  /// Returns the least cost of a permitted row that meets the target, which is infinite if there is none.
  [[nodiscard]] double least_cost() const {
    List<List<SmallState>> states;
    Index count = 1;
    for (const SmallVariable& variable : variables) {
      states.push_back(variable.states(small.edges(variable.columns[0]), options.change_cost));
      count *= states.back().size();
    }
    if (count == 0) return limpid::infinity;
    Matrix rows(count, row.cols());
    List<SmallState> totals(count);
    for (Index r = 0; r < count; ++r) {
      for (Index v = 0, rest = r; v < states.size(); rest /= states[v++].size()) {
        const SmallState& state = states[v][rest % states[v].size()];
        for (Index i = 0; i < state.values.size(); ++i) rows(r, variables[v].columns[i]) = state.values[i];
        totals[r].cost += state.cost;
        totals[r].changes += state.changes;
      }
    }
    const Vector before = predict(row).transpose();
    const Matrix after = predict(rows);
    double least = limpid::infinity;
    for (Index r = 0; r < count; ++r) {
      const bool is_candidate = totals[r].cost < least && admits_changes(totals[r].changes);
      if (is_candidate && meets_target(before, after.row(r).transpose())) least = totals[r].cost;
    }
    return least;
  }

  [[nodiscard]] bool admits_changes(Index count) const {
    return options.max_changes == 0 || count <= options.max_changes;
  }
};

namespace small_counterfactuals {

inline constexpr Index background_rows = 45;

/// The last rows of a column are left for values that are not on its scale.
inline constexpr Index rows_off_scale = 3;

inline List<double> some_typical_values(SmallColumn kind, double marker, Dice& dice) {
  constexpr Index count = background_rows - rows_off_scale;
  const auto lowest = dice.pick<double>({-2.6, -2.6, -1.4});
  const auto width = dice.pick<double>({5.2, 5.2, 2.9});
  const Index codes = SmallEnsemble::categories + dice.pick<Index>({-1, 0, 1});
  List<double> values;
  for (Index r = 0; r < count; ++r) {
    const double place = (static_cast<double>(r) + 0.1 * std::tanh(dice.normal())) / count;
    double value = lowest + width * place;
    if (kind == SmallColumn::whole_numbers) value = static_cast<double>(r % 14 - 7);
    if (kind == SmallColumn::few_values) value = List<double>{-1.5, 0, 0.5, 2}[r % 4];
    if (kind == SmallColumn::mostly_zero && r % 2 == 0) value = 0;
    if (kind == SmallColumn::categories || kind == SmallColumn::grades) value = static_cast<double>(r % codes);
    if (value != marker) values.push_back(value);
  }
  std::sort(values.begin(), values.end());
  return values;
}

inline limpid::Constraint some_rule(const SmallVariable& variable, Dice& dice) {
  limpid::Constraint rule{.feature = dice.pick(variable.columns),
                          .fixed = dice.one_in(10),
                          .cost = dice.pick<double>({1, 1, 1, 0, 0.3, 7}),
                          .may_fill_missing = !dice.one_in(3)};
  if (variable.kind == SmallColumn::one_hot) {
    if (dice.one_in(4)) rule.upper = 0;
    if (!rule.upper && dice.one_in(8)) rule.lower = 1;
    return rule;
  }
  if (dice.one_in(5))
    rule.direction = dice.pick<limpid::Direction>({limpid::Direction::rising, limpid::Direction::falling});
  if (dice.one_in(5)) rule.lower = dice.pick<double>({-3, -1.7, -1, -0.25, 0});
  if (dice.one_in(5)) rule.upper = dice.pick<double>({0.5, 1, 1.3, 3});
  if (dice.one_in(8)) {
    rule.allowed = variable.has_codes() ? List<double>{0, 2} : List<double>{-2.5, -0.5, 0, 0.3, 1.5};
  } else if (!variable.has_codes() && dice.one_in(5)) {
    rule.step = dice.pick<double>({0, 0.1, 0.25, 0.5, 2});
  }
  return rule;
}

inline double some_own_value(const SmallVariable& variable, const List<double>& edges, Dice& dice) {
  if (dice.one_in(8)) return dice.one_in(2) ? variable.marker : missing;
  if (variable.kind == SmallColumn::with_code && dice.one_in(2)) return SmallVariable::code;
  if (variable.kind != SmallColumn::continuous || !dice.one_in(3)) return dice.pick(variable.typical);
  const double edge = dice.pick(edges);
  return std::abs(edge) <= 2 ? edge : std::clamp(edge, -3.3, 3.3);
}

inline void add_feature(SmallQuestion& question, limpid::Feature& feature, Index column, bool is_float, Dice& dice) {
  using enum SmallColumn;
  SmallVariable variable{.columns = {column}, .marker = question.model.description().missing_value.value_or(missing)};
  variable.kind = question.small.is_categorical(column)
                      ? dice.pick<SmallColumn>({categories, categories, grades})
                      : dice.pick<SmallColumn>({continuous, continuous, continuous, continuous, whole_numbers,
                                                few_values, mostly_zero, with_code});
  if (variable.marker == 0) {
    // A model's marker of 0 is an amount. The manual states the scale beside it only where it is absent or dominant.
    variable.marker = missing;
    if (variable.kind == whole_numbers || variable.kind == few_values) variable.kind = mostly_zero;
  }
  if (variable.kind == continuous && std::isnan(variable.marker) && dice.one_in(6)) {
    feature.missing_value = variable.marker = -99;
  }
  variable.typical = some_typical_values(variable.kind, variable.marker, dice);
  feature.ordered = variable.kind == grades;
  if (variable.has_codes()) {
    const bool has_labels = dice.one_in(2);
    const double last = has_labels ? SmallEnsemble::categories : variable.typical.back();
    for (Index code = 0; static_cast<double>(code) <= last; ++code) {
      variable.levels.push_back(static_cast<double>(code));
      if (has_labels) feature.labels.push_back("c" + std::to_string(code));
    }
  }
  const double off_scale = variable.kind == with_code ? SmallVariable::code : variable.marker;
  auto values = question.background.col(column);
  for (Index r = 0; r < background_rows; ++r) {
    values[r] = r < variable.typical.size() ? variable.typical[r] : off_scale;
    std::swap(values[r], values[dice.below(r + 1)]);
  }
  const double own = some_own_value(variable, question.small.edges(column), dice);
  variable.own = {is_float ? static_cast<float>(own) : own};
  question.variables.push_back(std::move(variable));
}

inline void add_group(SmallQuestion& question, const limpid::Group& group, Dice& dice) {
  SmallVariable variable{.kind = SmallColumn::one_hot, .columns = group.features};
  const Index levels = group.features.size() + (group.dropped_level.empty() ? 0 : 1);
  for (Index level = 0; level < levels; ++level) variable.levels.push_back(static_cast<double>(level));
  for (Index r = 0; r < background_rows; ++r) {
    const List<double> values = variable.values_of_level(dice.pick(variable.levels));
    for (Index i = 0; i < values.size(); ++i) question.background(r, variable.columns[i]) = values[i];
  }
  variable.own = variable.values_of_level(dice.pick(variable.levels));
  if (dice.one_in(10)) std::ranges::fill(variable.own, missing);
  question.variables.push_back(std::move(variable));
}

/// Cutoffs and the ends of ranges are mostly predictions themselves, so that ties are common.
inline void add_target(SmallQuestion& question, Dice& dice) {
  limpid::CounterfactualOptions& options = question.options;
  const Matrix typical = question.predict(question.background);
  const bool classifies = question.small.parts.meaning.task != limpid::Task::regression;
  if (dice.one_in(6)) options.margin = dice.pick<double>({0.01, 0.125, 0.3});
  if (classifies && typical.cols() > 1 && !question.model.description().cutoff && dice.one_in(2)) {
    if (dice.one_in(2)) options.target_class = dice.below(typical.cols());
    return;
  }
  if (typical.cols() > 1) options.output = dice.below(typical.cols());
  const auto some_output = [&] {
    const double value = typical(dice.below(background_rows), options.output.value_or(0));
    const double nearby = value + dice.pick<double>({0, 0, 0.1 * dice.normal()});
    return classifies ? std::clamp(nearby, 0.0, 1.0) : nearby;
  };
  if (dice.one_in(3)) {
    const double one = some_output();
    const auto other = dice.pick<double>({some_output(), some_output(), one, limpid::infinity, -limpid::infinity});
    options.range = limpid::Range{std::min(one, other), std::max(one, other)};
  } else {
    options.cutoff = classifies && dice.one_in(3) ? 0.5 : some_output();
    if (dice.one_in(6)) options.target_class = dice.below(2);
  }
}

}  // namespace small_counterfactuals

/// With `is_float`, every value of the case is a float.
inline SmallQuestion small_question(std::uint64_t seed, bool is_float = false) {
  using namespace small_counterfactuals;
  Dice dice(seed, "small question");
  SmallEnsemble small = small_ensemble(seed);
  small.parts.sums_in_float32 = dice.one_in(4);
  limpid::TreeEnsemble model = small.model();
  if (dice.one_in(10) && (small.parts.link.steps.empty() || model.outputs() == 1)) {
    model = model.margin();
    small.parts.link = {};
    small.parts.meaning = model.meaning();
  }
  SmallQuestion question{.small = small,
                         .model = limpid::described(std::move(model)),
                         .row = Matrix(1, small.parts.features),
                         .background = Matrix(background_rows, small.parts.features)};
  const List<limpid::Group>& groups = small.parts.schema.groups();
  List<limpid::Feature> features;
  for (Index j = 0; j < small.parts.features; ++j) {
    features.push_back(small.parts.schema[j]);
    if (groups.empty() || j < groups[0].features[0]) add_feature(question, features.back(), j, is_float, dice);
  }
  if (!groups.empty()) add_group(question, groups[0], dice);
  question.options.schema = limpid::Schema(std::move(features), groups);
  for (SmallVariable& variable : question.variables) {
    variable.rule = some_rule(variable, dice);
    question.options.constraints.push_back(variable.rule);
    for (Index i = 0; i < variable.own.size(); ++i) question.row(0, variable.columns[i]) = variable.own[i];
  }
  question.options.max_changes = dice.pick<Index>({0, 0, 0, 1, 2});
  question.options.change_cost = dice.pick<double>({1, 1, 0, 0, 0.2});
  question.options.budget = 2000;
  add_target(question, dice);
  return question;
}

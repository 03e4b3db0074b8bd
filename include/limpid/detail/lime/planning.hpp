#pragma once
#include <limpid/detail/cases/wording.hpp>
#include <limpid/detail/lime/regressor.hpp>

// Decides how each variable of a table is varied, from what detail/columns says that it holds and where the case lies.
namespace limpid::detail::lime {

/// Returns every value of a column with its share, NaN included. A long spread is there as its quantiles.
LIMPID_DEFERRED
[[nodiscard]] List<columns::Level> all_values(const columns::Contents& contents) {
  List<columns::Level> levels;
  if (contents.has_only_levels()) {
    levels = contents.levels();
  } else {
    const columns::Spread& spread = contents.spread();
    levels.reserve(spread.values.size() + contents.specials.size() + 1);
    for (const double value : spread.values) {
      if (levels.empty() || levels.back().value != value) levels.emplace_back().value = value;
      levels.back().share += spread.share / static_cast<double>(spread.values.size());
    }
    for (const columns::Special& special : contents.specials) levels.push_back({special.value, special.share});
  }
  if (contents.nan_share() > 0) levels.push_back({.value = missing, .share = contents.nan_share()});
  return levels;
}

/// Returns the shape of each quartile of a sorted column. Ties can leave fewer than four.
LIMPID_DEFERRED
[[nodiscard]] List<QuartileShape> quartile_shapes(const List<double>& ordered) {
  List<QuartileShape> shapes;
  auto first = ordered.begin();
  for (const double share : {0.25, 0.5, 0.75, 1.0}) {
    if (first == ordered.end()) break;
    const List<double> part(first, std::upper_bound(first, ordered.end(), math::quantile(ordered, share)));
    if (part.empty()) continue;
    shapes.push_back({.lowest = part.front(),
                      .highest = part.back(),
                      .mean = math::mean(part),
                      .sd = math::standard_deviation(part)});
    first += part.size();
  }
  return shapes;
}

/// Makes the regressor of one column.
LIMPID_DEFERRED
class ColumnPlanner {
 public:
  ColumnPlanner(const cases::ExplainedCase<>& subject, const cases::Variable& variable)
      : subject_(subject),
        feature_(subject.model.schema()[variable.first_column()]),
        own_(subject.row[variable.first_column()]),
        contents_(subject.contents(variable.first_column())),
        declared_{.step = columns::declared_step(feature_), .range = {feature_.lower, feature_.upper}} {
    regressor_.variable = &variable;
    regressor_.column = variable.first_column();
    regressor_.contents = contents_;
  }

  [[nodiscard]] Regressor plan(bool uses_quartiles) && {
    const bool is_number = contents_.shape != columns::Shape::categories && contents_.is_on_scale(own_) && !is_apart();
    const bool is_in_spread =
        is_number && !contents_.has_only_levels() && contents_.special(own_) == nullptr && contents_.spread().sd > 0;
    if (is_in_spread) {
      regressor_.grid = spread_grid();
      if (uses_quartiles) {
        plan_quartile();
      } else {
        plan_spread();
      }
    } else if (!is_number || uses_quartiles || !plan_levels()) {
      plan_state();
    }
    return std::move(regressor_);
  }

 private:
  /// Returns whether the case has a value such as -999 that the background lacks, and would set apart if it had it.
  [[nodiscard]] bool is_apart() const {
    const List<double>& values = contents_.summary->all.values;
    if (values.empty() || (own_ >= values.front() && own_ <= values.back())) return false;
    List<double> with_case = values;
    with_case.push_back(own_);
    return !columns::contents_of(std::move(with_case), feature_).is_on_scale(own_);
  }

  /// Whole numbers, and a spread beside special values, are known to be possible only as far as they have been seen:
  /// beyond that lie a thirteenth month, a negative count, or the other side of a 0 that means "none". So are the
  /// values on a side where the model's domain ends: at that very end, a logarithm would swamp the fit.
  [[nodiscard]] Grid spread_grid() const {
    // A row or two are a scale that someone typed, and may be whole by chance.
    constexpr Index fewest_telling_rows = 3;
    const bool is_whole = contents_.shape == columns::Shape::whole_numbers && own_ == std::trunc(own_) &&
                          subject_.background.row_count() >= fewest_telling_rows;
    Grid grid = declared_;
    if (is_whole) grid.step = contents_.step;
    const bool keeps_to_seen = is_whole || !contents_.specials.empty();
    const Range usable = call::usable_range(subject_.model.description(), regressor_.column);
    const List<double>& values = contents_.spread().values;
    if (keeps_to_seen || usable.lower > -infinity) grid.range.lower = declared_.nearest(std::min(own_, values.front()));
    if (keeps_to_seen || usable.upper < infinity) grid.range.upper = declared_.nearest(std::max(own_, values.back()));
    return grid;
  }

  void add_exit(const columns::Level& level) {
    if (level.share > 0) regressor_.exits.emplace_back().add(level);
  }

  /// Returns the column's values, with those on its scale moved within the schema's bounds and onto its steps.
  [[nodiscard]] List<columns::Level> allowed_values() const {
    List<columns::Level> levels = all_values(contents_);
    if (declared_.is_free()) return levels;
    for (columns::Level& level : levels) {
      if (!contents_.is_on_scale(level.value)) continue;
      constexpr double rounding = 1e-6;  // In steps. A value that only a float's rounding takes off them stays.
      const double nearest = declared_.nearest(level.value);
      if (std::abs(nearest - level.value) > rounding * declared_.step) level.value = nearest;
    }
    return levels;
  }

  void plan_spread() {
    regressor_.treatment = Treatment::spread;
    regressor_.sd = contents_.spread().sd;
    for (const columns::Special& special : contents_.specials) {
      const bool is_dominant = special.role == columns::Role::dominant;
      add_exit({.value = is_dominant ? declared_.nearest(special.value) : special.value, .share = special.share});
    }
    add_exit({.value = missing, .share = contents_.nan_share()});
  }

  /// Returns false, and changes nothing, if the values on the scale have no SD by which to measure a slope.
  [[nodiscard]] bool plan_levels() {
    const List<columns::Level> levels = allowed_values();
    Choices others;
    others.reserve(levels.size());
    double own_share = 0;
    List<columns::Level> off_scale;
    for (const columns::Level& level : levels) {
      if (!contents_.is_on_scale(level.value)) {
        off_scale.push_back(level);
      } else if (level.value == own_) {
        own_share += level.share;
      } else {
        others.add(level);
      }
    }
    if (others.empty()) return false;
    const double sd = others.sd_with({.value = own_, .share = own_share});
    if (sd == 0) return false;
    regressor_.treatment = Treatment::levels;
    regressor_.sd = sd;
    regressor_.leaves_along_scale = others.values.size() > 1;
    regressor_.exits.push_back(std::move(others));
    for (const columns::Level& level : off_scale) add_exit(level);
    return true;
  }

  void plan_state() {
    const bool is_missing = contents_.is_missing(own_);
    const cases::Variable& variable = *regressor_.variable;
    regressor_.state = is_missing ? concat(variable.name, " is missing") : cases::own_value_text(subject_, variable);
    Choices others;
    for (const columns::Level& level : allowed_values()) {
      const bool is_same = is_missing ? contents_.is_missing(level.value) : level.value == own_;
      if (is_same) continue;
      if (contents_.is_on_scale(level.value)) {
        others.add(level);
      } else {
        add_exit(level);
      }
    }
    if (others.empty()) return;
    regressor_.sd = others.sd();
    regressor_.leaves_along_scale = contents_.shape != columns::Shape::categories && regressor_.sd > 0;
    regressor_.exits.insert(regressor_.exits.begin(), std::move(others));
  }

  void plan_quartile() {
    const List<double>& ordered = contents_.spread().values;
    const List<double> edges{-infinity, math::quantile(ordered, 0.25), math::quantile(ordered, 0.5),
                             math::quantile(ordered, 0.75), infinity};
    const Index upper = math::count_below(edges, own_);
    const auto is_in_bin = [&](double x) { return x > edges[upper - 1] && x <= edges[upper]; };
    regressor_.treatment = Treatment::quartile;
    regressor_.state = cases::interval_text(regressor_.variable->name, edges[upper - 1], edges[upper], own_);
    for (const columns::Special& special : contents_.specials) {
      if (is_in_bin(special.value)) regressor_.state += concat(", not ", text::rounded(special.value));
    }
    if (regressor_.grid.step == 0 && declared_.is_free()) regressor_.shapes = quartile_shapes(ordered);

    Choices outside;
    for (const columns::Level& level : allowed_values()) {
      const bool is_inside = is_in_bin(level.value) && contents_.special(level.value) == nullptr;
      (is_inside ? regressor_.inside : outside).add(level);
    }
    if (!outside.empty()) regressor_.exits.push_back(std::move(outside));
  }

  const cases::ExplainedCase<>& subject_;
  const Feature& feature_;
  double own_;
  columns::Contents contents_;
  Grid declared_;  // It holds what the schema says.
  Regressor regressor_;
};

/// Makes the regressor of a one-hot group, which is the state of being at the case's level.
LIMPID_DEFERRED
[[nodiscard]] Regressor plan_one_hot(const cases::ExplainedCase<>& subject, const cases::Variable& variable,
                                     const Group& group) {
  const DataView& rows = subject.background.rows();
  Regressor regressor;
  regressor.variable = &variable;
  regressor.column = variable.column_in(subject.row);
  regressor.coding = subject.background.one_hot_levels(group, subject.model.schema(), subject.row);
  const List<columns::OneHotLevel>& levels = regressor.coding.levels;
  const Index own = regressor.coding.level_of([&](Index j) { return subject.row[j]; });
  if (own < 0) {
    regressor.state = cases::own_value_text(subject, variable);
  } else {
    regressor.state =
        concat(variable.name, " is ", own < levels.size() ? levels[own].name : columns::nameless_dropped_level);
  }

  Choices others;
  double share_without_level = 1;
  for (Index level = 0; level < levels.size(); ++level) {
    if (level != own) others.add({.value = static_cast<double>(level), .share = levels[level].share});
    share_without_level -= levels[level].share;
  }
  const bool has_such_rows = share_without_level > math::ratio(1, 2 * rows.rows());
  if (own >= 0 && has_such_rows) {
    Index row = 0;
    while (regressor.coding.level_in(rows, row) >= 0) ++row;
    others.add({.value = static_cast<double>(-1 - row), .share = share_without_level});
  }
  if (!others.empty()) regressor.exits.push_back(std::move(others));
  return regressor;
}

/// Returns a regressor for each variable that the model may read and the background can vary. The others keep the
/// case's value in every sample.
LIMPID_DEFERRED
[[nodiscard]] List<Regressor> list_regressors(const cases::ExplainedCase<>& subject, bool uses_quartiles) {
  const List<char> may_read = subject.model.may_read();
  List<Regressor> regressors;
  for (Index v = 0; v < subject.variables.size(); ++v) {
    const cases::Variable& variable = subject.variables[v];
    const auto is_read = [&](Index j) { return may_read[j] != 0; };
    if (std::none_of(variable.columns.begin(), variable.columns.end(), is_read)) continue;
    Regressor regressor = variable.is_one_hot ? plan_one_hot(subject, variable, subject.players[v])
                                              : ColumnPlanner<>(subject, variable).plan(uses_quartiles);
    if (regressor.most_terms() > 0) regressors.push_back(std::move(regressor));
  }
  return regressors;
}

}  // namespace limpid::detail::lime

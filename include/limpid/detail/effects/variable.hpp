#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/global/surface.hpp>

// What an effect is about, and the rows that it is measured on.
namespace limpid::detail::effects {

/// The rows that count, with their weights. Those of weight 0 are taken out, so that they set no grid and no bin.
LIMPID_DEFERRED
class CountedRows {
 public:
  /// `weights` has one entry for each row, or none. `all` must outlive it.
  CountedRows(const char* function, const DataView& all, const List<double>& weights) : data_(all) {
    require_rows(function, "data", all);
    if (weights.empty()) return;
    shares_ = weight_shares(function, weights, all.rows());
    if (std::find(shares_.begin(), shares_.end(), 0.0) != shares_.end()) {
      for (Index row = 0; row < all.rows(); ++row) {
        if (shares_[row] > 0) origins_.push_back(row);
      }
      std::erase(shares_, 0.0);
      data_ = DataView(all.gather(origins_));
    }
    largest_share_ = *std::max_element(shares_.begin(), shares_.end());
  }

  [[nodiscard]] const DataView& data() const { return data_; }

  /// Returns the weights, scaled to sum to 1.
  [[nodiscard]] List<double> shares() const {
    return shares_.empty() ? List<double>(data_.rows(), math::ratio(1, data_.rows())) : shares_;
  }

  /// Returns a row's weight, scaled so that it is exactly 1 if all are equal.
  [[nodiscard]] double weight(Index row) const { return shares_.empty() ? 1 : shares_[row] / largest_share_; }

  /// Returns a row's number in the caller's table.
  [[nodiscard]] Index origin(Index row) const { return origins_.empty() ? row : origins_[row]; }

 private:
  DataView data_;
  List<double> shares_;  // It is empty if no weights were given.
  List<Index> origins_;  // It is empty if every row counts.
  double largest_share_ = 1;
};

/// Returns the column that a key names. The name of a one-hot group stands for its lowest column.
LIMPID_DEFERRED
[[nodiscard]] Index column_of_variable(const char* function, const FeatureKey& key, const Schema& schema,
                                       Index features) {
  if (key.is_name() && schema.find(key.name(), features) < 0) {
    const Group* const group = find_group(schema, key.name());
    if (group != nullptr && group->one_hot) return *std::min_element(group->features.begin(), group->features.end());
  }
  const Index column = find_column(function, key, schema, features);
  const Group* const group = columns::one_hot_group_of(schema, column);
  return group == nullptr ? column : *std::min_element(group->features.begin(), group->features.end());
}

/// Returns the columns of two different variables.
LIMPID_DEFERRED
[[nodiscard]] FeaturePair columns_of_pair(const call::ModelCalls<>& model, const PairKey& key) {
  const FeaturePair pair{.first = column_of_variable(model.function(), key.first, model.schema(), model.features()),
                         .second = column_of_variable(model.function(), key.second, model.schema(), model.features())};
  if (pair.first == pair.second) {
    const bool is_group = columns::one_hot_group_of(model.schema(), pair.first) != nullptr;
    fail(model.function(), "a pair needs two different features, not ", pair.first, " twice",
         is_group ? "; the columns of a one-hot group are the levels of one feature" : "");
  }
  return pair;
}

/// What changes as one: a feature, or a one-hot group. A group acts as a categorical feature, whose codes are the
/// positions of its levels.
LIMPID_DEFERRED
class Variable {
 public:
  /// `column` comes from `column_of_variable`. `model` must outlive it.
  Variable(const call::ModelCalls<>& model, Index column) : model_(&model), column_(column) {
    const Schema& schema = model.schema();
    const Group* const group = columns::one_hot_group_of(schema, column);
    if (group == nullptr) {
      description_ = named_feature(schema, column);
      player_.name = description_.name;
      player_.features.push_back(column);
      return;
    }
    one_hot_ = columns::one_hot_levels(*group, schema, model.data());
    player_ = Players({*group}, schema)[0];
    description_.name = player_.name;
    description_.kind = Kind::categorical;
    for (const columns::OneHotLevel& level : one_hot_->levels) description_.labels.push_back(level.name);
  }

  [[nodiscard]] Index column() const { return column_; }
  [[nodiscard]] const List<Index>& all_columns() const { return player_.features; }
  [[nodiscard]] bool is_group() const { return one_hot_.has_value(); }
  [[nodiscard]] const Group& player() const { return player_; }
  [[nodiscard]] const Feature& description() const { return description_; }

  /// Drops the points that the model has no answer for, or refuses them if the caller has listed them.
  void keep_usable(List<double>& points, bool are_listed) const {
    for (const ExcludedValues& entry : model_->description().excluded) {
      if (one_hot_ || entry.feature != column_) continue;
      const auto is_excluded = [&](double point) { return entry.holds(point); };
      if (const auto point = std::find_if(points.begin(), points.end(), is_excluded);
          are_listed && point != points.end()) {
        fail(model_->function(), "'", description_.name, "' is ", *point, " in the grid, and ", entry.reason);
      }
      std::erase_if(points, is_excluded);
    }
  }

  /// Returns its value in each row. For a group that is NaN where a column is missing, and infinite where the columns
  /// are no valid code.
  [[nodiscard]] List<double> values() const {
    const DataView& data = model_->data();
    if (!one_hot_) return data.column(column_);
    List<double> codes;
    for (Index row = 0; row < data.rows(); ++row) {
      const Index level = one_hot_->level_in(data, row);
      const auto is_nan = [&](Index j) { return std::isnan(data(row, j)); };
      if (level >= 0) {
        codes.push_back(static_cast<double>(level));
      } else {
        codes.push_back(std::any_of(all_columns().begin(), all_columns().end(), is_nan) ? missing : infinity);
      }
    }
    return codes;
  }

  /// Returns the model's marker, which does not apply to the codes of a group.
  [[nodiscard]] std::optional<double> model_marker() const {
    return one_hot_ ? std::nullopt : model_->description().missing_value;
  }

  /// Says what the variable holds, given its `values()`.
  [[nodiscard]] columns::SortedColumn survey(List<double> values) const {
    return columns::sort_and_judge(std::move(values), description_, model_marker());
  }

  /// Returns what one of its columns holds where the variable has this value.
  [[nodiscard]] double cell(double value, Index column) const {
    return one_hot_ && !std::isnan(value) ? one_hot_->value(static_cast<Index>(value), column) : value;
  }

  /// Appends what all of its columns then hold.
  void append_cells(double value, List<double>& cells) const {
    for (const Index column : all_columns()) cells.push_back(cell(value, column));
  }

 private:
  const call::ModelCalls<>* model_;
  Index column_;
  Group player_;
  Feature description_;
  std::optional<columns::OneHot> one_hot_;
};

/// Returns a surface that says which variables it is about, and has no grids or values yet.
LIMPID_DEFERRED
[[nodiscard]] Surface blank_surface(const Schema& schema, const Variable<>& first, const Variable<>& second) {
  Surface surface;
  surface.features = {.first = first.column(), .second = second.column()};
  surface.first = first.description();
  surface.second = second.description();
  surface.players = Players({first.player(), second.player()}, schema);
  return surface;
}

/// Returns the columns of one variable, followed by those of another.
LIMPID_DEFERRED
[[nodiscard]] List<Index> joined(List<Index> first, const List<Index>& second) {
  for (const Index column : second) first.push_back(column);
  return first;
}

/// Returns what the model is given for "missing": NaN, unless the column writes that only as a marker.
[[nodiscard]] inline double missing_as_written(const columns::Contents& contents) {
  if (contents.nan_share() > 0) return missing;
  for (const columns::Special& special : contents.specials) {
    if (special.role == columns::Role::missing) return special.value;
  }
  return contents.markers.of_feature.value_or(contents.markers.of_model.value_or(missing));
}

/// Returns those of the `points` that are numbers, but lie off the column's scale.
LIMPID_DEFERRED
[[nodiscard]] List<double> points_apart(List<double> points, const columns::Contents& contents) {
  std::erase_if(points, [&](double point) { return !std::isfinite(point) || contents.is_on_scale(point); });
  return points;
}

}  // namespace limpid::detail::effects

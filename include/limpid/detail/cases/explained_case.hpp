#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/players.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/cases/profiled_rows.hpp>
#include <limpid/local/background.hpp>

// This folder holds what LIME, anchors and counterfactuals share. Each explains one row by predicting variations of it.
//
// Words
//   case        The one row that is explained. An `ExplainedCase` ties it to its model and background.
//   background  The caller's typical rows. They give each column its scale, and other values to try.
//   profile     The summary of one column of the background.
//   variable    What changes as one: a feature, or all the columns of a one-hot group. A group that is not one-hot is
//               not kept together. The engines count variables by `v`, and columns by `j`.
//   class       What a `Decision` makes of the model's outputs.
//   lead        How far the outputs lie inside a class, in their own units. It is negative outside the class.
//
// Files
//   explained_case.hpp   The case and its variables.
//   profiled_rows.hpp    The background and its profiles, which background_impl.hpp makes for the public classes.
//   holding.hpp          What each variable holds: levels, special values and markers.
//   decision.hpp         From outputs to a class.
//   case_decision.hpp    Which decision the caller and the model mean, and what its classes are called.
//   influence.hpp        Which variables move the model most.
//   wording.hpp          Values and intervals as text.
namespace limpid::detail::cases {

/// A whole row, with one value for each column.
using Point = List<double>;

/// What changes as one: a feature, or the columns of a one-hot group.
struct Variable {
  std::string name;
  List<Index> columns;
  bool is_one_hot = false;
  bool is_categorical = false;  ///< This is true of a one-hot group too.

  [[nodiscard]] Index first_column() const { return columns[0]; }

  /// Returns the column that stands for the variable in a row. For a group it is the one that is set, or else the
  /// first.
  [[nodiscard]] Index column_in(const Point& row) const {
    for (const Index j : columns) {
      if (row[j] == 1) return j;
    }
    return first_column();
  }
};

using columns::players_of_variables;

LIMPID_DEFERRED
[[nodiscard]] List<Variable> variables_for(const Players& players, const Schema& schema) {
  List<Variable> variables;
  for (const Group& player : players) {
    const bool has_codes = schema[player.features[0]].kind == Kind::categorical;
    variables.push_back({.name = player.name,
                         .columns = player.features,
                         .is_one_hot = player.one_hot,
                         .is_categorical = player.one_hot || has_codes});
  }
  return variables;
}

/// The row to explain, with its model and background, checked against each other. Both must outlive it.
LIMPID_DEFERRED
struct ExplainedCase {
  ExplainedCase(const char* function, const ModelRef& erased, const DataView& case_row, const BackgroundView& typical,
                const Schema& schema)
      : model(function, erased, case_row, schema), background(Access::inside(typical)), row(case_row.cols()) {
    require_single_row(function, case_row, features());
    require_columns(function, "background", background.rows(), features());
    require_other_background(function, case_row, background.rows());
    case_row.copy_to(row.data());
    players = players_of_variables(model.schema(), features());
    variables = variables_for(players, model.schema());
  }

  [[nodiscard]] const char* function() const { return model.function(); }
  [[nodiscard]] Index features() const { return row.size(); }

  /// Returns the model's outputs for one row.
  [[nodiscard]] List<double> predict(const Point& point) const {
    const Matrix answer = model.predict_all(point);
    return {answer.data(), answer.data() + answer.size()};
  }

  /// Says what a column of the background holds.
  [[nodiscard]] columns::Contents contents(Index column) const {
    return background.contents(column, model.schema()[column], model.description().missing_value, row[column]);
  }

  /// Returns the result's account of itself, which says so if the background was summarised from a sample.
  [[nodiscard]] About about(std::string method, List<Setting> settings, std::uint64_t seed) const {
    if (background.is_sampled()) settings.emplace_back("background sample", sampled_rows);
    return model.about(std::move(method), settings, seed);
  }

  /// Returns the variables that these columns belong to, in their order and without repeats.
  [[nodiscard]] List<Index> variables_of(const List<Index>& columns) const {
    List<Index> found;
    for (const Index j : columns) {
      const Index v = players.holding(j);
      assert(v >= 0);
      if (std::find(found.begin(), found.end(), v) == found.end()) found.push_back(v);
    }
    return found;
  }

  /// Returns whether a row of the background has the case's value in every column of the variable.
  [[nodiscard]] bool shares_value(const Variable& variable, Index background_row) const {
    return std::all_of(variable.columns.begin(), variable.columns.end(),
                       [&](Index j) { return is_same_value(row[j], background.rows()(background_row, j)); });
  }

  call::ModelCalls<> model;
  const ProfiledRows& background;
  Point row;
  Players players;           ///< The variables, as results name them.
  List<Variable> variables;  ///< They are in the order of `players`.
};

/// Returns the entry of a result whose `feature` is a column of the player that `key` names, if there is one.
template <class Entry>
[[nodiscard]] std::optional<Entry> entry_about(const List<Entry>& entries, const Players& players,
                                               const FeatureKey& key) {
  const Index position = players.position(key);
  for (const Entry& entry : entries) {
    if (players.holding(entry.feature) == position) return entry;
  }
  return std::nullopt;
}

}  // namespace limpid::detail::cases

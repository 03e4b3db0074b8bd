#pragma once
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/text/numbers.hpp>

// What each variable of a case holds, as detail/columns says it.
namespace limpid::detail::cases {

/// The verdict on one variable.
struct Holding {
  columns::Contents contents;             ///< That of its first column.
  std::optional<columns::OneHot> coding;  ///< The levels of a one-hot group.
  /// The special values that are amounts like any other, such as the 0 of a column that is mostly zero.
  List<columns::Special> amounts;

  /// Returns whether a value can be compared with the others. A missing or infinite one cannot, nor a code for
  /// "unknown".
  [[nodiscard]] bool is_on_scale(double value) const {
    const auto is_it = [&](const columns::Special& amount) { return amount.value == value; };
    return contents.is_on_scale(value) || std::any_of(amounts.begin(), amounts.end(), is_it);
  }

  /// Returns the level of a one-hot group in a row, as `OneHot::level_of` does.
  [[nodiscard]] Index level_in(const Point& point) const {
    assert(coding);
    return coding->level_of([&](Index j) { return point[j]; });
  }

  /// Returns whether the variable's value in a row is NaN or a marker.
  [[nodiscard]] bool is_missing_in(const Variable& variable, const Point& point) const {
    if (coding && level_in(point) >= 0) return false;
    return std::any_of(variable.columns.begin(), variable.columns.end(),
                       [&](Index j) { return contents.is_missing(point[j]); });
  }
};

/// Returns the special values that are amounts. An explanation must not advise a code for "unknown" or measure from
/// one.
LIMPID_DEFERRED
[[nodiscard]] List<columns::Special> special_amounts(const columns::Contents& contents) {
  List<columns::Special> amounts = contents.specials;
  std::erase_if(amounts, [&](const columns::Special& special) { return contents.means_unknown(special); });
  return amounts;
}

/// Returns one holding for each variable.
LIMPID_DEFERRED
[[nodiscard]] List<Holding> holdings_of(const ExplainedCase<>& subject) {
  const Schema& schema = subject.model.schema();
  List<Holding> holdings(subject.variables.size());
  for (Index v = 0; v < holdings.size(); ++v) {
    const Index first = subject.variables[v].first_column();
    holdings[v].contents = subject.contents(first);
    holdings[v].amounts = special_amounts(holdings[v].contents);
    if (!subject.variables[v].is_one_hot) continue;
    holdings[v].coding =
        subject.background.one_hot_levels(*columns::one_hot_group_of(schema, first), schema, subject.row);
  }
  return holdings;
}

/// Returns a variable's value in a row as a label, the name of a level, "missing" or a number.
LIMPID_DEFERRED
[[nodiscard]] std::string held_text(const Schema& schema, const Variable& variable, const Holding& holding,
                                    const Point& point, int digits = text::value_digits) {
  if (holding.is_missing_in(variable, point)) return "missing";
  if (!holding.coding) return text::value_text(schema[variable.first_column()], point[variable.first_column()], digits);
  const Index level = holding.level_in(point);
  if (level < 0) return "no single level";
  return level < holding.coding->levels.size() ? holding.coding->levels[level].name : columns::nameless_dropped_level;
}

}  // namespace limpid::detail::cases

#pragma once
#include <limpid/detail/cases/explained_case.hpp>
#include <limpid/detail/cases/wording.hpp>

// Decides what each variable of a table becomes in the regression, and gathers what is needed to draw its values.
namespace limpid::detail::lime {

enum class RegressorKind {
  number,    ///< Its offset is its distance from the case, in SDs.
  quartile,  ///< A number that counts only as a state: it is in the case's quartile or not.
  level,     ///< A state without a number: the case's category, its level of a one-hot group, or a value not finite.
};

/// A normal distribution that was fitted to the values of one quartile, and is cut off at their extremes.
struct QuartileShape {
  double lowest = 0;
  double highest = 0;
  double mean = 0;
  double sd = 0;
};

struct Regressor {
  const cases::Variable* variable = nullptr;
  Index column = 0;  ///< The variable's column in the case, which is also its position in the result.
  RegressorKind kind = RegressorKind::number;
  double step = 0;             ///< A number is rounded to a multiple of this, unless it is 0.
  bool is_restricted = false;  ///< The schema gives it a step or a bound, so its draws are not normal.

  // The rest is for states.
  std::string state{};
  List<Index> rows_inside{};     ///< The background rows in the case's quartile. A level needs none.
  List<Index> rows_outside{};    ///< The background rows that are not in the state.
  double share = 0;              ///< The share of the background that is in the state.
  List<QuartileShape> shapes{};  ///< It is empty where a quartile's values must be real ones of the background.

  [[nodiscard]] bool is_state() const { return kind != RegressorKind::number; }
};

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

/// Names the case's quartile, and sorts the background's `rows` by whether they lie in it.
LIMPID_DEFERRED
void describe_quartile(const cases::ExplainedCase<>& subject, const List<Index>& rows, Regressor& regressor) {
  const Index j = regressor.column;
  const Range bin = subject.quartile(j);
  regressor.state = cases::interval_text(regressor.variable->name, bin.lower, bin.upper, subject.row[j]);
  if (!regressor.is_restricted && !subject.background[j].is_whole) {
    regressor.shapes = quartile_shapes(subject.background[j].values);
  }
  for (const Index row : rows) {
    const double x = subject.background.rows()(row, j);
    if (x > bin.lower && x <= bin.upper) {
      regressor.rows_inside.push_back(row);
    } else {
      regressor.rows_outside.push_back(row);
    }
  }
}

/// Names the case's level, and lists those of the background's `rows` that have another.
LIMPID_DEFERRED
void describe_level(const cases::ExplainedCase<>& subject, const List<Index>& rows, Regressor& regressor) {
  regressor.state = cases::own_value_text(subject, *regressor.variable);
  for (const Index row : rows) {
    if (!subject.shares_value(*regressor.variable, row)) regressor.rows_outside.push_back(row);
  }
}

LIMPID_DEFERRED
[[nodiscard]] Regressor regressor_of(const cases::ExplainedCase<>& subject, const cases::Variable& variable,
                                     bool uses_quartiles) {
  const Index j = variable.column_in(subject.row);
  const Feature& feature = subject.model.schema()[j];
  Regressor regressor{.variable = &variable, .column = j, .step = cases::declared_step(feature)};
  regressor.is_restricted = regressor.step > 0 || feature.lower > -infinity || feature.upper < infinity;
  const bool is_number = !variable.is_categorical && std::isfinite(subject.row[j]);
  if (is_number && !uses_quartiles) return regressor;

  const List<Index> rows = subject.background.representatives();
  if (is_number) {
    regressor.kind = RegressorKind::quartile;
    describe_quartile(subject, rows, regressor);
  } else {
    regressor.kind = RegressorKind::level;
    describe_level(subject, rows, regressor);
  }
  regressor.share = 1 - math::ratio(regressor.rows_outside.size(), rows.size());
  return regressor;
}

/// Returns a regressor for each variable that the background can vary. The others keep the case's value in every
/// sample.
LIMPID_DEFERRED
[[nodiscard]] List<Regressor> list_regressors(const cases::ExplainedCase<>& subject, bool uses_quartiles) {
  List<Regressor> regressors;
  for (const cases::Variable& variable : subject.variables) {
    Regressor regressor = regressor_of(subject, variable, uses_quartiles);
    const bool can_vary =
        regressor.is_state() ? !regressor.rows_outside.empty() : subject.background[regressor.column].sd > 0;
    if (can_vary) regressors.push_back(std::move(regressor));
  }
  return regressors;
}

}  // namespace limpid::detail::lime

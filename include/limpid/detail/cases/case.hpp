#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/players.hpp>
#include <limpid/core/random.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/cases/profiled_rows.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/local/background.hpp>

namespace limpid::detail::cases {

using Point = List<double>;

/// What changes as one: a feature, or the columns of a one-hot group.
struct Unit {
  std::string name;
  List<Index> features;
  bool is_one_hot = false;
  bool is_categorical = false;  ///< True of a one-hot group too.

  [[nodiscard]] Index feature() const { return features[0]; }

  /// The column that stands for the unit in a row: of a group, the one that is set.
  [[nodiscard]] Index column_in(const Point& row) const {
    const auto set = std::find_if(features.begin(), features.end(), [&](Index j) { return row[j] == 1; });
    return is_one_hot && set != features.end() ? *set : feature();
  }

  template <class A, class B>
  [[nodiscard]] bool is_same(const A& a, const B& b) const {
    return std::all_of(features.begin(), features.end(), [&](Index j) { return is_same_value(a(j), b(j)); });
  }
};

/// The row to explain, with its model and background, checked against each other.
LIMPID_DEFERRED
struct Case {
  Case(const char* function, const ModelRef& erased, DataView case_row, const BackgroundView& typical,
       const Schema& schema)
      : model(function, erased, case_row, schema), background(Access::inside(typical)), row(case_row.cols()) {
    require_single_row(function, case_row, model.features());
    require_columns(function, "background", background.rows(), model.features());
    case_row.copy_to(row.data());
    const Players grouped = Players::grouped(model.schema(), row.size());
    for (const Group& player : grouped) {
      if (player.one_hot) units.push_back({player.name, player.features, true, true});
      for (Index i = 0; !player.one_hot && i < player.features.size(); ++i) {
        const Index j = player.features[i];
        units.push_back({model.schema().name(j), {j}, false, model.schema()[j].kind == Kind::categorical});
      }
    }
    List<Group> groups;
    for (const Unit& unit : units) groups.push_back({unit.name, unit.features, unit.is_one_hot});
    players = Players(groups, model.schema());
  }

  [[nodiscard]] Index features() const { return row.size(); }

  [[nodiscard]] bool shares_value(const Unit& unit, Index background_row) const {
    return unit.is_same([&](Index j) { return row[j]; }, [&](Index j) { return background.rows()(background_row, j); });
  }

  /// A label, the name of a group's column, "missing", or a number.
  [[nodiscard]] std::string text(const Unit& unit, const Point& point, int digits = 6) const {
    const Index j = unit.column_in(point);
    if (!unit.is_one_hot || std::isnan(point[j])) return text::value_text(model.schema()[j], point[j], digits);
    return point[j] == 1 ? model.schema().name(j) : "none";
  }

  /// The case's bin among the background's quartiles, open at the ends.
  [[nodiscard]] Range quartile(Index feature) const {
    const List<double>& values = background[feature].values;
    List<double> edges{-infinity};
    for (int i = 1; i < 4 && !values.empty(); ++i) edges.push_back(math::quantile(values, i / 4.0));
    edges.push_back(infinity);
    const Index upper = std::max<Index>(1, math::count_below(edges, row[feature]));
    return {edges[upper - 1], edges[upper]};
  }

  call::ModelCalls<> model;
  const ProfiledRows& background;
  Point row;
  List<Unit> units;
  Players players;
};

/// "2 < x <= 5", with enough digits to tell the edges apart, and from the value `inside`.
[[nodiscard]] inline std::string interval_text(const std::string& name, double lower, double upper, double inside) {
  const int digits = std::max(
      {text::digits_to_tell(lower, upper), text::digits_to_tell(lower, inside), text::digits_to_tell(inside, upper)});
  if (lower == -infinity) {
    return upper == infinity ? name + " is not missing" : concat(name, " <= ", text::rounded(upper, digits));
  }
  return upper == infinity ? concat(name, " > ", text::rounded(lower, digits))
                           : concat(text::rounded(lower, digits), " < ", name, " <= ", text::rounded(upper, digits));
}

/// The units by how far they move the model's outputs, furthest first: the mean absolute gain along `walks` random
/// orders from one background row to another, which is what mean absolute SHAP averages.
/// Predicts walks * (units + 1) rows.
LIMPID_DEFERRED
[[nodiscard]] List<Index> rank_units(const Case<>& subject, Index walks, Random random) {
  const DataView rows = subject.background.rows();
  List<double> sizes(subject.units.size(), 0.0);
  List<Index> order = first_indices(sizes.size());
  for (Index walk = 0; walk < walks; ++walk) {
    const Index from = random.below(rows.rows());
    const Index to = random.below(rows.rows());
    random.shuffle(order);
    const Matrix answers = subject.model.predict_made(order.size() + 1, [&](Index first, Matrix& batch) {
      const Index d = batch.cols();
      rows.copy_row(from, batch.data());
      for (Index i = 0, moved = 0; i < batch.rows(); ++i) {
        double* const row = batch.data() + i * d;
        if (i > 0) std::copy_n(row - d, d, row);
        for (; moved < first + i; ++moved) {
          for (const Index j : subject.units[order[moved]].features) row[j] = rows(to, j);
        }
      }
    });
    for (Index i = 0; i + answers.cols() < answers.size(); ++i) {
      sizes[order[i / answers.cols()]] += std::abs(answers.data()[i + answers.cols()] - answers.data()[i]);
    }
  }
  return largest(sizes, sizes.size());
}

/// The units of these features, without repeats.
LIMPID_DEFERRED
[[nodiscard]] List<Index> units_of(const Case<>& subject, const List<Index>& features) {
  List<Index> units;
  for (const Index feature : features) {
    checked_index(subject.model.function(), "feature", feature, subject.features());
    const auto holds = [&](const Unit& unit) {
      return std::find(unit.features.begin(), unit.features.end(), feature) != unit.features.end();
    };
    const Index unit = std::find_if(subject.units.begin(), subject.units.end(), holds) - subject.units.begin();
    if (std::find(units.begin(), units.end(), unit) == units.end()) units.push_back(unit);
  }
  return units;
}

/// Returns the entry whose `feature` is a column of the player that `key` names, if there is one.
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

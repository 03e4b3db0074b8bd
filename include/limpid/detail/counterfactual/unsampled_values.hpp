#pragma once
#include <limpid/detail/boxes/stretches.hpp>
#include <limpid/detail/counterfactual/search_space.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// The domains of a long background come from a sample of its rows, but a bound must also hold for the values that the
/// other rows permit. This finds how cheap a change to one of those can be. It reads a whole column only where that can
/// matter. All that it is given must outlive it.
LIMPID_DEFERRED
class UnsampledValues {
 public:
  UnsampledValues(const cases::ExplainedCase<>& subject, const SearchSpace<>& space, const TreeEnsemble& model)
      : subject_(subject), space_(space), stretches_(model.trees(), model.parts().routing, model.features()) {}

  /// Returns a cost that no answer with such a value is below, or `limit` if that is less.
  [[nodiscard]] double least_cost(double limit, double change_cost) const {
    const auto is_read = [&](Index j) { return stretches_.is_read(j); };
    for (Index v = 0; v < space_.size(); ++v) {
      const Domain& domain = space_.domain(v);
      const bool matters = space_.may_push(v) || std::ranges::any_of(subject_.variables[v].columns, is_read);
      if (domain.may_stay && !matters) continue;
      for (const Opening& opening : openings_of(v)) {
        const double cost = domain.weight * opening.distance + change_cost;
        if (cost < limit && has_row(opening)) limit = cost;
      }
    }
    return limit;
  }

 private:
  /// A kind of row that would permit a change which the sample does not.
  struct Opening {
    double distance = 0;  // No such change is nearer.
    std::function<bool(Index row)> is_row{};
  };

  [[nodiscard]] bool has_row(const Opening& opening) const {
    for (Index row = 0; row < subject_.background.row_count(); ++row) {
      if (opening.is_row(row)) return true;
    }
    return false;
  }

  /// Such a row has a level that the sample lacks, a fraction among whole numbers, or a value past a further threshold.
  [[nodiscard]] List<Opening> openings_of(Index v) const {
    const cases::Holding& holding = space_.holding(v);
    const DataView& rows = subject_.background.rows();
    List<Opening> openings;
    if (holding.coding) {
      const columns::OneHot& coding = *holding.coding;
      const auto has_new_level = [&](Index row) { return coding.level_in(rows, row) == coding.levels.size(); };
      if (!coding.has_dropped_level()) openings.push_back({1, has_new_level});
      return openings;
    }
    const Index column = subject_.variables[v].first_column();
    const auto add = [&](double distance, auto is_value) {
      const auto is_row = [&holding, &rows, column, is_value](Index row) {
        return is_value(rows(row, column)) && holding.is_on_scale(rows(row, column));
      };
      openings.push_back({distance, is_row});
    };
    const columns::Contents& contents = holding.contents;
    const Feature& feature = subject_.model.schema()[column];
    const auto is_new_level = [&contents](double x) {
      return !std::ranges::binary_search(contents.levels(), x, {}, &columns::Level::value);
    };
    if (contents.is_categorical()) {
      if (columns::declared_codes(feature).empty()) add(1, is_new_level);
      return openings;
    }
    if (contents.has_only_levels()) {
      add(0, is_new_level);
    } else if (contents.step != columns::declared_step(feature)) {
      add(0, [](double x) { return x != math::nearest_whole(x); });
    }

    const Domain& domain = space_.domain(v);
    const Range seen = seen_by(domain, holding);
    // Under a limit, any value beyond the sample's may make room for a partner.
    const List<double> ends =
        space_.may_push(v) ? List<double>{std::nextafter(seen.lower, -infinity), seen.upper} : List<double>();
    for (const Range& stretch : stretches_.of(column, ends)) {
      const double anchor = domain.on_scale_or_median(domain.origin);
      const double distance = std::abs(std::clamp(anchor, stretch.lower, stretch.upper) - anchor) / domain.spread;
      if (stretch.lower > seen.upper) add(distance, [stretch](double x) { return x >= stretch.lower; });
      if (stretch.upper < seen.lower) add(distance, [stretch](double x) { return x <= stretch.upper; });
    }
    return openings;
  }

  /// Returns the least and the greatest value that the sample's range permits.
  [[nodiscard]] static Range seen_by(const Domain& domain, const cases::Holding& holding) {
    const Range seen = scale_of(holding).seen;
    if (domain.step == 0) return seen;
    return {on_step(seen.lower, domain.step, Rounding::up), on_step(seen.upper, domain.step, Rounding::down)};
  }

  const cases::ExplainedCase<>& subject_;
  const SearchSpace<>& space_;
  boxes::Stretches<> stretches_;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/counterfactual/search_space.hpp>
#include <limpid/detail/counterfactual/thresholds.hpp>
#include <limpid/detail/trees/fast_paths.hpp>

namespace limpid::detail::counterfactual {

/// Suggests the values of each variable that are worth a prediction in a scan.
LIMPID_DEFERRED
class Proposals {
 public:
  Proposals(const cases::ExplainedCase<>& subject, const SearchSpace<>& space, Random random)
      : subject_(subject), space_(space), random_(random) {
    // With derived features, one change moves others too, and the splits no longer tell where the answer changes.
    if (space.derived_variables().empty()) {
      trees_ = trees::trees_for(trees::FastPath::splits, subject.model.description());
    }
  }

  /// Returns whether the values come from a tree model's splits.
  [[nodiscard]] bool reads_trees() const { return trees_ != nullptr; }

  /// Sets the base of the next scan. It must be called before `values`.
  void look_from(const Candidate& base) {
    base_ = base;
    if (!reads_trees()) return;
    cases::Point row(subject_.features());
    space_.write(base, row.data());
    thresholds_ = thresholds_in_reach(*trees_, row);
  }

  /// Returns permitted, changed values that lie within the distance `reach` of the case. There are about `count` of
  /// them, unless the variable's categories or the trees' splits say what they are.
  [[nodiscard]] List<double> values(Index v, Index count, double reach) {
    // These bound the rows that one variable can take of a scan. Beyond them, a random sample stands in.
    constexpr Index most_categories = 1024;
    constexpr Index most_numbers = 256;
    assert(base_.size() == space_.size());
    const Domain& domain = space_.domain(v);
    if (!domain.may_move) return {};

    List<double> values = raw_values(v, count, reach);
    values.insert(values.end(), domain.specials.begin(), domain.specials.end());
    for (double& value : values) value = tidy(v, value);
    std::erase_if(values, [&](double x) { return !domain.is_changed(x) || domain.distance_from_origin(x) > reach; });
    values = math::distinct(math::sorted(values));
    if (const Index most = domain.is_categorical ? most_categories : most_numbers; values.size() > most) {
      random_.sample_to_front(values, most);
      values.resize(most);
    }
    return values;
  }

  /// Returns the nearest value that is permitted, and has no more digits than a person would write.
  [[nodiscard]] double tidy(Index v, double value) const {
    const Domain& domain = space_.domain(v);
    const bool needs_rounding = domain.choices.empty() && domain.is_changed(value) && !domain.is_special(value);
    return domain.nearest(needs_rounding ? on_step(value, domain.grain(), Rounding::nearest) : value);
  }

  /// Returns a value from anywhere in the variable's domain.
  [[nodiscard]] double random_value(Index v) {
    const Domain& domain = space_.domain(v);
    if (!domain.may_move) return domain.origin;
    if (!domain.specials.empty() && random_.below(2) == 0)
      return domain.specials[random_.below(domain.specials.size())];
    if (!domain.choices.empty()) return domain.choices[random_.below(domain.choices.size())];
    return tidy(v, std::lerp(domain.lower, domain.upper, random_.uniform()));
  }

 private:
  [[nodiscard]] List<double> raw_values(Index v, Index count, double reach) {
    const Domain& domain = space_.domain(v);
    const bool has_few_choices = !domain.choices.empty() && domain.choices.size() <= columns::most_few_values;
    if (domain.is_categorical || has_few_choices) return domain.choices;
    if (!reads_trees()) return spread_out(v, count, reach);
    if (!domain.choices.empty()) return domain.choices;
    return past_thresholds(v);
  }

  /// Returns the nearest value on the far side of each threshold, and one on the near side of them all.
  [[nodiscard]] List<double> past_thresholds(Index v) const {
    const Domain& domain = space_.domain(v);
    const double from = domain.on_scale_or_median(domain.origin);
    const double step = domain.grain();
    const List<double>& thresholds = thresholds_[subject_.variables[v].first_column()];
    List<double> values{domain.nearest(from)};
    for (const double threshold : math::distinct(math::sorted(math::finite_values(thresholds)))) {
      values.push_back(just_past(threshold, from, step));
    }
    return values;
  }

  /// Returns values across the whole reach, for a model that says nothing about where it changes. Half of them follow
  /// the quantiles of the column's spread and half are evenly spaced. A random shift gives each scan other values.
  [[nodiscard]] List<double> spread_out(Index v, Index count, double reach) {
    const Domain& domain = space_.domain(v);
    const double from = domain.on_scale_or_median(domain.origin);
    const double lower = std::clamp(from - reach * domain.spread, domain.lower, domain.upper);
    const double upper = std::clamp(from + reach * domain.spread, domain.lower, domain.upper);
    List<double> values;
    // An end is tried only where the domain sets it. At the end of a finite reach, a move cannot beat the best answer.
    if (reach == infinity || lower == domain.lower) values.push_back(lower);
    if (reach == infinity || upper == domain.upper) values.push_back(upper);

    const List<double>& known = space_.holding(v).contents.spread().values;
    const Index first_known = math::count_below(known, lower);
    const Index known_inside = math::count_below(known, upper) - first_known;
    const double shift = random_.uniform();
    for (Index i = 0; i < count; ++i) {
      const double share = (static_cast<double>(i) + shift) / static_cast<double>(count);
      if (i % 2 == 0 && known_inside > count) {
        values.push_back(known[first_known + static_cast<Index>(share * static_cast<double>(known_inside))]);
      } else {
        values.push_back(std::lerp(lower, upper, share));
      }
    }
    if (domain.is_changed(base_[v]) && domain.is_on_scale(base_[v])) add_neighbours(from, base_[v], shift, values);
    return values;
  }

  /// Appends values that make from 0.3 to 1.7 times an existing change, so that a scan can trade it against the others.
  static void add_neighbours(double from, double changed, double shift, List<double>& values) {
    constexpr int neighbours = 14;
    constexpr double least_share = 0.3;
    constexpr double share_step = 0.1;
    for (int i = 0; i < neighbours; ++i) {
      values.push_back(std::lerp(from, changed, least_share + share_step * (i + shift)));
    }
  }

  const cases::ExplainedCase<>& subject_;
  const SearchSpace<>& space_;
  Random random_;
  const TreeEnsemble* trees_ = nullptr;
  Candidate base_;
  List<List<double>> thresholds_;  // For each column, those that are in reach of `base_`.
};

}  // namespace limpid::detail::counterfactual

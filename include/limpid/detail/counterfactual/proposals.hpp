#pragma once
#include <limpid/detail/counterfactual/space.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/models/ensemble.hpp>

namespace limpid::detail::counterfactual {

/// For each feature, the thresholds that `row` can meet if only that feature changes.
LIMPID_DEFERRED
[[nodiscard]] List<List<double>> thresholds_in_reach(const TreeEnsemble& model, const cases::Point& row) {
  const Routing routing = model.parts().routing;
  List<List<double>> thresholds(model.features());
  List<std::pair<std::int32_t, std::int32_t>> pending;  // A node, and the feature that left the row's own path, or -1.
  for (const Tree& tree : model.trees()) {
    for (pending.emplace_back(0, -1); !pending.empty();) {
      auto [n, free] = pending.back();
      pending.pop_back();
      while (!tree.nodes[n].is_leaf()) {
        const Node& node = tree.nodes[n];
        n = routing.child(tree, node, row[node.feature]);
        if (free >= 0 && free != node.feature) continue;
        pending.emplace_back(node.left + node.right - n, node.feature);
        if (node.category_set < 0) thresholds[node.feature].push_back(node.threshold);
      }
    }
  }
  return thresholds;
}

/// Suggests the values that are worth a prediction for each unit.
LIMPID_DEFERRED
class Proposals {
 public:
  Proposals(const cases::Case<>& subject, const Space<>& space, Random random)
      : subject_(subject),
        space_(space),
        random_(random),
        reads_trees_(trees_for(trees::FastPath::splits, subject.model.description()) != nullptr && !has_derived()) {}

  [[nodiscard]] bool reads_trees() const { return reads_trees_; }

  /// The values that follow are meant for changes to this state.
  void look_from(const State& state) {
    state_ = state;
    if (!reads_trees()) return;
    cases::Point row(subject_.features());
    space_.write(state, row.data());
    thresholds_ = thresholds_in_reach(*subject_.model.description().trees.get(), row);
  }

  /// Values that may be far: `count` of them, unless the unit's choices or the trees' splits say what they are.
  /// `reach` is the distance beyond which they would cost too much.
  [[nodiscard]] List<double> values(Index u, Index count, double reach) {
    const Axis& axis = space_.axes[u];
    if (!axis.may_move) return {};
    List<double> values = axis.is_categorical ? axis.choices
                          : reads_trees()     ? past_thresholds(u)
                                              : spread_out(u, count, reach);
    for (double& value : values) value = tidy(u, value);
    std::erase_if(values,
                  [&](double value) { return !axis.is_changed(value) || axis.distance(axis.origin, value) > reach; });
    values = math::distinct(math::sorted(values));
    const Index most = axis.is_categorical ? 1024 : 256;
    if (values.size() > most) random_.sample_to_front(values, most);
    values.resize(std::min(most, values.size()));
    return values;
  }

  /// Permitted, and no longer than a person would write it.
  [[nodiscard]] double tidy(Index u, double value) const {
    const Axis& axis = space_.axes[u];
    const bool is_free = axis.choices.empty() && axis.is_changed(value);
    return axis.nearest(is_free ? on_step(value, grain(u), [](double x) { return std::round(x); }) : value);
  }

  [[nodiscard]] double random_value(Index u) {
    const Axis& axis = space_.axes[u];
    if (!axis.may_move) return axis.origin;
    return axis.choices.empty() ? tidy(u, std::lerp(axis.lower, axis.upper, random_.uniform()))
                                : axis.choices[random_.below(axis.choices.size())];
  }

 private:
  [[nodiscard]] bool has_derived() const {
    return std::any_of(space_.axes.begin(), space_.axes.end(), [](const Axis& axis) { return axis.is_derived; });
  }

  /// The step, or a power of ten near a thousandth of the spread.
  [[nodiscard]] double grain(Index u) const {
    const Axis& axis = space_.axes[u];
    return axis.step > 0 ? axis.step : std::pow(10, std::floor(std::log10(axis.spread)) - 3);
  }

  /// The nearest value on the far side of each threshold.
  [[nodiscard]] List<double> past_thresholds(Index u) const {
    const Axis& axis = space_.axes[u];
    if (!axis.choices.empty()) return axis.choices;
    const double step = grain(u);
    const double from = std::isfinite(axis.origin) ? axis.origin : axis.median;
    List<double> values{axis.nearest(from)};
    for (const double threshold :
         math::distinct(math::sorted(math::finite_values(thresholds_[subject_.units[u].feature()])))) {
      const double below =
          step_down(threshold, step) <= threshold ? step_down(threshold, step) : step_down(threshold - step / 2, step);
      values.push_back(
          from <= threshold ? std::max(step_up(below + step / 2, step), std::nextafter(threshold, infinity)) : below);
    }
    return values;
  }

  /// Half follow the background's quantiles and half are even, all jittered; a changed value also gets neighbours.
  [[nodiscard]] List<double> spread_out(Index u, Index count, double reach) {
    const Axis& axis = space_.axes[u];
    const double from = std::isfinite(axis.origin) ? axis.origin : axis.median;
    const double lower = std::clamp(from - reach * axis.spread, axis.lower, axis.upper);
    const double upper = std::clamp(from + reach * axis.spread, axis.lower, axis.upper);
    const List<double>& known = subject_.background[subject_.units[u].feature()].values;
    const Index first = math::count_below(known, lower);
    const Index inside = math::count_below(known, upper) - first;
    List<double> values;
    if (reach == infinity || lower == axis.lower) values.push_back(lower);
    if (reach == infinity || upper == axis.upper) values.push_back(upper);
    const double jitter = random_.uniform();
    for (Index i = 0; i < count; ++i) {
      const double share = (static_cast<double>(i) + jitter) / static_cast<double>(count);
      values.push_back(i % 2 == 0 && inside > count
                           ? known[first + static_cast<Index>(share * static_cast<double>(inside))]
                           : std::lerp(lower, upper, share));
    }
    for (int i = 0; axis.is_changed(state_[u]) && i < 14; ++i) {
      values.push_back(std::lerp(from, state_[u], 0.3 + 0.1 * (i + jitter)));
    }
    return values;
  }

  const cases::Case<>& subject_;
  const Space<>& space_;
  Random random_;
  bool reads_trees_;
  State state_;
  List<List<double>> thresholds_;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/trees/float32.hpp>
#include <limpid/models/routing.hpp>

// overview.hpp says how the engine works, and defines its words.
namespace limpid::detail::boxes {

/// Knows where some trees can tell a column's values apart.
LIMPID_DEFERRED
class Stretches {
 public:
  Stretches(std::span<const Tree> trees, const Routing& routing, Index columns)
      : routing_(routing), thresholds_(columns), codes_(columns), has_zero_band_(columns, 0) {
    for (const Tree& tree : trees) {
      for (const Node& node : tree.nodes) {
        if (!node.is_leaf()) note(tree, node);
      }
    }
  }

  [[nodiscard]] bool is_read(Index column) const { return !thresholds_[column].empty() || !codes_[column].empty(); }

  /// Returns the column's stretches in rising order. Together they hold every double but NaN, the infinities included.
  /// A stretch also ends at each of `more_ends`.
  [[nodiscard]] List<Range> of(Index column, const List<double>& more_ends = {}) const {
    List<double> ends = thresholds_[column];
    ends.insert(ends.end(), more_ends.begin(), more_ends.end());
    const auto set_apart = [&](const Range& range) {
      if (range.lower > -infinity) ends.push_back(std::nextafter(range.lower, -infinity));
      ends.push_back(range.upper);
    };
    if (routing_.has_sentinel()) set_apart({routing_.missing_from, routing_.missing_to});
    if (has_zero_band_[column] != 0) set_apart({-routing_.zero_band, routing_.zero_band});
    for (const double code : math::distinct(math::sorted(codes_[column]))) {
      if (code != no_code) values_of_code(code, set_apart);
    }
    ends.push_back(infinity);

    List<Range> stretches;
    for (const double end : math::distinct(math::sorted(std::move(ends)))) {
      stretches.push_back({stretches.empty() ? -infinity : just_above(stretches.back().upper), end});
    }
    return stretches;
  }

 private:
  static constexpr double no_code = -1;  // It marks a column as read, even if all its sets are empty.

  [[nodiscard]] static double just_above(double x) { return trees::stepped_up(x, 1); }

  void note(const Tree& tree, const Node& node) {
    if (node.zero_is_missing) has_zero_band_[node.feature] = 1;
    if (node.category_set < 0) return thresholds_[node.feature].push_back(node.threshold);
    List<double>& codes = codes_[node.feature];
    if (codes.empty()) codes.push_back(no_code);
    for (const std::int32_t code : tree.category_sets[node.category_set].codes()) codes.push_back(code);
  }

  /// Passes on the interval of the values that have this code, unless the rule of the routing gives it to none.
  template <class Take>
  void values_of_code(double code, const Take& take) const {
    const auto has_code = [&](double x) { return routing_.category(x) == code; };
    if (!has_code(code)) return;
    // Rounding to float moves no value that has a code by this much.
    constexpr double beyond = 256;
    const double last_below = math::last_where(code - beyond, code, [&](double x) { return !has_code(x); });
    take({just_above(last_below), math::last_where(code, code + beyond, has_code)});
  }

  Routing routing_;
  List<List<double>> thresholds_;
  List<List<double>> codes_;
  List<char> has_zero_band_;
};

}  // namespace limpid::detail::boxes

#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/math/quadrature.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/shap/attribution.hpp>

// The quadrature rules of the path-dependent game.
namespace limpid::detail::tree_shap {

/// Returns the fewest Gauss-Legendre points that are exact for a path with this many slots, whose integrand has a
/// degree below that number. Banzhaf values are the integrand at t = 1/2, which is the rule of one point.
[[nodiscard]] inline Index points_for(Index slot_count, Attribution attribution) {
  return attribution == Attribution::banzhaf ? 1 : ceil_div(slot_count, 2);
}

/// Some points t of a rule, with their weights w. A register of any width can be loaded from each point on.
struct RulePoints {
  Index count = 0;
  const double* points = nullptr;
  const double* weights = nullptr;
};

/// The rules that one plan needs.
LIMPID_DEFERRED
class Rules {
 public:
  explicit Rules(Attribution attribution) : attribution_(attribution) {}

  /// Works out the rule for paths of up to `slots`, unless it is known.
  void add(Index slot_count) {
    constexpr double idle_point = 0.5;  // Any point inside (0, 1) keeps the padding's lanes finite.
    const Index count = points_for(slot_count, attribution_);
    if (rules_.size() <= count) rules_.resize(count + 1);
    math::Quadrature& rule = rules_[count];
    if (!rule.points.empty()) return;
    rule = math::gauss_legendre(count);
    for (Index i = 1; i < doubles_in(simd::Simd::avx512); ++i) rule.points.push_back(idle_point);
  }

  /// Returns a rule that has been added.
  [[nodiscard]] RulePoints of(Index slot_count) const {
    const math::Quadrature& rule = rules_[points_for(slot_count, attribution_)];
    return {.count = rule.weights.size(), .points = rule.points.data(), .weights = rule.weights.data()};
  }

 private:
  Attribution attribution_;
  List<math::Quadrature> rules_;  // For each number of points.
};

}  // namespace limpid::detail::tree_shap

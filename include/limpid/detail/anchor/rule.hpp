#pragma once
#include <algorithm>
#include <cassert>
#include <limpid/local/condition.hpp>

// anchor_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::anchor {

/// An end of an interval.
enum class Side { neither, lower, upper };

/// A condition on one variable. The case always meets it.
struct Clause {
  Index variable = 0;
  Condition condition;

  [[nodiscard]] bool is_interval() const { return condition.kind == ConditionKind::interval; }

  /// Returns where the interval ends on one side, which is infinite where it is open.
  [[nodiscard]] double cut(Side side) const { return side == Side::upper ? condition.upper : condition.lower; }

  [[nodiscard]] Clause with_cut(Side side, double at) const {
    assert(is_interval() && side != Side::neither);
    Clause clause = *this;
    if (side == Side::upper) {
      clause.condition.upper = at;
    } else {
      clause.condition.lower = at;
    }
    return clause;
  }
};

/// Returns whether the cut `a` lies nearer to the case than the cut `b` on the same side.
[[nodiscard]] inline bool is_tighter(Side side, double a, double b) { return side == Side::upper ? a < b : a > b; }

/// Returns the lower cut that just admits `x`, since an interval leaves its lower end out.
[[nodiscard]] inline double just_below(double x) { return std::nextafter(x, -infinity); }

/// Clauses that must all hold. There is at most one for each variable.
struct Rule {
  List<Clause> clauses;

  /// Returns the clause on a variable, or null.
  [[nodiscard]] const Clause* find(Index variable) const {
    for (const Clause& clause : clauses) {
      if (clause.variable == variable) return &clause;
    }
    return nullptr;
  }

  LIMPID_DEFERRED
  [[nodiscard]] Rule without(Index variable) const {
    Rule rule = *this;
    std::erase_if(rule.clauses, [&](const Clause& clause) { return clause.variable == variable; });
    return rule;
  }

  /// Returns the rule with this clause last, in place of any other on its variable.
  LIMPID_DEFERRED
  [[nodiscard]] Rule with(const Clause& clause) const {
    Rule rule = without(clause.variable);
    rule.clauses.push_back(clause);
    return rule;
  }
};

}  // namespace limpid::detail::anchor

#pragma once
#include <limpid/detail/counterfactual/constraints.hpp>
#include <limpid/detail/math/bisection.hpp>
#include <limpid/detail/trees/float32.hpp>

// Checks the caller's relations, and says which values obey them. counterfactual_impl.hpp defines the words.
namespace limpid::detail::counterfactual {

/// One of the two variables of a limit.
struct Party {
  Index variable = 0;
  Index column = 0;
  const cases::Holding* holding = nullptr;
  bool must_fall = false;  ///< Lowering it, and not raising it, helps to obey the limit.

  /// Returns whether the value is missing or a marker, and so breaks no limit.
  [[nodiscard]] bool is_exempt(double value) const {
    return holding->contents.is_missing(value) && !holding->is_on_scale(value);
  }

  /// Returns the end of a range that does most to obey the limit.
  [[nodiscard]] double best_of(const Range& range) const { return must_fall ? range.lower : range.upper; }
};

/// A `Relation` between two variables. Side 0 is the one that is limited, and side 1 the one that sets the limit.
LIMPID_DEFERRED
class PairLimit {
 public:
  /// The holdings must outlive it.
  /// @throws InvalidArgument unless the relation is between two different numeric features, and its numbers are usable.
  PairLimit(const cases::ExplainedCase<>& subject, const List<cases::Holding>& holdings, const Relation& relation)
      : parties_{party_of(subject, holdings, relation.feature, "feature"),
                 party_of(subject, holdings, relation.at_most, "at_most")},
        factor_(relation.factor),
        slack_(is_exact(relation) ? 0 : decimal_slack),
        offset_(relation.offset + slack_ * std::abs(relation.offset)),
        is_kept_as_float_(subject.model.data().holds_floats()) {
    parties_[0].must_fall = true;
    parties_[1].must_fall = factor_ < 0;
    if (parties_[0].variable == parties_[1].variable) {
      fail(subject.function(), in_words(subject), " needs two different features; bound one with a `Constraint`");
    }
    if (!std::isfinite(factor_) || factor_ == 0 || !std::isfinite(relation.offset)) {
      fail(subject.function(), in_words(subject), " has the factor ", factor_, " and the offset ", relation.offset,
           "; both must be finite, and the factor must not be 0");
    }
  }

  [[nodiscard]] const Party& party(Index side) const { return parties_[static_cast<std::size_t>(side)]; }

  /// Returns whether the values of the two sides obey it, also once the caller has stored them.
  [[nodiscard]] bool holds(double limited, double limiting) const {
    return allows(limited, limiting) || party(0).is_exempt(limited) || party(1).is_exempt(limiting);
  }

  /// Does the same for two numbers, of which neither is taken for a marker.
  [[nodiscard]] bool allows(double limited, double limiting) const {
    return limited <= most(limiting) &&
           (!is_kept_as_float_ || trees::to_float32(limited) <= most(trees::to_float32(limiting)));
  }

  /// Returns the numbers that one side may take while the other has the number `other`. There may be none.
  [[nodiscard]] Range room_for(Index side, double other) const {
    const double sign = party(side).must_fall ? 1 : -1;
    const auto obeys = [&](double x) { return side == 0 ? allows(sign * x, other) : allows(other, sign * x); };
    if (obeys(infinity)) return {};
    if (!obeys(-infinity)) return {.lower = infinity, .upper = -infinity};
    const double last = math::last_where(-infinity, infinity, obeys);
    return sign > 0 ? Range{.upper = last} : Range{.lower = -last};
  }

  [[nodiscard]] std::string in_words(const cases::ExplainedCase<>& subject) const {
    return concat("the relation that limits '", subject.variables[party(0).variable].name, "' by '",
                  subject.variables[party(1).variable].name, "'");
  }

 private:
  /// In doubles, 0.7 * 90 is less than 63. Each term of a limit is therefore raised by this share of its size, which
  /// covers the rounding of four decimal numbers, their product and their sum.
  static constexpr double decimal_slack = 4 * std::numeric_limits<double>::epsilon();

  /// Multiplying by a power of two does not round.
  [[nodiscard]] static bool is_exact(const Relation& relation) {
    int exponent = 0;
    return std::abs(std::frexp(relation.factor, &exponent)) == 0.5 && relation.offset == 0;
  }

  [[nodiscard]] static Party party_of(const cases::ExplainedCase<>& subject, const List<cases::Holding>& holdings,
                                      const FeatureKey& key, const char* member) {
    if (!key.is_name() && Index{key} == Index{Relation().feature}) {
      fail(subject.function(), "a relation needs both of its features, and one has no `", member, "`");
    }
    const Index j = subject.model.column(key);
    const Index v = subject.players.holding(j);
    if (subject.variables[v].is_categorical || holdings[v].contents.is_categorical()) {
      fail(subject.function(), "a relation compares numbers, and '", subject.model.schema().name(j),
           "' is categorical; list the codes that it may take in a `Constraint`");
    }
    return {.variable = v, .column = j, .holding = &holdings[v]};
  }

  /// Every step of this keeps or reverses the order, which `room_for` and the proofs rely on.
  [[nodiscard]] double most(double limiting) const {
    const double product = factor_ * limiting;
    return std::fma(product, 1 + std::copysign(slack_, product), offset_);
  }

  std::array<Party, 2> parties_;
  double factor_;
  double slack_;
  double offset_;
  bool is_kept_as_float_;
};

/// Returns the limits of the caller's relations. The holdings must outlive them.
/// @throws InvalidArgument if one is invalid, or the stated constraints on its two features leave no way to obey it.
LIMPID_DEFERRED
[[nodiscard]] List<PairLimit<>> limits_of(const cases::ExplainedCase<>& subject, const List<cases::Holding>& holdings,
                                          const ColumnConstraints<>& constraints, const List<Relation>& relations) {
  List<PairLimit<>> limits;
  for (const Relation& relation : relations) {
    const PairLimit<>& limit = limits.emplace_back(subject, holdings, relation);
    const auto best_of = [&](const Party& party) {
      const double own = subject.row[party.column];
      return party.is_exempt(own) ? own : party.best_of(constraints.stated_reach(party.column));
    };
    const double limited = best_of(limit.party(0));
    const double limiting = best_of(limit.party(1));
    if (!limit.holds(limited, limiting)) {
      fail(subject.function(), limit.in_words(subject), " cannot hold: the other constraints keep them at best at ",
           limited, " and ", limiting, "; let one of the two move further");
    }
  }
  return limits;
}

}  // namespace limpid::detail::counterfactual

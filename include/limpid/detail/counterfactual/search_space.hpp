#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/counterfactual/mender.hpp>

namespace limpid::detail::counterfactual {

/// A changed case as a search sees it, with one number for each variable. That is a feature's value, or for a one-hot
/// group its level, as `columns::OneHot::level_of` gives it.
using Candidate = List<double>;

/// One variable's new value.
struct Move {
  Index variable = 0;
  double value = 0;
};

/// The caller's options that say what may change. They must outlive the search space.
struct Restrictions {
  const List<Constraint>& constraints;
  const List<Relation>& relations;
  const FeatureList& fixed;
  const FeatureList& derived;
  const std::function<void(std::span<double>)>& derive;
  Index max_changes = 0;  ///< 0 stands for no limit.
};

/// All the candidates that the constraints permit, with the distances between them. It holds the constraints once for
/// every search: a proposed value goes through its `Domain::nearest`, a move through `make`, and an answer through
/// `admits`.
LIMPID_DEFERRED
class SearchSpace {
 public:
  SearchSpace(const cases::ExplainedCase<>& subject, const Restrictions& restrictions)
      : subject_(subject),
        holdings_(cases::holdings_of(subject)),
        constraints_(subject, restrictions.constraints, restrictions.fixed),
        derived_columns_(subject.model.columns(restrictions.derived)),
        derive_(restrictions.derive),
        origin_(candidate_of(subject.row)),
        max_changes_(restrictions.max_changes > 0 ? std::min(restrictions.max_changes, size()) : size()) {
    const List<Index> derived = derived_variables();
    for (Index v = 0; v < size(); ++v) {
      const bool is_derived = std::find(derived.begin(), derived.end(), v) != derived.end();
      domains_.push_back(constraints_.domain_of(subject.variables[v], holdings_[v], origin_[v], is_derived));
    }
    limits_ = limits_of(subject, holdings_, constraints_, restrictions.relations);
    for (const PairLimit<>& limit : limits_) {
      for (const Index side : {0, 1}) {
        is_limited_.resize(size(), 0);
        is_limited_[limit.party(side).variable] = 1;
        has_derived_limit_ = has_derived_limit_ || domains_[limit.party(side).variable].is_derived;
      }
    }
  }

  // The domains and the limits point into the holdings.
  SearchSpace(const SearchSpace&) = delete;
  SearchSpace& operator=(const SearchSpace&) = delete;

  /// Returns the number of variables.
  [[nodiscard]] Index size() const { return subject_.variables.size(); }
  [[nodiscard]] const Domain& domain(Index v) const { return domains_[v]; }
  [[nodiscard]] const cases::Holding& holding(Index v) const { return holdings_[v]; }
  [[nodiscard]] const Candidate& origin() const { return origin_; }
  [[nodiscard]] Index max_changes() const { return max_changes_; }
  [[nodiscard]] List<Index> derived_variables() const { return subject_.variables_of(derived_columns_); }
  [[nodiscard]] const List<PairLimit<>>& limits() const { return limits_; }
  [[nodiscard]] bool has_limits() const { return !limits_.empty(); }

  /// Returns whether a move of this variable can break a limit.
  [[nodiscard]] bool may_push(Index v) const { return has_limits() && (has_derived_limit_ || is_limited_[v] != 0); }

  /// Rules a variable out for later searches, or lets it back in. It must be one that may both stay and move.
  void set_may_move(Index v, bool may_move) {
    assert(domains_[v].may_stay);
    domains_[v].may_move = may_move;
  }

  // These return any row as a candidate, whether it is permitted or not.
  [[nodiscard]] Candidate candidate_of(const cases::Point& point) const {
    return read_candidate([&](Index j) { return point[j]; });
  }
  [[nodiscard]] Candidate background_candidate(Index row) const {
    const DataView& rows = subject_.background.rows();
    return read_candidate([&](Index j) { return rows(row, j); });
  }

  /// Returns the candidate with every value brought into its domain, and mended. It may still have too many changes.
  [[nodiscard]] Candidate nearest(Candidate candidate) const {
    assert(candidate.size() == size());
    for (Index v = 0; v < size(); ++v) candidate[v] = domains_[v].nearest(candidate[v]);
    mend(candidate);
    return candidate;
  }

  /// Moves variables until the candidate obeys every limit. If that fails, no verdict on it will be known.
  void mend(Candidate& candidate, const MendingRules& rules = {}) const {
    // Mending may change what a derived feature is made of, and then has to start again.
    constexpr int most_derivations = 4;
    for (int done = 0; has_limits() && done < (has_derived_limit_ ? most_derivations : 1); ++done) {
      Candidate values = with_derived_values(candidate);
      if (obeys_limits(values)) return;
      Mender<>(domains_, limits_, max_changes_, rules).mend(values);
      for (Index v = 0; v < size(); ++v) {
        if (!domains_[v].is_derived) candidate[v] = values[v];
      }
    }
  }

  /// Makes a move, and pushes other variables as far as the limits demand. If they have no room, it is cut short.
  void make(const Move& move, Candidate& candidate) const {
    candidate[move.variable] = move.value;
    if (may_push(move.variable)) mend(candidate, {.moved = move.variable});
  }

  [[nodiscard]] Candidate after(Candidate candidate, const Move& move) const {
    make(move, candidate);
    return candidate;
  }

  /// Returns where every search starts: the case, moved only as far as its bounds and the limits demand.
  [[nodiscard]] Candidate start() const { return nearest(origin_); }

  [[nodiscard]] bool admits(const Candidate& candidate) const {
    for (Index v = 0; v < size(); ++v) {
      if (!is_same_value(domains_[v].nearest(candidate[v]), candidate[v])) return false;
    }
    return count_changes(candidate) <= max_changes_ && (!has_limits() || obeys_limits(with_derived_values(candidate)));
  }

  /// Returns whether a row, with its derived features, obeys every limit.
  [[nodiscard]] bool row_obeys_limits(const double* row) const {
    return std::all_of(limits_.begin(), limits_.end(), [&](const PairLimit<>& limit) {
      return limit.holds(row[limit.party(0).column], row[limit.party(1).column]);
    });
  }

  /// Writes a candidate as a row, in which the derived features still have the case's values.
  void write(const Candidate& candidate, double* row) const {
    assert(candidate.size() == size());
    for (Index v = 0; v < size(); ++v) write_move({v, candidate[v]}, row);
  }

  /// Changes one variable of a row.
  void write_move(const Move& move, double* row) const {
    const cases::Variable& variable = subject_.variables[move.variable];
    if (!domains_[move.variable].is_changed(move.value)) {
      for (const Index j : variable.columns) row[j] = subject_.row[j];
    } else if (const auto& coding = holdings_[move.variable].coding) {
      coding->write(static_cast<Index>(move.value), row);
    } else {
      row[variable.first_column()] = move.value;
    }
  }

  /// Recomputes the derived features of a row, and returns whether they then obey the caller's constraints.
  bool derive(double* row) const {
    if (!derive_) return true;
    derive_({row, static_cast<std::size_t>(subject_.features())});
    return std::all_of(derived_columns_.begin(), derived_columns_.end(),
                       [&](Index j) { return constraints_.allows_derived(j, row[j]); });
  }

  [[nodiscard]] Index count_changes(const Candidate& candidate) const {
    Index count = 0;
    for (Index v = 0; v < size(); ++v) count += static_cast<Index>(domains_[v].is_changed(candidate[v]));
    return count;
  }

  /// Returns the variables that the candidate changes, the one with the largest weighted distance first.
  [[nodiscard]] List<Index> changed_variables(const Candidate& candidate) const {
    List<double> costs(size(), -1.0);  // An unchanged variable ranks below a change that costs nothing.
    for (Index v = 0; v < size(); ++v) {
      const Domain& own = domains_[v];
      if (own.is_changed(candidate[v])) costs[v] = own.weight * own.distance_from_origin(candidate[v]);
    }
    return largest(costs, count_changes(candidate));
  }

  /// Returns the distance that results report.
  [[nodiscard]] double distance(const Candidate& a, const Candidate& b) const {
    double total = 0;
    for (Index v = 0; v < size(); ++v) total += domains_[v].distance(a[v], b[v]);
    return total;
  }

  /// Returns the distance with the caller's cost of each variable.
  [[nodiscard]] double weighted_distance(const Candidate& a, const Candidate& b) const {
    double total = 0;
    for (Index v = 0; v < size(); ++v) total += domains_[v].weight * domains_[v].distance(a[v], b[v]);
    return total;
  }

  /// Returns the weighted distance from the case, plus `per_change` for each change.
  [[nodiscard]] double cost(const Candidate& candidate, double per_change) const {
    return weighted_distance(origin_, candidate) + per_change * static_cast<double>(count_changes(candidate));
  }

  /// Returns the distance from a candidate to a background row, or some number of at least `limit` if it is that far.
  [[nodiscard]] double distance_to_row(const Candidate& candidate, Index row, double limit) const {
    const DataView& rows = subject_.background.rows();
    double total = 0;
    for (Index v = 0; v < size() && total < limit; ++v) {
      total += domains_[v].distance(candidate[v], read_variable(v, [&](Index j) { return rows(row, j); }));
    }
    return total;
  }

 private:
  /// A candidate holds the case's values of the derived features. This puts in those that a limit needs to see.
  [[nodiscard]] Candidate with_derived_values(Candidate candidate) const {
    if (!has_derived_limit_) return candidate;
    cases::Point row(subject_.features());
    write(candidate, row.data());
    derive(row.data());
    for (const Index j : derived_columns_) {
      if (const Index v = subject_.players.holding(j); is_limited_[v] != 0) candidate[v] = row[j];
    }
    return candidate;
  }

  [[nodiscard]] bool obeys_limits(const Candidate& values) const {
    return std::all_of(limits_.begin(), limits_.end(), [&](const PairLimit<>& limit) {
      return limit.holds(values[limit.party(0).variable], values[limit.party(1).variable]);
    });
  }

  /// `value(j)` gives a row's value in column j.
  template <class Value>
  [[nodiscard]] double read_variable(Index v, const Value& value) const {
    const auto& coding = holdings_[v].coding;
    return coding ? static_cast<double>(coding->level_of(value)) : value(subject_.variables[v].first_column());
  }

  template <class Value>
  [[nodiscard]] Candidate read_candidate(const Value& value) const {
    Candidate candidate(size());
    for (Index v = 0; v < size(); ++v) candidate[v] = read_variable(v, value);
    return candidate;
  }

  const cases::ExplainedCase<>& subject_;
  List<cases::Holding> holdings_;
  ColumnConstraints<> constraints_;
  List<Index> derived_columns_;
  const std::function<void(std::span<double>)>& derive_;
  Candidate origin_;
  Index max_changes_;
  List<Domain> domains_;
  List<PairLimit<>> limits_;
  List<char> is_limited_;  // For each variable, whether it is in a limit. It is empty if there are none.
  bool has_derived_limit_ = false;
};

}  // namespace limpid::detail::counterfactual

#pragma once
#include <limpid/detail/anchor/rule.hpp>
#include <limpid/detail/cases/holding.hpp>

// What a clause on one variable can be, given what the variable holds. Nothing here asks the model.
namespace limpid::detail::anchor {

/// How near to the case the cuts come.
enum class Grain {
  coarse,  ///< They lie at the background's deciles, between its levels, and around its special values.
  fine,    ///< They also lie at ever nearer values, up to the case's own.
  dense,   ///< They also lie between the deciles. No race could afford so many, but they let a cut widen further.
};

/// One variable as the rules about one case see it.
LIMPID_DEFERRED
class Axis {
 public:
  Axis(const cases::ExplainedCase<>& subject, Index v, cases::Holding holding)
      : v_(v),
        column_(subject.variables[v].column_in(subject.row)),
        own_(subject.row[column_]),
        holding_(std::move(holding)) {
    const columns::Contents& contents = holding_.contents;
    for (const columns::Special& special : contents.specials) {
      if (special.role == columns::Role::missing) markers_.push_back(special.value);
    }
    if (!markers_.empty()) {
      unmarked_ = contents.summary->all.values;
      std::erase_if(*unmarked_, [&](double x) { return contents.is_missing(x); });
    }
    for (const std::optional<double> declared : {contents.markers.of_feature, contents.markers.of_model}) {
      if (declared) markers_.push_back(*declared);
    }
    if (contents.markers.hold(own_)) markers_.push_back(own_);
    markers_ = math::distinct(math::sorted(math::finite_values(markers_)));
  }

  [[nodiscard]] const cases::Holding& holding() const { return holding_; }

  /// Returns the background's values that are not missing, in rising order.
  [[nodiscard]] const List<double>& values() const {
    return unmarked_ ? *unmarked_ : holding_.contents.summary->all.values;
  }

  /// Returns the loosest clause: the case's category or missing value, or an interval without cuts yet.
  [[nodiscard]] Clause open_clause() const {
    const columns::Contents& contents = holding_.contents;
    if (contents.is_missing(own_)) return clause_of(ConditionKind::is_missing);
    const bool is_code_for_unknown = std::isfinite(own_) && !holding_.is_on_scale(own_);
    const bool has_no_order = holding_.coding || contents.shape == columns::Shape::categories;
    return clause_of(is_code_for_unknown || has_no_order ? ConditionKind::equals : ConditionKind::interval);
  }

  /// Returns the cuts on one side of the case's value, from the loosest to the tightest. Each of them admits the case
  /// and leaves out some of the background.
  [[nodiscard]] List<double> cuts(Side side, Grain grain) const {
    const bool is_upper = side == Side::upper;
    if (values().empty() || !std::isfinite(own_)) return {};
    List<double> cuts = coarse_cuts();
    if (grain != Grain::coarse) add_fine_cuts(is_upper, cuts);
    if (grain == Grain::dense) add_quantiles(values(), dense_parts, cuts);
    std::erase_if(cuts, [&](double cut) {
      const bool admits_case = is_upper ? cut >= own_ : cut < own_;
      const bool admits_all = is_upper ? cut >= values().back() : cut < values().front();
      return !admits_case || admits_all;
    });
    cuts = math::distinct(math::sorted(cuts));
    if (is_upper) std::reverse(cuts.begin(), cuts.end());
    return cuts;
  }

  /// Returns the clause that keeps the variable as near to the case's value as the cuts allow.
  [[nodiscard]] Clause tightest_clause() const {
    Clause clause = open_clause();
    if (!clause.is_interval()) return clause;
    for (const Side side : {Side::lower, Side::upper}) {
      if (const List<double> fine = cuts(side, Grain::fine); !fine.empty()) clause = clause.with_cut(side, fine.back());
    }
    return clause;
  }

  /// Returns the clause that keeps the variable in the case's bin. A level or a special value is a bin of its own, and
  /// the spread has four, of which the outer ones reach to the next special value or to infinity.
  [[nodiscard]] Clause bin_clause() const {
    const columns::Contents& contents = holding_.contents;
    Clause clause = open_clause();
    if (!clause.is_interval()) return clause;
    const bool is_own_bin = contents.has_only_levels() || contents.special(own_) != nullptr;
    if (is_own_bin && std::isfinite(own_)) return clause_of(ConditionKind::equals);

    const List<double>& spread = contents.spread().values;
    if (spread.empty()) return clause;
    List<double> edges{math::quantile(spread, 0.25), math::quantile(spread, 0.5), math::quantile(spread, 0.75)};
    for (const columns::Special& special : contents.specials) {
      if (special.role == columns::Role::missing) continue;
      edges.push_back(special.value < own_ ? special.value : std::max(own_, value_below(special.value)));
    }
    for (const double edge : edges) {
      const Side side = edge < own_ ? Side::lower : Side::upper;
      if (is_tighter(side, edge, clause.cut(side))) clause = clause.with_cut(side, edge);
    }
    return clause;
  }

 private:
  static constexpr Index deciles = 10;
  static constexpr Index dense_parts = 40;  // A step then moves a few percent of a pool, and about one miss.

  [[nodiscard]] Clause clause_of(ConditionKind kind) const {
    Clause clause{.variable = v_, .condition = {.feature = column_, .kind = kind}};
    if (kind == ConditionKind::equals) {
      // These bounds admit the same value when they are read as an interval.
      const bool has_codes = holding_.coding || holding_.contents.is_categorical();
      clause.condition.lower = has_codes ? own_ - 1 : just_below(own_);
      clause.condition.upper = own_;
    } else {
      clause.condition.missing_values = markers_;
    }
    return clause;
  }

  /// Returns the background's next value below `value`, which is minus infinity if there is none.
  [[nodiscard]] double value_below(double value) const {
    const Index below = math::count_below(values(), value);
    return below > 0 ? values()[below - 1] : -infinity;
  }

  static void add_quantiles(const List<double>& ordered, Index parts, List<double>& cuts) {
    if (ordered.empty()) return;
    for (Index part = 1; part < parts; ++part) cuts.push_back(ordered[part * (ordered.size() - 1) / parts]);
  }

  [[nodiscard]] List<double> coarse_cuts() const {
    constexpr Index most_levels = 32;  // Every cut is a candidate in each race, so longer scales get their deciles.
    const columns::Contents& contents = holding_.contents;
    List<double> cuts;
    if (contents.has_only_levels() && contents.levels().size() <= most_levels) {
      for (const columns::Level& level : contents.levels()) {
        if (!contents.is_missing(level.value)) cuts.push_back(level.value);
      }
      return cuts;
    }
    add_quantiles(contents.is_categorical() ? values() : contents.spread().values, deciles, cuts);
    for (const columns::Special& special : contents.specials) {
      if (special.role == columns::Role::missing) continue;
      cuts.push_back(special.value);
      cuts.push_back(value_below(special.value));
    }
    return cuts;
  }

  /// The gap in ranks starts at half a decile, and halves until the cut is the case's neighbour.
  void add_fine_cuts(bool is_upper, List<double>& cuts) const {
    const List<double>& known = values();
    const Index place = math::count_below(known, own_);
    for (Index gap = known.size() / (2 * deciles);; gap /= 2) {
      const Index rank = is_upper ? place + gap : place - 1 - gap;
      cuts.push_back(known[std::clamp<Index>(rank, 0, known.size() - 1)]);
      if (gap == 0) break;
    }
    cuts.push_back(is_upper ? own_ : just_below(own_));
  }

  Index v_;
  Index column_;
  double own_;
  cases::Holding holding_;
  List<double> markers_;                  // Those that are declared, and the forms in which the tables hold them.
  std::optional<List<double>> unmarked_;  // The values, if the summary's own list holds a marker.
};

}  // namespace limpid::detail::anchor

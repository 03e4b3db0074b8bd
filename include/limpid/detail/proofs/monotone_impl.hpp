#pragma once
#include <limpid/detail/proofs/pairs.hpp>
#include <limpid/proofs/monotone.hpp>
#include <numeric>

// A prediction that goes the wrong way does so over one *step*, from a cell of the feature to the next. Then some term
// of some contrast goes the wrong way too, for even in floating point, a sum cannot rise unless a term does. So:
//   1. One pass over the trees finds the *suspects*: a term and a step where the leaves beyond a split overlap. A model
//      that was trained with the constraint usually has none.
//   2. A search of the suspect's tree alone tells whether the term really gains anywhere.
//   3. If so, a search of all the trees that the step changes looks for a pair where the term and the contrast both
//   gain.
//
// subject.hpp defines the other words.
namespace limpid {
namespace detail::proofs {

/// Goes through those three stages. The subject must outlive it.
LIMPID_DEFERRED
class MonotoneProof {
 public:
  MonotoneProof(Subject<>& subject, Index feature, Direction direction, Index output)
      : subject_(subject), pairs_(subject, {feature}), feature_(feature), direction_(direction), output_(output) {
    for (const boxes::Axis& axis : subject.axes) {
      if (axis.columns.front() != feature) {
        other_axes_.push_back(axis);
        continue;
      }
      for (Index cell = 0; cell < axis.cells() && !is_gap_cell(axis, cell); ++cell) values_.push_back(axis.value(cell));
    }
    for (Index cell = 0; cell < step_count(); ++cell) {
      const auto may_be_missing = [&](double value) { return routing().is_missing(value, true); };
      if (may_be_missing(values_[cell]) || may_be_missing(values_[cell + 1])) steps_at_zero_.push_back(cell);
    }
    for (const List<double>& contrast : subject.contrasts(output)) find_suspects(contrast);
  }

  /// Fills in the status, and the witness if there is one.
  void decide(Monotonicity& result) {
    const bool is_complete = try_all(boxes::no_limit, subject_.effort);
    if (predictions_.empty()) {
      result.status = is_complete ? ProofStatus::holds : ProofStatus::unknown;
      return;
    }
    if (has_gaps_) {
      // A witness without gaps is more convincing.
      boxes::Effort part = subject_.effort.part(subject_.effort.left() / parts_of_first_try);
      try_all({.cost = infinity, .changes = 0}, part);
      subject_.effort.spend(part.used());
    }
    result.status = ProofStatus::fails;
    result.witness = witness_;
    result.predictions = predictions_;
  }

 private:
  /// Each suspect first gets one of this many parts of the effort, so that a hard one cannot hide an easy witness.
  static constexpr Index parts_of_first_try = 32;

  /// The terms of one contrast that one step changes.
  struct Step {
    Index lower_cell = 0;
    List<double> contrast{};
    List<Term> terms{};
    List<char> is_suspect{};  // One for each term.
  };

  struct Suspect {
    const Step* step;
    Index term;
  };

  /// Returns the values that a step's pair goes from and to, such that a gain is the wrong way.
  [[nodiscard]] std::pair<double, double> ends_of(Index lower_cell) const {
    const std::pair upward{values_[lower_cell], values_[lower_cell + 1]};
    return direction_ == Direction::falling ? upward : std::pair{upward.second, upward.first};
  }

  [[nodiscard]] const Routing& routing() const { return subject_.trees.parts().routing; }

  [[nodiscard]] Index step_count() const { return std::max<Index>(0, values_.size() - 1); }

  /// Returns the lower cells of the steps that a split of the feature may divide.
  [[nodiscard]] List<Index> steps_to_look_at(const Node& node) const {
    if (node.category_set >= 0) {
      List<Index> all(step_count());
      std::iota(all.begin(), all.end(), 0);
      return all;
    }
    List<Index> cells = routing().is_plain(node) ? List<Index>() : steps_at_zero_;
    const Index last_left = math::count_up_to(values_, node.threshold) - 1;
    if (last_left >= 0 && last_left < step_count()) cells.push_back(last_left);
    return cells;
  }

  void find_suspects(const List<double>& contrast) {
    List<Step> steps(step_count());
    for (const Term& term : pairs_.terms_of(contrast)) {
      const List<Range> ranges = ranges_below(*term.tree, term.k);
      for (const Node& node : term.tree->nodes) {
        if (node.feature != feature_) continue;
        for (const Index cell : steps_to_look_at(node)) note_split(term, node, ranges, cell, steps[cell]);
      }
    }
    for (Step& step : steps) {
      if (std::find(step.is_suspect.begin(), step.is_suspect.end(), 1) == step.is_suspect.end()) continue;
      step.contrast = contrast;
      steps_.push_back(std::move(step));
    }
  }

  /// Adds a term to a step if this split divides the step. The term is a suspect if the leaves that the pair goes to
  /// are not all on the right side of those that it comes from.
  void note_split(const Term& term, const Node& node, const List<Range>& ranges, Index lower_cell, Step& step) const {
    const auto [from, to] = ends_of(lower_cell);
    const Index before = routing().child(*term.tree, node, from);
    const Index after = routing().child(*term.tree, node, to);
    if (before == after) return;
    step.lower_cell = lower_cell;
    if (step.terms.empty() || step.terms.back().tree != term.tree || step.terms.back().k != term.k) {
      step.terms.push_back(term);
      step.is_suspect.push_back(0);
    }
    const bool may_gain =
        term.weight > 0 ? ranges[after].upper > ranges[before].lower : ranges[after].lower < ranges[before].upper;
    if (may_gain) step.is_suspect.back() = 1;
  }

  /// Tries every suspect until one gives a witness, and returns whether all of them were cleared.
  bool try_all(const boxes::Load& limit, boxes::Effort& effort) {
    is_found_ = false;
    const Index first_try = effort.left() / parts_of_first_try;
    List<Suspect> hard;
    for (const Step& step : steps_) {
      for (Index term = 0; term < step.terms.size(); ++term) {
        if (step.is_suspect[term] == 0) continue;
        boxes::Effort part = effort.part(first_try);
        if (!is_cleared({&step, term}, limit, part)) hard.push_back({&step, term});
        effort.spend(part.used());
        if (is_found_ || (effort.left() == 0 && !hard.empty())) return false;
      }
    }
    return std::all_of(hard.begin(), hard.end(), [&](const Suspect& one) { return is_cleared(one, limit, effort); });
  }

  /// Returns whether it is proved that the suspect gives no witness within the limit. If it gives one, that is kept.
  bool is_cleared(const Suspect& suspect, const boxes::Load& limit, boxes::Effort& effort) {
    const Step& step = *suspect.step;
    const std::pair<double, double> ends = ends_of(step.lower_cell);
    cases::Point pair = Pairs<>::doubled(subject_.first_row());
    pair[feature_] = ends.first;
    pair[subject_.features() + feature_] = ends.second;
    List<Tree> gains;
    const auto add_gain = [&](Index term) {
      const Tree& tree = *step.terms[term].tree;
      const auto divides = [&](const Node& node) {
        return routing().child(tree, node, ends.first) != routing().child(tree, node, ends.second);
      };
      effort.spend(tree.nodes.size());
      pairs_.add_gain(step.terms[term], divides, term == suspect.term ? 0 : 1, gains);
    };

    add_gain(suspect.term);
    const boxes::Inequality term_gains{pairs_.weights({1, 0}), least_gain_of(step.terms[suspect.term])};
    if (never_gains(gains, pair, term_gains, limit, effort)) return true;
    for (Index term = 0; term < step.terms.size(); ++term) {
      if (term != suspect.term) add_gain(term);
    }
    // Where the model's sums are rounded, they may rise although their exact values do not.
    const boxes::SumSizes<>& sizes = subject_.link.sizes();
    const double quantum = sizes.quantum(step.contrast);
    const boxes::Inequality all_gain{pairs_.weights({1, 1}), quantum > 0 ? quantum : -sizes.allowance(step.contrast)};
    const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
      goal.is_over = take(boxes::row_at(other_axes_, find.cells, pair), find);
      return goal.is_over;
    };
    return boxes::StagedSearch<>(pairs_.whole_forest_of(gains), other_axes_, pair, {all_gain, term_gains})
        .run(limit, judge, effort)
        .is_complete;
  }

  /// Returns a positive number that the term gains at least, wherever it gains at all.
  [[nodiscard]] static double least_gain_of(const Term& term) {
    List<double> leaves;
    for (Index n = 0; n < term.tree->nodes.size(); ++n) {
      if (term.tree->nodes[n].is_leaf()) leaves.push_back(term.tree->values[n * term.tree->width + term.k]);
    }
    leaves = math::distinct(math::sorted(std::move(leaves)));
    double least = leaves.back() - leaves.front();
    for (Index i = 1; i < leaves.size(); ++i) least = std::min(least, leaves[i] - leaves[i - 1]);
    return least;
  }

  /// Searches one term's two trees, on axes that have only the cells which those need.
  [[nodiscard]] bool never_gains(const List<Tree>& gains, const cases::Point& pair, const boxes::Inequality& inequality,
                                 const boxes::Load& limit, boxes::Effort& effort) const {
    const boxes::Stretches<> stretches(gains, routing(), pair.size());
    List<boxes::Axis> axes;
    for (const cases::Variable& variable : subject_.variables) {
      const auto is_read = [&](Index j) { return j != feature_ && stretches.is_read(j); };
      if (std::any_of(variable.columns.begin(), variable.columns.end(), is_read)) {
        axes.push_back(subject_.region.axis_of(variable, stretches));
      }
    }
    const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
      goal.is_over = inequality.value_of(find.sums) > 0;
      return true;
    };
    return boxes::StagedSearch<>(pairs_.forest_of(gains), axes, pair, {inequality})
        .run(limit, judge, effort)
        .is_complete;
  }

  /// Keeps a pair as the witness if the model's own predictions go the wrong way over it.
  bool take(const cases::Point& pair, const boxes::Find& find) {
    auto [from, to] = pairs_.rows_of(pair);
    List<double> predictions{subject_.predict(from)[output_], subject_.predict(to)[output_]};
    if (!(predictions[1] > predictions[0])) return false;
    if (direction_ == Direction::rising) {
      std::swap(from, to);
      std::swap(predictions[0], predictions[1]);
    }
    witness_ = witness_of(from, to);
    predictions_ = std::move(predictions);
    has_gaps_ = find.load.changes > 0;
    is_found_ = true;
    return true;
  }

  Subject<>& subject_;
  Pairs<> pairs_;
  Index feature_;
  Direction direction_;
  Index output_;
  List<double> values_;        // These are the feature's cells, in rising order and without its gaps.
  List<Index> steps_at_zero_;  // A split that takes 0 as missing may divide these, whatever its threshold.
  List<boxes::Axis> other_axes_;
  List<Step> steps_;  // Only those with a suspect are kept.
  Matrix witness_;
  List<double> predictions_;
  bool is_found_ = false;  // The present `try_all` has found a witness.
  bool has_gaps_ = false;  // The witness has a gap that it might do without.
};

LIMPID_ENTRY
Monotonicity verify_monotone(const ModelRef& model, const FeatureKey& feature, Direction direction,
                             const ProofOptions& options) {
  const char* const function = "verify_monotone";
  if (direction == Direction::any) fail(function, "the direction is `any`; say whether it is `rising` or `falling`");
  Subject<> subject(function, model, options);
  const Index j = subject.calls().column(feature);
  const cases::Variable& variable = subject.variables[subject.players.holding(j)];
  if (variable.is_one_hot || (variable.is_categorical && !subject.schema[j].ordered)) {
    fail(function, "'", variable.name, "' holds categories, which have no order unless the schema says `ordered`; ",
         "largest_effect tells how much they matter");
  }
  Monotonicity result{.feature = j, .direction = direction, .output = subject.rules().output(options.output)};
  MonotoneProof<>(subject, j, direction, result.output).decide(result);
  result.players = subject.players;
  result.about = subject.finish("Monotonicity", {});
  return result;
}

}  // namespace detail::proofs

LIMPID_ENTRY
List<double> Monotonicity::witness_values(const FeatureKey& key) const {
  return detail::proofs::witness_column(witness, players, key);
}

LIMPID_ENTRY
std::string Monotonicity::sentence() const {
  using detail::concat;
  const Schema schema = players.schema();
  const std::string name = schema.name(feature);
  const std::string what = detail::proofs::output_text(about, output);
  const char* const wrong_way = direction == Direction::rising ? "falls" : "rises";
  if (status == ProofStatus::holds) {
    return concat("Within the box, ", what, " never ", wrong_way, " as ", name, " rises.");
  }
  if (status == ProofStatus::unknown) {
    return concat("The effort ran out before it was known whether ", what, " ever ", wrong_way, " as ", name,
                  " rises.");
  }
  const int digits =
      std::max(detail::text::value_digits, detail::text::digits_to_tell(witness(0, feature), witness(1, feature)));
  const auto value_in = [&](Index row) {
    return detail::text::value_text(schema[feature], witness(row, feature), digits);
  };
  return concat("There is a case where ", what, ' ', wrong_way, ' ',
                detail::proofs::from_to_text(predictions[0], predictions[1]), " as ", name, " rises from ", value_in(0),
                " to ", value_in(1), '.');
}

}  // namespace limpid

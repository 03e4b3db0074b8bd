#pragma once
#include <limpid/detail/proofs/pairs.hpp>
#include <limpid/detail/proofs/rise.hpp>
#include <limpid/proofs/largest_effect.hpp>

// The search first finds the largest gain of each contrast, for which only the leaves below a moved column count. That
// settles it if the link is a straight line. Otherwise the gain bounds the effect, and a second search, of the whole
// model, looks for pairs that have both a large gain and a start where the link is steep.
//
// subject.hpp defines the words.
namespace limpid {
namespace detail::proofs {

/// The subject must outlive it.
LIMPID_DEFERRED
class EffectSearch {
 public:
  /// `moved` holds whole variables.
  EffectSearch(Subject<>& subject, const List<Index>& moved, Index output)
      : subject_(subject),
        pairs_(subject, moved),
        axes_(subject.axes),
        start_(Pairs<>::doubled(subject.first_row())),
        result_{.features = moved, .output = output} {
    for (boxes::Axis axis : subject.axes) {
      if (std::find(moved.begin(), moved.end(), axis.columns.front()) == moved.end()) continue;
      for (Index& j : axis.columns) j += subject.features();
      axes_.push_back(std::move(axis));
    }
    take(start_);
  }

  [[nodiscard]] LargestEffect run() && {
    const bool is_straight = outputs::is_affine(subject_.trees.link());
    const List<List<double>> contrasts = subject_.contrasts(result_.output);
    List<Gain> gains;
    for (const List<double>& contrast : contrasts) {
      const Index searches_left = contrasts.size() * (is_straight ? 1 : 2) - gains.size();
      within_part(searches_left, [&](boxes::Effort& part) { gains.push_back(largest_gain(contrast, part)); });
    }
    result_.is_exact = true;
    for (Index c = 0; c < gains.size(); ++c) {
      if (gains[c].trees.empty()) continue;
      Rise<> rise(subject_, pairs_, result_.output, contrasts[c], gains[c].most);
      bool is_complete = gains[c].is_complete;
      if (!is_straight) {
        within_part(gains.size() - c, [&](boxes::Effort& part) { is_complete = climb(gains[c], rise, part); });
      }
      if (is_straight || !is_complete) result_.upper_bound = std::max(result_.upper_bound, rise.most());
      result_.is_exact = result_.is_exact && is_complete;
    }
    result_.upper_bound = std::max(result_.upper_bound, result_.effect);
    return std::move(result_);
  }

 private:
  // A joint tree can have the square of a tree's leaves. All of them together must leave effort and memory to search.
  static constexpr Index visits_per_joint_node = 256;
  static constexpr Index most_joint_nodes = 1'000'000;

  /// What is known about the gains of one contrast.
  struct Gain {
    List<Tree> trees{};   // They add up to it. There are none if it is always 0.
    List<Index> cells{};  // Those of the pair that gains most.
    double most = 0;
    bool is_complete = true;
  };

  void within_part(Index parts, const std::function<void(boxes::Effort&)>& work) {
    boxes::Effort part = subject_.effort.part(subject_.effort.left() / parts);
    work(part);
    subject_.effort.spend(part.used());
  }

  /// Keeps a pair if it is the first, or the model's own predictions rise more over it than over any before.
  bool take(const cases::Point& pair) {
    const auto [from, to] = pairs_.rows_of(pair);
    const List<double> predictions{subject_.predict(from)[result_.output], subject_.predict(to)[result_.output]};
    if (!result_.predictions.empty() && !(predictions[1] - predictions[0] > result_.effect)) return false;
    result_.effect = predictions[1] - predictions[0];
    result_.predictions = predictions;
    result_.witness = witness_of(from, to);
    return true;
  }

  Gain largest_gain(const List<double>& contrast, boxes::Effort& effort) {
    Gain gain;
    const List<Term> terms = pairs_.terms_of(contrast);
    const Index nodes = std::min(effort.left() / visits_per_joint_node, most_joint_nodes);
    for (const Term& term : terms) pairs_.add_joint_gain(term, nodes / terms.size(), gain.trees);
    if (gain.trees.empty()) return gain;
    const List<double> weights = pairs_.weights({1, 0});
    const boxes::Forest forest = pairs_.forest_of(gain.trees);
    // Gains that differ by less than this may be ties, of which there can be too many to visit.
    const double tie = 4 * boxes::SumSizes<>(forest.trees, forest.outputs).allowance(weights);
    double least = tie;
    const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
      take(boxes::row_at(axes_, find.cells, start_));
      gain.cells = find.cells;
      least = goal.inequalities.front().least = std::max(least, goal.inequalities.front().value_of(find.sums) + tie);
      return true;
    };
    const boxes::Outcome outcome =
        boxes::StagedSearch<>(forest, axes_, start_, {{weights, least}}).climb(judge, effort);
    gain.most = std::max(least, outcome.ceiling) + tie + subject_.link.sizes().allowance(contrast);
    gain.is_complete = outcome.is_complete;
    return gain;
  }

  /// Looks for ever larger effects through a curved link, and returns whether it has ruled out any more.
  bool climb(const Gain& gain, Rise<>& rise, boxes::Effort& effort) {
    // Only among more than two classes can a tree matter that the goal does not weigh.
    const bool weighs_all = !subject_.link.is_plain_softmax() || subject_.link.is_logistic();
    const auto is_at_bound = [&] { return result_.effect >= rise.most(); };
    const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
      if (!take(boxes::row_at(axes_, find.cells, start_))) return weighs_all;
      goal.inequalities = rise.needs_to_exceed(result_.effect, effort);
      goal.is_over = is_at_bound();
      return weighs_all;
    };
    const boxes::Conjunction first = rise.needs_to_exceed(result_.effect, effort);
    if (is_at_bound()) return true;
    boxes::StagedSearch<> search(pairs_.whole_forest_of(gain.trees), axes_, start_, first);
    const boxes::Outcome outcome = search.climb(judge, effort, gain.cells);
    if (outcome.is_complete || is_at_bound()) return true;
    rise.lower_to(outcome.ceiling);
    return false;
  }

  Subject<>& subject_;
  Pairs<> pairs_;
  List<boxes::Axis> axes_;  // The subject's, and then those of the second row.
  cases::Point start_;
  LargestEffect result_;
};

LIMPID_ENTRY
LargestEffect largest_effect(const ModelRef& model, const FeatureList& features, const ProofOptions& options) {
  Subject<> subject("largest_effect", model, options);
  if (features.empty()) fail(subject.function(), "no feature is given");
  List<Index> moved;
  for (const Index j : subject.calls().columns(features)) {
    if (std::find(moved.begin(), moved.end(), j) != moved.end()) continue;
    const List<Index>& columns = subject.variables[subject.players.holding(j)].columns;
    moved.insert(moved.end(), columns.begin(), columns.end());
  }
  LargestEffect result = EffectSearch<>(subject, moved, subject.rules().output(options.output)).run();
  result.players = subject.players;
  result.about = subject.finish("Largest effect", {});
  return result;
}

}  // namespace detail::proofs

LIMPID_ENTRY
List<double> LargestEffect::witness_values(const FeatureKey& key) const {
  return detail::proofs::witness_column(witness, players, key);
}

LIMPID_ENTRY
std::string LargestEffect::sentence() const {
  using detail::concat;
  List<std::string> names;
  for (const Index j : features) {
    const Group& player = players[players.holding(j)];
    if (j == player.features.front()) names.push_back(player.name);
  }
  const std::string what = detail::proofs::output_text(about, output);
  const std::string start = concat("A change of ", detail::proofs::listed(names), " alone");
  if (is_exact && effect == 0) return concat(start, " never moves ", what, '.');
  const int digits =
      is_exact ? detail::text::digits_to_tell(0, effect) : detail::text::digits_to_tell(effect, upper_bound);
  const std::string limit = is_exact ? "" : concat(" than ", detail::text::rounded(upper_bound, digits));
  return concat(start, " can move ", what, " by ", detail::text::rounded(effect, digits), ", ",
                detail::proofs::from_to_text(predictions[0], predictions[1]), ", and by no more", limit, '.');
}

}  // namespace limpid

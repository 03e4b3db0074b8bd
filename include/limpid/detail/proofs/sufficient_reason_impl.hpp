#pragma once
#include <limpid/core/ranking.hpp>
#include <limpid/detail/cases/case_decision.hpp>
#include <limpid/detail/cases/wording.hpp>
#include <limpid/detail/proofs/pairs.hpp>
#include <limpid/proofs/sufficient_reason.hpp>

// Every variable starts as a premise. Each in turn, the least weighty first, is set free, and stays so if the search
// then finds no row of another class. Setting others free later cannot take a witness away, so the reason is minimal.
//
// subject.hpp defines the words.
namespace limpid {
namespace detail::proofs {

/// Returns what the sums of every row with another class than `own` must meet.
LIMPID_DEFERRED
[[nodiscard]] boxes::Alternatives sums_of_other_classes(const Subject<>& subject, const cases::Decision& decision,
                                                        Index own) {
  boxes::Alternatives all;
  if (decision.is_by_largest()) {
    for (Index k = 0; k < decision.classes(); ++k) {
      if (k == own) continue;
      // A tie goes to the earlier class.
      const auto lead = k < own ? subject.link.level_with(k, own) : subject.link.ahead_of(k, own, 0);
      if (!lead) subject.refuse_link();
      all.push_back({*lead});
    }
    return all;
  }
  const auto add = [&](const Range& outputs) {
    const std::optional<boxes::Alternatives> found = subject.link.within(decision.output, outputs);
    if (!found) subject.refuse_link();
    all.insert(all.end(), found->begin(), found->end());
  };
  const Range class_one =
      decision.range ? *decision.range : Range{std::nextafter(*decision.cutoff, infinity), infinity};
  if (own == 0) add(class_one);
  if (own == 1 && class_one.lower > -infinity) add({-infinity, std::nextafter(class_one.lower, -infinity)});
  if (own == 1 && class_one.upper < infinity) add({std::nextafter(class_one.upper, infinity), infinity});
  return all;
}

/// Returns each variable's weight: how far the leaves spread below the splits on it that the case goes through.
LIMPID_DEFERRED
[[nodiscard]] List<double> weights_of_variables(const Subject<>& subject, const cases::Point& row) {
  List<double> weights(subject.variables.size(), 0.0);
  for (const Tree& tree : subject.trees.trees()) {
    for (Index k = 0; k < tree.width; ++k) {
      const List<Range> ranges = ranges_below(tree, k);
      for (Index n = 0; !tree.nodes[n].is_leaf();) {
        const Node& node = tree.nodes[n];
        weights[subject.players.holding(node.feature)] += ranges[n].upper - ranges[n].lower;
        n = subject.trees.parts().routing.child(tree, node, row[node.feature]);
      }
    }
  }
  return weights;
}

/// Sets the variables free one by one. All that it is given must outlive it.
LIMPID_DEFERRED
class ReasonSearch {
 public:
  ReasonSearch(Subject<>& subject, const cases::Point& row, const cases::Decision& decision, Index own_class)
      : subject_(subject), row_(row), decision_(decision), own_class_(own_class), is_free_(subject.axes.size(), 0) {
    // Cell 0 is the case's own. The others count as changes, so that a witness differs from the case no more than it
    // must. A gap has a cost as well, so that a witness has a value where one will do.
    for (const boxes::Axis& of_box : subject.axes) {
      boxes::Axis& axis = axes_.emplace_back(boxes::Axis{.columns = of_box.columns});
      for (const Index j : axis.columns) axis.values.push_back(row[j]);
      axis.values.insert(axis.values.end(), of_box.values.begin(), of_box.values.end());
      axis.loads.emplace_back();
      for (const boxes::Load& load : of_box.loads) axis.loads.push_back({.cost = load.changes, .changes = 1});
    }
    for (const boxes::Conjunction& conjunction : sums_of_other_classes(subject, decision, own_class)) {
      searches_.emplace_back(boxes::Forest::of(subject.trees), axes_, row, conjunction);
    }
  }

  /// Returns the premises, the weightiest first.
  [[nodiscard]] List<Premise> run() && {
    const List<double> weights = weights_of_variables(subject_, row_);
    List<Index> order = largest(weights, weights.size());
    List<Premise> premises;
    for (; !order.empty(); order.pop_back()) {
      const Index v = order.back();
      is_free_[v] = 1;
      // The variables without weight come first, and all together they cannot change the value of any tree.
      if (weights[v] == 0) continue;
      const cases::Variable& variable = subject_.variables[v];
      Premise premise{.feature = variable.column_in(row_)};
      if (keeps_class(premise.witness, order.size())) continue;
      is_free_[v] = 0;
      premise.text = concat(variable.name, " is ", cases::value_text(subject_.schema, variable, row_));
      premises.insert(premises.begin(), std::move(premise));
    }
    return premises;
  }

 private:
  /// Returns whether it is proved that the free variables cannot change the class. It sets the witness if they can.
  bool keeps_class(Vector& witness, Index variables_left) {
    // Most variables are settled at once, so a hard one may take several times its equal part.
    constexpr Index generosity = 4;
    boxes::Effort effort =
        subject_.effort.part(subject_.effort.left() / ceil_div(variables_left + generosity - 1, generosity));
    const auto judge = [&](const boxes::Find& find, boxes::Goal& goal) {
      const cases::Point point = boxes::row_at(axes_, find.cells, row_);
      goal.is_over = decision_.class_of(subject_.predict(point).data()) != own_class_;
      if (goal.is_over) witness = Eigen::Map<const Vector>(point.data(), point.size());
      return goal.is_over;
    };
    const auto is_kept = [&](Index v, Index cell) { return cell == 0 || is_free_[v] != 0; };
    bool is_proved = true;
    for (Index s = 0; s < searches_.size() && witness.size() == 0; ++s) {
      is_proved = searches_[s].run(boxes::no_limit, judge, effort, is_kept).is_complete && is_proved;
    }
    subject_.effort.spend(effort.used());
    return is_proved;
  }

  Subject<>& subject_;
  const cases::Point& row_;
  const cases::Decision& decision_;
  Index own_class_;
  List<boxes::Axis> axes_;
  List<boxes::StagedSearch<>> searches_;  // One for each way to another class.
  List<char> is_free_;                    // By variable.
};

LIMPID_ENTRY
SufficientReason sufficient_reason(const ModelRef& model, const DataView& row, const SufficientReasonOptions& options) {
  const char* const function = "sufficient_reason";
  const cases::DecisionRequest request{.cutoff = options.cutoff, .range = options.range, .output = options.output};
  cases::check_request(function, request);
  const ProofOptions all{options.output, options.box, options.effort, options.schema, options.execution};
  Subject<> subject(function, model, all);
  require_single_row(function, row, subject.features());
  cases::Point point(subject.features());
  row.copy_to(point.data());

  const cases::CaseDecision<> decided(function, subject.rules(), request);
  SufficientReason result;
  result.prediction = subject.predict(point);
  result.predicted_class = decided.decision().class_of(result.prediction.data());
  result.class_label = decided.label(result.predicted_class);
  result.premises = ReasonSearch<>(subject, point, decided.decision(), result.predicted_class).run();
  const auto has_witness = [](const Premise& premise) { return premise.witness.size() > 0; };
  result.is_minimal = std::all_of(result.premises.begin(), result.premises.end(), has_witness);
  result.players = subject.players;
  List<Setting> settings;
  decided.add_settings(settings);
  result.about = subject.finish("Sufficient reason", std::move(settings));
  return result;
}

}  // namespace detail::proofs

LIMPID_ENTRY
std::string SufficientReason::sentence() const {
  const std::string start =
      class_label.empty() ? "The decision is the same" : detail::concat("The class is ", class_label);
  if (premises.empty()) return detail::concat(start, " for every row of the box.");
  List<std::string> texts;
  for (const Premise& one : premises) texts.push_back(one.text);
  return detail::concat(start, " whenever ", detail::proofs::listed(texts), '.');
}

LIMPID_ENTRY
std::optional<Premise> SufficientReason::premise(const FeatureKey& feature) const {
  return detail::cases::entry_about(premises, players, feature);
}

}  // namespace limpid

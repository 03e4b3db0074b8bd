#pragma once
#include <array>
#include <limpid/detail/cases/case_decision.hpp>
#include <limpid/detail/counterfactual/checked_answer.hpp>
#include <limpid/detail/counterfactual/greedy.hpp>
#include <limpid/detail/counterfactual/labelled_rows.hpp>
#include <limpid/detail/counterfactual/limited_prover.hpp>
#include <limpid/detail/counterfactual/nearest_unlike.hpp>
#include <limpid/detail/counterfactual/scan_search.hpp>
#include <limpid/detail/counterfactual/wachter.hpp>
#include <limpid/local/counterfactual.hpp>

// How a counterfactual is found
//   1. The constraints, the schema and the background become a domain for each variable (constraints.hpp, domain.hpp,
//      column_scale.hpp, steps.hpp). The relations become limits (pair_limit.hpp), which mender.hpp makes a candidate
//      obey. Together they are the search space (search_space.hpp).
//   2. The case is predicted, which settles the target (target.hpp).
//   3. A search gets the space, the target and a share of the budget as a `Problem` (problem.hpp), and returns a
//      candidate or nothing. The default is in scan_search.hpp, with proposals.hpp, thresholds.hpp, knapsack.hpp,
//      joint_scan.hpp and margin_guide.hpp. The other searches are in wachter.hpp, greedy.hpp and nearest_unlike.hpp,
//      and the first two share moves.hpp.
//   4. For a tree model, the search of detail/boxes then proves that candidate the cheapest, or finds a cheaper one
//      (prover.hpp, with permitted_cells.hpp, target_sums.hpp and unsampled_values.hpp). Under limits it runs on ever
//      finer relaxations (limited_prover.hpp, relaxation.hpp, staircase.hpp).
//   5. No search is trusted. The candidate is checked against the space and predicted once more, and only then
//      reported (checked_answer.hpp). For a further answer, this file rules out a change of the last and goes to 3.
//
// Words, beside those of detail/cases/explained_case.hpp
//   candidate  A changed case, with one number for each variable. The origin is the case itself in that form.
//   move       A new value for one variable of a candidate.
//   domain     The values that one variable may take.
//   limit      A relation between two variables, which are each other's partners.
//   mend       To move variables until a candidate obeys every limit. A move that needs this pushes its partners.
//   scale      A column's values but for missing ones and codes such as -999. Distances are measured along it.
//   spread     The change of a variable that counts as a distance of 1.
//   verdict    What the target makes of a candidate's outputs.
//   near edge  The border of the target that the case must cross, moved into the target by the `margin`.
//   lead       How far the outputs are past the target's near edge. A move's gain is the lead that it adds.
//   overshoot  A candidate that is past the near edge of a range, and past the far one too.
//   cost       What the default search minimises: the weighted distance, plus `ScanCosts`.
//   scan       Predicting many moves, each alone, from one candidate, which is its base.
//   offer      A move with its cost and gain. A combination takes one offer for each variable.
//   near miss  A combination that falls short of the target, from which the next scan may start.
//   tighten    To shrink each change of a candidate as far as it still meets the target.
namespace limpid {
namespace detail::counterfactual {

LIMPID_DEFERRED
[[nodiscard]] cases::DecisionRequest request_of(const CounterfactualOptions& options) {
  return {.cutoff = options.cutoff,
          .range = options.range,
          .output = options.output,
          .wanted_class = options.target_class,
          .budget = options.budget};
}

/// Refuses the options that the chosen target or search would not look at.
LIMPID_DEFERRED
void refuse_unused_options(const char* function, const CounterfactualOptions& options) {
  const CounterfactualOptions defaults;
  refuse_option(function, options.range && !options.labels.empty(), "labels", "beside a `range`, which is not a class");
  if (options.search != CounterfactualSearch::automatic) {
    const char* const where = "to this search; it is for CounterfactualSearch::automatic";
    refuse_option(function, options.change_cost != defaults.change_cost, "change_cost", where);
    refuse_option(function, options.near_data != defaults.near_data, "near_data", where);
    refuse_option(function, options.effort != defaults.effort, "effort", where);
  }
  if (options.search != CounterfactualSearch::greedy) {
    refuse_option(function, !options.candidates.empty(), "candidates",
                  "to this search; it is for CounterfactualSearch::greedy, and `fixed` restricts every search");
    refuse_option(function, !options.labels.empty(), "labels",
                  "to this search; it is for CounterfactualSearch::greedy");
  }
}

/// A search takes a row for the case, one for a candidate, and one to check the answer.
inline constexpr Index least_budget = 3;

LIMPID_DEFERRED
void check_options(const cases::ExplainedCase<>& subject, const CounterfactualOptions& options) {
  const char* const function = subject.function();
  cases::check_request(function, request_of(options));
  require_at_least(function, "the model's rounding", subject.model.description().rounding, 0);
  require_at_least(function, "the model's relative_rounding", subject.model.description().relative_rounding, 0);
  require_at_least(function, "margin", options.margin, 0);
  require_at_least(function, "max_changes", options.max_changes, 0);
  require_at_least(function, "budget", options.budget, least_budget);
  require_at_least(function, "change_cost", options.change_cost, 0);
  require_at_least(function, "effort", options.effort, 0);
  require_at_least(function, "near_data", options.near_data, 0);
  refuse_unused_options(function, options);
  if (options.derived.empty() == static_cast<bool>(options.derive)) {
    fail(function, "`derive` and the list of `derived` features go together");
  }
  if (!options.labels.empty()) require_one_per_row(function, "labels", options.labels, subject.background.row_count());
}

LIMPID_DEFERRED
[[nodiscard]] List<Setting> settings_of(const CounterfactualOptions& options, const cases::CaseDecision<>& decided) {
  // The names are in the order of `CounterfactualSearch`.
  constexpr std::array search_names{"automatic", "Wachter", "greedy", "nearest unlike"};
  List<Setting> settings{{"search", search_names.at(static_cast<std::size_t>(options.search))}};
  decided.add_settings(settings);
  if (const std::optional<Index> wanted = decided.wanted_class()) {
    settings.emplace_back("target class", *wanted);
    settings.back().text = decided.in_words(*wanted);  // People would take the position for a label.
  }
  if (options.margin > 0) settings.emplace_back("margin", options.margin);
  return settings;
}

/// Returns what every answer's sums must meet, or nothing if there is to be no proof.
/// @throws InvalidArgument if the caller has set an effort for a proof that cannot be made.
LIMPID_DEFERRED
[[nodiscard]] std::optional<boxes::Alternatives> plan_proof(const cases::ExplainedCase<>& subject, const Target& target,
                                                            const CounterfactualOptions& options) {
  if (options.search != CounterfactualSearch::automatic || options.effort == 0) return std::nullopt;
  const ModelDescription& facts = subject.model.description();
  const char* obstacle = boxes::obstacle_to_proofs(facts);
  if (options.derive) obstacle = "`derive` may write anything";
  if (options.near_data > 0) obstacle = "`near_data` is part of the cost";
  if (obstacle == nullptr) {
    auto alternatives = sums_that_meet(target, boxes::LinkShape<>(*trees::any_trees_of(facts)));
    if (alternatives) return alternatives;
    obstacle = "the model's link does not keep the order of its margins";
  }
  refuse_option(subject.function(), options.effort != CounterfactualOptions().effort, "effort",
                concat("where nothing can be proved, because ", obstacle));
  return std::nullopt;
}

/// One call of `counterfactuals`. All that it is given must outlive it.
LIMPID_DEFERRED
class AnswerFinder {
 public:
  AnswerFinder(const ModelRef& model, const cases::ExplainedCase<>& subject, const CounterfactualOptions& options)
      : subject_(subject),
        options_(options),
        greedy_variables_(subject.variables_of(subject.model.columns(options.candidates))),
        space_(subject, {.constraints = options.constraints,
                         .relations = options.relations,
                         .fixed = options.fixed,
                         .derived = options.derived,
                         .derive = options.derive,
                         .max_changes = options.max_changes}),
        before_(subject.predict(subject.row)),
        decided_(subject, before_, request_of(options)),
        target_(decided_.decision(), before_.data(), decided_.wanted_class(),
                {.margin = options.margin,
                 .rounding = subject.model.description().rounding,
                 .relative_rounding = subject.model.description().relative_rounding,
                 .possible = decided_.rules().valid_cutoffs()}),
        guide_(MarginGuide<>::of(model, subject.model, target_, options.search == CounterfactualSearch::automatic)),
        // With a guide, each row has a rounding of its own, which may be as low as 0.
        alternatives_(plan_proof(subject, guide_ ? target_.with_rounding(0) : target_, options)),
        effort_(options.effort, options.execution) {}

  /// Finds a first answer. Then it rules out the costliest change of the latest answer and searches again. If that
  /// finds nothing, the change is let back in, and the next costliest is ruled out instead.
  [[nodiscard]] ResultList<Counterfactual> find(Index count) && {
    ResultList<Counterfactual> answers;
    Attempt first = attempt(count);
    answers.push_back(std::move(first.answer));
    List<Index> untried = std::move(first.avoidable);
    report_progress(answers.size(), count);

    while (answers.size() < count && !untried.empty() && rows_left() > rows_for_check) {
      const Index ruled_out = untried.front();
      space_.set_may_move(ruled_out, false);
      Attempt next = attempt(count - answers.size());
      if (next.answer.is_valid) {
        // Its own bound only holds without the changes that are ruled out.
        next.answer.lower_bound = answers.front().lower_bound;
        next.answer.is_optimal = answers.front().is_optimal && next.answer.cost <= answers.front().cost;
        answers.push_back(std::move(next.answer));
        untried = std::move(next.avoidable);
      } else {
        space_.set_may_move(ruled_out, true);
        untried.erase(untried.begin());
      }
      report_progress(answers.size(), count);
    }
    answers.about = about();
    answers.players = subject_.players;
    return answers;
  }

 private:
  static constexpr Index rows_for_check = 1;  // Every search leaves this much budget for `checked_answer`.

  struct Attempt {
    Counterfactual answer;
    List<Index> avoidable{};  // The variables that a valid answer changes although they may stay, costliest first.
  };

  [[nodiscard]] Index rows_left() const { return options_.budget - subject_.model.rows_used(); }

  [[nodiscard]] About about() const {
    return subject_.about("Counterfactual", settings_of(options_, decided_), options_.seed);
  }

  /// The end is reported apart, since the search may stop before it has `count` answers.
  void report_progress(Index answers, Index count) const {
    if (options_.execution.progress && answers < count) options_.execution.progress(math::ratio(answers, count));
  }

  /// Runs one search, with an equal share of what is left of the budget for the answers that are still wanted.
  [[nodiscard]] Attempt attempt(Index answers_wanted) {
    const Problem<> problem{.subject = subject_,
                            .space = space_,
                            .target = target_,
                            .before = before_,
                            .execution = options_.execution,
                            .row_limit = subject_.model.rows_used() + rows_left() / answers_wanted - rows_for_check,
                            .guide = guide_ ? &*guide_ : nullptr};
    const Random random = Random(options_.seed, "counterfactual", options_.execution.first_row).fork(attempts_++);
    List<double> trace;
    Proof proof = alternatives_ ? search_and_prove(problem, random, answers_wanted)
                                : Proof{.best = search_as_kept(problem, random, trace)};
    std::optional<Candidate>& found = proof.best;
    if (rows_left() < rows_for_check) found.reset();

    Attempt result{.answer = checked_answer(problem, found)};
    if (result.answer.is_valid) result.answer.cost = space_.cost(*found, options_.change_cost);
    result.answer.lower_bound = proof.lower_bound;
    result.answer.is_optimal = result.answer.is_valid && (proof.is_optimal || result.answer.sparsity == 0);
    if (proof.lower_bound == infinity) result.answer.status = CounterfactualStatus::impossible;
    result.answer.trace = std::move(trace);
    result.answer.about = about();
    if (!options_.range) {
      const Index reached = target_.class_for(result.answer.after.data());
      result.answer.target_class = reached;
      result.answer.is_borderline = problem.target_at(subject_.row).is_borderline(before_.data());
      result.answer.class_label = decided_.label(reached);
      result.answer.own_class_label = decided_.label(target_.own_class());
    }
    if (result.answer.is_valid) {
      result.avoidable = space_.changed_variables(*found);
      std::erase_if(result.avoidable, [&](Index v) { return !space_.domain(v).may_stay; });
    }
    return result;
  }

  /// Returns the background's rows whose label is the target's class, or nothing if the caller gives no labels.
  [[nodiscard]] std::optional<List<Index>> rows_labelled_as_target() const {
    if (options_.labels.empty()) return std::nullopt;
    return rows_labelled(subject_, decided_, options_.labels, target_.class_for(before_.data()));
  }

  /// The scans give the proof a first answer to beat. Random guesses come last, since they take the whole budget.
  [[nodiscard]] Proof search_and_prove(const Problem<>& problem, Random random, Index answers_wanted) {
    if (is_already_met(problem)) return {.best = space_.origin()};
    constexpr Index parts_of_budget = 16;  // The proof gets at least one of them. It predicts a few dozen rows.
    constexpr Index few_nodes = 4096;      // Up to these, the proof improves an answer faster than further scans do.
    const TreeEnsemble& trees = *trees::any_trees_of(subject_.model.description());
    Index nodes = 0;
    for (const Tree& tree : trees.trees()) nodes += tree.nodes.size();
    List<double> no_trace;
    Problem<> scans = problem;
    scans.row_limit -= problem.rows_left() / parts_of_budget;
    scans.may_guess = false;
    scans.is_hasty = nodes <= few_nodes;
    std::optional<Candidate> guess = search_as_kept(scans, random, no_trace);

    boxes::Effort effort = effort_.part(effort_.left() / answers_wanted);
    Proof proof =
        space_.has_limits()
            ? prove_with_limits(problem, trees, *alternatives_, options_.change_cost, std::move(guess), effort)
            : Prover<>(problem, trees, *alternatives_, options_.change_cost).run(std::move(guess), effort);
    effort_.spend(effort.used());
    const bool is_settled = proof.is_optimal || proof.lower_bound == infinity;
    if (is_settled || (proof.best && !scans.is_hasty)) return proof;
    std::optional<Candidate> other = search_as_kept(problem, random, no_trace);
    const auto cost = [&](const Candidate& candidate) { return space_.cost(candidate, options_.change_cost); };
    if (other && (!proof.best || cost(*other) < cost(*proof.best))) proof.best = std::move(other);
    return proof;
  }

  [[nodiscard]] bool is_already_met(const Problem<>& problem) const {
    return problem.target_at(subject_.row).judge(before_.data()).meets_target && space_.admits(space_.origin());
  }

  /// A caller whose case is in float will store the answer in float too, which can take a value back across a
  /// threshold. That is rare, so only an answer that fails so leads to a second search, which tries every row both
  /// ways.
  [[nodiscard]] std::optional<Candidate> search_as_kept(const Problem<>& problem, Random random,
                                                        List<double>& trace) const {
    if (!subject_.model.data().holds_floats()) return search(problem, random, trace);
    constexpr Index rows_for_both_ways = 2;
    Problem<> plain = problem;
    plain.row_limit -= rows_for_both_ways;
    Problem<> strict = problem;
    strict.tries_floats = true;
    std::optional<Candidate> found = search(plain, random, trace);
    if (!found || space_.count_changes(*found) == 0 || strict.try_candidates({*found})[0].meets_target) return found;
    trace.clear();
    return search(strict, random, trace);
  }

  [[nodiscard]] std::optional<Candidate> search(const Problem<>& problem, Random random, List<double>& trace) const {
    if (is_already_met(problem)) return space_.origin();
    switch (options_.search) {
      case CounterfactualSearch::wachter: return WachterSearch<>(problem).run();
      case CounterfactualSearch::greedy:
        return search_greedy(problem, greedy_variables_, rows_labelled_as_target(), random, trace);
      case CounterfactualSearch::nearest_unlike: return search_nearest_unlike(problem, options_.max_changes > 0);
      case CounterfactualSearch::automatic: break;
    }
    const ScanCosts costs{.per_change = options_.change_cost, .per_distance_from_data = options_.near_data};
    return ScanSearch<>(problem, costs, random).run();
  }

  const cases::ExplainedCase<>& subject_;
  const CounterfactualOptions& options_;
  List<Index> greedy_variables_;
  SearchSpace<> space_;
  List<double> before_;
  cases::CaseDecision<> decided_;
  Target target_;
  std::optional<MarginGuide<>> guide_;
  std::optional<boxes::Alternatives> alternatives_;  // There are none if nothing is to be proved.
  boxes::Effort effort_;
  Index attempts_ = 0;  // Each attempt draws its own random numbers.
};

/// Searches again with every row of a sampled background, and with what is left of the budget. The only way to the
/// target may be a category or an extreme value that the sample lacks.
LIMPID_DEFERRED
[[nodiscard]] ResultList<Counterfactual> find_with_all_rows(const ModelRef& model,
                                                            const cases::ExplainedCase<>& sampled, Index count,
                                                            const CounterfactualOptions& options) {
  const auto whole = Access::make<BackgroundView>(cases::profile_in_place(sampled.background.rows()));
  const cases::ExplainedCase<> subject(sampled.function(), model, sampled.model.data(), whole, options.schema);
  subject.model.count(sampled.model.rows_used());
  return AnswerFinder<>(model, subject, options).find(count);
}

LIMPID_ENTRY
ResultList<Counterfactual> explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                                       Index count, const CounterfactualOptions& options) {
  const cases::ExplainedCase<> subject("counterfactual", model, row, background, options.schema);
  require_at_least(subject.function(), "count", count, 1);
  check_cancel(options.execution);
  check_options(subject, options);
  ResultList<Counterfactual> answers = AnswerFinder<>(model, subject, options).find(count);
  // Setting up a search may predict a quarter of the budget, to learn what the outputs mean.
  const bool can_search_again = options.budget - subject.model.rows_used() >= options.budget / 4 + least_budget;
  if (!answers.front().is_valid && subject.background.is_sampled()) {
    // What is impossible with the sample's values need not be with all of the background's.
    answers.front().status = CounterfactualStatus::not_found;
    answers.front().lower_bound = 0;
    if (can_search_again) answers = find_with_all_rows(model, subject, count, options);
  }
  if (options.execution.progress) options.execution.progress(1);
  return answers;
}

}  // namespace detail::counterfactual

LIMPID_ENTRY
std::optional<Change> Counterfactual::change(const FeatureKey& feature) const {
  return detail::cases::entry_about(changes, players, feature);
}

}  // namespace limpid

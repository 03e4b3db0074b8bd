#pragma once
#include <limpid/detail/counterfactual/scan_search.hpp>
#include <limpid/local/counterfactual.hpp>

namespace limpid {
namespace detail::counterfactual {

LIMPID_DEFERRED
[[nodiscard]] List<Change> list_changes(const Problem<>& problem, const State& state, const cases::Point& point) {
  const cases::Case<>& subject = problem.subject;
  List<Index> units = problem.space.changed_units(state);
  for (const Index u : units_of(subject, problem.space.derived_columns)) {
    const Index j = subject.units[u].feature();
    if (!is_same_value(point[j], subject.row[j]) &&
        !(std::abs(point[j] - subject.row[j]) <= 1e-12 * std::abs(point[j]))) {
      units.push_back(u);
    }
  }
  List<Change> changes;
  for (const Index u : units) {
    const cases::Unit& unit = subject.units[u];
    const Index j = unit.column_in(point);
    const bool is_derived = problem.space.axes[u].is_derived;
    const int digits = std::max(6, text::digits_to_tell(subject.row[j], point[j]));
    // A value that was rounded for show might fall back across the threshold that it has just passed.
    const std::string exact =
        unit.is_categorical || is_derived ? subject.text(unit, point, digits) : Schema::number_label(point[j]);
    changes.push_back({j, unit.name, subject.row[j], point[j], subject.text(unit, subject.row, digits), exact,
                       !unit.is_categorical && !std::isnan(subject.row[j] - point[j]), is_derived,
                       problem.space.axes[u].distance(problem.space.origin[u], is_derived ? point[j] : state[u])});
  }
  return changes;
}

/// Checks the final point against everything once more, with a prediction of its own.
LIMPID_DEFERRED
[[nodiscard]] Counterfactual report_answer(const Problem<>& problem, const std::optional<State>& state) {
  const Space<>& space = problem.space;
  Counterfactual answer{.before = problem.before, .after = problem.before, .players = problem.subject.players};
  cases::Point point = problem.subject.row;
  if (state && space.admits(*state)) {
    cases::Point moved(point.size());
    space.write(*state, moved.data());
    const bool is_allowed = space.derive(moved.data());
    const List<double> after = problem.predict_row(moved);
    answer.is_valid = is_allowed && problem.judge(after.data()).meets_target;
    if (answer.is_valid) {
      answer.sparsity = space.changes(*state);
      answer.status = answer.sparsity > 0 ? CounterfactualStatus::found : CounterfactualStatus::already_met;
      answer.distance = space.distance(space.origin, *state, false);
      answer.changes = list_changes(problem, *state, moved);
      answer.after = after;
      point = moved;
    }
  }
  answer.point.resize(point.size());
  std::copy(point.begin(), point.end(), answer.point.data());
  answer.output =
      problem.decision().is_by_largest() ? problem.target_class(answer.after.data()) : problem.decision().output();
  answer.plausibility = infinity;
  const State final_state = space.state_of([&](Index j) { return point[j]; });
  for (const Index row : problem.subject.background.representatives()) {
    answer.plausibility =
        std::min(answer.plausibility, space.distance(final_state, space.background_state(row), false));
  }
  return answer;
}

LIMPID_DEFERRED
[[nodiscard]] List<Setting> counterfactual_settings(const Problem<>& problem) {
  const CounterfactualOptions& options = problem.options;
  constexpr std::array<const char*, 4> searches{"automatic", "Wachter", "greedy", "nearest unlike"};
  List<Setting> settings{{"search", searches[static_cast<std::size_t>(options.search)]}};
  if (options.range) settings.emplace_back("range", concat(options.range->lower, " to ", options.range->upper));
  if (!options.range && !problem.decision().is_by_largest()) settings.emplace_back("cutoff", options.cutoff);
  if (options.target_class) settings.emplace_back("target class", *options.target_class);
  if (options.margin > 0) settings.emplace_back("margin", options.margin);
  return settings;
}

LIMPID_DEFERRED
[[nodiscard]] std::optional<State> run_search(const Problem<>& problem, Random random, List<double>& trace) {
  if (problem.judge(problem.before.data()).meets_target && problem.space.admits(problem.space.origin)) {
    return problem.space.origin;
  }
  switch (problem.options.search) {
    case CounterfactualSearch::wachter: return search_wachter(problem);
    case CounterfactualSearch::greedy: return search_greedy(problem, random, trace);
    case CounterfactualSearch::nearest_unlike: return search_nearest_unlike(problem);
    default: return ScanSearch<>(problem, random).run();
  }
}

/// After each answer, its costliest change that can be done without is ruled out.
LIMPID_ENTRY
ResultList<Counterfactual> explain_row(const ModelRef& erased, const DataView& row, const BackgroundView& background,
                                       Index count, const CounterfactualOptions& options) {
  const cases::Case<> subject("counterfactual", erased, row, background, options.schema);
  require_at_least("counterfactual", "count", count, 1);
  check_cancel(options.execution);
  Problem<> problem(subject, options);
  const Random random(options.seed, "counterfactual", options.execution.first_row);
  ResultList<Counterfactual> answers;
  List<Index> to_rule_out;
  for (Index attempt = 0; answers.size() < count &&
                          (attempt == 0 || (!to_rule_out.empty() && subject.model.rows_used() + 1 < options.budget));
       ++attempt) {
    const Index ruled_out = attempt > 0 ? to_rule_out.front() : -1;
    if (attempt > 0) problem.space.axes[ruled_out].may_move = false;
    problem.last_row =
        subject.model.rows_used() + (options.budget - subject.model.rows_used()) / (count - answers.size()) - 1;
    List<double> trace;
    const std::optional<State> state = run_search(problem, random.fork(attempt), trace);
    Counterfactual answer = report_answer(problem, subject.model.rows_used() < options.budget ? state : std::nullopt);
    answer.trace = trace;
    answer.about = subject.model.about("Counterfactual", counterfactual_settings(problem), options.seed);
    if (answer.is_valid) {
      to_rule_out = problem.space.changed_units(*state);
      std::erase_if(to_rule_out, [&](Index u) { return !problem.space.axes[u].may_stay; });
    } else if (attempt > 0) {
      problem.space.axes[ruled_out].may_move = true;
      to_rule_out.erase(to_rule_out.begin());
    }
    if (answer.is_valid || attempt == 0) answers.push_back(std::move(answer));
    if (options.execution.progress && answers.size() < count)
      options.execution.progress(math::ratio(answers.size(), count));
  }
  if (options.execution.progress) options.execution.progress(1);
  answers.players = subject.players;
  answers.about = subject.model.about("Counterfactual", counterfactual_settings(problem), options.seed);
  return answers;
}

}  // namespace detail::counterfactual

LIMPID_ENTRY
std::string Counterfactual::sentence() const {
  if (status == CounterfactualStatus::already_met) return "The case already meets the target.";
  if (status == CounterfactualStatus::not_found) {
    return detail::concat("No change that meets the target was found in ", about.model_rows,
                          " predictions; one may still exist.");
  }
  const int digits = detail::text::digits_to_tell(before[output], after[output]);
  std::string text = detail::concat(before.size() > 1 ? detail::concat("Output ", output) : "The prediction",
                                    " goes from ", detail::text::rounded(before[output], digits), " to ",
                                    detail::text::rounded(after[output], digits), " if ");
  for (Index i = 0; i < changes.size(); ++i) {
    const Change& change = changes[i];
    const char* const verb = !change.is_number ? " changes" : change.to > change.from ? " rises" : " falls";
    text += detail::concat(i == 0                   ? ""
                           : i + 1 < changes.size() ? ", "
                                                    : " and ",
                           change.name, verb, " from ", change.from_text, " to ", change.to_text);
  }
  return text + '.';
}

LIMPID_ENTRY
std::optional<Change> Counterfactual::change(const FeatureKey& feature) const {
  return detail::cases::entry_about(changes, players, feature);
}

}  // namespace limpid

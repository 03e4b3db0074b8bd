#pragma once
#include <array>
#include <limpid/core/output_rules.hpp>
#include <limpid/detail/cases/case_decision.hpp>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/lime/entries.hpp>
#include <limpid/detail/lime/game_sampler.hpp>
#include <limpid/detail/lime/planning.hpp>
#include <limpid/local/lime.hpp>

// How LIME works
//   1. Each variable that can vary becomes a regressor, by what its column holds (planning.hpp).
//   2. A sampler draws the samples, and puts their terms and weights into a `Neighbourhood` (table_sampler.hpp). In a
//      game, each active player is one term (game_sampler.hpp).
//   3. The model predicts the samples.
//   4. A weighted ridge regression of the changes on the terms gives their coefficients (surrogate.hpp). It is solved
//      directly (direct_solver.hpp), or for many hundreds of terms by iteration (iterative_solver.hpp).
//   5. The coefficients become slopes, jumps and contributions (entries.hpp).
//
// The default sampling has the textbook's expected slopes, and cuts their variance in three ways: the kernel is folded
// into the distribution, so that no sample is wasted on a small weight; the draws come from a lattice; and controls
// take the model's curvature out of the noise (controls.hpp).
//
// Words, beside those of detail/cases/explained_case.hpp and detail/columns/contents.hpp
//   regressor  A variable that the samples vary. The code counts them by `r`.
//   term       A column of the regression, counted by `t`. A regressor has one for its slope, and may have jumps.
//   state      A regressor with two values: a sample is in the case's category, level or quartile, or has left it.
//   exit       Values of the background that a sample takes in place of the case's, such as its other categories.
//   jump       What a number's slope leaves out: the effect of its very value, or of not being 0 or missing.
//   offset     A term's value in a sample. It is 0 at the case, and counts SDs for a number.
//   change     A sample's prediction less the case's.
//   control    A further column of the regression, whose coefficient is thrown away.
namespace limpid {
namespace detail::lime {

// These defaults are the lime package's, so that results compare.
inline constexpr double table_width_per_root_variable = 0.75;  ///< In SDs.
inline constexpr double game_width = 0.25;                     ///< In cosine distance.
inline constexpr double textbook_ridge = 1;

/// A sampling's name in `About`, and its meaning.
struct Sampling {
  const char* name;
  SamplingStyle style;
};

/// They are in the order of `LimeSampling`.
inline constexpr std::array<Sampling, 5> samplings{{{"low variance", {.is_local = true, .is_even = true}},
                                                    {"around the case", {.is_local = true}},
                                                    {"around the mean", {}},
                                                    {"from columns", {.draws_from_columns = true}},
                                                    {"quartiles", {.uses_quartiles = true}}}};

/// Returns the fewest samples that can carry a fit: two for each term, and two for the intercept.
[[nodiscard]] constexpr Index fewest_samples(Index terms) { return 2 * (terms + 1); }

LIMPID_DEFERRED
void check_options(const LimeOptions& options) {
  require_at_least("lime", "top", options.top, 0);
  require_at_least("lime", "kernel_width", options.kernel_width, 0);
  require_at_least("lime", "ridge", options.ridge.value_or(0), 0);
  refuse_option("lime", options.top == 0 && options.selection != LimeOptions().selection, "selection",
                "while all features are used; give `top` too");
}

/// Returns how many samples to draw for so many features and their terms.
LIMPID_DEFERRED
[[nodiscard]] Index sample_count(const LimeOptions& options, Index features, Index terms) {
  constexpr Index most_samples = Index{1} << 30;  // Samples and strata are numbered in 32 bits.
  constexpr Index default_per_term = 3;  // That halves the variance of the fewest, and saves the solver as many steps.
  if (options.samples == LimeOptions().samples) return std::max(options.samples, default_per_term * (terms + 1));
  if (options.samples < fewest_samples(terms) || options.samples > most_samples) {
    fail("lime", "samples is ", options.samples, ", but ", features, " features need from ", fewest_samples(terms),
         " to 2^30");
  }
  return options.samples;
}

LIMPID_DEFERRED
[[nodiscard]] List<Setting> settings_of(const LimeOptions& options, Index samples, double kernel_width, Index output) {
  List<Setting> settings{{"samples", samples}, {"kernel width", kernel_width}, {"output", output}};
  if (options.top > 0) {
    const char* const selection = options.selection == LimeSelection::forward ? "forward" : "largest";
    settings.emplace_back("top", concat(options.top, ", ", selection));
  }
  return settings;
}

/// Returns the part of the result that is known before any sample is drawn.
LIMPID_DEFERRED
[[nodiscard]] LimeResult start_result(const Players& players, Index output, Row prediction) {
  LimeResult result;
  result.names = players.names();
  result.players = players;
  result.output = output;
  result.prediction = prediction[static_cast<std::size_t>(output)];
  return result;
}

/// Fits the surrogate to the model's `answers`, which have a row for each sample.
LIMPID_DEFERRED
[[nodiscard]] Surrogate fit_answers(Neighbourhood& samples, const Matrix& answers, const LimeResult& result,
                                    const LimeOptions& options, double default_ridge) {
  samples.changes = DataView(answers).column(result.output);
  for (double& change : samples.changes) change -= result.prediction;
  const FitSettings settings{.top = options.top,
                             .selects_forward = options.selection == LimeSelection::forward,
                             .ridge = options.ridge.value_or(default_ridge)};
  return SurrogateFitter<>(samples, result.players.size(), settings).fit();
}

/// Adds the selection and the fidelity to a result that has its entries.
LIMPID_DEFERRED
void finish_result(const Surrogate& surrogate, LimeResult& result) {
  List<double> sizes;
  for (Index p = 0; p < result.slopes.size(); ++p) {
    sizes.push_back(std::max(std::abs(result.slopes[p]), std::abs(result.jumps[p])));
  }
  for (const Index p : largest(sizes, sizes.size())) {
    if (surrogate.is_selected[p] != 0) result.selected.push_back(p);
  }
  result.intercept = result.prediction + surrogate.intercept;
  result.r2 = surrogate.r2;
  result.effective_samples = surrogate.effective_samples;
  result.is_collapsed =
      !surrogate.has_settled || surrogate.effective_samples < static_cast<double>(fewest_samples(surrogate.terms));
  result.is_flat = surrogate.is_flat;
}

/// Returns the output to explain. The background is predicted only if nothing else tells whether outputs are rivals.
LIMPID_DEFERRED
[[nodiscard]] Index output_of_row(const cases::ExplainedCase<>& subject, const List<double>& own,
                                  const LimeOptions& options) {
  if (options.output || own.size() == 1) return checked_index("lime", "output", options.output.value_or(0), own.size());
  return cases::rules_for(subject, own, {.budget = options.samples}).output({}, own);
}

LIMPID_ENTRY
LimeResult explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                       const LimeOptions& options) {
  const cases::ExplainedCase<> subject("lime", model, row, background, options.schema);
  check_options(options);
  const Sampling& sampling = samplings.at(static_cast<std::size_t>(options.sampling));
  const double default_width = table_width_per_root_variable * std::sqrt(subject.variables.size());
  const double width = options.kernel_width > 0 ? options.kernel_width : default_width;
  const List<Regressor> regressors = list_regressors(subject, sampling.style.uses_quartiles);
  Index terms = 0;
  for (const Regressor& regressor : regressors) terms += regressor.most_terms();
  const Index count = sample_count(options, regressors.size(), terms);

  const List<double> own = subject.predict(subject.row);
  const Players players = Players::grouped(subject.model.schema(), subject.features());
  LimeResult result = start_result(players, output_of_row(subject, own, options), own);

  const Random random(options.seed, "lime", options.execution.first_row);
  TableSampler<> sampler(subject, regressors, players, sampling.style, width, count, random);
  const auto make_rows = [&](Index first, Matrix& batch) { sampler.make_rows(first, batch); };
  const Matrix answers = subject.model.predict_made(count, make_rows, options.execution);
  const Surrogate surrogate =
      fit_answers(sampler.samples(), answers, result, options, sampling.style.is_even ? 0 : textbook_ridge);

  List<LimeEntry> by_column(subject.features());
  for (Index r = 0; r < regressors.size(); ++r) {
    by_column[regressors[r].column] = entry_of(regressors[r], sampler.draws(r), sampler.samples(), surrogate);
  }
  append_entries(by_column, result);
  finish_result(surrogate, result);
  List<Setting> settings = settings_of(options, count, width, result.output);
  settings.emplace_back("sampling", sampling.name);
  result.about = subject.about("LIME", settings, options.seed);
  return result;
}

LIMPID_DEFERRED
[[nodiscard]] LimeResult explain_game(const Game& game, const LimeOptions& options) {
  refuse_option("lime", options.sampling != LimeOptions().sampling, "sampling",
                "to a game, whose samples remove players");
  refuse_option("lime", !options.schema.empty(), "schema", "to a game, which names its own players");
  games::CoalitionCalls calls("lime", game, Scale::prediction);
  check_options(options);
  const Index count = sample_count(options, calls.players(), calls.players());
  const Matrix ends = calls.end_worths(options.execution);  // Row 1 is the worth of the full coalition.
  const Row own(ends.data() + ends.cols(), static_cast<std::size_t>(ends.cols()));
  const Index output = OutputRules(game.about.meaning, ends, "lime").output(options.output, own);
  LimeResult result = start_result(game.players, output, own);

  const double width = options.kernel_width > 0 ? options.kernel_width : game_width;
  const Random random(options.seed, "lime", options.execution.first_row);
  Neighbourhood samples = draw_coalitions(count, calls.active(), width, random);
  const auto make = [&](Index sample, std::span<double> in) { write_coalition(samples, sample, in.data()); };
  const Matrix answers = calls.worths(count, make, options.execution);
  const Surrogate surrogate = fit_answers(samples, answers, result, options, textbook_ridge);

  const Index players = game.players.size();
  result.slopes.assign(players, 0.0);
  for (Index t = 0; t < samples.terms.size(); ++t) result.slopes[samples.terms[t].player] = surrogate.coefficients[t];
  result.slopes_per_unit.assign(players, missing);
  result.states = result.names;
  result.contributions = result.slopes;
  result.jumps.assign(players, 0.0);
  result.references.assign(players, "its absence");
  finish_result(surrogate, result);
  result.about = calls.about("LIME", settings_of(options, count, width, output), options.seed);
  return result;
}

}  // namespace detail::lime

LIMPID_ENTRY
LimeEntry LimeResult::entry(const FeatureKey& feature) const {
  const bool names_player = feature.is_name() && std::find(names.begin(), names.end(), feature.name()) != names.end();
  for (const LimeEntry& member : members) {
    if (!names_player && (feature.is_name() ? member.name == feature.name() : member.feature == feature)) return member;
  }
  const Index p = players.position(feature);
  LimeEntry found;
  found.feature = players[p].features[0];
  found.name = names[p];
  found.slope = slopes[p];
  found.slope_per_unit = slopes_per_unit[p];
  found.state = states[p];
  found.contribution = contributions[p];
  found.jump = jumps[p];
  found.reference = references[p];
  return found;
}

LIMPID_ENTRY
LimeResult lime(const Game& game, const LimeOptions& options) { return detail::lime::explain_game(game, options); }

}  // namespace limpid

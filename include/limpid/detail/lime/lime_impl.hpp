#pragma once
#include <array>
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/lime/game_sampler.hpp>
#include <limpid/detail/lime/surrogate.hpp>
#include <limpid/detail/lime/table_sampler.hpp>
#include <limpid/local/lime.hpp>

// How LIME works
//   1. Each variable that can vary becomes a regressor (regressors.hpp). In a game, each active player does.
//   2. A sampler draws the samples' offsets and weights into a `Neighbourhood` (table_sampler.hpp, game_sampler.hpp).
//   3. The model predicts the samples.
//   4. A weighted ridge regression of the changes on the offsets gives the slopes (surrogate.hpp).
//   5. This file checks the options, runs those steps, and puts the slopes at their features' places in the result.
//
// The default sampling has the textbook's expected slopes, and cuts their variance in three ways: the kernel is folded
// into the distribution, so that no sample is wasted on a small weight; the draws come from a lattice; and controls
// take the model's curvature out of the noise (controls.hpp).
//
// Words, beside those of detail/cases/explained_case.hpp
//   regressor  A column of the regression that has a slope. The code counts them by `r`.
//   state      A regressor with two values: a sample is in the case's category, level or quartile, or has left it.
//   offset     A regressor's value in a sample. It is 0 at the case, and counts SDs for a number.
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

/// Returns the fewest samples that can carry a fit: two for each slope, and two for the intercept.
[[nodiscard]] constexpr Index fewest_samples(Index slopes) { return 2 * (slopes + 1); }

LIMPID_DEFERRED
void check_options(const LimeOptions& options, Index regressors) {
  constexpr Index most_samples = Index{1} << 30;  // The lattice keeps its strata in 32 bits.
  require_at_least("lime", "top", options.top, 0);
  require_at_least("lime", "kernel_width", options.kernel_width, 0);
  require_at_least("lime", "ridge", options.ridge.value_or(0), 0);
  refuse_option("lime", options.top == 0 && options.selection != LimeOptions().selection, "selection",
                "while all features are used; give `top` too");
  if (options.samples < fewest_samples(regressors) || options.samples > most_samples) {
    fail("lime", "samples is ", options.samples, ", but ", regressors, " features need from ",
         fewest_samples(regressors), " to 2^30");
  }
}

LIMPID_DEFERRED
[[nodiscard]] List<Setting> settings_of(const LimeOptions& options, double kernel_width) {
  List<Setting> settings{{"samples", options.samples}, {"kernel width", kernel_width}, {"output", options.output}};
  if (options.top > 0) {
    const char* const selection = options.selection == LimeSelection::forward ? "forward" : "largest";
    settings.emplace_back("top", concat(options.top, ", ", selection));
  }
  return settings;
}

/// Fits the surrogate to the model's `answers`, which have a row for each sample.
LIMPID_DEFERRED
[[nodiscard]] Surrogate fit_answers(Neighbourhood& samples, const Matrix& answers, double prediction,
                                    const LimeOptions& options, double default_ridge) {
  samples.changes = DataView(answers).column(options.output);
  for (double& change : samples.changes) change -= prediction;
  const FitSettings settings{.top = options.top,
                             .selects_forward = options.selection == LimeSelection::forward,
                             .ridge = options.ridge.value_or(default_ridge)};
  return SurrogateFitter<>(samples, settings).fit();
}

/// Returns the part of the result that tables and games share. `positions` gives each regressor's place among
/// `players`.
LIMPID_DEFERRED
[[nodiscard]] LimeResult result_of(const Surrogate& surrogate, const List<Index>& positions, const Players& players,
                                   double prediction, Index output) {
  const List<double> zeros(players.size(), 0.0);
  LimeResult result{
      .names = players.names(),
      .slopes = zeros,
      .slopes_per_unit = zeros,
      .states = List<std::string>(players.size()),
      .contributions = zeros,
      .intercept = prediction + surrogate.intercept,
      .prediction = prediction,
      .r2 = surrogate.r2,
      .effective_samples = surrogate.effective_samples,
      .is_collapsed = surrogate.effective_samples < static_cast<double>(fewest_samples(surrogate.selected.size())),
      .output = output,
      .players = players};
  for (const Index r : surrogate.selected) {
    result.selected.push_back(positions[r]);
    result.slopes[positions[r]] = surrogate.slopes[r];
  }
  return result;
}

/// Fills in what follows from the slope of one regressor of a table.
LIMPID_DEFERRED
void interpret_slope(const cases::ExplainedCase<>& subject, const Regressor& regressor, LimeResult& result) {
  const Index j = regressor.column;
  if (regressor.is_state()) {
    result.states[j] = regressor.state;
    result.slopes_per_unit[j] = missing;
    result.contributions[j] = result.slopes[j] * (1 - regressor.share);
  } else {
    const cases::ColumnProfile& profile = subject.background[j];
    result.slopes_per_unit[j] = result.slopes[j] / profile.sd;
    result.contributions[j] = result.slopes_per_unit[j] * (subject.row[j] - profile.median);
  }
}

LIMPID_ENTRY
LimeResult explain_row(const ModelRef& model, const DataView& row, const BackgroundView& background,
                       const LimeOptions& options) {
  const cases::ExplainedCase<> subject("lime", model, row, background, options.schema);
  const Sampling& sampling = samplings.at(static_cast<std::size_t>(options.sampling));
  const double default_width = table_width_per_root_variable * std::sqrt(subject.variables.size());
  const double width = options.kernel_width > 0 ? options.kernel_width : default_width;
  TableSampler<> sampler(subject, sampling.style, width);
  check_options(options, sampler.regressors().size());
  const List<double> own = subject.predict(subject.row);
  const double prediction = own[checked_index("lime", "output", options.output, own.size())];

  Neighbourhood samples = sampler.draw(options.samples, Random(options.seed, "lime", options.execution.first_row));
  const auto make_rows = [&](Index first, Matrix& batch) { sampler.make_rows(first, batch); };
  const Matrix answers = subject.model.predict_made(options.samples, make_rows, options.execution);
  const Surrogate surrogate =
      fit_answers(samples, answers, prediction, options, sampling.style.is_even ? 0 : textbook_ridge);

  List<Index> columns;
  for (const Regressor& regressor : sampler.regressors()) columns.push_back(regressor.column);
  const Players every_column = Players::single(subject.model.schema(), first_indices(subject.features()));
  LimeResult result = result_of(surrogate, columns, every_column, prediction, options.output);
  for (const Regressor& regressor : sampler.regressors()) interpret_slope(subject, regressor, result);
  List<Setting> settings = settings_of(options, width);
  settings.emplace_back("sampling", sampling.name);
  result.about = subject.model.about("LIME", settings, options.seed);
  return result;
}

LIMPID_DEFERRED
[[nodiscard]] LimeResult explain_game(const Game& game, const LimeOptions& options) {
  refuse_option("lime", options.sampling != LimeOptions().sampling, "sampling",
                "to a game, whose samples remove players");
  refuse_option("lime", !options.schema.empty(), "schema", "to a game, which names its own players");
  games::CoalitionCalls calls("lime", game, Scale::prediction);
  check_options(options, calls.players());
  const Matrix ends = calls.end_worths(options.execution);  // Row 1 is the worth of the full coalition.
  const double prediction = ends(1, checked_index("lime", "output", options.output, ends.cols()));

  const double width = options.kernel_width > 0 ? options.kernel_width : game_width;
  const Random random(options.seed, "lime", options.execution.first_row);
  Neighbourhood samples = draw_coalitions(options.samples, calls.players(), width, random);
  const auto make = [&](Index sample, std::span<double> in) { write_coalition(samples, sample, in.data()); };
  const Matrix answers = calls.worths(options.samples, make, options.execution);
  const Surrogate surrogate = fit_answers(samples, answers, prediction, options, textbook_ridge);

  LimeResult result = result_of(surrogate, calls.active(), game.players, prediction, options.output);
  result.slopes_per_unit.assign(game.players.size(), missing);
  result.states = result.names;
  result.contributions = result.slopes;
  result.about = calls.about("LIME", settings_of(options, width), options.seed);
  return result;
}

}  // namespace detail::lime

LIMPID_ENTRY
LimeResult lime(const Game& game, const LimeOptions& options) { return detail::lime::explain_game(game, options); }

}  // namespace limpid

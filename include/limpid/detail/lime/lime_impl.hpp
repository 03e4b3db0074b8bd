#pragma once
#include <limpid/detail/games/coalition_calls.hpp>
#include <limpid/detail/lime/table_sampler.hpp>
#include <limpid/local/lime.hpp>

namespace limpid {
namespace detail::lime {

LIMPID_DEFERRED
[[nodiscard]] List<Setting> lime_settings(const LimeOptions& options, double kernel_width) {
  List<Setting> settings{{"samples", options.samples}, {"kernel width", kernel_width}, {"output", options.output}};
  if (options.top > 0) {
    settings.emplace_back("top",
                          concat(options.top, options.selection == LimeSelection::forward ? ", forward" : ", largest"));
  }
  return settings;
}

/// One column of `answers`, less the case's own value.
[[nodiscard]] inline List<double> changes_from(double prediction, const Matrix& answers, Index output) {
  List<double> changes = DataView(answers).column(output);
  for (double& change : changes) change -= prediction;
  return changes;
}

inline constexpr std::array<const char*, 5> lime_sampling_names{"low variance", "around the case", "around the mean",
                                                                "from columns", "quartiles"};

LIMPID_ENTRY
LimeResult explain_row(const ModelRef& erased, const DataView& row, const BackgroundView& background,
                       const LimeOptions& options) {
  const cases::Case<> subject("lime", erased, row, background, options.schema);
  TableSampler<> sampler(subject, options);
  check_lime_options(options, sampler.regressors());
  const Matrix own = subject.model.predict_all(row);
  const double prediction = own.data()[checked_index("lime", "output", options.output, own.size())];

  Neighbourhood samples = sampler.draw(Random(options.seed, "lime", options.execution.first_row));
  const Matrix answers = subject.model.predict_made(
      options.samples, [&](Index first, Matrix& batch) { sampler.make_rows(first, batch); }, options.execution);
  samples.changes = changes_from(prediction, answers, options.output);
  const double ridge = options.ridge.value_or(options.sampling == LimeSampling::low_variance ? 0 : 1);
  LimeResult result = sampler.result(SurrogateFitter<>(samples, options, ridge).fit(), prediction);
  List<Setting> settings = lime_settings(options, sampler.kernel_width());
  settings.emplace_back("sampling", lime_sampling_names[static_cast<std::size_t>(options.sampling)]);
  result.output = options.output;
  result.players = Players::single(subject.model.schema(), first_indices(subject.features()));
  result.about = subject.model.about("LIME", settings, options.seed);
  return result;
}

}  // namespace detail::lime

LIMPID_ENTRY
LimeResult lime(const Game& game, const LimeOptions& options) {
  detail::games::CoalitionCalls play("lime", game, Scale::prediction);
  const Index players = play.players();
  detail::lime::check_lime_options(options, players);
  const Matrix ends = play.end_worths(options.execution);
  const double prediction = ends(1, detail::checked_index("lime", "output", options.output, ends.cols()));

  const double width = options.kernel_width > 0 ? options.kernel_width : 0.25;
  detail::lime::Neighbourhood samples(options.samples, players);
  Random random(options.seed, "lime", options.execution.first_row);
  List<Index> order = detail::first_indices(players);
  for (Index n = 1; n < options.samples && players > 0; ++n) {  // The first sample is the case itself.
    const Index removed = 1 + random.below(players);
    random.sample_to_front(order, removed);
    for (Index i = 0; i < removed; ++i) samples.offsets.row(n)[order[i]] = -1;
    samples.log_weights[n] =
        -detail::math::square((1 - std::sqrt(1 - detail::math::ratio(removed, players))) / width) / 2;
  }
  const auto make = [&](Index n, std::span<double> in) {
    std::transform(samples.offsets.row(n), samples.offsets.row(n) + players, in.begin(),
                   [](double x) { return x + 1; });
  };
  samples.changes =
      detail::lime::changes_from(prediction, play.worths(options.samples, make, options.execution), options.output);

  List<std::string> names;
  for (const Group& player : game.players) names.push_back(player.name);
  LimeResult result =
      detail::lime::lime_result(detail::lime::SurrogateFitter<>(samples, options, options.ridge.value_or(1)).fit(),
                                play.active(), names, prediction);
  result.slopes_per_unit.assign(names.size(), missing);
  result.states = names;
  result.output = options.output;
  result.players = game.players;
  result.contributions = result.slopes;
  result.about = play.about("LIME", detail::lime::lime_settings(options, width), options.seed);
  return result;
}

}  // namespace limpid

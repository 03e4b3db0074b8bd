#pragma once
#include <limpid/detail/boxes/link_shape.hpp>
#include <limpid/detail/boxes/staged_search.hpp>
#include <limpid/detail/columns/contents.hpp>
#include <limpid/detail/columns/one_hot.hpp>
#include <limpid/detail/study/samples.hpp>
#include <limpid/global/partial_dependence.hpp>
#include <limpid/proofs/monotone.hpp>

// Checks the directions that a schema expects. Rows of the table are tried first, since a real case convinces more than
// an invented one, and since that works for any model. If none goes the wrong way, trees get a proof.
namespace limpid::detail::study {

/// Returns the output that `Feature::monotone` is about.
LIMPID_DEFERRED
[[nodiscard]] Index directed_output(const evaluation::Evaluation<>& table) {
  return table.rules.are_rivals() && table.outputs() == 2 ? 1 : table.output;
}

/// Returns the largest step against the expected direction along the curves of `rows`, with the status `unknown` if
/// there is none.
LIMPID_DEFERRED
[[nodiscard]] Monotonicity largest_break(const evaluation::Evaluation<>& table, const DataView& rows,
                                         const PartialDependence& curves) {
  constexpr double relative_noise = 1e-6;  // A model that works in float32 wavers by about this much.
  const ModelDescription& model = table.model.description();
  const Feature& feature = table.schema[curves.feature];
  Monotonicity verdict{.feature = curves.feature,
                       .direction = feature.monotone,
                       .output = directed_output(table),
                       .about = curves.about,
                       .players = columns::players_of_variables(table.schema, rows.cols())};
  const columns::Markers markers = columns::markers_of(feature, model.missing_value);
  List<math::Keyed> points = math::in_order(curves.grid);
  std::erase_if(points, [&](const math::Keyed& point) { return markers.hold(point.value); });

  const Matrix& heights = curves.ice[verdict.output];
  const double sign = feature.monotone == Direction::rising ? 1 : -1;
  double largest = 0;
  for (Index curve = 0; curve < heights.rows() && !points.empty(); ++curve) {
    Index peak = points[0].position;
    for (const math::Keyed& point : points) {
      const double from = heights(curve, peak);
      const double to = heights(curve, point.position);
      const double fall = sign * (from - to);
      if (fall <= 0) peak = point.position;
      if (fall <= std::max(largest, relative_noise * std::abs(from))) continue;
      largest = fall;
      verdict.status = ProofStatus::fails;
      verdict.witness = rows.gather({curves.ice_rows[curve], curves.ice_rows[curve]});
      verdict.witness(0, curves.feature) = curves.grid[peak];
      verdict.witness(1, curves.feature) = point.value;
      verdict.predictions = {from, to};
    }
  }
  return verdict;
}

/// Returns a verdict for each of the columns, within `budget` predictions, or none if that is too small. Each verdict's
/// `about.model_rows` counts its own.
LIMPID_DEFERRED
[[nodiscard]] List<Monotonicity> check_directions(const evaluation::Evaluation<>& table, const List<Index>& directed,
                                                  Index budget, std::uint64_t seed, const Execution& execution) {
  constexpr Index points = 40;
  constexpr Index points_of_special_values = 10;
  constexpr Index most_rows = 500;
  constexpr Index rows_for_proof = 256;       // The model confirms a proof's witness.
  constexpr Index all_effort = 200'000'000;   // This is about a second, which only a hard proof takes.
  constexpr Index least_effort = 10'000'000;  // A model that was trained with the constraint needs less.
  const Index count =
      std::min(most_rows, (budget / directed.size() - rows_for_proof) / (points + points_of_special_values));
  if (count < 1) return {};
  const Sample sample = plain_sample(table, count, seed);
  const ModelDescription& model = table.model.description();
  const bool can_prove = boxes::obstacle_to_proofs(model) == nullptr &&
                         !boxes::LinkShape<>(*model.trees.get()).contrasts(directed_output(table)).empty();

  List<Monotonicity> verdicts;
  for (const Index column : directed) {
    const DependenceOptions options{.grid = {.points = points, .lower = 0, .upper = 1, .levels = points},
                                    .curves = count,
                                    .execution = nth_stage(execution, verdicts.size(), directed.size())};
    Monotonicity tried =
        largest_break(table, sample.data, partial_dependence(table.model, sample.data, column, options));
    if (can_prove && tried.status == ProofStatus::unknown) {
      const Index rows_tried = tried.about.model_rows;
      tried = verify_monotone(table.model, column, tried.direction,
                              {.output = tried.output,
                               .effort = std::max(least_effort, all_effort / directed.size()),
                               .execution = without_progress(execution)});
      tried.about.model_rows += rows_tried;
    }
    verdicts.push_back(std::move(tried));
  }
  return verdicts;
}

}  // namespace limpid::detail::study

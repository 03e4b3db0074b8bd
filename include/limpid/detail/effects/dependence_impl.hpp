#pragma once
#include <array>
#include <cassert>
#include <limpid/detail/effects/grid_points.hpp>
#include <limpid/detail/effects/mean_margins.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/detail/math/sorting.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/global/partial_dependence.hpp>

// Partial dependence and ICE. Each grid point is a variation of all the rows, unless the model is a plain sum of trees:
// then the averages come from counts, and only the rows of the kept curves are predicted.
namespace limpid::detail::effects {

/// Returns the sum of `weights[i] * values[i * stride]`. It keeps two sums, which do not wait for each other.
[[nodiscard]] inline double weighted_sum(const double* weights, const double* values, Index stride, Index count) {
  double even = 0;
  double odd = 0;
  for (Index i = 0; i + 1 < count; i += 2) {
    even += weights[i] * values[i * stride];
    odd += weights[i + 1] * values[(i + 1) * stride];
  }
  const double unpaired = count % 2 == 1 ? weights[count - 1] * values[(count - 1) * stride] : 0;
  return even + odd + unpaired;
}

/// Receives the answers at one point for the block of rows from `first_row` on, from several threads at once.
using AnswerSink = std::function<void(Index point, Index first_row, const Matrix& answers)>;

/// Returns the weighted mean prediction, with one row for each point and one column for each output. A point is one
/// value for each of `features`, and `points` lists these values point after point.
LIMPID_DEFERRED
[[nodiscard]] Matrix mean_predictions(const call::ModelCalls<>& model, std::span<const Index> features,
                                      const List<double>& points, const List<double>& weights,
                                      const Execution& execution, const AnswerSink& sink = {}) {
  assert(points.size() % std::ssize(features) == 0 && weights.size() == model.data().rows());
  const Index point_count = points.size() / std::ssize(features);
  const Index outputs = model.outputs();
  const Variations<> variations(model, model.data());
  StripeSums<> sums(variations, point_count, outputs);
  const auto visit = [&](VariedBlock<>& block, Index stripe, Index first, Index last) {
    for (Index point = first; point < last; ++point) {
      const Row values(&points[point * std::ssize(features)], features.size());
      const Matrix& answers = block.with_constants(features, values);
      for (Index k = 0; k < outputs; ++k) {
        sums.row(stripe, point)[k] += weighted_sum(&weights[block.first()], answers.data() + k, outputs, block.rows());
      }
      if (sink) sink(point, block.first(), answers);
    }
  };
  variations.run(point_count, visit, execution);
  return sums.total();
}

/// Fills `result.average` from all the rows of the model's data, and `result.ice` from those that `kept` lists.
LIMPID_DEFERRED
void predict_curves(const call::ModelCalls<>& model, const List<double>& weights, const List<Index>& kept,
                    PartialDependence& result, const Execution& execution) {
  assert(std::is_sorted(kept.begin(), kept.end()));
  result.ice.assign(model.outputs(), Matrix(kept.size(), result.grid.size()));
  const auto keep_curves = [&](Index point, Index first_row, const Matrix& answers) {
    const Index first_curve = std::lower_bound(kept.begin(), kept.end(), first_row) - kept.begin();
    for (Index curve = first_curve; curve < kept.size() && kept[curve] < first_row + answers.rows(); ++curve) {
      for (Index k = 0; k < answers.cols(); ++k) result.ice[k](curve, point) = answers(kept[curve] - first_row, k);
    }
  };
  result.average = mean_predictions(model, {&result.feature, 1}, result.grid, weights, execution, keep_curves);
}

/// Fills each result's `ice` by predicting only the rows of the kept curves, which are the same in all results.
LIMPID_DEFERRED
void predict_kept_curves(const ModelRef& model, const call::ModelCalls<>& calls, List<PartialDependence>& results,
                         const Execution& execution) {
  const Index curves = results[0].ice_rows.size();
  if (curves == 0) {
    for (PartialDependence& result : results) result.ice.assign(calls.outputs(), Matrix(0, result.grid.size()));
    return;
  }
  const Matrix rows = calls.data().gather(results[0].ice_rows);
  const call::ModelCalls<> on_kept_rows(calls.function(), model, rows, calls.schema());
  const List<double> no_weights(curves, 0.0);  // The average over these rows is not wanted.
  const List<Index> every_row = first_indices(curves);
  for (Index i = 0; i < results.size(); ++i) {
    predict_curves(on_kept_rows, no_weights, every_row, results[i], nth_stage(execution, i, results.size()));
  }
}

/// Fills each result's `average` from counts, with one pass over the rows for every `most_wanted_features` features.
LIMPID_DEFERRED
void count_averages(const TreeEnsemble& ensemble, const DataView& data, List<PartialDependence>& results,
                    const Execution& execution) {
  const Index passes = ceil_div(results.size(), most_wanted_features);
  for (Index pass = 0; pass < passes; ++pass) {
    const Index first = pass * most_wanted_features;
    const Index end = std::min(results.size(), first + most_wanted_features);
    List<Index> features;
    List<List<double>> grids;
    for (Index i = first; i < end; ++i) {
      features.push_back(results[i].feature);
      grids.push_back(results[i].grid);
    }
    List<Matrix> averages = mean_margins(ensemble, data, features, grids, nth_stage(execution, pass, passes));
    for (Index i = first; i < end; ++i) results[i].average = std::move(averages[i - first]);
  }
}

/// Shifts the average and every curve to be 0 at the first grid point.
LIMPID_DEFERRED
void centre_curves(PartialDependence& result) {
  const auto subtract_first = [points = result.grid.size()](double* curve, Index stride) {
    const double first = curve[0];
    for (Index point = 0; point < points; ++point) curve[point * stride] -= first;
  };
  for (Index k = 0; k < result.ice.size(); ++k) {
    subtract_first(&result.average(0, k), result.average.cols());
    for (Index curve = 0; curve < result.ice[k].rows(); ++curve) subtract_first(&result.ice[k](curve, 0), 1);
  }
}

/// Returns the partial dependence on each of one or more different features. `calls` must be made from `model`.
LIMPID_DEFERRED
[[nodiscard]] ResultList<PartialDependence> dependences(const ModelRef& model, const call::ModelCalls<>& calls,
                                                        const List<Index>& features, const DependenceOptions& options) {
  // The grids take the first share of the reported progress, and the kept curves the second share of the rest.
  constexpr double grids_share = 0.05;
  constexpr double curves_share = 0.3;
  const DataView& data = calls.data();
  check_grid(calls.function(), options.grid);
  require_at_least(calls.function(), "curves", options.curves, 0);
  const List<double> weights = weight_shares(calls.function(), options.weights, data.rows());

  ResultList<PartialDependence> results;
  results.resize(features.size());
  parallel_for(features.size(), stage(options.execution, 0, grids_share), [&](Index i, Index /*worker*/) {
    const Index feature = features[i];
    results[i] = {.feature = feature,
                  .description = named_feature(calls.schema(), feature),
                  .grid = grid_points(data, feature, calls.schema()[feature], options.grid),
                  .ice_rows = math::spread_rows(data.rows(), options.curves),
                  .players = Players::single(calls.schema(), {feature})};
  });

  // Counts cannot weigh rows, and they save nothing if every row is predicted for its curve anyway.
  const TreeEnsemble* const ensemble = trees::trees_for(trees::FastPath::sums, calls.description());
  const Execution working = stage(options.execution, grids_share, 1);
  if (ensemble != nullptr && options.weights.empty() && data.rows() > options.curves) {
    predict_kept_curves(model, calls, results, stage(working, 0, curves_share));
    count_averages(*ensemble, data, results, stage(working, curves_share, 1));
  } else {
    for (Index i = 0; i < results.size(); ++i) {
      predict_curves(calls, weights, results[i].ice_rows, results[i], nth_stage(working, i, results.size()));
    }
  }

  // Both ways report the rows that predicting everything takes.
  const char* const method = options.centred ? "Centred partial dependence" : "Partial dependence";
  results.players = Players::single(calls.schema(), features);
  results.about = calls.about(method, {{"rows", data.rows()}});
  results.about.model_rows = 0;
  for (PartialDependence& result : results) {
    if (options.centred) centre_curves(result);
    result.about = calls.about(method, {{"rows", data.rows()}, {"grid points", result.grid.size()}});
    result.about.model_rows = data.rows() * result.grid.size();
    results.about.model_rows += result.about.model_rows;
  }
  return results;
}

LIMPID_ENTRY
PartialDependence partial_dependence(const ModelRef& model, const DataView& data, const FeatureKey& feature,
                                     const DependenceOptions& options) {
  const call::ModelCalls<> calls("partial_dependence", model, data, options.schema);
  return dependences(model, calls, {calls.column(feature)}, options)[0];
}

LIMPID_ENTRY
ResultList<PartialDependence> partial_dependence_of_all(const ModelRef& model, const DataView& data,
                                                        const DependenceOptions& options) {
  const call::ModelCalls<> calls("partial_dependence_of_all", model, data, options.schema);
  return dependences(model, calls, first_indices(calls.features()), options);
}

LIMPID_ENTRY
Surface pair_dependence(const ModelRef& model, const DataView& data, const PairKey& features,
                        const PairDependenceOptions& options) {
  const char* const function = "pair_dependence";
  const call::ModelCalls<> calls(function, model, data, options.schema);
  const FeaturePair pair = calls.pair(features);
  const PairDependenceOptions by_default;
  check_grid(function, options.first_grid, by_default.first_grid);
  check_grid(function, options.second_grid, by_default.second_grid);
  const List<double> weights = weight_shares(function, options.weights, data.rows());

  Surface surface = blank_surface(calls.schema(), pair);
  surface.first_grid = grid_points(data, pair.first, surface.first, options.first_grid);
  surface.second_grid = grid_points(data, pair.second, surface.second, options.second_grid);
  List<double> points;  // They come in the order of the surface's cells.
  for (const double first : surface.first_grid) {
    for (const double second : surface.second_grid) points.insert(points.end(), {first, second});
  }
  const Matrix means = mean_predictions(calls, std::array{pair.first, pair.second}, points, weights, options.execution);
  for (Index k = 0; k < means.cols(); ++k) {
    Matrix& values = surface.values.emplace_back(surface.first_grid.size(), surface.second_grid.size());
    for (Index cell = 0; cell < values.size(); ++cell) values.data()[cell] = means(cell, k);
  }
  surface.about = calls.about("Partial dependence", {{"rows", data.rows()}});
  return surface;
}

}  // namespace limpid::detail::effects

namespace limpid {

LIMPID_ENTRY
Index PartialDependence::monotone_breaks(Direction direction, Index output, double tolerance) const {
  const Matrix& curves = ice[detail::checked_index("monotone_breaks", "output", output, ice.size())];
  if (direction == Direction::any) return 0;
  const double sign = direction == Direction::rising ? 1 : -1;
  const List<detail::math::Keyed> rising_points = detail::math::in_order(grid);
  const auto has_break = [&](Index curve) {
    double highest = -infinity;
    for (const detail::math::Keyed& point : rising_points) {
      const double height = sign * curves(curve, point.position);
      highest = std::max(highest, height);
      if (height < highest - tolerance) return true;
    }
    return false;
  };
  Index breaks = 0;
  for (Index curve = 0; curve < curves.rows(); ++curve) breaks += static_cast<Index>(has_break(curve));
  return breaks;
}

}  // namespace limpid

#pragma once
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

/// A result in the making.
struct Sweep {
  PartialDependence result;
  GridPoints points;
  List<Index> columns;  ///< Those of the variable.
  List<double> cells;   ///< What they hold, point after point.
};

/// Fills the result's `average` from all the rows of the model's data, and its `ice` from those that `kept` lists.
LIMPID_DEFERRED
void predict_curves(const call::ModelCalls<>& model, const List<double>& weights, const List<Index>& kept, Sweep& sweep,
                    const Execution& execution) {
  PartialDependence& result = sweep.result;
  assert(std::is_sorted(kept.begin(), kept.end()));
  result.ice.assign(model.outputs(), Matrix(kept.size(), result.grid.size()));
  const auto keep_curves = [&](Index point, Index first_row, const Matrix& answers) {
    const Index first_curve = std::lower_bound(kept.begin(), kept.end(), first_row) - kept.begin();
    for (Index curve = first_curve; curve < kept.size() && kept[curve] < first_row + answers.rows(); ++curve) {
      for (Index k = 0; k < answers.cols(); ++k) result.ice[k](curve, point) = answers(kept[curve] - first_row, k);
    }
  };
  result.average = mean_predictions(model, sweep.columns, sweep.cells, weights, execution, keep_curves);
}

/// Fills each result's `ice` by predicting only the `kept` rows.
LIMPID_DEFERRED
void predict_kept_curves(const ModelRef& model, const call::ModelCalls<>& calls, const List<Index>& kept,
                         const List<Sweep*>& sweeps, const Execution& execution) {
  if (kept.empty()) {
    for (Sweep* const sweep : sweeps) sweep->result.ice.assign(calls.outputs(), Matrix(0, sweep->result.grid.size()));
    return;
  }
  const Matrix rows = calls.data().gather(kept);
  const call::ModelCalls<> on_kept_rows(calls.function(), model, rows, calls.schema());
  const List<double> no_weights(kept.size(), 0.0);  // The average over these rows is not wanted.
  const List<Index> every_row = first_indices(kept.size());
  for (Index i = 0; i < sweeps.size(); ++i) {
    predict_curves(on_kept_rows, no_weights, every_row, *sweeps[i], nth_stage(execution, i, sweeps.size()));
  }
}

/// Fills each result's `average` from counts, with one pass over the rows for every `most_wanted_features` features.
/// Each must be about a single column.
LIMPID_DEFERRED
void count_averages(const TreeEnsemble& ensemble, const DataView& data, const List<Sweep*>& sweeps,
                    const Execution& execution) {
  const Index passes = ceil_div(sweeps.size(), most_wanted_features);
  for (Index pass = 0; pass < passes; ++pass) {
    const Index first = pass * most_wanted_features;
    const Index end = std::min(sweeps.size(), first + most_wanted_features);
    List<Index> features;
    List<List<double>> grids;
    for (Index i = first; i < end; ++i) {
      assert(sweeps[i]->columns.size() == 1);
      features.push_back(sweeps[i]->columns[0]);
      grids.push_back(sweeps[i]->cells);
    }
    List<Matrix> averages = mean_margins(ensemble, data, features, grids, nth_stage(execution, pass, passes));
    for (Index i = first; i < end; ++i) sweeps[i]->result.average = std::move(averages[i - first]);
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

/// Returns a result that has its grid, and no curves yet.
LIMPID_DEFERRED
[[nodiscard]] Sweep plan_sweep(const call::ModelCalls<>& calls, const FeatureKey& key, const Grid& grid) {
  const Variable<> variable(calls, column_of_variable(calls.function(), key, calls.schema(), calls.features()));
  check_grid_of_group(calls.function(), grid, variable, key);
  Sweep sweep;
  sweep.points = grid_points(variable, grid);
  sweep.columns = variable.all_columns();
  for (const double point : sweep.points.given) variable.append_cells(point, sweep.cells);
  sweep.result.feature = variable.column();
  sweep.result.description = variable.description();
  sweep.result.grid = sweep.points.shown;
  sweep.result.apart = sweep.points.apart;
  sweep.result.players = Players({variable.player()}, calls.schema());
  return sweep;
}

/// Fills the average and the ICE curves of every result, each in the cheaper of the two ways.
LIMPID_DEFERRED
void run_sweeps(const ModelRef& model, const call::ModelCalls<>& calls, const CountedRows<>& rows, List<Sweep>& sweeps,
                const DependenceOptions& options, const Execution& execution) {
  constexpr double curves_share = 0.3;  // Of the reported progress of what is counted.
  const DataView& data = calls.data();
  const List<Index> kept = math::spread_rows(data.rows(), options.curves);

  // Counts cannot weigh rows or follow several columns, and they save nothing if every row is predicted anyway.
  const TreeEnsemble* const ensemble = trees::trees_for(trees::FastPath::sums, calls.description());
  const bool can_count = ensemble != nullptr && options.weights.empty() && data.rows() > options.curves;
  List<Sweep*> counted;
  List<Sweep*> predicted;
  for (Sweep& sweep : sweeps) {
    for (const Index row : kept) sweep.result.ice_rows.push_back(rows.origin(row));
    (can_count && sweep.columns.size() == 1 ? counted : predicted).push_back(&sweep);
  }

  const double counted_share = math::ratio(counted.size(), sweeps.size());
  if (can_count && !counted.empty()) {
    const Execution counting = stage(execution, 0, counted_share);
    predict_kept_curves(model, calls, kept, counted, stage(counting, 0, curves_share));
    count_averages(*ensemble, data, counted, stage(counting, curves_share, 1));
  }
  const Execution predicting = stage(execution, counted_share, 1);
  for (Index i = 0; i < predicted.size(); ++i) {
    predict_curves(calls, rows.shares(), kept, *predicted[i], nth_stage(predicting, i, predicted.size()));
  }
}

/// Returns the partial dependence on each of one or more different variables. `calls` must be made from `model` and
/// `rows`.
LIMPID_DEFERRED
[[nodiscard]] ResultList<PartialDependence> dependences(const ModelRef& model, const call::ModelCalls<>& calls,
                                                        const CountedRows<>& rows, const List<FeatureKey>& keys,
                                                        const DependenceOptions& options) {
  constexpr double grids_share = 0.05;  // Of the reported progress.
  const Index row_count = calls.data().rows();
  check_grid(calls.function(), options.grid);
  require_at_least(calls.function(), "curves", options.curves, 0);

  List<Sweep> sweeps(keys.size());
  parallel_for(keys.size(), stage(options.execution, 0, grids_share),
               [&](Index i, Index /*worker*/) { sweeps[i] = plan_sweep(calls, keys[i], options.grid); });
  run_sweeps(model, calls, rows, sweeps, options, stage(options.execution, grids_share, 1));

  // Both ways report the rows that predicting everything takes.
  const char* const method = options.centred ? "Centred partial dependence" : "Partial dependence";
  ResultList<PartialDependence> results;
  results.about = calls.about(method, {{"rows", row_count}});
  results.about.model_rows = 0;
  for (Sweep& sweep : sweeps) {
    PartialDependence& result = results.emplace_back(std::move(sweep.result));
    if (options.centred) centre_curves(result);
    List<Setting> settings{{"rows", row_count}, {"grid points", result.grid.size()}};
    if (sweep.points.levels_left_out > 0) settings.push_back({"rarer levels left out", sweep.points.levels_left_out});
    result.about = calls.about(method, settings);
    result.about.model_rows = row_count * result.grid.size();
    results.about.model_rows += result.about.model_rows;
  }
  return results;
}

LIMPID_ENTRY
PartialDependence partial_dependence(const ModelRef& model, const DataView& data, const FeatureKey& feature,
                                     const DependenceOptions& options) {
  const char* const function = "partial_dependence";
  const CountedRows<> rows(function, data, options.weights);
  const call::ModelCalls<> calls(function, model, rows.data(), options.schema);
  ResultList<PartialDependence> results = dependences(model, calls, rows, {feature}, options);
  return std::move(results.front());
}

/// Returns the result for a further column of a one-hot group. With ICE curves, a wide group's would fill the memory.
LIMPID_DEFERRED
[[nodiscard]] PartialDependence without_curves(const PartialDependence& of_group) {
  PartialDependence result;
  result.feature = of_group.feature;
  result.description = of_group.description;
  result.grid = of_group.grid;
  result.average = of_group.average;
  result.ice.assign(of_group.ice.size(), Matrix(0, of_group.grid.size()));
  result.about = of_group.about;
  result.players = of_group.players;
  return result;
}

LIMPID_ENTRY
ResultList<PartialDependence> partial_dependence_of_all(const ModelRef& model, const DataView& data,
                                                        const DependenceOptions& options) {
  const char* const function = "partial_dependence_of_all";
  const CountedRows<> rows(function, data, options.weights);
  const call::ModelCalls<> calls(function, model, rows.data(), options.schema);
  const Players players = columns::players_of_variables(calls.schema(), calls.features());
  List<FeatureKey> keys;
  for (const Group& player : players) keys.emplace_back(player.features[0]);
  ResultList<PartialDependence> of_players = dependences(model, calls, rows, keys, options);

  ResultList<PartialDependence> results;
  results.about = of_players.about;
  results.players = players;
  results.resize(calls.features());
  for (Index p = 0; p < players.size(); ++p) {
    const Index lowest = of_players[p].feature;
    for (const Index column : players[p].features) {
      if (column != lowest) results[column] = without_curves(of_players[p]);
    }
    results[lowest] = std::move(of_players[p]);
  }
  return results;
}

LIMPID_ENTRY
Surface pair_dependence(const ModelRef& model, const DataView& data, const PairKey& features,
                        const PairDependenceOptions& options) {
  const char* const function = "pair_dependence";
  const CountedRows<> rows(function, data, options.weights);
  const call::ModelCalls<> calls(function, model, rows.data(), options.schema);
  const FeaturePair pair = columns_of_pair(calls, features);
  const Variable<> first(calls, pair.first);
  const Variable<> second(calls, pair.second);
  const PairDependenceOptions by_default;
  check_grid(function, options.first_grid, by_default.first_grid);
  check_grid(function, options.second_grid, by_default.second_grid);
  check_grid_of_group(function, options.first_grid, first, features.first);
  check_grid_of_group(function, options.second_grid, second, features.second);

  const GridPoints first_points = grid_points(first, options.first_grid);
  const GridPoints second_points = grid_points(second, options.second_grid);
  Surface surface = blank_surface(calls.schema(), first, second);
  surface.first_grid = first_points.shown;
  surface.second_grid = second_points.shown;
  List<double> points;  // They come in the order of the surface's cells.
  for (const double first_value : first_points.given) {
    for (const double second_value : second_points.given) {
      first.append_cells(first_value, points);
      second.append_cells(second_value, points);
    }
  }
  const List<Index> changed = joined(first.all_columns(), second.all_columns());
  const Matrix means = mean_predictions(calls, changed, points, rows.shares(), options.execution);
  for (Index k = 0; k < means.cols(); ++k) {
    Matrix& values = surface.values.emplace_back(surface.first_grid.size(), surface.second_grid.size());
    for (Index cell = 0; cell < values.size(); ++cell) values.data()[cell] = means(cell, k);
  }
  List<Setting> settings{{"rows", rows.data().rows()}};
  const Index left_out = first_points.levels_left_out + second_points.levels_left_out;
  if (left_out > 0) settings.push_back({"rarer levels left out", left_out});
  surface.about = calls.about("Partial dependence", settings);
  return surface;
}

}  // namespace limpid::detail::effects

namespace limpid {

LIMPID_ENTRY
Index PartialDependence::monotone_breaks(Direction direction, Index output, double tolerance) const {
  const Matrix& curves = ice[detail::checked_index("monotone_breaks", "output", output, ice.size())];
  if (direction == Direction::any) return 0;
  const double sign = direction == Direction::rising ? 1 : -1;
  List<detail::math::Keyed> rising_points = detail::math::in_order(grid);
  const detail::columns::Markers markers{.of_feature = description.missing_value};
  std::erase_if(rising_points, [&](const detail::math::Keyed& point) { return markers.hold(point.value); });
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

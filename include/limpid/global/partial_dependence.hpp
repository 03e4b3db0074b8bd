#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/result.hpp>
#include <limpid/detail/effects/leaf_counts.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/global/grid.hpp>
#include <limpid/global/surface.hpp>

namespace limpid {

struct DependenceOptions {
  Grid grid{};
  Index curves = 500;    ///< The most ICE curves to keep, from evenly spaced rows. The average is over all rows.
  bool centred = false;  ///< Every curve starts at 0.
  Values weights{};
  Schema schema{};
  Execution execution{};
};

struct PartialDependence {
  Index feature = 0;
  Feature description{};
  List<double> grid{};  ///< NaN, if it is there, stands for the feature being missing.
  Matrix average{};     ///< One row per grid point, one column per output.
  List<Matrix> ice{};   ///< Per output: one row per curve, one column per grid point.
  List<Index> ice_rows{};
  About about{};
  Players players{};

  /// How many ICE curves somewhere go against `direction` by more than `tolerance`. The missing point does not count.
  LIMPID_DEFERRED
  [[nodiscard]] Index monotone_breaks(Direction direction, Index output = 0, double tolerance = 1e-12) const {
    const Matrix& curves = ice[detail::checked_index("monotone_breaks", "output", output, ice.size())];
    const double sign = direction == Direction::rising ? 1 : direction == Direction::falling ? -1 : 0;
    List<double> descending = grid;
    for (double& value : descending) value = -value;
    const List<Index> order =
        largest(descending, std::count_if(grid.begin(), grid.end(), [](double x) { return !std::isnan(x); }));
    Index breaks = 0;
    for (Index curve = 0; curve < curves.rows(); ++curve) {
      double highest = -infinity;
      breaks += static_cast<Index>(std::any_of(order.begin(), order.end(), [&](Index point) {
        const double value = sign * curves.data()[curve * curves.cols() + point];
        highest = std::max(highest, value);
        return value < highest - tolerance;
      }));
    }
    return breaks;
  }
};

struct PairDependenceOptions {
  Grid first_grid{.points = 20};
  Grid second_grid{.points = 20};
  Values weights{};
  Schema schema{};
  Execution execution{};
};

namespace detail::effects {

/// Two sums side by side do not wait for each other.
[[nodiscard]] inline double weighted_sum(const double* weights, const double* values, Index stride, Index count) {
  double even = 0;
  double odd = 0;
  for (Index i = 0; i + 1 < count; i += 2) {
    even += weights[i] * values[i * stride];
    odd += weights[i + 1] * values[(i + 1) * stride];
  }
  return even + odd + (count % 2 == 1 ? weights[count - 1] * values[(count - 1) * stride] : 0);
}

/// The weighted mean prediction with `features` set to each of `points`, which lists their values point after point.
LIMPID_DEFERRED
Matrix mean_predictions(const call::ModelCalls<>& model, std::span<const Index> features, const List<double>& points,
                        const List<double>& weights, const Execution& execution,
                        const std::function<void(Index point, Index first_row, const Matrix&)>& keep = {}) {
  const Index count = points.size() / std::ssize(features);
  const Index outputs = model.outputs();
  const Variations<> variations(model, model.data());
  StripeSums sums(variations, count, outputs);
  const auto visit = [&](VariedBlock<>& block, Index stripe, Index first, Index last) {
    for (Index point = first; point < last; ++point) {
      const Matrix& answers = block.with_constants(features, {&points[point * std::ssize(features)], features.size()});
      for (Index k = 0; k < outputs; ++k) {
        sums.row(stripe, point)[k] += weighted_sum(&weights[block.first()], answers.data() + k, outputs, block.rows());
      }
      if (keep) keep(point, block.first(), answers);
    }
  };
  variations.run(count, visit, execution);
  return sums.total();
}

/// Fills the average from the rows of `model`, and the curves from those of them that `kept` lists.
LIMPID_DEFERRED
void trace_curves(const call::ModelCalls<>& model, const List<double>& weights, const List<Index>& kept,
                  PartialDependence& result, const Execution& execution) {
  result.ice.assign(model.outputs(), Matrix(kept.size(), result.grid.size()));
  const auto keep = [&](Index point, Index first_row, const Matrix& answers) {
    for (Index i = std::lower_bound(kept.begin(), kept.end(), first_row) - kept.begin();
         i < kept.size() && kept[i] < first_row + answers.rows(); ++i) {
      for (Index k = 0; k < answers.cols(); ++k) result.ice[k](i, point) = answers(kept[i] - first_row, k);
    }
  };
  result.average = mean_predictions(model, {&result.feature, 1}, result.grid, weights, execution, keep);
}

/// The averages come from counts, and only the rows of the curves are predicted.
LIMPID_DEFERRED
void trace_from_counts(const ModelRef& erased, const call::ModelCalls<>& model, List<PartialDependence>& results,
                       const Execution& execution) {
  const List<Index> kept = first_indices(results[0].ice_rows.size());
  const Matrix rows = DataView(model.data()).gather(results[0].ice_rows);
  const Execution tracing = stage(execution, 0, 0.3);
  for (Index i = 0; i < results.size(); ++i) {
    results[i].ice.assign(model.outputs(), Matrix(0, results[i].grid.size()));
    if (kept.empty()) continue;
    trace_curves(call::ModelCalls<>(model.function(), erased, rows, model.schema()), List<double>(kept.size(), 0.0),
                 kept, results[i], nth_stage(tracing, i, results.size()));
  }
  const Execution counting = stage(execution, 0.3, 1);
  const Index passes = ceil_div(results.size(), LeafCounts<>::max_features);
  for (Index pass = 0; pass < passes; ++pass) {
    const Index first = pass * LeafCounts<>::max_features;
    List<Index> features;
    List<List<double>> grids;
    for (Index i = first; i < std::min(results.size(), first + LeafCounts<>::max_features); ++i) {
      features.push_back(results[i].feature);
      grids.push_back(results[i].grid);
    }
    List<Matrix> averages = mean_margins(*model.description().trees.get(), model.data(), features, grids,
                                         nth_stage(counting, pass, passes));
    for (Index i = 0; i < averages.size(); ++i) results[first + i].average = std::move(averages[i]);
  }
}

LIMPID_DEFERRED
void centre_curves(PartialDependence& result) {
  const auto subtract_first = [](double* values, Index count, Index stride) {
    for (Index i = count - 1; i >= 0; --i) values[i * stride] -= values[0];
  };
  for (Index k = 0; k < result.ice.size(); ++k) {
    subtract_first(&result.average(0, k), result.grid.size(), result.ice.size());
    for (Index curve = 0; curve < result.ice[k].rows(); ++curve) {
      subtract_first(&result.ice[k](curve, 0), result.grid.size(), 1);
    }
  }
}

LIMPID_DEFERRED
ResultList<PartialDependence> partial_dependence(const ModelRef& erased, DataView data, const FeatureList& keys,
                                                 const DependenceOptions& options) {
  const char* const function = "partial_dependence";
  const call::ModelCalls<> model(function, erased, data, options.schema);
  List<Index> features;
  for (const FeatureKey& key : keys) features.push_back(model.column(key));
  check_grid(function, options.grid);
  require_at_least(function, "curves", options.curves, 0);
  const List<double> weights = weight_shares(function, options.weights, data.rows());

  ResultList<PartialDependence> results;
  results.resize(features.size());
  parallel_for(features.size(), stage(options.execution, 0, 0.05), [&](Index i, Index /*worker*/) {
    results[i] = {.feature = features[i],
                  .description = named_feature(model.schema(), features[i]),
                  .grid = make_grid(data, features[i], model.schema()[features[i]], options.grid),
                  .ice_rows = math::spread_rows(data.rows(), options.curves)};
  });
  const Execution tracing = stage(options.execution, 0.05, 1);
  if (trees_for(trees::FastPath::sums, model.description()) != nullptr && options.weights.empty() &&
      data.rows() > options.curves) {
    trace_from_counts(erased, model, results, tracing);
  } else {
    for (Index i = 0; i < results.size(); ++i) {
      trace_curves(model, weights, results[i].ice_rows, results[i], nth_stage(tracing, i, results.size()));
    }
  }
  for (PartialDependence& result : results) {
    if (options.centred) centre_curves(result);
    result.about = model.about(options.centred ? "Centred partial dependence" : "Partial dependence",
                               {{"rows", data.rows()}, {"grid points", result.grid.size()}});
    result.about.model_rows = data.rows() * result.grid.size();
    result.players = Players::single(model.schema(), {result.feature});
  }
  results.about = model.about(results[0].about.method, {{"rows", data.rows()}});
  results.about.model_rows = 0;
  for (const PartialDependence& result : results) results.about.model_rows += result.about.model_rows;
  results.players = Players::single(model.schema(), features);
  return results;
}

LIMPID_DEFERRED
Surface pair_dependence(const ModelRef& erased, DataView data, const PairKey& key,
                        const PairDependenceOptions& options) {
  const char* const function = "pair_dependence";
  const call::ModelCalls<> model(function, erased, data, options.schema);
  const FeaturePair pair = model.pair(key);
  check_grid(function, options.first_grid);
  check_grid(function, options.second_grid);
  const List<double> weights = weight_shares(function, options.weights, data.rows());
  Surface surface{pair, named_feature(model.schema(), pair.first), named_feature(model.schema(), pair.second)};
  surface.first_grid = make_grid(data, pair.first, surface.first, options.first_grid);
  surface.second_grid = make_grid(data, pair.second, surface.second, options.second_grid);

  List<double> points;
  for (const double first : surface.first_grid) {
    for (const double second : surface.second_grid) points.insert(points.end(), {first, second});
  }
  const Matrix means = mean_predictions(model, std::array{pair.first, pair.second}, points, weights, options.execution);
  surface.values.assign(means.cols(), Matrix(surface.first_grid.size(), surface.second_grid.size()));
  for (Index i = 0; i < means.size(); ++i) surface.values[i % means.cols()].data()[i / means.cols()] = means.data()[i];
  surface.about = model.about("Partial dependence", {{"rows", data.rows()}});
  surface.players = Players::single(model.schema(), {pair.first, pair.second});
  return surface;
}

}  // namespace detail::effects

/// The mean prediction as one feature is set to each grid value in every row (Friedman, 2001), and the single rows'
/// curves (ICE; Goldstein and others, 2015). Predicts rows * grid points rows.
/// @throws InvalidArgument if `feature` is out of range or an option is invalid.
template <Model M>
[[nodiscard]] PartialDependence partial_dependence(M&& model, DataView data, const FeatureKey& feature,
                                                   const DependenceOptions& options = {}) {
  return detail::effects::partial_dependence(ModelRef(model), data, {feature}, options)[0];
}

/// The same for every feature. A tree model without a link shares one pass over the rows among them.
template <Model M>
[[nodiscard]] ResultList<PartialDependence> partial_dependence_of_all(M&& model, DataView data,
                                                                      const DependenceOptions& options = {}) {
  return detail::effects::partial_dependence(ModelRef(model), data, detail::first_indices(data.cols()), options);
}

/// The partial dependence on two features at once.
template <Model M>
[[nodiscard]] Surface pair_dependence(M&& model, DataView data, const PairKey& features,
                                      const PairDependenceOptions& options = {}) {
  return detail::effects::pair_dependence(ModelRef(model), data, features, options);
}

}  // namespace limpid

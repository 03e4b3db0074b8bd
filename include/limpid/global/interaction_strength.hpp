#pragma once
#include <limpid/core/model.hpp>
#include <limpid/core/random.hpp>
#include <limpid/core/result.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/detail/math/statistics.hpp>

namespace limpid {

struct StrengthOptions {
  Index sample = 300;  ///< The rows to draw from the data. The cost grows with its square.
  PairList pairs{};    ///< By default, those among the `strongest` features.
  Index strongest = 5;
  std::uint64_t seed = 0;
  Schema schema{};
  Execution execution{};
};

/// Friedman's H, squared: shares of variance, from 0 for an additive model. Each matrix has one column per output.
struct InteractionStrength {
  List<std::string> names{};
  Matrix of_features{};  ///< The share of the prediction's variance that comes from a feature acting with any others.
  List<FeaturePair> pairs{};
  Matrix of_pairs{};    ///< The share of the variance of a pair's joint effect that their own effects do not explain.
  Matrix pair_sizes{};  ///< The SD of that unexplained part, in the output's units.
  About about{};
  Players players{};
};

namespace detail::effects {

/// Partial dependence at the sample's own values, with one row per row of the sample.
struct Dependences {
  Matrix on_features;
  Matrix on_the_rest;
};

/// The variance over the rows of one output of `whole` less the `parts`.
[[nodiscard]] inline double variance_beyond(const Matrix& whole, std::initializer_list<const Matrix*> parts,
                                            Index output) {
  List<double> rest = DataView(whole).column(output);
  for (const Matrix* part : parts) {
    for (Index row = 0; row < rest.size(); ++row) rest[row] -= part->data()[row * whole.cols() + output];
  }
  return math::square(math::standard_deviation(rest));
}

/// Predicts every row with every row's values of `features`: means along one side give one dependence, and along the
/// other side the other. The values come in order, which spares tree models most of the work.
LIMPID_DEFERRED
Dependences cross_rows(const call::ModelCalls<>& model, const Matrix& sample, std::span<const Index> features) {
  const List<Index> order = largest(DataView(sample).column(features[0]), sample.rows());
  Matrix on_features = Matrix::Zero(sample.rows(), model.outputs());
  Matrix on_the_rest = on_features;
  const double share = math::ratio(1, sample.rows());
  List<double> values;
  const auto visit = [&](VariedBlock<>& block, Index /*stripe*/, Index first, Index last) {
    for (Index i = first; i < last; ++i) {
      values.clear();
      for (const Index feature : features) values.push_back(sample(order[i], feature));
      const Matrix& answers = block.with_constants(features, values);
      for (Index r = 0; r < answers.rows(); ++r) {
        for (Index k = 0; k < answers.cols(); ++k) {
          on_features(order[i], k) += share * answers(r, k);
          on_the_rest(block.first() + r, k) += share * answers(r, k);
        }
      }
    }
  };
  Variations<>(model, sample).run(sample.rows(), visit, {});
  return {on_features, on_the_rest};
}

LIMPID_DEFERRED
InteractionStrength interaction_strength(const ModelRef& erased, DataView data, const StrengthOptions& options) {
  const char* const function = "interaction_strength";
  const call::ModelCalls<> model(function, erased, data, options.schema);
  require_at_least(function, "sample", options.sample, 2);
  List<FeaturePair> pairs;
  for (const PairKey& pair : options.pairs) pairs.push_back(model.pair(pair));
  const Matrix sample =
      DataView(data).gather(Random(options.seed, "interaction strength").choose(data.rows(), options.sample));
  const Matrix predictions = model.predict_all(sample);
  const Index outputs = predictions.cols();
  List<double> noise(outputs, 0.0);  // Rounding alone leaves this much variance, and a share of it would mean nothing.
  for (Index i = 0; i < predictions.size(); ++i) {
    noise[i % outputs] += 1e-24 * math::square(predictions.data()[i]) / static_cast<double>(sample.rows());
  }
  const auto share = [&](double part, double of, Index k) { return part > noise[k] && of > noise[k] ? part / of : 0; };

  InteractionStrength result{.of_features = Matrix(data.cols(), outputs), .pairs = pairs};
  List<Matrix> own(data.cols());
  List<double> strengths(data.cols(), 0.0);
  parallel_for(data.cols(), stage(options.execution, 0, 0.7), [&](Index j, Index /*worker*/) {
    const Dependences parts = cross_rows(model, sample, {&j, 1});
    own[j] = parts.on_features;
    for (Index k = 0; k < outputs; ++k) {
      const double beyond = variance_beyond(predictions, {&parts.on_features, &parts.on_the_rest}, k);
      result.of_features(j, k) = share(beyond, variance_beyond(predictions, {}, k), k);
      strengths[j] += result.of_features(j, k);
    }
  });

  const List<Index> strongest = largest(strengths, options.pairs.empty() ? options.strongest : 0);
  for (Index i = 0; i < strongest.size(); ++i) {
    for (Index j = i + 1; j < strongest.size(); ++j) {
      result.pairs.push_back({std::min(strongest[i], strongest[j]), std::max(strongest[i], strongest[j])});
    }
  }
  result.of_pairs = result.pair_sizes = Matrix(result.pairs.size(), outputs);
  parallel_for(result.pairs.size(), stage(options.execution, 0.7, 1), [&](Index p, Index /*worker*/) {
    const FeaturePair pair = result.pairs[p];
    const Matrix joint = cross_rows(model, sample, std::array{pair.first, pair.second}).on_features;
    for (Index k = 0; k < outputs; ++k) {
      const double beyond = variance_beyond(joint, {&own[pair.first], &own[pair.second]}, k);
      result.of_pairs(p, k) = share(beyond, variance_beyond(joint, {}, k), k);
      result.pair_sizes(p, k) = std::sqrt(beyond);
    }
  });
  result.names = model.schema().names(data.cols());
  result.about = model.about("Friedman's H squared", {{"sample", sample.rows()}}, options.seed);
  result.players = Players::single(model.schema(), first_indices(data.cols()));
  return result;
}

}  // namespace detail::effects

/// Friedman and Popescu's H statistic (2008), for each feature and for pairs. Predicts sample^2 rows for each of them.
template <Model M>
[[nodiscard]] InteractionStrength interaction_strength(M&& model, DataView data, const StrengthOptions& options = {}) {
  return detail::effects::interaction_strength(ModelRef(model), data, options);
}

}  // namespace limpid

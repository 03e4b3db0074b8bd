#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/statistics.hpp>
#include <limpid/global/variations.hpp>

namespace limpid {

struct StrengthOptions {
  Index sample = 300;         ///< The rows to draw from the data. The cost grows with its square.
  List<FeaturePair> pairs{};  ///< By default, those among the `strongest` features.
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
  Matrix of_pairs{};  ///< The share of the variance of a pair's joint effect that their own effects do not explain.
  Matrix
      pair_sizes{};  ///< The SD of that unexplained part, in the output's units. A large share of nothing is nothing.
  About about{};
};

namespace detail {

/// Partial dependence at the sample's own values, centred, with one row per row of the sample.
struct Dependences {
  Eigen::ArrayXXd on_features;
  Eigen::ArrayXXd on_the_rest;
};

template <class = void>
Eigen::ArrayXXd centred(const Matrix& values) {
  return (values.rowwise() - values.colwise().mean()).array();
}

/// Predicts every row with every row's values of `features`: means along one side give one dependence, and along the
/// other side the other. The values come in order, which spares tree models most of the work.
template <class = void>
Dependences cross_rows(const ModelCalls& model, const Matrix& sample, std::span<const Index> features) {
  const List<Index> order = largest(DataView(sample).column(features[0]), sample.rows());
  Matrix on_features = Matrix::Zero(sample.rows(), model.outputs());
  Matrix on_the_rest = on_features;
  List<double> values;
  const auto visit = [&](VariedBlock& block, Index /*stripe*/, Index first, Index last) {
    for (Index i = first; i < last; ++i) {
      values.clear();
      for (const Index feature : features) values.push_back(sample(order[i], feature));
      const Matrix& answers = block.with_constants(features, values);
      for (Index r = 0; r < answers.rows(); ++r) {
        for (Index k = 0; k < answers.cols(); ++k) {
          on_features(order[i], k) += answers(r, k);
          on_the_rest(block.first() + r, k) += answers(r, k);
        }
      }
    }
  };
  Variations(model, sample).run(sample.rows(), visit, {});
  return {centred(on_features) / static_cast<double>(sample.rows()),
          centred(on_the_rest) / static_cast<double>(sample.rows())};
}

template <class = void>
InteractionStrength interaction_strength(const ModelRef& erased, DataView data, const StrengthOptions& options) {
  const char* const function = "interaction_strength";
  const ModelCalls model(function, erased, data, options.schema);
  require_at_least(function, "sample", options.sample, 2);
  for (const FeaturePair& pair : options.pairs) require_pair(function, pair, data.cols());
  const Matrix sample =
      gather_rows(data, Random(options.seed, "interaction strength").choose(data.rows(), options.sample));
  const Matrix predictions = model.predict_all(sample);
  const Eigen::ArrayXXd whole = centred(predictions);

  // Rounding alone leaves this much, and a share of it would be noise.
  const auto share = [&](const Eigen::ArrayXXd& part, const Eigen::ArrayXXd& of, Index k) {
    const double noise = 1e-24 * predictions.col(k).squaredNorm();
    return part.col(k).square().sum() > noise && of.col(k).square().sum() > noise
               ? part.col(k).square().sum() / of.col(k).square().sum()
               : 0;
  };
  InteractionStrength result{.of_features = Matrix(data.cols(), whole.cols()), .pairs = options.pairs};
  List<Eigen::ArrayXXd> own(data.cols());
  List<double> strengths(data.cols(), 0.0);
  parallel_for(data.cols(), stage(options.execution, 0, 0.7), [&](Index j, Index /*worker*/) {
    const Dependences parts = cross_rows(model, sample, {&j, 1});
    own[j] = parts.on_features;
    for (Index k = 0; k < whole.cols(); ++k)
      strengths[j] += result.of_features(j, k) = share(whole - own[j] - parts.on_the_rest, whole, k);
  });

  const List<Index> strongest = largest(strengths, options.pairs.empty() ? options.strongest : 0);
  for (Index i = 0; i < strongest.size(); ++i) {
    for (Index j = i + 1; j < strongest.size(); ++j)
      result.pairs.push_back({std::min(strongest[i], strongest[j]), std::max(strongest[i], strongest[j])});
  }
  result.of_pairs = result.pair_sizes = Matrix(result.pairs.size(), whole.cols());
  parallel_for(result.pairs.size(), stage(options.execution, 0.7, 1), [&](Index p, Index /*worker*/) {
    const FeaturePair pair = result.pairs[p];
    const Eigen::ArrayXXd joint = cross_rows(model, sample, std::array{pair.first, pair.second}).on_features;
    const Eigen::ArrayXXd beyond = joint - own[pair.first] - own[pair.second];
    for (Index k = 0; k < whole.cols(); ++k) {
      result.of_pairs(p, k) = share(beyond, joint, k);
      result.pair_sizes(p, k) = std::sqrt(beyond.col(k).square().mean());
    }
  });
  result.names = model.schema().names(data.cols());
  result.about = model.about("Friedman's H squared", {{"sample", sample.rows()}}, options.seed);
  return result;
}

}  // namespace detail

/// Friedman and Popescu's H statistic (2008), for each feature and for pairs. Predicts sample^2 rows for each of them.
template <Model M>
[[nodiscard]] InteractionStrength interaction_strength(M&& model, DataView data, const StrengthOptions& options = {}) {
  return detail::interaction_strength(ModelRef(model), data, options);
}

}  // namespace limpid

#pragma once
#include <cassert>
#include <limpid/core/random.hpp>
#include <limpid/core/ranking.hpp>
#include <limpid/detail/effects/blank_results.hpp>
#include <limpid/detail/effects/variable.hpp>
#include <limpid/detail/effects/variations.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <limpid/global/interaction_strength.hpp>

// Friedman's H, squared. Write F(S) for the partial dependence on the features S, taken at each sampled row's own
// values of them. If a feature j acts alone, the prediction is F(j) + F(all others) up to a constant; and if j and k do
// not interact, F(j, k) is F(j) + F(k). H squared is the variance of what such a sum leaves, as a share of the whole's.
namespace limpid::detail::effects {

/// Two partial dependences, each with one row for each row of the sample and one column for each output.
struct Dependences {
  Matrix on_features;
  Matrix on_the_rest;
};

/// Rows of the sample that have the same values of some features.
struct Givers {
  List<double> values;
  List<Index> rows{};
  double share = 0;  ///< The sum of the rows' weights.
};

/// Groups the rows by their values of `features`, in the order of the first feature. Values that come in order differ
/// little from one to the next, which spares a tree model most of the work.
LIMPID_DEFERRED
[[nodiscard]] List<Givers> group_givers(const Matrix& sample, const List<double>& shares,
                                        std::span<const Index> features) {
  List<Givers> groups;
  Index first_tied = 0;  // The groups from here on share the latest value of the first feature.
  List<double> values;
  for (const Index row : largest(DataView(sample).column(features[0]), sample.rows())) {
    values.clear();
    for (const Index feature : features) values.push_back(sample(row, feature));
    if (!groups.empty() && !is_same_value(groups.back().values[0], values[0])) first_tied = groups.size();
    Index g = first_tied;
    while (g < groups.size() && !std::equal(values.begin(), values.end(), groups[g].values.begin(), is_same_value)) ++g;
    if (g == groups.size()) groups.push_back({.values = values});
    groups[g].rows.push_back(row);
    groups[g].share += shares[row];
  }
  return groups;
}

/// Returns the weighted variance over the rows of one output of `whole`, after the `parts` are subtracted from it.
LIMPID_DEFERRED
[[nodiscard]] double variance_beyond(const Matrix& whole, std::initializer_list<const Matrix*> parts,
                                     const List<double>& shares, Index output) {
  List<double> rest = DataView(whole).column(output);
  for (const Matrix* part : parts) {
    assert(part->rows() == whole.rows());
    for (Index row = 0; row < rest.size(); ++row) rest[row] -= (*part)(row, output);
  }
  const double origin = rest[0];  // About one of its values, a constant has a variance of exactly 0.
  double mean = 0;
  for (Index row = 0; row < rest.size(); ++row) mean += shares[row] * (rest[row] - origin);
  double variance = 0;
  for (Index row = 0; row < rest.size(); ++row) variance += shares[row] * math::square(rest[row] - origin - mean);
  return variance;
}

/// Measures the features and then the pairs, on one sample.
LIMPID_DEFERRED
class StrengthMeter {
 public:
  /// `model` and `sample` must outlive it. `shares` are the weights of the sample's rows, which sum to 1.
  StrengthMeter(const call::ModelCalls<>& model, const Matrix& sample, List<double> shares)
      : model_(model),
        sample_(sample),
        shares_(std::move(shares)),
        predictions_(model.predict_all(sample)),
        noise_(outputs(), 0.0),
        own_effects_(sample.cols()),
        variations_(model, sample) {
    constexpr double rounding_share = 1e-24;  // This share of the mean square is a relative error of 1e-12, squared.
    for (Index row = 0; row < sample.rows(); ++row) {
      for (Index k = 0; k < outputs(); ++k) {
        noise_[k] += rounding_share * math::square(predictions_(row, k)) / static_cast<double>(sample.rows());
      }
    }
  }

  /// Fills `result.of_features`.
  void measure_features(InteractionStrength& result, const Execution& execution) {
    result.of_features.resize(result.players.size(), outputs());
    parallel_for(result.players.size(), execution, [&](Index feature, Index /*worker*/) {
      const Dependences parts = cross_rows(result.players[feature].features);
      own_effects_[feature] = parts.on_features;
      for (Index k = 0; k < outputs(); ++k) {
        const double left = variance_beyond(predictions_, {&parts.on_features, &parts.on_the_rest}, shares_, k);
        result.of_features(feature, k) = share_of(predictions_, left, k);
      }
    });
  }

  /// Fills `result.of_pairs` and `result.pair_sizes` for `result.pairs`. The features must have been measured.
  void measure_pairs(InteractionStrength& result, const Execution& execution) const {
    result.of_pairs.resize(result.pairs.size(), outputs());
    result.pair_sizes.resize(result.pairs.size(), outputs());
    parallel_for(result.pairs.size(), execution, [&](Index p, Index /*worker*/) {
      const Index first = result.players.holding(result.pairs[p].first);
      const Index second = result.players.holding(result.pairs[p].second);
      const List<Index> changed = joined(result.players[first].features, result.players[second].features);
      const Matrix joint = cross_rows(changed).on_features;
      for (Index k = 0; k < outputs(); ++k) {
        const double left = variance_beyond(joint, {&own_effects_[first], &own_effects_[second]}, shares_, k);
        result.of_pairs(p, k) = share_of(joint, left, k);
        result.pair_sizes(p, k) = std::sqrt(left);
      }
    });
  }

 private:
  [[nodiscard]] Index outputs() const { return predictions_.cols(); }

  /// Predicts every row of the sample with every row's values of `features`, and equal values only once. The means over
  /// the rows that take the values give one dependence, and those over the rows that give them the other. It runs on
  /// the calling thread.
  [[nodiscard]] Dependences cross_rows(std::span<const Index> features) const {
    const List<Givers> groups = group_givers(sample_, shares_, features);
    Dependences means{.on_features = zero_matrix(sample_.rows(), outputs()),
                      .on_the_rest = zero_matrix(sample_.rows(), outputs())};
    variations_.for_each_block([&](VariedBlock<>& block) {
      for (const Givers& givers : groups) {
        const Matrix& answers = block.with_constants(features, givers.values);
        for (Index k = 0; k < outputs(); ++k) {
          const double sum = weighted_sum(&shares_[block.first()], answers.data() + k, outputs(), block.rows());
          for (const Index row : givers.rows) means.on_features(row, k) += sum;
        }
        Vector::Map(&means.on_the_rest(block.first(), 0), answers.size()) +=
            givers.share * Vector::Map(answers.data(), answers.size());
      }
    });
    model_.count((sample_.rows() - groups.size()) * sample_.rows());  // The groups stood in for these.
    return means;
  }

  /// Returns `variance` as a share of the variance of one output of `whole`, or 0 if either is only noise.
  [[nodiscard]] double share_of(const Matrix& whole, double variance, Index output) const {
    const double total = variance_beyond(whole, {}, shares_, output);
    return variance > noise_[output] && total > noise_[output] ? variance / total : 0;
  }

  const call::ModelCalls<>& model_;
  const Matrix& sample_;
  List<double> shares_;
  Matrix predictions_;
  List<double> noise_;        // For each output, the variance that rounding alone can leave.
  List<Matrix> own_effects_;  // For each feature j, F(j).
  Variations<> variations_;
};

/// Returns every pair among the `count` features whose strengths, summed over the outputs, are the largest.
LIMPID_DEFERRED
[[nodiscard]] List<FeaturePair> pairs_among_strongest(const InteractionStrength& result, Index count) {
  const Matrix& of_features = result.of_features;
  List<double> strengths(of_features.rows(), 0.0);
  for (Index feature = 0; feature < of_features.rows(); ++feature) {
    for (Index k = 0; k < of_features.cols(); ++k) strengths[feature] += of_features(feature, k);
  }
  List<Index> strongest;  // Their lowest columns.
  for (const Index position : largest(strengths, count)) {
    const List<Index>& members = result.players[position].features;
    strongest.push_back(*std::min_element(members.begin(), members.end()));
  }
  List<FeaturePair> pairs;
  for (Index i = 0; i < strongest.size(); ++i) {
    for (Index j = i + 1; j < strongest.size(); ++j) {
      pairs.push_back({.first = std::min(strongest[i], strongest[j]), .second = std::max(strongest[i], strongest[j])});
    }
  }
  return pairs;
}

LIMPID_ENTRY
InteractionStrength interaction_strength(const ModelRef& model, const DataView& data, const StrengthOptions& options) {
  const char* const function = "interaction_strength";
  const CountedRows<> rows(function, data, options.weights);
  const call::ModelCalls<> calls(function, model, rows.data(), options.schema);
  require_at_least(function, "sample", options.sample, 2);
  require_at_least(function, "strongest", options.strongest, 0);
  refuse_option(function, !options.pairs.empty() && options.strongest != StrengthOptions().strongest, "strongest",
                "where `pairs` lists the pairs; leave one of the two out");
  InteractionStrength result;
  result.players = columns::players_of_variables(calls.schema(), data.cols());
  result.names = result.players.names();
  for (const PairKey& pair : options.pairs) result.pairs.push_back(columns_of_pair(calls, pair));

  const List<Index> drawn = Random(options.seed, "interaction strength").choose(rows.data().rows(), options.sample);
  const Matrix sample = rows.data().gather(drawn);
  List<double> weights;
  for (const Index row : drawn) weights.push_back(rows.weight(row));
  constexpr double features_share = 0.7;  // The rest of the reported progress stands for the pairs.
  StrengthMeter<> meter(calls, sample, weight_shares(function, weights, weights.size()));
  meter.measure_features(result, stage(options.execution, 0, features_share));
  if (options.pairs.empty()) result.pairs = pairs_among_strongest(result, options.strongest);
  meter.measure_pairs(result, stage(options.execution, features_share, 1));
  result.about = calls.about("Friedman's H squared", {{"sample", sample.rows()}}, options.seed);
  return result;
}

/// Returns the position of the player that a key names. Unlike `Players::position`, it takes any column of a group.
LIMPID_DEFERRED
[[nodiscard]] Index position_of_variable(const Players& players, const FeatureKey& key) {
  const Schema schema = players.schema();
  const Index held_by = players.holding(key.is_name() ? schema.find(key.name(), schema.size()) : Index{key});
  return held_by >= 0 ? held_by : players.position(key);
}

/// Returns the entry of `values`, which is one of the result's matrices of pairs, for a pair in either order.
LIMPID_DEFERRED
[[nodiscard]] double entry_of_pair(const InteractionStrength& result, const Matrix& values, const PairKey& key,
                                   Index output) {
  const char* const function = "InteractionStrength";
  checked_index(function, "output", output, values.cols());
  const Index a = position_of_variable(result.players, key.first);
  const Index b = position_of_variable(result.players, key.second);
  for (Index p = 0; p < result.pairs.size(); ++p) {
    const FeaturePair held{result.players.holding(result.pairs[p].first),
                           result.players.holding(result.pairs[p].second)};
    if (held == FeaturePair{a, b} || held == FeaturePair{b, a}) return values(p, output);
  }
  fail(function, "the pair of '", result.players[a].name, "' and '", result.players[b].name,
       "' was not measured; list it in the option `pairs`");
}

}  // namespace limpid::detail::effects

namespace limpid {

LIMPID_ENTRY
double InteractionStrength::of_feature(const FeatureKey& feature, Index output) const {
  detail::checked_index("InteractionStrength", "output", output, of_features.cols());
  return of_features(detail::effects::position_of_variable(players, feature), output);
}

LIMPID_ENTRY
double InteractionStrength::of_pair(const PairKey& pair, Index output) const {
  return detail::effects::entry_of_pair(*this, of_pairs, pair, output);
}

LIMPID_ENTRY
double InteractionStrength::pair_size(const PairKey& pair, Index output) const {
  return detail::effects::entry_of_pair(*this, pair_sizes, pair, output);
}

}  // namespace limpid

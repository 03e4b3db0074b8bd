#pragma once
#include <limpid/detail/lime/neighbourhood.hpp>
#include <numeric>

namespace limpid::detail::lime {

/// The weighted ridge regression of the samples' changes on their terms, which two solvers share.
struct Regression {
  LIMPID_DEFERRED
  Regression(const Neighbourhood& neighbourhood, double penalty) : samples(neighbourhood) {
    // The weights are kept relative to the heaviest, so that a narrow kernel cannot make them all underflow. The ridge
    // grows by the same factor, up to one that leaves room below a double's limit of about e^709.
    constexpr double largest_log_factor = 600;
    const double heaviest = *std::max_element(samples.log_weights.begin(), samples.log_weights.end());
    weights.assign(samples.samples(), 1.0);
    for (Index n = 0; n < weights.size(); ++n) {
      if (samples.log_weights[n] == heaviest) continue;
      weights[n] = std::exp(samples.log_weights[n] - heaviest);
      is_even = false;
    }
    total_weight = math::sum(weights);
    ridge = penalty * std::exp(std::min(-heaviest, largest_log_factor));
  }

  /// Returns the weighted mean of a number for each sample.
  [[nodiscard]] double mean(const List<double>& values) const {
    return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0) / total_weight;
  }

  /// Takes the mean away from the values, and returns their weighted sum of squares.
  double centre(List<double>& values) const {
    const double middle = mean(values);
    double squares = 0;
    for (Index n = 0; n < values.size(); ++n) {
      values[n] -= middle;
      squares += weights[n] * math::square(values[n]);
    }
    return squares;
  }

  /// Returns the terms of the players for which `is_chosen` is not 0.
  LIMPID_DEFERRED
  [[nodiscard]] List<Index> terms_of(const List<char>& is_chosen) const {
    List<Index> terms;
    for (Index t = 0; t < samples.terms.size(); ++t) {
      if (is_chosen[samples.terms[t].player] != 0) terms.push_back(t);
    }
    return terms;
  }

  const Neighbourhood& samples;
  List<double> weights;
  bool is_even = true;  ///< All weights are 1.
  double total_weight = 0;
  double ridge = 0;
};

}  // namespace limpid::detail::lime

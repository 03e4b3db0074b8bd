#pragma once
#include <limpid/detail/math/lattice.hpp>
#include <limpid/detail/math/least_squares.hpp>
#include <limpid/local/lime.hpp>

namespace limpid::detail::lime {

/// The samples as the surrogate sees them.
struct Neighbourhood {
  Neighbourhood(Index samples, Index regressors) : offsets(samples, regressors), log_weights(samples, 0.0) {}

  math::PaddedTable offsets;  ///< From the case: in SDs, or -1 where a state is left.
  List<double> log_weights;
  List<double> changes;  ///< The prediction less the case's.

  /// The regressors that are exactly normal with the SD `scale`. Their curvature can be taken out of the noise.
  List<Index> normal;
  double scale = 1;
};

struct Surrogate {
  List<double> slopes{};  ///< Per regressor.
  List<Index> selected{};
  double intercept = 0;
  double r2 = 1;
  double effective_samples = 0;
};

inline void check_lime_options(const LimeOptions& options, Index regressors) {
  require_at_least("lime", "top", options.top, 0);
  require_at_least("lime", "kernel_width", options.kernel_width, 0);
  require_at_least("lime", "ridge", options.ridge.value_or(0), 0);
  if (options.samples < 2 * regressors + 2 || options.samples > Index{1} << 30) {
    fail("lime", "samples is ", options.samples, ", but ", regressors, " features need from ", 2 * regressors + 2,
         " to 2^30");
  }
}

/// Fits the weighted ridge regression. Its columns are the intercept, the regressors, the controls and the target.
LIMPID_DEFERRED
class SurrogateFitter {
 public:
  SurrogateFitter(const Neighbourhood& samples, const LimeOptions& options, double ridge)
      : samples_(samples), options_(options), regressors_(samples.offsets.cols()) {
    const double heaviest = *std::max_element(samples.log_weights.begin(), samples.log_weights.end());
    for (const double log_weight : samples.log_weights) weights_.push_back(std::exp(log_weight - heaviest));
    ridge_ = ridge * std::exp(std::min(-heaviest, 600.0));  // The weights are relative, so that none underflows.
  }

  [[nodiscard]] Surrogate fit() && {
    choose_controls();
    const math::RidgeProblem problem{cross_products(), size() - 1, ridge_};
    const List<Index> chosen = choose(problem);
    Surrogate surrogate{slopes(problem, chosen)};
    for (const Index j : largest_by_size(surrogate.slopes, regressors_)) {
      if (std::find(chosen.begin(), chosen.end(), j) != chosen.end()) surrogate.selected.push_back(j);
    }
    measure(surrogate);
    return surrogate;
  }

 private:
  static constexpr Index knots = 7;

  [[nodiscard]] Index size() const { return 2 + regressors_ + curved_.size() * knots + paired_ * (paired_ - 1) / 2; }

  /// The strongest regressors get controls, as far as there are samples to spare.
  void choose_controls() {
    if (samples_.normal.empty()) return;
    const double centre = math::mean(samples_.changes);
    List<double> covariances(regressors_, 0.0);
    for (Index n = 0; n < weights_.size(); ++n) {
      const double change = samples_.changes[n] - centre;
      for (Index j = 0; j < regressors_; ++j) covariances[j] += change * samples_.offsets(n, j);
    }
    List<double> strengths;
    for (const Index j : samples_.normal) strengths.push_back(covariances[j]);
    for (const Index at : largest_by_size(strengths, std::min<Index>(8, (weights_.size() - 2 * regressors_) / 100))) {
      curved_.push_back(samples_.normal[at]);
    }
    paired_ = std::min<Index>(6, curved_.size());
  }

  /// Controls have mean 0 and no linear part under the normal distribution, so they absorb curvature and leave the
  /// slopes as they are: hinges at the octiles, and products of two squashed regressors.
  double* write_controls(const double* offsets, double* out) const {
    struct Knot {
      double at;
      double density;
      double above;
    };
    static const std::array<Knot, knots> all = [] {
      std::array<Knot, knots> made{};
      std::size_t k = 0;
      for (const double t : {-1.15, -0.67, -0.32, 0.0, 0.32, 0.67, 1.15}) {
        made[k++] = {t, math::normal_density(t), math::normal_above(t)};
      }
      return made;
    }();
    std::array<double, 8> squashed{};
    for (Index c = 0; c < curved_.size(); ++c) {
      const double u = offsets[curved_[c]] / samples_.scale;
      for (const Knot& knot : all) {
        *out++ = (u - knot.at + std::abs(u - knot.at)) / 2 - knot.density + (knot.at - u) * knot.above;
      }
      squashed[static_cast<std::size_t>(c)] = u / std::sqrt(1 + u * u);
    }
    for (std::size_t a = 0; a < static_cast<std::size_t>(paired_); ++a) {
      for (std::size_t b = 0; b < a; ++b) *out++ = squashed[a] * squashed[b];
    }
    return out;
  }

  [[nodiscard]] math::CrossProducts cross_products() const {
    constexpr Index block_rows = 128;
    math::CrossProducts gram(size(), size(), math::Cells::upper_triangle);
    math::PaddedTable block(block_rows, size());
    for (Index first = 0; first < weights_.size(); first += block_rows) {
      const Index count = std::min(block_rows, weights_.size() - first);
      for (Index i = 0; i < count; ++i) {
        double* const row = block.row(i);
        const double* const offsets = samples_.offsets.row(first + i);
        row[0] = 1;
        *write_controls(offsets, std::copy_n(offsets, regressors_, row + 1)) = samples_.changes[first + i];
        if (const double root = std::sqrt(weights_[first + i]); root != 1) {
          std::transform(row, row + size(), row, [root](double x) { return x * root; });
        }
      }
      gram.add(block, block, count);
    }
    return gram;
  }

  /// The intercept, the controls and these regressors.
  [[nodiscard]] List<Index> columns_with(const List<Index>& regressors) const {
    List<Index> columns{0};
    for (Index control = 1 + regressors_; control < size() - 1; ++control) columns.push_back(control);
    for (const Index j : regressors) columns.push_back(1 + j);
    return columns;
  }

  /// One per regressor; 0 for those not chosen.
  [[nodiscard]] List<double> slopes(const math::RidgeProblem& problem, const List<Index>& chosen) const {
    const List<double> coefficients = problem.solve(columns_with(chosen));
    return {coefficients.begin() + 1, coefficients.begin() + 1 + regressors_};
  }

  [[nodiscard]] List<Index> choose(const math::RidgeProblem& problem) const {
    List<Index> all = first_indices(regressors_);
    if (options_.top == 0 || options_.top >= regressors_) return all;
    if (options_.selection == LimeSelection::largest) return largest_by_size(slopes(problem, all), options_.top);
    math::ForwardSelection<> selection(problem);
    for (const Index column : columns_with({})) selection.add(column);
    List<Index> chosen;
    while (chosen.size() < options_.top) {
      const auto best = std::max_element(
          all.begin(), all.end(), [&](Index a, Index b) { return selection.gain(1 + a) < selection.gain(1 + b); });
      selection.add(1 + chosen.emplace_back(*best));
      all.erase(best);
    }
    return chosen;
  }

  /// Fidelity is that of the linear part alone.
  void measure(Surrogate& surrogate) const {
    List<double> residuals = samples_.changes;
    for (Index n = 0; n < residuals.size(); ++n) {
      for (const Index j : surrogate.selected) residuals[n] -= surrogate.slopes[j] * samples_.offsets(n, j);
    }
    const double total = math::sum(weights_);
    const auto centre = [&](const List<double>& values) {
      return std::inner_product(values.begin(), values.end(), weights_.begin(), 0.0) / total;
    };
    const auto variance = [&](List<double> values) {
      const double middle = centre(values);
      for (double& value : values) value = math::square(value - middle);
      return centre(values);
    };
    surrogate.intercept = centre(residuals);
    if (math::standard_deviation(samples_.changes) > 0) {
      surrogate.r2 = variance(samples_.changes) > 0 ? 1 - variance(residuals) / variance(samples_.changes) : 0;
    }
    surrogate.effective_samples = total / centre(weights_);
  }

  const Neighbourhood& samples_;
  const LimeOptions& options_;
  Index regressors_;
  List<double> weights_;
  double ridge_ = 0;
  List<Index> curved_;
  Index paired_ = 0;
};

/// `positions` gives each regressor's place among the result's features.
LIMPID_DEFERRED
[[nodiscard]] LimeResult lime_result(const Surrogate& surrogate, const List<Index>& positions, List<std::string> names,
                                     double prediction) {
  const List<double> zeros(names.size(), 0.0);
  LimeResult result{.names = std::move(names),
                    .slopes = zeros,
                    .slopes_per_unit = zeros,
                    .states = List<std::string>(zeros.size()),
                    .contributions = zeros,
                    .intercept = prediction + surrogate.intercept,
                    .prediction = prediction,
                    .r2 = surrogate.r2,
                    .effective_samples = surrogate.effective_samples};
  for (const Index j : surrogate.selected) {
    result.slopes[result.selected.emplace_back(positions[j])] = surrogate.slopes[j];
  }
  result.is_collapsed = surrogate.effective_samples < 2 * static_cast<double>(surrogate.selected.size() + 1);
  return result;
}

}  // namespace limpid::detail::lime

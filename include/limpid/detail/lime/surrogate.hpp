#pragma once
#include <limpid/detail/lime/controls.hpp>
#include <limpid/detail/lime/neighbourhood.hpp>
#include <limpid/detail/math/least_squares.hpp>

// The weighted ridge regression, which is the same for tables and for games.
namespace limpid::detail::lime {

struct FitSettings {
  Index top = 0;                ///< The most regressors to use; 0 for all.
  bool selects_forward = true;  ///< It adds them one at a time. Otherwise it keeps the largest slopes of a full fit.
  double ridge = 0;
};

/// A fitted linear model of the samples' changes.
struct Surrogate {
  List<double> slopes{};   ///< One for each regressor, and 0 for those that were not selected.
  List<Index> selected{};  ///< The regressors that it uses, largest absolute slope first.
  double intercept = 0;    ///< Its value at the case, less the case's prediction.
  double r2 = 1;
  double effective_samples = 0;
};

/// Fits a surrogate from the cross products of the regression's columns, which are in this order: the intercept, the
/// regressors, the controls, and the changes as the target.
LIMPID_DEFERRED
class SurrogateFitter {
 public:
  SurrogateFitter(const Neighbourhood& samples, const FitSettings& settings)
      : samples_(samples), settings_(settings), regressors_(samples.regressors()), controls_(samples) {
    assert(samples.changes.size() == samples.samples());
    // The weights are kept relative to the heaviest, so that a narrow kernel cannot make them all underflow. The ridge
    // grows by the same factor, up to one that leaves room below a double's limit of about e^709.
    constexpr double largest_log_factor = 600;
    const double heaviest = *std::max_element(samples.log_weights.begin(), samples.log_weights.end());
    for (const double log_weight : samples.log_weights) weights_.push_back(std::exp(log_weight - heaviest));
    ridge_ = settings.ridge * std::exp(std::min(-heaviest, largest_log_factor));
  }

  [[nodiscard]] Surrogate fit() const {
    const math::RidgeProblem problem{cross_products(), target_column(), ridge_};
    const List<Index> chosen = choose_regressors(problem);
    Surrogate surrogate{.slopes = slopes(problem, chosen)};
    for (const Index r : largest_by_size(surrogate.slopes, regressors_)) {
      if (std::find(chosen.begin(), chosen.end(), r) != chosen.end()) surrogate.selected.push_back(r);
    }
    measure_fidelity(surrogate);
    return surrogate;
  }

 private:
  static constexpr Index intercept_column = 0;
  [[nodiscard]] static Index regressor_column(Index regressor) { return 1 + regressor; }
  [[nodiscard]] Index first_control_column() const { return 1 + regressors_; }
  [[nodiscard]] Index target_column() const { return first_control_column() + controls_.size(); }

  /// Writes one sample's row of the regression, times the square root of its weight.
  void write_row(Index sample, double* row) const {
    const double* const offsets = samples_.offsets.row(sample);
    const Index target = target_column();
    row[intercept_column] = 1;
    std::copy_n(offsets, regressors_, row + regressor_column(0));
    controls_.write(offsets, row + first_control_column());
    row[target] = samples_.changes[sample];
    if (const double root = std::sqrt(weights_[sample]); root != 1) {
      std::transform(row, row + target + 1, row, [root](double x) { return x * root; });
    }
  }

  [[nodiscard]] math::CrossProducts cross_products() const {
    constexpr Index block_rows = 128;  // The rows are made a block at a time, so that they are used from the cache.
    const Index columns = target_column() + 1;
    math::CrossProducts gram(columns, columns, math::Cells::upper_triangle);
    math::PaddedTable block(block_rows, columns);
    for (Index first = 0; first < samples_.samples(); first += block_rows) {
      const Index count = std::min(block_rows, samples_.samples() - first);
      for (Index i = 0; i < count; ++i) write_row(first + i, block.row(i));
      gram.add(block, block, count);
    }
    return gram;
  }

  /// Returns the columns of the intercept, the controls and these regressors.
  [[nodiscard]] List<Index> columns_with(const List<Index>& regressors) const {
    List<Index> columns{intercept_column};
    for (Index control = first_control_column(); control < target_column(); ++control) columns.push_back(control);
    for (const Index r : regressors) columns.push_back(regressor_column(r));
    return columns;
  }

  /// Returns a slope for every regressor, which is 0 for those that are not chosen.
  [[nodiscard]] List<double> slopes(const math::RidgeProblem& problem, const List<Index>& chosen) const {
    const List<double> coefficients = problem.solve(columns_with(chosen));
    return {coefficients.begin() + regressor_column(0), coefficients.begin() + first_control_column()};
  }

  [[nodiscard]] List<Index> choose_regressors(const math::RidgeProblem& problem) const {
    List<Index> all = first_indices(regressors_);
    if (settings_.top == 0 || settings_.top >= regressors_) return all;
    if (settings_.selects_forward) return select_forward(problem, std::move(all));
    return largest_by_size(slopes(problem, all), settings_.top);
  }

  /// Takes the regressor that lowers the squared error most, until there are enough.
  [[nodiscard]] List<Index> select_forward(const math::RidgeProblem& problem, List<Index> left) const {
    math::ForwardSelection<> selection(problem);
    for (const Index column : columns_with({})) selection.add(column);
    const auto gains_less = [&](Index a, Index b) {
      return selection.gain(regressor_column(a)) < selection.gain(regressor_column(b));
    };
    List<Index> chosen;
    while (chosen.size() < settings_.top) {
      const auto best = std::max_element(left.begin(), left.end(), gains_less);
      selection.add(regressor_column(*best));
      chosen.push_back(*best);
      left.erase(best);
    }
    return chosen;
  }

  /// Fills in the intercept, R squared and the effective samples. They leave the controls out, since the caller only
  /// ever sees the linear part.
  void measure_fidelity(Surrogate& surrogate) const {
    List<double> residuals = samples_.changes;
    for (Index n = 0; n < residuals.size(); ++n) {
      for (const Index r : surrogate.selected) residuals[n] -= surrogate.slopes[r] * samples_.offsets(n, r);
    }
    const double total_weight = math::sum(weights_);
    const auto weighted_mean = [&](const List<double>& values) {
      return std::inner_product(values.begin(), values.end(), weights_.begin(), 0.0) / total_weight;
    };
    const auto weighted_variance = [&](List<double> values) {
      const double centre = weighted_mean(values);
      for (double& value : values) value = math::square(value - centre);
      return weighted_mean(values);
    };
    surrogate.intercept = weighted_mean(residuals);
    // A constant model keeps the R squared of 1. One that varies only where the weights vanish gets 0.
    if (math::standard_deviation(samples_.changes) > 0) {
      const double variance = weighted_variance(samples_.changes);
      surrogate.r2 = variance > 0 ? 1 - weighted_variance(residuals) / variance : 0;
    }
    surrogate.effective_samples = total_weight / weighted_mean(weights_);  // Kish's (sum of w)^2 / (sum of w^2).
  }

  const Neighbourhood& samples_;
  FitSettings settings_;
  Index regressors_;
  Controls<> controls_;
  List<double> weights_;
  double ridge_ = 0;
};

}  // namespace limpid::detail::lime

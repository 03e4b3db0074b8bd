#pragma once
#include <limpid/detail/profiles/subject.hpp>

// Finds the values of a variable whose outcomes differ from their predictions. subject.hpp says how the engine works.
//
// A *stretch* is one bin, or some neighbours on a scale. A *residual* is an outcome less its prediction, after the
// model's overall bias is taken out. The stretch with the clearest mean residual of all variables is taken first. Its
// mean is then taken out too, so that a twin of the variable has nothing left to show.
namespace limpid::detail::profiles {

inline constexpr Index most_misfits = 3;

/// A misfit is at least this share of the outcome's SD: 4.6 points at a rate of 30%, and 1 point at 1%.
inline constexpr double least_misfit = 0.1;

/// A model that is right everywhere gets a misfit with at most this chance.
inline constexpr double misfit_risk = 0.01;

/// Fewer rows than this have no misfit, since their mean need not be normal.
inline constexpr double fewest_misfit_rows = 30;

/// The bins from `first` to `last`.
struct Stretch {
  Index first = 0;
  Index last = 0;
  double residual = 0;  ///< The mean.
  double clarity = 0;   ///< Its size, in standard errors. It is 0 if no stretch is a misfit.
};

/// The outcomes must be comparable, and outlive it.
LIMPID_DEFERRED
class MisfitSearch {
 public:
  MisfitSearch(const Outcomes<>& outcomes, Index variables) : outcomes_(outcomes), variables_(variables) {
    const double mean = mean_of([&](Index row) { return outcomes.actual[row]; });
    const double variance = mean_of([&](Index row) { return math::square(outcomes.actual[row] - mean); });
    least_gap_ = variance > 0 ? least_misfit * std::sqrt(variance) : infinity;
    if (variance > 0 && outcomes.are_classes()) {
      rescale_odds(mean);
    } else {
      fit_line(mean);
    }
  }

  /// Returns the variable's clearest misfit.
  [[nodiscard]] Stretch clearest(const Column<>& column) const {
    const evaluation::Binning<>& binning = column.binning;
    List<Sums> of_bin(binning.size());
    for (Index row = 0; row < column.bins.size(); ++row) {
      const double weight = outcomes_.weight(row);
      of_bin[column.bins[row]] += {.weight = weight,
                                   .squared_weight = weight * weight,
                                   .gap = weight * (outcomes_.actual[row] - outcomes_.predictions[row]),
                                   .residual = weight * residuals_[row],
                                   .seen_variance = math::square(weight * residuals_[row]),
                                   .due_variance = weight * weight * variances_[row]};
    }
    Stretch best;
    Index tried = 0;
    for (Index first = 0; first < binning.size(); ++first) {
      Sums sums;
      for (Index last = first; last == first || binning.adjoins_previous(last); ++last) {
        sums += of_bin[last];
        // A majority differs from the whole only because the rest does.
        if (sums.weight == 0 || (last > first && 2 * sums.weight > outcomes_.total_weight)) break;
        ++tried;
        if (const double clarity = clarity_of(sums); clarity > best.clarity) {
          best = {.first = first, .last = last, .residual = sums.residual / sums.weight, .clarity = clarity};
        }
      }
    }
    return best.clarity > evaluation::widened_z(tried * variables_, misfit_risk) ? best : Stretch{};
  }

  /// Returns the figures of a stretch, and takes its mean out of the residuals.
  [[nodiscard]] ProfileRows take(const Column<>& column, const Stretch& stretch) {
    Tally<> tally(outcomes_);
    for (Index row = 0; row < column.bins.size(); ++row) {
      if (column.bins[row] >= stretch.first && column.bins[row] <= stretch.last) tally.add(row);
    }
    // The other rows made up for the stretch, since all residuals add up to 0.
    const double elsewhere = -stretch.residual * tally.weight() / (outcomes_.total_weight - tally.weight());
    for (Index row = 0; row < column.bins.size(); ++row) {
      const bool is_inside = column.bins[row] >= stretch.first && column.bins[row] <= stretch.last;
      residuals_[row] -= is_inside ? stretch.residual : elsewhere;
    }
    return tally.result(column.binning.label_of(stretch.first, stretch.last));
  }

 private:
  struct Sums {
    double weight = 0;
    double squared_weight = 0;
    double gap = 0;  // The outcomes less the predictions as they are.
    double residual = 0;
    double seen_variance = 0;
    double due_variance = 0;

    Sums& operator+=(const Sums& other) {
      weight += other.weight;
      squared_weight += other.squared_weight;
      gap += other.gap;
      residual += other.residual;
      seen_variance += other.seen_variance;
      due_variance += other.due_variance;
      return *this;
    }
  };

  [[nodiscard]] double clarity_of(const Sums& sums) const {
    if (sums.weight * sums.weight < fewest_misfit_rows * sums.squared_weight) return 0;
    // The reader is shown the gap, so it must be there too, and on the same side.
    const double gap = sums.residual > 0 ? sums.gap : -sums.gap;
    const double size = std::min(gap, std::abs(sums.residual));
    if (size < least_gap_ * sums.weight) return 0;
    // Rare events make the seen variance too small where none occurred, and the due one where several did.
    return size / std::sqrt(std::max(sums.seen_variance, sums.due_variance));
  }

  template <class Of>
  [[nodiscard]] double mean_of(const Of& of) const {
    double sum = 0;
    for (Index row = 0; row < outcomes_.actual.size(); ++row) sum += outcomes_.weight(row) * of(row);
    return sum / outcomes_.total_weight;
  }

  /// Multiplies all odds by the factor that makes the probabilities' mean the outcomes', as undoes a resampling.
  void rescale_odds(double mean) {
    constexpr int most_steps = 20;
    constexpr double close_enough = 1e-3;  // In log-odds.
    constexpr double longest_step = 2;
    double factor = 1;
    const auto chance = [&](Index row) {
      const double given = outcomes_.predictions[row];
      return factor * given / (1 - given + factor * given);
    };
    for (int step = 0; step < most_steps; ++step) {
      const double slope = mean_of([&](Index row) { return chance(row) * (1 - chance(row)); });
      const double change = (mean - mean_of(chance)) / slope;
      if (!(slope > 0 && std::abs(change) > close_enough)) break;
      factor *= std::exp(std::clamp(change, -longest_step, longest_step));
    }
    for (Index row = 0; row < outcomes_.actual.size(); ++row) {
      residuals_.push_back(outcomes_.actual[row] - chance(row));
      variances_.push_back(chance(row) * (1 - chance(row)));
    }
  }

  /// Takes out the best line from predictions to outcomes, which covers a bias by an amount and one by a factor.
  void fit_line(double mean) {
    const List<double>& predictions = outcomes_.predictions;
    const double centre = mean_of([&](Index row) { return predictions[row]; });
    const double scatter = mean_of([&](Index row) { return math::square(predictions[row] - centre); });
    const double product =
        mean_of([&](Index row) { return (predictions[row] - centre) * (outcomes_.actual[row] - mean); });
    const double slope = scatter > 0 ? product / scatter : 0;
    for (Index row = 0; row < predictions.size(); ++row) {
      residuals_.push_back(outcomes_.actual[row] - mean - slope * (predictions[row] - centre));
    }
    // Counts and costs vary more where they are expected to be larger.
    const double variance = mean_of([&](Index row) { return math::square(residuals_[row]); });
    const bool are_positive = *std::min_element(predictions.begin(), predictions.end()) > 0;
    for (const double prediction : predictions) {
      variances_.push_back(are_positive ? variance * std::max(1.0, prediction / centre) : variance);
    }
  }

  const Outcomes<>& outcomes_;
  Index variables_;
  double least_gap_ = 0;
  List<double> residuals_;
  List<double> variances_;  // What each residual's would be if the model were right.
};

}  // namespace limpid::detail::profiles

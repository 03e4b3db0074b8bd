#pragma once
#include <algorithm>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/config.hpp>
#include <limpid/models/link.hpp>

// Divides a background into *strata*: a few sets of rows with similar margins. A link bends alike between a case and
// every row of a stratum, so carrier.hpp can treat the stratum as one row.
namespace limpid::detail::tree_shap {

struct Stratum {
  List<Index> rows{};          ///< Positions in the background, in rising order.
  List<double> weights{};      ///< One for each of those rows. They sum to 1.
  double share = 0;            ///< The stratum's part of the background's weight.
  List<double> margins{};      ///< Its mean margin, for each output,
  List<double> predictions{};  ///< and its mean prediction.
};

/// Each stratum costs one explanation of the margin. Beyond these numbers, interactions cause nearly all of the error.
[[nodiscard]] inline Index most_strata(Index outputs) {
  constexpr Index for_one_output = 8;
  return outputs == 1 ? for_one_output : std::clamp(2 * outputs, 2 * for_one_output, 4 * for_one_output);
}

/// Weighted k-means on the margins. It starts by halving the widest stratum again and again, so it draws nothing.
LIMPID_DEFERRED
class Stratifier {
 public:
  /// `margins` has a row for each of the `weights`, which are above 0. Both must outlive this.
  Stratifier(const Matrix& margins, const List<double>& weights)
      : margins_(margins), weights_(weights), stratum_of_(weights.size(), 0) {
    constexpr Index refinements = 4;
    strata_ = gathered(1, margins_, &Stratum::margins);
    for (Index count = 1; count < most_strata(margins.cols()) && halve_widest(); ++count) regather(strata_.size() + 1);
    for (Index round = 0; round < refinements; ++round) {
      for (Index row = 0; row < weights_.size(); ++row) move_to_nearest(row);
      regather(strata_.size());
    }
  }

  [[nodiscard]] List<Stratum> strata(const Link& link) const {
    Matrix predictions = margins_;
    link.apply_to_rows(predictions.data(), predictions.rows(), predictions.cols());
    List<Stratum> all = gathered(strata_.size(), predictions, &Stratum::predictions);
    for (Index s = 0; s < all.size(); ++s) all[s].margins = strata_[s].margins;
    return all;
  }

 private:
  /// Returns the strata with their rows and weights, and with the means of `values` in the member `means`.
  [[nodiscard]] List<Stratum> gathered(Index count, const Matrix& values, List<double> Stratum::* means) const {
    List<Stratum> all(count);
    for (Index row = 0; row < weights_.size(); ++row) {
      Stratum& own = all[stratum_of_[row]];
      own.rows.push_back(row);
      own.share += weights_[row];
    }
    for (Stratum& stratum : all) {
      List<double>& mean = stratum.*means;
      mean.resize(values.cols());
      for (const Index row : stratum.rows) {
        stratum.weights.push_back(weights_[row] / stratum.share);
        for (Index k = 0; k < mean.size(); ++k) mean[k] += stratum.weights.back() * values(row, k);
      }
    }
    return all;
  }

  /// Brings the strata in line with `stratum_of_`, and drops those that have no row left.
  void regather(Index count) {
    strata_ = gathered(count, margins_, &Stratum::margins);
    std::erase_if(strata_, [](const Stratum& stratum) { return stratum.rows.empty(); });
    for (Index s = 0; s < strata_.size(); ++s) {
      for (const Index row : strata_[s].rows) stratum_of_[row] = s;
    }
  }

  /// Returns the dot product of two rows' distances from a stratum's mean.
  [[nodiscard]] double product(const Stratum& stratum, Index first, Index second) const {
    double sum = 0;
    for (Index k = 0; k < margins_.cols(); ++k) {
      sum += (margins_(first, k) - stratum.margins[k]) * (margins_(second, k) - stratum.margins[k]);
    }
    return sum;
  }

  /// Cuts the stratum with the most spread at its mean, across the direction of its farthest row. Returns false if none
  /// has any.
  bool halve_widest() {
    Index widest = -1;
    double most_spread = 0;
    for (Index s = 0; s < strata_.size(); ++s) {
      const List<Index>& rows = strata_[s].rows;
      const auto differs = [&](Index row) { return margins_.row(row) != margins_.row(rows[0]); };
      double spread = 0;
      for (const Index row : rows) spread += weights_[row] * product(strata_[s], row, row);
      if (spread > most_spread && std::any_of(rows.begin(), rows.end(), differs)) {
        widest = s;
        most_spread = spread;
      }
    }
    if (widest < 0) return false;
    const Stratum& cut = strata_[widest];
    const auto is_nearer = [&](Index a, Index b) { return product(cut, a, a) < product(cut, b, b); };
    const Index farthest = *std::max_element(cut.rows.begin(), cut.rows.end(), is_nearer);
    for (const Index row : cut.rows) {
      if (product(cut, row, farthest) > 0) stratum_of_[row] = strata_.size();
    }
    return true;
  }

  void move_to_nearest(Index row) {
    double least = infinity;
    for (Index s = 0; s < strata_.size(); ++s) {
      const double distance = product(strata_[s], row, row);
      if (distance < least) {
        least = distance;
        stratum_of_[row] = s;
      }
    }
  }

  const Matrix& margins_;
  const List<double>& weights_;
  List<Index> stratum_of_;
  List<Stratum> strata_;
};

/// Returns the background's mean prediction, for each output.
[[nodiscard]] inline List<double> mean_predictions(const List<Stratum>& strata) {
  List<double> means(strata[0].predictions.size(), 0.0);
  for (const Stratum& stratum : strata) {
    for (Index k = 0; k < means.size(); ++k) means[k] += stratum.share * stratum.predictions[k];
  }
  return means;
}

}  // namespace limpid::detail::tree_shap

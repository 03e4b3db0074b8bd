#pragma once
#include <limpid/core/about.hpp>
#include <limpid/detail/math/quadrature.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/simd/dispatch.hpp>
#include <limpid/detail/tree_shap/sharing.hpp>
#include <limpid/detail/tree_shap/strata.hpp>
#include <numeric>

// Carries a margin's values against a background to an *outcome* g of that margin: the prediction, or a loss.
//
// Against one stratum, let the margin's values be v, from the mean margin m. If each player is present with the chance
// t, a coalition's margin has the mean m + t sum(v) and the variance t (1 - t) sum(v^2). A Shapley value is the
// integral over t of the expected outcome's derivative by the player's own chance. Taking the margin as normal, that
// has a term in v through the mean and one in v^2 through the variance:
//
//     slope * v + rest * v^2 / sum(v^2).
//
// The slope is that of g over the margin's spread, averaged over t, and the rest is whatever makes the sum exact. The
// strata's results are then averaged. Only values of g are needed, so it may have kinks, and mix the outputs.
namespace limpid::detail::tree_shap {

/// Returns whether the link has no jump, so that it has a slope over any stretch of margins.
[[nodiscard]] inline bool is_continuous(const Link& link) {
  return link.kind != LinkKind::step && outputs::every_map(link.steps, outputs::is_continuous);
}

/// Returns whether some prediction depends on the margin of another output.
[[nodiscard]] inline bool mixes_outputs(const Link& link) {
  return link.kind == LinkKind::softmax || link.kind == LinkKind::sorted || link.kind == LinkKind::expectiles ||
         outputs::balances(link.steps);
}

/// Records that values were carried, in the words that a result's summary repeats.
inline void record_strata(About& about, Index strata) {
  about.settings.emplace_back("strata", strata);
  about.settings.emplace_back("values", "approximate, and add up exactly");
}

/// The outcome that is the model's prediction. Another outcome has the same two functions.
struct Prediction {
  const Link& link;

  /// Replaces each of `count` rows of margins by its results, which come first in the row.
  void apply(double* margins, Index count, Index outputs) const { link.apply_to_rows(margins, count, outputs); }

  /// Returns the mean of one result over the stratum number `s`.
  [[nodiscard]] static double mean(const List<Stratum>& strata, Index s, Index result) {
    return strata[s].predictions[result];
  }
};

struct CarrierShape {
  Index outputs;  ///< The margins of a row.
  Index results;  ///< The numbers of its outcome.
  Index players;
  bool is_mixing;  ///< Without this there is a result for each margin, which depends on that one alone.
};

/// Any number of threads may use it, and it takes no lock.
LIMPID_DEFERRED
class Carrier {
 public:
  Carrier(std::shared_ptr<const List<Stratum>> strata, const CarrierShape& shape)
      : strata_(std::move(strata)), shape_(shape), rule_(math::gauss_legendre(chances)) {}

  /// Writes the values of a batch. `explain(s, values, execution)` writes those of the margin against a stratum, and
  /// `outcome_of(row)` returns a row's outcome.
  template <class Explain, class OutcomeOf>
  void carry(Index rows, double* values, const Execution& execution, const Explain& explain,
             const OutcomeOf& outcome_of) const {
    constexpr Index block_rows = 64;
    constexpr double seconds_per_margin = 3e-7;  // This only decides whether starting threads is worth it.
    const Index blocks = ceil_div(rows, block_rows);
    simd::Scratch<double> of_margin;
    of_margin.reserve(rows * margin_width());
    List<double> unassigned(rows * shape_.results, 0.0);
    List<simd::Scratch<double>> scratch(worker_count(execution, blocks));
    std::fill_n(values, rows * result_width(), 0.0);
    for (Index s = 0; s < strata_->size(); ++s) {
      explain(s, of_margin.data(), nth_stage(execution, s, strata_->size()));
      const auto add_block = [&](Index block, Index worker) {
        for (Index row = block * block_rows; row < std::min(rows, (block + 1) * block_rows); ++row) {
          const Sums sums{.values = values + row * result_width(), .unassigned = &unassigned[row * shape_.results]};
          add(outcome_of(row), s, of_margin.data() + row * margin_width(), sums, scratch[worker]);
        }
      };
      parallel_for(blocks, without_progress(execution), add_block,
                   seconds_per_margin * static_cast<double>(rows * shape_.outputs));
    }
    for (Index line = 0; line < unassigned.size(); ++line) assign(unassigned[line], values + line * shape_.players);
  }

  /// Does the same for one row, with `explain(s, values)`. It allocates only when more threads than ever before are
  /// inside at once.
  template <class Explain, class Outcome>
  void carry_row(double* values, const Explain& explain, const Outcome& outcome) const {
    const typename Pool<RowScratch>::Loan loan(row_scratch_);
    RowScratch& scratch = loan.item();
    const Sums sums{.values = values, .unassigned = scratch.unassigned.zeros(shape_.results)};
    std::fill_n(values, result_width(), 0.0);
    for (Index s = 0; s < strata_->size(); ++s) {
      explain(s, scratch.of_margin.reserve(margin_width()));
      add(outcome, s, scratch.of_margin.data(), sums, scratch.work);
    }
    for (Index r = 0; r < shape_.results; ++r) assign(sums.unassigned[r], values + r * shape_.players);
  }

 private:
  static constexpr Index chances = 6;           // The points of the integral over t.
  static constexpr Index probes = 2 * chances;  // The outcome is taken on both sides of the mean at each of them,
  static constexpr double reach = 2;            // this many standard deviations away,
  static constexpr double least_step = 1e-6;    // or this far, since rounding would spoil a shorter quotient.

  struct RowScratch {
    simd::Scratch<double> of_margin;
    simd::Scratch<double> unassigned;
    simd::Scratch<double> work;
  };

  /// One row's results so far.
  struct Sums {
    double* values;
    double* unassigned;  // For each result, the rests of the strata against which no player has a value.
  };

  /// The sums of one margin's values.
  struct Moments {
    double total = 0;
    double squares = 0;
    double gains = 0;  // Only the positive values count.
  };

  /// One row against one stratum.
  struct Couple {
    const double* values;  // Those of the margin.
    const double* from;    // The stratum's mean margins,
    double* totals;        // and how far the row's are from them.
    double* slopes;        // For each result, by the margin at hand.
    double* points;        // Room for a row of margins for each probe.
  };

  [[nodiscard]] Index margin_width() const { return shape_.outputs * shape_.players; }
  [[nodiscard]] Index result_width() const { return shape_.results * shape_.players; }

  [[nodiscard]] Moments moments_of(const double* values) const {
    Moments moments;
    for (Index j = 0; j < shape_.players; ++j) {
      moments.total += values[j];
      moments.squares += values[j] * values[j];
      moments.gains += std::max(values[j], 0.0);
    }
    return moments;
  }

  /// Adds one stratum's part to a row's sums.
  template <class Outcome>
  void add(const Outcome& outcome, Index s, const double* of_margin, const Sums& sums,
           simd::Scratch<double>& scratch) const {
    const auto [outputs, results, players, is_mixing] = shape_;
    const Stratum& stratum = (*strata_)[s];
    double* const rests = scratch.reserve((probes + 3) * outputs + players);
    const Couple couple{.values = of_margin,
                        .from = stratum.margins.data(),
                        .totals = rests + outputs,
                        .slopes = rests + 2 * outputs,
                        .points = rests + 3 * outputs};
    for (Index k = 0; k < outputs; ++k) {
      couple.totals[k] = moments_of(of_margin + k * players).total;
      rests[k] = couple.from[k] + couple.totals[k];
    }
    outcome.apply(rests, 1, outputs);
    for (Index r = 0; r < results; ++r) rests[r] = stratum.share * (rests[r] - outcome.mean(*strata_, s, r));

    for (Index k = 0; k < outputs; ++k) {
      const double* const own = of_margin + k * players;
      const Moments moments = moments_of(own);
      if (moments.squares == 0) continue;
      // A link may have no answer for margins that no row has. The straight path from the stratum to the row is safe.
      if (!find_slopes(outcome, couple, k, moments)) find_slopes(outcome, couple, k, Moments{});
      for (Index r = is_mixing ? 0 : k; r < (is_mixing ? results : k + 1); ++r) {
        const double slope = std::isfinite(couple.slopes[r]) ? stratum.share * couple.slopes[r] : 0;
        rests[r] -= slope * moments.total;
        for (Index j = 0; j < players; ++j) sums.values[r * players + j] += slope * own[j];
      }
    }
    divide_rests(rests, of_margin, sums, couple.points + probes * outputs);
  }

  /// Writes the slope of each result by the margin `k`, and returns whether they are finite.
  template <class Outcome>
  bool find_slopes(const Outcome& outcome, const Couple& couple, Index k, const Moments& moments) const {
    const Index outputs = shape_.outputs;
    std::array<double, chances> steps{};
    for (Index i = 0; i < chances; ++i) {
      const double t = rule_.points[i];
      // No coalition's margin lies beyond that of all the gains, or of all the losses. An exp must not be probed there.
      const double room = moments.gains - std::max(t * moments.total, (1 - t) * moments.total);
      const double step = std::max(least_step, std::min(reach * std::sqrt(t * (1 - t) * moments.squares), room));
      double* const below = couple.points + 2 * i * outputs;
      double* const above = below + outputs;
      for (Index m = 0; m < outputs; ++m) below[m] = above[m] = couple.from[m] + t * couple.totals[m];
      below[k] -= step;
      above[k] += step;
      steps[static_cast<std::size_t>(i)] = step;
    }
    outcome.apply(couple.points, probes, outputs);
    std::fill_n(couple.slopes, shape_.results, 0.0);
    for (Index i = 0; i < chances; ++i) {
      const double weight = rule_.weights[i] / (2 * steps[static_cast<std::size_t>(i)]);
      const double* const below = couple.points + 2 * i * outputs;
      for (Index r = 0; r < shape_.results; ++r) couple.slopes[r] += weight * (below[outputs + r] - below[r]);
    }
    return std::all_of(couple.slopes, couple.slopes + shape_.results, [](double x) { return std::isfinite(x); });
  }

  /// Divides each result's rest by the squares of the players' values. Results that mix the margins all use the same
  /// shares, so that a player's values for rival classes still cancel.
  void divide_rests(const double* rests, const double* of_margin, const Sums& sums, double* squares) const {
    const auto [outputs, results, players, is_mixing] = shape_;
    double total = 0;
    for (Index r = 0; r < results; ++r) {
      if (r == 0 || !is_mixing) {
        std::fill_n(squares, players, 0.0);
        for (Index k = is_mixing ? 0 : r; k < (is_mixing ? outputs : r + 1); ++k) {
          for (Index j = 0; j < players; ++j) squares[j] += of_margin[k * players + j] * of_margin[k * players + j];
        }
        total = std::accumulate(squares, squares + players, 0.0);
      }
      const double factor = rests[r] / total;
      if (!std::isfinite(factor)) {
        sums.unassigned[r] += rests[r];
        continue;
      }
      for (Index j = 0; j < players; ++j) sums.values[r * players + j] += factor * squares[j];
    }
  }

  /// Divides an amount among the players by the sizes of their values.
  void assign(double amount, double* values) const {
    if (amount == 0) return;
    double total = 0;
    for (Index j = 0; j < shape_.players; ++j) total += std::abs(values[j]);
    if (total == 0) return;  // The row then has the mean margins of every stratum, and the amount is a rounding error.
    for (Index j = 0; j < shape_.players; ++j) values[j] += amount * std::abs(values[j]) / total;
  }

  std::shared_ptr<const List<Stratum>> strata_;
  CarrierShape shape_;
  math::Quadrature rule_;
  mutable Pool<RowScratch> row_scratch_;
};

/// Returns the shape for carrying values through `link` to the predictions.
[[nodiscard]] inline CarrierShape prediction_shape(const Link& link, Index outputs, Index players) {
  return {.outputs = outputs, .results = outputs, .players = players, .is_mixing = mixes_outputs(link)};
}

}  // namespace limpid::detail::tree_shap

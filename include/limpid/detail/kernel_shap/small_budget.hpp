#pragma once
#include <limpid/core/random.hpp>
#include <limpid/detail/games/sampling.hpp>
#include <limpid/detail/kernel_shap/shrunk_fit.hpp>

namespace limpid::detail::kernel_shap {

/// With fewer coalitions, the noise cannot be measured well enough for the errors to mean anything.
inline constexpr Index least_small_budget = 32;

/// Estimates the values from a budget that may be below the number of players. It draws in rounds. The first takes
/// pairs, whose odd parts are free of all interactions of two players. Where the even parts turn out to be predictable,
/// the later rounds take coalitions alone, which gives twice the equations for the budget.
LIMPID_DEFERRED
class SmallBudget {
 public:
  /// `job` must outlive it.
  explicit SmallBudget(const games::SamplingJob& job)
      : job_(job),
        random_(job.seed, "kernel shap on a small budget", job.execution.first_row),
        readings_(job.calls.players()),
        targets_(job.ends.cols()),
        even_targets_(job.ends.cols()) {}

  [[nodiscard]] List<games::Estimate> solve() {
    constexpr Index rounds = 3;
    constexpr Index fewest_pairs = 6;
    // Coalitions alone do better if the even parts miss less than the odd ones. The latter will still fall, though.
    constexpr double most_even_share = 0.6;
    constexpr Index steering_stages = 2;
    bool is_paired = true;
    for (Index round = 0;; ++round) {
      const Index coalitions = std::max(job_.left() / (rounds - round), round == 0 ? 2 * fewest_pairs : 0);
      draw(is_paired ? coalitions / 2 : coalitions, is_paired);
      if (round + 1 == rounds) return estimates();
      if (job_.precision > 0 && readings_.size() >= least_small_budget && largest_size(targets_[widest()]) > 0) {
        if (List<games::Estimate> so_far = estimates(); games::are_precise(so_far, job_.precision)) return so_far;
      }
      const ShrunkFit<> steering = fit(widest(), steering_stages);
      is_paired = !(steering.missed(Part::even) < most_even_share * steering.missed(Part::odd));
    }
  }

 private:
  /// The sizes of a round are evenly spaced. The members are drawn again wherever they are needed, since a table of
  /// bytes would take eight times the memory of the readings.
  void draw(Index count, bool is_paired) {
    const Index players = readings_.players();
    const Index first = readings_.draws();
    const double offset = random_.uniform();
    const auto signs_of = [&](Index number) {
      const double share = (static_cast<double>(number) + offset) / static_cast<double>(2 * count);
      const Index size = 1 + static_cast<Index>(share * static_cast<double>(players - 1));
      const Sign outside = number % 2 == 0 ? -1 : 1;  // Every other draw is the larger half of its pair.
      List<Index> order = first_indices(players);
      random_.fork(first + number).sample_to_front(order, size);
      List<Sign> signs(players, outside);
      for (Index i = 0; i < size; ++i) signs[order[i]] = static_cast<Sign>(-outside);
      return signs;
    };
    const Index per_draw = is_paired ? 2 : 1;
    const Matrix worths = job_.worths(per_draw * count, [&](Index number, std::span<double> coalition) {
      const List<Sign> signs = signs_of(number / per_draw);
      const double half = number % per_draw == 0 ? 0.5 : -0.5;
      std::transform(signs.begin(), signs.end(), coalition.begin(), [=](Sign sign) { return 0.5 + half * sign; });
    });

    for (Index number = 0; number < count; ++number) {
      readings_.add_draw(signs_of(number).data(), is_paired ? Part::odd : Part::whole, is_paired);
      const double spread = readings_.spread(first + number);
      for (Index output = 0; output < worths.cols(); ++output) {
        const double middle = std::midpoint(job_.ends(0, output), job_.ends(1, output));
        const double own = worths(per_draw * number, output) - middle;
        const double even = is_paired ? std::midpoint(own, worths(2 * number + 1, output) - middle) : 0;
        targets_[output].push_back(readings_.target(first + number, own - even, of_everybody(output)));
        if (is_paired) even_targets_[output].push_back(even / spread);
      }
    }
  }

  [[nodiscard]] double of_everybody(Index output) const { return (job_.ends(1, output) - job_.ends(0, output)) / 2; }

  /// Returns the output that varies most, which steers the draws.
  [[nodiscard]] Index widest() const {
    List<double> squares;
    for (const List<double>& of_output : targets_) squares.push_back(sum_of_squares(of_output));
    return std::max_element(squares.begin(), squares.end()) - squares.begin();
  }

  [[nodiscard]] ShrunkFit<> fit(Index output, Index stages) const {
    List<double> targets = targets_[output];
    targets.insert(targets.end(), even_targets_[output].begin(), even_targets_[output].end());
    return {readings_, std::move(targets), of_everybody(output), stages, job_.execution};
  }

  [[nodiscard]] List<games::Estimate> estimates() const {
    List<games::Estimate> all(targets_.size());
    parallel_for(all.size(), without_progress(job_.execution), [&](Index output, Index /*worker*/) {
      all[output] = fit(output, final_stages).estimate(/*flat_height=*/std::max(std::abs(job_.ends(0, output)), 1.0));
    });
    return all;
  }

  const games::SamplingJob& job_;
  Random random_;
  Readings<> readings_;
  List<List<double>> targets_;       // For each output, the readings that have an x.
  List<List<double>> even_targets_;  // For each output, those of the even parts.
};

}  // namespace limpid::detail::kernel_shap

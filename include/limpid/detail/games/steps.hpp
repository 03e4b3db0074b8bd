#pragma once
#include <algorithm>
#include <limits>
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/math/statistics.hpp>

// What a sample has seen single players do, and what it may therefore have missed.
//
// A *step* is the change of worth that one player makes by joining a coalition. The first that a player is seen to make
// is its *own step*, which is all that there is to a player who acts alone, and 0 for one that the model ignores. A
// player is a *mover* once it has made a different step, which proves that it interacts with others.
namespace limpid::detail::games {

/// A coalition, as 1 for each active player in it and 0 for the others.
using Members = List<char>;

[[nodiscard]] inline Row worths_at(const Matrix& worths, Index row) {
  return {worths.data() + row * worths.cols(), static_cast<std::size_t>(worths.cols())};
}

/// Returns the least standard error that `draws` independent coalitions can justify, for effects of this height.
///
/// No spread shows an effect that no draw has met. With 95% confidence, such an effect holds in under 3 / draws of the
/// coalitions. A rare rule gives each of its players about 2.5 times that share of its height, and 1.96 errors must
/// reach so far.
[[nodiscard]] inline double least_error(double height, double draws) {
  constexpr double missed_draws = 4;  // This is 3 * 2.5 / 1.96, rounded up.
  return missed_draws * height / std::max(draws, missed_draws);
}

/// Proof that a player is a mover: two coalitions, with or without it, at which its steps differ.
struct Witness {
  Index player = 0;
  Members first{};
  Members second{};
};

/// Collects the steps of one game.
LIMPID_DEFERRED
class Steps {
 public:
  /// The most movers for which a table of all their coalitions is kept. It then holds 4,096 coalitions.
  static constexpr Index most_witnesses = 12;

  /// `first_coalition(player)` returns the coalition at which the player's first step is taken.
  Steps(Index players, const Matrix& ends, std::function<Members(Index player)> first_coalition)
      : first_coalition_(std::move(first_coalition)),
        steps_seen_(players, Seen::none),
        own_steps_(Matrix::Zero(players, ends.cols())),
        largest_steps_(Matrix::Zero(players, ends.cols())),
        largest_(ends.cols(), 0.0),
        unattributed_(ends.cols(), 0.0),
        magnitudes_(ends.cols()) {
    for (Index output = 0; output < ends.cols(); ++output) {
      magnitudes_[output] = std::max(std::abs(ends(0, output)), std::abs(ends(1, output)));
    }
  }

  /// Takes in the worths of a coalition without the player and with it. `coalition()` returns either of the two. Every
  /// player's first step must come before anyone's second.
  template <class Coalition>
  void add(Index player, Row without, Row with, const Coalition& coalition) {
    Seen& seen = steps_seen_[player];
    bool is_different = false;
    for (Index output = 0; output < largest_.size(); ++output) {
      const auto at = static_cast<std::size_t>(output);
      const double step = with[at] - without[at];
      if (is_rounding(output, step - own_steps_(player, output))) continue;
      raise_to(largest_steps_(player, output), output, step);
      is_different = true;
      if (seen != Seen::none) continue;
      own_steps_(player, output) = step;
      magnitudes_[output] += std::abs(step);
    }
    if (seen == Seen::none) {
      seen = Seen::alike;
    } else if (seen == Seen::alike && is_different) {
      seen = Seen::different;
      if (++movers_ > most_witnesses) return;
      Witness& witness = witnesses_.emplace_back(Witness{.player = player});
      witness.first = first_coalition_(player);
      witness.second = coalition();
    }
  }

  /// Takes in a change of worth that the own steps do not account for, whoever made it.
  void add_size(Index output, double change) { raise_to(unattributed_[output], output, change); }

  /// Returns whether a difference is no more than summing a step of each player can leave.
  [[nodiscard]] bool is_rounding(Index output, double difference) const {
    constexpr double per_player = 4 * std::numeric_limits<double>::epsilon();
    constexpr Index in_the_model = 16;  // The model's own sums count for this many players.
    return std::abs(difference) <=
           per_player * static_cast<double>(own_steps_.rows() + in_the_model) * magnitudes_[output];
  }

  /// Returns a row of outputs for each player.
  [[nodiscard]] const Matrix& own_steps() const { return own_steps_; }

  [[nodiscard]] Index movers() const { return movers_; }

  /// Returns a witness for each of the first `most_witnesses` movers.
  [[nodiscard]] const List<Witness>& witnesses() const { return witnesses_; }

  /// Returns the height that an unseen effect is taken to have: the largest change that was seen. Where the worth has
  /// never changed, it is that worth, and at least the range of a probability.
  [[nodiscard]] double height(Index output) const {
    return largest_[output] > 0 ? largest_[output] : std::max(magnitudes_[output], 1.0);
  }

  /// Returns that height for a game that looks additive on a small budget, which misses a rule of a usual length too
  /// often for one step to be a safe bound. It is at least the typical change between a coalition and its complement.
  [[nodiscard]] double height_beside_sum(Index output) const {
    double squares = 0;
    for (Index p = 0; p < own_steps_.rows(); ++p) squares += math::square(own_steps_(p, output));
    return std::max(height(output), std::sqrt(squares));
  }

  /// Raises a sampler's errors to the least for the height of each player's own largest step, so that one strong player
  /// does not widen the errors of all the weak ones. Any player may be in a rule that has not shown yet, though. So no
  /// height is below the mean of those steps, among the players that have made one, nor below a change whose maker is
  /// not known.
  void raise_errors(List<Estimate>& estimates, double draws) const {
    for (Index output = 0; output < estimates.size(); ++output) {
      const List<double> steps = DataView(largest_steps_).column(output);
      const Index stepping = steps.size() - std::count(steps.begin(), steps.end(), 0.0);
      const bool looks_additive = stepping == 0 || (movers_ == 0 && unattributed_[output] == 0);
      const double typical =
          looks_additive ? height_beside_sum(output) : math::sum(steps) / static_cast<double>(stepping);
      List<double>& errors = estimates[output].errors;
      for (Index p = 0; p < errors.size(); ++p) {
        errors[p] = std::max(errors[p], least_error(std::max({steps[p], typical, unattributed_[output]}), draws));
      }
    }
  }

  /// Returns whether sampling may stop before its budget is spent. It may not while every worth has been the same,
  /// since nothing then tells how large a missed effect is.
  [[nodiscard]] bool may_stop(const List<Estimate>& estimates, double precision) const {
    const bool is_flat = *std::max_element(largest_.begin(), largest_.end()) == 0;
    return precision > 0 && !is_flat && are_precise(estimates, precision);
  }

 private:
  enum class Seen : char { none, alike, different };

  /// Raises `record`, and the output's largest change, to the size of `change`.
  void raise_to(double& record, Index output, double change) {
    if (is_rounding(output, change)) return;
    record = std::max(record, std::abs(change));
    largest_[output] = std::max(largest_[output], record);
  }

  std::function<Members(Index)> first_coalition_;
  List<Seen> steps_seen_;
  Matrix own_steps_;
  Index movers_ = 0;
  List<Witness> witnesses_;
  Matrix largest_steps_;       // For each player and output, the size of the largest step.
  List<double> largest_;       // For each output, the size of the largest change of any kind.
  List<double> unattributed_;  // For each output, the size of the largest change that `add_size` took in.
  List<double> magnitudes_;    // For each output, how large the ends and the own steps can make a worth.
};

}  // namespace limpid::detail::games

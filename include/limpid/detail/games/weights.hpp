#pragma once
#include <limpid/core/types.hpp>
#include <limpid/shap/attribution.hpp>

namespace limpid::detail::games {

/// The weight, in a player's value, of a coalition that holds `in` of the other players and lacks `out` of them. It is
/// the mean of t^in (1 - t)^out, for t uniform on [0, 1] (Shapley) or equal to 1/2 (Banzhaf).
class CoalitionWeights {
 public:
  CoalitionWeights() = default;

  /// Makes the table for all counts with `in + out` up to `players`. Each weight follows from one with a player less,
  /// so that no factorial can overflow.
  CoalitionWeights(Index players, Attribution attribution)
      : stride_(border + players + 1), weights_(stride_ * stride_, 0.0) {
    // Shapley's weight is in! out! / (in + out + 1)!, and `grown` is whichever of the two counts has just risen.
    const auto factor = [attribution](Index grown, Index others) {
      return attribution == Attribution::banzhaf ? 0.5 : static_cast<double>(grown) / static_cast<double>(others + 1);
    };
    for (Index in = 0; in <= players; ++in) {
      weights_[position(in, 0)] = in == 0 ? 1 : factor(in, in) * (*this)(in - 1, 0);
      for (Index out = 1; in + out <= players; ++out) {
        weights_[position(in, out)] = factor(out, in + out) * (*this)(in, out - 1);
      }
    }
  }

  /// Returns the weight, or 0 where a count is -1 or -2.
  [[nodiscard]] double operator()(Index in, Index out) const { return weights_[position(in, out)]; }

  /// Returns the factor by which the worth of a coalition, with `in` players inside and `out` outside, enters the value
  /// of one player (`order` 1) or the half effect of a pair (`order` 2). `absent` of those `order` players are outside.
  [[nodiscard]] double share(Index order, Index absent, Index in, Index out) const {
    const Index present = order - absent;
    const double weight = (*this)(in - present, out - absent);
    const double signed_weight = absent == 1 ? -weight : weight;
    return signed_weight * (order == 2 ? 0.5 : 1);
  }

 private:
  /// The table starts with this many rows and columns of zeros, which spare `share` a test for impossible counts.
  static constexpr Index border = 2;

  [[nodiscard]] Index position(Index in, Index out) const { return (in + border) * stride_ + out + border; }

  Index stride_ = 0;
  List<double> weights_;
};

}  // namespace limpid::detail::games

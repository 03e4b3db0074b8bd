#pragma once

#include <limpid/shap/attribution.hpp>

namespace limpid::detail::games {

/// The weight of a coalition that holds `in` of the other players and lacks `out` of them: the mean of
/// t^in (1 - t)^out, for t uniform on [0, 1] (Shapley) or equal to 1/2 (Banzhaf).
class CoalitionWeights {
 public:
  CoalitionWeights() = default;

  CoalitionWeights(Index players, Attribution attribution) : stride_(players + 3), weights_(stride_ * stride_, 0.0) {
    for (Index in = 0; in <= players; ++in) {
      for (Index out = 0; in + out <= players; ++out) {
        const auto all = static_cast<double>(in + out + 1);
        const double step = attribution == Attribution::banzhaf ? 0.5 : static_cast<double>(out > 0 ? out : in) / all;
        weights_[position(in, out)] = in + out == 0 ? 1 : step * (out > 0 ? (*this)(in, out - 1) : (*this)(in - 1, 0));
      }
    }
  }

  /// 0 where a count is -1 or -2.
  [[nodiscard]] double operator()(Index in, Index out) const { return weights_[position(in, out)]; }

  /// What the worth of a coalition with `in` players, and `out` outside it, adds to the value of `order` players (one,
  /// or a pair's half effect), of which `absent` are outside.
  [[nodiscard]] double share(Index order, Index absent, Index in, Index out) const {
    const double weight = (*this)(in - (order - absent), out - absent);
    return (absent == 1 ? -weight : weight) * (order == 2 ? 0.5 : 1);
  }

 private:
  [[nodiscard]] Index position(Index in, Index out) const { return (in + 2) * stride_ + out + 2; }

  Index stride_ = 0;
  List<double> weights_;
};

}  // namespace limpid::detail::games

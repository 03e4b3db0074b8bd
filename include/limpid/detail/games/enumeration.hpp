#pragma once
#include <bit>
#include <limpid/detail/games/estimate.hpp>
#include <limpid/detail/games/weights.hpp>
#include <limpid/shap/attribution.hpp>

namespace limpid::detail::games {

inline constexpr Index most_enumerated_players = 30;

[[nodiscard]] inline bool can_enumerate(Index players, Index coalitions) {
  return players <= most_enumerated_players && Index{1} << players <= coalitions;
}

/// The worth of every coalition, indexed by its bits.
LIMPID_DEFERRED
class Enumeration {
 public:
  LIMPID_DEFERRED
  Enumeration(CoalitionCalls& play, const Execution& execution)
      : players_(play.players()),
        weights_(players_, Attribution::shapley),
        worths_(play.worths(Index{1} << players_, mark_bits, execution)) {}

  [[nodiscard]] const Matrix& worths() const { return worths_; }

  [[nodiscard]] List<Estimate> values() const {
    List<Estimate> estimates(worths_.cols());
    for (Index k = 0; k < worths_.cols(); ++k) {
      for (Index p = 0; p < players_; ++p) {
        const std::uint32_t own = 1U << p;
        estimates[k].values.push_back(
            weighted_sum(own, [&](std::uint32_t s) { return worth(s | own, k) - worth(s, k); }));
      }
    }
    return estimates;
  }

  [[nodiscard]] double half_pair(Index first, Index second, Index k) const {
    const std::uint32_t a = 1U << first;
    const std::uint32_t b = 1U << second;
    return weighted_sum(a | b,
                        [&](std::uint32_t s) {
                          return (worth(s | a | b, k) - worth(s | a, k)) - (worth(s | b, k) - worth(s, k));
                        }) /
           2;
  }

 private:
  static void mark_bits(Index number, std::span<double> in) {
    for (std::size_t p = 0; p < in.size(); ++p) in[p] = static_cast<double>(number >> p & 1);
  }

  [[nodiscard]] double worth(std::uint32_t coalition, Index k) const {
    return worths_.data()[coalition * worths_.cols() + k];
  }

  /// Over the coalitions without the players `own`, summed by size first so that small weights lose nothing.
  template <class Gain>
  [[nodiscard]] double weighted_sum(std::uint32_t own, const Gain& gain) const {
    std::array<double, 32> by_size{};
    for (std::uint32_t s = 0; s < 1U << players_; s = ((s | own) + 1) & ~own) {
      by_size[static_cast<std::size_t>(std::popcount(s))] += gain(s);
    }
    const Index others = players_ - std::popcount(own);
    double total = 0;
    for (Index in = 0; in <= others; ++in) total += weights_(in, others - in) * by_size[static_cast<std::size_t>(in)];
    return total;
  }

  Index players_;
  CoalitionWeights weights_;
  Matrix worths_;
};

}  // namespace limpid::detail::games

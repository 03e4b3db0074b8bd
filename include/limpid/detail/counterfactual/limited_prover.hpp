#pragma once
#include <limpid/detail/counterfactual/prover.hpp>

// counterfactual_impl.hpp says how the engine works, and defines its words.
namespace limpid::detail::counterfactual {

/// Does what a `Prover` does, for a space with limits. It proves ever finer relaxations, until an answer meets the
/// bound of one or the effort is spent.
LIMPID_DEFERRED
[[nodiscard]] Proof prove_with_limits(const Problem<>& problem, const TreeEnsemble& model,
                                      const boxes::Alternatives& alternatives, double change_cost,
                                      std::optional<Candidate> guess, boxes::Effort& effort) {
  // Each run adds up to 34 cells for a limit, so this bounds the memory however much effort there is.
  constexpr int most_runs = 200;
  Relaxation<> relaxation(problem.space, change_cost, problem.subject.model.data().holds_floats());
  Proof proof{.best = std::move(guess)};
  for (int run = 0; run < most_runs; ++run) {
    const double known_bound = proof.lower_bound;
    proof = Prover<>(problem, model, alternatives, change_cost, &relaxation).run(std::move(proof.best), effort);
    proof.lower_bound = std::max(proof.lower_bound, known_bound);
    if (proof.is_optimal || effort.left() == 0 || !relaxation.has_new_cuts()) break;
  }
  return proof;
}

}  // namespace limpid::detail::counterfactual

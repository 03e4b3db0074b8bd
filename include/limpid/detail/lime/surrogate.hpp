#pragma once
#include <limpid/detail/lime/direct_solver.hpp>
#include <limpid/detail/lime/iterative_solver.hpp>

// Selects players, fits their terms and measures the fit, which is the same for tables and for games.
namespace limpid::detail::lime {

struct FitSettings {
  Index top = 0;                ///< The most players to use; 0 for all.
  bool selects_forward = true;  ///< It adds them one at a time. Otherwise it keeps the largest of a full fit.
  double ridge = 0;
};

/// A fitted linear model of the samples' changes.
struct Surrogate {
  List<double> coefficients{};  ///< One for each term, and 0 for those of the players that were not selected.
  List<char> is_selected{};     ///< One for each player.
  Index terms = 0;              ///< How many terms it uses.
  double intercept = 0;         ///< Its value at the case, less the case's prediction.
  double r2 = 0;
  double effective_samples = 0;
  bool is_flat = false;
  bool has_settled = true;
};

LIMPID_DEFERRED
class SurrogateFitter {
 public:
  SurrogateFitter(const Neighbourhood& samples, Index players, const FitSettings& settings)
      : samples_(samples), settings_(settings), regression_(samples, settings.ridge), terms_per_player_(players, 0) {
    assert(samples.changes.size() == samples.samples());
    for (const Term& term : samples.terms) ++terms_per_player_[term.player];
    for (const Index terms : terms_per_player_) surrogate_.is_selected.push_back(terms > 0 ? 1 : 0);
  }

  [[nodiscard]] Surrogate fit() && {
    if (samples_.terms.size() > (regression_.is_even ? most_direct_even_terms : most_direct_terms)) {
      fit_wide();
    } else {
      fit_directly();
    }
    surrogate_.terms = selected_terms().size();
    measure_fidelity();
    return std::move(surrogate_);
  }

 private:
  [[nodiscard]] List<Index> selected_terms() const { return regression_.terms_of(surrogate_.is_selected); }

  [[nodiscard]] bool has_too_many() const {
    const List<char>& is_selected = surrogate_.is_selected;
    return settings_.top > 0 && std::count(is_selected.begin(), is_selected.end(), 1) > settings_.top;
  }

  /// Keeps the `top` players that are largest in the present fit, and the next ones while all have at most
  /// `most_terms`.
  void keep_largest(Index most_terms) {
    List<double> sizes(terms_per_player_.size(), -infinity);
    for (const Index t : selected_terms()) {
      const Term& term = samples_.terms[t];
      sizes[term.player] = std::max(sizes[term.player], term.size(surrogate_.coefficients[t]));
    }
    Index players = 0;
    Index terms = 0;
    for (const Index player : largest(sizes, sizes.size())) {
      ++players;
      terms += terms_per_player_[player];
      if (players > settings_.top && terms > most_terms) surrogate_.is_selected[player] = 0;
    }
  }

  void fit_directly() {
    const DirectSolver<> solver(regression_, selected_terms());
    if (has_too_many() && settings_.selects_forward) {
      surrogate_.is_selected = solver.select_forward(surrogate_.is_selected, settings_.top);
    } else if (has_too_many()) {
      surrogate_.coefficients = solver.solve(surrogate_.is_selected);
      keep_largest(0);
    }
    surrogate_.coefficients = solver.solve(surrogate_.is_selected);
  }

  void fit_iteratively() {
    IterativeSolver<> solver(regression_, selected_terms());
    if (!solver.solve()) surrogate_.has_settled = false;
    surrogate_.coefficients = solver.coefficients();
  }

  /// A selection starts from a fit of all the terms, whose largest players go on to the direct solver.
  void fit_wide() {
    fit_iteratively();
    if (!has_too_many()) return;
    constexpr Index candidates_per_place = 8;  // The terms are unrelated, so ranks change little from fit to fit.
    keep_largest(settings_.selects_forward ? std::min(most_direct_terms, candidates_per_place * settings_.top) : 0);
    if (selected_terms().size() > most_direct_terms) {
      fit_iteratively();
    } else {
      fit_directly();
    }
  }

  /// Fills in the intercept, R squared and the effective samples. They leave the controls out, since the caller never
  /// sees those.
  void measure_fidelity() {
    List<double> changes = samples_.changes;
    List<double> residuals = changes;
    for (const Index t : selected_terms()) add_multiple(samples_.terms[t], -surrogate_.coefficients[t], residuals);
    surrogate_.intercept = regression_.mean(residuals);
    // Where nothing varied, or only samples without weight did, nothing has been explained and R squared stays 0.
    surrogate_.is_flat = std::adjacent_find(changes.begin(), changes.end(), std::not_equal_to()) == changes.end();
    if (const double squares = regression_.centre(changes); !surrogate_.is_flat && squares > 0) {
      surrogate_.r2 = 1 - regression_.centre(residuals) / squares;
    }
    // This is Kish's (sum of w)^2 / (sum of w^2).
    surrogate_.effective_samples = regression_.total_weight / regression_.mean(regression_.weights);
  }

  const Neighbourhood& samples_;
  FitSettings settings_;
  Regression regression_;
  List<Index> terms_per_player_;
  Surrogate surrogate_;
};

}  // namespace limpid::detail::lime

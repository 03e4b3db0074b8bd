#pragma once
#include <limpid/detail/games/probes.hpp>
#include <limpid/detail/math/statistics.hpp>
#include <optional>

// Solves a game that has looked additive so far, on a budget with no room for the table of screen.hpp.
//
// While the game stays additive, a sampler learns nothing from more coalitions, and it spends most of them near the
// ends, where a rule with negations does not hold. Probes meet such a rule two to four times as often. One that does is
// *traced*: each player is flipped in turn, and those that switch the surplus off are the rule's. That takes a
// coalition for each player however long the rule is, and the rule's values have a closed form.
namespace limpid::detail::games {

LIMPID_DEFERRED
class RuleSearch {
 public:
  /// Both must outlive it. If it gives up, it leaves at least half of the coalitions that it was given.
  RuleSearch(const SamplingJob& job, Steps<>& steps, Probes<>::Sizes sizes)
      : job_(job), steps_(steps), probes_(job, steps, sizes), empty_(probes_.at_end(0)), reserve_(job.left() / 2) {
    // A game that needs more rules is better sampled. Two batches and all the traces must leave the reserve for that.
    constexpr Index few_rules = 3;
    most_rules_ = std::min(few_rules, (reserve_ - 2 * probes_.next_batch()) / players());
  }

  /// A sampler needs two more coalitions per player for its errors, and they must fit into the reserve.
  [[nodiscard]] bool is_promising() {
    return steps_.movers() == 0 && most_rules_ > 0 && reserve_ >= 2 * players() && is_expected(probes_.at_end(1));
  }

  /// Returns the estimate of each output, or nothing if the game is not an additive one with a few rules on top.
  [[nodiscard]] std::optional<List<Estimate>> solve() {
    if (!is_promising()) return std::nullopt;
    do {
      const Index first = tests_.size();
      for (Observation& seen : probes_.observe(probes_.draw(std::min(probes_.next_batch(), job_.left())))) {
        tests_.push_back(std::move(seen));
      }
      if (first == 0 && are_effects_common()) return std::nullopt;
      for (Index test = first; test < tests_.size() && is_tracing_; ++test) {
        is_tracing_ = is_expected(tests_[test]) || trace(tests_[test]);
      }
      // What first shows later is rare. Too few coalitions would be left to sample it, so it widens the errors.
      if (!is_tracing_ && job_.left() >= reserve_) return std::nullopt;
    } while (job_.left() > 0 && !(job_.precision > 0 && steps_.may_stop(estimates(), job_.precision)));
    return estimates();
  }

 private:
  /// Adds `heights` to the outputs where all of `present` are in the coalition, and none of `absent`.
  struct Rule {
    List<Index> present{};
    List<Index> absent{};
    List<double> heights{};

    [[nodiscard]] bool holds(const Members& coalition) const {
      const auto is_in = [&](Index player) { return coalition[player] != 0; };
      return std::all_of(present.begin(), present.end(), is_in) && std::none_of(absent.begin(), absent.end(), is_in);
    }

    /// A present player gains the height in the orders where it is the last of them, and all absent ones come later.
    /// The first absent one loses it in the same orders.
    void add_values(Index output, List<double>& values) const {
      double total = heights[output];
      for (Index i = 1; i <= absent.size(); ++i) total *= math::ratio(i, present.size() + i);
      for (const Index player : present) values[player] += total / static_cast<double>(present.size());
      for (const Index player : absent) values[player] -= total / static_cast<double>(absent.size());
    }
  };

  [[nodiscard]] Index players() const { return job_.calls.players(); }

  /// Returns the observation with the known rules taken out of its surplus.
  [[nodiscard]] Observation without_rules(Observation seen) const {
    for (const Rule& rule : rules_) {
      if (!rule.holds(seen.coalition)) continue;
      for (Index output = 0; output < rule.heights.size(); ++output) seen.surplus[output] -= rule.heights[output];
    }
    return seen;
  }

  [[nodiscard]] bool is_expected(const Observation& seen) { return probes_.agree(without_rules(seen), empty_); }

  /// Returns whether so many of the first probes are unexpected that a sampler will meet the cause often enough.
  [[nodiscard]] bool are_effects_common() {
    constexpr Index common = 2;  // A rule of six players holds in this many of 16 probes about once in 40 times.
    return std::count_if(tests_.begin(), tests_.end(), [&](const Observation& test) { return !is_expected(test); }) >=
           common;
  }

  /// Adds the rule that holds in an unexpected probe. It returns false if the probe's neighbours show something else.
  [[nodiscard]] bool trace(const Observation& probe) {
    if (rules_.size() == most_rules_ || job_.left() < players()) return false;
    List<Members> neighbours(players(), probe.coalition);
    for (Index p = 0; p < players(); ++p) neighbours[p][p] ^= 1;
    const List<Observation> flipped = probes_.observe(neighbours);
    const Observation inside = without_rules(probe);
    Rule rule{.heights = inside.surplus};
    for (Index output = 0; output < rule.heights.size(); ++output) rule.heights[output] -= empty_.surplus[output];
    for (Index p = 0; p < players(); ++p) {
      if (is_expected(flipped[p])) {
        (probe.coalition[p] != 0 ? rule.present : rule.absent).push_back(p);
      } else if (!probes_.agree(without_rules(flipped[p]), inside)) {
        return false;
      }
    }
    // Such a rule would hold at an end, where none does.
    if (rule.present.empty() || rule.absent.empty()) return false;
    rules_.push_back(std::move(rule));
    return true;
  }

  /// Every probe tests every rule, also those that were found after it.
  [[nodiscard]] List<Estimate> estimates() const {
    List<double> missed(empty_.surplus.size(), 0.0);
    for (const Observation& test : tests_) {
      const List<double> surplus = without_rules(test).surplus;
      for (Index output = 0; output < missed.size(); ++output) {
        missed[output] += std::abs(surplus[output] - empty_.surplus[output]);
      }
    }
    List<Estimate> of_outputs(missed.size());
    for (Index output = 0; output < missed.size(); ++output) {
      of_outputs[output].values = DataView(steps_.own_steps()).column(output);
      const double error = error_after_tests(tests_.size(), steps_.height_beside_sum(output), missed[output]);
      of_outputs[output].errors.assign(players(), error);
      for (const Rule& rule : rules_) rule.add_values(output, of_outputs[output].values);
    }
    return of_outputs;
  }

  const SamplingJob& job_;
  Steps<>& steps_;
  Probes<> probes_;
  Observation empty_;
  Index reserve_;
  Index most_rules_ = 0;
  bool is_tracing_ = true;  // It ends with the first probe that no rule explains.
  List<Rule> rules_;
  List<Observation> tests_;
};

}  // namespace limpid::detail::games

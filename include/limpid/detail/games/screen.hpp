#pragma once
#include <limpid/detail/games/probes.hpp>
#include <optional>

// Solves a game in which few of many players interact, such as a rule, a linear model with a rule on top, or any model
// that ignores most of its columns. Sampling is at its worst there: it meets a rule only now and then, and blames
// whoever happens to be present. steps.hpp and probes.hpp define the words.
//
// Coalitions that agree on the movers share a *cell*, and if nobody else interacts, they share their surplus. Two
// probes that share a cell but not a surplus lead to one more mover, by bisecting the players in which they differ. In
// the end the cells are the table of a small game. A mover gets its exact value in that, and every player its own step.
namespace limpid::detail::games {

LIMPID_DEFERRED
class Screen {
 public:
  /// Both must outlive it. If it gives up, it leaves at least `reserve` coalitions of the budget.
  Screen(const SamplingJob& job, Steps<>& steps, Index reserve)
      : job_(job),
        steps_(steps),
        reserve_(reserve),
        probes_(job, steps, Probes<>::Sizes::mixed),
        is_mover_(job.calls.players(), 0),
        missed_(job.ends.cols(), 0.0) {
    // The table may take somewhat over half of what there is, since the probes fill many of its cells on their way.
    constexpr double table_share = 0.6;
    const double room = table_share * static_cast<double>(spare());
    while (most_movers_ < Steps<>::most_witnesses && static_cast<double>(Index{2} << most_movers_) <= room) {
      ++most_movers_;
    }
  }

  /// Every coalition of a search that gives up is lost to the sampler. So with no movers to go by, there must be room
  /// for the table of any rule of a usual length.
  [[nodiscard]] bool is_promising() const {
    constexpr Index usual_rule = 8;
    return steps_.movers() <= most_movers_ && (steps_.movers() > 0 || most_movers_ >= usual_rule);
  }

  /// Returns the estimate of each output, or nothing if too many players interact. Where the steps show that already,
  /// as they do for most models, it asks the game nothing.
  [[nodiscard]] std::optional<List<Estimate>> solve() {
    if (!is_promising() || !start()) return std::nullopt;
    const Index last_probe = spare() / 2;  // The other half is for bisections and the table, or for sampling.
    do {
      if (!search(std::min(probes_.next_batch(), last_probe - probes_.drawn()))) return std::nullopt;
      const bool is_done = probes_.drawn() == last_probe || is_precise();
      if (is_done && !fill_table()) return std::nullopt;
    } while (probes_.drawn() < last_probe && !is_precise());
    while (job_.left() > 0 && !is_precise()) run_probes(std::min(probes_.next_batch(), job_.left()));
    return estimates();
  }

 private:
  [[nodiscard]] Index players() const { return job_.calls.players(); }
  [[nodiscard]] Index spare() const { return job_.left() - reserve_; }

  /// Seats the known movers, and takes in the two ends and both sides of each witnessed step.
  [[nodiscard]] bool start() {
    for (const Witness& witness : steps_.witnesses()) add_mover(witness.player);
    for (const Index end : {0, 1}) pending_.push_back(probes_.at_end(end));
    // The ends go first, so that they stand for their cells and the values add up to them exactly.
    if (!settle()) return false;
    List<Members> sides;
    for (const Witness& witness : steps_.witnesses()) {
      for (Members coalition : {witness.first, witness.second}) {
        sides.push_back(coalition);
        coalition[witness.player] ^= 1;
        sides.push_back(coalition);
      }
    }
    // Witnesses often share a coalition, such as an end.
    std::sort(sides.begin(), sides.end());
    sides.erase(std::unique(sides.begin(), sides.end()), sides.end());
    for (Index side = sides.size() - 1; side >= 0; --side) sides.push_back(with_others_flipped(sides[side]));
    return queue(sides) && settle();
  }

  /// Returns the coalition of the same cell that differs in every player but the movers. If a rule holds in one of the
  /// two and has a player that is not a mover yet, it fails in the other.
  [[nodiscard]] Members with_others_flipped(Members coalition) const {
    for (Index p = 0; p < players(); ++p) coalition[p] = static_cast<char>(coalition[p] == is_mover_[p]);
    return coalition;
  }

  /// Asks the game about coalitions for `settle` to take in. Like the steps below, it returns false to give up.
  [[nodiscard]] bool queue(const List<Members>& coalitions) {
    if (coalitions.size() > spare()) return false;
    for (Observation& seen : probes_.observe(coalitions)) pending_.push_back(std::move(seen));
    return true;
  }

  [[nodiscard]] bool search(Index probes) {
    if (probes > spare()) return false;
    for (Observation& seen : probes_.observe(probes_.draw(probes))) {
      tests_ += cells_[cell_of(seen.coalition)].coalition.empty() ? 0 : 1;
      pending_.push_back(std::move(seen));
      if (!settle()) return false;
    }
    return true;
  }

  /// Puts the pending observations into their cells, and finds a mover for each that contradicts its cell.
  [[nodiscard]] bool settle() {
    while (!pending_.empty()) {
      Observation& cell = cells_[cell_of(pending_.back().coalition)];
      if (cell.coalition.empty()) {
        cell = std::move(pending_.back());
      } else if (!probes_.agree(cell, pending_.back())) {
        if (!find_mover(cell, pending_.back())) return false;
        continue;  // The observation stays, for the cell that it falls into now.
      }
      pending_.pop_back();
    }
    return true;
  }

  /// Walks from one coalition toward another of a different surplus, halving the distance until one player is left.
  [[nodiscard]] bool find_mover(Observation from, Observation to) {
    List<Index> differing;
    for (Index p = 0; p < players(); ++p) {
      if (from.coalition[p] != to.coalition[p]) differing.push_back(p);
    }
    // Only a model that answers at random gives one coalition two worths.
    if (differing.empty() || movers_.size() == most_movers_) return false;
    while (differing.size() > 1) {
      if (spare() < 1) return false;
      const auto middle = differing.begin() + differing.size() / 2;
      Members halfway = from.coalition;
      std::for_each(differing.begin(), middle, [&](Index p) { halfway[p] ^= 1; });
      Observation seen = probes_.observe({halfway})[0];
      if (probes_.agree(seen, from)) {
        from = std::move(seen);
        differing.erase(differing.begin(), middle);
      } else {
        to = std::move(seen);
        differing.erase(middle, differing.end());
      }
    }
    add_mover(differing[0]);
    if (!queue({with_others_flipped(from.coalition), with_others_flipped(to.coalition)})) return false;
    pending_.push_back(std::move(from));
    pending_.push_back(std::move(to));
    return true;
  }

  /// Splits every cell in two. Bit i of a cell's number says whether mover i is present.
  void add_mover(Index player) {
    const Index before = cells_.size();
    movers_.push_back(player);
    is_mover_[player] = 1;
    cells_.resize(2 * before);
    for (Index cell = 0; cell < before; ++cell) {
      const Members& coalition = cells_[cell].coalition;
      if (!coalition.empty() && coalition[player] != 0) std::swap(cells_[cell], cells_[before + cell]);
    }
  }

  [[nodiscard]] Index cell_of(const Members& coalition) const {
    Index cell = 0;
    for (Index i = 0; i < movers_.size(); ++i) cell |= Index{coalition[movers_[i]]} << i;
    return cell;
  }

  /// Asks about one coalition of each empty cell.
  [[nodiscard]] bool fill_table() {
    List<Members> wanted;
    for (Index cell = 0; cell < cells_.size(); ++cell) {
      if (!cells_[cell].coalition.empty()) continue;
      Members& coalition = wanted.emplace_back(players(), 0);
      for (Index i = 0; i < movers_.size(); ++i) coalition[movers_[i]] = static_cast<char>(cell >> i & 1);
    }
    return queue(wanted) && settle();
  }

  /// Tests the full table. There is no budget left to follow a contradiction up, so it widens the errors instead.
  void run_probes(Index probes) {
    for (const Observation& seen : probes_.observe(probes_.draw(probes))) {
      ++tests_;
      const Observation& expected = cells_[cell_of(seen.coalition)];
      if (probes_.agree(seen, expected)) continue;
      for (Index output = 0; output < missed_.size(); ++output) {
        missed_[output] += std::abs(seen.surplus[output] - expected.surplus[output]);
      }
    }
  }

  [[nodiscard]] double error(Index output) const {
    return movers_.size() == players() ? 0 : error_after_tests(tests_, steps_.height(output), missed_[output]);
  }

  [[nodiscard]] bool is_precise() const {
    List<Estimate> errors(missed_.size());
    for (Index output = 0; output < errors.size(); ++output) errors[output].errors = {error(output)};
    return steps_.may_stop(errors, job_.precision);
  }

  [[nodiscard]] List<Estimate> estimates() const {
    Matrix table(cells_.size(), missed_.size());
    for (Index cell = 0; cell < cells_.size(); ++cell) {
      assert(cells_[cell].surplus.size() == table.cols());
      std::copy_n(cells_[cell].surplus.begin(), table.cols(), table.data() + cell * table.cols());
    }
    const List<Estimate> of_movers = Enumeration<>(movers_.size(), std::move(table)).values();
    List<Estimate> of_all(of_movers.size());
    for (Index output = 0; output < of_all.size(); ++output) {
      of_all[output].values = DataView(steps_.own_steps()).column(output);
      of_all[output].errors.assign(players(), error(output));
      for (Index i = 0; i < movers_.size(); ++i) of_all[output].values[movers_[i]] += of_movers[output].values[i];
    }
    return of_all;
  }

  const SamplingJob& job_;
  Steps<>& steps_;
  Index reserve_;
  Index most_movers_ = 0;
  Probes<> probes_;
  List<Index> movers_;
  List<char> is_mover_;
  List<Observation> cells_ = List<Observation>(1);  // Each holds the first coalition that fell into it, if any.
  List<Observation> pending_;
  Index tests_ = 0;      // This counts the probes that had a surplus to be compared with.
  List<double> missed_;  // For each output, the summed sizes of the contradictions that `check` met.
};

}  // namespace limpid::detail::games

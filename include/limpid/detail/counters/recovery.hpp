#pragma once
#include <algorithm>
#include <functional>
#include <limpid/detail/counters/key_index.hpp>
#include <limpid/detail/counters/key_solvers.hpp>
#include <map>
#include <optional>
#include <tuple>

namespace limpid::detail::counters {

/// Finds, for each column, every hash that went into a key of some table. A row holds codes, so a label can matter to
/// the model only if its hash has one. A hash too many does no harm, since no key has it.
///
/// Every key is taken apart, for even a column with a table of its own can have further labels in a combination:
/// CatBoost may prune its tables, or merge those of several models. The ways to do so, from the cheapest, are:
///
///  1. CatBoost makes a combination by adding one column to a projection that the same tree has used. So the other
///     elements are nearly always those of a key of a smaller table, and the key is solved for the added hash.
///  2. Otherwise the other elements are tried in all combinations of the hashes that are known by then.
///  3. The same is done with two hashes left open. This comes last, since it also finds many that no label has.
LIMPID_DEFERRED
class HashRecovery {
 public:
  /// How many projections needed each way. A projection without a smaller one to build on counts under the first.
  struct Tally {
    Index from_tables = 0;
    Index from_products = 0;
    Index from_pairs = 0;
  };

  /// The tables must outlive it. `tested` are the hashes that splits name.
  HashRecovery(const List<Table>& tables, const List<LabelTest>& tested) {
    for (const LabelTest& test : tested) learn(test.column, test.hash);
    List<Task*> order = gather(tables);
    for (Task* const task : order) {
      solve_from_tables(*task);
      tally_.from_tables += static_cast<Index>(task->open.empty());
    }
    // What one projection reveals may open another, so the costly way is taken for only one at a time.
    const auto is_done = [](const Task* task) { return task->open.empty(); };
    std::erase_if(order, is_done);
    while (!order.empty() && steps_left_ > 0) {
      const Index known_before = known_count_;
      for (Task* const task : order) solve_from_products(*task);
      tally_.from_products += static_cast<Index>(std::erase_if(order, is_done));
      for (Index i = 0; i < order.size() && known_count_ == known_before; ++i) solve_pairs(*order[i]);
      tally_.from_pairs += static_cast<Index>(std::erase_if(order, is_done));
      if (known_count_ == known_before) break;
    }
    for (const Task* const task : order) unsolved_.push_back(*task->projection);
  }

  /// Returns the hashes that were found for a column, in no order.
  [[nodiscard]] List<Hash> hashes(std::int32_t column) const {
    const auto found = known_.find(column);
    return found != known_.end() ? found->second.hashes : List<Hash>();
  }

  /// Returns the projections with a key that could not be taken apart.
  [[nodiscard]] const List<Projection>& unsolved() const { return unsolved_; }

  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  /// At most this many combinations are tried for one projection. One key in a thousand then has a false solution.
  static constexpr Index max_product = Index{1} << 22;
  /// Solving for pairs may add about this many false hashes for one projection.
  static constexpr Index max_false_pairs = Index{1} << 17;
  /// The whole search may take this many steps, and more for each projection and key, so that it ends soon on any file.
  static constexpr Index base_steps = Index{1} << 25;
  static constexpr Index steps_per_projection = Index{1} << 16;  // The tests of a deep tree have this many answers.
  static constexpr Index steps_per_key = 64;

  struct Known {
    List<Hash> hashes;
    KeyIndex<> index;
  };

  /// Values of a projection's elements. Each tuple has a hash for each column, and a *tail*: what the tests add to the
  /// key. The tests come last, so a tail is the same in every projection with those tests.
  struct Tuples {
    List<Hash> hashes;
    List<Key> tails;
  };

  struct Task {
    const Projection* projection = nullptr;
    List<Key> open;  ///< The keys that have not been taken apart.
    Tuples solved;
  };

  /// A way to take a key apart: one of the given tuples, and the hashes at the positions that those leave open.
  struct Solution {
    Index tuple = 0;
    Hash first = 0;
    Hash second = 0;
  };

  /// The positions among a projection's columns that are solved for. The second may be `none`.
  struct Unknowns {
    static constexpr Index none = -1;
    Index first = 0;
    Index second = none;

    [[nodiscard]] bool has(Index position) const { return position == first || position == second; }
  };

  [[nodiscard]] static Index width_of(const Task& task) { return std::ssize(task.projection->columns); }
  [[nodiscard]] static std::int32_t column_at(const Task& task, Index position) {
    return *(task.projection->columns.begin() + position);
  }

  /// Returns a task for each projection, the narrow ones first and among them those with few keys, which have the
  /// fewest false solutions.
  [[nodiscard]] List<Task*> gather(const List<Table>& tables) {
    List<Task*> order;
    for (const Table& table : tables) {
      const auto [entry, is_new] = tasks_.try_emplace(table.projection);
      Task& task = entry->second;
      task.projection = &entry->first;
      if (is_new) order.push_back(&task);
      if (task.open != table.keys) task.open.insert(task.open.end(), table.keys.begin(), table.keys.end());
      for (const LabelTest& test : table.projection.label_tests) learn(test.column, test.hash);
      steps_left_ += steps_per_projection + steps_per_key * table.keys.size();
    }
    const auto rank_of = [](const Task& task) {
      return std::tuple<Index, Index, const Projection&>(width_of(task), task.open.size(), *task.projection);
    };
    std::sort(order.begin(), order.end(), [&](const Task* a, const Task* b) { return rank_of(*a) < rank_of(*b); });
    return order;
  }

  void learn(std::int32_t column, Hash hash) {
    Known& known = known_[column];
    if (known.index.add(widened(hash)) <= known.hashes.size()) return;
    known.hashes.push_back(hash);
    ++known_count_;
  }

  void solve_from_tables(Task& task) {
    if (width_of(task) == 1) return solve_from_products(task);
    for (Index position = 0; position < width_of(task) && !task.open.empty(); ++position) {
      Projection smaller = *task.projection;
      smaller.columns.erase(smaller.columns.begin() + position);
      if (const auto found = tasks_.find(smaller); found != tasks_.end()) {
        solve_single(task, found->second.solved, position);
      }
    }
  }

  void solve_from_products(Task& task) {
    for (Index position = 0; position < width_of(task) && !task.open.empty(); ++position) {
      if (const auto others = product(task, {.first = position}, max_product)) solve_single(task, *others, position);
    }
  }

  /// Leaves open the two columns of which the fewest hashes are known first, and stops once something is found.
  void solve_pairs(Task& task) {
    if (width_of(task) < 2 || task.open.empty()) return;
    const Index least = least_known(task, Unknowns::none);
    const Index next = least_known(task, least);
    const Unknowns unknowns{.first = std::min(least, next), .second = std::max(least, next)};
    const auto others = product(task, unknowns, std::max<Index>(1, max_false_pairs / task.open.size()));
    if (!others) return;
    const Index elements = task.projection->elements();
    const PairSolver<> solver(weight_of(unknowns.first, elements), weight_of(unknowns.second, elements));
    const List<Key> parts = parts_of(task, *others, unknowns);
    // With a third column, any key has false solutions, and so its hashes must be complete for them to prove anything.
    if (!others_are_complete(task, unknowns)) return;
    solve_keys(task, *others, unknowns, [&](Key key, List<Solution>& solutions) {
      for (Index i = 0; i < parts.size(); ++i) {
        steps_left_ -= 1 + solver.solve(key - parts[i], [&](Hash x, Hash y) { solutions.push_back({i, x, y}); });
      }
    });
  }

  /// Returns the first position, other than `taken`, of which the fewest hashes are known.
  [[nodiscard]] Index least_known(const Task& task, Index taken) {
    const auto count_at = [&](Index position) { return known_[column_at(task, position)].hashes.size(); };
    Index least = taken == 0 ? 1 : 0;
    for (Index position = least + 1; position < width_of(task); ++position) {
      if (position != taken && count_at(position) < count_at(least)) least = position;
    }
    return least;
  }

  /// Returns whether each of the other columns has a table of its own, and no combination has added to its hashes.
  [[nodiscard]] bool others_are_complete(const Task& task, Unknowns unknowns) {
    for (Index position = 0; position < width_of(task); ++position) {
      if (unknowns.has(position)) continue;
      Projection alone;
      alone.columns = {column_at(task, position)};
      const auto found = tasks_.find(alone);
      if (found == tasks_.end() || found->second.solved.hashes.size() < known_[alone.columns[0]].hashes.size()) {
        return false;
      }
    }
    return true;
  }

  /// Returns all combinations of the tests' answers and the known hashes of the other columns, unless they are too
  /// many.
  [[nodiscard]] std::optional<Tuples> product(const Task& task, Unknowns unknowns, Index most) {
    const Index tests = task.projection->tests();
    List<const List<Hash>*> factors;
    Index count = Index{1} << tests;
    for (Index position = 0; position < width_of(task) && count <= most; ++position) {
      if (unknowns.has(position)) continue;
      factors.push_back(&known_[column_at(task, position)].hashes);
      count *= factors.back()->size();
    }
    --steps_left_;
    if (count == 0 || count > most || count * width_of(task) > steps_left_) return std::nullopt;

    List<Key> tails{0};
    for (Index test = 0; test < tests; ++test) {
      const Key weight = weight_of(test, tests);
      for (Index i = 0; i < Index{1} << test; ++i) tails.push_back(tails[i] + weight);
    }
    Tuples tuples;
    for (Index i = 0; i < count; ++i) {
      tuples.tails.push_back(tails[i % tails.size()]);
      Index digits = i / tails.size();
      for (const List<Hash>* const factor : factors) {
        tuples.hashes.push_back((*factor)[digits % factor->size()]);
        digits /= factor->size();
      }
    }
    return tuples;
  }

  /// Returns what each tuple of the other elements adds to a key.
  [[nodiscard]] List<Key> parts_of(const Task& task, const Tuples& others, Unknowns unknowns) {
    List<Key> weights;
    for (Index position = 0; position < width_of(task); ++position) {
      if (!unknowns.has(position)) weights.push_back(weight_of(position, task.projection->elements()));
    }
    List<Key> parts = others.tails;
    const Hash* hash = others.hashes.data();
    for (Key& part : parts) {
      for (const Key weight : weights) part += weight * widened(*hash++);
    }
    steps_left_ -= parts.size() * width_of(task);
    return parts;
  }

  void solve_single(Task& task, const Tuples& others, Index position) {
    if (steps_left_ <= 0) return;
    const Unknowns unknowns{.first = position};
    const SingleSolver<> solver(parts_of(task, others, unknowns), weight_of(position, task.projection->elements()));
    solve_keys(task, others, unknowns, [&](Key key, List<Solution>& solutions) {
      steps_left_ -= 1 + solver.solve(key, [&](Index i, Hash hash) { solutions.push_back({i, hash}); });
    });
  }

  /// Records the solutions that `solve` finds for each open key. One that needs no new hash rules out those that do.
  void solve_keys(Task& task, const Tuples& others, Unknowns unknowns,
                  const std::function<void(Key, List<Solution>&)>& solve) {
    const bool has_second = unknowns.second != Unknowns::none;
    const KeyIndex<>& first = known_[column_at(task, unknowns.first)].index;
    const KeyIndex<>& second = has_second ? known_[column_at(task, unknowns.second)].index : first;
    const auto is_new = [&](const Solution& solution) {
      return first.find(widened(solution.first)) == 0 || (has_second && second.find(widened(solution.second)) == 0);
    };
    List<Key> still_open;
    List<Solution> solutions;
    for (const Key key : task.open) {
      solutions.clear();
      if (steps_left_ > 0) solve(key, solutions);
      if (solutions.empty()) still_open.push_back(key);
      const bool needs_new = std::all_of(solutions.begin(), solutions.end(), is_new);
      for (const Solution& solution : solutions) {
        if (needs_new || !is_new(solution)) record(task, others, unknowns, solution);
        if (needs_new) learn(column_at(task, unknowns.first), solution.first);
        if (needs_new && has_second) learn(column_at(task, unknowns.second), solution.second);
      }
    }
    task.open = std::move(still_open);
  }

  static void record(Task& task, const Tuples& others, Unknowns unknowns, const Solution& solution) {
    const Index other_columns = width_of(task) - (unknowns.second == Unknowns::none ? 1 : 2);
    const Hash* other = others.hashes.data() + solution.tuple * other_columns;
    for (Index position = 0; position < width_of(task); ++position) {
      const Hash solved = position == unknowns.first ? solution.first : solution.second;
      task.solved.hashes.push_back(unknowns.has(position) ? solved : *other++);
    }
    task.solved.tails.push_back(others.tails[solution.tuple]);
  }

  std::map<Projection, Task> tasks_;
  std::map<std::int32_t, Known> known_;  // This is by column.
  Index known_count_ = 0;
  Index steps_left_ = base_steps;
  List<Projection> unsolved_;
  Tally tally_;
};

}  // namespace limpid::detail::counters

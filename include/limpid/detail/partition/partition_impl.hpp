#pragma once
#include <limpid/detail/games/explain_rows.hpp>
#include <limpid/detail/games/game_options.hpp>
#include <limpid/detail/partition/clustering.hpp>
#include <limpid/detail/partition/enumeration.hpp>
#include <limpid/detail/partition/refinement.hpp>
#include <limpid/shap/partition.hpp>

namespace limpid {
namespace detail::partition {

inline constexpr const char* function_name = "partition_shap";

/// Returns the output that steers the budget.
LIMPID_DEFERRED
[[nodiscard]] Index steering_output(const Matrix& ends, std::optional<Index> asked) {
  if (asked) return checked_index(function_name, "output", *asked, ends.cols());
  List<double> rises;
  for (Index output = 0; output < ends.cols(); ++output) rises.push_back(ends(1, output) - ends(0, output));
  const Index highest = largest(rises, 1)[0];
  return rises[highest] > 0 ? highest : largest_by_size(rises, 1)[0];
}

/// Explains the games of one call, which all have the same players.
LIMPID_DEFERRED
class Solver {
 public:
  /// `leaves` is from `players_of_leaves`. No game has an active player outside `may_be_active`, so those players alone
  /// decide whether the result is called exact, and it has the same form for every row.
  Solver(const Hierarchy& hierarchy, List<Index> leaves, const List<Index>& may_be_active,
         const PartitionShapOptions& options)
      : hierarchy_(hierarchy), leaves_(std::move(leaves)), options_(options) {
    constexpr Index default_budget = 2048;
    if (options.coalitions != 0) require_at_least(function_name, "coalitions", options.coalitions, 2);
    if (options.output) require_at_least(function_name, "output", *options.output, 0);
    budget_ = options.coalitions != 0 ? options.coalitions : default_budget;
    const double cost = exact_cost(tree_of(may_be_active, LargeGroups::whole));
    is_exact_ = cost <= static_cast<double>(budget_);
    settings_ = {{"coalitions", budget_}, {"exact", is_exact_ ? "yes" : "no"}};
    if (std::isfinite(cost)) settings_.emplace_back("coalitions for exact values", cost);
    if (options.output) settings_.emplace_back("steered by output", *options.output);
  }

  games::Explanation operator()(const Game& game, const Execution& execution) const {
    games::CoalitionCalls calls(function_name, game, options_.scale);
    Tree tree = tree_of(calls.active(), LargeGroups::whole);
    const bool is_enumerated = exact_cost(tree) <= static_cast<double>(budget_);
    if (!is_enumerated) tree = tree_of(calls.active(), LargeGroups::halved);
    Ledger<> ledger(tree, calls, execution);
    const Index output = steering_output(ledger.ends(), options_.output);
    if (!is_enumerated) refine(ledger, budget_, output, execution);
    const List<games::Estimate> estimates =
        is_enumerated ? Enumeration<>(ledger, execution).values() : refined_values(ledger);
    if (execution.progress) execution.progress(1);

    ShapValues shap = games::game_result(calls, ledger.ends(), estimates, calls.about("Partition SHAP", settings_));
    if (!is_exact_) shap.standard_errors = games::row_of_all_players(calls, estimates, &games::Estimate::errors);
    return {.shap = std::move(shap)};
  }

 private:
  /// `active` holds players' positions in rising order.
  [[nodiscard]] Tree tree_of(const List<Index>& active, LargeGroups large) const {
    List<Index> numbers;
    for (const Index position : leaves_) {
      const auto found = std::lower_bound(active.begin(), active.end(), position);
      numbers.push_back(found != active.end() && *found == position ? found - active.begin() : -1);
    }
    return make_tree(hierarchy_, std::move(numbers), active.size(), large);
  }

  const Hierarchy& hierarchy_;
  List<Index> leaves_;
  const PartitionShapOptions& options_;
  Index budget_ = 0;
  bool is_exact_ = false;
  List<Setting> settings_;
};

/// Returns the hierarchy of the rows that the masker uses, with their weights.
LIMPID_DEFERRED
[[nodiscard]] Hierarchy hierarchy_of_background(const games::TableMasker<>& masker, const ModelRef& model,
                                                const Execution& execution) {
  constexpr Index fewest_rows = 3;  // Two rows make every correlation 0, 1 or -1.
  if (masker.players() <= 2) {      // There is only one hierarchy.
    std::vector<Hierarchy::Branch> all;
    for (const Group& player : masker.player_list()) all.emplace_back(player.features[0]);
    return Hierarchy::nested(all);
  }
  const games::BackgroundRows used = games::own_copy(masker.background());
  if (used.rows.size() < fewest_rows) {
    fail(function_name, "the background needs ", fewest_rows, " rows to show which features belong together, but has ",
         used.rows.size(), "; give `hierarchy`, such as correlation_hierarchy(correlations(data))");
  }
  return clustered(correlations(used.table, {.kind = Correlation::spearman,
                                             .schema = masker.player_list().schema(),
                                             .weights = used.shares,
                                             .missing_value = model.description().missing_value,
                                             .execution = without_progress(execution)}));
}

LIMPID_ENTRY
ShapValues explain(const ModelRef& model, const DataView& data, const DataView& background,
                   const PartitionShapOptions& options) {
  const auto masker = games::make_masker(function_name, model, background, options);
  const Hierarchy hierarchy =
      options.hierarchy.empty() ? hierarchy_of_background(*masker, model, options.execution) : options.hierarchy;
  const Players& players = masker->player_list();
  const Players all = Players::grouped(players.schema(), masker->features());
  const Solver<> solver(hierarchy, players_of_leaves(function_name, hierarchy, players, all, masker->features()),
                        first_indices(players.size()), options);
  return games::explain_rows(masker, data, std::cref(solver), options.execution).shap;
}

}  // namespace detail::partition

LIMPID_ENTRY
ShapValues partition_shap(const Game& game, const PartitionShapOptions& options) {
  namespace engine = detail::partition;
  const char* const function = engine::function_name;
  const Hierarchy& hierarchy = options.hierarchy.empty() ? game.hierarchy : options.hierarchy;
  if (hierarchy.empty()) {
    detail::fail(function, "the game has no hierarchy; give `hierarchy`, such as Hierarchy::balanced(",
                 game.players.size(), ") where neighbours belong together, or correlation_hierarchy for a table");
  }
  const Game played = detail::games::with_options(function, game, options.masking, options.schema);
  const engine::Solver<> solver(
      hierarchy, engine::players_of_leaves(function, hierarchy, played.players, game.players, game.features),
      detail::games::active_players(function, played), options);
  return solver(played, options.execution).shap;
}

LIMPID_ENTRY
Hierarchy correlation_hierarchy(const Correlations& found) { return detail::partition::clustered(found); }

}  // namespace limpid

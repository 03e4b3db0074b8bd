#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/detail/tree_shap/joined_pairs.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/shap/tree_shap.hpp>

// Checks the caller's arguments, hands the rows to the engine, and labels the results. overview.hpp is the guide.
namespace limpid {
namespace detail::tree_shap {

/// Returns the model's trees, or says why `path` does not apply to them and what does.
LIMPID_DEFERRED
[[nodiscard]] const TreeEnsemble& require_trees(trees::FastPath path, const ModelDescription& model) {
  if (const char* const obstacle = trees::obstacle_to(trees::FastPath::terms, model)) {
    fail("TreeShap", obstacle, ", so TreeSHAP cannot explain it; use kernel_shap, or exact_shap for few features");
  }
  if (const char* const obstacle = trees::obstacle_to(path, model)) {
    fail("TreeShap", obstacle, ", which path-dependent values need; pass a background");
  }
  return *model.trees.get();
}

/// Returns the part of the game that does not depend on what stands in for an absent feature.
LIMPID_DEFERRED
[[nodiscard]] TreeGame start_game(trees::FastPath path, const ModelDescription& model, const TreeShapOptions& options) {
  const char* const function = "TreeShap";
  const TreeEnsemble& trees = require_trees(path, model);
  if (options.scale == Scale::logit) fail(function, "the scale must be Scale::margin or Scale::prediction");
  const bool is_rescaled = options.scale == Scale::prediction && !trees.link().is_identity();
  const bool can_rescale = has_mean_slope(trees.link()) && options.attribution == Attribution::shapley;
  if (is_rescaled && !can_rescale) {
    fail(function,
         "Scale::prediction needs Shapley values and a link that is smooth and keeps the outputs in place; use "
         "Scale::margin, or kernel_shap");
  }
  if (is_rescaled && trees.parts().offset == Offset::last_column) {
    fail(function, "Scale::prediction does not apply to a model with an offset; use Scale::margin, or shap_values");
  }
  require_schema_fits(function, options.schema, trees.features());
  return {.model = trees,
          .players = Players::grouped(options.schema.empty() ? model.schema : options.schema, trees.features()),
          .attribution = options.attribution,
          .is_rescaled = is_rescaled};
}

/// Fills in all of a result but its values.
LIMPID_DEFERRED
void describe_results(ShapValues& shap, const TreeGame& game, const ModelDescription& model) {
  shap.base_values = game.base_margins;
  shap.players = game.players;
  About& about = shap.about;
  about = call::about_model(model);
  // Unlike `link()`, the parts keep the link in a model that `margin()` has returned.
  const Link& link = game.model.parts().link;
  const bool states_margin_unit = model.scale == Scale::margin && model.unit != OutputUnit::unknown;
  if (game.is_rescaled) {
    link.apply(shap.base_values.data(), shap.outputs());
  } else if (!link.is_identity() && !states_margin_unit) {
    about.scale = Scale::margin;
    about.meaning = trees::margin_meaning(link, about.meaning);
  }
  about.method = game.attribution == Attribution::banzhaf ? "Tree Banzhaf" : "TreeSHAP";
  const auto record = [&](const Setting& setting) { about.settings.push_back(setting); };
  record({"game", game.is_interventional() ? "interventional" : "path-dependent"});
  if (game.is_interventional()) record({"background rows", game.background_rows()});
  if (game.is_rescaled) record({"link", "mean slope"});
}

/// Puts the values of `data` into `shap`. A single row takes the path of `explain_row`, so that the two agree exactly.
LIMPID_DEFERRED
void explain_into(ShapValues& shap, const Engine<>& engine, const DataView& data, const Execution& execution) {
  shap.values.resize(data.rows(), shap.outputs() * shap.features());
  double* const values = shap.values.data();
  if (data.rows() == 1) {
    parallel_for(1, execution, [&](Index /*task*/, Index /*worker*/) { engine.explain_row(data, values); });
  } else {
    engine.explain(data, values, execution, batch_of(data.rows()));
  }
}

}  // namespace detail::tree_shap

LIMPID_ENTRY
void TreeShap::use_covers(const ModelDescription& model, const TreeShapOptions& options) {
  using namespace detail::tree_shap;
  TreeGame game = start_game(detail::trees::FastPath::covers, model, options);
  detail::refuse_option("TreeShap", !options.weights.empty(), "weights", "without a background");
  game.set_base_from_covers();
  describe_results(empty_, game, model);
  inside_ = std::make_shared<Engine<>>(std::move(game), path_dependent_kernels</*WithPairs=*/false>());
}

LIMPID_ENTRY
void TreeShap::keep_and_use_covers(const ModelRef& model, const TreeShapOptions& options) {
  use_covers(model.description(), options);
  require_agreement_ = [model](const char* function, const DataView& rows) {
    detail::call::require_trees_agree(function, detail::Access::inside(model), rows);
  };
}

LIMPID_ENTRY
void TreeShap::use_background(const ModelRef& model, const DataView& background, const TreeShapOptions& options) {
  using namespace detail::tree_shap;
  const char* const function = "TreeShap";
  TreeGame game = start_game(detail::trees::FastPath::terms, model.description(), options);
  detail::require_columns(function, "background", background, game.model.features());
  detail::games::BackgroundRows used =
      detail::games::choose_background(function, background, {.weights = options.weights}, /*seed=*/0);
  if (used.rows.size() < background.rows()) used = detail::games::own_copy(used);  // This drops the rows of weight 0.
  detail::call::require_trees_agree(function, detail::Access::inside(model), used.table);
  game.set_background(used.table, std::move(used.shares));
  describe_results(empty_, game, model.description());
  inside_ = std::make_shared<Engine<>>(std::move(game), interventional_kernels</*WithPairs=*/false>());
}

LIMPID_ENTRY
void TreeShap::require_fit(const char* function, const DataView& data) const {
  detail::require_columns(function, "data", data, inside_->game().model.features());
  if (require_agreement_) require_agreement_(function, data);
}

LIMPID_ENTRY
ShapValues TreeShap::explain(DataView data, const ExplainOptions& options) const {
  require_fit("TreeShap", data);
  ShapValues shap = empty_;
  detail::tree_shap::explain_into(shap, *inside_, data, options.execution);
  return shap;
}

LIMPID_ENTRY
void TreeShap::explain_blocks(DataView data, const std::function<void(Index, const ShapValues&)>& receive,
                              const ExplainOptions& options) const {
  constexpr Index block_values = Index{1} << 22;  // A block's result takes about 32 MB,
  constexpr Index fewest_rows = 256;              // but has enough rows to repay its tables,
  constexpr Index most_rows = Index{1} << 16;     // and not so many that the receiver waits long.
  require_fit("TreeShap", data);
  const Index block_rows = std::clamp(block_values / (outputs() * players()), fewest_rows, most_rows);
  const Index blocks = detail::ceil_div(data.rows(), block_rows);
  ShapValues shap = empty_;
  for (Index block = 0; block < blocks; ++block) {
    const Index first = block * block_rows;
    const DataView rows = data.slice(first, std::min(block_rows, data.rows() - first));
    detail::tree_shap::explain_into(shap, *inside_, rows, detail::nth_stage(options.execution, block, blocks));
    receive(first, shap);
  }
}

LIMPID_ENTRY
void TreeShap::explain_row(DataView row, std::span<double> out) const {
  const char* const function = "TreeShap::explain_row";
  detail::require_single_row(function, row, inside_->game().model.features());
  if (std::ssize(out) != outputs() * players()) {
    detail::fail(function, "it needs room for ", outputs() * players(), " values, not ", out.size());
  }
  require_fit(function, row);
  inside_->explain_row(row, out.data());
}

LIMPID_ENTRY
ShapInteractions TreeShap::interactions(DataView data, const InteractionOptions& options) const {
  using namespace detail::tree_shap;
  const char* const function = "TreeShap::interactions";
  if (inside_->game().is_rescaled) detail::fail(function, "interactions exist on the margin only; use Scale::margin");
  List<FeaturePair> positions;
  for (const PairKey& pair : options.pairs) {
    positions.push_back({empty_.players.position(pair.first), empty_.players.position(pair.second)});
  }
  PairIndex pairs = positions.empty() ? index_of_all_pairs(function, inside_->game())
                                      : PairIndex(function, players(), std::move(positions));
  ShapInteractions result{.shap = empty_, .pairs = std::move(pairs)};
  require_fit(function, data);
  result.shap.values.resize(data.rows(), outputs() * players());
  result.pair_values.resize(data.rows(), outputs() * result.pairs.size());
  const ResultRows rows{.values = result.shap.values.data(), .pair_values = result.pair_values.data()};
  inside_->explain_with_pairs(data, result.pairs, rows, options.execution, batch_of(data.rows()));
  return result;
}

}  // namespace limpid

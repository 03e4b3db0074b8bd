#pragma once
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/games/background_rows.hpp>
#include <limpid/detail/pages.hpp>
#include <limpid/detail/tree_shap/encoding.hpp>
#include <limpid/detail/tree_shap/engine.hpp>
#include <limpid/detail/tree_shap/joined_pairs.hpp>
#include <limpid/detail/tree_shap/strata_engine.hpp>
#include <limpid/detail/trees/fast_paths.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/models/margin.hpp>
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
  return *trees::trees_for(path, model);
}

/// Returns the model's margin if that is asked for and only it has trees, and otherwise the model itself.
LIMPID_DEFERRED
[[nodiscard]] ModelRef with_trees(const ModelRef& model, Scale scale) {
  const ModelDescription& facts = model.description();
  if (trees::any_trees_of(facts) != nullptr || !facts.margin) return model;
  if (trees::any_trees_of(facts.margin->description()) == nullptr) return model;
  if (scale != Scale::margin) {
    fail("TreeShap", "only the model's margin is a sum of trees; use Scale::margin, or shap_values with a background");
  }
  return trees::margin_model("TreeShap", model);
}

/// Returns how many columns the model takes, which behind an encoding its trees do not tell.
LIMPID_DEFERRED
[[nodiscard]] Index features_of(const ModelDescription& model, const Schema& schema, Index background_columns) {
  for (const Index stated : {model.features, model.schema.size(), schema.size(), background_columns}) {
    if (stated > 0) return stated;
  }
  fail("TreeShap",
       "the model does not say how many columns it takes; state `features` or a `schema` in its description");
}

/// A game as the engine gets it, and as the caller sees it.
struct Setup {
  TreeGame game;
  Index features;
  Players players;
  std::shared_ptr<const Encoding<>> encoding{};
};

/// Returns the part of the game that does not depend on what stands in for an absent feature.
LIMPID_DEFERRED
[[nodiscard]] Setup start_game(trees::FastPath path, const ModelDescription& model, const TreeShapOptions& options,
                               Index background_columns) {
  const char* const function = "TreeShap";
  const TreeEnsemble& trees = require_trees(path, model);
  if (options.scale != Scale::margin && options.scale != Scale::prediction)
    fail(function, "the scale must be Scale::margin or Scale::prediction");
  const bool is_rescaled = options.scale == Scale::prediction && !trees.link().is_identity();
  if (is_rescaled && !(is_continuous(trees.link()) && options.attribution == Attribution::shapley)) {
    fail(function,
         "Scale::prediction needs Shapley values and a link that is smooth; use Scale::margin, or kernel_shap");
  }
  if (is_rescaled && path == trees::FastPath::covers && !has_mean_slope(trees.link())) {
    fail(function,
         "without a background, Scale::prediction needs a link that is smooth and keeps the outputs in place; use "
         "Scale::margin, or pass a background");
  }
  if (is_rescaled && trees.parts().offset == Offset::last_column) {
    fail(function, "Scale::prediction does not apply to a model with an offset; use Scale::margin, or shap_values");
  }
  const Index features = features_of(model, options.schema, background_columns);
  require_schema_fits(function, options.schema, features);
  const Players players = Players::grouped(options.schema.empty() ? model.schema : options.schema, features);
  const TreeGame game{
      .model = trees, .players = players, .attribution = options.attribution, .is_rescaled = is_rescaled};
  Setup setup{.game = game, .features = features, .players = players};
  if (trees::encoding_of(model) == nullptr) return setup;

  setup.encoding = std::make_shared<const Encoding<>>(model.encoded, players, features);
  setup.game.players = setup.encoding->teams();
  if (options.attribution == Attribution::banzhaf && setup.encoding->shares_credit()) {
    fail(function,
         "the trees split on combinations of columns, whose Banzhaf values cannot be divided among those; use "
         "Attribution::shapley, or make each combination's columns a group of the schema");
  }
  return setup;
}

/// Fills in all of a result but its values.
LIMPID_DEFERRED
void describe_results(ShapValues& shap, const Setup& setup, const ModelDescription& model) {
  const TreeGame& game = setup.game;
  shap.base_values = game.base_margins;
  shap.players = setup.players;
  About& about = shap.about;
  about = call::about_model(model);
  // Unlike `link()`, the parts keep the link in a model that `margin()` has returned.
  const Link& link = game.model.parts().link;
  const bool states_margin_unit = model.scale == Scale::margin && model.unit != OutputUnit::unknown;
  if (game.strata) {
    shap.base_values = mean_predictions(*game.strata);
  } else if (game.is_rescaled) {
    link.apply(shap.base_values.data(), shap.outputs());
  } else if (!link.is_identity() && !states_margin_unit) {
    about.scale = Scale::margin;
    about.meaning = trees::margin_meaning(link, about.meaning);
  }
  about.method = game.attribution == Attribution::banzhaf ? "Tree Banzhaf" : "TreeSHAP";
  const auto record = [&](const Setting& setting) { about.settings.push_back(setting); };
  record({"game", game.is_interventional() ? "interventional" : "path-dependent"});
  if (game.is_interventional()) record({"background rows", game.background_rows()});
  if (game.strata) {
    record_strata(about, game.strata->size());
  } else if (game.is_rescaled) {
    if (!outputs::is_affine(link))
      record({"values", "the margin's in proportion, and do not start from the mean prediction"});
    record({"link", "mean slope"});
  }
  if (const char* const rule = setup.encoding ? setup.encoding->credit_rule() : nullptr) record({"credit", rule});
}

LIMPID_DEFERRED
void explain_one(const Engine<>& engine, const Encoding<>* encoding, const DataView& row, double* values) {
  if (encoding != nullptr) return encoding->explain_row(engine, row, values);
  engine.explain_row(row, values);
}

/// Puts the values of `data` into `shap`. If other calls may follow, a single row takes the path of `explain_row`, so
/// that the two agree exactly.
LIMPID_DEFERRED
void explain_into(ShapValues& shap, const Engine<>& engine, const Encoding<>* encoding, const DataView& data,
                  const ExplainOptions& options) {
  const Execution& execution = options.execution;
  shap.values.resize(data.rows(), shap.outputs() * shap.features());
  double* const values = shap.values.data();
  prefer_huge_pages(values, shap.values.size());
  if (data.rows() == 1 && !options.is_only_call) {
    parallel_for(1, execution, [&](Index /*task*/, Index /*worker*/) { explain_one(engine, encoding, data, values); });
  } else if (encoding != nullptr) {
    encoding->explain(engine, data, values, options);
  } else {
    engine.explain(data, values, execution, engine.workload_for(data.rows(), options.is_only_call));
  }
}

}  // namespace detail::tree_shap

LIMPID_ENTRY
void TreeShap::use_covers(const ModelDescription& model, const TreeShapOptions& options) {
  using namespace detail::tree_shap;
  Setup setup = start_game(detail::trees::FastPath::covers, model, options, /*background_columns=*/0);
  detail::refuse_option("TreeShap", !options.weights.empty(), "weights", "without a background");
  setup.game.set_base_from_covers();
  describe_results(empty_, setup, model);
  excluded_ = model.excluded;
  features_ = setup.features;
  encoding_ = setup.encoding;
  inside_ = std::make_shared<Engine<>>(std::move(setup.game), path_dependent_kernels</*WithPairs=*/false>());
}

LIMPID_ENTRY
void TreeShap::keep_and_use_covers(const ModelRef& model, const TreeShapOptions& options) {
  const ModelRef subject = detail::tree_shap::with_trees(model, options.scale);
  use_covers(subject.description(), options);
  require_agreement_ = [subject](const char* function, const DataView& rows) {
    detail::call::require_trees_agree(function, detail::Access::inside(subject), rows);
  };
}

LIMPID_ENTRY
void TreeShap::use_background(const ModelRef& model, const DataView& background, const TreeShapOptions& options) {
  using namespace detail::tree_shap;
  const char* const function = "TreeShap";
  const ModelRef subject = with_trees(model, options.scale);
  Setup setup = start_game(detail::trees::FastPath::terms, subject.description(), options, background.cols());
  detail::require_columns(function, "background", background, setup.features);
  detail::games::BackgroundRows used =
      detail::games::choose_background(function, background, {.weights = options.weights}, /*seed=*/0);
  if (used.rows.size() < background.rows()) used = detail::games::own_copy(used);  // This drops the rows of weight 0.
  excluded_ = subject.description().excluded;
  detail::call::require_none_excluded(function, excluded_, setup.players.schema(), used.table);
  detail::call::require_trees_agree(function, detail::Access::inside(subject), used.table);
  const DataView rows = setup.encoding ? DataView(setup.encoding->encode(used.table, {})) : used.table;
  setup.game.set_background(rows, std::move(used.shares));
  describe_results(empty_, setup, subject.description());
  features_ = setup.features;
  encoding_ = setup.encoding;
  Kernels kernels = interventional_kernels</*WithPairs=*/false>();
  kernels.make_strata_engine = StrataEngine<>::make;
  inside_ = std::make_shared<Engine<>>(std::move(setup.game), kernels);
}

LIMPID_ENTRY
DataView TreeShap::fitted(const char* function, const DataView& data) const {
  detail::require_columns(function, "data", data, features_);
  DataView rows = narrow_rows_ ? DataView(narrow_rows_(data)) : data;
  // The engine's players name narrow columns as these rows number them, but behind an encoding they have no names.
  const Players& named = encoding_ ? empty_.players : inside_->game().players;
  if (!excluded_.empty()) detail::call::require_none_excluded(function, excluded_, named.schema(), rows);
  if (require_agreement_) require_agreement_(function, data);
  return rows;
}

LIMPID_ENTRY
Index TreeShap::rows_per_block() const {
  constexpr Index block_values = Index{1} << 22;  // A block's result takes about 32 MB,
  constexpr Index fewest_rows = 256;              // but has enough rows to repay its tables,
  constexpr Index most_rows = Index{1} << 16;     // and not so many that the receiver waits long.
  return std::clamp(block_values / (outputs() * players()), fewest_rows, most_rows);
}

LIMPID_ENTRY
ShapValues TreeShap::explain(DataView data, const ExplainOptions& options) const& {
  data = fitted("TreeShap", data);
  ShapValues shap = empty_;
  detail::tree_shap::explain_into(shap, *inside_, encoding_.get(), data, options);
  return shap;
}

LIMPID_ENTRY
void TreeShap::explain_blocks(DataView data, const std::function<void(Index, const ShapValues&)>& receive,
                              const ExplainOptions& options) const& {
  data = fitted("TreeShap", data);
  const Index block_rows = rows_per_block();
  const Index blocks = detail::ceil_div(data.rows(), block_rows);
  ShapValues shap = empty_;
  for (Index block = 0; block < blocks; ++block) {
    const Index first = block * block_rows;
    const DataView rows = data.slice(first, std::min(block_rows, data.rows() - first));
    detail::tree_shap::explain_into(shap, *inside_, encoding_.get(), rows,
                                    detail::tree_shap::for_block(options, block, blocks));
    receive(first, shap);
  }
}

LIMPID_ENTRY
void TreeShap::explain_row(DataView row, std::span<double> out) const {
  const char* const function = "TreeShap::explain_row";
  detail::require_single_row(function, row, features_);
  if (std::ssize(out) != outputs() * players()) {
    detail::fail(function, "it needs room for ", outputs() * players(), " values, not ", out.size());
  }
  row = fitted(function, row);
  detail::tree_shap::explain_one(*inside_, encoding_.get(), row, out.data());
}

LIMPID_ENTRY
ShapInteractions TreeShap::interactions(DataView data, const InteractionOptions& options) const {
  using namespace detail::tree_shap;
  const char* const function = "TreeShap::interactions";
  if (inside_->game().is_rescaled) detail::fail(function, "interactions exist on the margin only; use Scale::margin");
  if (encoding_ && encoding_->shares_credit()) {
    detail::fail(function,
                 "the trees split on combinations of columns, which hide what their columns do together; use "
                 "exact_interactions, or make each combination's columns a group of the schema");
  }
  List<FeaturePair> positions;
  for (const PairKey& pair : options.pairs) {
    positions.push_back({empty_.players.position(pair.first), empty_.players.position(pair.second)});
  }
  const auto find_joined = [&] {
    return encoding_ ? encoding_->joined_players(inside_->game()) : joined_pairs(inside_->game());
  };
  PairIndex pairs = positions.empty() ? index_of_all_pairs(function, players(), find_joined)
                                      : PairIndex(function, players(), std::move(positions));
  ShapInteractions result{.shap = empty_, .pairs = std::move(pairs)};
  data = fitted(function, data);
  result.shap.values.resize(data.rows(), outputs() * players());
  result.pair_values.resize(data.rows(), outputs() * result.pairs.size());
  detail::prefer_huge_pages(result.pair_values.data(), result.pair_values.size());
  const ResultRows rows{.values = result.shap.values.data(), .pair_values = result.pair_values.data()};
  if (encoding_) {
    encoding_->explain_with_pairs(*inside_, data, result.pairs, rows, options.execution);
  } else {
    inside_->explain_with_pairs(data, result.pairs, rows, options.execution, {.rows = data.rows()});
  }
  return result;
}

}  // namespace limpid

#pragma once
#include <limpid/core/values.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/call/model_calls.hpp>
#include <limpid/detail/checks.hpp>
#include <limpid/detail/data_checks.hpp>
#include <limpid/detail/parallel.hpp>
#include <limpid/detail/tree_shap/engine.hpp>

namespace limpid {

struct TreeShapOptions {
  /// `Scale::prediction` carries the values through the model's link, by its mean slope from the base value to the row.
  Scale scale = Scale::margin;
  Attribution attribution = Attribution::shapley;
  Values weights{};  ///< Of the background rows. Equal by default.
  Schema schema{};   ///< The model's own by default. Each of its groups is a single player.
};

struct ExplainOptions {
  Execution execution{};
};

struct InteractionOptions {
  List<FeaturePair> pairs{};  ///< All of them by default.
  Execution execution{};
};

/// Exact SHAP values of a tree ensemble, in double precision and at any depth. It shares ownership of the model, and
/// is safe to use from any number of threads.
class TreeShap {
 public:
  /// Path-dependent: an absent feature follows both branches of a split, weighted by their training covers.
  /// @throws InvalidArgument if the model has linear leaves or no covers.
  LIMPID_DEFERRED
  explicit TreeShap(const TreeEnsemble& model, const TreeShapOptions& options = {})
      : TreeShap(model, nullptr, options) {}

  /// Interventional: an absent feature takes its value from a background row, averaged over all of them. Keeps a copy.
  LIMPID_DEFERRED
  TreeShap(const TreeEnsemble& model, DataView background, const TreeShapOptions& options = {})
      : TreeShap(model, &background, options) {}

  /// The number of values per row and output: the features, with each group counted once.
  [[nodiscard]] Index players() const { return game().players.size(); }

  [[nodiscard]] double base_value(Index output = 0) const { return empty_.base_value(output); }

  /// A single row takes the path of `explain_row`.
  /// @throws InvalidArgument if the data is empty or has the wrong number of columns.
  LIMPID_DEFERRED
  [[nodiscard]] ShapValues explain(DataView data, const ExplainOptions& options = {}) const {
    ShapValues shap = empty_;
    explain_into(shap, data, options.execution);
    return shap;
  }

  /// Calls `receive(first_row, values)` for consecutive blocks of rows, on the calling thread, so that memory does not
  /// depend on their number.
  LIMPID_DEFERRED
  void explain_blocks(DataView data, const std::function<void(Index, const ShapValues&)>& receive,
                      const ExplainOptions& options = {}) const {
    detail::require_columns("TreeShap", "data", data, game().model.features());
    const Index block_rows = std::clamp<Index>((Index{1} << 22) / (players() * empty_.outputs()), 256, Index{1} << 16);
    const Index blocks = detail::ceil_div(data.rows(), block_rows);
    ShapValues shap = empty_;
    for (Index block = 0; block < blocks; ++block) {
      const Index first = block * block_rows;
      explain_into(shap, data.slice(first, std::min(block_rows, data.rows() - first)),
                   detail::nth_stage(options.execution, block, blocks));
      receive(first, shap);
    }
  }

  /// For services: writes one row's `outputs * players()` values, output after output. The first call prepares tables;
  /// later ones allocate nothing, unless more threads than ever before are inside at once.
  LIMPID_DEFERRED
  void explain_row(DataView row, std::span<double> out) const {
    detail::require_single_row("TreeShap::explain_row", row, game().model.features());
    if (std::ssize(out) != players() * empty_.outputs()) {
      detail::fail("TreeShap::explain_row", "it needs room for ", players() * empty_.outputs(), " values, not ",
                   out.size());
    }
    engine_->explain_row(row, out.data());
  }

  /// Pair interaction values, on the margin. Memory is rows * outputs * pairs, so choose pairs for a wide model.
  LIMPID_DEFERRED
  [[nodiscard]] ShapInteractions interactions(DataView data, const InteractionOptions& options = {}) const {
    const char* const function = "TreeShap::interactions";
    detail::require_columns(function, "data", data, game().model.features());
    if (game().is_rescaled) detail::fail(function, "interactions exist on the margin only; use Scale::margin");
    ShapInteractions result{empty_, PairIndex(function, players(), options.pairs)};
    result.shap.values.resize(data.rows(), empty_.outputs() * players());
    result.pair_values.resize(data.rows(), empty_.outputs() * result.pairs.size());
    engine_->explain(data, result.pairs, {result.shap.values.data(), result.pair_values.data()}, options.execution,
                     detail::tree_shap::batch_of(data.rows()));
    return result;
  }

  [[nodiscard]] const detail::tree_shap::TreeShapEngine<>& engine() const { return *engine_; }

 private:
  LIMPID_DEFERRED
  TreeShap(const TreeEnsemble& model, const DataView* background, const TreeShapOptions& options)
      : engine_(std::make_shared<detail::tree_shap::TreeShapEngine<>>(make_game(model, background, options))) {
    empty_.players = game().players;
    empty_.base_values = game().base_margins;
    if (game().is_rescaled) model.link().apply(empty_.base_values.data(), model.outputs());
    empty_.about =
        detail::call::about_model(ModelTraits<TreeEnsemble>::describe(game().is_rescaled ? model : model.margin()));
    empty_.about.method = options.attribution == Attribution::banzhaf ? "Tree Banzhaf" : "TreeSHAP";
    empty_.about.settings.emplace_back("game", background != nullptr ? "interventional" : "path-dependent");
    if (background != nullptr) empty_.about.settings.emplace_back("background rows", background->rows());
  }

  LIMPID_DEFERRED
  static detail::tree_shap::TreeGame make_game(const TreeEnsemble& model, const DataView* background,
                                               const TreeShapOptions& options) {
    const char* const function = "TreeShap";
    if (model.has_linear_leaves()) {
      detail::fail(function,
                   "the model has linear leaves, which TreeSHAP cannot explain; use kernel_shap, or exact_shap for few "
                   "features");
    }
    for (const Tree& tree : model.trees()) {
      if (background == nullptr && tree.covers.empty()) {
        detail::fail(function, "the model's file holds no covers, which path-dependent values need; pass a background");
      }
    }
    const bool is_rescaled = options.scale == Scale::prediction && !model.link().is_identity();
    if (options.scale == Scale::logit) detail::fail(function, "the scale must be Scale::margin or Scale::prediction");
    if (is_rescaled &&
        (!detail::tree_shap::has_mean_slope(model.link()) || options.attribution == Attribution::banzhaf)) {
      detail::fail(function,
                   "Scale::prediction needs Shapley values and a link that is smooth and keeps the outputs in "
                   "place; use Scale::margin, or kernel_shap");
    }
    detail::require_schema_fits(function, options.schema, model.features());
    detail::tree_shap::TreeGame game{
        model, Players::grouped(options.schema.empty() ? model.schema() : options.schema, model.features()),
        options.attribution, is_rescaled};
    if (background != nullptr) {
      detail::require_columns(function, "background", *background, model.features());
      game.set_background(*background, detail::weight_shares(function, options.weights, background->rows()));
    } else {
      if (!options.weights.empty()) detail::fail(function, "there are weights but no background");
      game.set_base_from_covers();
    }
    return game;
  }

  [[nodiscard]] const detail::tree_shap::TreeGame& game() const { return engine_->game(); }

  LIMPID_DEFERRED
  void explain_into(ShapValues& shap, DataView data, const Execution& execution) const {
    detail::require_columns("TreeShap", "data", data, game().model.features());
    shap.values.resize(data.rows(), empty_.outputs() * players());
    if (data.rows() > 1)
      return engine_->explain(data, {}, {shap.values.data()}, execution, detail::tree_shap::batch_of(data.rows()));
    detail::parallel_for(1, execution,
                         [&](Index /*task*/, Index /*worker*/) { engine_->explain_row(data, shap.values.data()); });
  }

  std::shared_ptr<const detail::tree_shap::TreeShapEngine<>> engine_;
  ShapValues empty_;  // A result without rows.
};

}  // namespace limpid

#pragma once
#include <limpid/core/players.hpp>
#include <limpid/detail/outputs/shape.hpp>
#include <limpid/detail/tree_shap/overview.hpp>
#include <limpid/detail/tree_shap/strata.hpp>
#include <limpid/detail/trees/ensemble_inside.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/shap/attribution.hpp>

namespace limpid::detail::tree_shap {

/// Returns the part of a split's cover that goes to `child`. A split that no training row reached is divided evenly.
[[nodiscard]] inline double cover_share(const Tree& tree, const Node& split, Index child) {
  const double total = tree.covers.empty() ? 0 : tree.covers[split.left] + tree.covers[split.right];
  return total > 0 ? tree.covers[child] / total : 0.5;
}

/// What an explainer explains. A leaf counts for a coalition if the row meets its conditions on the players inside. It
/// is then worth its value times the share of the training cover, or of the background, that meets its conditions on
/// the players outside.
struct TreeGame {
  TreeEnsemble model;
  Players players;
  Attribution attribution = Attribution::shapley;
  bool is_rescaled = false;           ///< The results are carried through the link.
  List<double> base_margins{};        ///< The worth of the empty coalition, for each output.
  List<double> background_columns{};  ///< The background's values, column after column.
  List<double> background_weights{};  ///< They sum to 1. The path-dependent game has none.
  double mean_offset = 0;             ///< Its mean over the background, for a model that has one.
  /// If this is set, the results are carried through the link stratum by stratum, and otherwise by its mean slope.
  std::shared_ptr<const List<Stratum>> strata{};
  Index siblings = 1;  ///< So many games, this one included, share the memory that an explainer may keep.

  [[nodiscard]] bool is_interventional() const { return !background_weights.empty(); }
  [[nodiscard]] bool has_offset() const { return model.parts().offset == Offset::last_column; }
  [[nodiscard]] const Routing& routing() const { return model.parts().routing; }
  [[nodiscard]] Index background_rows() const { return background_weights.size(); }

  [[nodiscard]] DataView background() const {
    return {background_columns.data(), background_rows(), model.features(), 1, background_rows()};
  }

  /// Returns how many values the trees hold in all: one for each node and each output of its tree.
  [[nodiscard]] Index node_values() const {
    Index count = 0;
    for (const Tree& tree : model.trees()) count += tree.values.size();
    return count;
  }

  /// Writes what each node of `tree` adds to the margin of the tree's own output number `output`, if it is a leaf.
  LIMPID_DEFERRED
  void copy_leaf_values(const Tree& tree, Index output, List<double>& values) const {
    const double divisor = model.parts().divisor;
    values.resize(tree.nodes.size());
    for (Index n = 0; n < values.size(); ++n) values[n] = tree.values[n * tree.width + output] / divisor;
  }

  /// Makes the game interventional. Its base is the weighted mean of the background's margins. If it is rescaled by a
  /// link that bends, it also gets its strata.
  LIMPID_DEFERRED
  void set_background(const DataView& rows, List<double> weights) {
    background_weights = std::move(weights);
    background_columns.resize(rows.rows() * rows.cols());
    for (Index j = 0; j < rows.cols(); ++j) rows.copy_column(j, &background_columns[j * rows.rows()]);

    const Index outputs = model.outputs();
    Matrix margins(rows.rows(), outputs);
    trees::predictor_of(model).margins(rows, margins.data(), {});
    base_margins.resize(outputs);
    for (Index row = 0; row < rows.rows(); ++row) {
      for (Index k = 0; k < outputs; ++k) base_margins[k] += background_weights[row] * margins(row, k);
      if (has_offset()) mean_offset += background_weights[row] * rows(row, model.features() - 1);
    }
    if (is_rescaled && !outputs::is_affine(model.link())) {
      strata = std::make_shared<const List<Stratum>>(Stratifier<>(margins, background_weights).strata(model.link()));
    }
  }

  /// Returns the game of the margin against one of the strata.
  LIMPID_DEFERRED
  [[nodiscard]] TreeGame against(const Stratum& stratum) const {
    TreeGame own{.model = model,
                 .players = players,
                 .base_margins = stratum.margins,
                 .background_weights = stratum.weights,
                 .siblings = strata->size()};
    for (Index first = 0; first < background_columns.size(); first += background_rows()) {
      for (const Index row : stratum.rows) own.background_columns.push_back(background_columns[first + row]);
    }
    return own;
  }

  /// An offset is a term of its own, so its player gets its distance from the mean, in every output and in no pair.
  void add_offset_values(const DataView& rows, double* values) const {
    if (!has_offset()) return;
    const Index column = model.features() - 1;
    const Index player = players.holding(column);
    for (Index row = 0; row < rows.rows(); ++row) {
      for (Index k = 0; k < model.outputs(); ++k) {
        values[(row * model.outputs() + k) * players.size() + player] += rows(row, column) - mean_offset;
      }
    }
  }

  /// Makes the game path-dependent. Its base is the mean of the leaves, weighted by the cover that reaches them.
  LIMPID_DEFERRED
  void set_base_from_covers() {
    base_margins.resize(model.outputs());
    List<double> reach;  // The share of the tree's cover that gets to each node. Parents come before their children.
    for (const Tree& tree : model.trees()) {
      reach.resize(tree.nodes.size());
      reach[0] = 1;
      for (Index n = 0; n < tree.nodes.size(); ++n) {
        const Node& node = tree.nodes[n];
        if (node.is_leaf()) {
          for (Index k = 0; k < tree.width; ++k) {
            base_margins[tree.output + k] += reach[n] * tree.values[n * tree.width + k];
          }
        } else {
          for (const Index child : {node.left, node.right}) reach[child] = reach[n] * cover_share(tree, node, child);
        }
      }
    }
    for (Index k = 0; k < model.outputs(); ++k) base_margins[k] = model.parts().margin(base_margins[k], k);
  }
};

}  // namespace limpid::detail::tree_shap

#pragma once
#include <limpid/detail/formats/objective.hpp>
#include <limpid/detail/formats/schema_json.hpp>

// Reads what the outputs of a model in limpid's own format mean. Version 1 did not record that.
namespace limpid::detail::formats {

LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] OutputMeaning read_meaning(const json::Document& saved) {
  OutputMeaning read;
  read.task = value_named(meaning::task_names, "task", saved.text_or("task", "unknown"));
  read.unit = value_named(meaning::unit_names, "unit", saved.text_or("unit", "unknown"));
  if (const json::Document* const classes = saved.find("classes")) read.classes = classes->labels();
  if (const json::Document* const cutoff = saved.find("cutoff")) read.cutoff = cutoff->number();
  return read;
}

/// Returns whether the outputs of every leaf add up to 1, as the shares of rival classes do.
LIMPID_DEFERRED
[[nodiscard]] bool leaves_hold_shares(const EnsembleParts& parts) {
  constexpr double slack = 1e-9;  // This is far above the rounding of a sum of shares.
  for (const Tree& tree : parts.trees) {
    if (tree.width != parts.base.size() || tree.values.size() != tree.nodes.size() * tree.width) return false;
    for (Index n = 0; n < tree.nodes.size(); ++n) {
      double sum = 0;
      for (Index k = 0; k < tree.width; ++k) sum += tree.values[n * tree.width + k];
      if (tree.nodes[n].is_leaf() && std::abs(sum - 1) > slack) return false;
    }
  }
  return true;
}

/// Without a link only the source can tell. A model that was saved from `margin()` has no link either, so of the
/// boosted ones nothing is known.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Objective implied_without_link(const EnsembleParts& parts) {
  const std::string& source = parts.source;
  const bool has_one_output = parts.base.size() == 1;
  const Objective shares{.task = Task::multiclass, .unit = OutputUnit::probability};
  if (source == "limpid random forest") return has_one_output ? Objective{} : shares;
  if (!source.starts_with("scikit-learn") || text::contains(source, "HistGradientBoosting")) return {};
  if (source.ends_with("Regressor")) return plain_regression;
  if (!source.ends_with("Classifier") || text::contains(source, "GradientBoosting")) return {};
  if (!has_one_output && leaves_hold_shares(parts)) return shares;
  return {.task = Task::binary, .unit = OutputUnit::probability};
}

/// Returns what a file of version 1 can only have meant. The labels of its classes are lost.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] Objective implied_objective(const EnsembleParts& parts) {
  const bool is_xgboost = parts.source.starts_with("XGBoost");
  const bool is_lightgbm = parts.source.starts_with("LightGBM");
  const bool is_sklearn = parts.source.starts_with("scikit-learn");
  Objective implied;
  switch (parts.link.kind) {
    case LinkKind::identity: implied = implied_without_link(parts); break;
    case LinkKind::softmax: implied = multinomial; break;
    case LinkKind::sigmoid:
      // One output is a class's probability or a rate. Several are labels, or classes that were each set against the
      // rest, and only CatBoost has both.
      implied = is_sklearn ? logistic : cross_entropy;
      if (parts.base.size() > 1 && !is_xgboost) implied.task = is_lightgbm ? Task::multiclass : Task::unknown;
      break;
    case LinkKind::exp:
      // XGBoost's survival models have this link too.
      if (is_lightgbm || is_sklearn || parts.source == "CatBoost") implied = log_link_regression;
      break;
    case LinkKind::negative_exp:
      if (is_sklearn) implied = {.task = Task::anomaly, .unit = OutputUnit::score};
      break;
    case LinkKind::step: implied = {.task = Task::binary, .unit = OutputUnit::score}; break;
    case LinkKind::signed_square:
    case LinkKind::sorted:
    case LinkKind::expectiles: implied = plain_regression; break;
    case LinkKind::mean_and_variance: implied.task = Task::regression; break;
    case LinkKind::softplus: break;
  }
  implied.link = {parts.link.kind, parts.link.scale};
  return implied;
}

}  // namespace limpid::detail::formats

#pragma once
#include <limpid/detail/formats/lightgbm_schema.hpp>
#include <limpid/detail/formats/lightgbm_text.hpp>
#include <limpid/detail/formats/lightgbm_tree.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/trees/normalise.hpp>

namespace limpid::detail::formats {

/// Reads LightGBM's text, of versions 3 and 4. Each round has one tree for each output. There is no base score, since
/// the first round's leaves include it.
LIMPID_DEFERRED
class LightgbmReader {
 public:
  LIMPID_COLD [[nodiscard]] static EnsembleParts read(std::string_view text, const LoadOptions& options) {
    const LightgbmText<> saved(text);
    EnsembleParts parts;
    parts.source = concat("LightGBM ", saved.header.find("version").value_or(""));
    parts.features = saved.header.integer("max_feature_idx") + 1;
    const Index outputs = checked_outputs(saved);
    parts.base = List<double>(outputs);
    parts.link = link_of(saved.header.words("objective"));

    parts.rounds = choose_rounds(options.rounds, saved.trees.size() / outputs);
    const bool is_forest = saved.header.has("average_output");
    if (is_forest) parts.divisor = static_cast<double>(std::max<Index>(1, parts.rounds.last - parts.rounds.first));
    parts.trees = read_trees(parts.rounds.first * outputs, parts.rounds.last * outputs,
                             [&](Index t) { return LightgbmTree<>::read(saved.trees[t], t % outputs); });

    parts.schema = LightgbmSchema<>::read(saved, parts.features);
    parts.routing.categories = CategoryRule::truncate;
    set_missing_value(parts.routing, options.missing_value.value_or(missing), Inputs::as_double);
    return parts;
  }

 private:
  /// Returns the number of outputs, after checking that no tree has been lost.
  [[nodiscard]] static Index checked_outputs(const LightgbmText<>& saved) {
    const Index count = saved.trees.size();
    const Index outputs = saved.header.integer("num_tree_per_iteration");
    if (outputs < 1 || outputs > trees::max_outputs || count % outputs != 0) {
      files::malformed("its ", count, " trees do not form rounds of ", outputs);
    }
    if (saved.header.has("tree_sizes")) {
      const Index listed = saved.header.words("tree_sizes").size();
      if (listed != count) files::malformed("tree_sizes lists ", listed, " trees but there are ", count);
    }
    return outputs;
  }

  /// The words are the objective's name and its settings, as in "binary sigmoid:1". A custom objective may have none.
  LIMPID_COLD [[nodiscard]] static Link link_of(const List<std::string_view>& words) {
    if (words.empty()) return {};
    const std::string_view name = words.front();
    const std::string_view setting = words.back();
    if (text::is_one_of(name, {"binary", "multiclassova"})) {
      return {.kind = LinkKind::sigmoid, .scale = sigmoid_slope(name, setting)};
    }
    if (name == "multiclass") return {.kind = LinkKind::softmax};
    if (name == "cross_entropy") return {.kind = LinkKind::sigmoid};
    if (name == "cross_entropy_lambda") return {.kind = LinkKind::softplus};
    if (text::is_one_of(name, {"poisson", "gamma", "tweedie"})) return {.kind = LinkKind::exp};
    if (text::is_one_of(name, {"regression", "regression_l1", "fair", "quantile", "mape"})) {
      const bool was_fitted_to_roots = setting == "sqrt";
      return {.kind = was_fitted_to_roots ? LinkKind::signed_square : LinkKind::identity};
    }
    if (!text::is_one_of(name, {"huber", "lambdarank", "rank_xendcg", "custom"})) refuse_objective("LightGBM", name);
    return {};
  }

  [[nodiscard]] static double sigmoid_slope(std::string_view objective, std::string_view setting) {
    if (text::take_prefix(setting, "sigmoid:")) {
      if (const std::optional<double> slope = text::parse_number(setting)) return *slope;
    }
    files::malformed("the objective ", objective, " lacks its sigmoid");
  }
};

}  // namespace limpid::detail::formats

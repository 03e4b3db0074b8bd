#pragma once
#include <limpid/detail/formats/lightgbm_schema.hpp>
#include <limpid/detail/formats/lightgbm_text.hpp>
#include <limpid/detail/formats/lightgbm_tree.hpp>
#include <limpid/detail/formats/objective.hpp>
#include <limpid/detail/trees/normalise.hpp>

namespace limpid::detail::formats {

/// Reads LightGBM's text, of versions 2 to 4. Each round has one tree for each output. There is no base score, since
/// the first round's leaves include it. The file never has the labels of the classes, which the scikit-learn wrapper
/// numbers in sorted order.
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
    set_objective(parts, objective_of(saved.header.words("objective")), options);

    parts.rounds = choose_rounds(options.rounds, saved.trees.size() / outputs);
    const bool is_forest = saved.header.has("average_output");
    if (is_forest) parts.divisor = static_cast<double>(std::max<Index>(1, parts.rounds.to - parts.rounds.from));
    parts.trees = read_trees(parts.rounds.from * outputs, parts.rounds.to * outputs,
                             [&](Index t) { return LightgbmTree<>::read(saved.trees[t], t % outputs); });

    parts.schema = LightgbmSchema<>::read(saved, parts);
    parts.routing.categories = CategoryRule::truncate;
    set_missing_value(parts.routing, options.missing_value.value_or(missing), Inputs::as_double);
    return parts;
  }

 private:
  /// Returns the number of outputs, after checking that no tree has been lost.
  [[nodiscard]] static Index checked_outputs(const LightgbmText<>& saved) {
    const Index count = saved.trees.size();
    const char* const key = "num_tree_per_iteration";
    const Index outputs =
        saved.header.integer(saved.header.has(key) || !saved.header.has("num_class") ? key : "num_class");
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
  /// Version 2 has other names for the cross entropies.
  LIMPID_COLD [[nodiscard]] static Objective objective_of(const List<std::string_view>& words) {
    using text::is_one_of;
    if (words.empty() || words.front() == "custom") return {};
    const std::string_view name = words.front();
    const std::string_view setting = words.back();
    if (is_one_of(name, {"binary", "multiclassova"})) {
      Objective found = name == "binary" ? logistic : one_versus_all;
      found.link.scale = sigmoid_slope(name, setting);
      return found;
    }
    if (name == "multiclass") return multinomial;
    if (is_one_of(name, {"cross_entropy", "xentropy"})) return cross_entropy;
    if (is_one_of(name, {"cross_entropy_lambda", "xentlambda"})) {
      // It predicts the intensity of an event, whose probability depends on the row's weight.
      return {{LinkKind::softplus}, Task::binary, OutputUnit::score, /*is_open=*/true};
    }
    if (is_one_of(name, {"poisson", "gamma", "tweedie"})) return log_link_regression;
    if (is_one_of(name, {"lambdarank", "rank_xendcg"})) return ranker;
    if (name == "huber") return plain_regression;
    if (!is_one_of(name, {"regression", "regression_l1", "fair", "quantile", "mape"}))
      refuse_objective("LightGBM", name);
    Objective found = plain_regression;
    const bool was_fitted_to_roots = setting == "sqrt";
    if (was_fitted_to_roots) found.link.kind = LinkKind::signed_square;
    return found;
  }

  [[nodiscard]] static double sigmoid_slope(std::string_view objective, std::string_view setting) {
    if (text::take_prefix(setting, "sigmoid:")) {
      if (const std::optional<double> slope = text::parse_number(setting)) return *slope;
    }
    files::malformed("the objective ", objective, " lacks its sigmoid");
  }
};

}  // namespace limpid::detail::formats

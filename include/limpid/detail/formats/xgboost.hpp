#pragma once
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/formats/loading.hpp>
#include <limpid/detail/formats/monotone_signs.hpp>
#include <limpid/detail/formats/xgboost_linear.hpp>
#include <limpid/detail/formats/xgboost_objective.hpp>
#include <limpid/detail/formats/xgboost_schema.hpp>
#include <limpid/detail/formats/xgboost_tree.hpp>
#include <limpid/detail/json/parse.hpp>
#include <limpid/detail/math/link_functions.hpp>
#include <limpid/detail/trees/normalise.hpp>

namespace limpid::detail::formats {

/// Reads the document of XGBoost 1.5 and later. Its *learner* holds the objective, the features and the *booster*,
/// whose *model* holds the trees. *Attributes* are notes that the Python interfaces add to the learner.
LIMPID_DEFERRED
class XgboostReader {
 public:
  LIMPID_COLD [[nodiscard]] static EnsembleParts read(const json::Document& root, const LoadOptions& options) {
    XgboostReader reader(root);
    const json::Document& model = reader.find_model();
    reader.read_outputs(options);
    reader.read_rounds(model, options.rounds);
    EnsembleParts& parts = reader.parts_;
    parts.schema = XgboostSchema<>::read(reader.learner_, model, parts, reader.version_);
    reader.read_monotone();
    parts.routing.categories = CategoryRule::truncate_float32;
    set_missing_value(parts.routing, reader.missing_marker(options), Inputs::as_float32);
    return std::move(parts);
  }

  /// Returns whether the booster is gblinear, which `read_linear` reads.
  [[nodiscard]] static bool is_linear(const json::Document& root) {
    return root["learner"]["gradient_booster"]["name"].text() == "gblinear";
  }

  LIMPID_COLD [[nodiscard]] static ModelRef read_linear(const json::Document& root, const LoadOptions& options) {
    if (options.rounds.choice == Rounds::Choice::range || options.rounds.choice == Rounds::Choice::best) {
      files::malformed("`rounds` does not apply to gblinear, whose file holds only the weights after the last round");
    }
    XgboostReader reader(root);
    const json::Document& model = reader.booster_["model"];
    reader.read_outputs(options);
    reader.parts_.schema = XgboostSchema<>::read(reader.learner_, model, reader.parts_, reader.version_);
    return read_linear_booster(model, reader.parts_, reader.missing_marker(options));
  }

 private:
  explicit XgboostReader(const json::Document& root)
      : learner_(root["learner"]), booster_(learner_["gradient_booster"]) {
    const List<std::int32_t> version = root["version"].integers(3);
    version_ = {.series = version[0], .release = version[1]};
    parts_.source = concat("XGBoost ", version[0], '.', version[1], '.', version[2]);
    parts_.offset = Offset::replaces_base;
    parts_.sums_in_float32 = true;
    parts_.absent = Absent::as_missing;
    if (const json::Document* const wrapper = attribute("scikit_learn")) wrapper_ = json::parse_json(wrapper->text());
  }

  /// Reads the sizes, the base, the link and the classes.
  LIMPID_COLD void read_outputs(const LoadOptions& options) {
    const json::Document& sizes = learner_["learner_model_param"];
    parts_.features = sizes["num_feature"].integer();
    const Index outputs = std::max({1, sizes.integer_or("num_class", 0), sizes.integer_or("num_target", 1)});
    if (outputs > trees::max_outputs) {
      files::malformed("it has ", outputs, " outputs, above the limit of ", trees::max_outputs);
    }
    parts_.base = base_scores(sizes["base_score"].text(), outputs);
    set_objective(parts_, objective(sizes), options);
    read_classes();
    take_base_to_margin();
  }

  /// Returns the number that marks a missing value, or NaN.
  [[nodiscard]] double missing_marker(const LoadOptions& options) const {
    return options.missing_value.value_or(wrapper_.number_or("missing", missing));
  }

  /// Only the wrapper up to 1.7 saves the constraints, as they were typed: a list, an object by name, or "(1,0,-1)".
  LIMPID_COLD void read_monotone() {
    const json::Document* const saved = wrapper_.find("monotone_constraints");
    if (saved == nullptr) return;
    List<double> signs = saved->holds_only_numbers() ? saved->numbers() : List<double>();
    if (saved->type() == json::Document::Type::object) {
      signs.resize(parts_.schema.size());
      for (const json::Document& sign : saved->items()) {
        if (const Index j = parts_.schema.find(sign.key(), signs.size()); j >= 0) signs[j] = sign.number();
      }
    } else if (saved->type() == json::Document::Type::text) {
      std::string_view rest = text::trimmed(saved->text());
      text::take_prefix(rest, "(");
      for (rest = text::take_until(rest, ')'); !rest.empty();) {
        signs.push_back(text::parse_number(text::trimmed(text::take_until(rest, ','))).value_or(0));
      }
    }
    if (signs.empty() || parts_.features < 0 || parts_.features > trees::max_features) return;
    List<Feature> features = parts_.schema.empty() ? List<Feature>(parts_.features) : parts_.schema.features();
    mark_monotone(features, signs, parts_);
    parts_.schema = Schema(std::move(features));
  }

  LIMPID_COLD [[nodiscard]] const json::Document& find_model() const {
    const std::string_view kind = booster_["name"].text();
    if (kind == "gbtree") return booster_["model"];
    if (kind == "dart") return booster_["gbtree"]["model"];
    files::malformed("the booster ", files::in_quotes(kind), " is unknown; only gbtree, dart and gblinear can be read");
  }

  /// Returns the attribute, or null.
  [[nodiscard]] const json::Document* attribute(std::string_view name) const {
    const json::Document* const attributes = learner_.find("attributes");
    return attributes != nullptr ? attributes->find(name) : nullptr;
  }

  /// The text is a number or a list of them. A single one holds for every output.
  LIMPID_COLD [[nodiscard]] static List<double> base_scores(const std::string& text, Index outputs) {
    const List<double> saved = json::parse_json(text.starts_with('[') ? text : concat('[', text, ']')).numbers();
    if (saved.size() != 1 && saved.size() != outputs) {
      files::malformed("base_score has ", saved.size(), " entries for ", outputs, " outputs");
    }
    List<double> scores(outputs);
    for (Index k = 0; k < outputs; ++k) scores[k] = trees::to_float32(saved[saved.size() == 1 ? 0 : k]);
    return scores;
  }

  /// The wrapper knows better than the objective's name whether the labels were classes.
  LIMPID_COLD [[nodiscard]] Objective objective(const json::Document& sizes) const {
    Objective found = xgboost_objective(learner_["objective"]["name"].text(), parts_.base.size(), version_);
    const std::string_view estimator = wrapper_.text_or("_estimator_type", "");
    if (found.link.kind == LinkKind::sigmoid && estimator == "classifier") return logistic;
    if (found.link.kind == LinkKind::sigmoid && estimator == "regressor") {
      found.task = Task::regression;
      found.is_open = true;
    }
    const bool is_default_objective = found.is_open && found.link.is_identity();
    if (!is_default_objective || estimator == "regressor") return found;
    const bool is_custom =
        estimator == "classifier" || sizes.integer_or("num_class", 0) > 1 || kept_default_base(sizes);
    return is_custom ? Objective{} : found;
  }

  /// From 2.0 XGBoost estimates the base score unless the caller gives one, or the objective is the caller's own.
  [[nodiscard]] bool kept_default_base(const json::Document& sizes) const {
    constexpr double default_base = 0.5;
    return version_.is_at_least(2, 0) && sizes.flag_or("boost_from_average", false) &&
           std::count(parts_.base.begin(), parts_.base.end(), default_base) == parts_.base.size();
  }

  /// XGBoost is trained on the positions of the classes. Only its wrapper up to 1.7 saves their labels.
  LIMPID_COLD void read_classes() {
    const Task task = parts_.meaning.task;
    if (task != Task::binary && task != Task::multiclass) return;
    const Index count = std::max<Index>(2, parts_.base.size());
    if (const json::Document* const saved = wrapper_.find("classes_")) parts_.meaning.classes = saved->labels();
    if (parts_.meaning.classes.size() != count) parts_.meaning.classes = numbered_classes(count);
  }

  /// Under these three links the file's base score is a prediction. Under the others it is a margin already.
  LIMPID_COLD void take_base_to_margin() {
    List<double>& base = parts_.base;
    if (parts_.link.kind == LinkKind::sigmoid) {
      for (double& value : base) value = logit_of(trees::to_float32(value));
    } else if (parts_.link.kind == LinkKind::exp) {
      for (double& value : base) value = std::log(value);
    } else if (parts_.link.kind == LinkKind::expectiles) {
      for (Index k = base.size() - 1; k > 0; --k) {
        const double gap = std::max(base[k] - base[k - 1] - math::expectile_gap, math::expectile_gap);
        base[k] = gap + std::log(-std::expm1(-gap));  // The inverse of softplus.
      }
    }
  }

  /// This is computed in float, as XGBoost does, because near 1 that rounding shows.
  [[nodiscard]] float logit_of(float probability) const {
    constexpr float least = 1e-6F;  // From 3.2 XGBoost keeps the probability this far from 0 and 1.
    if (version_.is_at_least(3, 2)) probability = std::clamp(probability, least, 1 - least);
    return -std::log(1 / probability - 1);
  }

  /// Chooses the rounds, and reads their trees.
  LIMPID_COLD void read_rounds(const json::Document& model, const Rounds& rounds) {
    const List<json::Document>& saved = model["trees"].items();
    const Index announced = model["gbtree_model_param"]["num_trees"].integer();
    if (announced != saved.size())
      files::malformed("num_trees is ", announced, " but there are ", saved.size(), " trees");
    const List<std::int32_t> outputs = model["tree_info"].integers(saved.size());
    const List<double> weights = tree_weights(model, saved.size());
    const EarlyStopping best = early_stopping();
    const List<std::int32_t> starts = round_starts(model, saved.size(), best);

    parts_.rounds = choose_rounds(rounds, starts.size() - 1, best);
    parts_.trees = read_trees(starts[parts_.rounds.from], starts[parts_.rounds.to], [&](Index t) {
      return XgboostTree<>::read(saved[t], outputs[t], trees::to_float32(weights[t]));
    });
  }

  /// DART gives each tree a weight. Some releases keep them in the booster, and others in the model.
  [[nodiscard]] List<double> tree_weights(const json::Document& model, Index count) const {
    if (booster_.has("weight_drop")) return booster_["weight_drop"].numbers(count);
    if (model.has("weight_drop")) return model["weight_drop"].numbers(count);
    return List<double>(count, 1.0);
  }

  [[nodiscard]] EarlyStopping early_stopping() const {
    const json::Document* const best = attribute("best_iteration");
    return {.rounds = best != nullptr ? Index{best->integer()} + 1 : 0,
            .is_default = attribute("scikit_learn") != nullptr};
  }

  /// Returns the first tree of each round, and then the number of trees.
  LIMPID_COLD [[nodiscard]] List<std::int32_t> round_starts(const json::Document& model, Index count,
                                                            const EarlyStopping& best) const {
    List<std::int32_t> starts;
    if (const json::Document* const saved = model.find("iteration_indptr")) {
      starts = saved->integers();
    } else {
      const Index per_round = parallel_trees(model, best) * parts_.base.size();
      starts = List<std::int32_t>(ceil_div(count, per_round) + 1);
      for (Index i = 0; i < starts.size(); ++i) starts[i] = static_cast<std::int32_t>(std::min(i * per_round, count));
    }
    if (starts.empty() || starts[0] != 0 || starts.back() != count || !std::is_sorted(starts.begin(), starts.end())) {
      files::malformed("iteration_indptr does not divide its ", count, " trees into rounds");
    }
    return starts;
  }

  /// Returns how many trees a round has for each output. In 1.5 the only trace of that is `best_ntree_limit`.
  [[nodiscard]] Index parallel_trees(const json::Document& model, const EarlyStopping& best) const {
    const json::Document* const limit = attribute("best_ntree_limit");
    const Index traced = limit != nullptr && best.rounds > 0 ? limit->integer() / best.rounds : 1;
    return std::max(1, model["gbtree_model_param"].integer_or("num_parallel_tree", static_cast<std::int32_t>(traced)));
  }

  const json::Document& learner_;
  const json::Document& booster_;
  json::Document wrapper_;  // What the scikit-learn wrapper saved, which up to 1.7 is all its settings, or null.
  XgboostVersion version_;
  EnsembleParts parts_;
};

}  // namespace limpid::detail::formats

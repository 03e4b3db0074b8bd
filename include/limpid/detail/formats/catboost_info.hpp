#pragma once
#include <limpid/detail/formats/objective.hpp>
#include <limpid/detail/json/parse.hpp>
#include <limpid/detail/trees/normalise.hpp>

namespace limpid::detail::formats {

/// Reads the objective and the classes from CatBoost's `model_info`. Any part of it may be absent, and a part may be
/// JSON inside a string. A sum of models has the parts of each summand under keys that start with "model0:" and so on.
LIMPID_DEFERRED
class CatboostInfo {
 public:
  /// Sets the link and the meaning of a model whose trees have been read. That may give it more outputs.
  LIMPID_COLD static void read(const json::Document& info, EnsembleParts& parts, const LoadOptions& options) {
    set_objective(parts, objective_of(info), options);
    if (!has_classes(parts.meaning.task)) return;
    read_classes(info, parts);
    if (parts.meaning.task == Task::binary && options.classes.empty()) read_target_border(info, parts);
    const json::Document* const threshold = info.find("binclass_probability_threshold");
    if (threshold != nullptr && parts.meaning.task == Task::binary) parts.meaning.cutoff = threshold->number();
  }

  /// Returns the parameters of training: the model's own, or those of each summand.
  LIMPID_COLD [[nodiscard]] static List<json::Document> all_params(const json::Document& info) {
    List<json::Document> found;
    if (info.type() != json::Document::Type::object) return found;
    for (const json::Document& part : info.items()) {
      if (part.key() == "params" || part.key().ends_with(":params")) found.push_back(unpacked(part));
    }
    return found;
  }

 private:
  /// CatBoost gives a class that training never saw the margin -infinity. This finite one has the probability 0 too.
  static constexpr double unseen_class_margin = -1000;

  [[nodiscard]] static json::Document unpacked(const json::Document& part) {
    return part.type() == json::Document::Type::text ? json::parse_json(part.text()) : part;
  }

  /// With `target_border`, the file's classes 0 and 1 are not the labels of training, but say whether one was above it.
  LIMPID_COLD static void read_target_border(const json::Document& info, EnsembleParts& parts) {
    const List<json::Document> params = all_params(info);
    if (params.empty() || !meaning::are_positions(parts.meaning.classes)) return;
    const json::Document* const processing = params.front().find("data_processing_options");
    if (processing == nullptr || !processing->has("target_border")) return;
    const double border = trees::shortest_spelling(trees::to_float32((*processing)["target_border"].number()));
    parts.meaning.classes = meaning::classes_around(Schema::number_label(border));
  }

  LIMPID_COLD [[nodiscard]] static Objective objective_of(const json::Document& info) {
    if (const json::Document* const loss = info.find("loss_function"))
      return named(unpacked(*loss).text_or("type", ""));
    if (const json::Document* const params = info.find("params")) return of_params(*params);

    // The summands had different losses. Their sum has a meaning only if that is the same for all.
    std::optional<Objective> shared;
    if (info.type() != json::Document::Type::object) return {};
    for (const json::Document& part : info.items()) {
      if (!part.key().ends_with(":params")) continue;
      const Objective own = of_params(part);
      if (shared && (shared->link != own.link || shared->task != own.task || shared->unit != own.unit)) return {};
      shared = own;
    }
    return shared.value_or(Objective{});
  }

  LIMPID_COLD [[nodiscard]] static Objective of_params(const json::Document& saved) {
    const json::Document params = unpacked(saved);
    const json::Document* const loss = params.find("loss_function");
    return loss != nullptr ? named(loss->text_or("type", "")) : Objective{};
  }

  /// CatBoost itself predicts the margin for any loss that is not named here.
  LIMPID_COLD [[nodiscard]] static Objective named(std::string_view loss) {
    using text::is_one_of;
    if (is_one_of(loss, {"Logloss", "Focal"})) return logistic;
    if (loss == "CrossEntropy") return cross_entropy;
    if (is_one_of(loss, {"MultiLogloss", "MultiCrossEntropy"})) {
      return {{LinkKind::sigmoid}, Task::multilabel, OutputUnit::probability};
    }
    if (loss == "MultiClassOneVsAll") return one_versus_all;
    if (loss == "MultiClass") return multinomial;
    if (is_one_of(loss, {"Poisson", "Tweedie"})) return log_link_regression;
    if (loss == "RMSEWithUncertainty") return {.link = {LinkKind::mean_and_variance}, .task = Task::regression};
    if (loss == "LogLinQuantile") return {.task = Task::regression, .unit = OutputUnit::log_target};
    if (loss == "Cox") return {.task = Task::survival, .unit = OutputUnit::score};
    if (loss == "SurvivalAft") return {.task = Task::survival, .unit = OutputUnit::log_target};

    const bool is_regression =
        is_one_of(loss, {"RMSE", "RMSPE", "MultiRMSE", "MultiRMSEWithMissingValues", "MAE", "MAPE", "Huber", "Lq",
                         "LogCosh", "Quantile", "MultiQuantile", "Expectile"});
    const bool is_ranking = is_one_of(
        loss, {"PairLogit", "PairLogitPairwise", "YetiRank", "YetiRankPairwise", "LambdaMart", "StochasticFilter",
               "StochasticRank", "QueryRMSE", "QuerySoftMax", "QueryCrossEntropy", "GroupQuantile"});
    if (is_regression) return plain_regression;
    return is_ranking ? ranker : Objective{};
  }

  /// `class_to_label` gives each class of the trees its position among the names, or among `classes_count` numbered
  /// classes. Where there are neither, it holds the labels themselves.
  LIMPID_COLD static void read_classes(const json::Document& info, EnsembleParts& parts) {
    const json::Document* saved = info.find("class_params");
    if (saved == nullptr) saved = info.find("multiclass_params");  // This is its older name.
    if (saved == nullptr) return;
    const json::Document params = unpacked(*saved);
    List<std::string> labels = params.has("class_names") ? params["class_names"].labels() : List<std::string>();
    if (params.text_or("class_label_type", "") == "Boolean") {
      for (std::string& label : labels) label = label == "0" ? "False" : "True";
    }
    const Index count = std::max<Index>(labels.size(), params.integer_or("classes_count", 0));
    if (count > trees::max_outputs) files::malformed("it has ", count, " classes, above ", trees::max_outputs);
    if (labels.empty()) labels = count > 0 ? numbered_classes(count) : params["class_to_label"].labels();

    if (parts.meaning.task == Task::multiclass && count > 0) {
      spread_outputs(parts, params["class_to_label"].integers(parts.base.size()), labels.size());
    }
    const bool is_binary = parts.meaning.task == Task::binary;
    if (labels.size() == (is_binary ? 2 : parts.base.size())) parts.meaning.classes = std::move(labels);
  }

  /// Moves each output to its place among `count`.
  LIMPID_COLD static void spread_outputs(EnsembleParts& parts, const List<std::int32_t>& places, Index count) {
    List<double> base(count, unseen_class_margin);
    List<char> is_taken(count);
    for (Index k = 0; k < places.size(); ++k) {
      if (places[k] < 0 || places[k] >= count || is_taken[places[k]] != 0) {
        files::malformed("class_to_label holds ", places[k], ", which is not one more of its ", count, " classes");
      }
      is_taken[places[k]] = 1;
      base[places[k]] = parts.base[k];
    }
    parts.base = std::move(base);
    for (Tree& tree : parts.trees) {
      if (tree.values.size() != tree.nodes.size() * places.size()) files::malformed("a leaf lacks some of its values");
      List<double> values(tree.nodes.size() * count);
      for (Index n = 0; n < tree.nodes.size(); ++n) {
        for (Index k = 0; k < places.size(); ++k) values[n * count + places[k]] = tree.values[n * places.size() + k];
      }
      tree.values = std::move(values);
      tree.width = count;
    }
  }
};

}  // namespace limpid::detail::formats

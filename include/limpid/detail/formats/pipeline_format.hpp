#pragma once
#include <limpid/detail/formats/any_format.hpp>
#include <limpid/detail/formats/pipeline_categories.hpp>
#include <limpid/detail/formats/pipeline_checks.hpp>
#include <limpid/detail/text/base64.hpp>
#include <limpid/detail/trees/margin_meaning.hpp>
#include <limpid/models/average.hpp>
#include <limpid/models/linear_model.hpp>
#include <limpid/models/margin.hpp>
#include <limpid/models/pipeline.hpp>
#include <map>

// Reads the pipeline file, which docs/pipeline-files.md specifies and export_sklearn.py writes.
namespace limpid::detail::formats {

inline constexpr int pipeline_format_version = 1;

/// Reads one file. Its limits lie far above any real pipeline, and keep the work in proportion to the file.
LIMPID_DEFERRED
class PipelineReader {
 public:
  [[nodiscard]] static Pipeline read(const json::Document& root, const LoadOptions& options) {
    require_version(root["version"].integer(), pipeline_format_version);
    refuse_options(options);
    if (!root.has("checks")) files::malformed("it has no \"checks\", without which limpid trusts no pipeline");
    const Checks<> checks(root["checks"]);
    Columns columns{.count = checks.columns()};
    if (const json::Document* const saved = root.find("schema")) columns.schema = read_schema(*saved);
    if (!columns.schema.empty() && columns.schema.size() != columns.count) {
      files::malformed("its checks have ", columns.count, " columns but its schema has ", columns.schema.size());
    }

    PipelineReader reader;
    List<Feature> sources = columns.schema.features();
    reader.gather_labels(root, sources, /*depth=*/0);
    if (!reader.embedded_.empty()) columns.schema = Schema(std::move(sources), columns.schema.groups());
    reader.sources_ = columns.schema;

    Layers layers = reader.read_layers(root, columns, /*depth=*/0);
    Pipeline whole(layers.inner.model, layers.steps);
    checks.require_passed(ModelRef(whole), estimator_through(whole, layers));
    if (options.task == Task::unknown && options.classes.empty() && !options.codes) return whole;

    const ModelDescription facts = stated_facts(ModelRef(whole).description(), options);
    layers.steps.schema = facts.schema;
    layers.steps.meaning.task = facts.task;
    layers.steps.meaning.classes = facts.classes;
    return Pipeline(layers.inner.model, layers.steps);
  }

 private:
  static constexpr Index max_depth = 16;
  static constexpr Index max_models = 1024;
  static constexpr Index max_columns = Index{1} << 20;  // This counts what all of a file's models take together.

  enum class Type { trees, linear, file, pipeline, average };
  static constexpr text::Spellings<Type, 5> type_names{{"trees", "linear", "file", "pipeline", "average"}};

  /// The table that a model is given. Its schema is empty once a step has changed it.
  struct Columns {
    Index count = 0;
    Schema schema{};
  };

  struct Part {
    ModelRef model;
    Estimator estimator;
  };

  /// What a pipeline is put together from.
  struct Layers {
    Part inner;
    PipelineSteps steps;
  };

  /// The recorded answers hold for the exported model only, so nothing may change what it predicts.
  static void refuse_options(const LoadOptions& options) {
    if (options.rounds.choice != Rounds::Choice::as_saved) {
      files::malformed("`rounds` does not apply to a pipeline, whose file fixes them");
    }
    if (options.missing_value) {
      files::malformed("`missing_value` does not apply to a pipeline, whose own steps say what is missing");
    }
  }

  [[nodiscard]] static Part plain_part(const ModelRef& model) { return {model, estimator_of(model)}; }

  static void require_takes(Index features, const Columns& columns) {
    if (features != columns.count) {
      files::malformed("a model takes ", features, " columns but is given ", columns.count);
    }
  }

  /// The labels of a source may come from several models, and must be complete before any of them is wired to it.
  void gather_labels(const json::Document& saved, List<Feature>& sources, Index depth) {
    require_within_limit(depth, max_depth, "levels of models in models");
    for (const json::Document& member : saved.items_or_none("members")) gather_labels(member, sources, depth + 1);
    const json::Document* const model = saved.find("model");
    if (model == nullptr) return;
    if (!saved.has("categories")) return gather_labels(*model, sources, depth + 1);
    require_within_limit(std::ssize(embedded_) + 1, max_models, "models");
    const List<json::Document>& inputs = saved.items_or_none("inputs");
    const Index count = inputs.empty() ? sources.size() : inputs.back()["columns"].items().size();
    const ModelRef embedded = read_embedded(*model, {count});
    adopt_labels(saved["categories"].items(), embedded.description().schema, sources);
    embedded_.emplace(model, embedded);
  }

  [[nodiscard]] Part read_file_model(const json::Document& saved, const Columns& columns) const {
    const auto known = embedded_.find(&saved);
    const ModelRef model = known != embedded_.end() ? known->second : read_embedded(saved, columns);
    require_takes(model.description().features, columns);
    return plain_part(model);
  }

  [[nodiscard]] Part read_model(const json::Document& saved, const Columns& columns, Index depth) {
    require_within_limit(depth, max_depth, "levels of models in models");
    require_within_limit(++models_, max_models, "models");
    require_within_limit(columns_ += columns.count, max_columns, "columns in all its models");
    switch (value_named(type_names, "type of model", saved["type"].text())) {
      case Type::trees: return plain_part(trees_of(read_own_format(saved, {}), columns));
      case Type::linear: return plain_part(read_linear(saved, columns));
      case Type::file: return read_file_model(saved, columns);
      case Type::average: return read_average(saved["members"].items(), columns, depth);
      case Type::pipeline: break;
    }
    const Layers layers = read_layers(saved, columns, depth);
    const Pipeline pipeline(layers.inner.model, layers.steps);
    const Estimator estimator = estimator_through(pipeline, layers);
    return {described(pipeline), estimator};
  }

  [[nodiscard]] Layers read_layers(const json::Document& saved, const Columns& columns, Index depth) {
    PipelineSteps steps;
    steps.inputs = read_input_steps(saved.items_or_none("inputs"));
    steps.outputs = read_output_steps(saved.items_or_none("outputs"));
    steps.source = saved.text_or("source", "");
    if (const json::Document* const meaning = saved.find("meaning")) steps.meaning = read_meaning(*meaning);
    const bool has_inputs = !steps.inputs.empty();
    steps.schema = has_inputs && columns.schema.empty() ? Schema(List<Feature>(columns.count)) : columns.schema;

    const Part inner =
        read_model(saved["model"], has_inputs ? Columns{steps.inputs.back().columns.size()} : columns, depth + 1);
    recode_categories(saved.items_or_none("categories"), sources_, inner.model.description().schema, steps.inputs);
    return {inner, std::move(steps)};
  }

  [[nodiscard]] static Estimator estimator_through(const Pipeline& pipeline, const Layers& layers) {
    return [pipeline, outputs = layers.steps.outputs, inside = layers.inner.estimator](const Matrix& rows) {
      Estimate estimate = inside(pipeline.transform(rows));
      follow_steps(outputs, estimate);
      return estimate;
    };
  }

  [[nodiscard]] Part read_average(const List<json::Document>& saved, const Columns& columns, Index depth) {
    List<ModelRef> models;
    List<Estimator> estimators;
    for (Index m = 0; m < saved.size(); ++m) {
      const Part member = at_place(
          "member", m, [&] { return files::complaining([&] { return read_model(saved[m], columns, depth + 1); }); });
      models.push_back(member.model);
      estimators.push_back(member.estimator);
    }
    const ModelRef mean = average(models);
    const Estimator estimator = mean_estimator(std::move(estimators));
    return {mean, estimator};
  }

  /// The number of features is compared first, since a few digits can claim millions of them.
  [[nodiscard]] static ModelRef trees_of(EnsembleParts parts, const Columns& columns) {
    require_takes(parts.features, columns);
    return described(TreeEnsemble(std::move(parts)));
  }

  [[nodiscard]] static ModelRef read_linear(const json::Document& saved, const Columns& columns) {
    const List<json::Document>& lists = saved["coefficients"].items();
    List<double> coefficients;
    for (const json::Document& list : lists) {
      const List<double> row = list.numbers();
      require_takes(row.size(), columns);
      coefficients.insert(coefficients.end(), row.begin(), row.end());
    }
    LinearParts parts;
    parts.coefficients = Eigen::Map<const Matrix>(coefficients.data(), lists.size(), columns.count);
    parts.intercepts = numbers_or_none(saved, "intercepts");
    parts.link = read_link(saved);
    parts.schema = columns.schema;
    parts.source = saved.text_or("source", "");
    if (const json::Document* const meaning = saved.find("meaning")) parts.meaning = read_meaning(*meaning);
    return described(LinearModel(std::move(parts)));
  }

  [[nodiscard]] static SavedModel read_content(const json::Document& saved) {
    LoadOptions options;
    if (const json::Document* const rounds = saved.find("rounds")) {
      const List<std::int32_t> range = rounds->integers(2);
      options.rounds = Rounds::range(range[0], range[1]);
    }
    if (const double marker = saved.number_or("missing_value", missing); !std::isnan(marker)) {
      options.missing_value = marker;
    }

    const std::string& content = saved["content"].text();
    const std::string_view encoding = saved.text_or("encoding", "");
    if (encoding.empty()) return read_any_format(content, options);
    if (encoding != "base64") files::malformed("its encoding ", files::in_quotes(encoding), " is not base64");
    const std::optional<std::string> bytes = text::from_base64(content);
    if (!bytes) files::malformed("it is not valid base64");
    return read_any_format(*bytes, options);
  }

  [[nodiscard]] static ModelRef read_embedded(const json::Document& saved, const Columns& columns) {
    SavedModel content;
    try {
      content = read_content(saved);
    } catch (const files::Malformed& complaint) {
      files::malformed("the file inside it: ", complaint.what());
    }
    if (std::holds_alternative<json::Document>(content)) files::malformed("the file inside it is a pipeline too");
    const bool is_margin = saved.flag_or("margin", false);
    if (const ModelRef* const model = std::get_if<ModelRef>(&content)) {
      require_takes(model->description().features, columns);
      return is_margin ? margin_of(*model) : *model;
    }
    auto& parts = std::get<EnsembleParts>(content);
    if (is_margin) {
      // The raw score is this model's prediction, so it has no link left to set aside.
      parts.meaning = trees::margin_meaning(parts.link, parts.meaning);
      parts.link = {};
    }
    return trees_of(std::move(parts), columns);
  }

  Schema sources_;
  std::map<const json::Document*, ModelRef> embedded_;  // The files that have been read for their labels.
  Index models_ = 0;
  Index columns_ = 0;
};

/// Returns the model in any file that limpid reads.
LIMPID_DEFERRED
[[nodiscard]] Pipeline as_pipeline(SavedModel saved, const LoadOptions& options) {
  if (auto* const parts = std::get_if<EnsembleParts>(&saved)) return Pipeline(TreeEnsemble(std::move(*parts)));
  if (const auto* const model = std::get_if<ModelRef>(&saved)) return Pipeline(*model);
  return PipelineReader<>::read(std::get<json::Document>(saved), options);
}

}  // namespace limpid::detail::formats

#include "model_file.hpp"

#include <limpid/io/pipeline_file.hpp>
#include <limpid/models/offset.hpp>

#include "onnx_file.hpp"
#include "paths.hpp"
#include "row_selection.hpp"

namespace explain {
namespace {

limpid::Rounds parse_rounds(const std::string& text) {
  const std::string word = lower_case(text);
  if (word == "all") return limpid::Rounds::all();
  if (word == "best") return limpid::Rounds::best();
  if (const auto count = parse_whole_number<limpid::Index>(word)) return limpid::Rounds::first(*count);
  throw std::invalid_argument("--rounds must be all, best or a number, not " + word);
}

limpid::LoadOptions load_options(const Arguments& arguments) {
  limpid::LoadOptions options{.missing_value = arguments.missing_value, .codes = arguments.codes};
  if (!arguments.rounds.empty()) options.rounds = parse_rounds(arguments.rounds);
  if (!arguments.task.empty()) options.task = task_words().at(arguments.task);
  for (const std::string& label : arguments.classes) options.classes.push_back(label);
  return options;
}

/// This is the one place that knows the kinds of model file. The result states its features and its outputs.
limpid::ModelRef open_file(const Arguments& arguments) {
  if (is_onnx(arguments)) return open_onnx(arguments);
  refuse_option(!arguments.onnx_output.empty(), "--onnx-output", "to a model that is not an .onnx file");
  refuse_option(arguments.missing_text.has_value(), "--missing-text", "to a model that is not an .onnx file");
  return limpid::described(limpid::load_pipeline(path_of(arguments.model), load_options(arguments)));
}

limpid::ModelRef with_unit(const limpid::ModelRef& model, limpid::OutputUnit unit) {
  limpid::OutputMeaning meaning = model.description().meaning();
  refuse_option(meaning.unit != limpid::OutputUnit::unknown && meaning.unit != unit, "--unit",
                "to a model whose file gives another");
  meaning.unit = unit;
  return with_meaning(model, meaning);
}

limpid::TreeEnsemble trees_with_meaning(const limpid::TreeEnsemble& trees, const limpid::OutputMeaning& meaning) {
  limpid::EnsembleParts parts = trees.parts();
  parts.meaning = meaning;
  return limpid::TreeEnsemble(std::move(parts));
}

/// The offset passes through the encoding, and joins the trees behind it. `facts` has the schema with its column.
limpid::ModelRef encoded_with_offset(const limpid::EncodedTrees& plain, limpid::ModelDescription facts) {
  const auto encoding = std::make_shared<limpid::EncodedTrees>(plain);
  encoding->trees = limpid::with_offset(*plain.trees.get(), facts.schema.features().back().name);
  encoding->credited.push_back({facts.features - 1});
  encoding->encode = [encode = plain.encode](const limpid::Matrix& rows, limpid::Matrix& encoded) {
    encode(rows.leftCols(rows.cols() - 1), encoded);
    encoded.conservativeResize(Eigen::NoChange, encoded.cols() + 1);
    encoded.rightCols<1>() = rows.rightCols<1>();
  };
  facts.encoded = encoding;
  const auto predict = [encoding](const limpid::Matrix& rows) {
    limpid::Matrix encoded;
    encoding->encode(rows, encoded);
    return encoding->trees.get()->predict(encoded);
  };
  return limpid::described(predict, facts);
}

}  // namespace

const std::map<std::string, limpid::Task>& task_words() {
  using enum limpid::Task;
  static const std::map<std::string, limpid::Task> words{{"regression", regression}, {"classification", classification},
                                                         {"binary", binary},         {"multiclass", multiclass},
                                                         {"multilabel", multilabel}, {"ranking", ranking},
                                                         {"survival", survival},     {"anomaly", anomaly}};
  return words;
}

const std::map<std::string, limpid::OutputUnit>& unit_words() {
  using enum limpid::OutputUnit;
  static const std::map<std::string, limpid::OutputUnit> words{{"target", target},
                                                               {"log_target", log_target},
                                                               {"probability", probability},
                                                               {"log_odds", log_odds},
                                                               {"score", score}};
  return words;
}

limpid::ModelRef open_model(const Arguments& arguments) {
  const limpid::ModelRef model = open_file(arguments);
  return arguments.unit.empty() ? model : with_unit(model, unit_words().at(arguments.unit));
}

limpid::ModelRef with_meaning(const limpid::ModelRef& model, const limpid::OutputMeaning& meaning) {
  if (meaning == model.description().meaning()) return model;
  limpid::ModelDescription facts{
      .task = meaning.task, .classes = meaning.classes, .unit = meaning.unit, .cutoff = meaning.cutoff};
  // The trees need the meaning too, since that of their margin follows from it.
  if (const auto* const trees = model.description().trees.get()) facts.trees = trees_with_meaning(*trees, meaning);
  return limpid::described(model, facts);
}

limpid::ModelRef with_offset_column(const limpid::ModelRef& model, const std::string& name) {
  refuse_option(trees_within(model) == nullptr, "--offset", "to a model that is not a sum of trees");
  const limpid::ModelDescription& own = model.description();
  limpid::List<limpid::Feature> features = own.schema.features();
  features.resize(own.features);
  features.push_back({.name = name});
  const limpid::Schema schema(std::move(features), own.schema.groups());
  const limpid::ModelDescription facts{.schema = schema,
                                       .task = own.task,
                                       .classes = own.classes,
                                       .unit = own.unit,
                                       .features = schema.size(),
                                       .settings = own.settings};
  if (own.trees.get() == nullptr) return encoded_with_offset(*own.encoded, facts);
  return limpid::described(limpid::with_offset(*own.trees.get(), name), facts);
}

limpid::ModelRef on_scale(const limpid::ModelRef& model, const std::string& scale) {
  if (scale != "margin") return model;
  refuse_option(!limpid::has_margin(model.description()), "--scale margin",
                "to this model, which has no raw score besides its prediction");
  return limpid::margin_of(model);
}

const limpid::TreeEnsemble* trees_within(const limpid::ModelRef& model) {
  const limpid::ModelDescription& own = model.description();
  return own.trees.get() == nullptr && own.encoded ? own.encoded->trees.get() : own.trees.get();
}

limpid::Matrix predictions_of(const limpid::ModelRef& model, const limpid::DataView& rows,
                              const limpid::Execution& execution) {
  const limpid::TreeEnsemble* const trees = model.description().trees.get();
  return trees != nullptr ? trees->predict(rows, execution) : model.predict(rows, execution);
}

limpid::OutputRules rules_of(const limpid::ModelRef& model) {
  return {model.description().meaning(), model.description().outputs};
}

std::optional<limpid::Index> chosen_output(const Arguments& arguments, const limpid::OutputRules& rules) {
  if (!arguments.class_name) return arguments.output;
  refuse_option(!rules.classifies() && rules.meaning().task != limpid::Task::unknown, "--class",
                "to a model without classes");
  const limpid::Index position = rules.find_class(*arguments.class_name);
  if (rules.outputs() > 1) return position;
  refuse_option(position == 0 && rules.meaning().classes.size() != 1, "--class " + *arguments.class_name,
                "here, since the model's only output is about the other class");
  return 0;
}

}  // namespace explain

#include "model_file.hpp"

#include <limpid/io/model_file.hpp>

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

limpid::TreeEnsemble with_unit(const limpid::TreeEnsemble& model, limpid::OutputUnit unit) {
  limpid::OutputMeaning meaning = model.parts().meaning;
  refuse_option(meaning.unit != limpid::OutputUnit::unknown && meaning.unit != unit, "--unit",
                "to a model whose file gives another");
  meaning.unit = unit;
  return with_meaning(model, meaning);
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

limpid::TreeEnsemble open_model(const Arguments& arguments) {
  limpid::LoadOptions options{.missing_value = arguments.missing_value, .codes = arguments.codes};
  if (!arguments.rounds.empty()) options.rounds = parse_rounds(arguments.rounds);
  if (!arguments.task.empty()) options.task = task_words().at(arguments.task);
  for (const std::string& label : arguments.classes) options.classes.push_back(label);
  const limpid::TreeEnsemble model = limpid::load_model(arguments.model, options);
  return arguments.unit.empty() ? model : with_unit(model, unit_words().at(arguments.unit));
}

limpid::TreeEnsemble with_meaning(const limpid::TreeEnsemble& model, const limpid::OutputMeaning& meaning) {
  if (meaning == model.parts().meaning) return model;
  limpid::EnsembleParts parts = model.parts();
  parts.meaning = meaning;
  return limpid::TreeEnsemble(std::move(parts));
}

limpid::OutputRules rules_of(const limpid::TreeEnsemble& model) {
  return {limpid::described(model).description().meaning(), model.outputs()};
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

#pragma once
#include <algorithm>
#include <limpid/core/about.hpp>
#include <limpid/detail/arithmetic.hpp>
#include <limpid/detail/meaning/spellings.hpp>
#include <limpid/detail/text/numbers.hpp>
#include <limpid/detail/text/spellings.hpp>
#include <limpid/io/json_writer.hpp>

// A result's `about` in words. Whatever a model does not describe is left out.
namespace limpid::detail::results {

inline constexpr text::Spellings<Scale, 4> scale_names{{"prediction", "margin", "logit", "loss"}};

using meaning::task_names;
using meaning::unit_names;

/// Returns the text with spaces for its control characters, so that a name cannot break a line or steer a terminal.
[[nodiscard]] inline std::string printable(std::string text) {
  constexpr char delete_key = 0x7f;
  for (char& c : text) {
    if (static_cast<unsigned char>(c) < ' ' || c == delete_key) c = ' ';
  }
  return text;
}

[[nodiscard]] inline bool says_nothing(const OutputMeaning& meaning) {
  return meaning.task == Task::unknown && meaning.unit == OutputUnit::unknown && meaning.classes.empty();
}

/// Returns whether there is nothing to print or save, as for a list that the caller has put together.
[[nodiscard]] inline bool is_blank(const About& about) {
  return about.method.empty() && about.settings.empty() && !about.seed && about.scale == Scale::prediction &&
         about.model_rows == 0 && says_nothing(about.meaning);
}

/// Returns the one output that a result is about, or -1 if it is about several or does not say. `stated` is what the
/// result itself says, if it has a member for that.
[[nodiscard]] inline Index explained_output(const About& about, std::optional<Index> stated) {
  if (stated) return *stated;
  if (about.outputs == 1) return 0;
  for (const Setting& setting : about.settings) {
    if (setting.name == "output" && is_code(setting.number.value_or(-1))) return static_cast<Index>(*setting.number);
  }
  return -1;
}

/// Returns the label of the class that an output is about, or "". That is also the answer for the output -1.
[[nodiscard]] inline std::string class_label(const About& about, Index output) {
  return output < 0 ? "" : about.meaning.class_of(output, about.outputs);
}

/// Returns the unit that people are told. On the margin or logit scale, a method works out a unit even for a model that
/// says nothing. Only JSON has that one: for such a model, the name of the scale tells as much.
[[nodiscard]] inline OutputUnit shown_unit(const About& about) {
  const bool is_described = about.meaning.task != Task::unknown || !about.meaning.classes.empty();
  return is_described || about.scale == Scale::prediction ? about.meaning.unit : OutputUnit::unknown;
}

/// Returns what the result's numbers measure, or else the name of their scale.
[[nodiscard]] inline std::string_view unit_name(const About& about) {
  switch (shown_unit(about)) {
    case OutputUnit::probability: return "probability";
    case OutputUnit::log_odds: return "log-odds";
    case OutputUnit::log_target: return "log of the prediction";
    case OutputUnit::score: return "score";
    case OutputUnit::target: return "prediction";
    case OutputUnit::unknown: break;
  }
  return scale_names(about.scale);
}

/// Returns what one output is: "probability of benign", "margin for class 2", or only "prediction".
LIMPID_DEFERRED
[[nodiscard]] std::string quantity(const About& about, Index output) {
  const std::string label = class_label(about, output);
  if (label.empty()) return std::string(unit_name(about));
  const bool is_chance = about.meaning.unit == OutputUnit::probability || about.meaning.unit == OutputUnit::log_odds;
  const bool is_number = label.find_first_not_of("-.0123456789") == std::string::npos;
  return concat(unit_name(about), is_chance ? " of " : " for ", is_number ? "class " : "", label);
}

/// Returns "name (note)", or the name alone if the note is empty.
LIMPID_DEFERRED
[[nodiscard]] std::string with_note(const std::string& name, const std::string& note) {
  return note.empty() ? name : concat(name, " (", note, ')');
}

/// Returns a setting's value as people see it.
LIMPID_DEFERRED
[[nodiscard]] std::string shown_value(const Setting& setting) {
  return setting.number && setting.text.empty() ? text::rounded(*setting.number) : setting.text;
}

/// Returns one line, such as "TreeSHAP (scale: margin; explains: log-odds of defaulted; game: path-dependent)".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string caption(const About& about, std::optional<Index> output = {}) {
  std::string line = concat(about.method, " (scale: ", scale_names(about.scale));
  const std::string explained = quantity(about, explained_output(about, output));
  if (explained != scale_names(about.scale)) line += concat("; explains: ", explained);
  for (const Setting& setting : about.settings) {
    line += concat("; ", setting.name, ": ", shown_value(setting));
  }
  if (about.seed) line += concat("; seed: ", *about.seed);
  if (about.model_rows > 0) line += concat("; model rows: ", about.model_rows);
  return printable(line + ')');
}

/// Writes the key "meaning".
LIMPID_DEFERRED
void write_meaning(JsonWriter& json, const About& about, std::optional<Index> output) {
  const OutputMeaning& meaning = about.meaning;
  if (says_nothing(meaning)) return;
  json.key("meaning").open('{');
  if (meaning.task != Task::unknown) json.member("task", task_names(meaning.task));
  if (meaning.unit != OutputUnit::unknown) json.member("unit", unit_names(meaning.unit));
  if (!meaning.classes.empty()) json.member("classes", meaning.classes);
  const std::string label = class_label(about, explained_output(about, output));
  if (!label.empty()) json.member("class", label);
  json.close('}');
}

}  // namespace limpid::detail::results

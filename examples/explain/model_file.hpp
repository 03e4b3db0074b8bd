#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/models/ensemble.hpp>
#include <limpid/models/margin.hpp>
#include <map>

#include "arguments.hpp"

// Opens the model with what the command line says about it. Whatever follows from its meaning is left to the library.
namespace explain {

/// The words that --task takes.
const std::map<std::string, limpid::Task>& task_words();

/// The words that --unit takes.
const std::map<std::string, limpid::OutputUnit>& unit_words();

/// Returns the model of --model, without the term of --offset.
[[nodiscard]] limpid::ModelRef open_model(const Arguments& arguments);

/// Returns the same model with what `meaning` adds to its own.
[[nodiscard]] limpid::ModelRef with_meaning(const limpid::ModelRef& model, const limpid::OutputMeaning& meaning);

/// Returns the model with one more, last column called `name`, which is a term of its margin.
[[nodiscard]] limpid::ModelRef with_offset_column(const limpid::ModelRef& model, const std::string& name);

/// Returns the model on the scale that a word of --scale names.
[[nodiscard]] limpid::ModelRef on_scale(const limpid::ModelRef& model, const std::string& scale);

/// Returns the trees that TreeSHAP would explain, whether or not an encoding lies before them, or null.
[[nodiscard]] const limpid::TreeEnsemble* trees_within(const limpid::ModelRef& model);

/// Predicts rows. Unlike the model's own `predict`, it lets trees answer with numbers that are not finite.
[[nodiscard]] limpid::Matrix predictions_of(const limpid::ModelRef& model, const limpid::DataView& rows,
                                            const limpid::Execution& execution);

[[nodiscard]] limpid::OutputRules rules_of(const limpid::ModelRef& model);

/// Returns the output that --output gives by its position, or --class by its label.
[[nodiscard]] std::optional<limpid::Index> chosen_output(const Arguments& arguments, const limpid::OutputRules& rules);

}  // namespace explain

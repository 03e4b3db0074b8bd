#pragma once
#include <limpid/core/output_rules.hpp>
#include <limpid/models/ensemble.hpp>
#include <map>

#include "arguments.hpp"

// Opens the model with what the command line says about it. Whatever follows from its meaning is left to the library.
namespace explain {

/// The words that --task takes.
const std::map<std::string, limpid::Task>& task_words();

/// The words that --unit takes.
const std::map<std::string, limpid::OutputUnit>& unit_words();

/// Returns the model of --model, without the term of --offset.
[[nodiscard]] limpid::TreeEnsemble open_model(const Arguments& arguments);

/// Returns the same trees with another meaning.
[[nodiscard]] limpid::TreeEnsemble with_meaning(const limpid::TreeEnsemble& model,
                                                const limpid::OutputMeaning& meaning);

[[nodiscard]] limpid::OutputRules rules_of(const limpid::TreeEnsemble& model);

/// Returns the output that --output gives by its position, or --class by its label.
[[nodiscard]] std::optional<limpid::Index> chosen_output(const Arguments& arguments, const limpid::OutputRules& rules);

}  // namespace explain

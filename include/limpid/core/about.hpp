#pragma once
#include <cstdint>
#include <limpid/core/output_meaning.hpp>
#include <limpid/core/types.hpp>
#include <optional>
#include <string>

namespace limpid {

/// Where along the way from a model's raw score to its answer a result's numbers were taken.
enum class Scale {
  prediction,  ///< The model's answer.
  margin,      ///< A model's raw score, before the `Link`, such as a sigmoid, that makes it the answer.
  logit,       ///< log(p / (1 - p)) of the model's answer.
  loss,        ///< How wrong the answer is, given a label. Only the results of `loss_shap` have it.
};

/// One option that shaped a result. It holds a number or a text. If it has both, JSON gets the number and people the
/// text.
struct Setting {
  /// Takes the setting's name, and a number or a text.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Setting(std::string setting, Number value) : name(std::move(setting)), number(static_cast<double>(value)) {}
  Setting(std::string setting, std::string value) : name(std::move(setting)), text(std::move(value)) {}

  std::string name;              ///< Such as "coalitions". It is the setting's key in JSON.
  std::optional<double> number;  ///< It is empty for a text.
  std::string text;              ///< It is empty for a number that needs no words.
};

/// How a result was made, and what its numbers mean.
struct About {
  std::string method{};                 ///< Such as "TreeSHAP".
  List<Setting> settings{};             ///< The options and sizes that shaped it, and any that the model states.
  std::optional<std::uint64_t> seed{};  ///< It is empty if nothing was drawn.
  Scale scale = Scale::prediction;      ///< What its numbers are measured on.
  Index model_rows = 0;                 ///< The rows that the model predicted, or that a fast path stood in for.
  OutputMeaning meaning{};              ///< As the model describes it, but with the unit of the result's own `scale`.
  Index outputs = 0;                    ///< How many outputs the model has; 0 for a result that no model went into.
};

}  // namespace limpid

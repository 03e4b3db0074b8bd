#pragma once
#include <cstdint>
#include <limpid/core/types.hpp>
#include <optional>
#include <string>
#include <type_traits>

namespace limpid {

/// What a result's numbers measure.
enum class Scale {
  prediction,  ///< The model's answer.
  margin,      ///< A tree model's raw score, before its link.
  logit,       ///< log(p / (1 - p)) of the model's answer.
};

/// One option that shaped a result: a number, or else a text.
struct Setting {
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Setting(std::string setting, Number value) : name(std::move(setting)), number(static_cast<double>(value)) {}
  Setting(std::string setting, std::string value) : name(std::move(setting)), text(std::move(value)) {}

  std::string name;
  std::optional<double> number;
  std::string text;
};

/// How a result was made.
struct About {
  std::string method{};
  List<Setting> settings{};
  std::optional<std::uint64_t> seed{};  ///< Empty if nothing was drawn.
  Scale scale = Scale::prediction;
  Index model_rows = 0;  ///< The rows that the model predicted, or that a fast path stood in for.
};

namespace detail {

/// What a model or a game says of itself, with a method's own account in front.
template <class = void>
[[nodiscard]] About extended(About about, std::string method, const List<Setting>& settings,
                             std::optional<std::uint64_t> seed, Index model_rows) {
  about.method = std::move(method);
  about.settings.insert(about.settings.begin(), settings.begin(), settings.end());
  about.seed = seed;
  about.model_rows = model_rows;
  return about;
}

}  // namespace detail
}  // namespace limpid

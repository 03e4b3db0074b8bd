#pragma once
#include <array>
#include <limpid/io/json_writer.hpp>
#include <limpid/validation/interval.hpp>
#include <string>

// What the results of validation/ share when they are shown or saved.
namespace limpid::detail::results {

/// Figures in sentences and on the report's page have this many significant digits.
inline constexpr int plain_digits = 3;

/// Returns what people call one of `metrics`, as a table's head has it: "Log loss" for "log_loss".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string metric_title(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, const char*>, 10> titles{{{"accuracy", "Accuracy"},
                                                                             {"auc", "AUC"},
                                                                             {"log_loss", "Log loss"},
                                                                             {"brier", "Brier score"},
                                                                             {"mse", "MSE"},
                                                                             {"mae", "MAE"},
                                                                             {"r2", "R²"},
                                                                             {"concordance", "Concordance"},
                                                                             {"ndcg", "NDCG"},
                                                                             {"ndcg_linear", "Linear NDCG"}}};
  for (const auto& [known, title] : titles) {
    if (name == known) return title;
  }
  return std::string(name);
}

/// Writes an object with the keys "value", "lower" and "upper".
LIMPID_DEFERRED
void write_interval(JsonWriter& json, const Interval& interval) {
  json.open('{').member("value", interval.value).member("lower", interval.lower).member("upper", interval.upper);
  json.close('}');
}

}  // namespace limpid::detail::results

#pragma once
#include <array>
#include <limpid/detail/results/about.hpp>
#include <limpid/detail/results/wording.hpp>
#include <limpid/detail/text/strings.hpp>
#include <limpid/io/json_writer.hpp>
#include <limpid/validation/interval.hpp>
#include <string>

// What the results of validation/ share when they are shown or saved.
namespace limpid::detail::results {

/// How people see one figure.
struct FigureStyle {
  std::string title{};
  bool is_percent = false;
  bool is_difference = false;  ///< It then has a sign, and a percentage is in points.

  [[nodiscard]] double scaled(double value) const { return is_percent ? 100 * value : value; }

  /// Returns the number without its unit.
  [[nodiscard]] std::string bare(double value) const {
    if (std::isinf(value)) return "no limit";
    const double shown = is_percent ? std::round(scaled(value) * 1000) / 1000 : value;
    return is_difference ? text::with_sign(shown, plain_digits) : text::rounded(shown, plain_digits);
  }

  [[nodiscard]] const char* unit() const { return !is_percent ? "" : is_difference ? " points" : "%"; }
  [[nodiscard]] std::string operator()(double value) const { return bare(value) + unit(); }

  /// Returns "1.2 to 3.4", or "" if the interval has no ends.
  [[nodiscard]] std::string ends(const Interval& interval) const {
    return std::isnan(interval.lower) ? "" : concat(bare(interval.lower), " to ", bare(interval.upper));
  }

  /// Returns "2.3% (1.2 to 3.4)".
  [[nodiscard]] std::string whole(const Interval& interval) const {
    return with_note((*this)(interval.value), ends(interval));
  }
};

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

/// Returns the same for the middle of a sentence: "log loss", but "AUC".
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string metric_phrase(std::string_view name) {
  const std::string title = metric_title(name);
  const bool is_plain_word = name == "accuracy" || name == "log_loss" || name == "concordance";
  return is_plain_word ? text::lower_case(title) : title;
}

/// Returns the sentences with a space between them, passing over empty ones.
LIMPID_DEFERRED
LIMPID_COLD [[nodiscard]] std::string in_a_row(const List<std::string>& sentences) {
  std::string all;
  for (const std::string& sentence : sentences) all += (all.empty() || sentence.empty() ? "" : " ") + sentence;
  return all;
}

/// Writes an object with the keys "value", "lower" and "upper".
LIMPID_DEFERRED
void write_interval(JsonWriter& json, const Interval& interval) {
  json.open('{').member("value", interval.value).member("lower", interval.lower).member("upper", interval.upper);
  json.close('}');
}

}  // namespace limpid::detail::results

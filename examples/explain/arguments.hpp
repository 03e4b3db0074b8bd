#pragma once
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace explain {

/// The command line, with a member for each option. An empty text, list or optional was not given, and neither was a
/// count of 0. main.cpp says what each option means.
struct Arguments {
  std::string model;
  std::string data;
  std::string background;
  std::string schema;
  std::string rows;
  std::string rounds;
  std::optional<double> missing_value;
  std::string decimal_mark;
  std::optional<std::uint64_t> seed;
  int threads = 0;
  std::string format = "text";
  std::string out;
  std::string label;
  std::string weight;
  std::string offset;
  std::string query;
  std::string task;
  std::string unit;
  std::vector<std::string> classes;
  bool codes = false;
  std::string onnx_output;
  std::optional<std::string> missing_text;
  std::optional<bool> has_header;
  bool allow_all_unseen = false;
  bool libsvm = false;
  std::optional<std::ptrdiff_t> first_index;
  std::optional<bool> label_weights;

  std::string method;
  std::string scale;
  std::string loss;
  std::optional<std::ptrdiff_t> output;
  std::optional<std::ptrdiff_t> top;
  bool interactions = false;
  bool mean = false;
  bool strict = false;
  bool within_data = false;
  bool no_cases = false;
  std::ptrdiff_t coalitions = 0;
  std::ptrdiff_t sample = 0;
  std::string metric;
  std::ptrdiff_t repeats = 10;
  std::ptrdiff_t conditional_bins = 0;
  std::string feature;
  std::optional<std::ptrdiff_t> points;
  std::ptrdiff_t samples = 5000;
  std::optional<double> cutoff;
  std::vector<std::string> fixed;
  std::vector<std::string> at_most;
  std::optional<std::string> class_name;
  std::vector<double> range;
  std::ptrdiff_t max_changes = 0;
  double precision = 0.95;
  std::string adverse;
  std::optional<double> change_cost;
  std::optional<std::ptrdiff_t> effort;
  std::string direction;
  std::vector<std::string> features;
  std::optional<double> around;
  std::vector<std::pair<std::string, std::string>> limits;
  std::vector<std::string> by;
  std::vector<std::string> sensitive;
  std::string compare;
  std::string compare_model;
  std::optional<std::ptrdiff_t> budget;
  std::string title;

  [[nodiscard]] std::uint64_t seed_or_default() const { return seed.value_or(0); }
};

/// A command line that is wrong in a way that its parser cannot see. The program then exits with status 2.
class UsageError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Ends a run whose output is complete, but whose claim was not proved under --strict. The exit status is then 3.
class NotProved : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option that would have no effect is an error, since whoever typed it expects one. `where` completes the sentence
/// "the option does not apply ...".
inline void refuse_option(bool is_given, const std::string& option, const std::string& where) {
  if (is_given) throw UsageError(option + " does not apply " + where);
}

inline std::string lower_case(std::string word) {
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return word;
}

/// Returns the number that the whole text spells, or nothing. The program stays in the "C" locale.
inline std::optional<double> parse_real(const std::string& text) {
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size()) return std::nullopt;
  return number;
}

// The commands.
void predict(const Arguments& arguments);
void shap(const Arguments& arguments);
void quality(const Arguments& arguments);
void importance(const Arguments& arguments);
void effects(const Arguments& arguments);
void lime(const Arguments& arguments);
void counterfactual(const Arguments& arguments);
void anchor(const Arguments& arguments);
void reasons(const Arguments& arguments);
void report(const Arguments& arguments);
void verify(const Arguments& arguments);
void output_range(const Arguments& arguments);
void largest_effect(const Arguments& arguments);
void sufficient_reason(const Arguments& arguments);

}  // namespace explain

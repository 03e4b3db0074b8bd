#pragma once
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace explain {

/// The command line. An empty text or optional was not given.
struct Arguments {
  std::string model;
  std::string data;
  std::string background;
  std::string schema;
  std::string rows;
  std::string rounds;
  std::optional<double> missing_value;
  std::string decimal_mark;
  std::uint64_t seed = 0;
  int threads = 0;
  std::string format = "text";
  std::string out;
  std::string label;

  std::string method;
  std::string scale;
  std::optional<std::ptrdiff_t> output;
  std::optional<std::ptrdiff_t> top;
  bool interactions = false;
  std::ptrdiff_t coalitions = 0;
  std::ptrdiff_t sample = 0;
  std::string metric;
  std::ptrdiff_t repeats = 10;
  std::ptrdiff_t conditional_bins = 0;
  std::string feature;
  std::optional<std::ptrdiff_t> points;
  std::ptrdiff_t samples = 5000;
  double cutoff = 0.5;
  bool has_cutoff = false;
  std::vector<std::string> fixed;
  std::optional<std::ptrdiff_t> target_class;
  std::vector<double> range;
  std::ptrdiff_t max_changes = 0;
  double precision = 0.95;
  std::string adverse = "higher";
};

void predict(const Arguments& a);
void shap(const Arguments& a);
void importance(const Arguments& a);
void effects(const Arguments& a);
void lime(const Arguments& a);
void counterfactual(const Arguments& a);
void anchor(const Arguments& a);
void reasons(const Arguments& a);
void report(const Arguments& a);

}  // namespace explain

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
  std::string scale = "margin";
  bool interactions = false;
  std::optional<std::ptrdiff_t> top;
};

void predict(const Arguments& arguments);
void shap(const Arguments& arguments);

}  // namespace explain

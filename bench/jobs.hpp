#pragma once
#include <chrono>
#include <fstream>
#include <limpid/io.hpp>
#include <map>
#include <nlohmann/json.hpp>

namespace bench {

using limpid::Index;
using limpid::Matrix;

class Request {
 public:
  explicit Request(nlohmann::json fields) : fields_(std::move(fields)) {}

  [[nodiscard]] bool has(const char* key) const { return fields_.contains(key); }
  [[nodiscard]] std::string text(const char* key) const { return fields_.at(key); }
  [[nodiscard]] Index integer(const char* key, Index otherwise = 0) const { return fields_.value(key, otherwise); }
  [[nodiscard]] double number(const char* key, double otherwise) const { return fields_.value(key, otherwise); }
  [[nodiscard]] std::uint64_t seed() const { return fields_.value("seed", 0U); }
  [[nodiscard]] limpid::Execution execution() const { return {.threads = fields_.value("threads", 1)}; }

  /// Peers that predict through the driver send the same model thousands of times.
  [[nodiscard]] limpid::TreeEnsemble model() const {
    static std::optional<std::pair<std::string, limpid::TreeEnsemble>> last;
    if (!last || last->first != text("model")) last.emplace(text("model"), limpid::load_model(text("model")));
    return last->second;
  }

  [[nodiscard]] Matrix matrix(const char* key) const {
    const nlohmann::json& array = fields_.at(key);
    Matrix values(array.at("rows").get<Index>(), array.at("cols").get<Index>());
    std::ifstream(array.at("path").get<std::string>(), std::ios::binary)
        .read(reinterpret_cast<char*>(values.data()), values.size() * 8);
    return values;
  }

 private:
  nlohmann::json fields_;
};

struct Timing {
  Matrix answer{};
  double seconds = limpid::infinity;
  std::map<std::string, double> notes{};
};

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The best of as many runs as fit in the request's budget of seconds, and of at least one. So it is for the peers.
template <class Work>
Timing best_time(const Request& request, const Work& work) {
  Timing timing;
  double spent = 0;
  do {
    timing.answer.resize(0, 0);
    const double seconds = seconds_of([&] { timing.answer = work(); });
    timing.seconds = std::min(timing.seconds, seconds);
    spent += seconds;
  } while (spent < request.number("budget", 0));
  return timing;
}

using Jobs = std::map<std::string, std::function<Timing(const Request&)>>;

void add_tree_jobs(Jobs& jobs);
void add_method_jobs(Jobs& jobs);
void add_local_jobs(Jobs& jobs);
void add_kernel_jobs(Jobs& jobs);
void add_partition_jobs(Jobs& jobs);
void add_interface_jobs(Jobs& jobs);
void add_sparse_jobs(Jobs& jobs);
void add_catboost_jobs(Jobs& jobs);
void add_linear_jobs(Jobs& jobs);
void add_pipeline_jobs(Jobs& jobs);
void add_probability_jobs(Jobs& jobs);
void add_proof_jobs(Jobs& jobs);
void add_report_jobs(Jobs& jobs);

}  // namespace bench

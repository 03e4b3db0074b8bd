// Times limpid for bench/run, which sends one job per line of JSON and reads one line back. Arrays travel in files.
#include <iostream>

#include "jobs.hpp"

int main() try {
  bench::Jobs jobs;
  bench::add_tree_jobs(jobs);
  bench::add_method_jobs(jobs);
  bench::add_local_jobs(jobs);
  bench::add_kernel_jobs(jobs);
  bench::add_partition_jobs(jobs);
  bench::add_interface_jobs(jobs);
  bench::add_sparse_jobs(jobs);
  bench::add_catboost_jobs(jobs);
  bench::add_linear_jobs(jobs);
  bench::add_pipeline_jobs(jobs);
  bench::add_probability_jobs(jobs);
  bench::add_proof_jobs(jobs);
  bench::add_report_jobs(jobs);
  for (std::string line; std::getline(std::cin, line);) {
    const bench::Request request(nlohmann::json::parse(line));
    const bench::Timing timing = jobs.at(request.text("job"))(request);
    std::ofstream(request.text("out"), std::ios::binary)
        .write(reinterpret_cast<const char*>(timing.answer.data()), timing.answer.size() * 8);
    const nlohmann::json reply{{"seconds", timing.seconds}, {"rows", timing.answer.rows()}, {"notes", timing.notes}};
    std::cout << reply << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

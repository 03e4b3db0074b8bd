#include <limpid/detail/parallel.hpp>
#include <set>

#include "support/numbers.hpp"

using limpid::detail::parallel_for;

TEST_CASE("Every task runs once, and progress rises to 1 on the calling thread", "[detail][threads]") {
  const int threads = GENERATE(1, 2, 7);
  List<int> runs(200, 0);
  List<double> reports;
  std::set<std::thread::id> reporters;
  const auto report = [&](double done) {
    reports.push_back(done);
    reporters.insert(std::this_thread::get_id());
  };
  parallel_for(200, {.threads = threads, .progress = report}, [&](Index task, Index) { ++runs[task]; }, 1);
  CHECK(runs == List<int>(200, 1));
  CHECK(std::is_sorted(reports.begin(), reports.end()));
  CHECK(reports.back() == 1);
  CHECK(reporters == std::set{std::this_thread::get_id()});
}

TEST_CASE("Work stays on the calling thread unless threads are asked for and it is long", "[detail][threads]") {
  const auto on_caller = [](Index, Index worker) { REQUIRE(worker == 0); };
  parallel_for(50, {}, on_caller, 1);
  parallel_for(50, {.threads = 4}, on_caller, 1e-5);

  std::atomic<int> arrived = 0;
  const auto meet = [&](Index, Index) {
    for (++arrived; arrived < 2;) std::this_thread::yield();
  };
  parallel_for(2, {.threads = 2}, meet);
  CHECK(arrived == 2);
}

TEST_CASE("The earliest task's exception is passed on, and cancelling stops the loop", "[detail][threads]") {
  const auto failing = [](Index task, Index) {
    if (task >= 5) throw std::domain_error(std::to_string(task));
  };
  CHECK_THROWS_WITH(parallel_for(100, {.threads = 4}, failing, 1), "5");

  std::atomic<bool> cancel = false;
  Index done = 0;
  CHECK_THROWS_AS(parallel_for(100, {.cancel = &cancel}, [&](Index, Index) { cancel = ++done == 3; }),
                  limpid::Cancelled);
  CHECK(done == 3);
  CHECK_THROWS_WITH(parallel_for(1, {.threads = -1}, failing), says("threads is -1"));
}

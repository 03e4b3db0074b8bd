#pragma once
#include <sys/stat.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

// The run-time switch of the mutated copy. LIMPID_MUTANT is the number of the mutant that is on. If LIMPID_REACHED
// names a folder, each switch that is passed leaves its number there.

namespace mutation {

enum class State : char { unvisited, off, on };

/// It calls no operator new and keeps errno, since tests watch both.
[[gnu::noinline]] inline State visit(int number) {
  const int error = errno;
  if (const char* folder = std::getenv("LIMPID_REACHED")) {
    char path[4096];
    std::snprintf(path, sizeof path, "%s/%d", folder, number);
    mkdir(path, S_IRWXU);
  }
  const char* chosen = std::getenv("LIMPID_MUTANT");
  const bool is_chosen = chosen != nullptr && std::atoi(chosen) == number;
  errno = error;
  return is_chosen ? State::on : State::off;
}

template <int Number>
inline std::atomic<State> state = State::unvisited;

template <int Number>
[[gnu::always_inline, gnu::no_profile_instrument_function]] constexpr bool is_on() {
  if (std::is_constant_evaluated()) return false;
  if (state<Number>.load(std::memory_order_relaxed) == State::unvisited) state<Number> = visit(Number);
  return state<Number>.load(std::memory_order_relaxed) == State::on;
}

}  // namespace mutation

#pragma once
#include <chrono>
#include <iostream>
#include <string>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace explain {

/// On standard error, if that is a terminal and the job takes long enough to need one.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void show(double done) {
    if (!is_terminal_ || Clock::now() < next_drawing_) return;
    next_drawing_ = Clock::now() + std::chrono::milliseconds(100);
    std::string bar(static_cast<std::size_t>(done * width), '#');
    bar.resize(width, '.');
    std::cerr << "\r[" << bar << "] " << static_cast<int>(done * 100) << '%' << std::flush;
    is_drawn_ = true;
  }

  void clear() {
    if (is_drawn_) std::cerr << "\r\033[K" << std::flush;
    is_drawn_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t width = 40;

  bool is_terminal_ = isatty(2) != 0;
  bool is_drawn_ = false;
  Clock::time_point next_drawing_ = Clock::now() + std::chrono::milliseconds(200);
};

}  // namespace explain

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

/// Draws a bar on standard error, if that is a terminal and the job takes long enough to need one.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// `done` is the share of the job, from 0 to 1.
  void show(double done) {
    if (!is_terminal_ || Clock::now() < next_drawing_) return;
    next_drawing_ = Clock::now() + redraw_interval;
    std::string bar(static_cast<std::size_t>(done * width), '#');
    bar.resize(width, '.');
    std::cerr << "\r[" << bar << "] " << static_cast<int>(done * 100) << '%' << std::flush;
    is_drawn_ = true;
  }

  void clear() {
    if (is_drawn_) std::cerr << '\r' << std::string(line_width, ' ') << '\r' << std::flush;
    is_drawn_ = false;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t width = 40;  // With the percentage, it fits a narrow terminal.
  static constexpr std::size_t line_width = width + sizeof("[] 100%");
  static constexpr std::chrono::milliseconds first_delay{200};
  static constexpr std::chrono::milliseconds redraw_interval{100};
  static constexpr int standard_error = 2;

#ifdef _WIN32
  bool is_terminal_ = _isatty(standard_error) != 0;
#else
  bool is_terminal_ = isatty(standard_error) != 0;
#endif
  bool is_drawn_ = false;
  Clock::time_point next_drawing_ = Clock::now() + first_delay;
};

}  // namespace explain

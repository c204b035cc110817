#pragma once

#include <chrono>
#include <iosfwd>
#include <string>

namespace attest {

/// One line on a terminal, shown once work has gone on for a moment, and wiped at the end.
class ProgressBar {
 public:
  using Clock = std::chrono::steady_clock;

  ProgressBar(std::ostream& terminal, Clock::time_point start);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar(ProgressBar&&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ProgressBar& operator=(ProgressBar&&) = delete;
  ~ProgressBar();

  /// A share that falls begins a new step, such as the next F, with an estimate of its own.
  void update(double share, Clock::time_point now);

 private:
  std::ostream* terminal_;
  Clock::time_point next_drawing_;
  Clock::time_point step_start_;
  double share_at_step_start_ = 0;
  double last_share_ = 0;
  std::size_t step_ = 1;
  bool drawn_ = false;
};

}  // namespace attest

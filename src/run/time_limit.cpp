#include "run/time_limit.hpp"

#include <algorithm>

namespace attest {

std::chrono::steady_clock::time_point deadline_after(double seconds) {
  constexpr double kLongestTimeout = 1e9;
  const std::chrono::duration<double> span(std::min(seconds, kLongestTimeout));
  return std::chrono::steady_clock::now() +
         std::chrono::duration_cast<std::chrono::nanoseconds>(span);
}

bool past_deadline(const Options& options) {
  return (options.interrupted && options.interrupted()) ||
         (options.deadline && std::chrono::steady_clock::now() >= *options.deadline);
}

void require_time_left(const Options& options) {
  if (past_deadline(options)) throw DeadlinePassed();
}

EvaluateOptions evaluate_options(const Options& options, bool trace) {
  return {trace, options.working_bits, at_once(options)};
}

}  // namespace attest

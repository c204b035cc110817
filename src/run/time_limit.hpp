#pragma once

#include <future>

#include "attest/check/check.hpp"
#include "support/cancellation.hpp"

namespace attest {

std::chrono::steady_clock::time_point deadline_after(double seconds);
bool past_deadline(const Options& options);

/// Throws DeadlinePassed once time is up.
void require_time_left(const Options& options);

/// For a Watch over work that has nothing to show if it is cut short. The options must outlive it.
inline std::function<void()> at_once(const Options& options) {
  if (!options.deadline && !options.interrupted) return {};
  return [&options] { require_time_left(options); };
}

/// The result of work on another thread. Python learns of Ctrl-C only when this one asks.
template <class Result>
Result wait_for(std::future<Result>& work, const Options& options) {
  while (work.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready)
    past_deadline(options);
  return work.get();
}

/// Throws LimitError in place of an undecided result.
template <class Result>
Result decided(Result result) {
  if (result.verdict == Verdict::undecided) throw LimitError(result.limit);
  return result;
}

/// For one evaluation within the same limits.
EvaluateOptions evaluate_options(const Options& options, bool trace);

}  // namespace attest

#pragma once

#include "attest/check/check.hpp"
#include "attest/numeric/errors.hpp"
#include "support/poll.hpp"

namespace attest {

std::chrono::steady_clock::time_point deadline_after(double seconds);
bool past_deadline(const Options& options);
inline constexpr const char* kTimeLimitMessage = "the time limit was reached; raise --timeout";

/// Throws LimitError once time is up.
void require_time_left(const Options& options);

/// The same, for code that knows no Options. They must outlive it.
inline Poll poll_of(const Options& options) {
  return [&options] { require_time_left(options); };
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

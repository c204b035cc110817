#include "run/work_scope.hpp"

#include <exception>

#include "run/time_limit.hpp"

namespace attest {
namespace {

using ScopeClock = std::chrono::steady_clock;

/// Time to replay a failure that was found just before the end, so that it is not lost.
constexpr std::chrono::milliseconds kGrace{500};

std::function<void()> with_grace(const Options& options) {
  if (!at_once(options)) return {};
  return [&options, end = std::optional<ScopeClock::time_point>()]() mutable {
    if (!end && past_deadline(options)) end = ScopeClock::now() + kGrace;
    if (end && ScopeClock::now() >= *end) throw DeadlinePassed();
  };
}

}  // namespace

WorkScope::WorkScope(const Options& options) : watch_(with_grace(options)) {
  // A thread's room for exceptions is made on first use, which aborts if memory has run out by
  // then.
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
}

}  // namespace attest

#pragma once

#include <functional>

namespace attest {

/// Long work calls it now and then. It throws to cancel the work.
using Poll = std::function<void()>;

inline void never_cancel() {}

/// For one thread's tiny steps, which cost less than a look at the clock.
inline Poll sparingly(Poll poll) {
  constexpr unsigned kStepsBetweenPolls = 4096;
  return [poll = std::move(poll), steps = 0U]() mutable {
    if (++steps % kStepsBetweenPolls == 0) poll();
  };
}

}  // namespace attest

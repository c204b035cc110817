// Lets a loop deep inside a job end it, with no options handed down.
#pragma once

#include <functional>

#include "attest/numeric/errors.hpp"

namespace attest {

inline constexpr const char* kTimeLimitMessage = "the time limit was reached; raise --timeout";

/// Time is up, or the job was interrupted. A scan or a check that meets it ends undecided.
class DeadlinePassed : public LimitError {
 public:
  DeadlinePassed() : LimitError(kTimeLimitMessage) {}
};

/// Call it in any loop that can run for seconds. It asks this thread's Watch, which may throw.
void mind_deadline();

/// While it lives, mind_deadline() on its thread calls `poll`. With none, an outer Watch stays on.
class Watch {
 public:
  explicit Watch(std::function<void()> poll);
  Watch(const Watch&) = delete;
  Watch(Watch&&) = delete;
  Watch& operator=(const Watch&) = delete;
  Watch& operator=(Watch&&) = delete;
  ~Watch();

 private:
  std::function<void()> poll_;
  const std::function<void()>* outer_;
};

}  // namespace attest

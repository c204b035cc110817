#pragma once

#include "attest/check/check.hpp"
#include "numeric/default_rounding.hpp"
#include "support/cancellation.hpp"

namespace attest {

/// Readies a thread for a job, whatever its host has done: the processor rounds as the kernel's
/// bounds need, and mind_deadline() obeys the options, which must outlive it. Every entry into the
/// library that takes Options opens one.
class WorkScope {
 public:
  explicit WorkScope(const Options& options);

 private:
  DefaultRounding rounding_;
  Watch watch_;
};

}  // namespace attest

// Invariants. One that guards a verdict is cheap and always on: use ensure(). For the others use
// assert(), which the sanitized builds check.
#pragma once

#include <cassert>
#include <stdexcept>
#include <string>

namespace attest {

[[noreturn]] inline void report_broken(const char* otherwise) {
  throw std::logic_error(std::string(otherwise) + "; please report this");
}

/// `otherwise` says what has gone wrong if it does not hold.
inline void ensure(bool holds, const char* otherwise) {
  if (!holds) report_broken(otherwise);
}

}  // namespace attest

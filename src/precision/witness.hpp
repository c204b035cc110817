#pragma once

#include "attest/check/check.hpp"

namespace attest {

/// Whether the plain evaluator proves that the subject fails on this input in this format.
bool fails_on(const Subject& subject, const Format& format, const Counterexample& witness);

}  // namespace attest

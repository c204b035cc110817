#pragma once

#include "numeric/machine.hpp"

namespace attest {

/// Whether the form of a one-output program proves that it never faults, and that it never falls,
/// or never rises, as all its variables rise.
bool is_provably_monotone(const ExactMachine& machine);

}  // namespace attest

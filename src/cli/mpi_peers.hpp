#pragma once

#include <memory>

#include "run/ledger.hpp"

namespace attest {

/// The other processes, if mpirun or srun started this one among several. Otherwise null. Throws
/// InputError if it did, but this build cannot reach them. It may fork, so call it before any
/// thread starts.
std::unique_ptr<Peers> join_launched_peers();

}  // namespace attest

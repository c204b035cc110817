#pragma once

#include <memory>

#include "run/ledger.hpp"

namespace attest {

/// The other processes, if mpirun or srun started this one among several. Otherwise null. Throws
/// InputError if it did, but this build has no MPI.
std::unique_ptr<Peers> join_launched_peers();

}  // namespace attest

#pragma once

#include "attest/constructions/construction.hpp"
#include "run/ledger.hpp"

namespace attest {

/// Files the scans under the construction's title and a checksum of its numbers, so that no tally
/// is ever taken for another model's. `ledger` may be null.
Options under_ledger(Options options, Ledger* ledger, const Construction& construction);

}  // namespace attest

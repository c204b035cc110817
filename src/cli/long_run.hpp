#pragma once

#include "cli/request.hpp"
#include "run/ledger.hpp"

namespace attest {

/// Starts the ledger for this command, from its checkpoint if it names one.
void begin_long_run(const std::string& command, const Request& request, Ledger& ledger);

}  // namespace attest

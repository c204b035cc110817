// Checkpoints and the names of proofs hold these, so a release may not respell them.
#pragma once

#include <string>

#include "attest/constructions/construction.hpp"

namespace attest {

/// "N=5 M=7"
std::string write_parameters(const NamedValues& parameters);
/// "match2 N=5 M=7"
std::string title_of(const Construction& construction);

}  // namespace attest

// Checkpoints and the names of proofs hold these, so a release may not respell them.
#pragma once

#include <string>

#include "attest/constructions/construction.hpp"

namespace attest {

/// "N=5 M=7"
std::string write_parameters(const NamedValues& parameters);
/// "match2 N=5 M=7"
std::string title_of(const Construction& construction);

/// Among a construction's facts: the parts of its key file that were not read as keys.
inline constexpr const char* kSkippedFact = "skipped";
/// That fact, or else nothing.
std::string skipped_in(const Construction& construction);
/// The same as a line of a report.
std::string skipped_line(const Construction& construction);

}  // namespace attest

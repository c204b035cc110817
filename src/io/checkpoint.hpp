#pragma once

#include <filesystem>

#include "attest/constructions/construction.hpp"
#include "check/ledger.hpp"

namespace attest {

/// Files of every released version must go on opening. tests/data holds one of each.
inline constexpr std::size_t kCheckpointVersion = 1;

/// Nothing if there is no such file. Throws InputError if it is damaged, or is another job's.
ProgressByScan read_checkpoint(const std::filesystem::path& path, const std::string& job);

/// Replaces the file in one step. Throws RunAborted, and leaves the old one, if it cannot.
void write_checkpoint(const std::filesystem::path& path, const std::string& job,
                      const ProgressByScan& progress);

/// Files the scans under the construction's title and a checksum of its numbers, so that no tally
/// is ever taken for another model's. `ledger` may be null.
Options under_ledger(Options options, Ledger* ledger, const Construction& construction);

}  // namespace attest

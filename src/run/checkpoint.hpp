#pragma once

#include <filesystem>

#include "run/ledger.hpp"

namespace attest {

/// Files of every released version must go on opening. tests/data holds one of each.
inline constexpr std::size_t kCheckpointVersion = 1;

/// Nothing if there is no such file. Throws InputError if it is no checkpoint of this job.
ProgressByScan read_checkpoint(const std::filesystem::path& path, const std::string& job);

/// Replaces the file in one step. Throws RunAborted, and leaves the old one, if it cannot.
void write_checkpoint(const std::filesystem::path& path, const std::string& job,
                      const ProgressByScan& progress);

/// Paths need not be UTF-8, which a checkpoint's JSON must be.
std::string in_ascii(const std::string& text);

}  // namespace attest

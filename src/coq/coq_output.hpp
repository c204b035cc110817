// Reads what Coq printed.
#pragma once

#include <filesystem>

#include "attest/io/prove.hpp"
#include "support/process.hpp"

namespace attest {

/// What is wrong with the output of one `Print Assumptions`, or nothing.
std::optional<std::string> unexpected_assumption(const std::string& printed);

/// Why a run of Coq failed.
struct CoqFailure {
  enum class Kind {
    /// A limit, or the machine, stopped it.
    stopped,
    /// A test gave `false`, which finer intervals may change.
    test_failed,
    rejected,
  };
  Kind kind;
  /// The cause, with advice.
  std::string problem;
};

/// For a run on one file of proofs. Throws InputError if the library is at fault.
CoqFailure failure_of_proof(const ProgramOutput& run, const CoqLimits& limits,
                            const std::filesystem::path& library);

/// Throws the InputError for a run that could not compile or load the library.
[[noreturn]] void fail_for_library(const ProgramOutput& run, const std::filesystem::path& library);

}  // namespace attest

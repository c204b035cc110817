#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "attest/constructions/construction.hpp"

namespace attest {

struct CoqLimits {
  /// For each run of coqc. Options::deadline applies too.
  std::chrono::seconds time{600};
  std::size_t memory_gibibytes = 8;
};

struct ProofResult {
  /// Certified or refuted only if Coq accepted the theorem that says so.
  Verdict verdict = Verdict::undecided;
  /// In the specification's words. Empty if attest found nothing to state.
  std::string theorem;
  /// The file that holds the accepted proof.
  std::filesystem::path file;
  std::string limit;
};

/// Has Coq prove the verdict at `fraction_bits`, or else that the least F is the least. The folder
/// gets the proof and the whole library, so that `make` in it checks everything again.
ProofResult prove(const Construction& construction, std::optional<long> fraction_bits,
                  const std::filesystem::path& folder, const Options& options = {},
                  const CoqLimits& limits = {});

}  // namespace attest

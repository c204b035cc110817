#pragma once

#include <span>
#include <string_view>

#include "attest/io/prove.hpp"
#include "coq/coq_goal.hpp"

namespace attest {

/// The files of proofs/, by path. The build puts them into the program.
std::span<const std::pair<std::string_view, std::string_view>> coq_library_files();

/// What Coq said of one goal.
struct CoqVerdict {
  /// Empty unless the proof was accepted, with only the allowed assumptions.
  std::filesystem::path file;
  std::string problem;
  /// Coq ran to an answer and disagreed, as opposed to reaching a limit.
  bool is_rejected = false;
};

/// A self-contained folder of the library and of accepted proofs.
class CoqFolder {
 public:
  /// Throws InputError if Coq is missing, or if the folder holds other files of the library's
  /// names.
  explicit CoqFolder(std::filesystem::path path);

  /// Only accepted goals are written to the folder.
  [[nodiscard]] std::vector<CoqVerdict> check(std::span<const CoqGoal> goals,
                                              const Options& options,
                                              const CoqLimits& limits) const;

 private:
  [[nodiscard]] std::vector<CoqVerdict> check_together(std::span<const CoqGoal> goals,
                                                       const std::filesystem::path& library,
                                                       const Options& options,
                                                       const CoqLimits& limits) const;

  std::filesystem::path path_;
};

}  // namespace attest

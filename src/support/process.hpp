// Runs other programs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace attest {

/// Throws InputError, naming the Debian package, if the program is not on the PATH.
void require_program(const std::string& program, const std::string& package);

struct ProgramOutput {
  bool succeeded = false;
  std::string out;
  std::string errors;
  bool timed_out = false;
};

struct ProgramLimits {
  /// Asked while it runs.
  std::function<bool()> is_out_of_time = {};
  std::optional<std::size_t> memory_bytes = {};
};

/// Runs a program, with no shell, on `input`.
ProgramOutput run_other_program(const std::vector<std::string>& words,
                                const std::string& input = "", const ProgramLimits& limits = {});

}  // namespace attest

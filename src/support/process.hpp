// Runs other programs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace attest {

bool has_program(const std::string& program);
/// Throws InputError, naming the Debian package, if the program is not on the PATH.
void require_program(const std::string& program, const std::string& package);

struct ProgramOutput {
  bool succeeded = false;
  std::string out;
  std::string errors;
  bool timed_out = false;
  /// The signal that ended it, if one did.
  std::optional<int> signal = {};
};

struct ProgramLimits {
  /// Asked while it runs.
  std::function<bool()> is_out_of_time = {};
  /// Of writable memory. Address space is not limited, as OCaml 5 reserves some 32 GiB of it.
  std::optional<std::size_t> memory_bytes = {};
};

/// Whether this process has a lower limit on memory than that, which its children inherit.
bool inherits_less_memory(std::size_t bytes);

/// Runs a program on `input`. No shell expands the words. Neither the program nor its children
/// outlive the call, or this process.
ProgramOutput run_other_program(const std::vector<std::string>& words,
                                const std::string& input = "", const ProgramLimits& limits = {});

}  // namespace attest

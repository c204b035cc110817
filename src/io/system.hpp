// Files that are written, and other programs that are run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace attest {

/// Throws InputError if the file's folder cannot take it. Call it before long work.
void require_writable(const std::filesystem::path& path);

/// Replaces the file in one step, so that a failure leaves the old one whole.
void replace_file(const std::filesystem::path& path, const std::string& bytes);

/// Throws InputError, naming the Debian package, if the program is not on the PATH.
void require_program(const std::string& program, const std::string& package);

struct ProgramOutput {
  bool succeeded = false;
  std::string out;
  std::string errors;
};

/// Runs a program, with no shell, on `input`.
ProgramOutput run_other_program(const std::vector<std::string>& words, const std::string& input);

}  // namespace attest

// Files that are written, and other programs that are run.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace attest {

/// Throws InputError if the file's folder cannot take it. Call it before long work.
void require_writable(const std::filesystem::path& path);

/// Replaces the file in one step, so that a failure leaves the old one whole.
void replace_file(const std::filesystem::path& path, const std::string& bytes);

void make_folder(const std::filesystem::path& path);

/// A new folder, which is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder(TemporaryFolder&&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Keeps other processes that lock the same folder waiting.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock(FolderLock&&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  FolderLock& operator=(FolderLock&&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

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

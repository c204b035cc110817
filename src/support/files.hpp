#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "support/spawn.hpp"

namespace attest {

/// The file's bytes. Throws InputError if it cannot be read, or is larger than `most_mebibytes`.
std::string read_file(const std::filesystem::path& path, std::size_t most_mebibytes);

/// Throws InputError if the file's folder cannot take it. Call it before long work.
void require_writable(const std::filesystem::path& path);

/// Replaces the file in one step, so that a failure leaves the old one whole.
void replace_file(const std::filesystem::path& path, const std::string& bytes);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

/// A file with no name that holds these bytes, and goes when it is closed.
OpenFile scratch_file(const std::string& bytes);
std::string read_back(std::FILE* file);

void make_folder(const std::filesystem::path& path);

/// A new folder, which is removed with its contents, even if this process is killed.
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
  Sentry sentry_;
};

/// Keeps other processes that lock the same folder waiting.
class FolderLock {
 public:
  /// Waits for its turn. `while_waiting` may throw, to give up.
  FolderLock(const std::filesystem::path& folder, const std::function<void()>& while_waiting);

 private:
  OpenFile folder_;
};

}  // namespace attest

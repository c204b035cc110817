#include "io/system.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <thread>

#include "attest/numeric/errors.hpp"
#include "numeric/spelling.hpp"

namespace attest {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using OpenFile = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail_to_write(const std::filesystem::path& path, int cause) {
  throw InputError(fmt::format("cannot write '{}': {}; check the folder and the disk",
                               path.string(), std::generic_category().message(cause)));
}

bool write_all(std::FILE* file, const std::string& bytes) {
  return std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() && std::fflush(file) == 0;
}

OpenFile scratch_file(const std::string& bytes) {
  OpenFile file(std::tmpfile());
  if (!file || !write_all(file.get(), bytes)) fail_to_write("a temporary file", errno);
  std::rewind(file.get());
  return file;
}

std::string read_back(std::FILE* file) {
  std::fseek(file, 0, SEEK_END);
  std::string bytes(static_cast<std::size_t>(std::ftell(file)), '\0');
  std::rewind(file);
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  return bytes;
}

}  // namespace

void require_writable(const std::filesystem::path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) fail_to_write(path, EISDIR);
  if (access((path.parent_path() / ".").c_str(), W_OK) != 0) fail_to_write(path, errno);
}

void replace_file(const std::filesystem::path& path, const std::string& bytes) {
  namespace fs = std::filesystem;
  std::error_code unknown;
  const fs::file_status old = fs::status(path, unknown);
  if (fs::is_other(old)) {  // a pipe or a device cannot be replaced
    const OpenFile file(std::fopen(path.c_str(), "wb"));
    if (!file || !write_all(file.get(), bytes)) fail_to_write(path, errno);
    return;
  }
  const fs::path target = fs::exists(old) ? fs::canonical(path) : path;  // a link stays a link
  const std::string beside = fmt::format("{}.{}.part", target.string(), getpid());
  const OpenFile file(std::fopen(beside.c_str(), "wb"));
  if (file && fs::exists(old)) fs::permissions(beside, old.permissions(), unknown);
  if (file && write_all(file.get(), bytes) && fsync(fileno(file.get())) == 0 &&
      std::rename(beside.c_str(), target.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  std::remove(beside.c_str());
  fail_to_write(path, cause);
}

void make_folder(const std::filesystem::path& path) {
  std::error_code failed;
  std::filesystem::create_directories(path, failed);
  if (failed) fail_to_write(path, failed.value());
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "attest-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail_to_write(pattern, errno);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

FolderLock::FolderLock(const std::filesystem::path& folder)
    : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
  flock(descriptor_, LOCK_EX);  // a file system without locks only risks work done twice
}

FolderLock::~FolderLock() { close(descriptor_); }

void require_program(const std::string& program, const std::string& package) {
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : split_trimmed(search_path != nullptr ? search_path : "", ":")) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return;
  }
  throw InputError(fmt::format("the program {} is missing; install it with: apt-get install {}",
                               program, package));
}

ProgramOutput run_other_program(const std::vector<std::string>& words, const std::string& input,
                                const ProgramLimits& limits) {
  const std::array streams{scratch_file(input), scratch_file(""), scratch_file("")};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[stream].get()),
                                     static_cast<int>(stream));
  }
  std::vector<std::string> owned = words;
  std::vector<char*> arguments;
  arguments.reserve(owned.size() + 1);
  for (std::string& word : owned) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int cause =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) return {false, "", std::generic_category().message(cause)};
  if (limits.memory_bytes) {
    const rlimit memory{*limits.memory_bytes, *limits.memory_bytes};
    prlimit(child, RLIMIT_AS, &memory, nullptr);
  }
  int status = -1;
  bool timed_out = false;
  while (waitpid(child, &status, WNOHANG) == 0) {
    timed_out = limits.is_out_of_time && limits.is_out_of_time();
    if (timed_out) kill(child, SIGTERM);  // make passes it on, and removes half-made files
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return {status == 0, read_back(streams[1].get()), read_back(streams[2].get()), timed_out};
}

}  // namespace attest

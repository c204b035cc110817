#include "io/system.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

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
  const std::string beside = fmt::format("{}.{}.part", path.string(), getpid());
  const OpenFile file(std::fopen(beside.c_str(), "wb"));
  if (file && write_all(file.get(), bytes) && fsync(fileno(file.get())) == 0 &&
      std::rename(beside.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  std::remove(beside.c_str());
  fail_to_write(path, cause);
}

void require_program(const std::string& program, const std::string& package) {
  const char* search_path = std::getenv("PATH");
  for (const std::string& folder : split_trimmed(search_path != nullptr ? search_path : "", ":")) {
    if (access((std::filesystem::path(folder) / program).c_str(), X_OK) == 0) return;
  }
  throw InputError(fmt::format("the program {} is missing; install it with: apt-get install {}",
                               program, package));
}

ProgramOutput run_other_program(const std::vector<std::string>& words, const std::string& input) {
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
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return {status == 0, read_back(streams[1].get()), read_back(streams[2].get())};
}

}  // namespace attest
